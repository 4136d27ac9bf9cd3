import { memoryStorage, SaveManager } from 'savekit';
import { Node, Project, SceneTree, Signal } from 'savekit/engine';
import { assertLoadsFourWays, assertResumes } from 'savekit/testing';
import { describe, expect, test } from 'vitest';
import { failureOf, heroOf } from './support.ts';

class Pouch {
  coins = 0;
  changed = new Signal();
}

class Hero extends Node {
  gold = 0;
  items = [];
  held = null;
}

class Hud extends Node {
  _items = null;
  _ready() {
    this._items = this.getNode('../Hero').items;
  }
}

/** `boot` runs before the manager is made, and `late` between that and `newGame`. */
function farm({ boot = () => {}, late = () => {} }: any) {
  return async () => {
    const project = new Project('farm');
    project.register(Hero, 'Hero');
    project.register(Pouch, 'Pouch');
    project.defineScene('res://title', { name: 'Title' }, { menu: true });
    project.defineScene('res://farm', { name: 'Farm' });
    const tree = new SceneTree(project);
    const hero = tree.root.addChild(new Hero());
    hero.addToGroup('saveable');
    boot(hero, tree);
    const saves = new SaveManager(tree, { storage: memoryStorage() });
    await late(hero, saves);
    saves.newGame('res://farm');
    return saves;
  };
}

const showTitle = (_, { tree }) => (tree.changeScene('res://title'), tree.step(1));
const addHud = (type) => (_, tree) => (tree.root.addChild(new type()).name = 'Hud');

describe.each([
  ['at once', undefined],
  ['from a title screen', showTitle],
])('a new game that starts %s', (_, late) => {
  test('is noticed to leave a HUD with the old list', async () => {
    const game = farm({ boot: addHud(Hud), late });
    expect((await failureOf(assertResumes(game, { steps: 2 }))).message).toMatch(
      /^\/root\/Hud._items differs.*newGame alone does this too/s,
    );
    expect((await failureOf(assertLoadsFourWays(game))).findings).toMatchObject([
      { path: '/root/Hud._items', problem: expect.stringContaining('same object as /root/Hero.items') },
    ]);
  });

  test('is noticed to leave a closure with the old list', async () => {
    function boot(hero, tree) {
      const { items } = hero;
      tree.stepped.connect(() => items.length < 9 && items.push('egg'));
    }
    expect((await failureOf(assertResumes(farm({ boot, late }), { steps: 2 }))).message).toMatch(
      /^\/root\/Hero.items\[\d\] differs.*newGame alone/s,
    );
  });

  test('passes if afterLoad looks the list up again', async () => {
    class Mended extends Hud {
      afterLoad() {
        this._ready();
      }
    }
    const game = farm({ boot: addHud(Mended), late });
    await assertResumes(game, { steps: 2, play: (saves) => heroOf(saves).items.push('egg') });
    await assertLoadsFourWays(game);
  });
});

test('a listener that newGame drops is noticed', async () => {
  const boot = (hero) => {
    // As the key of a map it is no component, which would keep its listeners.
    const pouch = new Pouch();
    hero.items.push(new Map([[pouch, 1]]));
    pouch.changed.connect(() => {});
  };
  const game = farm({ boot });
  for (const helper of [assertResumes, assertLoadsFourWays])
    expect((await failureOf(helper(game))).message).toMatch(/^\/root\/Hero.items\[0\].*\.changed.*newGame/s);
});

test('a constant that newGame copies is noticed', async () => {
  const SWORD = { damage: 3 };
  const play = (saves) => (heroOf(saves).gold += heroOf(saves).held === SWORD ? 1 : 0);
  const boot = (hero) => (hero.held = SWORD);
  expect((await failureOf(assertResumes(farm({ boot }), { play }))).message).toMatch(
    /gold differs.*newGame alone/s,
  );
  const named = (hero, tree) => (hero.held = tree.project.defineAsset('res://sword', SWORD));
  await assertResumes(farm({ boot: named }), { play });
});

test('a starting value that is set after the manager was made is no finding', async () => {
  const play = (saves) => expect(heroOf(saves).gold).toBe(50);
  await assertResumes(farm({ late: (hero) => (hero.gold = 50) }), { steps: 2, play });
});
