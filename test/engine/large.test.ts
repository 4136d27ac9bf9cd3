import { Node, Node3D } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { named, newTree } from './support.ts';

class Counter extends Node3D {
  steps = 0;
  _process() {
    this.steps++;
  }
}

/** Both sizes are coprime with the stride, so each item appears once. */
const scattered = <T>(items: T[]) => items.map((_, i) => items[(i * 7919) % items.length]);
const same = (a: Node[], b: Node[]) => a.length === b.length && a.every((node, i) => node === b[i]);

describe('100,000 siblings', () => {
  const COUNT = 100_000;
  const fill = (parent: Node, make: (i: number) => Node) =>
    Array.from({ length: COUNT }, (_, i) => parent.addChild(make(i)));

  test.each([
    ['their own names', (i) => named(`n${i}`), 'n99999'],
    ['no names', () => new Node(), 'Node100000'],
    ['one numbered name', () => named('Enemy5'), 'Enemy100004'],
    ['one padded name', () => named('Tile0000001'), 'Tile0100000'],
  ])('with %s are added and found', (_, make, lastName) => {
    const { root } = newTree();
    const nodes = fill(root, make);
    expect(nodes.at(-1)?.name).toBe(lastName);
    expect(nodes.every((node) => root.getNode(node.name) === node)).toBe(true);
  });

  test.each([
    ['first to last', (nodes) => nodes],
    ['last to first', (nodes) => nodes.toReversed()],
    ['in a scattered order', scattered],
  ])('are freed %s', (_, order) => {
    const { root } = newTree();
    const nodes = fill(root, () => new Node());
    for (const node of order(nodes).slice(10)) node.free();
    expect(
      same(
        root.getChildren(),
        nodes.filter((node) => !node.isFreed()),
      ),
    ).toBe(true);
    expect(root.getChildCount()).toBe(10);
  });

  test('join a group, process and are queued for deletion', () => {
    const tree = newTree();
    const nodes = fill(tree.root, () => new Counter()) as Counter[];
    for (const node of scattered(nodes)) node.addToGroup('g');
    expect(same(tree.getNodesInGroup('g'), nodes)).toBe(true);
    tree.callGroup('g', (node) => node.queueFree());
    tree.step(0);
    expect(nodes.every((node) => node.steps === 1 && node.isFreed())).toBe(true);
    expect(tree.getNodesInGroup('g')).toEqual([]);
  });
});

test('a chain of 10,000 nodes enters, processes, is found, moves and is freed', () => {
  const tree = newTree();
  const chain = Array.from({ length: 10_000 }, () => new Counter());
  chain.reduce((parent, child) => parent.addChild(child));
  const [top, end] = [tree.root.addChild(chain[0]), chain.at(-1)!];
  for (const node of scattered(chain)) {
    node.addToGroup('g');
    node.position.x = 1;
  }
  expect(same(tree.getNodesInGroup('g'), chain)).toBe(true);
  expect(tree.root.getNode(end.getPath()) === end && end.getNode(end.getPathTo(top)) === top).toBe(true);
  expect(end.globalPosition.x).toBe(10_000);
  tree.step(0);
  top.reparent(tree.root.addChild(new Node()));
  top.processMode = 'disabled';
  tree.step(0);
  top.free();
  expect(chain.every((node) => node.steps === 1 && node.isFreed())).toBe(true);
});
