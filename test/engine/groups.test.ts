import { expect, test } from 'vitest';
import { named, namesOf, newTree } from './support.ts';

test('a group stays in tree order when an ancestor moves', () => {
  const tree = newTree();
  for (const name of 'ab')
    tree.root
      .addChild(named(`${name}s`))
      .addChild(named(name))
      .addToGroup('g');
  expect(namesOf(tree.getNodesInGroup('g'))).toEqual(['a', 'b']);
  tree.root.moveChild(tree.root.getNode('bs'), 0);
  expect(namesOf(tree.getNodesInGroup('g'))).toEqual(['b', 'a']);
});

test('callGroup calls at once, in either direction', () => {
  const tree = newTree();
  const log: string[] = [];
  for (const name of 'abc') tree.root.addChild(named(name)).addToGroup('g');
  tree.callGroup('g', (node) => log.push(node.name));
  tree.callGroup('g', (node) => log.push(node.name), { reverse: true });
  tree.callGroup('empty', (node) => log.push(node.name));
  expect(log.join('')).toBe('abccba');
});

test('leaving a group that the node is not in does nothing', () => {
  const tree = newTree();
  tree.root.addChild(named('a')).addToGroup('g');
  tree.root.addChild(named('b')).removeFromGroup('g');
  expect(namesOf(tree.getNodesInGroup('g'))).toEqual(['a']);
});

test('nodes with the same groups leave them one by one', () => {
  const [a, b] = [named('a'), named('b')];
  for (const node of [a, b]) for (const group of 'yx') node.addToGroup(group);
  a.removeFromGroup('x');
  expect([a.getGroups(), b.getGroups()]).toEqual([['y'], ['x', 'y']]);
});
