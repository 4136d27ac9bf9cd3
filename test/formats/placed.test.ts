import { binaryFormat, jsonFormat, memoryStorage, SaveManager } from 'savekit';
import { Node3D, Project, SceneTree } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../support/world.ts';
import { bytesOf, Coin, textOf } from './game.ts';

const groups = ['saveable'];
const coins = (...names: string[]) => names.map((name) => ({ name, type: Coin, groups }));
const project = new Project('placed');
project.register(Coin, 'Coin');
project.defineScene('res://purse', { type: Node3D, children: coins('Left', 'Right') });
project.defineScene('res://vault', {
  name: 'Vault',
  children: [
    ...coins('A', 'B', 'C'),
    { name: 'Shelf', children: [{ name: 'Dust' }, ...coins('D')] },
    { name: 'Purse', scene: 'res://purse', children: coins('Extra') },
  ],
});

function start(format = jsonFormat()) {
  const tree = new SceneTree(project, { seed: 1 });
  const saves = new SaveManager(tree, { format, storage: memoryStorage() });
  saves.newGame('res://vault');
  const vault = () => tree.currentScene!;
  const below = (top): string[] =>
    top
      .getChildren()
      .flatMap((node) => [node.name + (node.worth > 1 ? `=${node.worth}` : ''), ...below(node)]);
  return {
    saves,
    vault,
    at: (path: string) => vault().getNode<Coin>(path),
    outline: () => below(vault()).join(' '),
    document: () => JSON.parse(textOf(saves.saveSceneTreeInMemory())),
    load: (document) => saves.loadSceneTreeFromMemory(bytesOf(JSON.stringify(document))),
  };
}

describe('a JSON save', () => {
  test('has no line for a placed node that is as its scene made it', () => {
    const { nodes, nodeCount } = start().document();
    expect([nodes.map(({ name }) => name), nodeCount]).toEqual([['root', 'Vault'], 11]);
  });

  test('has a short line for a changed one, and lists a destroyed one with its instance', () => {
    const game = start();
    game.document();
    game.at('Purse/Right').worth = 5;
    game.at('B').free();
    expect(game.document().nodes.slice(1)).toEqual([
      {
        id: 1,
        parent: 0,
        name: 'Vault',
        scene: 'res://vault',
        role: 'structure',
        destroyed: ['B'],
        ids: { C: 4 },
      },
      { id: 7, owner: 1, placed: 'Purse' },
      { id: 9, owner: 7, placed: 'Right', props: { worth: 5 } },
    ]);
  });

  test('has a line only for the one that has changed places', () => {
    const game = start();
    game.vault().moveChild(game.at('C'), 0);
    expect(game.document().nodes.slice(2)).toMatchObject([{ placed: 'C', parent: 1, index: 0 }]);
    const other = start();
    other.load(game.document());
    expect(other.outline()).toBe(game.outline());
  });
});

describe('an edit', () => {
  test.each<[string, (nodes: any[]) => unknown, string]>([
    [
      'changes a node by a new line',
      (nodes) => nodes.push({ owner: 1, placed: 'Shelf/D', props: { worth: 9 } }),
      'A=3 C Shelf Dust D=9 Purse Left Right Extra',
    ],
    ['resets one by deleting its line', (nodes) => nodes.pop(), 'A C Shelf Dust D Purse Left Right Extra'],
    ['removes one with all below it', (nodes) => nodes[1].destroyed.push('Purse'), 'A=3 C Shelf Dust D'],
    ['brings one back', (nodes) => delete nodes[1].destroyed, 'A=3 B C Shelf Dust D Purse Left Right Extra'],
    [
      'moves one',
      (nodes) => nodes.push({ owner: 1, placed: 'C', parent: nodes[2].id }),
      'A=3 C Shelf Dust D Purse Left Right Extra',
    ],
    [
      'copies one',
      (nodes) => nodes.push({ ...nodes[2], id: undefined, parent: 1, name: 'Copy' }),
      'A=3 C Shelf Dust D Purse Left Right Extra Copy=3',
    ],
  ])('%s', (_, change, outline) => {
    const game = start();
    game.at('A').worth = 3;
    game.at('B').free();
    const document = game.document();
    change(document.nodes);
    for (const each of [game, start()]) {
      expect(each.load(document).edited).toBe(true);
      expect(each.outline()).toBe(outline);
    }
  });

  test.each<[string, (document: any) => unknown, RegExp]>([
    [
      'a misspelt id',
      ({ nodes }) => nodes.push({ owner: 1, placed: 'Z' }),
      /"Z".*not among the ids of the scene/,
    ],
    [
      'a line below a destroyed node',
      ({ nodes }) => nodes.push({ owner: 1, placed: 'Shelf/D' }) && (nodes[1].destroyed = ['Shelf']),
      /"Shelf\/D".*below a node that is destroyed/,
    ],
    [
      'a scene that places itself',
      ({ scenes }) => (scenes['res://purse'].kinds[0].scene = 'res://purse'),
      /instance of itself/,
    ],
    [
      'a broken table',
      ({ scenes }) => scenes['res://purse'].parentOf.pop(),
      /table of the scene "res:\/\/purse"/,
    ],
  ])('is refused for %s', (_, change, message) => {
    const game = start();
    const document = game.document();
    change(document);
    expect(failureOf(() => game.load(document))).toMatchObject({
      code: 'corrupt',
      message: expect.stringMatching(message),
    });
  });
});

test.each([
  ['JSON', jsonFormat],
  ['binary', binaryFormat],
])('%s has the classes and scenes of many chunks once', (_, format) => {
  const { saves } = start(format());
  for (let i = 0; i < 20; i++) saves.levels.unload(saves.levels.load('res://purse', { key: `${i}` }), `${i}`);
  const text = textOf(saves.saveSceneTreeInMemory());
  expect(['worth', 'Right', 'processMode'].map((word) => text.split(word).length - 1)).toEqual([1, 1, 0]);
});
