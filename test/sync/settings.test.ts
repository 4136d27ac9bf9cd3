import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoryStorage, openSettings, type SaveStorage } from '../../savekit/index.ts';
import { mergeValues } from '../../savekit/sync/merge-values.ts';
import { faultyStorage } from '../../savekit/testing/index.ts';
import { bytesOf } from '../storage/support.ts';
import { makeDevice, syncInTurn } from './support.ts';

const defaults = { volume: 0.8, language: 'en', endings: [] as string[] };
const KEY = ['settings', 'settings'];

async function deviceOf(remote: SaveStorage) {
  const device = makeDevice(remote);
  const settings = await openSettings(device.storage, defaults);
  const unlock = (ending: string) => settings.update(({ endings }) => ({ endings: [...endings, ending] }));
  return { ...device, settings, unlock, endings: () => settings.values.endings.toSorted().join('') };
}

async function inStep(remote = memoryStorage()) {
  const [home, away] = [await deviceOf(remote), await deviceOf(remote)];
  await home.unlock('a');
  await syncInTurn(home, away);
  return { home, away, remote };
}

async function replaceFile(storage: SaveStorage, bytes: Uint8Array) {
  await storage.write(KEY, bytes, { extension: '.json', replaces: (await storage.read(KEY))?.revision });
}

test("two devices' changes both survive, in stores that are open, and a removal travels", async () => {
  const { home, away, remote } = await inStep();
  await home.settings.set({ volume: 0.1, endings: ['b'] });
  await away.settings.set({ language: 'ja' });
  await away.unlock('c');
  await syncInTurn(home, away);
  const sync = home.start();
  const seen: unknown[] = [];
  sync.merged.connect((name) => seen.push(name, home.endings()));
  await sync.now();
  expect(seen).toEqual([['settings'], 'bc']);
  for (const settings of [home.settings, away.settings, await openSettings(remote, defaults)])
    expect(settings.values).toEqual({ volume: 0.1, language: 'ja', endings: ['b', 'c'] });
});

test('a change is sent unasked, and nothing is written once all are in step', async () => {
  const remote = faultyStorage();
  const { home, away } = await inStep(remote);
  const sync = home.start();
  await sync.now();
  await home.unlock('b');
  expect(sync.status).toBe('syncing');
  await expect.poll(() => sync.status, { timeout: 10_000 }).toBe('synced');
  const before = remote.calls.length;
  await syncInTurn(away, home, away);
  expect([
    away.endings(),
    remote.calls.slice(before).filter(({ operation }) => operation === 'write'),
  ]).toEqual(['ab', []]);
});

test('a value can go back to what it was, after an upload whose answer was lost', async () => {
  const remote = faultyStorage();
  const { home, away } = await inStep(remote);
  await home.unlock('b');
  remote.fail('storage-full', { lands: true });
  await home.sync();
  await home.settings.set({ endings: ['a'] });
  await away.unlock('c');
  await syncInTurn(away, home, away);
  expect([home.endings(), away.endings()]).toEqual(['ac', 'ac']);
});

test('a change during a merge is not lost', async () => {
  const remote = faultyStorage();
  const { home, away } = await inStep(remote);
  await home.unlock('b');
  await away.unlock('c');
  remote.rival(() => away.sync());
  remote.rival(() => home.unlock('d'), { skip: 1 });
  await syncInTurn(home, away);
  expect([home.endings(), away.endings()]).toEqual(['abcd', 'abcd']);
});

test('a server that is restored from a backup takes no unlock away', async () => {
  const { home, away, remote } = await inStep();
  const { bytes } = (await remote.read(KEY))!;
  await home.unlock('b');
  await home.sync();
  await replaceFile(remote, bytes);
  await away.unlock('c');
  await syncInTurn(away, home, away);
  expect([home.endings(), away.endings()]).toEqual(['abc', 'abc']);
});

