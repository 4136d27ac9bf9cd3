import { type Migration, SavedObject } from 'savekit';
import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { FRONTS, treeSaves } from '../state/support.ts';

class Gem {
  carats = 1;
}
class Purse {
  coins = 3;
  keys = 1;
  gems = [new Gem()];
}
class Safe {
  #code = 7;
  saveToDict() {
    return { code: this.#code };
  }
  loadFromDict(_, { code }) {
    this.#code = code;
  }
}

describe.each(FRONTS)('a migration and the fields of a record, with %s', (_, makeSaves) => {
  function patched(migration: Migration) {
    const classes = { Gem, Purse, Safe };
    const [old, saves] = [makeSaves({ classes }), makeSaves({ classes, migrations: [migration] })];
    const purse = new Purse();
    old.track('purse', Object.assign(new Purse(), { coins: 4 }));
    old.track('safe', new Safe());
    saves.track('purse', purse);
    return { purse, load: () => saves.loadFromMemory(old.saveInMemory()) };
  }

  test('a change in props is loaded', () => {
    const { purse, load } = patched(({ entries }) => {
      expect(entries.purse).toBeInstanceOf(SavedObject);
      entries.purse.props.coins *= 100;
      entries.purse.props.gems.push(new SavedObject('Gem', { carats: 9 }));
    });
    load();
    expect([purse.coins, purse.gems.map(({ carats }) => carats)]).toEqual([400, [1, 9]]);
  });

  test.each<[string, string, Migration]>([
    ['a change', 'props.coins', ({ entries }) => (entries.purse.coins *= 100)],
    ['a new field', 'props.owner', ({ entries }) => (entries.purse.owner = 'Ann')],
    ['a test', 'props.coins', ({ entries }) => entries.purse.coins && (entries.purse.props.coins = 0)],
    ['a read further in', 'props.carats', ({ entries }) => entries.purse.props.gems[0].carats],
    ['a field with the name of a member', 'props.keys', ({ entries }) => (entries.purse.keys = 2)],
    ['a field that only a node has', 'props.name', ({ entries }) => (entries.purse.name = 'Mine')],
    ['a key of a dictionary', 'dict.code', ({ entries }) => entries.safe.code++],
    [
      'a field of a new object',
      'props.carats',
      ({ entries }) => entries.purse.props.gems.push(Object.assign(new SavedObject('Gem'), { carats: 2 })),
    ],
  ])('%s on the record itself fails the load, and names %s', (_name, path, migration) => {
    const { purse, load } = patched(migration);
    expect(load).toThrow(
      expect.objectContaining({ code: 'hook-failed', message: expect.stringContaining(`Use .${path},`) }),
    );
    expect(purse).toEqual(new Purse());
  });
});

test.each(['health', 'id'])('%s on the record of a node fails the load', (key) => {
  class Wolf extends Node {
    health = 5;
  }
  const classes = { Wolf };
  const old = treeSaves({ classes });
  old.tree.root.addChild(new Wolf()).addToGroup('saveable');
  const saves = treeSaves({ classes, migrations: [(save) => (save.records(Wolf)[0][key] = 50)] });
  expect(() => saves.loadFromMemory(old.saveInMemory())).toThrow(`Use .props.${key},`);
});
