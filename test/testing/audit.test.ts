import { memoryStorage, SaveManager } from 'savekit';
import { Node, Node3D, Signal } from 'savekit/engine';
import { assertLoadsFourWays, assertResumes, audit, AuditError } from 'savekit/testing';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { adventure, at, playThrough, travel } from './adventure.ts';
import { failureOf, gameOf, heroOf, Holder } from './support.ts';

const pathsOf = (saves, options?) => audit(saves, options).map(({ path }) => path);

/** A game that has left its start-up behind. */
function playing(Hero, options = {}) {
  const saves = gameOf(Hero, options)();
  saves.tree.step(0);
  return saves;
}

test('a sound game has no findings, and an audit leaves its saves as they were', () => {
  const saves = playThrough(adventure());
  const before = saves.saveSceneTreeInMemory();
  expect(audit(saves)).toEqual([]);
  expect(saves.saveSceneTreeInMemory()).toEqual(before);
});

test('a misspelt option and a wrong argument are refused', () => {
  expect(() => audit(adventure(), { skip: [] })).toThrow('"skip" is not an option');
  expect(() => audit(adventure().tree)).toThrow(/must be a SaveManager/);
});

describe('a forgotten tag', () => {
  class Chest extends Node3D {
    gold = 5;
    loot = { gems: ['ruby'] };
    opener = null;
    _sound = 0;
  }
  const withChest = (definition = {}, register = {}) =>
    gameOf(Holder, {
      setUp(tree, project) {
        project.register(Chest, 'Chest', register);
        const props = { gold: 9, position: [1, 2, 3] };
        project.defineScene('res://cave', {
          name: 'Cave',
          children: [{ type: Chest, props, ...definition }],
        });
        project.defineScene('res://town', { name: 'Town' });
        tree.changeScene('res://cave');
        tree.step(0);
      },
    });
  const chestOf = (saves) => at(saves, 'Cave/Chest');

  test.each([
    ['gold', (chest) => (chest.gold = 5)],
    ['loot', (chest) => chest.loot.gems.pop()],
    ['position', (chest) => chest.position.x++],
    ['rotation', (chest) => chest.rotation.y++],
  ])('is found by a change of %s, and each remedy works', (field, change) => {
    const auditAfterChange = (game, options?) => {
      const saves = game();
      change(chestOf(saves));
      return audit(saves, options);
    };
    expect(auditAfterChange(withChest())).toEqual([
      {
        path: '/root/Cave/Chest',
        problem: expect.stringContaining(`its ${field} has changed, but it is not in the group "saveable"`),
        remedy: expect.stringContaining('Add it to the group'),
      },
    ]);
    expect(auditAfterChange(withChest({ groups: ['saveable'] }))).toEqual([]);
    expect(auditAfterChange(withChest({}, { never: [field] }))).toEqual([]);
    for (const rule of ['Chest', '/root/Cave', '/root/Cave/Chest', `Chest.${field}`])
      expect(auditAfterChange(withChest(), { ignore: [rule] })).toEqual([]);
    expect(auditAfterChange(withChest(), { ignore: ['Chest.opener'] })).toHaveLength(1);
  });

  test("is not seen in a scene's props, a look-up, an unsaved field, plain scenery or another manager's node", () => {
    const saves = withChest()();
    Object.assign(chestOf(saves), { opener: heroOf(saves), _sound: 1 });
    saves.tree.root.addChild(new Node3D()).position.x++;
    new SaveManager(saves.tree, { group: 'profile', world: false, storage: memoryStorage() });
    Object.assign(saves.tree.root.addChild(new Chest()), { gold: 0 }).addToGroup('profile');
    expect(audit(saves)).toEqual([]);
  });

  test('fails both helpers, also in a level that has been left since', async () => {
    const loot = (saves) => void (chestOf(saves).gold = 0);
    const play = (saves, step) => step === 0 && (loot(saves), saves.tree.changeScene('res://town'));
    for (const outcome of [
      () => assertLoadsFourWays(withChest(), { arrange: loot }),
      () => assertResumes(withChest(), { play, steps: 2 }),
    ]) {
      const error = await failureOf(outcome());
      expect(error).toBeInstanceOf(AuditError);
      expect(error.findings).toMatchObject([{ path: '/root/Cave/Chest' }]);
    }
    await assertLoadsFourWays(withChest(), { arrange: loot, ignore: ['Chest'] });
    await assertResumes(withChest(), { play, steps: 2, ignore: ['Chest'] });
  });

  test('fails no helper if each step works the field out anew, and both if a new game has it changed', async () => {
    class Lamp extends Node {
      isLit = false;
      _process() {
        this.isLit = this.getNode('../Hero').value === 'night';
      }
    }
    const withLamp = (isLit) =>
      gameOf(Holder, {
        setUp(tree, project) {
          project.register(Lamp, 'Lamp');
          tree.root.addChild(new Lamp()).isLit = isLit;
        },
      });
    const play = (saves) => (heroOf(saves).value = 'night');
    const arrange = (saves) => (play(saves), saves.tree.step(1));
    await assertResumes(withLamp(false), { play, steps: 2 });
    await assertLoadsFourWays(withLamp(false), { arrange });
    await expect(assertResumes(withLamp(true), { play, steps: 2 })).rejects.toThrow(AuditError);
    await expect(assertLoadsFourWays(withLamp(true), { arrange })).rejects.toThrow(AuditError);
  });

  test('on the root of a scene that play spawns is found', () => {
    const saves = withChest({ groups: ['saveable'] })();
    saves.tree.step(0);
    const cave = heroOf(saves).addChild(saves.tree.project.instantiate('res://cave'));
    expect(pathsOf(saves)).toEqual(['/root/Hero/Cave']);
    cave.addToGroup('saveable');
    travel(saves, 'res://town');
    travel(saves, 'res://cave');
    expect(audit(saves)).toEqual([]);
  });
});

