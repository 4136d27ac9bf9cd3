import { describe, expect, test } from 'vitest';
import { autosave, checkpoint, fileStorage, memoryStorage } from '../../savekit/index.ts';
import { temporaryFolder } from '../storage/support.ts';
import { damage, type Game, goldInBackups, makeGame } from './game.ts';

/** The gold in the slot's kept saves, newest first. */
async function kept(game: Game, name = 'a') {
  const backups = (await game.slots.backups(name)).filter(({ isKept }) => isKept);
  return Promise.all(backups.map(({ id }) => game.goldIn(name, id)));
}

/** Saves often enough to push any ordinary backup out. The last save has this gold. */
async function playOn(game: Game, gold: number, name = 'a') {
  for (const less of [0.3, 0.2, 0.1, 0]) await game.save(name, gold - less);
}

/** A new game of this many hours, which is also its gold. */
async function playthrough(game: Game, hours: number) {
  game.saves.newGame();
  game.tree.time = hours * 3600;
  await playOn(game, hours);
}

describe.each([
  ['memory', () => memoryStorage()],
  ['files', () => fileStorage(temporaryFolder())],
])('in %s', (_, create) => {
  test('a refused save keeps nothing of the writer that has gone ahead', async () => {
    const storage = create();
    const [slow, quick] = [makeGame({ storage }), makeGame({ storage })];
    await quick.save('a', 1);
    await slow.saves.loadGame('a');
    await playOn(quick, 2);
    await expect(slow.save('a', 5)).rejects.toMatchObject({ code: 'conflict' });
    expect(await kept(quick)).toEqual([]);
  });

  test('a hundred hours outlive the saves and autosaves of a new game, and can be played on', async () => {
    const game = makeGame({ storage: create() });
    await playthrough(game, 100);
    const auto = autosave(game.saves, 'a');
    await playthrough(game, 1);
    for (let round = 0; round < 4; round++) await auto.saveNow();
    const backups = await game.slots.backups('a');
    expect(backups).toMatchObject([
      { isKept: false },
      { isKept: false },
      { isKept: true, playTime: 360_000 },
    ]);
    await game.saves.loadGame('a', { backup: backups[2]!.id });
    await playOn(game, 101);
    expect(await kept(game)).toEqual([1, 100]);
  });

  test.each(['damaged', 'deleted by hand'])('so does the backup of a slot that is %s', async (how) => {
    const game = makeGame({ storage: create() });
    await playthrough(game, 100);
    await (how === 'damaged' ? damage(game, 'a') : game.storage.delete(['saves', 'a']));
    await playthrough(makeGame({ storage: game.storage }), 1);
    expect(await kept(game)).toEqual([99.9]);
  });

  test('a rename takes them along, and a delete takes them away', async () => {
    const game = makeGame({ storage: create() });
    for (const hours of [100, 1]) await playthrough(game, hours);
    await game.slots.rename('a', 'b');
    await playOn(game, 2, 'b');
    expect([await kept(game, 'b'), await goldInBackups(game, 'a')]).toEqual([[100], []]);
    await game.slots.delete('b');
    expect(await game.slots.backups('b')).toEqual([]);
  });
});

test('a playthrough goes on over restarts and through other slots, and nothing of it is kept', async () => {
  const first = makeGame();
  const { playthrough: id } = await first.save('a', 1);
  await first.save('b', 1);
  const game = makeGame({ storage: first.storage });
  await game.saves.loadGame('b');
  await playOn(game, 2);
  await game.saves.loadGame('a', { backup: true });
  expect([(await game.save('a', 3)).playthrough, await kept(game)]).toEqual([id, []]);
});

