import { type Migration, SaveKitResource } from 'savekit';
import { Node3D, type NodeDefinition } from 'savekit/engine';
import { Quaternion } from 'three';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Thing extends Node3D {
  count = 0;
  held: any = null;
}

class Bag extends SaveKitResource {
  items: string[] = [];
}

const thing = (name: string, more = {}) => ({ name, type: Thing, ...SAVED, ...more });
const CAVE = [thing('Chest', { children: [thing('Gem')] }), thing('Bat')];

function release(children: NodeDefinition[] = CAVE, ...migrations: Migration[]) {
  const scenes = { cave: { name: 'Cave', children }, yard: { name: 'Yard', children: [thing('Dog')] } };
  const game = launch(projectWith({ Thing, Bag }, scenes), { migrations });
  spawn(game.root, new Thing(), 'Player');
  return game;
}

function inCave(children?: NodeDefinition[]) {
  const game = release(children);
  game.enter('cave');
  return game;
}

function carryOver(from: Game, to: Game) {
  return { ...to, report: to.load(from.save()) };
}

const recordAt = (save: Parameters<Migration>[0], path: string) =>
  save.records().find((record) => record.path === path)!;

describe('a migration', () => {
  test('sees a waiting node once, in its level', () => {
    const game = inCave();
    game.at('Player').held = game.at('Cave/Chest');
    game.enter('yard');
    const paths: string[] = [];
    carryOver(
      game,
      release(CAVE, (save) => paths.push(...save.records().map(({ path }) => path!))),
    );
    expect(paths.filter((path) => !path.startsWith('/root')).sort()).toEqual(
      ['', '/Bat', '/Chest', '/Chest/Gem'].map((path) => `res://cave${path}`),
    );
  });

  test('removes a waiting node with its parent', () => {
    const game = inCave();
    game.at('Player').held = game.at('Cave/Chest/Gem');
    game.enter('yard');
    const next = carryOver(
      game,
      release(CAVE, (save) => recordAt(save, 'res://cave/Chest').remove()),
    );
    expect(next.at('Player').held).toBeNull();
    next.enter('cave');
    expect(next.childNames('Cave')).toEqual(['Bat']);
  });

  test.each([
    ['res://cave/Bat', '/root/Player'],
    ['/root/Player', 'res://cave/Bat'],
    ['res://cave/Bat', '/root/Yard/Dog'],
  ])('can share an object of %s with %s', (from, to) => {
    const game = inCave();
    for (const path of ['Player', 'Cave/Bat'])
      game.at(path).held = Object.assign(new Bag(), { items: [path] });
    game.enter('yard');
    const next = carryOver(
      game,
      release(CAVE, (save) => {
        recordAt(save, to).props.held = recordAt(save, from).props.held;
      }),
    );
    const { held } = next.at(to.startsWith('/root') ? to : from);
    next.enter('cave');
    expect(next.at('Cave/Bat').held).toBe(held);
    expect(held.items).toEqual([from.startsWith('/root') ? 'Player' : 'Cave/Bat']);
  });

  function turned(...migrations: Migration[]) {
    const game = inCave();
    game.at('Cave/Chest').rotation.y = 4;
    game.at('Cave/Bat').quaternion.set(0, 0.6, 0, 0.8);
    const { at } = carryOver(game, release(CAVE, ...migrations));
    return ['Chest', 'Bat', 'Chest/Gem'].map((name) => at(`Cave/${name}`));
  }

  test('can edit the angles of any node', () => {
    const turn: Migration = (save) => {
      for (const { props } of save.records('Thing')) props.rotation.y += 0.25;
    };
    expect(turned(turn, turn).map((node) => node.rotation.y)).toEqual(
      [4.5, 2 * Math.asin(0.6) + 0.5, 0.5].map((angle) => expect.closeTo(angle, 12)),
    );
  });

  test('can edit the quaternion of any node', () => {
    const nodes = turned((save) => {
      for (const { props } of save.records('Thing')) props.quaternion.set(1, 0, 0, 0);
    });
    expect(nodes.map((node) => node.quaternion.equals(new Quaternion(1, 0, 0, 0)))).toEqual([
      true,
      true,
      true,
    ]);
  });

  test('keeps the turns that it does not edit exactly', () => {
    const turns = (nodes: Node3D[]) => nodes.map((node) => [...node.quaternion, ...node.rotation]);
    expect(turns(turned(() => {}))).toEqual(turns(turned()));
  });
});

describe('a patch to a scene', () => {
  test('that removes a node spares the player below it', () => {
    const game = inCave();
    game.at('Player').count = 7;
    spawn(game.at('Cave/Chest'), new Thing(), 'Loot');
    spawn(game.at('Cave'), new Thing(), 'Player');
    game.at('Player').reparent(game.at('Cave/Chest/Gem'));
    const next = carryOver(game, release([thing('Bat')]));
    expect(next.childNames('Cave').sort()).toEqual(['Bat', 'Player', 'Player2']);
    expect([next.at('Cave/Player2').count, next.report.leftOver]).toEqual([7, ['/root/Cave/Chest']]);
  });

  test('does not move a node into a branch that the player destroyed', () => {
    const game = inCave([thing('Chest'), thing('Bat')]);
    game.at('Cave/Chest').free();
    game.at('Cave/Bat').count = 4;
    const next = carryOver(game, release([thing('Chest', { children: [thing('Bat', { id: 'Bat' })] })]));
    expect([next.childNames('Cave'), next.at('Cave/Bat').count]).toEqual([['Bat'], 4]);
  });

  test.each([false, true])('keeps a removed node that was waiting (with a visit: %s)', (visits) => {
    const game = inCave();
    game.at('Player').held = game.at('Cave/Chest').held = game.at('Cave/Bat');
    game.at('Cave/Bat').count = 2;
    game.enter('yard');
    const without = carryOver(game, release([CAVE[0]]));
    expect(without.report.leftOver).toEqual(['(unloaded)/Bat']);
    expect(without.at('Player').held).toBeNull();
    if (visits) {
      without.enter('cave');
      expect(without.at('Cave/Chest').held).toBeNull();
      without.enter('yard');
    }
    const again = carryOver(without, release());
    again.enter('cave');
    expect(again.at('Cave/Bat').count).toBe(2);
  });
});
