import { EventEmitter } from 'node:events';
import { defaultStorage, memoryStorage, openSettings, type SaveInfo, type SaveStorage } from 'savekit';
import { serveStorage } from 'savekit/server';
import { httpStorage, type SyncStatus, syncSlots } from 'savekit/sync';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../sync/listen.ts';
import { example } from '../example.ts';
import { newGame } from '../game.ts';

function device(cloud: SaveStorage) {
  const game = newGame();
  const sync = syncSlots(game.saves, cloud);
  onTestFinished(() => sync.stop({ within: 0 }));
  async function play(slot: string | string[], health: number) {
    if (await game.saves.slots.has(slot)) await game.saves.loadGame(slot);
    game.player.health = health;
    await game.saves.saveGame(slot);
    await sync.now();
  }
  return { ...game, sync, play };
}

const namesIn = async (storage: SaveStorage, area: string) =>
  (await storage.list([area], 0)).map(({ key }) => key.slice(1).join('/'));

test('a save reaches the server by the time of stop', async () => {
  const authorize = ({ headers }: Request) => headers.get('authorization');
  const { url: serverUrl, close } = await listen(serveStorage(memoryStorage(), { authorize }));
  onTestFinished(close);
  const { saves } = newGame();
  const token = 'ann';
  await example('Two devices');
  const cloud = httpStorage(serverUrl, { headers: { authorization: 'Bearer ann' } });
  expect(await namesIn(cloud, 'saves')).toEqual(['Slot 1']);
});

test('the player chooses at a fork, and the icon follows', async () => {
  const cloud = memoryStorage();
  await device(cloud).play('a', 70);
  const { saves, player } = newGame();
  await saves.saveGame('a');
  const sync = syncSlots(saves, cloud);
  onTestFinished(() => sync.stop());
  const icons: SyncStatus[] = [];
  const showIcon = (status: SyncStatus) => icons.push(status);
  const askPlayer = async (_name: string[], _local: SaveInfo, _remote: SaveInfo) => 'remote' as const;
  await example('A cloud icon');
  await example('Forks');
  await saves.loadGame('a');
  expect([player.health, icons]).toEqual([70, ['syncing', 'forked', 'synced']]);
});

test.each([
  [true, 40],
  [false, 70],
])('Continue finds the other save, and a later one is offered (%s)', async (answer, health) => {
  const cloud = memoryStorage();
  const other = device(cloud);
  await other.play('Auto', 70);
  const { saves, sync, player } = device(cloud);
  await example('Before and during a game');
  expect(player.health).toBe(70);
  const ask = async (_question: string) => answer;
  await example('Before and during a game', 2);
  const decided = vi.spyOn(saves, answer ? 'loadGame' : 'saveGame');
  await other.play('Auto', 40);
  await sync.now();
  await vi.waitFor(() => expect(decided).toHaveResolved());
  await saves.saveGame('Auto');
  expect(player.health).toBe(health);
});

test('settings merge as the table says', async () => {
  const cloud = memoryStorage();
  const [here, there] = [device(cloud), device(cloud)];
  async function change({ saves }: typeof here, [list, object, score, time, stars, text]: unknown[]) {
    const settings = await openSettings<object>(saves.storage, {});
    await settings.set({ list, object, score, time, stars, text });
    return settings;
  }
  await change(here, [['a'], {}, 10, 60, [1, 0], 'en']);
  for (const { sync } of [here, there]) await sync.now();
  await here.sync.stop();
  const settings = await change(here, [['a', 'b'], { cave: 2 }, 30, 55, [3, 0], 'de']);
  await change(there, [['a', 'c'], { hill: 3 }, 20, 50, [1, 2], 'fr']);
  await there.sync.now();
  await syncSlots(here.saves, cloud).stop();
  expect(Object.values(settings.values)).toEqual([
    ['a', 'c', 'b'],
    { hill: 3, cave: 2 },
    30,
    50,
    [3, 2],
    'de',
  ]);
});

test('only what the filters choose is sent', async () => {
  const cloud = memoryStorage();
  const { saves } = newGame();
  for (const profile of ['Ann', 'Bob']) await saves.saveGame([profile, 'a']);
  for (const name of ['graphics', 'unlocks'])
    await (await openSettings(saves.storage, { level: 0 }, { name })).set({ level: 1 });
  const { sync } = await example('Choosing what syncs');
  await sync.stop();
  expect([await namesIn(cloud, 'saves'), await namesIn(cloud, 'settings')]).toEqual([['Ann/a'], ['unlocks']]);
});

test("the folder for Steam gets the game's saves", async () => {
  const { saves } = newGame();
  await saves.saveGame('Steam');
  const { sync, forks } = await example('Steam Cloud and other synced folders');
  await sync.stop();
  expect([forks, await namesIn(defaultStorage('my-game-cloud'), 'saves')]).toEqual([[], ['Steam']]);
});

test("a page's save becomes a file of its host, with stand-ins for Electron's two emitters", async () => {
  const ipcMain = new EventEmitter<{ saves: [{ ports: MessagePort[] }] }>();
  const ipcRenderer = {
    postMessage(channel: 'saves', _message: null, ports: MessagePort[]) {
      onTestFinished(() => ports[0]!.close());
      ipcMain.emit(channel, { ports });
    },
  };
  const window = Object.assign(new EventTarget(), {
    postMessage: (data: unknown, _origin: string, ports: MessagePort[]): boolean =>
      window.dispatchEvent(Object.assign(new Event('message'), { source: window, data, ports })),
  }) as unknown as Window;
  const { tree } = newGame();
  await example('Electron, Tauri and frames');
  await example('Electron, Tauri and frames', 2);
  const { saves } = await example('Electron, Tauri and frames', 3);
  await saves.saveGame('Electron');
  expect(await namesIn(defaultStorage('my-game'), 'saves')).toContain('Electron');
});
