import { EventEmitter } from 'node:events';
import { loadBranch, saveBranch, SaveKitResource } from 'savekit';
import { Node, Signal } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { launch, projectWith, spawn } from '../support/world.ts';
import { inEveryWay, startWith } from './ways.ts';

const BASES = { 'no base': Object, 'an emitter': EventEmitter, 'a resource': SaveKitResource };

describe.each(Object.keys(BASES))('a component with %s', (base) => {
  function modules(project) {
    class Health extends (base === 'no base' ? class {} : BASES[base]) {
      hp: number;
      died = new Signal();
      _flash = 0;
      _label = '';
      _loads = [] as number[];
      constructor(
        public _owner,
        public _max = 1,
      ) {
        super();
        this.hp = _max;
      }
      afterLoad() {
        this._loads.push(this.hp);
      }
    }
    class Subject extends Node {
      deaths = 0;
      health = new Health(this, 50);
      _first = this.health;
      constructor() {
        super();
        this.health.died.connect(() => this.deaths++);
      }
      override _ready() {
        this.health._label = 'ready';
      }
    }
    project.register(Health, 'Health');
    return { Subject };
  }

  inEveryWay('is its holder’s own, with its listeners', modules, {
    play: ({ health }) => Object.assign(health, { hp: 7, _flash: 1 }),
    spoil: ({ health }) => Object.assign(health, { hp: 1, _flash: 2 }),
    check(subject) {
      const { health, _first } = subject;
      health.died.emit();
      expect(health).toBe(_first);
      expect(health._owner).toBe(subject);
      expect([health.hp, subject.deaths, health._loads.at(-1)]).toEqual([7, 1, 7]);
      expect([health._flash, health._max, health._label]).toEqual([0, 50, 'ready']);
    },
  });
});

function machine(project) {
  class State {
    seconds = 0;
    constructor(public _enter = () => '') {}
  }
  class Machine {
    current: State;
    states = { idle: new State(() => 'idle'), chase: new State(() => 'chase') };
    constructor() {
      this.current = this.states.idle;
    }
  }
  class Subject extends Node {
    brain = new Machine();
    pets: Machine[] = [];
  }
  project.register(State, 'State');
  project.register(Machine, 'Machine');
  return { Subject, Machine };
}

inEveryWay(
  'each state of a machine is the one that its constructor made, also in a machine that play made',
  machine,
  {
    play(subject, { Machine }) {
      subject.pets.push(new Machine());
      for (const each of [subject.brain, ...subject.pets]) (each.current = each.states.chase).seconds = 3;
    },
    spoil: ({ brain }) => ((brain.current = brain.states.idle).seconds = 9),
    check({ brain, pets }) {
      for (const { current, states } of [brain, pets[0]]) {
        expect(current).toBe(states.chase);
        expect([current._enter(), current.seconds, states.idle._enter(), states.idle.seconds]).toEqual([
          'chase',
          3,
          'idle',
          0,
        ]);
      }
    },
  },
);

inEveryWay(
  'a component that _ready makes keeps what is connected to it',
  (project) => {
    class Bag {
      gold = 0;
      changed = new Signal();
    }
    class Subject extends Node {
      bag: Bag | null = null;
      _heard = 0;
      override _ready() {
        this.bag = new Bag();
        this.bag.changed.connect(() => this._heard++);
      }
    }
    project.register(Bag, 'Bag');
    return { Subject };
  },
  {
    play: ({ bag }) => (bag.gold = 4),
    spoil: ({ bag }) => (bag.gold = 5),
    check(subject) {
      subject.bag.changed.emit();
      expect([subject.bag.gold, subject._heard]).toEqual([4, 1]);
    },
  },
);

inEveryWay(
  'the members of a set can be components',
  (project) => {
    class Leg {
      steps = 0;
      constructor(public _owner) {}
    }
    class Subject extends Node {
      legs = new Set([new Leg(this), new Leg(this)]);
    }
    project.register(Leg, 'Leg');
    return { Subject };
  },
  {
    play({ legs }) {
      const [left, right] = legs;
      legs.delete(left);
      right.steps = 2;
    },
    check: (it) => expect([...it.legs].map((leg) => [leg.steps, leg._owner === it])).toEqual([[2, true]]),
  },
);

function armoury(project) {
  class Weapon {
    constructor(public damage = 1) {}
  }
  class Subject extends Node {
    weapon = new Weapon();
    _fists = this.weapon;
    spare: Weapon | null = null;
  }
  project.register(Weapon, 'Weapon');
  return { Subject, AXE: new Weapon(9), BOW: new Weapon(5) };
}

