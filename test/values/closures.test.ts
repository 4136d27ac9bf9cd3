import { Node, Signal } from 'savekit/engine';
import { audit } from 'savekit/testing';
import { describe, expect, test } from 'vitest';
import { failureOf, spawn } from '../support/world.ts';
import { inEveryWay, startWith } from './ways.ts';

const tableFor = (owner) => ({
  idle: { ticks: 0, update: () => ['idle', owner] },
  hunt: { ticks: 0, update: () => ['hunt', owner] },
});

function machineIn(project) {
  class Machine {
    current;
    constructor(
      public states,
      first,
    ) {
      this.current = states[first];
    }
  }
  project.register(Machine, 'Machine');
  return Machine;
}

const MACHINES = {
  'a node': () =>
    class extends Node {
      states = tableFor(this);
      current = this.states.idle;
    },
  'a _ field': () =>
    class extends Node {
      _states = tableFor(this);
      current = this._states.idle;
    },
  'a component that needs its arguments': (Machine) =>
    class extends Node {
      brain = new Machine(tableFor(this), 'idle');
    },
  _ready: () =>
    class extends Node {
      states;
      current;
      override _ready() {
        this.states = {
          idle: { ticks: 0, update: () => ['idle', this] },
          hunt: { ticks: 0, update: () => ['hunt', this] },
        };
        this.current = this.states.idle;
      }
    },
  'a component that _ready makes': (Machine) =>
    class extends Node {
      brain;
      override _ready() {
        this.brain = new Machine(
          {
            idle: { ticks: 0, update: () => ['idle', this] },
            hunt: { ticks: 0, update: () => ['hunt', this] },
          },
          'idle',
        );
      }
    },
};

describe.each(Object.keys(MACHINES))('a table of states in %s', (where) => {
  const modules = (project) => ({ Subject: MACHINES[where](machineIn(project)) });
  const brainOf = (it) => it.brain ?? it;
  const statesOf = (it) => brainOf(it).states ?? it._states;
  for (const ticks of [0, 3]) {
    inEveryWay(`keeps its current one, with ${ticks} ticks`, modules, {
      play: (it) => ((brainOf(it).current = statesOf(it).hunt).ticks = ticks),
      spoil: (it) => (statesOf(it).hunt.ticks++, (brainOf(it).current = statesOf(it).idle)),
      check(it) {
        const { current } = brainOf(it);
        expect(current).toBe(statesOf(it).hunt);
        expect([current.ticks, current.update()[0], current.update()[1] === it]).toEqual([
          ticks,
          'hunt',
          true,
        ]);
      },
    });
  }
});

enum Mood {
  Calm,
  Angry,
}

inEveryWay(
  'a field may point at a function of a table, or at another field, or into data',
  () => ({
    Subject: class extends Node {
      mood = Mood.Calm;
      acts: Record<Mood, () => unknown> = { [Mood.Calm]: () => 0, [Mood.Angry]: () => this };
      act = this.acts[Mood.Calm];
      walk = () => 0;
      run = () => this;
      gait: () => unknown = this.walk;
      _gears = [{ speed: 1 }, { speed: 2 }];
      gear = this._gears[0];
    },
  }),
  {
    play: (it) => Object.assign(it, { mood: Mood.Angry, act: it.acts[1], gait: it.run, gear: it._gears[1] }),
    spoil: (it) => Object.assign(it, { act: it.acts[0], gait: it.walk, gear: it._gears[0] }),
    check(it) {
      for (const each of [it.act, it.gait, it.acts[it.mood]]) expect(each()).toBe(it);
      expect(it.gear).toBe(it._gears[1]);
    },
    // A branch can name only listed methods, and a field that declares a function is a method.
    unless: /branch/,
  },
);

function listening(project) {
  class Hull {
    listeners: (() => void)[] = [];
    _listeners: (() => void)[] = [];
  }
  class Subject extends Node {
    hull = new Hull();
    heard: string[] = [];
    onDeath?: () => void;
    constructor() {
      super();
      this.hull.listeners.push(() => this.heard.push('made'));
      this.hull._listeners.push(() => this.heard.push('hidden'));
    }
    override _ready() {
      this.hull.listeners.push(() => this.heard.push('ready'));
      this.onDeath = () => this.heard.push('death');
    }
    fire() {
      this.heard = [];
      for (const each of [...this.hull.listeners.splice(0), ...this.hull._listeners.splice(0)]) each();
      this.onDeath?.();
      this.onDeath = undefined;
      return this.heard;
    }
  }
  project.register(Hull, 'Hull');
  return { Subject };
}

