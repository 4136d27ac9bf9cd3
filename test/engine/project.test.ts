import { Node, Node2D, Node3D, type NodeDefinition, Project, Signal, Timer } from 'savekit/engine';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { named, namesOf } from './support.ts';

class Door extends Node3D {
  open = false;
  loot: any = null;
  _wear = 0;
  #code = 0;
  get code() {
    return this.#code;
  }
  set code(code) {
    this.#code = code;
  }
  get locked() {
    return this.#code > 0;
  }
}

function projectWith(scenes: Record<string, NodeDefinition> = {}) {
  const project = new Project('test');
  project.register(Door, 'Door');
  for (const [path, definition] of Object.entries(scenes)) project.defineScene(path, definition);
  return project;
}

test('a project needs an id, and keeps its version', () => {
  expect(new Project('game', { version: '1.2' })).toMatchObject({ id: 'game', version: '1.2' });
  expect(() => new Project('')).toThrow("A project's id must be text");
});

describe('register', () => {
  test('options take fields, _ fields, accessor pairs and the transform', () => {
    const options = { only: ['open', 'code'], also: ['_wear'], never: ['position'] };
    expect(() => new Project('test').register(Door, 'Door', options)).not.toThrow();
  });

  test.each([
    [{ only: ['opne'] }, 'only names "opne"'],
    [{ never: ['locked'] }, 'a getter needs a setter'],
    [{ also: ['addChild'] }, 'also names "addChild"'],
    [{ only: 'open' }, 'only must be an array'],
    [{ only: ['open'], never: ['open'] }, '"open" is listed both'],
    [{ except: [] }, '"except" is not an option'],
  ])('refuses %j, and leaves the name free', (options, message) => {
    const project = new Project('test');
    expect(() => project.register(Door, 'Door', options as never)).toThrow(message);
    expect(() => project.register(Door, 'Door')).not.toThrow();
  });

  test('a class has one name, and a name one class', () => {
    const project = projectWith();
    expect(() => project.register(Door, 'Gate')).toThrow('already registered as "Door"');
    expect(() => project.register(class {}, 'Timer')).toThrow('already registered as "Timer"');
    expect(() => project.register(class {}, '')).toThrow('must be text');
    expect(() => project.register({} as never, 'Thing')).toThrow('needs a class');
  });

  test("a field that hides one of the engine's is refused", () => {
    class Hider extends Node {
      // @ts-expect-error Plain JavaScript allows a field in place of the accessor.
      name = 'mine';
    }
    expect(() => projectWith().register(Hider, 'Hider', { only: ['name'] })).toThrow('"name" hides');
  });
});

describe('scenes', () => {
  test('an instance is a detached branch with names, groups and props', () => {
    const village = projectWith({
      village: {
        type: Node3D,
        children: [
          {
            name: 'Gate',
            type: Door,
            groups: ['b', 'a'],
            props: { open: true, code: 4, rotation: [0, 1, 0] },
          },
          { type: Timer, props: { waitTime: 2 }, children: [{ type: Node2D, props: { position: [1, 2] } }] },
        ],
      },
    }).instantiate('village');
    const gate = village.getNode<Door>('Gate');
    expect([village.name, village.sceneFilePath, village.isInsideTree()]).toEqual([
      'Node3D',
      'village',
      false,
    ]);
    expect([gate.open, gate.code, gate.getGroups(), gate.sceneFilePath]).toEqual([true, 4, ['a', 'b'], '']);
    expect(gate.quaternion.y).toBeCloseTo(Math.sin(0.5));
    expect(village.getNode<Timer>('Timer').waitTime).toBe(2);
    expect([...village.getNode<Node2D>('Timer/Node2D').position]).toEqual([1, 2]);
  });

  const door = { type: Door, groups: ['a'], props: { open: true, code: 1 }, children: [{ name: 'Hinge' }] };
  const additions = { scene: 'door', groups: ['b'], props: { code: 2 }, children: [{ name: 'Bell' }] };

  test.each([
    ['a nested instance', 'house', 'Door', 'door'],
    ['an inherited scene', 'fancy', '.', 'fancy'],
    ['a nested instance of an inherited scene', 'palace', 'Door', 'fancy'],
  ])('%s adds to its scene and leaves that unchanged', (_, scene, path, sceneFilePath) => {
    const project = projectWith({
      palace: { children: [{ scene: 'fancy' }] },
      house: { children: [additions] },
      fancy: additions,
      door,
    });
    const node = project.instantiate(scene).getNode<Door>(path);
    expect([node.open, node.code, node.getGroups(), node.sceneFilePath]).toEqual([
      true,
      2,
      ['a', 'b'],
      sceneFilePath,
    ]);
    expect(namesOf(node.getChildren())).toEqual(['Hinge', 'Bell']);
    const plain = project.instantiate<Door>('door');
    expect([plain.code, plain.getGroups(), plain.getChildCount()]).toEqual([1, ['a'], 1]);
  });

  test("a constructor's groups and children stay", () => {
    class Cart extends Node {
      constructor() {
        super();
        this.addToGroup('own');
        this.addChild(named('Wheel'));
      }
    }
    const project = projectWith({ cart: { type: Cart, groups: ['placed'], children: [{ name: 'Load' }] } });
    const cart = project.instantiate('cart');
    expect([...cart.getGroups(), ...namesOf(cart.getChildren())]).toEqual(['own', 'placed', 'Wheel', 'Load']);
  });

  test.each([
    [{ scene: 'bad' }, '"bad" contains itself'],
    [{ children: [{ scene: 'bad' }] }, '"bad" contains itself'],
    [{ children: [{ scene: 'missing' }] }, 'no scene "missing"'],
    [{ type: Door, open: true }, 'at its root: "open" is not one of'],
    [
      { children: [{ name: 'a', children: [{ name: 'b', props: { x: 1 } }] }] },
      'at "a/b": Node has no field "x"',
    ],
    [{ type: Door, props: { locked: true } }, 'no field "locked" that can be set'],
    [{ props: { free: true } }, 'no field "free" that can be set'],
    [{ type: Door, props: { position: [1, 2] } }, 'position needs 3 numbers'],
    [{ type: 'Door' }, 'a class that extends Node'],
    [{ type: Vector3 }, 'a class that extends Node'],
    [{ type: Timer, scene: 'door' }, 'either type or scene'],
    [{ groups: 'saveable' }, 'groups must be an array'],
    [{ name: '' }, 'cannot be empty'],
    [{ children: [{ name: 'a' }, { name: 'a' }] }, '"a" is taken'],
    [{ children: [{ name: 'a' }, { name: 'b', id: 'a' }] }, '"a" is taken'],
    [
      { children: [{ scene: 'door', children: [{ name: 'Hinge' }] }] },
      'two of its children are named "Hinge"',
    ],
  ])('a wrong definition is refused each time: %#', (bad, message) => {
    const project = projectWith({ door, bad: bad as never });
    expect(() => project.instantiate('bad')).toThrow(message);
    expect(() => project.instantiate('bad')).toThrow(message);
  });

  test('a path is defined once', () => {
    expect(() => projectWith({ door }).defineScene('door', {})).toThrow('already defined');
  });
});

