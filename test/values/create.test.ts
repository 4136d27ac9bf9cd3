import { Node, Node3D, Project, Signal } from 'savekit/engine';
import { expect, test } from 'vitest';
import { failureOf, launch, SAVED, spawn } from '../support/world.ts';
import { inEveryWay, startWith } from './ways.ts';

function effects(project) {
  const KINDS = { fire: { power: 4 } };
  class Poison {
    #total: number;
    constructor(public seconds: number) {
      this.#total = seconds * 2;
    }
    get total() {
      return this.#total;
    }
  }
  /** It throws without real arguments. */
  class Curse {
    power: number;
    _names: string[];
    constructor(
      public kind: string,
      public others: Poison[],
    ) {
      this.power = KINDS[kind].power;
      this._names = others.map(({ total }) => `${kind} ${total}`);
    }
  }
  class Point {
    constructor(readonly x: number) {
      Object.freeze(this);
    }
  }
  class Pet extends Node3D {
    calls = 0;
    constructor(public master: any) {
      super();
      master.whistled.connect(() => this.calls++, { owner: this });
    }
  }
  class Subject extends Node {
    whistled = new Signal();
    effects: unknown[] = [];
  }
  project.register(Poison, 'Poison', { create: (saved) => new Poison(saved.seconds) });
  project.register(Curse, 'Curse', { create: ({ kind, others }) => new Curse(kind, others) });
  project.register(Point, 'Point', { create: ({ x }) => new Point(x) });
  project.register(Pet, 'Pet', { create: ({ master }) => new Pet(master) });
  return { Subject, Poison, Curse, Point, Pet };
}

inEveryWay('create is given the saved fields', effects, {
  play(subject, { Poison, Curse, Point, Pet }) {
    const poison = new Poison(3);
    subject.effects = [Object.assign(new Curse('fire', [poison]), { power: 9 }), poison, new Point(2)];
    spawn(subject, new Pet(subject), 'Pet').position.x = 4;
  },
  spoil: (subject) => subject.getNode('Pet').free(),
  check(subject) {
    const [curse, poison, point] = subject.effects;
    const pet = subject.getNode('Pet');
    subject.whistled.emit();
    expect([poison.total, curse.power, curse._names, curse.others[0] === poison]).toEqual([
      6,
      9,
      ['fire 6'],
      true,
    ]);
    expect([point.x, Object.isFrozen(point)]).toEqual([2, true]);
    expect([pet.master === subject, pet.calls, pet.position.x]).toEqual([true, 1, 4]);
  },
});

test('create can ask for a node that comes later in the tree', () => {
  const first = startWith(effects);
  const master = spawn(first.root, new first.own.Subject(), 'Master');
  spawn(first.subject(), new first.own.Pet(master), 'Pet');
  const second = startWith(effects);
  second.load(first.save());
  second.at('Master').whistled.emit();
  expect(second.at('Farm/Subject/Pet').calls).toBe(1);
});

test('a load of an earlier save removes what play added to an object that only create can make', () => {
  const game = startWith(effects);
  const pet: any = spawn(game.subject(), new game.own.Pet(game.subject()), 'Pet');
  const bytes = game.save();
  pet.hat = 'straw';
  game.load(bytes);
  expect(Object.keys(pet)).toEqual(['master', 'calls']);
});

test('a scene gives create its props', () => {
  class Wolf extends Node {
    health: number;
    constructor(public level: number) {
      super();
      this.health = level * 10;
    }
  }
  const project = new Project('create');
  project.register(Wolf, 'Wolf', { create: ({ level }) => new Wolf(level) });
  project.defineScene('res://wolf', { type: Wolf, ...SAVED, props: { level: 3 } });
  const [first, second] = [launch(project), launch(project)];
  first.root.addChild(project.instantiate('res://wolf'));
  second.load(first.save());
  expect(second.at('Wolf').health).toBe(30);
});

test.each([{}, { create: ({ seconds }, Poison) => new Poison(seconds) }])(
  'a field that a patch derives from an argument is never NaN (%#)',
  ({ create }) => {
    const release = (hasTotal: boolean) =>
      startWith((project) => {
        class Poison {
          constructor(public seconds = create ? undefined! : 1) {
            if (hasTotal) Object.assign(this, { total: seconds * 2 });
          }
        }
        project.register(Poison, 'Poison', create && { create: (saved) => create(saved, Poison) });
        return {
          Poison,
          Subject: class extends Node {
            effect = null;
          },
        };
      });
    const [old, game] = [release(false), release(true)];
    old.subject().effect = new old.own.Poison(4);
    game.load(old.save());
    expect(game.subject().effect.total).toBe(create ? 8 : 2);
  },
);

test('a create that throws, or makes something else, fails the load with its place', () => {
  class Gem {
    constructor(public cut: string) {}
  }
  const withCreate = (create) =>
    startWith((project) => {
      project.register(Gem, 'Gem', { create });
      return {
        Subject: class extends Node {
          gem = null;
        },
      };
    });
  const old = withCreate(({ cut }) => new Gem(cut));
  old.subject().gem = new Gem('oval');
  for (const create of [() => ({}), () => JSON.parse('')])
    expect(failureOf(() => withCreate(create).load(old.save())).message).toContain('/root/Farm/Subject.gem');
});
