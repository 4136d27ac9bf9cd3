import { binaryFormat, checkpoint, jsonFormat, SavedAsset } from 'savekit';
import { Node, Project } from 'savekit/engine';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { failureOf, launch } from '../support/world.ts';
import { inEveryWay, startWith } from './ways.ts';

function defaults(project) {
  class Rules {
    lives = 3;
  }
  const SWORD = { id: 'sword', stats: { damage: 3 }, swing: () => 'whoosh' };
  const SHIELD = Object.freeze({ id: 'shield' });
  const UP = new Vector3(0, 1, 0);
  const TALLY = { kills: 0, seen: new Set(), old: 1 };
  const RULES = new Rules();
  class Subject extends Node {
    item = SWORD;
    gear = [SHIELD];
    up = UP;
    tally = TALLY;
    rules = RULES;
    held: unknown[] = [];
  }
  project.register(Rules, 'Rules');
  return { Subject, SWORD, SHIELD, UP, TALLY, RULES };
}

describe('a default that every instance shares', () => {
  inEveryWay('comes back as that object, wherever it is held', defaults, {
    play: (subject, { SWORD, SHIELD }) => subject.held.push(SWORD.stats, SHIELD),
    spoil: (subject) => Object.assign(subject, { item: null, gear: [], up: new Vector3() }),
    check({ item, gear, up, rules, held }, { SWORD, SHIELD, UP, RULES }) {
      const wanted = [SWORD, SHIELD, UP, RULES, SWORD.stats, SHIELD];
      [item, gear[0], up, rules, ...held].forEach((value, i) => expect(value).toBe(wanted[i]));
      expect(item.swing()).toBe('whoosh');
    },
  });

  inEveryWay('has what play changed in it', defaults, {
    play(subject, { TALLY, RULES, SWORD, UP }) {
      TALLY.seen.add('wolf').add(subject);
      delete TALLY.old;
      [TALLY.kills, RULES.lives, SWORD.owner, UP.x] = [2, 1, 'me', 5];
    },
    spoil(_, { TALLY, SWORD, UP }) {
      TALLY.seen.clear();
      [TALLY.kills, TALLY.old, SWORD.stats.damage, UP.x] = [9, 9, 9, 9];
    },
    check(subject, { TALLY, RULES, SWORD, UP }) {
      expect(subject.tally).toBe(TALLY);
      expect([TALLY.kills, 'old' in TALLY, TALLY.seen.has('wolf'), TALLY.seen.has(subject)]).toEqual([
        2,
        false,
        true,
        true,
      ]);
      expect([RULES.lives, SWORD.owner, SWORD.stats.damage, SWORD.swing(), UP.x]).toEqual([
        1,
        'me',
        3,
        'whoosh',
        5,
      ]);
    },
    // A branch leaves alone what it shares with the rest of the game.
    unless: /branch/,
  });

  test('is as it started in a new game', () => {
    const game = startWith(defaults);
    game.own.TALLY.kills = 4;
    game.saves.newGame('res://farm');
    expect([game.subject().tally === game.own.TALLY, game.own.TALLY.kills]).toEqual([true, 0]);
  });

  describe('when no instance is left', () => {
    const bereft = (options = {}) => {
      const game = startWith(defaults, options);
      game.subject().free();
      game.own.TALLY.kills = 4;
      return game;
    };

    test.each([jsonFormat(), binaryFormat()])('is still saved (%#)', (format) => {
      let bytes = bereft({ format }).save();
      for (const migrations of [[], [() => {}], [() => {}]]) {
        const game = startWith(defaults, { format, migrations });
        game.load(bytes);
        expect(new game.own.Subject().tally.kills).toBe(4);
        bytes = game.save();
      }
    });

    test('is put back by a load and by a new game', () => {
      const game = bereft();
      const bytes = game.save();
      game.own.TALLY.kills = 9;
      game.own.RULES.lives = 0;
      game.load(bytes);
      expect([game.own.TALLY.kills, game.own.RULES.lives]).toEqual([4, 3]);
      game.saves.newGame('res://farm');
      expect(game.own.TALLY.kills).toBe(0);
    });
  });

  test('is left alone if only untagged nodes have had it', () => {
    const INPUT: any = { keys: 0 };
    class Hud extends Node {
      input = INPUT;
    }
    const game = startWith((project) => (project.register(Hud, 'Hud'), defaults(project)));
    game.root.addChild(new Hud()).free();
    Object.assign(INPUT, { keys: 1, onKey() {} });
    game.load(game.save());
    expect(INPUT.keys).toBe(1);
  });

  const holding = (item: object) =>
    startWith(() => ({
      item,
      Subject: class extends Node {
        item = item;
      },
    }));

  test('has the values of a patch, but for those that play changed', () => {
    const old = holding({ id: 'sword', damage: 3, wear: 0, gone: 1, stats: { reach: 1 } });
    old.own.item.wear = 7;
    const game = holding({ id: 'sword', damage: 5, wear: 0, weight: 2, stats: { reach: 2 } });
    game.load(old.save());
    expect(game.subject().item).toBe(game.own.item);
    expect(game.own.item).toEqual({ id: 'sword', damage: 5, wear: 7, weight: 2, stats: { reach: 2 } });
  });

  test('that a patch has replaced with another is kept as it was', () => {
    const game = holding({ id: 'axe', stats: { reach: 2 } });
    game.load(holding({ id: 'sword', stats: { reach: 1 } }).save());
    expect([game.subject().item, game.own.item]).toEqual([
      { id: 'sword', stats: { reach: 1 } },
      { id: 'axe', stats: { reach: 2 } },
    ]);
  });
});