describe('listeners from a constructor and from _ready', () => {
  inEveryWay('come back once each', listening, {
    spoil: (it) => it.fire(),
    check: (it) => expect(it.fire()).toEqual(['made', 'ready', 'hidden', 'death']),
  });

  inEveryWay('stay away if a saved field had lost them', listening, {
    play: (it) => ((it.hull.listeners = it.hull.listeners.slice(1)), (it.onDeath = undefined)),
    spoil: (it) => it.fire(),
    check: (it) => expect(it.fire()).toEqual(['ready', 'hidden']),
  });

  test('fail the save in one error if play adds to them', () => {
    const game = startWith(listening);
    game.subject().hull.listeners.push(() => 1);
    game.subject().onDeath = () => 2;
    expect(failureOf(game.save).problems.map(({ path }) => path.split('Subject.')[1])).toEqual([
      'onDeath',
      'hull.listeners[2]',
    ]);
  });
});

function pooling(project) {
  const Machine = machineIn(project);
  class Bullet extends Node {
    hits = 0;
    brain;
    onHit?: () => void;
    override _ready() {
      this.onHit = () => this.brain.current.update();
      this.brain = new Machine({ fly: { update: () => this.hits++ } }, 'fly');
    }
  }
  class Pool<T> {
    free: T[];
    constructor(private make: () => T) {
      this.free = [make()];
    }
    take() {
      return this.free.pop() ?? this.make();
    }
  }
  class Subject extends Node {
    pool = new Pool(() => new Bullet());
  }
  project.register(Bullet, 'Bullet');
  project.register(Pool, 'Pool');
  return { Subject, Pool, Bullet };
}

describe('a generic pool', () => {
  inEveryWay('keeps its factory, and its spares their callbacks', pooling, {
    play(it) {
      const bullet = it.addChild(it.pool.take());
      it.getTree().step(0);
      bullet.onHit();
      it.removeChild(bullet);
      it.pool.free.push(bullet);
    },
    check(it) {
      const [used, fresh] = [it.addChild(it.pool.take()), it.addChild(it.pool.take())];
      it.getTree().step(0);
      used.onHit();
      expect([used.hits, fresh.hits]).toEqual([2, 0]);
      for (const each of [used, fresh]) each.free();
    },
  });

  test('that a load would have to make fails the save, and names create', () => {
    const game = startWith(pooling);
    game.subject().spare = new game.own.Pool(() => 1);
    expect(failureOf(game.save).message).toMatch(
      /Subject.spare is a Pool that a load would have to make.*create/,
    );
  });
});

test('a closure that a spawner gives a node in play fails the save', () => {
  const game = startWith(pooling);
  const bullet = spawn(game.subject(), new game.own.Bullet(), 'Bullet');
  bullet.onHit = () => 1;
  expect(failureOf(game.save).message).toContain('Bullet.onHit is a function');
});

test('a state that a patch has removed is reported, and the field starts as in a new game', () => {
  const old = startWith(() => ({ Subject: MACHINES['a node']() }));
  old.subject().current = old.subject().states.hunt;
  class Subject extends Node {
    states = { idle: tableFor(this).idle };
    current = this.states.idle;
  }
  const game = startWith(() => ({ Subject }));
  expect(game.load(old.save()).leftOver).toEqual(['/root/Farm/Subject.current']);
  expect(game.subject().current).toBe(game.subject().states.idle);
});

test("audit finds a closure that play has put in place of the constructor's", () => {
  class Subject extends Node {
    onHit = () => 'plain';
    onOpen = () => 'plain';
    override _ready() {
      this.onOpen = () => 'creak';
    }
  }
  const game = startWith(() => ({ Subject }));
  expect(audit(game.saves)).toEqual([]);
  game.subject().onHit = () => 'fire';
  expect(audit(game.saves).map(({ path }) => path)).toEqual(['/root/Farm/Subject.onHit']);
});

test('a closure that play makes just after the node has entered fails the save', () => {
  class Bullet extends Node {
    onReady?: () => void;
    onHit?: () => void;
    override _ready() {
      this.onReady = () => 1;
    }
    launch() {
      this.onHit = () => 2;
    }
  }
  class Subject extends Node {
    override _process() {
      if (this.getChildCount() === 0) spawn(this, new Bullet(), 'Bullet').launch();
    }
  }
  const game = startWith((project) => (project.register(Bullet, 'Bullet'), { Subject }));
  game.tree.step(1);
  expect(failureOf(game.save).problems.map(({ path }) => path)).toEqual(['/root/Farm/Subject/Bullet.onHit']);
});