describe('props', () => {
  function copyOf(loot: unknown, project = projectWith()) {
    project.defineScene('chest', { type: Door, props: { loot } });
    return project.instantiate<Door>('chest').loot;
  }

  test.each([
    ['an array', [1, 2]],
    ['an object with any key', JSON.parse('{"__proto__": {"a": 1}}')],
    ['a map', new Map([[{ a: 1 }, [2]]])],
    ['a set', new Set([[1]])],
    ['a date', new Date(5)],
    ['a vector', new Vector3(1, 2, 3)],
    ['a typed array', new Float32Array([1.5])],
    ['an array buffer', new Uint8Array([1, 2]).buffer],
    ['a data view', new DataView(new Uint8Array([1, 2, 3]).buffer, 1)],
  ])('%s is copied at any depth', (_, value) => {
    const [copy] = copyOf({ items: [value] }).items;
    expect(copy).toStrictEqual(value);
    expect(copy).not.toBe(value);
  });

  test('a Buffer shares no memory with its copy', () => {
    const bytes = Buffer.from([1]);
    copyOf(bytes)[0] = 2;
    expect(bytes[0]).toBe(1);
  });

  test('sharing and cycles survive, and depth is not bounded by the call stack', () => {
    const end: any = {};
    let list = end;
    for (let i = 0; i < 50_000; i++) list = { next: list };
    end.start = list;
    const copy = copyOf(list);
    let last = copy;
    while (last.next) last = last.next;
    expect([last === end, last.start === copy]).toEqual([false, true]);
  });

  test('a registered class is built anew, with its own signals', () => {
    class Bag extends Map<string, number> {
      changed = new Signal();
      tags = ['new'];
      constructor() {
        super([['default', 1]]);
      }
      saveToDict() {
        return { entries: [...this] };
      }
      loadFromDict(_, { entries }) {
        this.clear();
        for (const [key, count] of entries) this.set(key, count);
      }
    }
    const project = projectWith();
    project.register(Bag, 'Bag');
    const bag = new Bag().set('gold', 3);
    bag.delete('default');
    bag.tags.push('heavy');
    const copy = copyOf(bag, project);
    expect(copy).toBeInstanceOf(Bag);
    expect([[...copy], copy.tags]).toEqual([[['gold', 3]], ['new', 'heavy']]);
    expect([copy.tags === bag.tags, copy.changed === bag.changed]).toEqual([false, false]);
  });

  test('an asset is never copied', () => {
    const project = projectWith();
    const sword = project.defineAsset('res://sword', { damage: 3 });
    expect(copyOf([sword], project)[0]).toBe(sword);
  });

  test('a node or an unknown class is refused', () => {
    class Secret {}
    expect(() => copyOf(new Node())).toThrow('A node cannot be a prop');
    expect(() => copyOf(new Secret())).toThrow('A Secret cannot be copied');
  });
});

test('an asset is an object with one path', () => {
  const project = projectWith();
  const sword = project.defineAsset('sword', {});
  expect(project.assetAt('sword')).toBe(sword);
  expect([project.pathOfAsset(sword), project.pathOfAsset({})]).toEqual(['sword', undefined]);
  expect(() => project.defineAsset('sword', {})).toThrow('already defined');
  expect(() => project.defineAsset('blade', sword)).toThrow('already the asset "sword"');
  expect(() => project.defineAsset('count', 3 as never)).toThrow('must be an object');
});
