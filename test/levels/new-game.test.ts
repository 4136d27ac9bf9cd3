import { memoryStorage } from 'savekit';
import { describe, expect, test } from 'vitest';
import { build, Guard, newGlobals, project, start, Thing } from './game.ts';
import { portrait } from './portrait.ts';
import { Game, spawn, thrownBy, waysOf } from './support.ts';

const tour = (game: Game) => ['a', 'b'].map((level) => portrait(game.go(level).tree, game.saves.globals));

function play(game: Game): Game {
  game.go('b').at('Key').reparent(game.at('/root/Player'));
  game.go('a').at('Crate').position.x = 9;
  game.saves.globals.link = game.at('Mira');
  game.saves.globals.flags.add('met');
  game.saves.globals.extra = game.tree.random.next();
  game.at('/root/Player').inventory.items.push('gem');
  game.at('/root/Quest').free();
  spawn(game.tree.root, new Thing(), 'Pet');
  game.run(2);
  return game;
}

describe.each(waysOf(start))('%s', (_, { start, resume }) => {
  test.each(['title', 'a'])('nothing carries over into a new game that starts from %s', (from) => {
    let game = start();
    for (let round = 0; round < 2; round++) {
      game = resume(play(game)).go(from);
      game.saves.newGame('res://a');
      expect([game.saves.levels.list(), game.at('Crate').position.x]).toEqual([[], 1]);
      expect(tour(game)).toEqual(tour(start()));
    }
  });

  test('a player who was left in a level is beside the level again', () => {
    let game = start().go('a');
    game.at('/root/Player').count = 5;
    game.at('/root/Player').reparent(game.at('.'));
    game = resume(game.go('title', 'b'));
    game.saves.newGame('res://a');
    expect(game.at('/root/Player').count).toBe(0);
    expect(game.names()).not.toContain('Player');
  });
});

test('it acts at once, cancels a scene change, and keeps the objects that the game holds', () => {
  const game = play(start());
  const player = game.at('/root/Player');
  const { inventory } = player;
  game.at('/root/Hud').count = 3;
  game.tree.changeScene('res://casino');
  game.saves.newGame('res://b');
  expect(game.tree.currentScene!.name).toBe('B');
  game.run(1);
  expect(game.tree.currentScene!.name).toBe('B');
  expect(game.at('/root/Player')).toBe(player);
  expect(player.inventory).toBe(inventory);
  expect([inventory.items, game.at('/root/Hud').count]).toEqual([[], 3]);
});

test('an unknown scene changes nothing', () => {
  const game = play(start());
  const before = game.save();
  expect(thrownBy(() => game.saves.newGame('res://nowhere')).code).toBe('missing-content');
  expect(game.save()).toEqual(before);
});

test('it lifts the bar on a slot whose load failed', async () => {
  const storage = memoryStorage();
  await start({ storage, migrations: [() => {}] }).saves.saveGame('slot');
  const { saves } = start({ storage });
  await expect(saves.loadGame('slot')).rejects.toMatchObject({ code: 'too-new' });
  await expect(saves.saveGame('slot')).rejects.toMatchObject({ code: 'conflict' });
  saves.newGame('res://b');
  await saves.saveGame('slot');
  await saves.loadGame('slot');
  expect(saves.tree.currentScene!.name).toBe('B');
});

test('nodes that are added between the manager and the first step belong to the start', () => {
  const game = new Game(project, () => {});
  spawn(game.tree.root, new Guard(), 'Guard', { count: 2 });
  game.go('a').at('/root/Guard/Dog').free();
  Object.assign(game.at('/root/Guard'), { count: 9, health: 1 });
  game.saves.newGame('res://a');
  expect(game.at('/root/Guard')).toMatchObject({ count: 2, health: 100 });
  expect(game.names('/root/Guard')).toEqual(['Dog']);
});

test('markStart moves the start to the end of a slow start-up', () => {
  const game = start();
  spawn(game.tree.root, new Thing(), 'Late', { count: 2 });
  game.saves.markStart();
  game.go('a').at('/root/Late').count = 9;
  game.saves.newGame('res://a');
  expect(game.at('/root/Late').count).toBe(2);
});

test('managers never write into the initial globals that they are given', () => {
  const globals = newGlobals();
  play(new Game(project, build, { globals }));
  expect(globals).toEqual(newGlobals());
});

test.each(['a step', 'newGame', 'a load'])(
  'what is assigned between the manager and %s belongs to the start',
  (first) => {
    const game = new Game(project, build, { globals: newGlobals() });
    game.at('/root/Player').count = 50;
    game.saves.globals.link = game.at('/root/Player');
    if (first === 'a step') game.go('a');
    if (first === 'newGame') game.saves.newGame('res://a');
    if (first === 'a load') game.load(play(start()).save());
    game.at('/root/Player').count = 7;
    game.saves.newGame('res://a');
    expect(game.saves.globals.link).toBe(game.at('/root/Player'));
    expect(game.at('/root/Player').count).toBe(50);
  },
);

test('what a game without steps has played before its first save does not', () => {
  const game = new Game(project, build);
  game.at('/root/Player').count = 7;
  game.save();
  game.saves.newGame();
  expect(game.at('/root/Player').count).toBe(0);
});

test("a variable of the boot code acts as the node that each load makes in a dead one's place", () => {
  const game = start();
  const player = game.at('/root/Player');
  const bytes = game.save();
  for (let deaths = 0; deaths < 3; deaths++) {
    player.free();
    game.load(bytes);
  }
  player.count = 4;
  expect([player.isFreed(), game.at('/root/Player').count]).toEqual([false, 4]);
});
