import { setImmediate as turn } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { autosave, type SaveError } from '../../savekit/index.ts';
import { damage, delayReads, type Game, goldInBackups, makeGame } from './game.ts';

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

/** Earns one gold a second, and lets each write end. */
async function play({ tree, player, slots }: Game, seconds: number) {
  for (let second = 0; second < seconds; second++) {
    player.gold++;
    tree.step(1);
    await slots.has('auto');
    await turn();
  }
}

function start(game: Game, options: Parameters<typeof autosave>[2] = {}) {
  const auto = autosave(game.saves, 'auto', { every: 2, ...options });
  const failures: string[] = [];
  auto.failed.connect((error: SaveError) => failures.push(error.code));
  return { auto, failures };
}

/** Stands in for a page, and gives the function that shows it and hides it again. */
function stubPage() {
  const page = new EventTarget();
  vi.stubGlobal('document', page);
  return () => {
    for (const visibilityState of ['visible', 'hidden'])
      Object.assign(page, { visibilityState }).dispatchEvent(new Event('visibilitychange'));
  };
}

async function returningPlayer() {
  const game = makeGame();
  await makeGame({ storage: game.storage }).save('auto', 100);
  return game;
}

test('a new player gets an autosave every so many seconds, with earlier versions', async () => {
  const game = makeGame();
  const { auto, failures } = start(game, { keep: 3, meta: () => game.player.gold });
  const written: unknown[] = [];
  auto.saved.connect(({ meta }) => written.push(meta));
  await play(game, 11);
  expect([written, failures]).toEqual([[2, 4, 6, 8, 10], []]);
  expect([await game.goldIn('auto'), await goldInBackups(game, 'auto')]).toEqual([10, [8, 6, 4]]);
  expect(await game.slots.list()).toHaveLength(1);
  const later = makeGame({ storage: game.storage });
  await later.saves.loadGame('auto');
  await later.save('auto', 50);
  expect(await goldInBackups(game, 'auto')).toEqual([10, 8, 6]);
});

test('time in a pause does not count, and a load starts the period again', async () => {
  const game = makeGame();
  await game.save('early', 0);
  start(game, { every: 5 });
  await play(game, 4);
  game.tree.paused = true;
  await play(game, 5);
  game.tree.paused = false;
  await game.saves.loadGame('early');
  await play(game, 4);
  expect(await game.slots.has('auto')).toBe(false);
  await play(game, 1);
  expect(await game.goldIn('auto')).toBe(5);
});

test.each([
  ['a load', (game: Game) => game.saves.loadGame('auto')],
  ['a save', (game: Game) => game.saves.saveGame('other')],
  ['newGame', (game: Game) => game.saves.newGame('res://level')],
])('an existing slot is left alone until %s', async (_, begin) => {
  const game = await returningPlayer();
  const { auto, failures } = start(game);
  await play(game, 5);
  expect([await auto.saveNow(), await game.goldIn('auto'), failures]).toEqual([false, 100, []]);
  await begin(game);
  expect([await auto.saveNow(), await game.goldIn('auto', true)]).toEqual([true, 100]);
});

test('the game can hold it off while the player is dying', async () => {
  const game = makeGame();
  let isDying = false;
  const { auto } = start(game, { when: () => !isDying });
  await play(game, 4);
  isDying = true;
  await play(game, 6);
  expect([await auto.saveNow(), await game.goldIn('auto'), await goldInBackups(game, 'auto')]).toEqual([
    false,
    4,
    [2],
  ]);
  isDying = false;
  await play(game, 1);
  expect(await game.goldIn('auto')).toBe(11);
});

test('the player quits to the title screen and leaves it open: Continue leads to the level', async () => {
  const game = makeGame();
  game.saves.newGame('res://level');
  const { auto } = start(game);
  await play(game, 2);
  game.tree.changeScene('res://title');
  await play(game, 10);
  expect(await auto.stop()).toBe(false);
  await game.saves.loadGame('auto');
  expect(game.tree.currentScene?.sceneFilePath).toBe('res://level');
});

