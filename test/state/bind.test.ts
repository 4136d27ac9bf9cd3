import { describe, expect, test, vi } from 'vitest';
import { FRONTS } from './support.ts';

describe.each(FRONTS)('%s', (_, makeSaves) => {
  function boot(value: any, saves = makeSaves()) {
    const box = { value };
    const stop = saves.bind('box', { save: () => box.value, load: (loaded) => (box.value = loaded) });
    return { saves, box, stop };
  }

  test.each([0, 'text', undefined, null, [1, { a: 2 }], new Map([[1, 2]])])(
    '%o comes back, and newGame gives the first value',
    (value) => {
      const [first, second] = [boot('start'), boot('start')];
      first.box.value = value;
      second.saves.loadFromMemory(first.saves.saveInMemory());
      expect(second.box.value).toEqual(value);
      second.saves.newGame();
      expect(second.box.value).toBe('start');
    },
  );

  test('it gets new objects, so a store sees a change, and its start is safe from play', () => {
    const list = [1];
    const { saves, box } = boot({ list });
    list.push(2);
    saves.loadFromMemory(saves.saveInMemory());
    expect([box.value.list, box.value.list === list]).toEqual([[1, 2], false]);
    for (let game = 0; game < 2; game++) {
      saves.newGame();
      expect(box.value.list.splice(0)).toEqual([1]);
    }
  });

  test("a store's actions are left out", () => {
    const { saves, box } = boot({ coins: 1, earn() {} });
    saves.loadFromMemory(saves.saveInMemory());
    expect(box.value).toEqual({ coins: 1 });
    box.value.onDone = () => {};
    expect(() => saves.saveInMemory()).toThrow('entries.box.onDone is a function');
  });

  test('it shares objects with a tracked entry, also in a new game', () => {
    function game() {
      const saves = makeSaves();
      const world = { units: [{ hp: 1 }] };
      const { box } = boot({ selected: world.units[0] }, saves);
      saves.track('world', world);
      return { saves, world, box };
    }
    const [first, { saves, world, box }] = [game(), game()];
    first.world.units.push((first.box.value.selected = { hp: 2 }));
    saves.loadFromMemory(first.saves.saveInMemory());
    expect(box.value.selected).toBe(world.units[1]);
    saves.newGame();
    expect(box.value.selected).toBe(world.units[0]);
  });

  test('an old save gains the keys that a patch adds', () => {
    const old = boot({ stock: { wood: 0, clay: 0 } });
    old.box.value = { stock: { wood: 4 } };
    const patched = () => Object.freeze({ stock: Object.freeze({ wood: 0, clay: 0, iron: 1 }), day: 1 });
    const early = boot(patched());
    early.saves.loadFromMemory(old.saves.saveInMemory());
    const saves = makeSaves();
    saves.loadFromMemory(old.saves.saveInMemory());
    for (const { box } of [early, boot(patched(), saves)])
      expect(box.value).toEqual({ stock: { wood: 4, iron: 1 }, day: 1 });
  });

  test('a load that throws lets the others finish, and saving is refused until a load succeeds', () => {
    const saves = makeSaves();
    const load = vi.fn().mockImplementationOnce(() => {
      throw new Error('no');
    });
    saves.bind('bad', { save: () => 1, load });
    const { box } = boot(1, saves);
    const bytes = saves.saveInMemory();
    box.value = 2;
    expect(() => saves.loadFromMemory(bytes)).toThrow('in load of the entry "bad": no');
    expect(box.value).toBe(1);
    expect(() => saves.saveInMemory()).toThrow('Saving is refused');
    saves.loadFromMemory(bytes);
    expect(saves.saveInMemory()).toEqual(bytes);
  });

  test('signals surround a save and a load, and a save within a load is refused', () => {
    const saves = makeSaves();
    const events: string[] = [];
    for (const name of ['beforeSave', 'afterSave', 'beforeLoad', 'afterLoad'] as const)
      saves[name].connect(() => events.push(name));
    saves.bind('box', {
      save: () => 1,
      load: () => {
        events.push(`loading: ${saves.isLoading}`);
        expect(() => saves.saveInMemory()).toThrow(expect.objectContaining({ code: 'conflict' }));
      },
    });
    saves.loadFromMemory(saves.saveInMemory());
    expect(events).toEqual(['beforeSave', 'afterSave', 'beforeLoad', 'loading: true', 'afterLoad']);
  });
});
