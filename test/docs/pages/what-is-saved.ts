import {
  registerCodec,
  type SaveDict,
  type SaveKitDeserializer,
  SaveKitResource,
  type SaveKitSerializer,
  SaveManager,
} from 'savekit';
import { Node, Node3D, Signal } from 'savekit/engine';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newTree, restarted } from '../game.ts';

test('a public field is saved, and one that starts with _ is not', async () => {
  const { project, tree } = newTree();
  await example('What is saved');
  Object.assign(tree.root.getNode('Door'), { open: true, _sound: 'creak' });
  expect(restarted(tree).root.getNode('Door')).toMatchObject({ open: true, _sound: null });
});

test('only, never and also choose the fields', async () => {
  class Door extends Node3D {
    open = false;
    knocks = 0;
  }
  class Coin extends Node3D {
    value = 1;
  }
  class Boss extends Node3D {
    _phase = 1;
  }
  const { project, tree } = newTree();
  await example('Options');
  Object.assign(addSaveable(tree.root, new Door()), { open: true, knocks: 3 }).position.x = 4;
  const coin = Object.assign(addSaveable(tree.root, new Coin()), { value: 5 });
  coin.position.y = coin.rotation.y = 1;
  addSaveable(tree.root, new Boss())._phase = 2;

  expect(restarted(tree).root.getChildren()).toMatchObject([
    { open: true, knocks: 0, position: { x: 4 } },
    { value: 5, position: { y: 0 }, quaternion: { w: 1 } },
    { _phase: 2 },
  ]);
});

test('a dictionary carries a #private field beside the automatic ones', async () => {
  const { project, tree } = newTree();
  const { Board } = await example('Dictionaries');
  project.register(Board, 'Board');
  // The class's own saveToDict is the only way to its cells.
  const cellsOf = (board: InstanceType<typeof Board>) =>
    board.saveToDict({ defaultSaveToDict: () => ({}) } as SaveKitSerializer).cells;
  const board = addSaveable(tree.root, new Board());
  board.turn = 7;
  cellsOf(board).set('e4', 1);

  const loaded = restarted(tree).root.getNode<typeof board>('Board');
  expect([loaded.turn, cellsOf(loaded)]).toEqual([7, new Map([['e4', 1]])]);
});

test('a load fills a resource in place, and its panel redraws', async () => {
  const { project, tree } = newTree();
  const drawn: string[] = [];
  const panel = Object.assign(new Node(), { redraw: (items: string[]) => void drawn.push(items.join()) });
  const { player } = await example('Resources');
  const { inventory } = player;
  const saves = new SaveManager(tree);
  inventory.items.push('rope');
  const bytes = saves.saveSceneTreeInMemory();
  inventory.items.push('lamp');

  saves.loadSceneTreeFromMemory(bytes);
  expect(player.inventory).toBe(inventory);
  expect(drawn).toEqual(['rope']);
});

test('a codec saves a locale', async () => {
  class Sign extends Node {
    locale: Intl.Locale | null = null;
  }
  const { project, tree } = newTree();
  project.register(Sign, 'Sign');
  await example('Codecs');
  addSaveable(tree.root, new Sign()).locale = new Intl.Locale('de-AT');
  expect(restarted(tree).root.getNode<Sign>('Sign').locale!.region).toBe('AT');
});

test('an entry of a table comes back as itself', async () => {
  class Hero extends Node {
    weapon: object | null = null;
  }
  const { project, tree } = newTree();
  project.register(Hero, 'Hero');
  const player = addSaveable(tree.root, new Hero());
  const { Items } = await example('Constants');
  expect(restarted(tree).root.getNode<Hero>('Hero').weapon).toBe(Items.Sword);
  expect(project.pathOfAsset(Items.Potion)).toBe('res://items/Potion');
});

test('a shared default keeps its state when its last holder is dead', async () => {
  const { project, tree } = newTree();
  const { TRIBE, Goblin } = await example('Shared defaults');
  project.register(Goblin, 'Goblin');
  const saves = new SaveManager(tree);
  saves.markStart();
  addSaveable(tree.root, new Goblin()).free();
  TRIBE.anger = 3;
  const bytes = saves.saveSceneTreeInMemory();
  saves.newGame();
  expect(TRIBE.anger).toBe(0);
  saves.loadSceneTreeFromMemory(bytes);
  expect(TRIBE.anger).toBe(3);
});

test('a component keeps its listener and its owner', async () => {
  const { project, tree } = newTree();
  const { Wolf } = await example('Components');
  addSaveable(tree.root, new Wolf()).health.hp = 3;
  const wolf = restarted(tree).root.getNode<InstanceType<typeof Wolf>>('Wolf');
  wolf.health.died.emit();
  expect([wolf.health.hp, wolf.health._owner === wolf, wolf.isQueuedForDeletion()]).toEqual([3, true, true]);
});

test('create passes a constructor its argument', async () => {
  class Hero extends Node {
    effects: { describe(): string }[] = [];
  }
  const { project, tree } = newTree();
  project.register(Hero, 'Hero');
  const { Poison } = await example('Constructor arguments');
  addSaveable(tree.root, new Hero()).effects.push(new Poison(3));
  expect(restarted(tree).root.getNode<Hero>('Hero').effects[0]!.describe()).toBe('3 seconds of poison');
});

test('a guard goes on in the state that it was in', async () => {
  const { project, tree } = newTree();
  const { Guard } = await example('State machines');
  addSaveable(tree.root, new Guard());
  tree.step(2);
  const next = restarted(tree);
  next.step(1);
  expect(next.root.getNode<Node3D>('Guard').position.x).toBe(2);
});

test('a crab goes on in its own state, and has its callback', async () => {
  const { project, tree } = newTree();
  const { Crab } = await example('Closures');
  const crab = addSaveable(tree.root, new Crab());
  crab.current.update(2);
  crab.current = crab.states.walk;
  const loaded = restarted(tree).root.getNode<typeof crab>('Crab');
  loaded.current.update(1);
  loaded.onCaught!();
  expect([loaded.states.hide.seconds, loaded.position.x, loaded.isQueuedForDeletion()]).toEqual([2, 1, true]);
});

test('spare bullets stay outside the tree', async () => {
  class Bullet extends Node3D {}
  const { project, tree } = newTree();
  const { Gun } = await example('Pools');
  const gun = addSaveable(tree.root, new Gun());
  const bullet = gun.fire();
  bullet.position.x = 4;
  gun.recycle(bullet);
  const loaded = restarted(tree).root.getNode<typeof gun>('Gun');
  expect([loaded.spares.length, loaded.getChildCount(), loaded.fire().position.x]).toEqual([2, 0, 4]);
});
