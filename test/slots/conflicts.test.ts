import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { autosave } from '../../savekit/index.ts';
import { damage, delayReads, goldInBackups, makeGame } from './game.ts';

const conflict = { code: 'conflict', message: expect.stringContaining('Slot ["a"]') };

async function twoGames() {
  const mine = makeGame();
  await makeGame({ storage: mine.storage }).save('a', 1);
  return [mine, makeGame({ storage: mine.storage })] as const;
}

test.each(['loaded', 'saved'])('a manager that has %s a slot does not write over a rival', async (how) => {
  const [mine, rival] = await twoGames();
  await (how === 'loaded' ? mine.saves.loadGame('a') : mine.save('a', 2));
  await rival.save('a', 50);
  await expect(mine.save('a', 3)).rejects.toMatchObject(conflict);
  expect(await mine.goldIn('a')).toBe(50);
  await mine.saves.loadGame('a');
  await expect(mine.saves.saveGame('a')).resolves.toMatchObject({ name: ['a'] });
});

test("a new game forgets the slots of the old one, and a rival's save becomes the backup", async () => {
  const [mine, rival] = await twoGames();
  await mine.saves.loadGame('a');
  await rival.save('a', 50);
  mine.saves.newGame('res://level');
  await mine.save('a', 3);
  expect([await mine.goldIn('a'), await mine.goldIn('a', true)]).toEqual([3, 50]);
});

test.each(['before', 'after'])('a rival who writes %s a rename is not written over', async (moment) => {
  const [mine, rival] = await twoGames();
  await mine.saves.loadGame('a');
  if (moment === 'before') await rival.save('a', 50);
  await mine.slots.rename('a', 'b');
  if (moment === 'after') await rival.save('b', 50);
  await expect(mine.save('b', 2)).rejects.toMatchObject({ code: 'conflict' });
  expect(await mine.goldIn('b')).toBe(50);
  await mine.saves.loadGame('b');
  await mine.slots.rename('b', 'c');
  await mine.save('c', 51);
  expect(await mine.goldIn('c', true)).toBe(50);
});

test('of two loads the later one has the last word, however slow the first is', async () => {
  const [mine] = await twoGames();
  await mine.save('b', 2);
  const read = mine.storage.read.bind(mine.storage);
  vi.spyOn(mine.storage, 'read').mockImplementationOnce((...args) => sleep(30).then(() => read(...args)));
  const loads = ['a', 'missing', 'b'].map((name) => mine.saves.loadGame(name));
  const results = await Promise.allSettled(loads);
  expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(mine.player.gold).toBe(2);
});

test('overwrite: true forces the write, and the rival becomes the backup', async () => {
  const [mine, rival] = await twoGames();
  for (const { saves } of [mine, rival]) await saves.loadGame('a');
  await rival.save('a', 50);
  await mine.save('a', 3, { overwrite: true });
  expect([await mine.goldIn('a'), await mine.goldIn('a', true)]).toEqual([3, 50]);
});

test('overwrite: false only creates', async () => {
  const [mine] = await twoGames();
  await expect(mine.save('a', 2, { overwrite: false })).rejects.toMatchObject(conflict);
  await mine.save('b', 2, { overwrite: false });
  await expect(mine.save('b', 3, { overwrite: false })).rejects.toMatchObject({ code: 'conflict' });
  expect([await mine.goldIn('a'), await mine.goldIn('b')]).toEqual([1, 2]);
});

test('listing, preview and export neither start nor end a conflict', async () => {
  const [mine, rival] = await twoGames();
  const look = () => Promise.all([mine.slots.list(), mine.saves.previewLoad('a'), mine.slots.export('a')]);
  await look();
  await rival.save('a', 50);
  await mine.save('a', 2);
  await rival.save('a', 51, { overwrite: true });
  await look();
  await expect(mine.save('a', 3)).rejects.toMatchObject(conflict);
});

test('a player leaves before a slow load ends: nothing is written', async () => {
  const [mine] = await twoGames();
  const release = delayReads(mine);
  const loading = mine.saves.loadGame('a');
  await expect(mine.save('a', 0)).rejects.toMatchObject(conflict);
  release();
  await loading;
  expect(await mine.goldIn('a')).toBe(1);
});

test.each(['newGame', 'a load'])(
  'after a failed load nothing is written, until %s succeeds',
  async (remedy) => {
    const [mine] = await twoGames();
    await mine.save('b', 5);
    vi.spyOn(mine.storage, 'read').mockRejectedValueOnce(new Error('offline'));
    await expect(mine.saves.loadGame('a')).rejects.toMatchObject({ code: 'unavailable' });
    await expect(mine.saves.loadGame('a', { backup: true })).rejects.toMatchObject({ code: 'not-found' });
    await expect(mine.save('a', 0)).rejects.toMatchObject(conflict);
    expect(await mine.goldIn('a')).toBe(1);
    if (remedy === 'newGame') mine.saves.newGame('res://level');
    else await mine.saves.loadGame('b');
    await mine.saves.saveGame('a');
    expect(await mine.goldIn('a', true)).toBe(1);
  },
);

