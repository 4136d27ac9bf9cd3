import { checkpoint } from 'savekit/state';
import { describe, expect, test } from 'vitest';
import { bytesOf, FRONTS, plainSaves, textOf, treeSaves } from './support.ts';

describe.each(FRONTS)('%s', (_, makeSaves) => {
  function boot<T extends object>(state: T, options?) {
    const saves = makeSaves(options);
    const stop = saves.track('state', state);
    return {
      saves,
      state,
      stop,
      save: () => saves.saveInMemory(),
      load: (bytes) => saves.loadFromMemory(bytes),
    };
  }

  test('every kind of collection is loaded into the very object, in a restart and a quickload', () => {
    const start = () => ({
      hero: { hp: 10, bag: ['rope'] },
      seen: new Set<unknown>([{ id: 1 }]),
      towns: new Map([['Ash', { size: 1 }]]),
      heights: new Uint8Array(3),
      born: new Date(0),
    });
    const partsOf = ({ hero, seen, towns, heights, born }) => [
      hero,
      hero.bag,
      seen,
      [...seen][0],
      towns,
      towns.get('Ash'),
      heights,
      born,
    ];
    const [first, second] = [boot(start()), boot(start())];
    const { state } = first;
    state.hero.hp = 3;
    state.hero.bag.push('key');
    state.seen.add('cave');
    state.towns.set('Elm', { size: 2 }).get('Ash')!.size = 5;
    state.heights[1] = 9;
    state.born.setTime(77);
    const [bytes, wanted] = [first.save(), structuredClone(state)];
    const held = [first, second].map((game) => partsOf(game.state));
    Object.assign(state, start(), { extra: 1 });
    for (const [i, game] of [first, second].entries()) {
      game.load(bytes);
      expect(game.state).toEqual(wanted);
      partsOf(game.state).forEach((part, at) => expect(part).toBe(held[i][at]));
    }
  });

  test("an object never gets another's state", () => {
    const game = () => {
      const [FISTS, SWORD] = [{ damage: 1 }, { damage: 9 }];
      return { ...boot({ weapon: FISTS }), FISTS, SWORD };
    };
    const [first, second] = [game(), game()];
    const unarmed = first.save();
    first.state.weapon = first.SWORD;
    second.load(first.save());
    expect([second.state.weapon, second.FISTS]).toEqual([{ damage: 9 }, { damage: 1 }]);
    first.load(unarmed);
    expect([first.state.weapon === first.FISTS, first.SWORD]).toEqual([true, { damage: 9 }]);
  });

  test('nor does one that a patch puts where the start had none', () => {
    const old = boot({ weapon: null as unknown });
    old.state.weapon = { damage: 9 };
    const FISTS = { damage: 1 };
    const patched = boot({ weapon: FISTS });
    patched.load(old.save());
    expect([patched.state.weapon, FISTS]).toEqual([{ damage: 9 }, { damage: 1 }]);
  });

  test('objects that play has moved are known again, also out of a holder that is gone', () => {
    const start = () => ({
      wolves: [{ n: 0 }, { n: 1 }, { n: 2 }],
      chest: { 'a/b%': { gem: 1 } } as any,
      hand: null,
    });
    const [first, second] = [boot(start()), boot(start())];
    first.state.wolves.shift();
    first.state.wolves.reverse().push({ n: 3 });
    first.state.hand = first.state.chest['a/b%'];
    first.state.chest = null;
    const [[dead, one, two], gem] = [second.state.wolves, second.state.chest['a/b%']];
    second.load(first.save());
    const { wolves, hand } = second.state;
    expect([wolves[0] === two, wolves[1] === one, wolves[2], dead, hand === gem]).toEqual([
      true,
      true,
      { n: 3 },
      { n: 0 },
      true,
    ]);
    expect(second.save()).toEqual(first.save());
  });

  test('the order of keys comes back', () => {
    const [first, second] = [boot<any>({ a: 1, b: 2, c: 3 }), boot<any>({ a: 1, b: 2, c: 3 })];
    delete first.state.a;
    first.state.a = 4;
    second.load(first.save());
    expect(Object.entries(second.state)).toEqual([
      ['b', 2],
      ['c', 3],
      ['a', 4],
    ]);
  });

  test('methods, computed values and keys in never are left alone', () => {
    const start = () => ({
      score: 0,
      sound: new WeakMap(),
      inner: { tick() {} },
      get double() {
        return this.score * 2;
      },
      add() {
        this.score++;
      },
    });
    const [first, second] = [start(), start()].map((state) => {
      const saves = makeSaves();
      saves.track('game', state, { never: ['sound'] });
      return { saves, state };
    });
    first.state.add();
    second.saves.loadFromMemory(first.saves.saveInMemory());
    second.state.add();
    expect([second.state.double, second.state.sound, second.state.inner.tick]).toEqual([
      4,
      expect.any(WeakMap),
      expect.any(Function),
    ]);
    first.state.add = () => {};
    expect(() => first.saves.saveInMemory()).toThrow(/entries\.game\.add is a function/);
  });

  test('the tracked object needs no registered class, but what it holds does', () => {
    class Door {}
    class Game {
      score = 0;
      _cache = 'mine';
      door: unknown = null;
    }
    const [first, second] = [boot(new Game()), boot(new Game())];
    Object.assign(first.state, { score: 4, _cache: 'theirs' });
    second.load(first.save());
    expect(second.state).toEqual({ score: 4, _cache: 'mine', door: null });
    expect(() => boot(Object.assign(new Game(), { door: new Door() }))).toThrow(
      /entries\.state\.door is a Door/,
    );
  });

  test('a frozen constant stays itself, and frozen data that differs does not', () => {
    const RULES = Object.freeze({ speed: 2 });
    const game = (seed) => boot({ rules: RULES, map: Object.freeze({ seed }) });
    const second = game(2);
    second.load(game(1).save());
    expect([second.state.rules === RULES, second.state.map]).toEqual([true, { seed: 1 }]);
  });

  test('an old save gains the keys that a patch adds, and not those that play deleted or chance made', () => {
    const old = boot<any>({ stock: { wood: 0, clay: 1 }, byId: { k3f: {}, x9a: {} }, grid: { '0,0': 1 } });
    old.state.stock.wood = 5;
    delete old.state.stock.clay;
    const { state, load } = boot<any>({
      stock: { wood: 0, iron: 2, clay: 1 },
      byId: { p0q: {} },
      grid: { '0,0': 1, '0,1': 1 },
      pets: ['cat'],
    });
    state.stock.iron = 99;
    state.pets.push('dog');
    load(old.save());
    expect(state).toEqual({
      stock: { wood: 5, iron: 2 },
      byId: { k3f: {}, x9a: {} },
      grid: { '0,0': 1 },
      pets: ['cat'],
    });
  });

  test('sharing and cycles work across entries, in whatever order they are declared', () => {
    function game(order: string[]) {
      const saves = makeSaves();
      const bank = { vault: { gold: 0 } };
      const parts: any = { hero: { bank, friend: null }, town: { bank, guests: [] } };
      for (const name of order) saves.track(name, parts[name]);
      return { saves, bank, vault: bank.vault, ...parts };
    }
    const [first, second] = [game(['hero', 'town']), game(['town', 'hero'])];
    first.vault.gold = 8;
    first.town.guests.push((first.hero.friend = { likes: first.town }));
    second.saves.loadFromMemory(first.saves.saveInMemory());
    expect([second.vault.gold, second.hero.bank === second.bank, second.town.bank === second.bank]).toEqual([
      8,
      true,
      true,
    ]);
    expect(second.town.guests[0]).toBe(second.hero.friend);
    expect(second.hero.friend.likes).toBe(second.town);
  });

  test('an entry that the save lacks goes back to its start, as after a restart', () => {
    const { saves, save, load } = boot({});
    const before = save();
    const quest = { step: 0 };
    saves.track('quest', quest);
    quest.step = 3;
    load(before);
    expect(quest.step).toBe(0);
  });

  test('newGame puts every object back where and as it was, and begins a playthrough', async () => {
    const hero = { hp: 10 };
    const { saves, state } = boot<any>({ party: [hero] });
    state.party = [{ hp: 1 }];
    hero.hp = 0;
    const before = await saves.saveGame('a');
    saves.newGame();
    expect([state.party.length, state.party[0] === hero, hero.hp]).toEqual([1, true, 10]);
    expect((await saves.saveGame('b')).playthrough).not.toBe(before.playthrough);
    hero.hp = 7;
    saves.markStart();
    hero.hp = 0;
    saves.newGame();
    expect(hero.hp).toBe(7);
  });

  test('a checkpoint restores entries', () => {
    const { saves, state } = boot({ items: [1] });
    const point = checkpoint(saves);
    state.items.push(2);
    point.restore();
    expect(state.items).toEqual([1]);
  });

  test('a migration edits entries, and moved objects are still known', () => {
    const old = boot<any>({ coins: 3, list: [{ n: 0 }, { n: 1 }] });
    old.state.list.shift();
    const migrate = ({ entries }) => {
      entries.state = { gold: entries.state.coins * 10, list: entries.state.list };
      entries.note = 'hello';
    };
    const { saves, state, load } = boot<any>(
      { gold: 0, list: [{ n: 0 }, { n: 1 }] },
      { migrations: [migrate] },
    );
    const one = state.list[1];
    load(old.save());
    expect([state, state.list[0] === one]).toEqual([{ gold: 30, list: [{ n: 1 }] }, true]);
    let note = '';
    saves.bind('note', { save: () => note, load: (text) => (note = text) });
    expect(note).toBe('hello');
  });

  test('a save of another sort of value is refused before anything changes', () => {
    const { saves, state, load } = boot({ hp: 1 });
    saves.beforeLoad.connect(() => state.hp++);
    expect(() => load(boot([1]).save())).toThrow(/"state" was saved as another sort of value.*migration/);
    expect(state.hp).toBe(1);
  });

  test('mistakes are named', () => {
    const { saves } = boot({});
    expect(() => saves.track('state', {})).toThrow('"state" is declared already');
    expect(() => saves.track('', {})).toThrow('must be text');
    expect(() => saves.track('n', 1 as any)).toThrow('Use bind');
    expect(() => saves.track('n', Object.freeze({}))).toThrow('Use bind');
    expect(() => saves.bind('n', {} as any)).toThrow('save and load');
    expect(() => saves.bind('n', { save: async () => 1, load() {} })).toThrow('cannot be async');
  });

  test('a chain of any depth is tracked', () => {
    const chain = () => Array.from({ length: 30_000 }).reduce<any>((next) => ({ next }), { end: 0 });
    const endOf = (link) => {
      while (link.next) link = link.next;
      return link;
    };
    const [first, second] = [boot(chain()), boot(chain())];
    const end = endOf(second.state);
    endOf(first.state).end = 1;
    second.load(first.save());
    expect(end.end).toBe(1);
  });
});