test('what the player did since the last write is saved on the way to a menu', async () => {
  const game = makeGame();
  game.saves.newGame('res://level');
  const { auto, failures } = start(game, { every: 5 });
  await play(game, 7);
  game.tree.paused = true;
  for (let visit = 0; visit < 2; visit++) {
    game.tree.changeScene('res://title');
    game.tree.step(1);
  }
  await auto.stop();
  expect([await game.goldIn('auto'), await goldInBackups(game, 'auto'), failures]).toEqual([7, [5], []]);
  await game.saves.loadGame('auto');
  game.tree.step(1);
  expect(game.tree.currentScene?.sceneFilePath).toBe('res://level');
});

test.each(['starts', 'holds it off', 'has stopped it'])(
  'the way to a menu writes nothing if the game %s',
  async (how) => {
    const game = makeGame();
    if (how !== 'starts') game.saves.newGame('res://level');
    const { auto } = start(game, { when: () => how !== 'holds it off' });
    if (how === 'has stopped it') await auto.stop({ save: false });
    game.tree.changeScene('res://title');
    await play(game, 3);
    expect(await game.slots.has('auto')).toBe(false);
  },
);

test('a saveGame keeps as many versions, also before the first autosave', async () => {
  const game = makeGame();
  start(game, { keep: 3 });
  for (const gold of [1, 2, 3, 4, 5]) await game.save('auto', gold);
  expect(await goldInBackups(game, 'auto')).toEqual([4, 3, 2]);
});

test('stop writes once more, after a write that is under way, and then nothing does', async () => {
  const game = makeGame();
  const { auto } = start(game);
  game.tree.step(2);
  game.player.gold = 7;
  expect(await Promise.all([auto.stop(), auto.stop()])).toEqual([true, true]);
  await play(game, 4);
  expect([await auto.saveNow(), await game.goldIn('auto'), await goldInBackups(game, 'auto')]).toEqual([
    false,
    7,
    [0],
  ]);
  expect(await start(game).auto.stop({ save: false })).toBe(false);
});

test('a player leaves before a slow load ends: nothing is written', async () => {
  const game = await returningPlayer();
  game.saves.newGame('res://level');
  const { auto } = start(game);
  const release = delayReads(game);
  const loading = game.saves.loadGame('auto');
  game.tree.step(5);
  expect(await auto.stop()).toBe(false);
  release();
  await loading;
  expect([await game.goldIn('auto'), await goldInBackups(game, 'auto')]).toEqual([100, []]);
});

test('a player leaves after the load failed: nothing is written, and the game hears of it', async () => {
  const game = await returningPlayer();
  const damaged = await damage(game, 'auto');
  const { auto, failures } = start(game);
  await expect(game.saves.loadGame('auto')).rejects.toMatchObject({ code: 'corrupt' });
  expect([await auto.stop(), failures]).toEqual([false, ['conflict']]);
  expect(await game.slots.export('auto')).toEqual(damaged);
});

test.each([
  ['a new game', (game: Game) => game.saves.newGame('res://level'), [5, 100, 99, 98]],
  ['a load of another slot', (game: Game) => game.saves.loadGame('other'), [5, 100, 99]],
  ['a load of a backup', (game: Game) => game.saves.loadGame('auto', { backup: true }), [5, 100, 99]],
  ['a load of the slot', (game: Game) => game.saves.loadGame('auto'), [5, 99, 98]],
])('after %s, hiding the page drops only a save that the game goes on from', async (_, turnTo, kept) => {
  const hidePage = stubPage();
  const game = makeGame();
  start(game);
  await game.save('other', 1);
  for (const gold of [98, 99, 100]) await game.save('auto', gold);
  await turnTo(game);
  for (const gold of [5, 6]) {
    game.player.gold = gold;
    hidePage();
  }
  await game.slots.has('auto');
  expect([await game.goldIn('auto'), await goldInBackups(game, 'auto')]).toEqual([6, kept]);
});

test('hiding the page writes, and takes one place among the backups until the next write', async () => {
  const hidePage = stubPage();
  const game = makeGame();
  start(game);
  await play(game, 6);
  for (const gold of [20, 21, 22]) {
    game.player.gold = gold;
    hidePage();
  }
  await game.slots.has('auto');
  expect([await game.goldIn('auto'), await goldInBackups(game, 'auto')]).toEqual([22, [21, 4, 2]]);
  await play(game, 2);
  expect([await game.goldIn('auto'), await goldInBackups(game, 'auto')]).toEqual([24, [22, 4]]);
});

