import { autosave, checkpoint, history, memoryStorage, SaveManager } from 'savekit';
import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Ball extends Node {}

class Machine extends Node {
  _ready() {
    this.callDeferred(() => spawn(this, new Ball(), 'Ball'));
  }
}

class Boss extends Node {
  health = 0;
  _ready() {
    this.health = 500;
  }
}

class Hero extends Node {
  gold = 0;
}

/** A game whose level `hall` starts with a gate, which runs `onGate` before its siblings are ready. */
function gameWith(onGate: (game: Game) => unknown, storage = memoryStorage()) {
  class Gate extends Node {
    _ready() {
      onGate(game);
    }
  }
  const children = [{ type: Gate }, { type: Machine, ...SAVED }, { type: Boss, ...SAVED }];
  const scenes = { hall: { name: 'Hall', children }, yard: {} };
  const game: Game = launch(projectWith({ Ball, Machine, Boss, Hero, Gate }, scenes), { storage });
  game.project.defineScene('res://title', {}, { menu: true });
  spawn(game.root, new Hero(), 'Hero');
  return game;
}

async function stored({ saves }: Game) {
  const game = gameWith(() => {}, saves.storage);
  await game.saves.loadGame('Auto');
  return game;
}

const hallOf = (game: Game) => [game.childNames('Hall/Machine'), game.at('Hall/Boss').health];

describe.each<[string, (game: Game) => unknown]>([
  ['changeScene', (game) => game.enter('hall')],
  ['newGame', (game) => game.saves.newGame('res://hall')],
  ['addChild', (game) => game.root.addChild(game.project.instantiate('res://hall'))],
])('on a first visit by %s', (_, visit) => {
  test.each<[string, (game: Game) => Promise<unknown>]>([
    ['saveGame', ({ saves }) => saves.saveGame('Auto')],
    ['saveNow', ({ saves }) => autosave(saves, 'Auto').saveNow()],
    ['stop', ({ saves }) => autosave(saves, 'Auto').stop()],
  ])('%s from _ready waits for the rest of the start-up code', async (_name, save) => {
    let write!: Promise<unknown>;
    const game = gameWith((running) => (write = save(running)));
    visit(game);
    game.at('Hall/Boss').health = 1;
    await write;
    expect(hallOf(await stored(game))).toEqual([['Ball'], 500]);
  });

  test('so does a checkpoint', () => {
    let taken;
    const game = gameWith(({ saves }) => (taken ??= checkpoint(saves)));
    visit(game);
    game.at('Hall/Boss').health = 1;
    taken.restore();
    expect(hallOf(game)).toEqual([['Ball'], 500]);
  });
});

test("a returning level's save is captured before the game goes on", async () => {
  let write!: Promise<unknown>;
  const game = gameWith(({ saves }) => (write = saves.saveGame('Auto')));
  for (const scene of ['hall', 'yard']) game.enter(scene);
  game.at('Hero').gold = 9;
  game.enter('hall');
  game.saves.newGame('res://yard');
  await write;
  expect((await stored(game)).at('Hero').gold).toBe(9);
});

test('a save from afterLoad does not land on top of a later one', async () => {
  const game = gameWith(() => {});
  let first!: Promise<unknown>;
  game.saves.afterLoad.connect(() => (first = game.saves.saveGame('Auto')));
  game.load(game.save());
  game.at('Hero').gold = 50;
  await Promise.all([game.saves.saveGame('Auto'), first]);
  expect((await stored(game)).at('Hero').gold).toBe(50);
});

test('a chunk that is unloaded at once has what its start-up code deferred', () => {
  const { saves } = gameWith(() => {});
  saves.levels.unload(saves.levels.load('res://hall'), 'hall');
  expect(saves.levels.load('hall').getNode('Machine').getChildCount()).toBe(1);
});

