import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SaveManager } from 'savekit';
import { Node, Node3D, SceneTree } from 'savekit/engine';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newGame, newTree, Player, restarted } from '../game.ts';
import { savedFile } from '../support.ts';

test('a save goes to the user’s data folder as JSON, and its load reports no change', async () => {
  const { project, tree } = newTree();
  project.register(Player, 'Player');
  addSaveable(tree.root, new Player()).health = 70;
  const { report } = await example('Saving and loading');
  expect(report).toEqual({ created: [], removed: [], leftOver: [], unresolved: [], edited: false });
  expect(readFileSync(savedFile(project.id, join('MyGame', 'Slot 1.json')), 'utf8')).toMatch(/"health": ?70/);
});

test('a further manager loads its own group, and leaves the rest and the clock', async () => {
  const { tree, player } = newGame();
  const champion = tree.root.addChild(new Player());
  champion.addToGroup('profile');
  const { profile } = await example('A further manager');
  const bytes = profile.saveSceneTreeInMemory();
  player.health = champion.health = 1;
  tree.step(0.5);
  profile.loadSceneTreeFromMemory(bytes);
  expect([champion.health, player.health, tree.time]).toEqual([100, 1, 0.5]);
});

test('a nest has its saved eggs, and one bird that is connected to it', async () => {
  const { Nest } = await example('Write start-up code as for a new game');
  const { project, tree } = newGame();
  project.register(Nest, 'Nest');
  const nest = addSaveable<any>(tree.root, new Nest());
  [nest.eggs, nest.getNode('Player').health] = [7, 40];
  const loaded = restarted(tree).root.getNode<any>('Nest');
  loaded.getNode('Player').died.emit();
  expect([loaded.eggs, loaded.getChildCount(), loaded.getNode('Player').health]).toEqual([6, 1, 40]);
  nest.getNode('Player').free();
  expect(restarted(tree).root.getNode('Nest').getChildCount()).toBe(0);
});

test('an unsaved node gets afterLoad', async () => {
  const { HealthBar } = await example('Rebuild what is derived in afterLoad');
  const { tree, saves } = newGame();
  const bar = tree.root.addChild<any>(new HealthBar());
  saves.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
  expect(bar._text).toBe('100 hp');
});

test.each([true, false])(
  'the gate opens again after a quickload (the boss is freed: %s)',
  async (isFreed) => {
    const { Arena } = await example('A quickload equals a restart');
    const { project, tree, saves } = newGame();
    const groups = ['saveable'];
    project.register(Arena, 'Arena');
    project.defineScene('res://arena', {
      type: Arena,
      groups,
      children: [{ name: 'Boss', type: Player, groups }],
    });
    saves.newGame('res://arena');
    const bytes = saves.saveSceneTreeInMemory();
    for (let round = 0; round < 2; round++) {
      const arena: any = tree.currentScene;
      expect(arena.isGateOpen).toBe(false);
      arena.getNode('Boss').died.emit();
      expect(arena.isGateOpen).toBe(true);
      if (isFreed) arena.getNode('Boss').free();
      expect(saves.loadSceneTreeFromMemory(bytes).rebuilt ?? false).toBe(isFreed);
    }
  },
);

test('a save has both halves of a moment', async () => {
  const { tree, player, saves } = newGame();
  const coin = addSaveable(tree.root, new Node());
  await example('A save holds a whole moment');
  const next = new SceneTree(tree.project);
  await new SaveManager(next).loadGame('Slot 1');
  expect(next.getNodesInGroup<Player>('saveable').map(({ health }) => health)).toEqual([110]);
});
