import { autosave, checkpoint, memoryStorage } from 'savekit';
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