describe.each(['treeExiting', 'treeExited'] as const)("a save from a level's %s", (signal) => {
  /** The hall's boss is hurt, and `leave` then takes the hall out of the tree. */
  async function saveOnExit(leave: (game: Game) => unknown) {
    const game = gameWith(() => {});
    const other = game.save();
    game.enter('hall');
    game.at('Hall/Boss').health = 3;
    await game.saves.slots.import('Other', other);
    let write!: Promise<unknown>;
    game.at('Hall')[signal].connect(() => (write = game.saves.saveGame('Auto').catch((error) => error.code)));
    await leave(game);
    return { game, result: await write };
  }

  test('waits for the next level', async () => {
    const game = await stored((await saveOnExit((each) => each.enter('yard'))).game);
    expect([game.tree.currentScene!.sceneFilePath, game.saves.levels.list()]).toEqual([
      'res://yard',
      ['res://hall'],
    ]);
    game.enter('hall');
    expect(hallOf(game)).toEqual([['Ball'], 3]);
  });

  test('waits until a chunk is unloaded', async () => {
    const game = await stored(
      (await saveOnExit(({ saves, at }) => saves.levels.unload(at('Hall'), 'hall'))).game,
    );
    expect([game.childNames(), game.saves.levels.list()]).toEqual([['Hero'], ['hall']]);
  });

  test.each<[string, (game: Game) => unknown]>([
    ['a menu', (game) => game.enter('title')],
    ['a new game', ({ saves }) => saves.newGame('res://yard')],
    ['another save', ({ saves }) => saves.loadGame('Other')],
  ])('is refused on the way to %s', async (_, leave) => {
    const { game, result } = await saveOnExit(leave);
    expect([result, await game.saves.slots.has('Auto')]).toEqual(['conflict', false]);
  });
});

test('a load that fails in afterLoad is not saved by an earlier afterLoad', async () => {
  const game = gameWith(() => {});
  await game.saves.saveGame('Auto', { meta: 'good' });
  let write!: Promise<unknown>;
  Object.assign(game.at('Hero'), {
    afterLoad: () => (write = game.saves.saveGame('Auto').catch((error) => error.code)),
  });
  Object.assign(game.root, { afterLoad: () => JSON.parse('{') });
  await expect(game.saves.loadGame('Auto')).rejects.toMatchObject({ code: 'hook-failed' });
  expect([await write, (await game.saves.slots.list())[0].meta]).toEqual(['hook-failed', 'good']);
});

test('a save from the _ready of a node that is added as another is freed does not hang', async () => {
  let write!: Promise<unknown>;
  const game = gameWith(({ saves }) => (write = saves.saveGame('Auto')));
  const boss = spawn(game.root, new Boss(), 'Boss');
  boss.treeExited.connect(() => game.root.addChild(game.project.instantiate('res://hall')));
  boss.free();
  await write;
  expect((await stored(game)).childNames()).toEqual(['Hero', 'Hall']);
});

test("a further manager's save waits for the load of the first", async () => {
  let write!: Promise<unknown>;
  const game = gameWith(({ saves, at }) => {
    if (!saves.isLoading) return;
    at('Hero').gold = 99;
    write = profile.saveGame('Profile');
  });
  const profile = new SaveManager(game.tree, { group: 'profile', world: false, storage: game.saves.storage });
  game.at('Hero').addToGroup('profile');
  game.enter('hall');
  const bytes = game.save();
  game.enter('yard');
  game.load(bytes);
  await write;
  await profile.loadGame('Profile');
  expect(game.at('Hero').gold).toBe(0);
});

test('a history keeps what the first level of a new game records', () => {
  const game = gameWith(() => past.record());
  const past = history(game.saves);
  game.saves.newGame('res://hall');
  expect(past.checkpoints).toHaveLength(1);
});

test("an autosave can write from a load's afterLoad", async () => {
  const { saves } = gameWith(() => {});
  const auto = autosave(saves, 'Auto');
  await saves.saveGame('Auto');
  let write!: Promise<boolean>;
  saves.afterLoad.connect(() => (write = auto.saveNow()));
  await saves.loadGame('Auto');
  expect(await write).toBe(true);
});
