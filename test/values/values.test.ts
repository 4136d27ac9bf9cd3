import fc from 'fast-check';
import { Node } from 'savekit/engine';
import * as THREE from 'three';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { describeValue, launch, spawn } from '../support/world.ts';
import { holding, Item, roundTrip, SWORD, valueProject } from './support.ts';

const v2 = (x = 1.5) => new THREE.Vector2(x, -2);
const v3 = (x = 1.5) => new THREE.Vector3(x, -0, 1 / 3);
const counting = (length: number) => Array.from({ length }, (_, i) => i / 7);
const keyed = (...keys: string[]) => Object.fromEntries(keys.map((key, i) => [key, { [key]: i }]));
const NUMBERS = [0, -0, 1, -1, NaN, Infinity, -Infinity, 0.1 + 0.2, 1e21, 5e-324, Number.MAX_VALUE];
const INTEGERS = [7, 8, 15, 16, 24, 26, 27, 31, 32, 53].flatMap((bits) => [
  2 ** bits,
  2 ** bits - 1,
  -(2 ** bits),
]);
const STRINGS = [
  '',
  'NaN',
  'null',
  '$',
  '$ref',
  '@1',
  'res://sword',
  '/root',
  '1n',
  '__proto__',
  '"\\\n\0\u2028',
];
const ARRAY_TYPES = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
];

const VALUES: Record<string, unknown[]> = {
  'nothing and booleans': [undefined, null, true, false],
  numbers: [...NUMBERS, ...INTEGERS, Math.fround(0.1)],
  bigints: [0n, -1n, 2n ** 64n, -(10n ** 400n)],
  strings: [...STRINGS, '日本語 🗡️', '\ud800', 'a\udc00\ud800', '\ufeffmark', 'é'.repeat(70_000)],
  arrays: [[], [[]], [undefined], NUMBERS, STRINGS, [1, 2, 3], Object.assign([], { 2: 1, length: 5 })],
  objects: [
    {},
    { b: 1, a: undefined, 2: 0, 1: 0 },
    keyed(...STRINGS, 'constructor', 'toJSON', 'length', 'then', '_private', '\ud800'),
    ...['$', '$type', '$ref', '$id', '$$', 'class', '__proto__'].map((key) => keyed(key)),
    Object.assign(Object.create(null), { a: 1 }),
    { x: 1, y: 2, z: 3, isVector3: true },
  ],
  'maps and sets': [
    new Map(),
    new Set(),
    new Map<unknown, unknown>([NaN, undefined, 1, '1', {}, v3(), SWORD].map((key, i) => [key, i])),
    new Set([3, 1, NaN, {}, {}, v3(), v3(), new Set([null])]),
  ],
  dates: [0, -1, 8.64e15, -8.64e15, NaN, 1_700_000_000_123].map((time) => new Date(time)),
  'typed arrays': [
    ...ARRAY_TYPES.flatMap((type) => [new type(), new type([1, -1, 300, 2 ** 31])]),
    new Float32Array(NUMBERS),
    new Float64Array(NUMBERS),
    new BigInt64Array([-(2n ** 63n), 1n]),
    new BigUint64Array([2n ** 64n - 1n]),
    new Uint16Array([1, 2, 3, 4]).subarray(1, 3),
  ],
  'math types': [
    v2(),
    v3(NaN),
    new THREE.Vector4(1, 2, Infinity, 4),
    new THREE.Quaternion(1, 2, 3, 4),
    new THREE.Euler(1, 2, 9, 'ZXY'),
    new THREE.Color(0.1, 2, 0.3),
    new THREE.Matrix2().fromArray(counting(4)),
    new THREE.Matrix3().fromArray(counting(9)),
    new THREE.Matrix4().fromArray(counting(16)),
    new THREE.Box2(v2(), v2(3)),
    new THREE.Box3(),
    new THREE.Sphere(v3(), 2),
    new THREE.Plane(v3(), 2),
    new THREE.Ray(v3(), v3(2)),
    new THREE.Line3(v3(), v3(2)),
    new THREE.Triangle(v3(), v3(2), v3(3)),
    new THREE.Spherical(1, 2, 3),
    new THREE.Cylindrical(1, 2, 3),
    new THREE.Frustum(new THREE.Plane(v3(), 2)),
    new THREE.SphericalHarmonics3().fromArray(counting(27)),
  ],
  'registered classes and assets': [new Item(), Object.assign(new Item(), { content: [SWORD] }), SWORD],
};

