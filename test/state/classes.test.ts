import { describe, expect, test } from 'vitest';
import { FRONTS } from './support.ts';

describe.each(FRONTS)('with %s', (_, makeSaves) => {
  describe('a tracked object whose class is not listed', () => {
    class Purse {
      #gold = 0;
      #limit = 10;
      #bag = [{ name: 'map' }];
      changes = 0;
      get gold() {
        return this.#gold;
      }
      set gold(gold) {
        this.#gold = Math.min(gold, this.#limit);
        this.changes++;
      }
      get limit() {
        return this.#limit;
      }
      set limit(limit) {
        this.#limit = limit;
      }
      get bag() {
        return this.#bag;
      }
      set bag(bag) {
        this.#bag = bag;
      }
    }
    class World extends Purse {}
    function game(never: string[] = []) {
      const [saves, world] = [makeSaves(), new World()];
      saves.track('world', world, { never });
      return { saves, world };
    }

    test('keeps its getter and setter pairs, also where one limits another', () => {
      const [a, b] = [game(), game()];
      const [map] = b.world.bag;
      Object.assign(a.world, { limit: 100, gold: 70, bag: [{ name: 'rope' }, ...a.world.bag] });
      b.saves.loadFromMemory(a.saves.saveInMemory());
      expect([b.world.gold, b.world.limit, b.world.changes]).toEqual([70, 100, 1]);
      expect(b.world.bag).toEqual([{ name: 'rope' }, { name: 'map' }]);
      expect(b.world.bag[1]).toBe(map);
      expect(Object.keys(b.world)).toEqual(['changes']);
      b.saves.newGame();
      expect([b.world.gold, b.world.limit, b.world.changes, b.world.bag]).toEqual([0, 10, 0, [map]]);
    });

    test('leaves a pair in never alone, and starts one that the save lacks as in a new game', () => {
      const [a, b, c] = [game(['gold']), game(['gold']), game()];
      a.world.gold = 1;
      b.world.gold = c.world.gold = 2;
      for (const { saves } of [b, c]) saves.loadFromMemory(a.saves.saveInMemory());
      expect([b.world.gold, c.world.gold]).toEqual([2, 0]);
    });

    test('is refused if no field shows its state', () => {
      class Counter {
        #count = 0;
        next() {
          return this.#count++;
        }
      }
      class Diary {
        day = 0;
        saveToDict() {
          return {};
        }
      }
      for (const object of [new Counter(), new Diary()])
        expect(() => makeSaves().track('it', object)).toThrow('do not show its state');
    });
  });

  describe('a getter and setter pair on a class that has no spare instance', () => {
    class Beast {
      #hp = 0;
      species: { hp: number };
      constructor(species = { hp: 5 }) {
        this.species = species;
        this.hp = species.hp;
      }
      get hp() {
        return this.#hp;
      }
      set hp(hp) {
        this.#hp = hp;
      }
    }
    class Bat extends Beast {
      constructor(hp: number) {
        super();
        this.hp = hp;
      }
    }

    test.each([
      ['dispose', { type: Beast, dispose() {} }, () => new Beast()],
      ['create', { type: Beast, create: ({ species }) => new Beast({ hp: species.hp }) }, () => new Beast()],
      ['dispose, and an argument that goes to the setter', { type: Bat, dispose() {} }, () => new Bat(2)],
    ])('is saved with %s', (_option, options, spawn) => {
      const [a, b] = [0, 1].map(() => {
        const [saves, beasts] = [makeSaves({ classes: { Beast: options } }), [] as Beast[]];
        saves.track('beasts', beasts);
        return { saves, beasts };
      });
      a.beasts.push(Object.assign(spawn(), { hp: 3 }));
      b.saves.loadFromMemory(a.saves.saveInMemory());
      expect(b.beasts.map(({ hp }) => hp)).toEqual([3]);
    });
  });

  describe('afterLoad', () => {
    function game({ hasPet = false, tracks = true } = {}) {
      const calls: string[] = [];
      class Enemy {
        name = '';
        afterLoad() {
          calls.push(`${this.name} of ${world.enemies.length}`);
        }
      }
      const named = (name: string) => Object.assign(new Enemy(), { name });
      class World {
        enemies = [named('bat'), named('rat')];
        afterLoad() {
          calls.push('world');
        }
      }
      const [saves, world] = [makeSaves({ classes: { Enemy } }), new World()];
      if (hasPet) Object.assign(world, { pet: named('pet') });
      const track = () => saves.track('world', world);
      if (tracks) track();
      return { saves, world, calls, track };
    }

    test('runs once for each object after newGame, as after a load, and for the tracked one last', () => {
      const { saves, world, calls } = game();
      expect(calls).toEqual([]);
      saves.loadFromMemory(saves.saveInMemory());
      expect(calls.splice(0)).toEqual(['rat of 2', 'bat of 2', 'world']);
      world.enemies.pop();
      saves.newGame();
      expect(calls).toEqual(['rat of 2', 'bat of 2', 'world']);
    });

    test('runs for what a patch has added, and not for what the save lacks', () => {
      const [a, b] = [game(), game({ hasPet: true })];
      a.world.enemies.pop();
      b.saves.loadFromMemory(a.saves.saveInMemory());
      expect(b.calls).toEqual(['bat of 1', 'pet of 1', 'world']);
    });

    test('runs when an entry is declared after the load', () => {
      const [a, b] = [game(), game({ tracks: false })];
      b.saves.loadFromMemory(a.saves.saveInMemory());
      b.track();
      expect(b.calls).toEqual(['rat of 2', 'bat of 2', 'world']);
    });
  });
});
