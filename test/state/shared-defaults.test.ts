import { binaryFormat, jsonFormat } from 'savekit';
import { assertLoadsFourWays } from 'savekit/testing';
import { describe, expect, test } from 'vitest';
import { FRONTS } from './support.ts';

type MakeSaves = (typeof FRONTS)[number][1];

function game(makeSaves: MakeSaves, { isTracked = true, format = jsonFormat(), anger = 0 } = {}) {
  const TRIBE = { anger, totems: [] as Totem[] };
  const standing = new Set<Totem>();
  class Totem {
    height = 1;
    constructor() {
      standing.add(this);
    }
  }
  class Goblin {
    tribe = TRIBE;
  }
  const world = { goblins: [] as Goblin[] };
  const classes = { Goblin, Totem: { type: Totem, dispose: (totem: Totem) => standing.delete(totem) } };
  const saves = makeSaves({ classes, format });
  if (isTracked) saves.track('world', world);
  return Object.assign(saves, { TRIBE, Goblin, Totem, world, standing });
}

describe.each(FRONTS)('a default that instances share, with %s', (_, makeSaves) => {
  test.each([jsonFormat, binaryFormat])('is saved when no instance is left, in %o', (makeFormat) => {
    const [a, b] = [game(makeSaves, { format: makeFormat() }), game(makeSaves, { format: makeFormat() })];
    a.TRIBE.anger = 3;
    b.loadFromMemory(a.saveInMemory());
    expect(b.TRIBE.anger).toBe(3);
  });

  test('goes back with an earlier save, and with a new game', () => {
    const saves = game(makeSaves);
    const calm = saves.saveInMemory();
    saves.TRIBE.anger = 3;
    saves.loadFromMemory(calm);
    expect(saves.TRIBE.anger).toBe(0);
    saves.TRIBE.anger = 4;
    saves.newGame();
    expect(saves.TRIBE.anger).toBe(0);
  });

  test('is the one that an entry holds which is declared after the load', () => {
    const [a, b] = [game(makeSaves), game(makeSaves, { isTracked: false })];
    a.world.goblins.push(new a.Goblin());
    a.TRIBE.anger = 3;
    b.loadFromMemory(a.saveInMemory());
    b.track('world', b.world);
    expect([b.TRIBE.anger, b.world.goblins[0].tribe === b.TRIBE]).toEqual([3, true]);
  });

  function withGoblin(anger = 0) {
    const saves = game(makeSaves, { isTracked: false, anger });
    saves.world.goblins.push(new saves.Goblin());
    saves.track('world', saves.world);
    return saves;
  }

  test('is saved when the instance that the world started with is gone', () => {
    const [a, b] = [withGoblin(), withGoblin()];
    a.TRIBE.anger = 3;
    a.world.goblins.pop();
    b.loadFromMemory(a.saveInMemory());
    expect([b.TRIBE.anger, b.world.goblins]).toEqual([3, []]);
    b.newGame();
    expect([b.TRIBE.anger, b.world.goblins[0].tribe === b.TRIBE]).toEqual([0, true]);
  });

  test('takes a patch when the world starts with an instance, unless play has changed it', () => {
    const [old, patched] = [withGoblin(1), withGoblin(5)];
    patched.loadFromMemory(old.saveInMemory());
    expect(patched.TRIBE.anger).toBe(5);
    old.TRIBE.anger = 2;
    patched.loadFromMemory(old.saveInMemory());
    expect(patched.TRIBE.anger).toBe(2);
  });

  test('starts a new game as at markStart, when the world starts with an instance', () => {
    const saves = withGoblin();
    saves.TRIBE.anger = 2;
    saves.markStart();
    saves.TRIBE.anger = 3;
    saves.newGame();
    expect(saves.TRIBE.anger).toBe(2);
  });

  test('loads in four ways', async () => {
    const play = ({ TRIBE }: ReturnType<typeof game>) => TRIBE.anger++;
    await assertLoadsFourWays(() => game(makeSaves), { arrange: play, disturb: play });
  });
});

test('with createSaves, a shared default has each object with dispose once after a load, and none after a new game', () => {
  const saves = game(FRONTS[0][1]);
  saves.TRIBE.totems.push(new saves.Totem());
  saves.loadFromMemory(saves.saveInMemory());
  expect([...saves.standing].map((totem) => saves.TRIBE.totems.indexOf(totem))).toEqual([0]);
  saves.newGame();
  expect([saves.standing.size, saves.TRIBE.totems]).toEqual([0, []]);
});

test.each(FRONTS)(
  'with %s, a new game has a shared default as at markStart, also if no instance holds it',
  (_, makeSaves) => {
    const saves = game(makeSaves);
    const camp = { fire: { heat: 1 } };
    saves.track('camp', camp);
    const tribe = Object.assign(saves.TRIBE, { anger: 2, fire: camp.fire });
    saves.markStart();
    for (let round = 0; round < 2; round++) {
      Object.assign(tribe, { anger: 3, fire: { heat: ++camp.fire.heat } });
      saves.newGame();
      expect([tribe.anger, tribe.fire === camp.fire, camp.fire.heat]).toEqual([2, true, 1]);
    }
  },
);
