import { readFileSync } from 'node:fs';
import { binaryFormat, jsonFormat, memoryStorage, registerMove } from 'savekit';
import { Node, Node3D, Project } from 'savekit/engine';
import { audit } from 'savekit/testing';
import { describe, expect, test } from 'vitest';
import { Game, placed, spawn, thrownBy } from '../levels/support.ts';
import { build, playFirstRelease, SAVES_OF_VERSION_1, savedAs, VISITS } from './moving-game.ts';

const engine = { Node, Node3D, Project, registerMove };
const start = (isPatched, options = {}) => {
  const { project, addHero } = build(engine, isPatched);
  return new Game(project, addHero, options);
};

/** Checks that the patched game gets to the same place by every road. */
function afterPatch(bytes, check, options = {}) {
  const load = (save) => {
    const game = start(true, options);
    const { leftOver, unresolved } = game.saves.loadSceneTreeFromMemory(save);
    expect([leftOver, unresolved]).toEqual([[], []]);
    return game;
  };
  check(load(bytes));
  check(load(load(bytes).save()));
  check(load(load(bytes).go('village', 'forest', 'town').save()));
  check(load(bytes).go('forest').load(bytes));
  check(load(bytes).go('village').load(bytes));
}

const hero = (game) => game.at('/root/Hero');
const CAMP = ['Rock', 'Mira', 'Tent'];

const EXPECTED = {
  'changed her'(game) {
    expect(game.go('village').names()).toEqual(['Fern', 'Well']);
    const mira = game.go('forest').at('Camp/Mira');
    expect(game.names('Camp')).toEqual(CAMP);
    expect([mira.trust, mira.mood, mira.position.toArray()]).toEqual([7, 'wary', [5, 0, 5]]);
    expect(game.names('Camp/Mira')).toEqual(['Hat', 'Sprite', 'Pet', 'Gift']);
    expect([game.at('Camp/Mira/Hat').trust, game.at('Camp/Mira/Pet').trust, mira.readies]).toEqual([3, 2, 1]);
    expect(mira.sprite).toBe(game.at('Camp/Mira/Sprite'));
  },
  'tied her to others'(game) {
    const well = game.go('village').at('Well');
    expect(well.link).toBe(hero(game).link);
    expect([well.trust, well.link.link]).toEqual([4, well]);
    const mira = game.go('forest').at('Camp/Mira');
    expect(game.names('Camp')).toEqual(CAMP);
    expect(hero(game).link).toBe(mira);
    expect(mira.sprite).toBe(game.at('Camp/Mira/Sprite'));
    expect([mira.trust, mira.link.trust, mira.bag]).toEqual([7, 4, ['rope']]);
    expect(mira.link.bag).toBe(mira.bag);
  },
  'let only the village know her'(game) {
    const mira = game.go('forest').at('Camp/Mira');
    expect(mira.sprite).toBe(game.at('Camp/Mira/Sprite'));
    mira.trust++;
    expect(game.go('village').at('Well').link.trust).toBe(8);
    expect(game.at('Well').bag).toBe(game.at('Well').link.bag);
  },
  'killed her'(game) {
    expect(game.go('forest').names('Camp')).toEqual(['Rock', 'Tent']);
    expect(game.go('village').names()).toEqual(['Fern', 'Well']);
  },
  'took her hat'(game) {
    expect(game.go('forest').names('Camp/Mira')).toEqual(['Sprite', 'Pet']);
    expect(game.names('/root/Hero')).toEqual(['Hat']);
  },
  'took her along'(game) {
    expect(game.at('/root/Hero/Mira').trust).toBe(7);
    expect(game.go('forest').names('Camp')).toEqual(['Rock', 'Tent']);
    game.tree.reloadCurrentScene();
    game.tree.step(0);
    expect(game.names('Camp')).toEqual(['Rock', 'Tent']);
    expect(game.names('/root/Hero/Mira')).toEqual(['Hat', 'Sprite', 'Pet']);
  },
  'renamed her'(game) {
    expect(game.go('forest').names('Camp')).toEqual(['Rock', 'Mimi', 'Tent']);
  },
};

