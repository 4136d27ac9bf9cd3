import { SavedAsset, SavedObject } from 'savekit';
import { describe, expect, test } from 'vitest';
import { placed, thrownBy } from '../levels/support.ts';
import { classWith, define, Holder, release, SITUATIONS } from './releases.ts';

const itemsOf = (...names) => Object.fromEntries(names.map((name) => [name, { name, stats: { weight: 1 } }]));

/** A chest in the forest, a class whose default is the first item, and one that hides an item in a dictionary. */
const content = (items) => (project) => {
  project.defineAssets('res://items', items);
  class Guard extends Holder {
    override link = Object.values(items)[0];
  }
  class Safe {
    #content = null;
    saveToDict() {
      return { content: this.#content };
    }
    loadFromDict(_, { content }) {
      this.#content = content;
    }
    swap(next) {
      const old = this.#content;
      this.#content = next;
      return old;
    }
  }
  project.register(Guard, 'Guard');
  project.register(Safe, 'Safe');
  define(project, 'Weapon', { damage: 0, weight: 5 }, {}, Object);
  return [placed('Chest', Holder), placed('Guard', Guard)];
};

describe.each(SITUATIONS.slice(0, 4))('an asset that is held in %s', (_, { start, save, forest }) => {
  function patched(items, ...migrations) {
    const old = itemsOf('Axe', 'Bow');
    const { Axe, Bow } = old;
    const game = start(content(old)).go('forest');
    const safe = new (game.tree.project.classNamed('Safe')!.type)() as any;
    safe.swap(Axe);
    game.at('Chest').link = {
      list: [Axe, Bow, Axe],
      set: new Set([Axe, Bow]),
      map: new Map([
        [Axe, 1],
        [Bow, Axe],
      ]),
      safe,
    };
    game.saves.globals.best = Axe;
    const next = start(content(items), { migrations }).load(save(game));
    if (next.tree.currentScene!.name !== 'Forest') next.go('forest');
    const { list, set, map, safe: loaded } = next.at('Chest').link;
    return {
      list,
      set: [...set],
      map: [...map],
      single: [loaded.swap(null), next.saves.globals.best, next.at('Guard').link],
    };
  }

  test('is replaced everywhere', () => {
    const items = itemsOf('Bow', 'Hatchet');
    const { Bow, Hatchet } = items;
    const held = patched(items, (data) => data.replaceAsset('res://items/Axe', 'res://items/Hatchet'));
    expect(held).toEqual({
      list: [Hatchet, Bow, Hatchet],
      set: [Hatchet, Bow],
      map: [
        [Hatchet, 1],
        [Bow, Hatchet],
      ],
      single: [Hatchet, Hatchet, Hatchet],
    });
    expect(held.list[0]).toBe(Hatchet);
  });

  test('is removed everywhere, and is null to the next migration', () => {
    const items = itemsOf('Bow');
    const seen = [];
    const held = patched(
      items,
      (data) => data.removeAsset('res://items/Axe'),
      (data) => seen.push(data.globals.best, data.records('Guard')[0].props.link),
    );
    expect(held).toEqual({
      list: [items.Bow],
      set: [items.Bow],
      map: [[items.Bow, null]],
      single: [null, null, null],
    });
    expect(seen).toEqual([null, null]);
  });

  test('becomes an object of its own in each place', () => {
    const { list } = patched(itemsOf('Bow'), (data) =>
      data.replaceAsset('res://items/Axe', () => new SavedObject('Weapon', { damage: 3 })),
    );
    expect([{ ...list[0] }, list[0] === list[2]]).toEqual([{ damage: 3, weight: 5 }, false]);
  });

  test('swaps its path with another', () => {
    const items = itemsOf('Axe', 'Bow');
    const { list } = patched(items, (data) => {
      data.replaceAsset('res://items/Axe', 'res://items/Bow');
      data.replaceAsset('res://items/Bow', 'res://items/Axe');
    });
    expect(list.map(({ name }) => name)).toEqual(['Bow', 'Axe', 'Bow']);
  });

  test('is named with its holder if it is missing', () => {
    const error = thrownBy(() => patched(itemsOf('Axe')));
    expect(error.message).toContain(`assets "res://items/Bow" (at ${forest}/Chest.link.list[1])`);
  });
});

test('what lies in an asset goes with it', () => {
  const [old, items] = [itemsOf('Axe', 'Bow', 'Axes'), itemsOf('Hatchet', 'Axes')];
  const game = release(content(old));
  game.at('Hero').link = [old.Axe.stats, old.Bow.stats, old.Axes];
  const migration = (save) => {
    save.replaceAsset('res://items/Axe', 'res://items/Hatchet');
    save.removeAsset('res://items/Bow');
  };
  const { link } = release(content(items), { migrations: [migration] })
    .load(game.save())
    .at('Hero');
  expect([link.length, link[0] === items.Hatchet.stats, link[1] === items.Axes]).toEqual([2, true, true]);
});

test('a replacement that is neither a path nor a function is refused', () => {
  const migrations = [(save) => save.replaceAsset('res://a', new SavedAsset('res://b'))];
  expect(() => release(() => {}, { migrations }).load(release(() => {}).save())).toThrow(
    /replaced by another path/,
  );
});

test('missing-content names a holder of each class, scene and default', () => {
  const game = release((project) => {
    define(project, 'Gem', {}, {}, Object);
    define(project, 'Imp', {});
    project.defineScene('res://hut', { name: 'Hut', groups: ['saveable'] });
    const axe = project.defineAsset('res://axe', {});
    project.register(
      class extends Holder {
        override link = axe;
      },
      'Guard',
    );
  });
  const { project } = game.tree;
  const make = (name): any => new (project.classNamed(name)!.type)();
  game.at('Hero').link = [make('Gem')];
  for (const node of [make('Imp'), make('Guard'), project.instantiate('res://hut')])
    game.at('Hero').addChild(node).addToGroup('saveable');
  const next = release((patched) => patched.register(classWith({ link: null }), 'Guard'));
  expect(thrownBy(() => next.load(game.save())).message).toContain(
    'classes "Gem" (at /root/Hero.link[0]), "Imp" (at /root/Hero/Imp); scenes "res://hut" (at /root/Hero/Hut); ' +
      'assets "res://axe" (at /root/Hero/Guard.link).',
  );
});