test('a player can read and edit an entry in a JSON save', () => {
  const saves = plainSaves();
  const state = { hero: { hp: 10, bag: ['rope'] } };
  const { hero } = state;
  saves.track('state', state);
  const text = textOf(saves.saveInMemory());
  expect(text).toContain('"entries": {"state":{"hero":{"hp":10,"bag":["rope"]}}}');
  const reformatted = JSON.stringify(JSON.parse(text), null, 2);
  expect(saves.loadFromMemory(bytesOf(reformatted)).edited).toBe(false);
  expect(saves.loadFromMemory(bytesOf(text.replace('"hp":10', '"hp":99'))).edited).toBe(true);
  expect(hero.hp).toBe(99);
  const broken = text.replace(/"starts": \{"state":"/, '$&x');
  expect(() => saves.loadFromMemory(bytesOf(broken))).toThrow(expect.objectContaining({ code: 'corrupt' }));
  expect(() => saves.saveInMemory()).not.toThrow();
});

test('a game that moves to the engine keeps its saves, and a save of a tree needs a manager', () => {
  const [plain, manager] = [plainSaves(), treeSaves()];
  const state = { hp: 1 };
  plain.track('state', { hp: 5 });
  manager.track('state', state);
  manager.loadFromMemory(plain.saveInMemory());
  expect(state.hp).toBe(5);
  expect(() => plain.loadFromMemory(manager.saveInMemory())).toThrow('Load it with a SaveManager');
});
