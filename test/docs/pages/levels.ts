import { type SaveDict, type SaveKitDeserializer, SaveManager } from 'savekit';
import { Node, SceneTree } from 'savekit/engine';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newGame, newTree, Player } from '../game.ts';

const withGuard = { children: [{ name: 'Guard', type: Player, groups: ['saveable'] }] };

test('a save holds the level that was left, and loads from the title screen', async () => {
  class TitleScreen extends Node {}
  const { project, tree } = newTree();
  project.register(Player, 'Player');
  project.defineScene('res://village', withGuard);
  project.defineScene('res://forest', {});
  tree.nodeAdded.connect((node) => node instanceof Player && (node.health = 70));
  await example('Levels');

  const next = new SceneTree(project);
  const saves = new SaveManager(next, { globals: { day: 0, met: new Set<string>() } });
  function goTo(scene: string) {
    next.changeScene(scene);
    next.step(0);
  }
  goTo('res://title');
  await saves.loadGame('Slot 1');
  next.step(0);
  expect(next.currentScene!.sceneFilePath).toBe('res://forest');
  expect([saves.levels.list(), saves.globals.day]).toEqual([['res://village'], 1]);
  goTo('res://village');
  expect(next.currentScene!.getNode<Player>('Guard').health).toBe(70);
});

test('an unloaded chunk is freed, and remembered under its key', async () => {
  const { project, tree, saves } = newGame();
  project.defineScene('res://meadow', withGuard);
  tree.root.childEnteredTree.connect((node) => (node.getNode<Player>('Guard').health = 70), { once: true });
  const { chunk } = await example('Chunks');
  expect([chunk.isFreed(), saves.levels.list()]).toEqual([true, ['3,-1']]);
  expect(saves.levels.load('res://meadow', { key: '3,-1' }).getNode<Player>('Guard').health).toBe(70);
});

test('a node that needs no save keeps its last record', async () => {
  let captures = 0;
  const compress = (_: Node) => `capture ${++captures}`;
  const restored: string[] = [];
  const decompress = (_: Node, heights: string) => void restored.push(heights);
  const { Terrain } = await example('Skipping unchanged nodes');
  const { project, tree, saves } = newGame();
  project.register(Terrain, 'Terrain');
  const terrain = addSaveable(tree.root, new Terrain());
  const savedHeights = () => /capture \d+/.exec(new TextDecoder().decode(saves.saveSceneTreeInMemory()))![0];

  const first = savedHeights();
  expect(savedHeights()).toBe(first);
  terrain._isDirty = true;
  const second = savedHeights();
  expect(second).not.toBe(first);
  saves.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
  expect(restored).toEqual([second]);
});
