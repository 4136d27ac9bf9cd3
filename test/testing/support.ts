import { memoryStorage, SavedObject, SaveManager } from 'savekit';
import { Node3D, Project, SceneTree } from 'savekit/engine';
import { Vector3 } from 'three';

/** A game with one saveable `Hero` of the given class. */
export function gameOf(Hero, { register = {}, setUp = () => {}, ...options } = {}) {
  return () => {
    const project = new Project('testing');
    project.register(Hero, 'Hero', register);
    const tree = new SceneTree(project);
    setUp(tree, project);
    tree.root.addChild(new Hero()).addToGroup('saveable');
    return new SaveManager(tree, { storage: memoryStorage(), ...options });
  };
}

export const heroOf = (saves) => saves.tree.root.getNode('Hero');

export class Holder extends Node3D {
  value = null;
  other = null;
}

/** A game whose hero holds two values. */
export function holding(value, other = null, options = {}) {
  const saves = gameOf(Holder, { allowMissing: true, ...options })();
  Object.assign(heroOf(saves), { value, other });
  return saves;
}

function chain(depth, end) {
  let link = end;
  for (let i = 0; i < depth; i++) link = { link };
  return link;
}

function ring(length) {
  const links = Array.from({ length }, () => ({}));
  links.forEach((link, i) => (link.next = links[(i + 1) % length]));
  return links[0];
}

const twice = (value) => [value, value];
const withHoles = (length) => Object.assign([], { length });

/** Values that a careless comparison would mix up. No two are equal. */
export function lookAlikes(areDeep = true) {
  const bytes = new Uint8Array(4);
  return {
    zero: 0,
    negativeZero: -0,
    nan: NaN,
    null: null,
    undefined: undefined,
    infinity: Infinity,
    textZero: '0',
    textNaN: 'NaN',
    bigZero: 0n,
    false: false,
    loneSurrogate: '\ud800',
    otherSurrogate: '\ud801',
    longText: `${'x'.repeat(500)}a`,
    otherLongText: `${'x'.repeat(500)}b`,
    emptyArray: [],
    hole: withHoles(1),
    twoHoles: withHoles(2),
    undefinedItem: [undefined],
    emptyObject: {},
    bareObject: Object.create(null),
    undefinedField: { a: undefined },
    protoField: JSON.parse('{"__proto__": 1}'),
    otherProtoField: JSON.parse('{"__proto__": 2}'),
    emptyMap: new Map(),
    classNamedMap: new SavedObject('Map'),
    map: new Map([
      [1, 'a'],
      [2, 'b'],
    ]),
    reversedMap: new Map([
      [2, 'b'],
      [1, 'a'],
    ]),
    textKeyMap: new Map([
      ['1', 'a'],
      [2, 'b'],
    ]),
    objectKeyMap: new Map([[{}, 'a']]),
    set: new Set([1, 2]),
    reversedSet: new Set([2, 1]),
    list: [1, 2],
    nestedLeft: [[1], 2],
    nestedRight: [1, [2]],
    date: new Date(0),
    badDate: new Date(NaN),
    bytes: new Uint8Array([1, 2]),
    signedBytes: new Int8Array([1, 2]),
    floatZero: new Float64Array([0]),
    floatNegativeZero: new Float64Array([-0]),
    views: [bytes, bytes.subarray(2)],
    copies: [new Uint8Array(4), new Uint8Array(2)],
    vector: new Vector3(0, 0, 0),
    negativeVector: new Vector3(0, -0, 0),
    sharedVector: twice(new Vector3()),
    twoVectors: [new Vector3(), new Vector3()],
    sharedObject: twice({}),
    twoObjects: [{}, {}],
    ringOfOne: ring(1),
    ringOfTwo: ring(2),
    deep: chain(areDeep ? 20_000 : 1, 1),
    otherDeep: chain(areDeep ? 20_000 : 1, 2),
  };
}

/** What a helper rejects with, or undefined if it passes. */
export const failureOf = (outcome) =>
  outcome.then(
    () => undefined,
    (error) => error,
  );