describe.each(Object.keys(EXPECTED))('a node moves to another level, after the player %s', (deed) => {
  test.each(VISITS.map((visits) => [visits.join(', ')]))('and went to: %s', (visits) => {
    for (const format of [jsonFormat, binaryFormat]) {
      const bytes = playFirstRelease(start(false, { format: format() }), deed, visits.split(', '));
      afterPatch(bytes, EXPECTED[deed], { format: format() });
    }
  });

  test('in a save of format 1', () => {
    const saves = JSON.parse(readFileSync(SAVES_OF_VERSION_1, 'utf8'));
    for (const visits of VISITS)
      afterPatch(new TextEncoder().encode(saves[savedAs(deed, visits)]), EXPECTED[deed]);
  });
});

describe('a level that the player has yet to see', () => {
  const bytes = () => playFirstRelease(start(false), 'changed her', ['village']);

  test('starts as on any first visit, around the node that has moved there', () => {
    const [patched, fresh] = [start(true).load(bytes()), start(true)];
    expect([patched.saves.levels.list(), patched.saves.levels.has('res://forest')]).toEqual([[], false]);
    const firstVisit = (game) => {
      game.tree.random.state = start(true).tree.random.state;
      const { roll, _hooks: hooks } = game.go('forest').at('.');
      return [game.names(), roll, hooks, game.at('Camp').readies, game.tree.random.next()];
    };
    expect(firstVisit(patched)).toEqual(firstVisit(fresh));
    expect([patched.at('.').seenTrust, patched.at('Camp/Mira')._hooks]).toEqual([7, ['afterLoad']]);
  });

  test('can come as a chunk, once', () => {
    const game = start(true).load(bytes());
    const trustIn = (key) => game.saves.levels.load('res://forest', { key }).getNode('Camp/Mira').trust;
    expect(['a', 'b', 'a'].map(trustIn)).toEqual([7, 0, 7]);
    expect(start(true).load(game.save()).at('Forest/Camp/Mira').trust).toBe(7);
  });

  test('starts afresh once it is forgotten, and in a new game', () => {
    const game = start(true).load(bytes());
    game.saves.levels.forget('res://forest');
    expect(game.go('forest').at('Camp/Mira').trust).toBe(0);
    game.load(bytes()).saves.newGame('res://forest');
    expect(game.at('Camp/Mira').trust).toBe(0);
  });

  test('shows a migration the node in its new place', () => {
    const paths = [];
    const migration = (save) => {
      for (const { path, props } of save.records().filter(({ placedId }) => placedId === 'Camp/Mira'))
        paths.push([path, props.trust++, props.mood]);
    };
    const game = start(true, { migrations: [migration] }).load(bytes());
    expect(paths).toEqual([['res://forest/Mira', 7, 'wary']]);
    expect(game.go('forest').at('Camp/Mira').trust).toBe(8);
  });
});

test('a player who never met her finds her as in a new game', () => {
  const bytes = start(false).go('forest').save();
  afterPatch(bytes, (game) => expect(game.go('forest').at('Camp/Mira').trust).toBe(0));
});

