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

  test('with an empty dispose, no spare instance takes an id', () => {
    expect(started({ options: { dispose() {} } }).world.nextId).toBe(2);
  });

  function mapped(speed = 2) {
    const world = { map: { dug: 0 }, moles: [] as Mole[] };
    const RULES = { speed };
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

  test('a patch changes a constant that create passes on, also if the world starts with an instance', () => {
    const [old, patched] = [mapped(2), mapped(5)];
    for (const game of [old, patched]) {
      game.world.moles.push(game.create());
      game.track('world', game.world);
    }
    patched.loadFromMemory(old.saveInMemory());
    expect([patched.world.moles[0].rules === patched.RULES, patched.RULES.speed]).toEqual([true, 5]);
  });

  test('a part of the world keeps its saved state, also if an instance is the shortest way to it', () => {
    const [old, game] = [mapped(), mapped()].map((each, dug) => {
      each.world.map.dug = dug;
      each.track('world', { mole: each.create(), land: { north: { map: each.world.map } } });
      return each;
    });
    game.loadFromMemory(old.saveInMemory());
    expect(game.world.map.dug).toBe(0);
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