inEveryWay(
  '_ready may wire the nodes that it spawns, bind a method, and make a pool',
  (project) => {
    class Wolf extends Node {
      onDeath?: () => void;
    }
    class Pool {
      made = 0;
      constructor(public make: () => unknown) {}
    }
    class Subject extends Node {
      kills = 0;
      pool;
      hooks = new Set<() => void>();
      override _ready() {
        const wolf = spawn(this, new Wolf(), 'Wolf');
        wolf.onDeath = () => this.kills++;
        this.equip();
      }
      equip() {
        this.pool = new Pool(() => this);
        this.hooks.add(this.score.bind(this));
      }
      score() {
        this.kills += 10;
      }
    }
    project.register(Wolf, 'Wolf');
    project.register(Pool, 'Pool');
    return { Subject };
  },
  {
    play: (it) => it.pool.made++,
    spoil: (it) => (it.hooks.clear(), it.getNode('Wolf').free()),
    check(it) {
      for (const each of [it.getNode('Wolf').onDeath, ...it.hooks]) each();
      expect([it.kills, it.pool.made, it.pool.make() === it]).toEqual([11, 1, true]);
    },
  },
);

inEveryWay(
  '_ready may wire the signals, components and unsaved fields of a node that dies',
  (project) => {
    class Health {
      listeners = [() => 'own'];
    }
    class Wolf extends Node {
      health = new Health();
      howled = new Signal();
      _onFlee?: () => string;
    }
    class Subject extends Node {
      howls = 0;
      override _ready() {
        const wolf = spawn(this, new Wolf(), 'Wolf');
        wolf.health.listeners.push(() => 'given');
        wolf.howled.connect(() => this.howls++);
        wolf._onFlee = () => 'fled';
      }
    }
    project.register(Health, 'Health');
    project.register(Wolf, 'Wolf');
    return { Subject };
  },
  {
    spoil: (it) => it.getNode('Wolf').free(),
    check(it) {
      const { health, howled, _onFlee } = it.getNode('Wolf');
      howled.emit();
      expect([it.howls, ...health.listeners.map((each) => each()), _onFlee?.()]).toEqual([
        1,
        'own',
        'given',
        'fled',
      ]);
    },
  },
);

inEveryWay(
  "a module's table of states needs no name if its holders have it",
  (project) => {
    const Machine = machineIn(project);
    const States = { idle: { update: () => 1 }, hunt: { update: () => 2 } };
    const Moves = Object.freeze({
      walk: Object.freeze({ go: () => 1 }),
      run: Object.freeze({ go: () => 2 }),
    });
    class Subject extends Node {
      brain = new Machine(States, 'idle');
      _moves = Moves;
      move = this._moves.walk;
    }
    return { Subject, States, Moves };
  },
  {
    play: (it, { States, Moves }) => ((it.brain.current = States.hunt), (it.move = Moves.run)),
    spoil: (it, { States, Moves }) => ((it.brain.current = States.idle), (it.move = Moves.walk)),
    check(it, { States, Moves }) {
      expect(it.brain.current).toBe(States.hunt);
      expect(it.move).toBe(Moves.run);
    },
  },
);

inEveryWay(
  'a component that needs its arguments may hold states of classes',
  (project) => {
    const Machine = machineIn(project);
    class State {
      seconds = 0;
      constructor(public owner) {}
    }
    class Subject extends Node {
      brain = new Machine({ idle: new State(this), hunt: new State(this) }, 'idle');
    }
    project.register(State, 'State');
    return { Subject };
  },
  {
    play: ({ brain }) => (brain.current = brain.states.hunt).seconds++,
    spoil: ({ brain }) => (brain.current = brain.states.idle),
    check(it) {
      expect(it.brain.current).toBe(it.brain.states.hunt);
      expect([it.brain.current.seconds, it.brain.current.owner === it]).toEqual([1, true]);
    },
  },
);

test('an old save gains a listener that a patch adds in _ready', () => {
  const build = (isPatched: boolean) => () => ({
    Subject: class extends Node {
      listeners: (() => number)[] = [];
      override _ready() {
        this.listeners.push(() => 1);
        if (isPatched) this.listeners.push(() => 2);
      }
    },
  });
  const game = startWith(build(true));
  game.load(startWith(build(false)).save());
  expect(game.subject().listeners.map((each) => each())).toEqual([1, 2]);
});

test('a list that a _ field shares stays shared, and a migration still sees it', () => {
  class Subject extends Node {
    bag = ['rope'];
    _view = this.bag;
  }
  const migrations = [(save) => save.records('Subject')[0].props.bag.push('lamp')];
  const game = startWith(() => ({ Subject }), { migrations });
  game.load(startWith(() => ({ Subject })).save());
  expect(game.subject()._view).toEqual(['rope', 'lamp']);
});
