// What format version 2 has added. As in saves.test.ts, never write these saves again: mend a failure in the library.
import { binaryFormat, encrypted, gzip, jsonFormat, openSettings } from 'savekit';
import { describe, expect, test } from 'vitest';
import { messagePackFormat } from '../support/formats.ts';
import { bytesOf, copyOfFolder, V2 } from './files.ts';
import { PASSWORD } from './game.ts';
import { startCamp } from './v2-camp.ts';
import { startDen } from './v2-den.ts';
import { startMaze } from './v2-maze.ts';
import { Items, type Options, QUEST, start, startCity } from './v2-game.ts';

const WORLDS = Object.entries({
  'world.json': jsonFormat(),
  'world.sav': binaryFormat(),
  'world-gzip.sav': gzip(binaryFormat()),
  'world-encrypted.sav': encrypted(gzip(binaryFormat()), PASSWORD),
  'world.msgpack': messagePackFormat(),
});

const growthBelow = (top) =>
  top.getChildren().flatMap((node) => ('growth' in node ? `${node.name}=${node.growth}` : growthBelow(node)));

describe.each(WORLDS)('%s', (name, format) => {
  function load(options?: Options) {
    const game = start({ format, ...options });
    const [{ health, states }, [page]] = [game.hero, game.journal.pages];
    const report = game.saves.loadSceneTreeFromMemory(bytesOf(name, V2));
    expect(report).toMatchObject({ edited: false, leftOver: [], unresolved: [] });
    return { ...game, before: { health, hurt: states.hurt, page } };
  }

  test('has its components, constants and methods', () => {
    const { hero, before, tribe, weather, Hero, Door } = load();
    expect(hero.health).toBe(before.health);
    expect(hero.holds.hurt).toBe(before.hurt);
    expect([hero.health.hp, hero.states.idle.hp, hero.states.hurt.hp]).toEqual([4, 10, 2]);
    expect(hero.tribe).toBe(tribe);
    expect([tribe, weather]).toEqual([{ anger: 3, name: 'Grey' }, { rain: 9 }]);
    expect(hero.holds.sword).toBe(Items.Sword);
    expect(hero.holds.step).toBe(QUEST.steps[1]);
    expect(hero.state).toBe(Hero.prototype.patrol);
    expect(hero.holds.method).toBe(Hero.prototype.patrol);
    expect(hero.holds.breed).toBe(Door);
  });

  test('has its other values', () => {
    const { hero, saves } = load();
    const { builtIns, error, buffer, view, poison, frozen } = hero.holds;
    expect(hero.hat).toBe('straw');
    expect(builtIns).toStrictEqual([
      /a+/gi,
      new URL('game:lair'),
      new URLSearchParams('a=1'),
      Symbol.for('key'),
      ...[5, 'text', true, 7n].map(Object),
    ]);
    expect(builtIns[0].lastIndex).toBe(2);
    expect([error.constructor, error.message, error.cause]).toEqual([RangeError, 'too far', 'wall']);
    expect([[...new Uint8Array(buffer)], view.byteOffset, view.byteLength]).toEqual([[1, 2, 3, 4], 1, 2]);
    expect(view.buffer).toBe(buffer);
    expect(poison.total()).toBe(3);
    expect([frozen, Object.isFrozen(frozen)]).toEqual([{ still: true }, true]);
    expect(saves.globals).toEqual({ flags: { met: true } });
  });

  test('tells a key that a patch has added from one that play has deleted', () => {
    expect(load({ hasStone: true }).hero.stock).toEqual({ wood: 6, stone: 4 });
  });

  test('has its pool', () => {
    const { hero } = load();
    const state = () => hero.spares.map((each) => [each.isInsideTree(), each.position.x, each.shots]);
    expect(state()).toEqual([
      [false, 5, 1],
      [false, 0, 0],
    ]);
    for (const each of hero.spares) hero.addChild(each);
    expect(hero.spares.map(({ shots }) => shots)).toEqual([1, 1]);
  });

  test('goes on with its tweens, calls and timers', () => {
    const { hero, at, run } = load();
    const door = at('Hall/Door');
    expect([door.position.x, door.scale.y, hero.fuse.timeLeft]).toEqual([2, 1.5, 1]);
    run(1);
    expect([door.position.x, door.scale.y, door.glow, hero.gold]).toEqual([4, 3, 0, 100]);
    hero.answered.emit();
    run(1.25);
    expect([door.glow, door.swings, hero.gold]).toEqual([8, 1, 1110]);
    hero.holds.gift.call();
    expect(hero.gold).toBe(1117);
  });

  test('has its connections, and knows what play has ended', () => {
    const { at, run } = load();
    const lever = at('Hall/Lever');
    lever.pulled.emit();
    expect(at('Hall/Door').swings).toBe(10);
    lever.rung.emit();
    run(0.5);
    expect([lever.rings, lever.getChildCount()]).toEqual([2, 0]);
  });

  test('has its entries', () => {
    const { journal, store, before, at } = load();
    expect(journal.pages).toEqual([{ text: 'written' }, { text: 'new' }]);
    expect(journal.pages[0]).toBe(before.page);
    expect(journal.bookmark).toBe(at('Hall/Door'));
    expect(store.panels).toEqual(['bag', 'map']);
  });

  test('returns to a level, and a chunk of it, after the time that has passed', () => {
    const { at, go, saves, hero } = load();
    go('res://village');
    expect(growthBelow(at('Village')).join(' ')).toBe('Oats=1.5 Rye=4.5 Corn=1.5 Leek=1.5 Kale=1.5 Leek=8.5');
    expect(hero.holds.corn).toBe(at('Village/Corn'));
    expect(saves.levels.load('', { key: 'patch 1,2' }).growth).toBe(102.5);
  });

  test('has a node that a patch moved to a level which the player has yet to see', () => {
    const { at, go } = load();
    go('res://forest');
    expect(at('Forest/Fern').growth).toBe(0);
    expect(at('Forest/Mira').growth).toBeGreaterThanOrEqual(50);
  });
});