test('hiding the page leaves alone a save that the game has just imported, until it has loaded that', async () => {
  const hidePage = stubPage();
  const game = makeGame();
  start(game);
  await game.save('other', 1);
  await game.save('auto', 2);
  await game.slots.import('auto', await game.slots.export('other'), { overwrite: true });
  const hide = async () => {
    game.player.gold += 10;
    hidePage();
    await game.slots.has('auto');
    return game.goldIn('auto');
  };
  expect(await hide()).toBe(1);
  await game.saves.loadGame('auto');
  expect(await hide()).toBe(11);
});

test("a game's own storage gets the write of a hidden page without being asked anything first", async () => {
  const hidePage = stubPage();
  const game = await returningPlayer();
  start(game);
  await game.saves.loadGame('auto');
  const never = () => new Promise<never>(() => {});
  const write = vi.fn(never);
  Object.assign(game.storage, { read: never, list: never, write });
  hidePage();
  await turn();
  expect(write.mock.calls).toMatchObject([[['saves', 'auto'], expect.any(Uint8Array), { replaces: '1' }]]);
});

test('failures go to the console if nobody listens, and autosaving goes on', async () => {
  const game = makeGame();
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  vi.spyOn(game.storage, 'write').mockRejectedValueOnce(new Error('offline'));
  autosave(game.saves, 'auto', { every: 2 });
  await play(game, 4);
  expect(log.mock.calls).toEqual([[expect.any(String), expect.objectContaining({ code: 'unavailable' })]]);
  expect(await game.goldIn('auto')).toBe(4);
});

test.each(['when', 'meta', 'thumbnail'])('a throw from %s is reported once per period', async (option) => {
  const game = makeGame();
  const { failures } = start(game, { [option]: () => JSON.parse('') });
  await play(game, 5);
  expect(failures).toEqual(['hook-failed', 'hook-failed']);
});

test.each([{ every: 0 }, { every: NaN }, { keep: 0 }, { keep: 1.5 }])('%o is refused', (options) => {
  expect(() => start(makeGame(), options)).toThrow(RangeError);
});

test('a load from memory counts as choosing a game', async () => {
  const first = makeGame();
  await first.save('auto', 10);
  const game = makeGame({ storage: first.storage });
  const auto = autosave(game.saves, 'auto');
  game.saves.loadSceneTreeFromMemory(await game.slots.export('auto'));
  game.player.gold += 5;
  expect([await auto.stop(), await game.goldIn('auto')]).toEqual([true, 15]);
});

test.each([
  ['delete', 'newGame'],
  ['deleteAll', 'load'],
  ['delete', 'saveGame'],
] as const)('after %s the slot stays deleted until %s', async (method, resume) => {
  const game = makeGame();
  const { saves, slots, tree } = game;
  const { auto, failures } = start(game);
  saves.newGame('res://level');
  await game.save('other', 1);
  const inFlight = auto.saveNow();
  const deleting = slots[method]('auto');
  expect(await Promise.all([inFlight, deleting, auto.saveNow()])).toEqual([true, undefined, false]);
  await play(game, 5);
  tree.changeScene('res://title');
  await play(game, 1);
  tree.changeScene('res://level');
  await play(game, 1);
  expect([await slots.has('auto'), await slots.backups('auto')]).toEqual([false, []]);

  if (resume === 'newGame') saves.newGame('res://level');
  else await (resume === 'load' ? saves.loadGame('other') : saves.saveGame('other'));
  await play(game, 2);
  expect([await slots.has('auto'), failures]).toEqual([true, []]);
});

test('neither a save from before the delete nor stop brings the slot back', async () => {
  const game = makeGame();
  const { auto } = start(game);
  await Promise.all([game.save('auto', 1), game.slots.delete('auto')]);
  expect([await auto.stop(), await game.slots.has('auto')]).toEqual([false, false]);
});

test('a delete from a hook of the autosave counts, and one of another slot does not', async () => {
  const game = makeGame();
  const auto = autosave(game.saves, ['Ann', 'auto']);
  await Promise.all([game.slots.delete('Ann'), game.slots.deleteAll('Bob')]);
  expect(await auto.saveNow()).toBe(true);
  game.saves.beforeSave.connect(() => void game.slots.delete(['Ann', 'auto']));
  expect([await auto.saveNow(), await game.slots.list()]).toEqual([false, []]);
});
