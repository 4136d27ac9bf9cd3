import { registerCodec } from 'savekit';
import { Node, Project } from 'savekit/engine';
import { Mesh } from 'three';
import { describe, expect, test } from 'vitest';
import { failureOf, spawn } from '../support/world.ts';
import { startWith } from './ways.ts';

class Subject extends Node {
  value: any = null;
  attack() {}
  _dodge() {}
}

/** A game with a fault, the words of the advice, and the same game after following it. `make` gets whether it has. */
type Case = [title: string, advice: string, make: (project: Project, isMended: boolean) => Mending];

interface Mending {
  Subject?: any;
  options?: object;
  play(subject: any): unknown;
  /** Must give `true` after a restart. */
  survives(subject: any): unknown;
}

const holding = (value: unknown, survives: (value: any) => unknown): Mending => ({
  play: (subject) => (subject.value = value),
  survives: (subject) => survives(subject.value),
});

const CASES: Case[] = [
  [
    'an unregistered class',
    'Register the class.',
    (project, isMended) => {
      class Gem {
        cut = 0;
      }
      if (isMended) project.register(Gem, 'Gem');
      return holding(Object.assign(new Gem(), { cut: 2 }), (gem) => gem.cut === 2);
    },
  ],
  [
    'one with _ fields',
    'Register the class, with also for those of _cut',
    (project, isMended) => {
      class Gem {
        _cut = 0;
      }
      if (isMended) project.register(Gem, 'Gem', { also: ['_cut'] });
      return holding(Object.assign(new Gem(), { _cut: 2 }), (gem) => gem._cut === 2);
    },
  ],
  [
    'one with private fields',
    'Give it a codec',
    (project, isMended) => {
      class Safe {
        name = '';
        #code = 0;
        turn(by: number) {
          return (this.#code += by);
        }
      }
      const load = (code) => {
        const safe = new Safe();
        safe.turn(code);
        return safe;
      };
      if (isMended) registerCodec(project, Safe, 'Safe', { save: (safe) => safe.turn(0), load });
      return holding(load(7), (safe) => safe.turn(0) === 7);
    },
  ],
  [
    'a platform’s class',
    'Give it a codec',
    (project, isMended) => {
      if (isMended)
        registerCodec(project, Headers, 'Headers', {
          save: (all) => [...all],
          load: (all) => new Headers(all),
        });
      return holding(new Headers({ a: 'b' }), (headers) => headers.get('a') === 'b');
    },
  ],
  [
    'a mesh',
    'If it never changes, define it as an asset',
    (project, isMended) => {
      const mesh = new Mesh();
      if (isMended) project.defineAsset('res://mesh', mesh);
      return holding(mesh, (loaded) => loaded === mesh);
    },
  ],
  [
    'a function',
    'Use a method of a registered class',
    (_, isMended) =>
      holding(
        [isMended ? Subject.prototype.attack : () => {}],
        ([move]) => move === Subject.prototype.attack,
      ),
  ],
  [
    'a function in an item',
    'name that table with defineAssets',
    (project, isMended) => {
      const Items = { Potion: { use: () => 1 } };
      if (isMended) project.defineAssets('res://items', Items);
      return holding(Items.Potion, (item) => item === Items.Potion);
    },
  ],
  [
    'a function that start-up code sets',
    'If start-up code sets it again, keep it in a field whose name starts with _',
    (_, isMended) => {
      const key = isMended ? '_onHit' : 'value';
      const onHit = () => true;
      return {
        Subject: class extends Subject {
          override _ready() {
            this[key] = onHit;
          }
        },
        play() {},
        survives: (it) => it[key](),
      };
    },
  ],
  [
    'a _ method',
    'Give "_dodge" another name',
    (_, isMended) => {
      const method = Subject.prototype[isMended ? 'attack' : '_dodge'];
      return holding(method, (loaded) => loaded === method);
    },
  ],
  [
    'an unlisted method',
    'Add "attack" to the methods option',
    (_, isMended) => ({
      ...holding(Subject.prototype.attack, (move) => move === Subject.prototype.attack),
      options: { methods: isMended ? ['attack'] : [] },
    }),
  ],
  [
    'a bound method',
    'Give it only public, unbound methods',
    (_, isMended) => {
      const of = (it, name) => (isMended ? it[name] : it[name].bind(it));
      return {
        Subject: class extends Subject {
          state = of(this, 'attack');
          flee() {}
        },
        play: (it) => (it.state = of(it, 'flee')),
        survives: (it) => it.state === it.flee,
      };
    },
  ],
  [
    'a class',
    'is a class that is not registered. Register it.',
    (project, isMended) => {
      class Gem {}
      if (isMended) project.register(Gem, 'Gem');
      return holding(Gem, (type) => type === Gem);
    },
  ],
  [
    'a component’s own list of listeners',
    'keep it in a field whose name starts with _',
    (project, isMended) => {
      const key = isMended ? '_listeners' : 'listeners';
      const listenerFor = (health) => () => health.hp;
      class Health {
        hp = 1;
        [key] = [];
      }
      project.register(Health, 'Health');
      return {
        Subject: class extends Subject {
          health: any = new Health();
          override _ready() {
            this.health[key].push(listenerFor(this.health));
          }
        },
        play: ({ health }) => (health.hp = 5),
        survives: ({ health }) => health[key].map((listener) => listener()).join() === '5',
      };
    },
  ],
  [
    'a symbol',
    'Use Symbol.for',
    (_, isMended) => holding(isMended ? Symbol.for('a') : Symbol('a'), (it) => it === Symbol.for('a')),
  ],
  [
    'a symbol as a key',
    'or a Map',
    (_, isMended) =>
      holding(isMended ? new Map([[Symbol.for('a'), 1]]) : { [Symbol.for('a')]: 1 }, (map) =>
        map.has(Symbol.for('a')),
      ),
  ],
  [
    'a property of an array',
    'side by side in a plain object',
    (_, isMended) =>
      holding(Object.assign(isMended ? { items: [1] } : [1], { max: 3 }), ({ max }) => max === 3),
  ],
  [
    'an object that inherits data',
    'Put what it holds in a plain object',
    (_, isMended) => holding(isMended ? { a: 1 } : Object.create({ a: 1 }), ({ a }) => a === 1),
  ],
  [
    'overlapping views',
    'Save one array that covers both',
    (_, isMended) => {
      const whole = Uint8Array.of(1, 2, 3);
      return holding(
        [whole.subarray(0, 2), whole.subarray(1), isMended && whole],
        ([a, b]) => (a[1] = 9) === b[0],
      );
    },
  ],
  [
    'a field that hides a member',
    'Give the field another name',
    (_, isMended) => ({
      play: (it) => (it[isMended ? 'attacks' : 'attack'] = 3),
      survives: (it) => it.attacks === 3,
    }),
  ],
  [
    'a pool of an unregistered class',
    'pass it to project.register',
    (project, isMended) => {
      class Card extends Node {
        rank = 0;
      }
      if (isMended) project.register(Card, 'Card');
      return holding([Object.assign(new Card(), { rank: 7 })], ([card]) => card.rank === 7);
    },
  ],
  [
    'an argument in a _ field',
    "also: ['_seconds']",
    (project, isMended) => {
      class Poison {
        constructor(public _seconds: number) {}
      }
      project.register(Poison, 'Poison', isMended ? { also: ['_seconds'] } : {});
      return holding(new Poison(3), (poison) => poison._seconds === 3);
    },
  ],
  [
    'an argument in a closure',
    'Keep the argument in a saved field too, and register the class with create',
    (project, isMended) => {
      class Buff {
        apply: () => number;
        constructor(public amount: number) {
          this.apply = () => amount;
        }
      }
      project.register(Buff, 'Buff', isMended ? { create: (saved) => new Buff(saved.amount) } : {});
      return holding(new Buff(3), (buff) => buff.apply() === 3);
    },
  ],
  [
    'a node’s argument',
    "also: ['_speed']",
    (project, isMended) => {
      class Dart extends Node {
        constructor(public _speed: number) {
          super();
        }
      }
      project.register(Dart, 'Dart', isMended ? { also: ['_speed'] } : {});
      return { play: (it) => spawn(it, new Dart(3)), survives: (it) => it.getNode('Dart')._speed === 3 };
    },
  ],
  [
    'a constructor that throws',
    'Register it with create',
    (project, isMended) => {
      class Name {
        size: number;
        constructor(public text: string) {
          this.size = text.length;
        }
      }
      project.register(Name, 'Name', isMended ? { create: (saved) => new Name(saved.text) } : {});
      return holding(new Name('Rex'), (name) => name.size === 3);
    },
  ],
  [
    'a constructor that freezes',
    'Register it with create',
    (project, isMended) => {
      class Cell {
        constructor(readonly x: number) {
          Object.freeze(this);
        }
      }
      project.register(Cell, 'Cell', isMended ? { create: (saved) => new Cell(saved.x) } : {});
      return holding(new Cell(3), (cell) => cell.x === 3);
    },
  ],
  [
    'state that is all private',
    'Give it getter and setter pairs',
    (project, isMended) => {
      class Purse {
        #gold = 0;
        add(gold: number) {
          return (this.#gold += gold);
        }
      }
      const pair = {
        get(this: Purse) {
          return this.add(0);
        },
        set(this: Purse, gold) {
          this.add(gold - this.add(0));
        },
      };
      if (isMended) Object.defineProperty(Purse.prototype, 'gold', pair);
      project.register(Purse, 'Purse');
      const purse = new Purse();
      purse.add(3);
      return holding(purse, (loaded) => loaded.add(0) === 3);
    },
  ],
  [
    'a subclass of Map',
    'Give it saveToDict and loadFromDict',
    (project, isMended) => {
      class Stock extends Map {}
      const hooks = {
        saveToDict(this: Stock) {
          return { all: [...this] };
        },
        loadFromDict(this: Stock, _, { all }) {
          for (const [key, count] of all) this.set(key, count);
        },
      };
      if (isMended) Object.assign(Stock.prototype, hooks);
      project.register(Stock, 'Stock');
      return holding(new Stock([['wood', 3]]), (stock) => stock.get('wood') === 3);
    },
  ],
  [
    'a registered built-in',
    'Leave it out',
    (project, isMended) => {
      if (!isMended) project.register(RegExp, 'RegExp');
      return holding(/a/g, (pattern) => String(pattern) === '/a/g');
    },
  ],
];

test.each(CASES)('the advice for %s keeps the data', (_, advice, make) => {
  const start = (isMended: boolean) => startWith((project) => ({ Subject, ...make(project, isMended) }));
  const save = (isMended: boolean) => {
    const game = start(isMended);
    game.own.play(game.subject());
    return game.save();
  };
  expect(() => save(false)).toThrow(advice);
  const game = start(true);
  game.load(save(true));
  expect(game.own.survives(game.subject())).toBe(true);
});

describe('register', () => {
  test.each([WeakMap, Promise, Headers, ArrayBuffer, Error, Number, class Cache extends WeakMap {}])(
    'refuses %o',
    (type: any) => {
      expect(() => new Project('p').register(type, 'Thing')).toThrow('cannot be registered');
    },
  );

  test('takes a class that only looks as if it hid something', () => {
    class Idle {
      enter() {
        return this.#describe('this.#secret');
      }
      #describe(text: string) {
        return text;
      }
    }
    class Torch extends Node {
      _mesh: unknown;
      _label = 'speed';
      constructor(public speed?: number) {
        super();
      }
    }
    const project = new Project('p');
    for (const type of [Idle, Torch, class Bus extends EventTarget {}]) project.register(type, type.name);
    expect(project.classNamed('Torch')).toBeDefined();
  });
});

test('one error has all the problems of a save, however often one of them comes', () => {
  class Ghost extends Node {}
  class Mute extends Node {
    override saveToDict() {
      return { secret: 1 };
    }
  }
  const game = startWith((project) => (project.register(Mute, 'Mute'), { Subject }));
  game.subject().value = Array.from({ length: 500 }, () => () => {});
  spawn(game.root, new Ghost(), 'Ghost');
  spawn(game.root, new Mute());
  spawn(game.root, new Subject(), 'Last', { value: new WeakMap(), attack: 1 } as any);
  const { problems, message } = failureOf(game.save);
  expect(problems!.slice(10).map(({ path }) => path)).toEqual([
    '/root/Ghost',
    '/root/Mute.secret',
    '/root/Last.attack',
    '/root/Last.value',
  ]);
  expect(problems!.every(({ remedy }) => remedy !== '')).toBe(true);
  expect(message).toContain('490 more places');
});