test.each(Object.entries({ json: jsonFormat(), sav: binaryFormat() }))(
  'a game without the engine loads from .%s',
  (extension, format) => {
    const { saves, city } = startCity(format);
    const { hall } = city;
    saves.loadFromMemory(bytesOf(`city.${extension}`, V2));
    expect(city).toMatchObject({ funds: 40, hall: { floors: 3 } });
    expect(city.citizens.map((each) => [each.name, each.moodOf()])).toEqual([
      ['first', 8],
      ['second', 0],
    ]);
    expect(city.citizens[0].home).toBe(hall);
    expect(city.citizens[1].home).toBe(Items.Potion);
    let score;
    saves.bind('score', { save: () => score, load: (saved) => (score = saved) });
    expect(score).toBe(12);
  },
);

test('a folder has its lineage, its kept save and its settings', async () => {
  const storage = copyOfFolder(`${V2}folder`);
  const { saves, city } = startCity(binaryFormat(), storage);
  await saves.loadGame('Slot');
  expect(city.funds).toBe(4);
  for (city.funds of [5, 6]) await saves.saveGame('Slot');
  const found = [];
  for (const { id, isKept } of await saves.slots.backups('Slot')) {
    await saves.loadGame('Slot', { backup: id });
    found.push([city.funds, isKept]);
  }
  expect(found).toEqual([
    [5, false],
    [2, true],
  ]);
  expect((await openSettings(storage, { volume: 1, keys: { jump: 'W', duck: 'S' } })).values).toEqual({
    volume: 0.5,
    keys: { jump: 'Up', duck: 'S' },
  });
});

describe.each(Object.entries({ 'den.json': jsonFormat(), 'den.sav': binaryFormat() }))(
  '%s',
  (name, format) => {
    function load() {
      const game = startDen(format);
      expect(game.load(bytesOf(name, V2))).toMatchObject({ edited: false, leftOver: [], unresolved: [] });
      return { ...game, hero: game.at('Wood/Hero') };
    }

    test.each(['Saved', 'Unsaved'])('has the rolls of the start-up code of %s', (den) => {
      const node = load().at(`Wood/${den}`);
      expect(node._wolves.map((wolf) => wolf.getParent() === node)).toEqual([true, true, true]);
    });

    test('has its request for a _ready', () => {
      const { hero, root } = load();
      hero.reparent(root);
      expect(hero.arrivals).toBe(2);
    });

    test('has the objects that follow others', () => {
      const { hero, physics } = load();
      const { box, corner, crate, body } = hero.holds;
      expect(corner).toBe(box.min);
      expect(crate._body).toBe(body);
      expect([...physics].map(({ x }) => x)).toEqual([5]);
    });
  },
);

test.each(Object.entries({ 'camp.json': jsonFormat(), 'camp.sav': binaryFormat() }))(
  '%s has added properties, shared parts and a deleted field',
  (name, format) => {
    const game = startCamp(format);
    expect(game.load(bytesOf(name, V2))).toMatchObject({ edited: false, leftOver: [], unresolved: [] });
    const scout = game.at('Scout');
    const { route, arm, map, sight, position } = scout;
    expect([route[0].wait, route[0].next.x, map.biome, position.x, arm[0].end.x]).toEqual([
      3,
      4,
      'bog',
      3,
      2,
    ]);
    expect(route[0].next.next).toBe(route[0]);
    expect(sight.center).toBe(position);
    expect(arm[0].end).toBe(arm[1].start);
    expect('spouse' in scout).toBe(false);
  },
);

test.each(Object.entries({ 'maze.json': jsonFormat(), 'maze.sav': binaryFormat() }))(
  '%s has the rolls of an untagged node, a marker that was used up and a bullet from an unsaved pool',
  (name, format) => {
    const game = startMaze(format);
    expect(game.load(bytesOf(name, V2))).toMatchObject({ edited: false, leftOver: [], unresolved: [] });
    const { _markers, _bullets } = game.at('Maze');
    expect(game.at('Maze/Walls/Node3D').position.x).toBe(313);
    expect([_markers, game.childNames('Maze/Markers'), _bullets.length]).toEqual([['Exit'], [], 1]);
  },
);
