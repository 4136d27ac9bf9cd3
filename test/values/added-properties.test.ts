import { jsonFormat } from 'savekit';
import { callable, Node, Node3D, Signal } from 'savekit/engine';
import { assertResumes, audit, worldHash } from 'savekit/testing';
import { threeObjects } from 'savekit/three';
import { Mesh, Vector3 } from 'three';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FRONTS } from '../state/support.ts';
import { failureOf, launch, projectWith, SAVED, spawn } from '../support/world.ts';
import { holding, Item, roundTrip, spyOnWarnings, valueProject } from './support.ts';
import { inEveryWay, startWith } from './ways.ts';

class Terrain {
  heightAt(grid, x: number) {
    return grid[x] * grid.exaggeration;
  }
}

test.each([
  ['a vector', new Vector3(), 'wait'],
  ['a short typed array', new Float32Array(3), 'wait'],
  ['a long typed array, under a usual name', new Uint8Array(4096), 'width'],
  ['a long typed array, under a name that a class uses', new Uint8Array(4096), 'exaggeration'],
  ['the first long typed array of its sort, under any name', new Uint16Array(256 * 256), 'biome'],
])('a property of %s comes back', (_, value, key) => {
  const values = [
    value.constructor === Uint8Array ? new Uint8Array(4096) : 0,
    Object.assign(value, { [key]: 3 }),
  ];
  const { save, saves } = holding(values, jsonFormat(), valueProject({ Terrain }));
  const next = launch(valueProject({ Terrain }));
  next.load(save());
  expect(next.at('Holder').value[1][key]).toBe(3);
  expect(worldHash(next.saves)).toBe(worldHash(saves));
  expect(audit(saves)).toEqual([]);
  value[key] = 4;
  expect(worldHash(next.saves)).not.toBe(worldHash(saves));
});

function patrolling(project) {
  class Subject extends Node {
    spot: any = new Vector3();
    route: any[] = [];
    chunks: any[] = [];
  }
  project.register(Item, 'Item');
  return { Subject };
}

inEveryWay('properties hold any value, and may lead in a circle', patrolling, {
  play(it) {
    const [a, b] = (it.route = [new Vector3(1), new Vector3(2)] as any[]);
    Object.assign(a, { next: b, guard: it, loot: Object.assign(new Item(), { label: 'key' }) });
    Object.assign(b, { next: a, facing: Object.assign(new Vector3(0, 1), { isFixed: true }) });
    it.spot.wait = 3;
    it.chunks = ['bog', 'ice'].map((biome) =>
      Object.assign(new Uint8Array(1000), { biome, route: it.route }),
    );
  },
  spoil: (it) => ((it.spot.wait = 9), (it.spot.mood = 1), (it.chunks[1].biome = 'sea')),
  check(it) {
    const [a, b] = it.route;
    expect([a.next === b, b.next === a, a.guard === it, a.loot instanceof Item]).toEqual([
      true,
      true,
      true,
      true,
    ]);
    expect([a.loot.label, b.facing.y, b.facing.isFixed]).toEqual(['key', 1, true]);
    expect({ ...it.spot }).toEqual({ x: 0, y: 0, z: 0, wait: 3 });
    expect(it.chunks.map(({ biome, route }) => route === it.route && biome)).toEqual(['bog', 'ice']);
  },
});

test('a migration sees and changes them', () => {
  const old = startWith(patrolling);
  old.subject().spot.wait = 3;
  const migrations = [(save) => save.records('Subject').forEach(({ props }) => (props.spot.wait *= 1000))];
  const game = startWith(patrolling, { migrations });
  game.load(old.save());
  expect(game.subject().spot.wait).toBe(3000);
});

test.each(FRONTS)('a value that is loaded in place gets just the saved ones, with %s', (_, makeSaves) => {
  const [spot, aim, grid] = [new Vector3(), new Vector3(), new Uint8Array(4)] as any[];
  const saves = makeSaves({ plugins: [threeObjects] });
  const state = { spot, aim, grid };
  saves.track('state', state);
  spot.wait = grid.width = 2;
  const bytes = saves.saveInMemory();
  spot.wait = spot.mood = aim.mood = grid.width = grid.biome = 5;
  saves.loadFromMemory(bytes);
  expect([state.spot === spot, state.aim === aim, state.grid === grid]).toEqual([true, true, true]);
  expect([spot.wait, grid.width, spot.mood, aim.mood, grid.biome]).toEqual([
    2,
    2,
    undefined,
    undefined,
    undefined,
  ]);
});

test('a node that only a property holds waits while its level is away', () => {
  const children = [{ name: 'Well', type: Node3D, ...SAVED }];
  const scenes = { farm: { name: 'Farm', children }, town: { name: 'Town' } };
  const game = launch(projectWith({}, scenes));
  game.enter('farm');
  game.saves.globals.goal = Object.assign(new Vector3(), { node: game.at('Farm/Well') });
  game.enter('town');
  game.load(game.save());
  game.enter('farm');
  expect(game.saves.globals.goal.node).toBe(game.at('Farm/Well'));
});

