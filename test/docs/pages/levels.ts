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

/** A game in the village, which places these nodes. */
function inVillage(children: Record<string, new () => Node>) {
  const game = newGame({ globals: { questGiver: null } });
  const placed = Object.entries(children).map(([name, type]) => ({ name, type, groups: ['saveable'] }));
  for (const [name, type] of Object.entries(children)) if (type !== Player) game.project.register(type, name);
  game.project.defineScene('res://village', { children: placed });
  game.project.defineScene('res://forest', {});
  game.saves.newGame('res://village');
  return game;
}

function visit(tree: SceneTree, ...scenes: string[]) {
  for (const scene of scenes) {
    tree.changeScene(`res://${scene}`);
    tree.step(0);
  }
  return tree.currentScene!;
}

test('a guarded gift is given once', async () => {
  const { Shrine } = await example('Leaving and returning');
  const { tree, player } = inVillage({ Shrine });
  visit(tree, 'forest', 'village');
  expect(player.health).toBe(110);
});

test('a companion is not in his level again, also when that starts afresh', async () => {
  const { tree, player } = inVillage({ Dog: Player });
  await example('Taking nodes along');
  expect(visit(tree, 'forest', 'village').getChildCount()).toBe(0);
  tree.reloadCurrentScene();
  tree.step(0);
  expect([tree.currentScene!.getChildCount(), player.getChildCount()]).toEqual([0, 1]);
});

test('a hero in a variable is one hero', async () => {
  async function boot() {
    const { hero, Stage } = await example('Taking nodes along', 2);
    const { project, tree } = newTree();
    project.register(Player, 'Player');
    project.register(Stage, 'Stage');
    project.defineScene('res://village', { type: Stage });
    project.defineScene('res://title', {}, { menu: true });
    const saves = new SaveManager(tree);
    saves.newGame('res://village');
    return { hero, tree, saves };
  }
  const [first, second] = [await boot(), await boot()];
  visit(first.tree, 'title');
  first.hero.health = 30;
  second.saves.loadSceneTreeFromMemory(first.saves.saveSceneTreeInMemory());
  for (const { hero, tree, saves } of [first, second]) {
    expect(
      visit(tree, 'village')
        .getChildren()
        .map((child) => child === hero),
    ).toEqual([true]);
    expect(hero.health).toBe(30);
    saves.newGame('res://village');
    expect([hero.health, hero.isInsideTree()]).toEqual([100, true]);
  }
});

test('a waiting node keeps its edits, and is let go once nothing refers to it', async () => {
  const { tree, saves } = inVillage({ Mira: Player });
  await example('Referring to a level that is away');
  const mira = saves.globals.questGiver;
  expect(visit(tree, 'village').getNode('Mira')).toBe(mira);
  visit(tree, 'forest');
  saves.globals.questGiver = null;
  visit(tree, 'forest');
  expect(mira.isFreed()).toBe(true);
  expect(visit(tree, 'village').getNode<Player>('Mira').health).toBe(50);
});