describe('an object that play has put in a component’s place', () => {
  inEveryWay('is not written into', armoury, {
    play: ({ weapon }) => (weapon.damage = 2),
    spoil: (subject, { AXE }) => (subject.weapon = AXE),
    check({ weapon, _fists }, { AXE }) {
      expect(weapon).toBe(_fists);
      expect([weapon.damage, AXE.damage]).toEqual([2, 9]);
    },
  });

  inEveryWay('is not written into the component', armoury, {
    play: (subject, { AXE }) => ([subject.spare, subject.weapon] = [subject.weapon, AXE]),
    check({ weapon, spare, _fists }) {
      expect(spare).toBe(_fists);
      expect([weapon.damage, spare.damage]).toEqual([9, 1]);
    },
  });

  test.each([
    ['AXE', true],
    ['BOW', false],
  ])('before its holder enters the tree gets only its own state (%s)', (name, isSame) => {
    const [first, second] = ['AXE', name].map((weapon) => {
      const game = startWith(armoury);
      return {
        ...game,
        hero: spawn<any>(game.root, new game.own.Subject(), 'Hero', { weapon: game.own[weapon] }),
      };
    });
    second.load(first.save());
    expect([second.hero.weapon.damage, second.own.BOW.damage, second.hero.weapon === second.own.AXE]).toEqual(
      [9, 5, isSame],
    );
  });
});

class Inventory {
  gold = 0;
  changed = new Signal();
}

test.each(['the initial globals', 'the globals', 'a node'])(
  'what boot code has put into %s keeps its listeners',
  (place) => {
    class Hero extends Node {
      bag: any = null;
    }
    const [first, second] = [0, 1].map(() => {
      const bag = new Inventory();
      const game = launch(projectWith({ Inventory, Hero }), {
        globals: place === 'the initial globals' ? { bag } : {},
      });
      const holder = place === 'a node' ? spawn(game.root, new Hero()) : game.saves.globals;
      holder.bag ??= bag;
      game.saves.markStart();
      return { ...game, holder, bag: holder.bag };
    });
    first.bag.gold = 3;
    const bytes = first.save();
    first.saves.newGame();
    second.load(bytes);
    for (const { holder, bag } of [first, second]) expect(holder.bag).toBe(bag);
    expect([first.bag.gold, second.bag.gold]).toEqual([0, 3]);
    expect(new TextDecoder().decode(bytes)).toContain(
      '"bag":{"$class":"Inventory","props":{"gold":3},"identity":"own"}',
    );
  },
);

test('a panel that is given a component before its holder enters does not take it', () => {
  class Hero extends Node {
    bag = new Inventory();
    _own = this.bag;
  }
  class Panel extends Node {
    shows: any = null;
  }
  const project = projectWith({ Inventory, Hero, Panel });
  const first = launch(project);
  const hero = new Hero();
  spawn(first.root, new Panel(), 'Panel', { shows: hero.bag });
  spawn(first.root, hero);
  const second = launch(project);
  second.load(first.save());
  expect(second.at('Panel').shows).toBe(second.at('Hero')._own);
});

test('a branch loads its components without a search of the world', () => {
  let reads = 0;
  class Other extends Node {
    override saveToDict = () => (reads++, {});
  }
  const game = startWith(armoury);
  game.project.register(Other, 'Other');
  spawn(game.root, new Other());
  const bytes = saveBranch(game.saves, game.subject());
  game.subject().weapon.damage = 4;
  loadBranch(game.saves, bytes, game.subject());
  expect([game.subject()._fists.damage, reads]).toEqual([1, 0]);
});

test('a field that a patch adds to a component starts as its holder’s constructor makes it', () => {
  const release = (hasShield: boolean) =>
    startWith((project) => {
      class Health {
        constructor(public max = 10) {
          if (hasShield) Object.assign(this, { shield: max / 2 });
        }
      }
      project.register(Health, 'Health');
      return {
        Subject: class extends Node {
          health = new Health(50);
        },
      };
    });
  const game = release(true);
  game.subject().health.shield = 1;
  game.load(release(false).save());
  expect(game.subject().health.shield).toBe(25);
});

test('components that an edited file makes each other’s holders still load and save', () => {
  const game = startWith(machine);
  const one = (other: number) => `{"$class":"State","identity":{"holder":{"$ref":${other}},"field":"x"}}`;
  const text = new TextDecoder()
    .decode(game.save())
    .replace('"pets":[]', '"pets":[{"$ref":71},{"$ref":72}]')
    .replace('"objects": {', `"objects": {"71":${one(72)},"72":${one(71)},`);
  game.load(new TextEncoder().encode(text));
  game.load(game.save());
  expect(game.subject().pets.map((each) => each.seconds)).toEqual([0, 0]);
});
