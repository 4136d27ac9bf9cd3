import { describe, expect, test } from 'vitest';
import { Vector3 } from 'three';
import { spawn } from '../support/world.ts';
import { Bag, Rock, startAsleep } from './game.ts';

type Asleep = ReturnType<typeof startAsleep>;

const VALUES: [string, () => any, (value: any) => unknown][] = [
  ['a plain object', () => ({ list: [{ n: 1 }] }), (value) => (value.list = [{ n: 2 }, value])],
  ['a resource', () => new Bag(), (bag) => bag.items.push(1)],
  ['a vector', () => new Vector3(1, 2, 3), (vector) => vector.x++],
  ['a typed array', () => new Uint16Array(4), (array) => array[1]++],
];
const HOLDERS: [string, (game: Asleep, value: unknown) => unknown][] = [
  ['an earlier node', ({ first }, value) => (first.held = value)],
  ['a later node', ({ hero }, value) => (hero.held = value)],
  ['a global', ({ saves }, value) => (saves.globals.held = value)],
  ['another branch', ({ b, rockB }, value) => ((rockB.held = value), (b._isDirty = true))],
];

describe.each(VALUES)('%s that a sleeping branch shares', (_, make, change) => {
  test.each(HOLDERS)('with %s stays one, with its present content', (name, hold) => {
    for (const beginsAsleep of [true, false]) {
      const game = startAsleep();
      const value = make();
      game.edit(game.a, () => [(game.rockA.held = value), beginsAsleep || hold(game, value)]);
      hold(game, value);
      change(value);
      expect(game.saveExactly()).not.toContain('A');
      const { at, saves } = game.restart();
      if (name === 'a global') expect(saves.globals.held).toBe(at('A/Rock').held);
      // The other holder changes it once more, and lets go.
      change(value);
      hold(game, null);
      expect(game.saveExactly()).not.toContain('A');
    }
  });
});

test('an object that two sleeping branches share has its present content', () => {
  const game = startAsleep();
  game.a._isDirty = true;
  game.edit(game.b, () => (game.rockA.held = game.rockB.held = { n: 1 }));
  game.rockA.held.n++;
  expect(game.saveExactly()).toBe('');
});

test('what a shared object has dropped is not in the save', () => {
  const game = startAsleep();
  game.edit(game.a, () => (game.rockA.held = { inner: ['forgotten'] }));
  game.hero.held = Object.assign(game.rockA.held, { inner: null });
  expect(new TextDecoder().decode(game.save())).not.toContain('forgotten');
});

test.each(['position', 'quaternion'])(
  "a sleeping node's %s that is held outside follows that node",
  (part) => {
    const game = startAsleep();
    game.edit(game.a, () => game.rockA.position.set(1, 2, 3));
    game.hero.held = game.rockA[part];
    for (const x of [0.5, 0.25]) {
      game.hero.held.x = x;
      expect(game.saveExactly()).toBe('A');
      const { at } = game.restart();
      expect(at('Hero').held).toBe(at('A/Rock')[part]);
    }
    game.hero.held = null;
    expect([game.saveExactly(), game.saveExactly()]).toEqual(['A', '']);
  },
);

test('a sleeping branch can hold the position of a node outside it', () => {
  const game = startAsleep();
  game.edit(game.a, () => (game.rockA.held = [game.first.position, game.hero.position, game.rockB.position]));
  for (const position of game.rockA.held) position.y++;
  expect(game.saveExactly()).toBe('B');
  const { at } = game.restart();
  ['First', 'Hero', 'B/Rock'].forEach((path, i) => expect(at('A/Rock').held[i]).toBe(at(path).position));
});

