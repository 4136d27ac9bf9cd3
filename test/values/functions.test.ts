import { Node, Project } from 'savekit/engine';
import { audit } from 'savekit/testing';
import { describe, expect, test } from 'vitest';
import { failureOf, launch, spawn } from '../support/world.ts';
import { spyOnWarnings } from './support.ts';
import { inEveryWay, startWith } from './ways.ts';

function wired(project, more = {}) {
  class Health {
    hp = 2;
    constructor(public onDeath: () => void) {}
    hit() {
      if (--this.hp === 0) this.onDeath();
    }
  }
  class Machine {
    constructor(
      public states,
      public current,
    ) {}
  }
  class Subject extends Node {
    deaths = 0;
    health = new Health(() => this.deaths++);
    brain = new Machine({ idle: { seconds: 1, run: () => 0 }, hunt: { run: () => this } }, 'idle');
    moves = { jump: () => this, ...more };
    held: unknown = null;
  }
  project.register(Health, 'Health');
  project.register(Machine, 'Machine');
  return { Subject, Health };
}

describe('closures that a constructor puts into saved fields', () => {
  inEveryWay('are made again by that constructor', wired, {
    play: ({ health, brain }) => (health.hit(), (brain.current = 'hunt')),
    spoil: ({ health, brain }) => (health.hit(), (brain.current = 'idle')),
    check(subject) {
      const { health, brain, moves } = subject;
      health.hit();
      expect(subject.deaths).toBe(1);
      expect(brain.states[brain.current].run()).toBe(subject);
      expect(moves.jump()).toBe(subject);
    },
  });

  test('follow a patch', () => {
    const game = startWith((project) => wired(project, { duck: () => 1 }));
    expect(game.load(startWith(wired).save()).leftOver).toEqual([]);
    expect(Object.keys(game.subject().moves)).toEqual(['jump', 'duck']);
  });

  test.each([
    ['health.onDeath', (it, { Subject }) => (it.health.onDeath = new Subject().health.onDeath)],
    ['moves.duck', (it) => (it.moves.duck = () => 1)],
    ['held.onDeath', (it, { Health }) => (it.held = new Health(() => it))],
  ])('fail the save where no constructor would bring them back: %s', (place, play) => {
    const game = startWith(wired);
    play(game.subject(), game.own);
    expect(failureOf(game.save).message).toContain(`Subject.${place} is a function`);
  });
});

inEveryWay(
  'a registered class is a value, and a key of components',
  (project) => {
    class Wolf {}
    class Legs {
      steps = 0;
      constructor(public _owner) {}
    }
    class Subject extends Node {
      breeds: unknown = Wolf;
      parts = new Map([[Legs, new Legs(this)]]);
    }
    project.register(Wolf, 'Wolf');
    project.register(Legs, 'Legs');
    return { Subject, Wolf, Legs };
  },
  {
    play: (it, { Legs }) => it.parts.get((it.breeds = Legs)).steps++,
    spoil: (it, { Wolf }) => (it.breeds = Wolf),
    check(it, { Legs }) {
      expect(it.breeds).toBe(Legs);
      expect([it.parts.get(Legs).steps, it.parts.get(Legs)._owner === it]).toEqual([1, true]);
    },
  },
);

const idle = () => 1;
const run = () => 2;

inEveryWay(
  'a field that starts as a function from a table is saved',
  (project) => {
    class Subject extends Node {
      state = idle;
    }
    project.defineAssets('res://states', { idle, run });
    return { Subject };
  },
  {
    play: (it) => (it.state = run),
    spoil: (it) => (it.state = idle),
    check: (it) => expect(it.state).toBe(run),
  },
);

