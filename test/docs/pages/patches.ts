import { type Migration, registerMove, SavedObject, SaveError, SaveManager } from 'savekit';
import { Node, Node3D } from 'savekit/engine';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newTree } from '../game.ts';

test('an old save finds a renamed class, field, asset, scene and placed node', async () => {
  class Wolf extends Node3D {
    hp = 10;
    loot: object | null = null;
  }
  const old = newTree();
  old.project.register(Wolf, 'Wolf');
  const bone = old.project.defineAsset('res://bone', {});
  old.project.defineScene('res://forest', {
    children: [{ name: 'Wolf1', type: Wolf, groups: ['saveable'] }],
  });
  const oldSaves = new SaveManager(old.tree);
  oldSaves.newGame('res://forest');
  Object.assign(old.tree.currentScene!.getNode('Wolf1'), { hp: 3, loot: bone });

  class Beast extends Node3D {
    health = 10;
    loot: object | null = null;
  }
  const IVORY = {};
  const { project, tree } = newTree();
  await example('Renames');
  const saves = new SaveManager(tree);
  expect(saves.loadSceneTreeFromMemory(oldSaves.saveSceneTreeInMemory()).leftOver).toEqual([]);
  const alpha = tree.currentScene!.getNode<Beast>('Den/Alpha');
  expect([tree.currentScene!.sceneFilePath, alpha.health]).toEqual(['res://woods', 3]);
  expect(alpha.loot).toBe(IVORY);

  // The new release's own games must save the beast too.
  saves.newGame('res://woods');
  expect(tree.getNodesInGroup('saveable').map(({ name }) => name)).toEqual(['Alpha']);
});

test('a migration changes fields, removes nodes and adds a global, once', async () => {
  class Wolf extends Node3D {
    health = 10;
  }
  class Ghost extends Node3D {}
  const old = newTree();
  old.project.register(Wolf, 'Wolf');
  old.project.register(Ghost, 'Ghost');
  addSaveable(old.tree.root, new Wolf()).health = 3;
  addSaveable(old.tree.root, new Ghost());
  const bytes = new SaveManager(old.tree, { globals: { day: 2 } }).saveSceneTreeInMemory();

  const { project, tree } = newTree();
  project.register(Wolf, 'Wolf');
  const { saves } = await example('Migrations');
  expect(saves.loadSceneTreeFromMemory(bytes).leftOver).toEqual([]);
  saves.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
  expect(tree.root.getChildren()).toMatchObject([{ name: 'Wolf', health: 30 }]);
  expect(saves.globals).toEqual({ hours: 48 });
});

test('a node that has moved to another level keeps its state', async () => {
  class Villager extends Node3D {
    trust = 0;
  }
  const mira = { name: 'Mira', type: Villager, groups: ['saveable'] };
  const old = newTree();
  old.project.register(Villager, 'Villager');
  old.project.defineScene('res://village', { children: [mira] });
  const oldSaves = new SaveManager(old.tree);
  oldSaves.newGame('res://village');
  old.tree.currentScene!.getNode<Villager>('Mira').trust = 3;

  const { project, tree } = newTree();
  project.register(Villager, 'Villager');
  project.defineScene('res://village', {});
  project.defineScene('res://forest', { children: [{ name: 'Camp', children: [mira] }] });
  await example('Moving a node to another level');
  new SaveManager(tree).loadSceneTreeFromMemory(oldSaves.saveSceneTreeInMemory());
  tree.changeScene('res://forest');
  tree.step(0);
  expect(tree.currentScene!.getNode<Villager>('Camp/Mira').trust).toBe(3);
});

test('a typed migration reads a field that is gone', async () => {
  class Wolf extends Node3D {
    health = 10;
  }
  class OldWolf extends Wolf {
    wounds = 4;
  }
  const old = newTree();
  old.project.register(OldWolf, 'Wolf');
  addSaveable(old.tree.root, new OldWolf());
  const { project, tree } = newTree();
  project.register(Wolf, 'Wolf');
  const { migration } = await example('Types');
  const bytes = new SaveManager(old.tree).saveSceneTreeInMemory();
  expect(new SaveManager(tree, { migrations: [migration] }).loadSceneTreeFromMemory(bytes).leftOver).toEqual(
    [],
  );
  expect(tree.root.getNode<Wolf>('Wolf').health).toBe(6);
});

test('a migration replaces and removes assets', async () => {
  const old = newTree();
  const bag = Object.values(old.project.defineAssets('res://items', { Axe: {}, Wand: {}, Bomb: {} }));
  const bytes = new SaveManager(old.tree, { globals: { bag } }).saveSceneTreeInMemory();
  class Relic {
    charges = 0;
  }
  const { project, tree } = newTree();
  const { Hatchet } = project.defineAssets('res://items', { Hatchet: { damage: 2 } });
  project.register(Relic, 'Relic');
  const { migration } = await example('Assets');
  const saves = new SaveManager(tree, { globals: { bag: [] }, migrations: [migration] });
  saves.loadSceneTreeFromMemory(bytes);
  expect(saves.globals.bag).toEqual([Hatchet, { charges: 3 }]);
});

test('a game installs what a save lacks, and loads again', async () => {
  class Dragon extends Node {}
  const slot = 'Modded';
  const modded = newTree();
  modded.project.register(Dragon, 'Dragon');
  addSaveable(modded.tree.root, new Dragon());
  await new SaveManager(modded.tree).saveGame(slot);

  const { project, tree } = newTree(modded.project.id);
  const saves = new SaveManager(tree);
  async function installMods(missing: NonNullable<SaveError['missing']>) {
    expect(missing).toEqual({ classes: ['Dragon'], scenes: [], assets: [] });
    project.register(Dragon, 'Dragon');
  }
  await example('Missing content');
  expect(tree.root.getNode('Dragon')).toBeInstanceOf(Dragon);
});
