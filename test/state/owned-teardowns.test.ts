import { runInThisContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/world.ts';
import { FRONTS } from './support.ts';

describe.each(FRONTS)('an object with dispose that a constructor makes, with %s', (_, makeSaves) => {
  function game(kind: string, options: object = { dispose() {} }) {
    const physics = new Set<Body>();
    class Body {
      x = 0;
      constructor() {
        physics.add(this);
        world.bodies.push(this);
      }
    }
    const remove = (body: Body) => {
      physics.delete(body);
      world.bodies = world.bodies.filter((each) => each !== body);
    };
    const KINDS = {
      'a _ field': class {
        _body = new Body();
        _target = world.bodies[0];
        find = () => this._body;
      },
      'a _ list': class {
        _bodies = [new Body()];
        find = () => this._bodies[0];
      },
      'a getter and setter': class {
        #body = new Body();
        get body() {
          return this.#body;
        }
        set body(body) {
          this.#body = body;
        }
        find = () => this.#body;
      },
      'a #private field': class {
        #body = new Body();
        find = () => this.#body;
      },
      nowhere: class {
        constructor() {
          new Body();
        }
        find = () => world.bodies.at(-1);
      },
      'a variable that no closure keeps': class {
        find = () => world.bodies.at(-1);
        constructor() {
          const body = new Body();
          [1, 2].forEach((step) => (body.x += step));
        }
      },
      'a #private field, through a function': class {
        #body = makeBody();
        find = () => this.#body;
      },
      'a closure': class {
        find: () => Body;
        constructor() {
          const body = new Body();
          this.find = () => body;
        }
      },
    };
    const makeBody = () => new Body();
    const world = { bodies: [] as Body[], units: [] as { find(): Body }[] };
    const Unit = KINDS[kind];
    const saves = makeSaves({
      classes: { Body: { type: Body, dispose: remove }, Unit: { type: Unit, ...options } },
    });
    saves.track('world', world);
    return {
      saves,
      world,
      physics,
      spawn: (x: number) => (world.units[world.units.push(new Unit()) - 1].find().x = x),
    };
  }

  test.each(['a _ field', 'a _ list', 'a getter and setter'])('is there once if it is in %s', (kind) => {
    const [a, b] = [game(kind), game(kind)];
    for (const x of [1, 2, 3]) a.spawn(x);
    a.world.units.reverse();
    let bytes = a.saves.saveInMemory();
    for (const { saves, world, physics } of [b, a, b]) {
      saves.loadFromMemory(bytes);
      expect(world.units.map((unit) => world.bodies.indexOf(unit.find()))).toEqual([2, 1, 0]);
      expect([physics.size, ...world.bodies.map((body) => physics.has(body) && body.x)]).toEqual([
        3, 1, 2, 3,
      ]);
      bytes = saves.saveInMemory();
    }
  });

  test('fails the save if only a #private field tells whose it is', () => {
    const { saves, spawn } = game('a #private field');
    spawn(1);
    expect(failureOf(() => saves.saveInMemory()).message).toMatch(/units\[0\] keeps a Body in #body.*_body/);
  });

  test.each(['nowhere', 'a variable that no closure keeps'])(
    'is there once if its maker lets go of it: %s',
    (kind) => {
      const [a, b] = [game(kind), game(kind)];
      for (const x of [1, 2, 3]) a.spawn(x);
      const bytes = a.saves.saveInMemory();
      for (const { saves, world, physics } of [b, a, b]) {
        saves.loadFromMemory(bytes);
        expect([physics.size, ...world.bodies.map((body) => physics.has(body) && body.x)]).toEqual([
          3, 1, 2, 3,
        ]);
      }
    },
  );

  test.each(['a #private field, through a function', 'a closure'])(
    'fails the first load if it is in %s',
    (kind) => {
      const { saves, spawn } = game(kind);
      spawn(1);
      const bytes = saves.saveInMemory();
      expect(failureOf(() => saves.loadFromMemory(bytes)).message).toMatch(/keeps a Body in #?body.*_body/);
    },
  );

  test.each(['nowhere', 'a getter and setter'])('needs a holder with dispose: %s', (kind) => {
    expect(() => game(kind, {})).toThrow(/"Unit" cannot be registered.*builds a Body.*Give it dispose/);
  });

  test('does not put the blame for one that is kept nowhere on other #private fields', () => {
    const world = { bodies: [] as Body[], units: [] as Unit[] };
    class Body {
      constructor() {
        world.bodies.push(this);
      }
    }
    const roll = () => 4;
    class Unit {
      #luck = roll();
      #body = new Body();
      constructor() {
        new Body();
      }
      get body() {
        return this.#luck ? this.#body : undefined!;
      }
      set body(body) {
        this.#body = body;
      }
    }
    const dispose = (body: Body) => (world.bodies = world.bodies.filter((each) => each !== body));
    const saves = makeSaves({
      classes: { Body: { type: Body, dispose }, Unit: { type: Unit, dispose() {} } },
    });
    saves.track('world', world);
    world.units.push(new Unit());
    saves.loadFromMemory(saves.saveInMemory());
    expect(world.bodies.map((body) => body === world.units[0].body)).toEqual([true, false]);
  });

  test('is not mistaken for another class that a minifier has given the same name', () => {
    const [Body, Unit] = runInThisContext(
      '(() => { class e {} return [class e { x = 0 }, class t { x = 0; #t = new e; }]; })()',
    );
    expect(() => makeSaves({ classes: { Body: { type: Body, dispose() {} }, Unit } })).not.toThrow();
  });

  test('is not left in the game by the spare instance of a holder without dispose', () => {
    const physics = new Set<Body>();
    class Body {
      x = 0;
      constructor() {
        physics.add(this);
      }
    }
    const ground = new Body();
    class Unit {
      body = new Body();
      standsOn = ground;
    }
    const saves = makeSaves({
      classes: { Unit, Body: { type: Body, dispose: (body) => physics.delete(body) } },
    });
    const world = { ground, units: [] as Unit[] };
    saves.track('world', world);
    world.units.push(new Unit());
    saves.loadFromMemory(saves.saveInMemory());
    expect([...physics].map((body) => [ground, world.units[0].body].indexOf(body))).toEqual([0, 1]);
  });

  test('is there once if a list leads to it before its holder without dispose does', () => {
    function listing() {
      const physics = new Set<Body>();
      class Body {
        x = 0;
        constructor() {
          physics.add(this);
        }
      }
      class Unit {
        body: Body;
        constructor() {
          const made = new Body();
          made.x = 1;
          this.body = made;
        }
      }
      const saves = makeSaves({
        classes: { Unit, Body: { type: Body, dispose: (body) => physics.delete(body) } },
      });
      const world = { bodies: [] as Body[], units: [] as Unit[] };
      saves.track('world', world);
      return { saves, world, physics, Unit };
    }
    const [a, b] = [listing(), listing()];
    const unit = new a.Unit();
    Object.assign(a.world, { bodies: [Object.assign(unit.body, { x: 4 })], units: [unit] });
    const bytes = a.saves.saveInMemory();
    for (const { saves, world, physics } of [a, b]) {
      saves.loadFromMemory(bytes);
      expect(
        [...physics].map((body) => [body.x, body === world.units[0].body, body === world.bodies[0]]),
      ).toEqual([[4, true, true]]);
    }
  });
});