describe('a constant with no name', () => {
  test('is found once if it is frozen, and naming it is the remedy', () => {
    const AXE = Object.freeze({ edge: Object.freeze({ damage: 3 }) });
    const saves = playing(Holder);
    heroOf(saves).value = new Map([['hand', [AXE]]]);
    expect(pathsOf(saves)).toEqual(['/root/Hero.value.get("hand")[0]']);
    saves.tree.project.defineAsset('res://axe', AXE);
    expect(audit(saves)).toEqual([]);
  });

  test('is known to the helpers for sure, frozen or not', async () => {
    const AXE = { damage: 3 };
    const TARGET = new Vector3();
    const arrange = (saves) =>
      Object.assign(heroOf(saves), { value: AXE, other: [Object.freeze({}), TARGET] });
    const play = (saves, step) => step === 0 && arrange(saves);
    const game = gameOf(Holder);
    for (const outcome of [() => assertLoadsFourWays(game, { arrange }), () => assertResumes(game, { play })])
      expect((await failureOf(outcome())).findings).toMatchObject([{ path: '/root/Hero.value' }]);
  });
});

describe('a function that play has connected', () => {
  class Lever extends Node {
    pulled = new Signal();
    constructor() {
      super();
      this.pulled.connect(() => {});
    }
    _ready() {
      this.pulled.connect(() => {});
    }
  }

  test.each([
    ['with no owner', (hero) => hero.pulled.connect(() => {}), '/root/Hero.pulled'],
    [
      'with a saved owner',
      (hero) => hero.treeExiting.connect(() => {}, { owner: hero }),
      '/root/Hero.treeExiting',
    ],
    ['to the tree', (hero) => hero.getTree().stepped.connect(() => {}, { owner: hero }), 'tree.stepped'],
    [
      'to a node that it has just made',
      (hero) => {
        const lever = new Lever();
        lever.pulled.connect(() => {});
        hero.addChild(lever).addToGroup('saveable');
      },
      '/root/Hero/Hero.pulled',
    ],
  ])('%s is found', (_, connect, path) => {
    const saves = playing(Lever);
    connect(heroOf(saves));
    expect(audit(saves)).toMatchObject([{ path, problem: expect.stringContaining('a restart loses') }]);
  });

  test('is no finding if start-up code made it, it is spent, or its owner is unsaved', () => {
    const saves = playing(Lever);
    const hero = heroOf(saves);
    hero.addChild(new Lever()).addToGroup('saveable');
    hero.pulled.connect(() => {}, { owner: hero.addChild(new Node()) });
    hero.pulled.connect(() => {}, { once: true });
    hero.pulled.emit();
    saves.tree.stepped.connect(() => {});
    expect(audit(saves)).toEqual([]);
  });

  test('fails assertLoadsFourWays, unless afterLoad makes it again', async () => {
    class Mended extends Lever {
      afterLoad() {
        this.pulled.connect(() => {});
      }
    }
    const arrange = (saves) => (saves.tree.step(0), heroOf(saves).pulled.connect(() => {}));
    await expect(assertLoadsFourWays(gameOf(Lever), { arrange })).rejects.toThrow(
      /^\/root\/Hero.pulled: Play/,
    );
    await assertLoadsFourWays(gameOf(Mended), { arrange });
  });
});

