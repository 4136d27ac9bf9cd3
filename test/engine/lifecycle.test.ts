import { Node } from 'savekit/engine';
import { expect, test } from 'vitest';
import { logged, named, namesOf, newTree, scripted } from './support.ts';

test('treeExited goes through siblings last to first, then to their parent', () => {
  const log: string[] = [];
  const top = newTree().root.addChild(named('top', named('a'), named('b')));
  for (const node of [top, ...top.getChildren()]) node.treeExited.connect(() => log.push(node.name));
  top.free();
  expect(log).toEqual(['b', 'a', 'top']);
});

test('after moveChild, siblings enter, get ready and exit by index', () => {
  const log: string[] = [];
  const top = named('top', logged(log, 'a'), logged(log, 'b'));
  top.moveChild(top.getNode('b'), 0);
  newTree().root.addChild(top).free();
  expect(log).toEqual(['enter b', 'enter a', 'ready b', 'ready a', 'exit a', 'exit b']);
});

test.each([
  [-1, 'bca'],
  [-2, 'bac'],
  [-3, 'abc'],
  [3, 'bca'],
])('moving the first of three children to index %i gives %s', (index, order) => {
  const top = named('top', named('a'), named('b'), named('c'));
  top.moveChild(top.getNode('a'), index);
  expect(namesOf(top.getChildren()).join('')).toBe(order);
});

test("childEnteredTree follows nodeAdded at every level, before the child's children enter", () => {
  const log: string[] = [];
  const tree = newTree();
  const a = logged(log, 'a', logged(log, 'b'));
  tree.nodeAdded.connect((node) => log.push(`added ${node.name}`));
  for (const parent of [tree.root, a]) {
    parent.childEnteredTree.connect((child) => log.push(`${parent.name} got ${child.name}`));
  }
  tree.root.addChild(a);
  expect(log.join()).toBe('enter a,added a,root got a,enter b,added b,a got b,ready b,ready a');
});

test('childExitingTree follows nodeRemoved, while the child is inside the tree and in its groups', () => {
  const log: unknown[] = [];
  const tree = newTree();
  const a = tree.root.addChild(named('a'));
  a.addToGroup('g');
  tree.nodeRemoved.connect(() => log.push('removed'));
  tree.root.childExitingTree.connect((child) =>
    log.push(child.getPath(), namesOf(tree.getNodesInGroup('g'))),
  );
  a.free();
  expect(log).toEqual(['removed', '/root/a', ['a']]);
});

test('reparent exits and enters without a second ready, and ignores the current parent', () => {
  const log: string[] = [];
  const { root } = newTree();
  const home = root.addChild(named('home'));
  const node = root.addChild(logged(log, 'a'));
  node.reparent(home);
  node.reparent(home);
  expect(log).toEqual(['enter a', 'ready a', 'exit a', 'enter a']);
  expect(node.getPath()).toBe('/root/home/a');
});

test('a node can move to another tree', () => {
  const [from, to] = [newTree(), newTree()];
  const node = from.root.addChild(named('a'));
  node.addToGroup('g');
  node.reparent(to.root);
  expect(node.getTree()).toBe(to);
  expect([from, to].map((tree) => tree.getNodesInGroup('g').length)).toEqual([0, 1]);
});

test("getChildren gives an array that is the caller's own", () => {
  const top = named('top', named('a'), named('b'));
  top.getChildren().pop();
  expect(top.getChildCount()).toBe(2);
  for (const child of top.getChildren()) child.free();
  expect(top.getChildCount()).toBe(0);
});

test("a game's own fields do not collide with the engine's", () => {
  const fields = ['id', 'type', 'state', 'data', 'parent', 'children', 'tree', 'groups', 'owner', 'flags'];
  const own = Object.fromEntries([...fields, 'index', 'depth', 'extras', 'ready'].map((key) => [key, key]));
  const tree = newTree();
  let steps = 0;
  const node = scripted('a', { _process: () => steps++ }, named('b'));
  for (const [key, value] of Object.entries(own))
    Object.defineProperty(node, key, { value, enumerable: true });
  tree.root.addChild(node).addToGroup('g');
  tree.step(0);
  expect([steps, node.getNode('b').getPath(), tree.getNodesInGroup('g').length]).toEqual([1, '/root/a/b', 1]);
  node.free();
  expect(node).toMatchObject(own);
  expect(Reflect.ownKeys(new Node())).toEqual([]);
});
