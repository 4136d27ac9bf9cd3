import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { Node } from '../../engine/index.ts';
import { autosave, fileStorage, memoryStorage } from '../../savekit/index.ts';
import { faultyStorage } from '../../savekit/testing/index.ts';
import { temporaryFolder } from '../storage/support.ts';
import { damage, type Game, goldInBackups, makeGame } from './game.ts';

const HOUR = 3_600_000;
const namesIn = async (game: Game) => (await game.slots.list()).map(({ name }) => name.join('|'));
const setClock = (now: number) => vi.useFakeTimers({ toFake: ['Date'], now });
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test('with the clock set back between runs, the newest save is first and has the date that the clock gave', async () => {
  const folder = temporaryFolder();
  const run = () => makeGame({ storage: fileStorage(folder) });
  for (const [at, name] of ['c', 'Ann|a', 'b', 'Ann|a'].entries()) {
    setClock((10 - at) * HOUR);
    await run().save(name.split('|'), at);
  }
  expect(await namesIn(run())).toEqual(['Ann|a', 'b', 'c']);
  expect((await run().slots.list())[0]).toMatchObject({ savedAt: 7 * HOUR });
});

test.each(['list', 'load'])(
  "on a game's own storage, that holds once a run has seen the last save in a %s",
  async (how) => {
    const inner = memoryStorage();
    setClock(10 * HOUR);
    await makeGame({ storage: { ...inner } }).save('before', 1);
    setClock(HOUR);
    const game = makeGame({ storage: { ...inner } });
    await (how === 'list' ? game.slots.list() : game.saves.loadGame('before'));
    await game.save('later', 2);
    expect(await namesIn(game)).toEqual(['later', 'before']);
  },
);

test.each(['', 'junk', '9'.repeat(40)])(
  'saves of one millisecond are listed by their calls, also if .order holds %j',
  async (text) => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, '.order'), text);
    const game = makeGame({ storage: fileStorage(folder) });
    setClock(HOUR);
    await Promise.all(['b', 'a', 'c'].map((name) => game.save(name, 1)));
    expect(await namesIn(game)).toEqual(['c', 'a', 'b']);
  },
);

test.each(['beforeSave', 'afterSave'] as const)('a list from %s sees that save', async (signal) => {
  const game = makeGame();
  const lists: Promise<string[]>[] = [];
  game.saves[signal].connect(() => lists.push(namesIn(game)));
  await game.save('a', 1);
  await autosave(game.saves, 'b').stop();
  expect(await Promise.all(lists)).toEqual([['a'], ['b', 'a']]);
});

test('the calls after a save that waits for start-up code see it', async () => {
  const game = makeGame();
  let calls!: Promise<unknown[]>;
  const _ready = () => (calls = Promise.all([game.save('a', 1), game.slots.copy('a', 'b'), namesIn(game)]));
  game.tree.root.addChild(Object.assign(new Node(), { _ready }));
  expect((await calls)[2]).toEqual(['a', 'b']);
});

test('changed follows each write and delete, of any manager of the storage, and a list from it is up to date', async () => {
  const game = makeGame({ storage: faultyStorage() });
  const other = makeGame({ storage: game.storage });
  const seen: Promise<unknown>[] = [];
  game.slots.changed.connect((name) =>
    seen.push(game.slots.has(name).then((has) => `${has ? '+' : '-'}${name.join('|')}`)),
  );
  await game.save('a', 1);
  await expect(other.save('a', 2, { overwrite: false })).rejects.toThrow('would be lost');
  await autosave(other.saves, ['Ann', 'auto']).stop();
  await game.slots.copy('a', 'b');
  await game.slots.rename('b', 'c');
  await game.slots.import('d', await game.slots.export('a'));
  await other.slots.delete('a');
  await game.slots.deleteAll('Ann');
  expect(await Promise.all(seen)).toEqual(['+a', '+Ann|auto', '+b', '+c', '-b', '+d', '-a', '-Ann|auto']);
});

test('a handler of changed that throws does not fail the save', async () => {
  const game = makeGame();
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  game.slots.changed.connect(() => JSON.parse(''));
  await game.save('a', 1);
  expect(log).toHaveBeenCalledOnce();
});

test.each([undefined, true])(
  'a forced save right after a load (backup: %s) stores the loaded world',
  async (backup) => {
    const game = makeGame();
    for (const gold of [1, 2]) await game.save('a', gold);
    game.player.gold = 99;
    const calls = [
      game.saves.loadGame('a', { backup }),
      game.saves.saveGame('a', { overwrite: true }),
      game.slots.copy('a', 'b'),
    ];
    await Promise.all(calls);
    const loaded = backup ? 1 : 2;
    expect([await game.goldIn('a'), await game.goldIn('b')]).toEqual([loaded, loaded]);
  },
);

test.each(['fails', 'is cancelled'])('and nothing if the load %s', async (how) => {
  const game = makeGame();
  await game.save('a', 1);
  const bytes = how === 'fails' ? await damage(game, 'a') : await game.slots.export('a');
  const calls = Promise.allSettled([game.saves.loadGame('a'), game.save('a', 99, { overwrite: true })]);
  if (how === 'is cancelled') game.saves.newGame();
  expect((await calls)[1]).toMatchObject({ reason: { code: 'conflict' } });
  expect([await game.slots.export('a'), await goldInBackups(game, 'a')]).toEqual([bytes, []]);
});

test('it goes ahead if there was nothing to load, and a save to another slot captures at the call', async () => {
  const game = makeGame();
  await Promise.allSettled([game.saves.loadGame('a'), game.save('a', 1, { overwrite: true })]);
  await Promise.all([game.saves.loadGame('a'), game.save('b', 2, { overwrite: true })]);
  expect([await game.goldIn('a'), await game.goldIn('b')]).toEqual([1, 2]);
});

test('a save to a file right after its load stores the loaded world too, and nothing if that fails', async () => {
  const { saves, player } = makeGame();
  const path = join(temporaryFolder(), 'world.json');
  await saves.saveSceneTreeToDisk(path);
  player.gold = 99;
  await Promise.all([saves.loadSceneTreeFromFile(path), saves.saveSceneTreeToDisk(path)]);
  await saves.loadSceneTreeFromFile(path);
  expect(player.gold).toBe(0);
  writeFileSync(path, '{');
  const calls = await Promise.allSettled([
    saves.loadSceneTreeFromFile(path),
    saves.saveSceneTreeToDisk(path),
  ]);
  expect(calls).toMatchObject([{ reason: { code: 'corrupt' } }, { reason: { code: 'conflict' } }]);
});