test('a sleeping branch keeps them', () => {
  class Chunk extends Node {
    tiles = Object.assign(new Uint8Array(4), { biome: { name: 'bog' } });
    branchNeedsSave = () => false;
  }
  const [a, b] = [launch(projectWith({ Chunk })), launch(projectWith({ Chunk }))];
  spawn(a.root, new Chunk(), 'Chunk').tiles.biome.name = 'ice';
  a.save();
  b.load(a.save());
  expect(b.at('Chunk').tiles.biome).toEqual({ name: 'ice' });
});

test.each([
  ['onReach', () => 1],
  ['markers', [new Mesh()]],
  ['length', 3],
])('%s, which no save can hold, is left out with one warning, and is a finding', async (key, value) => {
  const warn = spyOnWarnings();
  const make = () => holding(Object.assign(new Vector3(), { [key]: value, wait: 3 }), jsonFormat());
  const { save, saves } = make();
  const path = `/root/Holder.value.${key}`;
  expect(save()).toEqual(save());
  expect(warn.mock.calls).toEqual([
    [expect.stringContaining(`${path} is a property that a save cannot hold`)],
  ]);
  expect(audit(saves)).toMatchObject([{ path }]);
  await expect(assertResumes(() => make().saves, { steps: 1 })).rejects.toThrow(path);
});

test.each<[string, () => unknown]>([
  ['an instance that holds a closure', () => Object.assign(new Item(), { label: [() => 1] })],
  ['a loose node of an unregistered class', () => new (class extends Node {})()],
  ['a list with a property', () => 'a'.match(/a/)],
  ['a date with a property', () => Object.assign(new Date(0), { zone: 1 })],
  ['an error with a function', () => Object.assign(new Error('lost'), { retry() {} })],
  ['a symbol as a key', () => ({ [Symbol('own')]: 1 })],
  [
    'a getter that throws',
    () => Object.defineProperty({}, 'x', { enumerable: true, get: () => JSON.parse('') }),
  ],
])('one that leads to %s does not fail the save', (_, make) => {
  const warn = spyOnWarnings();
  const [old, game] = [startWith(patrolling), startWith(patrolling)];
  Object.assign(old.subject().spot, { wait: 3, note: make() });
  game.load(old.save());
  expect({ ...game.subject().spot }).toEqual({ x: 0, y: 0, z: 0, wait: 3 });
  expect(warn.mock.calls).toEqual([
    [expect.stringContaining('spot.note is a property that a save cannot hold')],
  ]);
});

test('one can hold a component with listeners, a callable and a method', () => {
  function guarded(project) {
    class Health {
      died = new Signal();
      handlers = [() => 1];
      state = this.rest;
      rest() {}
    }
    class Subject extends Node {
      health = new Health();
      spot: any = new Vector3();
      arrive() {}
    }
    project.register(Health, 'Health');
    return { Subject };
  }
  const [old, game] = [startWith(guarded), startWith(guarded)];
  const it = old.subject();
  Object.assign(it.spot, { health: it.health, onReach: callable(it, 'arrive'), step: it.arrive });
  game.load(old.save());
  const { spot, health, arrive } = game.subject();
  expect([spot.health === health, spot.step === arrive]).toEqual([true, true]);
  expect(spot.onReach).toEqual(callable(game.subject(), 'arrive'));
});

test('a file cannot replace a number or a method that way, or give anything but an object', () => {
  const game = holding(Object.assign(new Vector3(1), { wait: 3 }), jsonFormat());
  const text = new TextDecoder().decode(game.save());
  const load = (besides: string) => game.load(new TextEncoder().encode(text.replace('{"wait":3}', besides)));
  load('{"x":"a","clone":1,"then":1,"_own":1,"$__proto__":null,"(x)":1}');
  expect(game.holder.value).toStrictEqual(new Vector3(1));
  for (const besides of ['3', '[3]', '{"$Set":[]}'])
    expect(failureOf(() => load(besides)).code).toBe('corrupt');
});

test('one that starts with _ is not state', () => {
  const values = [new Vector3(1), new Uint8Array(2)].map((each) => Object.assign(each, { _isDirty: true }));
  expect(roundTrip(values, jsonFormat())).toEqual([new Vector3(1), new Uint8Array(2)]);
});

test('a save never lists the keys of a huge typed array, and audit finds any property of one', () => {
  const grid = Object.assign(new Uint8Array(1 << 19), { biome: 'bog' });
  const { save, saves } = holding(grid, jsonFormat());
  const spies = [vi.spyOn(Object, 'keys'), vi.spyOn(Object, 'values')];
  onTestFinished(() => void vi.restoreAllMocks());
  save();
  expect(spies.flatMap(({ mock }) => mock.calls.slice()).some(([each]) => each === grid)).toBe(false);
  expect(audit(saves).map(({ path }) => path)).toEqual(['/root/Holder.value.biome']);
});