test('a slot that was saved, then damaged, takes a new game', async () => {
  const game = makeGame();
  await game.save('a', 1);
  await damage(game, 'a');
  await expect(game.saves.loadGame('a')).rejects.toMatchObject({ code: 'corrupt' });
  game.saves.newGame('res://level');
  await game.saves.saveGame('a');
  expect(await game.slots.backups('a')).toMatchObject([{ isSetAside: true }]);
});

test('a load that finds nothing, and a slot that someone deleted, are no conflict', async () => {
  const [mine, rival] = await twoGames();
  await expect(mine.saves.loadGame('b')).rejects.toMatchObject({ code: 'not-found' });
  await mine.save('b', 2);
  await rival.slots.delete('b');
  await mine.save('b', 3);
  expect(await mine.goldIn('b')).toBe(3);
});

test('a save after the file alone was deleted drops no backup', async () => {
  const game = makeGame();
  for (const gold of [1, 2]) await game.save('a', gold);
  await game.storage.delete(['saves', 'a']);
  await game.save('a', 3);
  expect([await game.goldIn('a'), await goldInBackups(game, 'a')]).toEqual([3, [1]]);
  await game.save('a', 4);
  expect(await goldInBackups(game, 'a')).toEqual([3]);
});

test('a backup that was deleted from outside is not counted as one', async () => {
  const game = makeGame();
  autosave(game.saves, 'a', { keep: 3 });
  for (const gold of [1, 2, 3, 4]) await game.save('a', gold);
  await game.storage.delete(['saves-backups', 'a', '2-keep-3']);
  await game.save('a', 5);
  expect(await goldInBackups(game, 'a')).toEqual([4, 3, 1]);
});

test("a manager's own copy, import and delete are no rivals", async () => {
  const [mine] = await twoGames();
  await mine.save('b', 2);
  await mine.slots.copy('a', 'b', { overwrite: true });
  await mine.save('b', 3);
  expect(await goldInBackups(mine, 'b')).toEqual([1, 2]);
  await mine.slots.delete('b');
  await mine.slots.import('b', await mine.slots.export('a'));
  await mine.save('b', 4);
  expect(await mine.goldIn('b')).toBe(4);
});

test('a write that landed but was reported as failed is no rival', async () => {
  const [mine, rival] = await twoGames();
  await mine.saves.loadGame('a');
  const write = mine.storage.write.bind(mine.storage);
  const loseAnswer = () =>
    vi.spyOn(mine.storage, 'write').mockImplementationOnce(async (...args) => {
      await write(...args);
      throw new Error('The answer was lost.');
    });
  loseAnswer();
  await expect(mine.save('a', 2)).rejects.toMatchObject({ code: 'unavailable' });
  await mine.save('a', 3);
  loseAnswer();
  await expect(mine.save('a', 4)).rejects.toMatchObject({ code: 'unavailable' });
  await rival.save('a', 50);
  await expect(mine.save('a', 5)).rejects.toMatchObject(conflict);
});

test('game code that saves from inside a load settles, and later saves work', async () => {
  const [mine] = await twoGames();
  let inner!: Promise<unknown>;
  mine.saves.afterLoad.connect(() => (inner = mine.save('a', 2, { overwrite: true })), { once: true });
  await mine.saves.loadGame('a');
  await inner;
  await mine.save('a', 3);
  expect([await mine.goldIn('a'), await mine.goldIn('a', true)]).toEqual([3, 2]);
});

test('managers that never loaded a slot can all write it at once', async () => {
  const [first] = await twoGames();
  const games = [2, 3, 4, 5].map((gold) => makeGame({ storage: first.storage }).save('a', gold));
  await Promise.all(games);
  const found = [await first.goldIn('a'), ...(await goldInBackups(first, 'a'))];
  expect(new Set(found)).toEqual(new Set([1, 2, 3, 4, 5]));
});

test('a new game cancels a running load, and can be saved to its slot', async () => {
  const game = makeGame();
  await game.save('a', 10);
  const load = game.saves.loadGame('a');
  game.saves.newGame('res://level');
  await expect(load).rejects.toMatchObject(conflict);
  expect(game.player.gold).toBe(0);
  await game.save('a', 1);
  expect([await game.goldIn('a'), await game.goldIn('a', true)]).toEqual([1, 10]);
});

test.each(['too-new', 'hook-failed'])(
  "a load that fails as %s does not expose a rival's save",
  async (code) => {
    const [mine] = await twoGames();
    await mine.save('b', 5);
    await mine.saves.loadGame('a');
    const migrations = code === 'too-new' ? [() => {}] : [];
    await makeGame({ storage: mine.storage, migrations }).save('a', 50);
    const before = await mine.slots.export('a');
    const onProgress = (fraction: number) => {
      if (code === 'hook-failed' && fraction === 0) throw new Error('no progress bar');
    };
    await expect(mine.saves.loadGame('a', { onProgress })).rejects.toMatchObject({ code });
    await mine.saves.loadGame('b');
    await expect(mine.save('a', 3)).rejects.toMatchObject(conflict);
    expect(await mine.slots.export('a')).toEqual(before);
  },
);