test('a typed array stays a view of one in another branch, and arrays that only lie side by side sleep', () => {
  const game = startAsleep();
  const whole = new Uint8Array(8);
  game.edit(game.a, () => (game.rockA.held = whole.subarray(0, 4)));
  game.edit(game.b, () => (game.rockB.held = whole.subarray(4)));
  whole[0] = 1;
  expect(game.restart().at('A/Rock').held[0]).toBe(0);
  game.hero.held = whole;
  expect(game.saveExactly()).toBe('');
  const { at } = game.restart();
  at('Hero').held[5] = 7;
  expect(at('B/Rock').held[1]).toBe(7);
});

test('an object in an asset, and a constant of a class, are saved once play has changed them', () => {
  const builds: any[] = [];
  const game = startAsleep({
    define(project) {
      const [items, stock] = [project.defineAsset('res://items', { sword: { wear: 0 } }), { wood: 0 }];
      class Shop extends Rock {
        stock = stock;
      }
      project.register(Shop, 'Shop');
      builds.push({ items, stock, Shop });
    },
  });
  const [{ items, stock, Shop }] = builds;
  game.edit(game.a, () => (game.rockA.held = items.sword));
  game.edit(game.b, () => spawn(game.b, new Shop(), 'Shop'));
  for (const count of [1, 2]) {
    items.sword.wear = stock.wood = count;
    const { at } = game.restart();
    expect([at('A/Rock').held.wear, at('B/Shop').stock.wood]).toEqual([count, count]);
  }
});

test('resources and components of a sleeping branch are loaded in place, whoever holds them', () => {
  class Health {
    left = 3;
  }
  class Wolf extends Rock {
    health = new Health();
  }
  const game = startAsleep({
    define: (project) => [project.register(Health, 'Health'), project.register(Wolf, 'Wolf')],
  });
  const [inside, outside] = [game.a, game.root].map((parent) => spawn(parent, new Wolf(), 'Wolf'));
  const [own, other, bag] = [inside.health, outside.health, new Bag()];
  game.edit(game.a, () => (game.rockA.held = [other, bag]));
  game.hero.held = own;
  const bytes = game.save();
  own.left = other.left = 0;
  game.load(bytes);
  [inside.health, outside.health, game.rockA.held[1]].forEach((each, i) =>
    expect(each).toBe([own, other, bag][i]),
  );
  expect([own.left, other.left]).toEqual([3, 3]);
});

describe('unloading a chunk beside sleeping branches', () => {
  function withCave() {
    let reads = 0;
    class Probe extends Rock {
      saveToDict(serializer) {
        reads++;
        return serializer.defaultSaveToDict();
      }
    }
    const game = startAsleep({ define: (project) => project.register(Probe, 'Probe') });
    spawn(game.a, new Probe());
    const cave = spawn(game.root, new Rock(), 'Cave');
    const bat = spawn(cave, new Rock(), 'Bat');
    const unload = () => {
      reads = 0;
      game.saves.levels.unload(cave, 'cave');
      return reads;
    };
    return { ...game, cave, bat, unload };
  }

  test('does not visit them, and keeps what they share with it', () => {
    const game = withCave();
    game.edit(game.a, () => (game.rockA.held = [{ n: 1 }]));
    game.bat.held = [game.rockA.held[0], game.rockB.position];
    expect(game.unload()).toBe(0);
    for (const { saves, at } of [game.restart(), game]) {
      saves.levels.load('cave');
      expect(at('Cave/Bat').held[0]).toBe(at('A/Rock').held[0]);
      expect(at('Cave/Bat').held[1]).toBe(at('B/Rock').position);
    }
  });

  test.each(['saved', 'unsaved', 'shared'])('keeps a node that one refers to: %s', (how) => {
    const game = withCave();
    const box = { node: how === 'saved' ? game.bat : null };
    game.edit(game.a, () => (game.rockA.held = game.hero.held = box));
    if (how === 'unsaved') Object.assign(game.a, { held: game.bat, _isDirty: true });
    if (how === 'shared') [box.node, game.hero.held] = [game.bat, null];
    game.unload();
    expect(game.bat.isFreed()).toBe(false);
    expect(game.saveExactly()).not.toContain('B');
  });
});
