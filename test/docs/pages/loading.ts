import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SaveManager } from 'savekit';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newGame, newTree, Player } from '../game.ts';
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
