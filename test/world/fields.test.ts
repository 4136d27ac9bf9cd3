import { Node, Node2D, Node3D, Signal } from 'savekit/engine';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { failureOf, launch, projectWith, spawn } from '../support/world.ts';

describe.each(FORMATS)('%s', (_, format) => {
  /** Saves a node after `edit`. Returns it as a new game loads it, and as this one does after `spoil`. */
  function reloaded(project, type, edit, spoil = (_node) => {}): any[] {
    const [first, second] = [0, 1].map(() => launch(project, { format: format() }));
    const node = spawn(first.root, new type(), 'It');
    edit(node);
    const bytes = first.save();
    spoil(node);
    return [second, first].map((game) => (game.load(bytes), game.at('It')));
  }

  describe('choosing fields', () => {
    class Base extends Node3D {
      a = 0;
      b = 0;
      _c = 0;
    }
    class Sub extends Base {
      d = 0;
      e = 0;
    }
    const KEYS = ['a', 'b', '_c', 'd', 'e', 'position'];
    const setAll = (value) => (node) => {
      for (const key of KEYS) node[key] = key === 'position' ? new Vector3(value) : value;
    };

    test.each([
      [{}, {}, 'a b d e position'],
      [{}, { only: ['d'] }, 'a b d position'],
      [{}, { only: [] }, 'a b position'],
      [{ only: ['a'] }, {}, 'a d e position'],
      [{ only: ['_c'] }, { only: ['e'] }, '_c e position'],
      [{ only: ['a'] }, { also: ['b'] }, 'a b d e position'],
      [{ never: ['a'] }, {}, 'b d e position'],
      [{ never: ['a', 'position'] }, { also: ['a'] }, 'a b d e'],
      [{ also: ['_c'] }, {}, 'a b _c d e position'],
      [{ also: ['_c'] }, { never: ['_c', 'b', 'e'] }, 'a d position'],
      [null, { only: ['d'] }, 'a b d position'],
    ])('base %j and subclass %j save %s', (baseOptions: any, subOptions: any, saved) => {
      const project = projectWith();
      project.register(Sub, 'Sub', subOptions);
      if (baseOptions) project.register(Base, 'Base', baseOptions);
      const [fresh, reused] = reloaded(project, Sub, setAll(1), setAll(2));
      const read = (node) => KEYS.map((key) => node[key].x ?? node[key]);
      const expected = (unsaved) => KEYS.map((key) => (saved.split(' ').includes(key) ? 1 : unsaved));
      expect([read(fresh), read(reused)]).toEqual([expected(0), expected(2)]);
    });

    test('a never field is not read from a save that has it', () => {
      const first = launch(projectWith({ Sub }), { format: format() });
      spawn(first.root, new Sub(), 'It', { a: 1, b: 1 });
      const project = projectWith();
      project.register(Sub, 'Sub', { never: ['a'] });
      const second = launch(project, { format: format() });
      second.load(first.save());
      expect([second.at('It').a, second.at('It').b]).toEqual([0, 1]);
    });

    test('precision rounds what is saved, and not the live node', () => {
      const project = projectWith();
      project.register(Sub, 'Sub', { precision: { position: 0.01, a: 0.5 } });
      const edit = (node) => Object.assign(node, { a: 1.3, b: 1.3, position: new Vector3(1.23456, 0, 0.07) });
      const [{ a, b, position }] = reloaded(project, Sub, edit, (node) => expect(node.a).toBe(1.3));
      expect([a, b, ...position]).toEqual([1.5, 1.3, 1.23, 0, 0.07]);
    });

    test('a public field that a new instance lacks is saved, unless it is a closure', () => {
      const edit = (node) => Object.assign(node, { _cache: 1, handler() {}, late: 1 });
      const [{ _cache, handler, late }] = reloaded(projectWith({ Sub }), Sub, edit, () => {});
      expect([_cache, handler, late]).toEqual([undefined, undefined, 1]);
    });
  });

  test('functions and signals stay as they are, and any field name is free', () => {
    class Odd extends Node {
      hit = new Signal();
      onHit = () => 1;
      id = 0;
      type = '';
      state = '';
      data: unknown = null;
      parent = 0;
      groups = 0;
      'two words' = 0;
      $ = 0;
      unset: number | undefined = 1;
    }
    const values = { id: 1, type: 'a', state: 'b', data: [], parent: 2, groups: 3, 'two words': 4, $: 5 };
    const edit = (node) => Object.assign(node, values, { unset: undefined }).hit.connect(() => {});
    const [fresh, reused] = reloaded(projectWith({ Odd }), Odd, edit);
    for (const node of [fresh, reused]) expect({ ...node }).toMatchObject({ ...values, unset: undefined });
    expect([fresh.onHit(), fresh.hit.hasConnections, reused.hit.hasConnections]).toEqual([1, false, true]);
  });

  test('getter and setter pairs are fields, also inherited; a lone getter is not', () => {
    class Being extends Node {
      #health = 10;
      #tags = ['a'];
      get health() {
        return this.#health;
      }
      set health(value) {
        this.#health = value;
      }
      get tags() {
        return [...this.#tags];
      }
      set tags(value) {
        this.#tags = [...value];
      }
      get treePath() {
        return this.getPath();
      }
    }
    class Elf extends Being {}
    const edit = (node) => (node.tags = ['b', 'c']);
    const spoil = (node) => Object.assign(node, { health: 0, tags: [] });
    for (const node of reloaded(projectWith({ Elf }), Elf, edit, spoil)) {
      expect([node.health, node.tags]).toEqual([10, ['b', 'c']]);
    }
  });

  test('a pair that needs what _ready builds', () => {
    class Chest extends Node {
      get lift() {
        return (this.getNode('Lid') as Node3D).position.y;
      }
      set lift(value) {
        (this.getNode('Lid') as Node3D).position.y = value;
      }
      _ready() {
        this.addChild(Object.assign(new Node3D(), { name: 'Lid' }));
      }
    }
    const setLift = (lift) => (node) => (node.lift = lift);
    const nodes = reloaded(projectWith({ Chest }), Chest, setLift(2), setLift(5));
    expect(nodes.map((node) => node.lift)).toEqual([2, 2]);
  });

  test('a setter that depends on a later field, or changes another, still gives the saved state', () => {
    class Knight extends Node {
      changes = 0;
      #health = 10;
      #limit = 10;
      get health() {
        return this.#health;
      }
      set health(value) {
        this.#health = Math.min(value, this.#limit);
        this.changes++;
      }
      get limit() {
        return this.#limit;
      }
      set limit(value) {
        this.#limit = value;
      }
    }
    const edit = (node) => Object.assign(node, { limit: 50, health: 40 });
    const spoil = (node) => Object.assign(node, { limit: 5, health: 5 });
    for (const node of reloaded(projectWith({ Knight }), Knight, edit, spoil)) {
      expect([node.health, node.limit, node.changes]).toEqual([40, 50, 1]);
    }
  });

  describe("the engine's fields", () => {
    const TURNS = {
      'angles beyond a half turn': (node) => node.rotation.set(0.1, 7, -4),
      'another order': (node) => node.rotation.set(1, 2, 3, 'YXZ'),
      'a quaternion': (node) => node.quaternion.set(0.5, -0.5, 0.5, 0.5),
      'angles, then a quaternion': (node) => (
        node.rotation.set(1, 2, 3, 'ZYX'),
        node.quaternion.set(0, 1, 0, 0)
      ),
      'a quaternion, then an angle': (node) => (node.quaternion.set(0.6, 0, 0, 0.8), (node.rotation.y += 4)),
      nothing: () => {},
    };
    const turnOf = (node) => [...node.quaternion, ...node.rotation].map((part) => (part === 0 ? 0 : part));

    test.each(Object.keys(TURNS))('a Node3D turned by %s goes on from the same angles', (name) => {
      const twin = new Node3D();
      TURNS[name](twin);
      for (const spoil of Object.values(TURNS)) {
        for (const node of reloaded(projectWith(), Node3D, TURNS[name], spoil)) {
          expect(turnOf(node)).toEqual(turnOf(twin));
        }
      }
    });

    test('a transform is loaded in place', () => {
      let position;
      const spoil = (node) => (position = node.position).set(9, 9, 9);
      const [, node] = reloaded(projectWith(), Node3D, (each) => each.position.set(1, 2, 3), spoil);
      expect(node.position).toBe(position);
      expect([...position]).toEqual([1, 2, 3]);
    });

    test("a field that holds a node's position goes on following it", () => {
      class Follower extends Node3D {
        target = new Vector3();
      }
      const edit = (node) => (node.target = spawn(node, new Node3D()).position.set(1, 2, 3));
      for (const node of reloaded(projectWith({ Follower }), Follower, edit)) {
        expect(node.target).toBe(node.getNode('Node3D').position);
        expect([...node.target]).toEqual([1, 2, 3]);
      }
    });

    test('a Node2D', () => {
      const edit = (node) => (node.position.set(1.5, -2), (node.rotation = 9));
      const spoil = (node) => (node.scale.set(3, 3), (node.rotation = 0));
      for (const node of reloaded(projectWith(), Node2D, edit, spoil)) {
        expect([...node.position, node.rotation, ...node.scale]).toEqual([1.5, -2, 9, 1, 1]);
      }
    });

    test.each([true, false])('process settings take effect, with processing %s', (isOn) => {
      class Ticker extends Node {
        ticks = 0;
        _ready() {
          this.setProcess(!isOn);
        }
        _process() {
          this.ticks++;
        }
      }
      const edit = (node) =>
        Object.assign(node, { processMode: 'always', processPriority: -2 }).setProcess(isOn);
      const spoil = (node) => Object.assign(node, { processMode: 'disabled' }).setProcess(!isOn);
      for (const node of reloaded(projectWith({ Ticker }), Ticker, edit, spoil)) {
        node.getTree().paused = true;
        node.getTree().step(1);
        expect([node.processPriority, node.ticks]).toEqual([-2, isOn ? 1 : 0]);
      }
    });
  });

  describe('dictionaries', () => {
    test('alone, they replace the automatic fields and hold any value', () => {
      class Board extends Node3D {
        ignored = 0;
        #cells = new Map();
        _calls: unknown[] = [];
        _ready() {
          this.#cells = new Map([['start', this]]);
        }
        cells = () => this.#cells;
        saveToDict = () => ({ cells: this.#cells, nothing: undefined });
        loadFromDict(_deserializer, data) {
          this._calls.push([this.isInsideTree(), Object.keys(data)]);
          this.#cells = data.cells;
        }
      }
      const edit = (node) => Object.assign(node, { ignored: 1 }).cells().set(2n, node.getParent());
      const nodes = reloaded(projectWith({ Board }), Board, edit, (node) => node.cells().clear());
      expect(nodes.map((node) => node.ignored)).toEqual([0, 1]);
      for (const node of nodes) {
        expect(node._calls).toEqual([[true, ['cells', 'nothing']]]);
        expect(node.cells().get('start')).toBe(node);
        expect(node.cells().get(2n)).toBe(node.getParent());
      }
    });

    test('mixed with the automatic fields, which _ready sees and a load resets', () => {
      class Hero extends Node3D {
        level = 1;
        gold = 0;
        _secret = 0;
        _levelAtReady = 0;
        _ready() {
          this._levelAtReady = this.level;
        }
        saveToDict(serializer) {
          return { ...serializer.defaultSaveToDict(), secret: this._secret };
        }
        loadFromDict(deserializer, data) {
          deserializer.defaultLoadFromDict(data);
          this._secret = data.secret;
        }
      }
      const edit = (node) => Object.assign(node, { level: 5, _secret: 7 }).rotation.set(0, 4, 0);
      const spoil = (node) => Object.assign(node, { gold: 3, _secret: 0 }).position.set(1, 1, 1);
      const nodes = reloaded(projectWith({ Hero }), Hero, edit, spoil);
      for (const { level, gold, _secret, position, rotation } of nodes) {
        expect([level, gold, _secret, position.x, rotation.y]).toEqual([5, 0, 7, 0, 4]);
      }
      expect(nodes[0]._levelAtReady).toBe(5);
    });

    test('a key that is named like a field, but packed, reaches only loadFromDict', () => {
      class Grid extends Node {
        cells = [0];
        _ready() {
          this.cells.forEach(Number);
        }
        saveToDict = () => ({ cells: this.cells.join() });
        loadFromDict = (_deserializer, data) => (this.cells = data.cells.split(',').map(Number));
      }
      for (const node of reloaded(projectWith({ Grid }), Grid, (each) => each.cells.push(2))) {
        expect(node.cells).toEqual([0, 2]);
      }
    });

    test('loadFromDict alone gets the automatic fields, defaults included', () => {
      class Reader extends Node {
        a = 1;
        b = 2;
        _data = {};
        loadFromDict = (_deserializer, data) => (this._data = data);
      }
      for (const node of reloaded(projectWith({ Reader }), Reader, (each) => (each.b = 3))) {
        expect(node._data).toMatchObject({ a: 1, b: 3 });
      }
    });

    test.each([
      ['nothing', undefined],
      ['a list', [1]],
      ['a promise', Promise.resolve({})],
    ])('returning %s fails the save', (_title, result) => {
      class Wrong extends Node {
        saveToDict = () => result;
        loadFromDict() {}
      }
      const game = launch(projectWith({ Wrong }), { format: format() });
      spawn(game.root, new Wrong());
      expect(failureOf(game.save).message).toMatch(/\/root\/Wrong.*saveToDict|saveToDict.*\/root\/Wrong/);
    });

    test('a key that nothing would read back fails the save', () => {
      class Forgetful extends Node {
        saveToDict = () => ({ secret: 1 });
      }
      const game = launch(projectWith({ Forgetful }), { format: format() });
      spawn(game.root, new Forgetful());
      expect(failureOf(game.save)).toMatchObject({
        code: 'unsaveable',
        message: expect.stringContaining('loadFromDict'),
      });
    });
  });
});