describe('a field that starts as a function that no save can name', () => {
  const noop = () => {};
  class Subject extends Node {
    named = idle;
    hidden = this.#sleep;
    bound = this.switchNamed.bind(this);
    closure = () => this.#sleep();
    onHit = noop;
    onOpen = () => 1;
    onClose = () => 1;

    override _ready() {
      this.onOpen = () => 4;
    }
    #sleep() {
      return 1;
    }
    #wake() {
      return 2;
    }
    switchNamed() {
      this.named = run;
    }
    switchHidden() {
      this.hidden = this.#wake;
    }
    switchBound() {
      this.bound = this.switchHidden.bind(this);
    }
    switchClosure() {
      this.closure = () => this.#wake();
    }
  }

  test.each(['Hidden', 'Bound'])('fails the save once play switches it to another method: %s', (name) => {
    const game = startWith(() => ({ Subject }));
    game.subject()[`switch${name}`]();
    expect(failureOf(game.save).message).toContain(`${name.toLowerCase()} has changed to another function`);
  });

  test.each(['Named', 'Closure'])('warns once if play gives it any other function: %s', (name) => {
    const warn = spyOnWarnings();
    const game = startWith(() => ({ Subject }));
    game.subject()[`switch${name}`]();
    expect(game.save()).toEqual(game.save());
    expect(warn.mock.calls).toEqual([
      [expect.stringContaining(`Subject.${name.toLowerCase()} is a function`)],
    ]);
  });

  test('only warns of a switch between methods that start-up code may make again', () => {
    class Guard extends Node {
      isAngry = true;
      state = this.rest.bind(this);
      override afterLoad() {
        this.state = this.isAngry ? this.chase.bind(this) : this.rest.bind(this);
      }
      rest() {}
      chase() {}
    }
    const warn = spyOnWarnings();
    const game = startWith(() => ({ Subject: Guard }));
    game.subject().afterLoad();
    game.save();
    expect(warn).toHaveBeenCalledOnce();
  });

  test('needs no warning if start-up code picks the function', () => {
    class Picky extends Node {
      ease = idle;
      accepts = () => false;
      override _ready() {
        this.ease = run;
        this.wake?.();
      }
      wake() {
        this.accepts = () => this.isInsideTree();
      }
    }
    const warn = spyOnWarnings();
    const game = startWith(() => ({ Subject: Picky }));
    for (const scene of ['town', 'farm']) game.enter(scene);
    game.save();
    expect(warn).not.toHaveBeenCalled();
  });

  test('is left alone if it is a callback that other code sets', () => {
    const warn = spyOnWarnings();
    const game = startWith(() => ({ Subject }));
    const it = Object.assign(game.subject(), { onHit: run });
    it.onClose = () => 3;
    game.load(game.save());
    expect([it.onHit(), it.onOpen(), it.onClose()]).toEqual([2, 4, 3]);
    expect(warn.mock.calls.join().match(/Subject\.\w+/g)).toEqual(['Subject.onHit', 'Subject.onClose']);
  });
});

describe('a callback', () => {
  function armed(project) {
    class Gun extends Node {
      onHit = () => {};
      onEmpty = () => {};
      declare onJam?: () => void;
    }
    class Hud {
      watch(gun: Gun) {
        gun.onEmpty = () => 'click';
      }
    }
    class Subject extends Node {
      override _ready() {
        new Hud().watch(spawn(this, new Gun(), 'Gun'));
      }
      enchant(gun: Gun) {
        gun.onHit = () => 'burn';
      }
      curse(gun: Gun) {
        gun.onJam = () => 'explode';
      }
    }
    project.register(Gun, 'Gun');
    project.register(Hud, 'Hud');
    return { Subject };
  }

  test.each([
    ['enchant', 'onHit'],
    ['curse', 'onJam'],
  ])('warns if %s has set it in play, and not if start-up code has', (method, field) => {
    const warn = spyOnWarnings();
    const game = startWith(armed);
    game.subject()[method](game.subject().getNode('Gun'));
    game.load(game.save());
    expect(warn.mock.calls).toEqual([[expect.stringContaining(`Gun.${field} is a function`)]]);
    expect(audit(game.saves).map(({ path }) => path)).toContain(`/root/Farm/Subject/Gun.${field}`);
  });

  test('may be set by any method that boot code calls', () => {
    const project = new Project('boot');
    const { Subject } = armed(project);
    project.register(Subject, 'Subject');
    const game = launch(project);
    const subject = spawn(game.root, new Subject(), 'Subject');
    subject.enchant(subject.getNode('Gun'));
    game.tree.step(0);
    game.load(game.save());
    expect(game.at('Subject/Gun').onHit()).toBe('burn');
  });
});

test('the static fields of a class can be a table', () => {
  class Crop {
    static Wheat = new Crop();
  }
  const { project } = startWith((each) => (each.defineAssets('res://crops', Crop), wired(each)));
  expect(project.pathOfAsset(Crop.Wheat)).toBe('res://crops/Wheat');
});
