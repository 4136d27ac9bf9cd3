import { registerCodec, SaveKitResource } from 'savekit';
import { Node } from 'savekit/engine';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { describeValue, failureOf, launch, spawn } from '../support/world.ts';
import { Holder, holding, Item, roundTrip, SWORD, valueProject } from './support.ts';

class Bag extends SaveKitResource {
  gold = 0;
  items: unknown[] = [];
  _cache = 0;
}

class Pair {
  readonly parts: unknown[];
  constructor(left: unknown, right: unknown) {
    this.parts = [left, right];
  }
}

function pairProject(codec = {}) {
  const project = valueProject({ Bag });
  registerCodec(project, Pair, 'Pair', {
    save: (pair) => [...pair.parts],
    load: ([left, right]) => new Pair(left, right),
    ...codec,
  });
  return project;
}

describe.each(FORMATS)('%s', (_, format) => {
  describe('constants', () => {
    test.each([
      ['an array', () => [1], () => [2, 3]],
      ['an object', () => ({ a: { b: 1 } }), () => ({ a: { b: 2 } })],
      ['a map', () => new Map([[1, 1]]), () => new Map([[1, 2]])],
      ['a date', () => new Date(1), () => new Date(2)],
      ['a typed array', () => new Uint8Array([1]), () => new Uint8Array([2])],
      ['a vector', () => new Vector3(1), () => new Vector3(2)],
      ['a frozen vector', () => Object.freeze(new Vector3(1)), () => new Vector3(2)],
      ['an instance', () => new Item(), () => Object.assign(new Item(), { label: 'x' })],
      ['a resource', () => new Bag(), () => Object.assign(new Bag(), { gold: 2 })],
    ])('%s is never written into', (_title, makeConstant: any, makeOther: any) => {
      const constant = makeConstant();
      class User extends Node {
        asDefault = constant;
        fromReady: unknown = null;
        assigned: unknown = null;
        _ready() {
          this.fromReady = constant;
        }
      }
      const project = valueProject({ User, Bag });
      const [first, second] = [0, 1].map(() => launch(project, { format: format() }));
      const user = spawn(first.root, new User());
      const others = () => ({ asDefault: makeOther(), fromReady: makeOther(), assigned: makeOther() });
      Object.assign(user, others());
      const bytes = first.save();
      Object.assign(user, { asDefault: constant, fromReady: constant, assigned: constant });
      for (const game of [second, first]) {
        game.load(bytes);
        expect(describeValue(project, constant)).toEqual(describeValue(project, makeConstant()));
        expect(describeValue(project, { ...game.at('User') })).toEqual(describeValue(project, others()));
      }
    });

    test('a vector that is no default is not written into either', () => {
      const up = new Vector3(0, 1, 0);
      const game = holding(new Vector3(5, 5, 5), format());
      const bytes = game.save();
      game.holder.value = up;
      game.load(bytes);
      expect([...up, ...game.holder.value]).toEqual([0, 1, 0, 5, 5, 5]);
    });

    test("a scene's props are not changed through a loaded node", () => {
      const project = valueProject();
      const props = { value: new Vector3(1, 2, 3) };
      project.defineScene('res://holder', { type: Holder, groups: ['saveable'], props });
      const game = launch(project, { format: format() });
      for (let i = 0; i < 2; i++) game.root.addChild(project.instantiate('res://holder'));
      const bytes = game.save();
      for (let i = 0; i < 2; i++) {
        game.load(bytes);
        expect(game.at('Holder').value.x++).toBe(1);
      }
      expect([props.value.x, game.at('Holder2').value.x]).toEqual([1, 1]);
    });
  });

  test('an asset of any sort is the same object, and its content is not saved', () => {
    const project = valueProject({ Bag });
    const assets = [new Bag(), new Vector3(), [1], () => {}, new WeakMap()];
    assets.forEach((asset, i) => project.defineAsset(`res://${i}`, asset));
    const game = holding([...assets], format(), project);
    const bytes = game.save();
    (assets[0] as Bag).gold = 5;
    game.load(bytes);
    expect(game.holder.value.filter((asset, i) => asset === assets[i])).toHaveLength(5);
    expect(game.holder.value[0].gold).toBe(5);
  });

  describe('resources', () => {
    const HOMES: Record<string, [wrap: (bag) => unknown, find: (value) => unknown]> = {
      'a field': [(bag) => bag, (value) => value],
      'an array': [(bag) => [0, bag], (value) => value[1]],
      'a map in an object': [(bag) => ({ by: new Map([['a', bag]]) }), (value) => value.by.get('a')],
      'another resource': [(bag) => Object.assign(new Bag(), { items: [bag] }), (value) => value.items[0]],
    };

    test.each(Object.keys(HOMES))('one in %s is loaded in place, also after a restart', (home) => {
      const [wrap, find] = HOMES[home];
      const project = valueProject({ Bag });
      const bags = [new Bag(), new Bag()];
      const games = bags.map((bag) => holding(wrap(bag), format(), project));
      bags[0].items.push(SWORD);
      const bytes = games[0].save();
      for (const [i, bag] of bags.entries()) {
        const seen: unknown[] = [];
        Object.assign(bag, { gold: 9, items: [], _cache: 4 });
        bag.changed.connect(() => seen.push(bag.gold));
        games[i].load(bytes);
        expect(find(games[i].holder.value)).toBe(bag);
        expect([bag.items, bag._cache, seen]).toEqual([[SWORD], 4, [0]]);
      }
    });

    test('two that changed places, merged or split are as they were saved', () => {
      const project = valueProject({ Bag });
      const [a, b] = [1, 2].map((gold) => Object.assign(new Bag(), { gold }));
      const game = holding([a, b, b], format(), project);
      const [bytes, saved] = [game.save(), describeValue(project, game.holder.value)];
      for (const value of [[b, a, a], [a, a, a], [new Bag(), new Bag(), new Bag()], []]) {
        game.holder.value = value;
        game.load(bytes);
        expect(describeValue(project, game.holder.value)).toEqual(saved);
      }
    });

    test("one that belongs to something else in this playthrough is not taken for the save's", () => {
      const project = valueProject({ Bag });
      const first = holding(Object.assign(new Bag(), { gold: 1 }), format(), project);
      const second = holding(new Bag(), format(), project);
      const [mine, shop] = [second.holder.value, new Bag()];
      second.holder.value = [shop, mine];
      second.save();
      second.holder.value = mine;
      second.load(first.save());
      expect([second.holder.value === mine, mine.gold, shop.gold]).toEqual([true, 1, 0]);
    });

    test('one that _ready makes and connects to takes over', () => {
      class Hero extends Node {
        bag: Bag | null = null;
        _changes = 0;
        _ready() {
          this.bag = new Bag();
          this.bag.changed.connect(() => this._changes++);
        }
      }
      const project = valueProject({ Bag, Hero });
      const first = holding(null, format(), project);
      first.holder.value = [Object.assign(spawn(first.root, new Hero()).bag!, { gold: 4 })];
      const second = launch(project, { format: format() });
      second.load(first.save());
      expect([second.at('Hero').bag.gold, second.at('Hero')._changes]).toEqual([4, 1]);
      expect(second.at('Holder').value[0]).toBe(second.at('Hero').bag);
    });

    test("dictionaries run once, and a node's loadFromDict sees the loaded resource", () => {
      const calls: string[] = [];
      class Vault extends SaveKitResource {
        _code = 0;
        saveToDict() {
          calls.push('save');
          return { code: this._code, self: this };
        }
        loadFromDict(_deserializer, { code, self }) {
          calls.push(`load ${self === this}`);
          this._code = code;
        }
      }
      class Bank extends Node {
        _vault = new Vault();
        saveToDict = () => ({ vault: this._vault, again: this._vault });
        loadFromDict = (_deserializer, { vault }) => calls.push(`bank ${vault._code}`);
      }
      const project = valueProject({ Vault, Bank });
      const [first, second] = [0, 1].map(() => launch(project, { format: format() }));
      spawn(first.root, new Bank())._vault._code = 7;
      first.tree.step(0);
      calls.length = 0;
      second.load(first.save());
      expect(calls).toEqual(['save', 'load true', 'bank 7']);
    });
  });

  describe('codecs', () => {
    test('nest, share, and get whole data', () => {
      const lengths: number[] = [];
      const load = ([left, right]) => (lengths.push(left.length), new Pair(left, right));
      const inner = new Pair([1, 2], new Map([[1, SWORD]]));
      const value = [new Pair([inner], inner), inner];
      const project = pairProject({ load });
      const loaded = roundTrip(value, format(), project);
      expect(describeValue(project, loaded)).toEqual(describeValue(project, value));
      expect([loaded[0] instanceof Pair, lengths]).toEqual([true, [2, 1]]);
    });

    test('hold nodes, saved and not', () => {
      const project = pairProject();
      const [first, second] = [0, 1].map(() => holding(null, format(), project));
      const huds = [first, second].map((game) => game.root.addChild(new Node()));
      first.holder.value = new Pair(first.holder, huds[0]);
      second.load(first.save());
      expect(second.holder.value.parts[0]).toBe(second.holder);
      expect(second.holder.value.parts[1]).toBe(huds[1]);
    });

    test('for a built-in class', () => {
      const project = valueProject();
      registerCodec(project, RegExp, 'RegExp', {
        save: ({ source, flags }) => ({ source, flags }),
        load: ({ source, flags }) => new RegExp(source, flags),
      });
      expect(roundTrip([/a+/gi], format(), project)).toEqual([/a+/gi]);
    });

    test('data that leads back to the object fails the save', () => {
      const pair = new Pair(1, 2);
      pair.parts[0] = [pair];
      expect(failureOf(holding(pair, format(), pairProject()).save)).toMatchObject({
        code: 'unsaveable',
        message: expect.stringContaining('/root/Holder.value'),
      });
    });

    test.each(['save', 'load'])('a throw in %s is named', (method) => {
      const project = pairProject({
        [method]() {
          throw new Error('Boom');
        },
      });
      expect(failureOf(() => roundTrip(new Pair(1, 2), format(), project))).toMatchObject({
        code: 'hook-failed',
        message: expect.stringMatching(/\/root\/Holder\.value.*Boom/),
      });
    });

    test('a build without the codec refuses the save', () => {
      const bytes = holding(new Pair(1, 2), format(), pairProject()).save();
      const game = holding('mine', format());
      expect(failureOf(() => game.load(bytes)).missing?.classes).toEqual(['Pair']);
      expect(game.holder.value).toBe('mine');
    });

    test('a name or a class is registered once', () => {
      const codec = { save: () => 0, load: () => new Pair(0, 0) };
      expect(() => registerCodec(pairProject(), Pair, 'Other', codec)).toThrow('already');
      expect(() => registerCodec(pairProject(), RegExp, 'Pair', codec as any)).toThrow('already');
    });
  });
});