class Subject extends Node {
  held: any[] = [];
}

describe('a table of constants', () => {
  function table(project) {
    class Spell {
      cast = () => 1;
    }
    const Items = {
      Sword: { tags: ['sharp'], use() {} },
      'A/B': {},
      spells: new Map([['fire', new Spell()]]),
    };
    return { Subject, Items: project.defineAssets('res://items', Items) };
  }
  const entriesOf = (Items) => [
    Items.Sword,
    Items.Sword.tags,
    Items.Sword.use,
    Items['A/B'],
    Items.spells.get('fire'),
  ];

  inEveryWay('has a name for each object in it', table, {
    play: (subject, { Items }) => (subject.held = entriesOf(Items)),
    check: ({ held }, { Items }) => entriesOf(Items).forEach((entry, i) => expect(held[i]).toBe(entry)),
  });

  test('names them by their keys', () => {
    const { project, own } = startWith(table);
    expect(entriesOf(own.Items).map((entry) => project.pathOfAsset(entry))).toEqual(
      ['Sword', 'Sword/tags', 'Sword/use', 'A%2FB', 'spells/fire'].map((path) => `res://items/${path}`),
    );
  });

  test('can be renamed, and so can its entries', () => {
    const old = startWith(table);
    old.subject().held = [old.own.Items.Sword.tags, old.own.Items['A/B']];
    const Gear = { Blade: { tags: [] }, 'A/B': {} };
    const options = { formerly: ['res://items'], renamed: { Sword: 'Blade' } };
    const game = startWith((project) => ({
      Subject,
      Gear: project.defineAssets('res://gear', Gear, options),
    }));
    game.load(old.save());
    expect(game.subject().held[0]).toBe(Gear.Blade.tags);
    expect(game.subject().held[1]).toBe(Gear['A/B']);
    expect(failureOf(() => startWith(() => ({ Subject })).load(old.save())).missing?.assets).toContain(
      'res://items/Sword/tags',
    );
    expect(() => new Project('p').defineAssets('res://gear', Gear, { renamed: { Sword: 'Blad' } })).toThrow(
      'Blad',
    );
  });
});

describe('an object inside an asset', () => {
  function quest(project) {
    const QUEST = {
      steps: [
        { text: 'Plant', done: [] },
        { text: 'Harvest', done: [] },
      ],
    };
    return { Subject, QUEST: project.defineAsset('res://quest', QUEST) };
  }

  inEveryWay('comes back as itself, unless play has changed it', quest, {
    play(subject, { QUEST }) {
      subject.held = [...QUEST.steps];
      QUEST.steps[0].done.push('bean');
    },
    spoil: (_, { QUEST }) => (QUEST.steps[0].text = 'Dig'),
    check({ held }, { QUEST }) {
      expect(held[0]).toEqual({ text: 'Plant', done: ['bean'] });
      expect(held[1]).toBe(QUEST.steps[1]);
    },
  });

  test('loses what play has done to it since the save', () => {
    const game = startWith(quest);
    const [step] = (game.subject().held = [game.own.QUEST.steps[1]]);
    const bytes = game.save();
    step.done.push('bean');
    game.load(bytes);
    expect([game.subject().held[0] === step, step.done]).toEqual([true, []]);
  });

  test('is an asset to a migration', () => {
    const old = startWith(quest);
    old.subject().held = [old.own.QUEST.steps[1]];
    let seen: unknown;
    startWith(quest, { migrations: [(save) => (seen = save.records('Subject')[0].props.held[0])] }).load(
      old.save(),
    );
    expect(seen).toEqual(new SavedAsset('res://quest/steps/1'));
  });
});

describe('a frozen object', () => {
  function frozen(project) {
    class Coin {
      worth = 1;
    }
    project.register(Coin, 'Coin');
    const AXE = Object.freeze({ tags: Object.freeze(['heavy']), coin: Object.freeze(new Coin()) });
    return { Subject, AXE, BAG: Object.freeze({ items: [1] }), UP: Object.freeze(new Vector3(0, 1, 0)) };
  }

  inEveryWay('stays frozen, and is never copied within a process if it is so throughout', frozen, {
    play: (subject, { AXE, BAG, UP }) => (subject.held = [AXE, BAG, UP]),
    spoil: (_, { BAG }) => BAG.items.push(2),
    check({ held: [axe, bag, up] }, { AXE }, way) {
      expect([axe, bag.items, up.y]).toEqual([AXE, [1], 1]);
      expect([axe, axe.tags, axe.coin, bag, up, bag.items].map(Object.isFrozen)).toEqual([
        true,
        true,
        true,
        true,
        true,
        false,
      ]);
      if (way === 'a checkpoint' || way === 'a return') expect(axe).toBe(AXE);
    },
  });

  test('is the same in the globals and in a scene’s props, also after a new game', () => {
    const AXE = Object.freeze({ id: 'axe' });
    const project = new Project('frozen');
    project.register(Subject, 'Subject');
    project.defineScene('res://shed', { type: Subject, groups: ['saveable'], props: { held: [AXE] } });
    const { saves, at } = launch(project, { globals: { item: AXE } });
    saves.newGame('res://shed');
    checkpoint(saves).restore();
    expect(saves.globals.item).toBe(AXE);
    expect(at('Subject').held[0]).toBe(AXE);
  });
});
