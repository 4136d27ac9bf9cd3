import { Node } from 'savekit/engine';
import { expect, test } from 'vitest';
import { failing, logged, named, namesOf, newTree, scripted, ticking } from './support.ts';

test.each(['_enterTree', '_ready'])('a branch enters whole although %s throws', (callback) => {
  const log: string[] = [];
  const { root } = newTree();
  const top = named(
    'top',
    scripted('a', { [callback]: failing('oops') }, logged(log, 'b')),
    logged(log, 'c'),
  );
  expect(() => root.addChild(top)).toThrow('oops');
  top.addChild(logged(log, 'd'));
  expect(log).toEqual(['enter b', 'enter c', 'ready b', 'ready c', 'enter d', 'ready d']);
});

test('a branch is freed whole although _exitTree throws', () => {
  const tree = newTree();
  const nodes = [named('a'), scripted('b', { _exitTree: failing('oops') })];
  for (const node of nodes) node.addToGroup('g');
  const top = tree.root.addChild(named('top', ...nodes));
  expect(() => top.free()).toThrow('oops');
  expect([top, ...nodes].map((node) => node.isFreed())).toEqual([true, true, true]);
  expect([tree.getNodesInGroup('g'), tree.root.getChildren()]).toEqual([[], []]);
});

test('reparent arrives although a handler throws', () => {
  const { root } = newTree();
  const [a, b] = ['a', 'b'].map((name) => root.addChild(named(name)));
  a.treeExited.connect(failing('oops'));
  expect(() => a.reparent(b)).toThrow('oops');
  expect(a.getPath()).toBe('/root/b/a');
});

test('a step runs to its end and then throws everything that was thrown', () => {
  const log: string[] = [];
  const tree = newTree();
  const callbacks = {
    _physicsProcess: failing('physics'),
    _process: failing('process'),
    _exitTree: failing('exit'),
  };
  const bad = tree.root.addChild(scripted('bad', callbacks));
  const good = tree.root.addChild(ticking(log, 'good'));
  bad.callDeferred(failing('deferred'));
  good._process = () => {
    log.push('good');
    bad.queueFree();
  };
  const errors = ['physics', 'deferred', 'process', 'exit'].map((message) => new Error(message));
  expect(() => tree.step(1 / 60)).toThrow(
    expect.objectContaining({ message: 'physics (and 3 more)', errors }),
  );
  tree.step(0);
  expect(log).toEqual(['good', 'good']);
});

test('callGroup reaches every member although the action throws', () => {
  const tree = newTree();
  for (const name of 'ab') tree.root.addChild(named(name)).addToGroup('g');
  const rename = (node: Node) => failing((node.name += '!'))();
  expect(() => tree.callGroup('g', rename)).toThrow(AggregateError);
  expect(namesOf(tree.root.getChildren())).toEqual(['a!', 'b!']);
});

test('the tree still runs after start-up code has overflowed the stack', () => {
  class Endless extends Node {
    _ready() {
      this.addChild(new Endless());
    }
  }
  const tree = newTree();
  const top = new Endless();
  expect(() => tree.root.addChild(top)).toThrow('call stack');
  top.queueFree();
  tree.step(0);
  expect(tree.root.getChildCount()).toBe(0);
});