describe('a property that a load would lose', () => {
  const statsOf = () => ({
    strength: 1,
    get damage() {
      return this.strength * 2;
    },
  });

  test('is found as a getter of a plain object that play has made', () => {
    class Guard extends Node3D {
      stats = statsOf();
    }
    const saves = playing(Guard);
    expect(pathsOf(saves)).toEqual([]);
    heroOf(saves).stats = statsOf();
    expect(pathsOf(saves)).toEqual(['/root/Hero.stats.damage']);
    expect(pathsOf(saves, { ignore: ['damage'] })).toEqual([]);
  });

  test('is not found where a load keeps the object', () => {
    const shared = statsOf();
    class Guard extends Node3D {
      stats = shared;
    }
    const saves = playing(Guard);
    const tracked = { stats: statsOf() };
    saves.track('tracked', tracked);
    expect(audit(saves)).toEqual([]);
    shared.strength = 2;
    saves.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
    heroOf(saves).stats.strength = tracked.stats.strength = 5;
    expect([heroOf(saves).stats.damage, tracked.stats.damage]).toEqual([10, 10]);
  });
});

describe('a getter that a load would change', () => {
  class Mage extends Node3D {
    level = 1;
    _hp = 5;
    #mana = 5;
    get hp() {
      return this._hp;
    }
    get mana() {
      return this.#mana;
    }
    get power() {
      return this.level * 2 + this.position.x;
    }
    get home() {
      return `${this.name} ${this.getChildCount()}`;
    }
    get broken() {
      throw new Error('Not now.');
    }
    cast() {
      this.level++;
      this.position.x++;
      this._hp--;
      this.#mana--;
    }
  }

  test('is found, and those that follow from saved fields or the tree are not', () => {
    const saves = playing(Mage);
    expect(audit(saves)).toEqual([]);
    heroOf(saves).cast();
    expect(pathsOf(saves)).toEqual(['/root/Hero.hp', '/root/Hero.mana']);
    expect(pathsOf(saves, { ignore: ['Hero.hp'] })).toEqual(['/root/Hero.mana']);
  });

  test('is mended by also, and by a setter', () => {
    class Mended extends Mage {
      #mana = 0;
      override get mana() {
        return this.#mana;
      }
      override set mana(mana) {
        this.#mana = mana;
      }
    }
    const saves = playing(Mended, { register: { also: ['_hp'] } });
    Object.assign(heroOf(saves), { mana: 1 }).cast();
    expect(audit(saves)).toEqual([]);
  });

  test('fails assertLoadsFourWays, unless start-up code gives it its value', async () => {
    class Ready extends Mage {
      _ready() {
        this._hp = 9;
      }
    }
    const arrange = (saves) => heroOf(saves).cast();
    await expect(assertLoadsFourWays(gameOf(Mage), { arrange })).rejects.toThrow(
      /Hero.hp: This getter gives 4/,
    );
    await assertLoadsFourWays(gameOf(Ready));
  });
});

test('a scene that the player has yet to reach is found to be unsaveable', () => {
  const saves = playing(Holder);
  const { project } = saves.tree;
  project.defineScene('res://bat', { type: class Bat extends Node {}, groups: ['saveable'] });
  project.defineScene('res://cave', {
    children: [{ scene: 'res://bat' }, { name: 'Rat', type: class extends Node {}, groups: ['saveable'] }],
  });
  project.defineScene('res://typo', { props: { nothing: 1 } });
  expect(pathsOf(saves)).toEqual(['res://bat', 'res://cave#Rat', 'res://typo']);
});
