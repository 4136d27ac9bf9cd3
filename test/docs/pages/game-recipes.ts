import { SaveManager } from 'savekit';
import { callable, type Node, Node3D, SceneTree, Signal, type Tween } from 'savekit/engine';
import { expect, onTestFinished, test, vi } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newGame, newTree, restarted } from '../game.ts';

function play(tree: SceneTree, seconds: number) {
  for (let step = 0; step < seconds * 4; step++) tree.step(0.25);
}

test('a loaded stack is of the table’s own item', async () => {
  const { project, tree } = newTree();
  const { Items, Hero } = await example('An item database');
  addSaveable(tree.root, new Hero()).add(Items.Potion);
  const hero = restarted(tree).root.getNode<any>('Hero');
  hero.add(Items.Potion);
  hero.bag[0].item.use(hero);
  expect([hero.bag, hero.health]).toEqual([[{ item: Items.Potion, count: 2, wear: 0 }], 70]);
});

test('a poisoning goes on after a restart, and kills', async () => {
  const { project, tree } = newTree();
  const { Monster, Poison } = await example('Components');
  addSaveable(tree.root, new Monster()).effects.push(new Poison(12));
  play(tree, 3);
  const next = restarted(tree);
  const monster = next.root.getNode<any>('Monster');
  expect([monster.health.points, monster.effects]).toEqual([7, [new Poison(9)]]);
  play(next, 7);
  expect(monster.isFreed()).toBe(true);
});

test('a cutscene outlives a restart in each of its parts, can be skipped, and plays once', async () => {
  const { project, tree } = newTree();
  const { Guard } = await example('A cutscene');
  const guardOf = ({ root }: SceneTree) => root.getNode<any>('Guard');
  addSaveable(tree.root, new Guard()).meet();
  play(tree, 1);
  const walking = restarted(tree);
  play(walking, 2);
  const asking = restarted(walking);
  expect(guardOf(asking)).toMatchObject({ question: 'Will you pay the toll?', position: { x: 4 } });
  guardOf(asking).answer(true);
  play(asking, 1);
  const leaving = restarted(asking);
  expect(guardOf(leaving).isGateOpen).toBe(false);
  guardOf(leaving).skip();
  guardOf(leaving).meet();
  play(leaving, 3);
  expect(guardOf(leaving)).toMatchObject({ question: '', isGateOpen: true, position: { x: 0 } });
});

test('bullets in flight and spares come back, in a quickload and a restart', async () => {
  const { project, tree } = newTree();
  const { Gun } = await example('A pool');
  const gun = addSaveable(tree.root, new Gun());
  const saves = new SaveManager(tree);
  gun.fire();
  play(tree, 1);
  gun.fire();
  play(tree, 1);
  const bytes = saves.saveSceneTreeInMemory();
  play(tree, 1);
  saves.loadSceneTreeFromMemory(bytes);
  for (const each of [tree, restarted(tree)]) {
    const loaded = each.root.getNode<any>('Gun');
    expect([loaded.spares.length, loaded.getChildren()[0].position.z]).toEqual([1, 20]);
    loaded.fire();
    play(each, 2);
    expect([loaded.spares.length, loaded.getChildCount()]).toEqual([2, 0]);
  }
});

test('wheat grows while its level is left, across a restart', async () => {
  const { project, tree } = newTree();
  const { Wheat } = await example('Crops that grow while away');
  project.defineScene('res://farm', { children: [{ type: Wheat, groups: ['saveable'] }] });
  project.defineScene('res://town', {});
  const saves = new SaveManager(tree);
  saves.newGame('res://farm');
  tree.changeScene('res://town');
  tree.step(60);
  tree.step(120);
  const next = new SceneTree(project);
  new SaveManager(next).loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
  next.changeScene('res://farm');
  next.step(120);
  expect(next.currentScene!.getNode<any>('Wheat').growth).toBeCloseTo(0.5);
});

test('a pumpkin grows while the game is closed', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const { project, tree } = newTree();
  const { Pumpkin } = await example('Crops that grow while away', 2);
  addSaveable(tree.root, new Pumpkin());
  const bytes = new SaveManager(tree).saveSceneTreeInMemory();
  vi.advanceTimersByTime(4 * 3_600_000);
  const next = new SceneTree(project);
  new SaveManager(next).loadSceneTreeFromMemory(bytes);
  expect(next.root.getNode<any>('Pumpkin').growth).toBe(0.5);
});

test('a felled oak stays gone in a streamed world', async () => {
  async function start() {
    const { project, tree, player, saves } = newGame();
    await example('A streamed world');
    saves.newGame('res://overworld');
    /** Gives the chunks there, from west to east. */
    function walkTo(x: number) {
      player.position.x = x;
      tree.step(0);
      return (tree.currentScene!.getChildren() as Node3D[]).sort((a, b) => a.position.x - b.position.x);
    }
    return { saves, walkTo };
  }
  const first = await start();
  first.walkTo(0)[1]!.getNode('Oak').free();
  first.walkTo(500);
  const bytes = first.saves.saveSceneTreeInMemory();
  first.walkTo(100)[2]!.getNode('Oak').free();
  for (const { saves, walkTo } of [first, await start()]) {
    saves.loadSceneTreeFromMemory(bytes);
    const oaksAround = (x: number) => walkTo(x).map((chunk: Node) => chunk.getChildCount());
    expect([oaksAround(500), oaksAround(100), oaksAround(0)]).toEqual([
      [1, 1, 1],
      [0, 1, 1],
      [1, 0, 1],
    ]);
  }
});

test('a balance patch reaches a wounded troll and an unhurt one', async () => {
  const earlier = newTree();
  const breed = { damage: 5, maxHealth: 30 };
  class EarlierTroll extends Node3D {
    breed = breed;
    health = 30;
  }
  earlier.project.defineAssets('res://breeds', { Troll: breed });
  earlier.project.register(EarlierTroll, 'Troll');
  for (const health of [12, 30]) addSaveable(earlier.tree.root, new EarlierTroll()).health = health;

  const { project, tree } = newTree();
  const { saves } = await example('A balance patch');
  saves.loadSceneTreeFromMemory(new SaveManager(earlier.tree).saveSceneTreeInMemory());
  expect(tree.root.getChildren()).toMatchObject([
    { health: 120, breed: { damage: 8 } },
    { health: 300, breed: { damage: 8 } },
  ]);
});
