import { assertLoadsFourWays, assertResumes } from 'savekit/testing';
import { describe, expect, test } from 'vitest';
import { FRONTS } from './support.ts';

class World {
  day = 0;
  nextId = 1;
  map = { seed: 0, dug: 0 };
  people: Person[] = [];
}
class Person {
  home: object;
  id: number;
  spouse?: Person = undefined;
  _mood = 0;
  constructor(world: World, home: object = world) {
    this.home = home;
    this.id = world.nextId++;
  }
}

describe.each(FRONTS)('create passes on the tracked world, with %s', (_, makeSaves) => {
  function build({ seed = 1, isListed = false, homeIn = (world): object => world, options = {} } = {}) {
    const world: World = isListed ? new World() : Object.assign({}, new World());
    const create = () => new Person(world, homeIn(world));
    world.map.seed = seed;
    world.people.push(create());
    const classes = { ...(isListed && { World }), Person: { type: Person, create, ...options } };
    return Object.assign(makeSaves({ classes }), { world, create });
  }
  function started(options?: Parameters<typeof build>[0]) {
    const game = build(options);
    game.track('world', game.world);
    return game;
  }
  function play({ world, create }: ReturnType<typeof build>) {
    world.day++;
    world.map.dug++;
    world.people.push(create());
  }

  test.each([false, true])('a load before track waits for it (listed: %s)', (isListed) => {
    const [old, game] = [started({ isListed }), build({ isListed, seed: 2 })];
    const start = structuredClone(game.world);
    play(old);
    game.loadFromMemory(old.saveInMemory());
    expect(game.world).toEqual(start);
    game.track('world', game.world);
    expect(game.world).toEqual(old.world);
    expect(game.world.people.map(({ home }) => home === game.world)).toEqual([true, true]);
  });

  test('it is the same when another entry came first', () => {
    const [old, game] = [build(), build({ seed: 2 })];
    old.track('options', { volume: 1 });
    old.track('world', old.world);
    play(old);
    game.loadFromMemory(old.saveInMemory());
    game.track('world', game.world);
    expect(game.world).toEqual(old.world);
  });

  test.each([
    ['the world', {}],
    ['a listed world', { isListed: true }],
    ['a part of the world', { homeIn: (world: World) => world.map }],
  ])('the helpers pass a game whose people keep %s', async (_name, options) => {
    const makeGame = () => started(options);
    await expect(assertResumes(makeGame, { saveAt: [0, 2], steps: 2, play })).resolves.toBeUndefined();
    await assertLoadsFourWays(makeGame, { arrange: play, disturb: play });
  });

  test.each([{}, { dispose() {} }])('no spare instance takes an id, with %o', (options) => {
    expect(started({ options }).world.nextId).toBe(2);
  });

  class Guard {
    id = 0;
    constructor(world?: { enlist(guard: Guard): void }, id = 0) {
      this.id = id;
      this.report(world);
    }
    report(world) {
      world?.enlist(this);
    }
  }

  test.each<[string, (world: any) => (saved: Guard) => Guard]>([
    ['a constructor that calls the world', (world) => () => new Guard(world)],
    ['a create that counts', (world) => () => new Guard(undefined, ++world.nextId)],
    ['a create that calls the world', (world) => (saved) => world.hire(saved.id)],
  ])('no spare instance changes the world, with %s', (_name, creating) => {
    const world = {
      nextId: 1,
      guards: [] as Guard[],
      enlist: (guard: Guard) => world.guards.push(guard),
      hire: (id: number) => new Guard(world, id),
    };
    const saves = makeSaves({ classes: { Guard: { type: Guard, create: creating(world) } } });
    saves.track('world', world);
    expect([world.nextId, world.guards]).toEqual([1, []]);
    world.hire(7);
    saves.loadFromMemory(saves.saveInMemory());
    expect([world.nextId, world.guards.map(({ id }) => id)]).toEqual([1, [7]]);
  });

  test.each([false, true])(
    'no trial of a constructor stays in a list of the module (it throws: %s)',
    (throws) => {
      const world = { nextId: 1, bats: [] as Bat[] };
      const KINDS = { bat: { speed: 2 } };
      class Bat {
        speed: number;
        constructor(home: typeof world, kind: string) {
          world.bats.push(this);
          this.speed = throws ? KINDS[kind].speed : home.nextId++;
        }
      }
      const saves = makeSaves({ classes: { Bat: { type: Bat, create: () => new Bat(world, 'bat') } } });
      saves.track('world', world);
      expect(world).toEqual({ nextId: 1, bats: [] });
    },
  );

  test.each<[string, (world: any, Imp: any) => () => object]>([
    ['its constructor', (world, Imp) => () => new Imp(world)],
    ['create', (world, Imp) => () => new Imp({ nextId: ++world.nextId })],
  ])('a class keeps its shared defaults when %s changes the world', (_name, creating) => {
    function game() {
      const world = { nextId: 1, imps: [] as Imp[] };
      const TRIBE = { anger: 0 };
      class Imp {
        tribe = TRIBE;
        bag = [];
        id: number;
        constructor(home: typeof world) {
          this.id = home.nextId++;
        }
      }
      const create = creating(world, Imp) as () => Imp;
      const saves = makeSaves({ classes: { Imp: { type: Imp, create } } });
      saves.track('world', world);
      expect(world.nextId).toBe(1);
      return { saves, world, TRIBE, create };
    }
    const [a, b] = [game(), game()];
    a.world.imps.push(a.create(), a.create());
    a.TRIBE.anger = 3;
    b.saves.loadFromMemory(a.saves.saveInMemory());
    expect(b.world).toEqual(a.world);
    expect([b.TRIBE.anger, ...b.world.imps.map(({ tribe }) => tribe === b.TRIBE)]).toEqual([3, true, true]);
    b.saves.newGame();
    expect(b.TRIBE.anger).toBe(0);
  });

  function mapped() {
    const world = { map: { dug: 0 }, moles: [] as Mole[] };
    const RULES = { speed: 2 };
    class Mole {
      constructor(
        public map: { dug: number },
        public rules: typeof RULES,
        public speed = rules.speed,
      ) {}
    }
    const create = () => new Mole(world.map, RULES);
    return Object.assign(makeSaves({ classes: { Mole: { type: Mole, create } } }), { world, create, RULES });
  }

  test('a part of the world that a field keeps waits for track too, and a constant stays itself', () => {
    const [old, game] = [mapped(), mapped()];
    old.track('world', old.world);
    old.world.moles.push(old.create());
    old.world.moles[0].map.dug++;
    game.loadFromMemory(old.saveInMemory());
    expect(game.world.map.dug).toBe(0);
    game.track('world', game.world);
    game.world.moles[0].map.dug++;
    expect([game.world.map.dug, game.world.moles[0].rules === game.RULES]).toEqual([2, true]);
    game.newGame();
    expect(game.world).toEqual({ map: { dug: 0 }, moles: [] });
  });

  test('only assertResumes notices a lost _ field', async () => {
    const sulk = ({ world }) => world.people[0]._mood--;
    await assertLoadsFourWays(started, { arrange: sulk });
    await expect(assertResumes(started, { steps: 2, play: sulk })).rejects.toThrow('_mood');
  });

  describe.each([{}, { dispose() {} }])('a field that play takes away, with %o', (options) => {
    const makeGame = () => started({ options });
    const divorce = ({ world, create }) => delete world.people[world.people.push(create()) - 1].spouse;

    test('a deleted one is exact', async () => {
      await assertLoadsFourWays(makeGame, { arrange: divorce });
      await assertResumes(makeGame, { steps: 1, play: divorce });
      const game = makeGame();
      divorce(game);
      game.loadFromMemory(game.saveInMemory());
      expect(game.world.people.map((person) => 'spouse' in person)).toEqual([true, false]);
    });

    test('one that is set to undefined is exact', async () => {
      const toggle = ({ world: { people } }) => (people[0].spouse = people[0].spouse ? undefined : people[0]);
      await expect(
        assertResumes(makeGame, { saveAt: [1, 2], steps: 3, play: toggle }),
      ).resolves.toBeUndefined();
    });
  });
});