test.each<[string, (game: Game, other: Game) => unknown]>([
  ['a run that loads nothing', (game) => playOn(makeGame({ storage: game.storage }), 1)],
  [
    'an import',
    async (game, other) => game.slots.import('a', await other.slots.export('a'), { overwrite: true }),
  ],
  ['a copy', (game) => game.slots.copy('other', 'a', { overwrite: true })],
  ['a rename', (game) => game.slots.rename('other', 'a', { overwrite: true })],
  ['a load of another slot', (game) => game.saves.loadGame('other').then(() => playOn(game, 1))],
  [
    'a load of bytes from elsewhere',
    (game, other) => (
      game.saves.loadSceneTreeFromMemory(other.saves.saveSceneTreeInMemory()),
      playOn(game, 1)
    ),
  ],
])('what %s replaces is kept', async (_, replace) => {
  const [game, other] = [makeGame(), makeGame()];
  await other.save('a', 1);
  await game.slots.import('other', await other.slots.export('a'));
  await playthrough(game, 100);
  await replace(game, other);
  await game.saves.loadGame('a');
  await playOn(game, 2);
  expect(await kept(game)).toEqual([100]);
});

test.each<[string, (game: Game) => () => unknown]>([
  [
    'a checkpoint',
    ({ saves }) => {
      const taken = checkpoint(saves);
      return () => taken.restore();
    },
  ],
  [
    'a save in memory',
    ({ saves }) => {
      const bytes = saves.saveSceneTreeInMemory();
      return () => saves.loadSceneTreeFromMemory(bytes);
    },
  ],
])('%s goes on with the playthrough that it was made in', async (_, remember) => {
  const game = makeGame();
  await playthrough(game, 1);
  const goBack = remember(game);
  goBack();
  await playOn(game, 2);
  expect(await kept(game)).toEqual([]);
  await playthrough(game, 100);
  goBack();
  await playOn(game, 3);
  expect(await kept(game)).toEqual([100, 2]);
});

test('a save belongs to the game that was captured, also if a new one begins before it is written', async () => {
  const game = makeGame();
  await playthrough(game, 99);
  const saving = game.save('a', 100);
  await Promise.all([saving, playthrough(game, 1)]);
  expect(await kept(game)).toEqual([100]);
});

test("a rival's save of the same playthrough that a forced save replaces is kept, and so is one that an older file replaces", async () => {
  const mine = makeGame();
  await mine.save('a', 1);
  const early = await mine.slots.export('a');
  await makeGame({ storage: mine.storage }).earn('a', 49);
  await mine.save('a', 2, { overwrite: true });
  await playOn(mine, 3);
  await mine.slots.import('a', early, { overwrite: true });
  await playOn(mine, 4);
  expect(await kept(mine)).toEqual([3, 50]);
});

test('a slot that is copied over its own earlier copy keeps nothing', async () => {
  const game = makeGame();
  for (const gold of [1, 2, 2, 3]) {
    await game.save('a', gold);
    for (let again = 0; again < 2; again++) await game.slots.copy('a', 'b', { overwrite: true });
  }
  expect(await kept(game, 'b')).toEqual([]);
});

test('past five, the one with the least play time goes, but never the one that was just kept', async () => {
  const game = makeGame();
  for (const hours of [100, 3, 40, 2, 50, 1, 7, 4, 5]) await playthrough(game, hours);
  expect(await kept(game)).toEqual([4, 7, 50, 40, 100]);
});

test('two players who take turns in one slot do not crowd out a third', async () => {
  const game = makeGame();
  const names = ['Ann', 'Bob'];
  for (const name of names) {
    game.saves.newGame();
    game.tree.time = 360_000;
    await game.save(name, 100);
  }
  await playthrough(game, 1);
  for (let turn = 0; turn < 12; turn++) {
    await game.saves.loadGame(names[turn % 2]!);
    game.tree.step(60);
    for (const name of ['a', names[turn % 2]!]) await game.save(name, 100 + turn);
  }
  expect(await kept(game)).toEqual([110, 109, 108, 107, 1]);
});

test("backup: true prefers the slot's own playthrough, and takes another rather than none", async () => {
  const game = makeGame();
  await playthrough(game, 100);
  await game.saves.saveGame('first');
  game.saves.newGame();
  await game.save('a', 1);
  expect(await game.goldIn('a', true)).toBe(100);
  await game.save('a', 2);
  expect(await game.goldIn('a', true)).toBe(1);
  await game.saves.loadGame('first');
  await game.save('a', 101);
  expect([await goldInBackups(game, 'a'), await game.goldIn('a', true)]).toEqual([[2, 1, 100], 100]);
});