describe('other moves', () => {
  class Npc extends Node3D {
    trust = 0;
    link = null;
  }
  const npc = (name, rest = {}) => placed(name, Npc, rest);
  function release(scenes, ...moves) {
    const project = new Project('moves');
    project.register(Npc, 'Npc');
    for (const [name, children] of Object.entries({ town: [], ...scenes }))
      project.defineScene(`res://${name}`, { name, children });
    for (const [from, to] of moves) registerMove(project, `res://${from}`, `res://${to}`);
    return new Game(project, (root) => spawn(root, new Npc(), 'Hero'), { storage: memoryStorage() });
  }
  function firstSave(children = [npc('Mira')]) {
    const game = release({ a: children }).go('a');
    for (const node of game.tree.getNodesInGroup('saveable')) (node as Npc).trust = 7;
    return game.go('town').save();
  }

  test('a node is followed through several, also back to its first scene', () => {
    const twice = release({ a: [], b: [], c: [npc('Ann')] }, ['a#Mira', 'b#Mira'], ['b#Mira', 'c#Ann']);
    expect(twice.load(firstSave()).go('c').at('Ann').trust).toBe(7);
    const once = release({ a: [], b: [npc('Mira')] }, ['a#Mira', 'b#Mira']).load(firstSave());
    for (const save of [firstSave(), once.save(), once.go('b').save()]) {
      const back = release({ a: [npc('Mira')], b: [] }, ['a#Mira', 'b#Mira'], ['b#Mira', 'a#Mira']).load(
        save,
      );
      expect([back.go('a').at('Mira').trust, back.go('b').names()]).toEqual([7, []]);
    }
  });

  test('it can go into a scene that a level places', () => {
    const scenes = {
      a: [],
      hut: [npc('Mira')],
      b: [{ name: 'Hill', children: [{ name: 'Hut', scene: 'res://hut' }] }],
    };
    expect(release(scenes, ['a#Mira', 'hut#Mira']).load(firstSave()).go('b').at('Hill/Hut/Mira').trust).toBe(
      7,
    );
  });

  test('a child can stay behind, or go on its own', () => {
    const save = firstSave([npc('Mira', { children: [npc('Cat'), npc('Dog')] })]);
    const scenes = { a: [npc('Cat', { id: 'Mira/Cat' })], b: [npc('Mira')], c: [npc('Dog')] };
    const game = release(scenes, ['a#Mira', 'b#Mira'], ['a#Mira/Dog', 'c#Dog']).load(save);
    const trusts = Object.keys(scenes).map((level) =>
      game
        .go(level)
        .at('.')
        .getChildren()
        .map((each) => [each.name, each.trust, each.getChildCount()]),
    );
    expect(trusts).toEqual([[['Cat', 7, 0]], [['Mira', 7, 0]], [['Dog', 7, 0]]]);
  });

  test('its old level can go for good', () => {
    const { project } = release({ b: [npc('Mira')] }, ['a#Mira', 'b#Mira']).tree;
    const migrations = [
      (save) =>
        save
          .records()
          .find(({ scene }) => scene === 'res://a')
          .remove(),
    ];
    const game = new Game(project, () => {}, { migrations }).load(firstSave());
    expect(game.go('b').at('Mira').trust).toBe(7);
  });

  test('a move that was declared late leaves the node that the player has met since', () => {
    const scenes = { a: [], b: [npc('Mira')] };
    const between = release(scenes).load(firstSave()).go('b');
    between.at('Mira').trust = 1;
    const game = release(scenes, ['a#Mira', 'b#Mira']);
    expect(game.saves.loadSceneTreeFromMemory(between.save()).leftOver).toEqual(['res://a/Mira']);
    expect(game.at('Mira').trust).toBe(1);
  });

  test.each([
    [{ a: [], b: [] }, /no scene places "res:\/\/b#Mira"/],
    [{ a: [npc('Mira')], b: [npc('Mira')] }, /"res:\/\/a#Mira" is still placed/],
  ])('one that the scenes contradict fails the load', (scenes, message) => {
    expect(thrownBy(() => release(scenes, ['a#Mira', 'b#Mira']).load(firstSave())).message).toMatch(message);
    expect(audit(release(scenes, ['a#Mira', 'b#Mira']).saves)).toMatchObject([
      { problem: expect.stringMatching(message) },
    ]);
  });

  test('a place without an id is refused', () => {
    expect(() => release({}, ['a', 'b#Mira'])).toThrow(/places such as/);
  });
});
