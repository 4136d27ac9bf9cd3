import { describe, expect, test } from 'vitest';
import { FRONTS } from './support.ts';

describe.each(FRONTS)('%s', (_, makeSaves) => {
  const FISTS = { damage: 1 };
  const SWORD = { damage: 9 };
  const newHero = () => ({ hp: 10, weapon: FISTS, bag: [{ n: 0 }, { n: 1 }] });

  function playedSave() {
    const saves = makeSaves();
    const hero = newHero();
    saves.track('hero', hero);
    Object.assign(hero, { hp: 3, weapon: SWORD });
    hero.bag.shift();
    return saves.saveInMemory();
  }

  function expectPlayed(saves) {
    const hero = newHero();
    const one = hero.bag[1];
    const stop = saves.track('hero', hero);
    expect([hero, hero.bag[0] === one, FISTS]).toEqual([
      { hp: 3, weapon: SWORD, bag: [{ n: 1 }] },
      true,
      { damage: 1 },
    ]);
    return stop;
  }

  test('state waits for its entry, through later saves', () => {
    const [early, late] = [makeSaves(), makeSaves()];
    early.loadFromMemory(playedSave());
    late.loadFromMemory(early.saveInMemory());
    expectPlayed(late);
  });

  test('an unmount keeps the state, whatever the clean-up does, for a remount and for saves', () => {
    const saves = makeSaves();
    const hero = newHero();
    const stop = saves.track('hero', hero);
    Object.assign(hero, { hp: 3, weapon: SWORD });
    hero.bag.shift();
    stop();
    stop();
    hero.bag.length = 0;
    const other = makeSaves();
    other.loadFromMemory(saves.saveInMemory());
    expectPlayed(other);
    expectPlayed(saves)();
    expectPlayed(saves);
  });

  test('a remount of the same object gives back the very objects, and its start stays the first', () => {
    const saves = makeSaves();
    const hero = newHero();
    const stop = saves.track('hero', hero);
    const unarmed = saves.saveInMemory();
    hero.weapon = SWORD;
    stop();
    hero.weapon = FISTS;
    saves.track('hero', hero);
    expect(hero.weapon).toBe(SWORD);
    saves.loadFromMemory(unarmed);
    expect([hero.weapon === FISTS, SWORD]).toEqual([true, { damage: 9 }]);
  });

  test('a new object that starts with what play had put there is not taken for the first one', () => {
    const saves = makeSaves();
    const hero = newHero();
    const stop = saves.track('hero', hero);
    const unarmed = saves.saveInMemory();
    hero.weapon = SWORD;
    stop();
    const next = { ...newHero(), weapon: SWORD };
    saves.track('hero', next);
    expect(next.weapon).toBe(SWORD);
    const restarted = makeSaves();
    restarted.track('hero', newHero());
    restarted.loadFromMemory(saves.saveInMemory());
    saves.loadFromMemory(unarmed);
    expect([next.weapon, FISTS, SWORD]).toEqual([{ damage: 1 }, { damage: 1 }, { damage: 9 }]);
  });

  test('newGame drops kept state, and an object that comes back starts afresh', () => {
    const saves = makeSaves();
    const hero = newHero();
    let coins = 0;
    const declare = () => [
      saves.track('hero', hero),
      saves.bind('coins', { save: () => coins, load: (n) => (coins = n) }),
    ];
    const stops = declare();
    [hero.hp, coins] = [1, 5];
    for (const stop of stops) stop();
    saves.newGame();
    declare();
    expect([hero.hp, coins]).toEqual([10, 0]);
  });

  test('what a kept entry shares with a declared one stays one object, with its present content', () => {
    const saves = makeSaves();
    const [world, panel] = [{ units: [] as any[] }, { selected: null as any }];
    saves.track('world', world);
    const stop = saves.track('panel', panel);
    world.units.push((panel.selected = { hp: 5 }));
    stop();
    world.units[0].hp = 2;
    saves.loadFromMemory(saves.saveInMemory());
    world.units[0].hp--;
    const next = { selected: null };
    saves.track('panel', next);
    expect([next.selected === world.units[0], next.selected]).toEqual([true, { hp: 1 }]);
  });

  test.each([false, true])('so does what two kept entries share (a save between: %s)', (savesBetween) => {
    const saves = makeSaves();
    const mount = () =>
      ['a', 'b'].map((name) => {
        const state = { item: null as any };
        return { state, stop: saves.track(name, state) };
      });
    const [a, b] = mount();
    a.state.item = b.state.item = { uses: 1 };
    a.stop();
    if (savesBetween) saves.saveInMemory();
    b.state.item.uses++;
    b.stop();
    b.state.item.uses = 'cleaned up';
    const [nextA, nextB] = mount();
    expect([nextA.state.item === nextB.state.item, nextA.state.item]).toEqual([true, { uses: 2 }]);
  });

  test('a reference to an entry that comes late leads to its object', () => {
    const first = makeSaves();
    const hero = newHero();
    const wolf = { target: null as any, wants: null as any };
    first.track('hero', hero);
    first.track('wolf', wolf);
    Object.assign(wolf, { target: hero, wants: hero.bag[1] });

    const saves = makeSaves();
    const [nextHero, nextWolf] = [newHero(), { target: null as any, wants: null }];
    saves.track('wolf', nextWolf);
    saves.loadFromMemory(first.saveInMemory());
    nextWolf.target.hp--;
    saves.track('hero', nextHero);
    expect([nextWolf.target === nextHero, nextWolf.wants === nextHero.bag[1], nextHero.hp]).toEqual([
      true,
      true,
      9,
    ]);
  });

  test('an entry can come and go while a load runs', () => {
    const saves = makeSaves();
    let hero = newHero();
    let stop = saves.track('hero', hero);
    saves.bind('view', {
      save: () => 0,
      load() {
        stop();
        stop = saves.track('hero', (hero = newHero()));
      },
    });
    saves.loadFromMemory(playedSave());
    expect(hero.hp).toBe(3);
  });

  test('state that cannot be kept or taken up is not lost', () => {
    const saves = makeSaves();
    saves.loadFromMemory(playedSave());
    expect(() => saves.track('hero', [])).toThrow('another sort of value');
    const stop = expectPlayed(saves);
    stop();
    const state: any = {};
    const stopState = saves.track('state', state);
    state.bad = Symbol('bad');
    expect(stopState).toThrow('entries.state.bad');
    expect(() => saves.saveInMemory()).toThrow('entries.state.bad');
    delete state.bad;
    expectPlayed(saves);
  });
});