const leaf = fc.oneof(
  fc.double(),
  fc.integer(),
  fc.bigInt(),
  fc.string({ unit: fc.integer({ min: 0, max: 0xffff }).map(String.fromCharCode) }),
  fc.constantFrom(...Object.values(VALUES).flatMap((values) => values.slice(0, 15))),
  fc.tuple(fc.double(), fc.double()).map(([x, y]) => new THREE.Vector3(x, y, 0)),
  fc.float32Array({ maxLength: 4 }),
  fc.date(),
);
const member = fc.oneof(fc.record({ leaf }), fc.record({ link: fc.nat() }));
const key = fc.oneof(fc.constantFrom(...STRINGS), fc.string({ maxLength: 3 }));
const CONTAINERS = {
  array: [() => [], (array, _key, _other, value) => array.push(value)],
  object: [
    () => ({}),
    (object, name, _other, value) =>
      Object.defineProperty(object, name, { value, enumerable: true, configurable: true }),
  ],
  map: [() => new Map(), (map, _key, other, value) => map.set(other, value)],
  set: [() => new Set(), (set, _key, _other, value) => set.add(value)],
  item: [() => new Item(), (item, label, _other, content) => Object.assign(item, { label, content })],
} as Record<string, [() => object, (...parts: any[]) => void]>;
/** Containers whose members are leaves or any of the containers, which makes sharing and cycles. */
const graph = fc.array(
  fc.tuple(
    fc.constantFrom(...Object.keys(CONTAINERS)),
    fc.array(fc.tuple(key, member, member), { maxLength: 5 }),
  ),
  { minLength: 1 },
);

describe.each(FORMATS)('%s', (_, format) => {
  const project = valueProject();

  test.each(Object.keys(VALUES))('%s come back exactly', (kind) => {
    for (const value of [...VALUES[kind], VALUES[kind]]) {
      const loaded = roundTrip(value, format(), project);
      expect(describeValue(project, loaded)).toEqual(describeValue(project, value));
      expect(Object.getPrototypeOf(loaded ?? 0)).toBe(Object.getPrototypeOf(value ?? 0));
    }
  });

  test('each is told apart from each other as a default', () => {
    const values = [0, -0, NaN, null, undefined, false, '', '0', 0n, v3(), v3(0), v3(-0), v2(), SWORD, []];
    for (const initial of values) {
      class Box extends Node {
        value = initial instanceof THREE.Vector3 ? initial.clone() : initial;
      }
      const boxes = valueProject({ Box });
      const [first, second] = [0, 1].map(() => launch(boxes, { format: format() }));
      for (const value of values) spawn(first.root, new Box(), 'Box', { value });
      second.load(first.save());
      expect(second.root.getChildren().map((box: any) => box.value)).toStrictEqual(values);
    }
  });

  test('an object of any kind that is held twice is one object', () => {
    const objects = Object.values(VALUES)
      .flat()
      .filter((value) => Object(value) === value);
    const [left, right] = roundTrip([objects, [...objects]], format());
    expect(left.filter((value, i) => value === right[i])).toHaveLength(objects.length);
  });

  test('views of one buffer still share it', () => {
    const whole = new Uint8Array([1, 2, 3, 4]);
    const [all, part] = roundTrip([whole, whole.subarray(2)], format());
    all[2] = 9;
    expect([...part]).toEqual([9, 4]);
  });

  test('nodes as keys, members and values, saved and not', () => {
    const [first, second] = [0, 1].map(() => holding(null, format(), project));
    const value = ({ root, holder }) => {
      const hud = root.addChild(new Node());
      return [new Map([hud, holder, root].map((node) => [node, node])), new Set([hud, 1, holder])];
    };
    first.holder.value = value(first);
    const expected = value(second);
    second.load(first.save());
    expect(describeValue(project, second.holder.value)).toEqual(describeValue(project, expected));
  });

  test('random graphs, with sharing and cycles', () => {
    const property = fc.property(graph, (plans) => {
      const containers = plans.map(([kind]) => CONTAINERS[kind][0]());
      const resolve = (part) => ('leaf' in part ? part.leaf : containers[part.link % containers.length]);
      for (const [i, [kind, members]] of plans.entries()) {
        for (const [name, other, value] of members) {
          CONTAINERS[kind][1](containers[i], name, resolve(other), resolve(value));
        }
      }
      const loaded = roundTrip(containers, format(), project);
      expect(describeValue(project, loaded)).toEqual(describeValue(project, containers));
    });
    fc.assert(property, { seed: 7, numRuns: Number(process.env.RUNS ?? 30) });
  });
});

describe.each(FORMATS.slice(0, 2))('%s', (_, format) => {
  test.each(Object.keys(CONTAINERS))('%ss nested deeper than the call stack', (kind) => {
    const [make, put] = CONTAINERS[kind];
    let value: unknown = 'core';
    for (let depth = 0; depth < 15_000; depth++) {
      const outer = make();
      put(outer, 'inner', 'inner', value);
      value = outer;
    }
    const project = valueProject();
    const loaded = roundTrip(value, format(), project);
    expect(describeValue(project, loaded).join()).toBe(describeValue(project, value).join());
  });
});
