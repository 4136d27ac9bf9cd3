import {
  registerCodec,
  type SaveDict,
  type SaveKitDeserializer,
  SaveKitResource,
  type SaveKitSerializer,
  SaveManager,
} from 'savekit';
import { Node, Node3D } from 'savekit/engine';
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

test('a codec saves a RegExp', async () => {
  class Filter extends Node {
    pattern: RegExp | null = null;
  }
  const { project, tree } = newTree();
  project.register(Filter, 'Filter');
  await example('Codecs');
  addSaveable(tree.root, new Filter()).pattern = /wol(f|ves)/gi;
  expect(restarted(tree).root.getNode<Filter>('Filter').pattern).toEqual(/wol(f|ves)/gi);
});