test.each(['local', 'remote'])('nor does a %s file that is deleted or damaged', async (side) => {
  for (const harm of [
    (storage: SaveStorage) => storage.delete(KEY),
    (storage) => replaceFile(storage, bytesOf('{"end')),
  ]) {
    const { home, away, remote } = await inStep();
    await home.unlock('b');
    await home.sync();
    await harm(side === 'local' ? home.storage : remote);
    await home.unlock('c');
    await syncInTurn(home, away);
    expect([home.endings(), away.endings()]).toEqual(['abc', 'abc']);
  }
});

test('nor does a new account, and a store can stay on its device', async () => {
  const { home } = await inStep();
  const account = memoryStorage();
  await (await openSettings(account, defaults)).set({ endings: ['z'] });
  await (await openSettings(home.storage, { width: 0 }, { name: 'video' })).set({ width: 1920 });
  await home.sync({ settings: ([name]) => name !== 'video' }, account);
  expect([home.endings(), (await account.list(['settings'], 0)).map(({ key }) => key)]).toEqual([
    'az',
    [KEY],
  ]);
});

test.each([
  ['keys at any depth', { a: { x: 1 } }, { a: { x: 1, y: 2 } }, { a: { z: 3 } }, { a: { y: 2, z: 3 } }],
  ['a change against a removal', { x: 1 }, {}, { x: 2 }, { x: 2 }],
  ['one unlock on both sides', ['a'], ['a', 'b', 'c'], ['a', 'b'], ['a', 'b', 'c']],
  ['objects in a list', [], [{ x: 1, y: 2 }], [{ y: 2, x: 1 }, 7], [{ x: 1, y: 2 }, 7]],
  ['ids', undefined, [1], [2], [2, 1]],
  ['a score', 10, 50, 70, 70],
  ['a best time', 60, 41, 45, 41],
  ['a flag', undefined, false, true, true],
  ['text', 'en', 'fr', 'ja', 'fr'],
  ['a flag for each level', [true, false], [true, true], [true, false, true], [true, true, true]],
  ['stars for each level', [1, 0, 0], [3, 2, 0], [2, 0, 1], [3, 2, 1]],
  ['the same before any sync', undefined, [3, 0, 0], [0, 2, 0], [3, 2, 0]],
])('it merges %s', (_, base, local, remote, merged) => {
  expect(mergeValues(base, local, remote)).toEqual(merged);
});

test('a key named __proto__ stays a key', () => {
  const merged = mergeValues({}, JSON.parse('{"__proto__":{"x":1}}'), { constructor: 2 });
  expect(JSON.stringify(merged)).toBe('{"constructor":2,"__proto__":{"x":1}}');
});

test('a list has what either side added, and lacks what either removed', () => {
  const list = fc.shuffledSubarray(Array.from('abcdefg'));
  const holds = (base: string[], local: string[], remote: string[]) => {
    const stays = (item: string) => !base.includes(item) || (local.includes(item) && remote.includes(item));
    const expected = [...new Set([...local, ...remote])].filter(stays).sort();
    expect((mergeValues(base, local, remote) as string[]).toSorted()).toEqual(expected);
  };
  fc.assert(fc.property(list, list, list, holds), { seed: 1, numRuns: 300 });
});

test('an object in a list that both devices have changed stays one item', () => {
  const base = [{ id: 'cave', stars: 1, isSeen: false }, { id: 'hill', stars: 1 }, { stars: 1 }];
  const local = [{ id: 'cave', stars: 3, isSeen: false }, { stars: 2 }, { id: 'new', stars: 1 }];
  const remote = [{ id: 'cave', stars: 2, isSeen: true }, { id: 'hill', stars: 1 }, { stars: 3 }];
  expect(mergeValues(base, local, remote)).toEqual([
    { id: 'cave', stars: 3, isSeen: true },
    { stars: 3 },
    { stars: 2 },
    { id: 'new', stars: 1 },
  ]);
});
