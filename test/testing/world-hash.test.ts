import { binaryFormat, gzip, jsonFormat } from 'savekit';
import { Node, Node3D } from 'savekit/engine';
import { worldHash } from 'savekit/testing';
import { expect, test } from 'vitest';
import { adventure, at, playThrough, travel } from './adventure.ts';
import { gameOf, heroOf, holding, lookAlikes } from './support.ts';

test('values that look alike hash apart, and each keeps its hash through a save', () => {
  const names = new Map();
  for (const [name, value] of Object.entries(lookAlikes())) {
    const saves = holding(value);
    const hash = worldHash(saves);
    expect(names.get(hash), name).toBeUndefined();
    names.set(hash, name);
    const loaded = holding(1);
    loaded.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
    expect(worldHash(loaded), name).toBe(hash);
  }
});

test.each([
  ['JSON', jsonFormat()],
  ['binary', binaryFormat()],
  ['gzip', gzip(binaryFormat())],
])('a playthrough keeps its hash through %s', (_, format) => {
  const saves = playThrough(adventure({ format }));
  const loaded = adventure({ format });
  loaded.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
  expect(worldHash(loaded)).toMatch(/^[\da-f]{64}$/);
  expect(worldHash(loaded)).toBe(worldHash(playThrough(adventure())));
});

test('ids do not count', () => {
  const [plain, busy] = [adventure(), adventure()];
  const visitor = busy.tree.root.addChild(new Node());
  visitor.addToGroup('saveable');
  busy.saveSceneTreeInMemory();
  visitor.free();
  for (const saves of [plain, busy]) playThrough(saves);
  expect(busy.saveSceneTreeInMemory()).not.toEqual(plain.saveSceneTreeInMemory());
  expect(worldHash(busy)).toBe(worldHash(plain));
});

test("the order of an object's keys does not count, even where they share a value", () => {
  const [list, other] = [[1], [2]];
  expect(worldHash(holding({ a: list, b: other }, list))).toBe(
    worldHash(holding({ b: other, a: list }, list)),
  );
});

test('the order in which levels were left does not count', () => {
  const hashAfter = (...paths) => {
    const saves = adventure();
    saves.tree.project.defineScene('res://inn', {});
    saves.tree.project.defineScene('res://cave', {});
    for (const path of paths) travel(saves, path);
    return worldHash(saves);
  };
  expect(hashAfter('res://inn', 'res://cave', 'res://village')).toBe(
    hashAfter('res://cave', 'res://inn', 'res://village'),
  );
});

test('defaults, and so what a save omits, do not count', () => {
  const hashes = [1, 2].map((initial) => {
    const saves = gameOf(
      class extends Node {
        n = initial;
      },
    )();
    heroOf(saves).n = 2;
    return worldHash(saves);
  });
  expect(hashes[0]).toBe(hashes[1]);
});

test('a migration that changes nothing does not count', () => {
  const saves = playThrough(adventure());
  const later = adventure({ migrations: [() => {}] });
  later.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
  expect(worldHash(later)).toBe(worldHash(saves));
});

test.each(
  Object.entries({
    'a field': (saves) => at(saves, 'Party').gold++,
    'a name': (saves) => (at(saves, 'Party').name = 'Band'),
    'a parent': (saves) => at(saves, 'Forest/Wolf2').reparent(at(saves, 'Party')),
    'the order of siblings': (saves) => saves.tree.root.moveChild(at(saves, 'Party'), -1),
    'a group': (saves) => at(saves, 'Party').addToGroup('heroes'),
    'a reference': (saves) => (at(saves, 'Party').friend = at(saves, 'Forest/Wolf2')),
    'a node that waits in a remembered level': (saves) => at(saves, 'Party').friend.position.x++,
    'a remembered level': (saves) => saves.levels.forget('res://village'),
    'a resource': (saves) => at(saves, 'Party').bag.items.pop(),
    'a global': (saves) => saves.globals.day++,
    'the clock': (saves) => saves.tree.time++,
    'the generator': (saves) => saves.tree.random.next(),
  }),
)('%s counts', (_, change) => {
  const saves = playThrough(adventure());
  const before = worldHash(saves);
  change(saves);
  expect(worldHash(saves)).not.toBe(before);
});

test('unsaved nodes do not count, and the clock can be left out', () => {
  const saves = adventure();
  const [whole, timeless] = [worldHash(saves), worldHash(saves, { clock: false })];
  at(saves, 'Hud').free();
  expect(worldHash(saves)).toBe(whole);
  saves.tree.time += saves.tree.random.next();
  expect(worldHash(saves, { clock: false })).toBe(timeless);
});

test('a tree can be deeper than the call stack', () => {
  const saves = holding(0);
  let last = heroOf(saves);
  for (let i = 0; i < 15_000; i++) (last = last.addChild(new Node3D())).addToGroup('saveable');
  const before = worldHash(saves);
  last.position.x = -0;
  expect(worldHash(saves)).not.toBe(before);
});

test('a misspelt option is refused', () => {
  expect(() => worldHash(holding(1), { time: false })).toThrow('"time" is not an option');
});
