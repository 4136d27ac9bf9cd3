import { expect, test } from 'vitest';
import { named, namesOf, newTree, scripted } from './support.ts';

function setUp() {
  const tree = newTree();
  const a = tree.root.addChild(named('a', named('b')));
  const freed = named('freed');
  freed.free();
  return { tree, root: tree.root, a, b: a.getNode('b'), loose: named('loose', named('part')), freed };
}

const MISUSES: [string, (world: ReturnType<typeof setUp>) => unknown][] = [
  ['/root/a/b: the node already has a parent', ({ root, b }) => root.addChild(b)],
  ['loose: a node cannot be added to itself', ({ loose }) => loose.addChild(loose)],
  [
    'loose: a node cannot be added to itself or to its descendant',
    ({ loose }) => loose.getNode('part').addChild(loose),
  ],
  ['/root/a: a node cannot be added to itself or to its descendant', ({ a, b }) => a.reparent(b)],
  ['/root: the root cannot have a parent', ({ root, loose }) => loose.addChild(root)],
  ['/root/a: expected a node, but got null', ({ a }) => a.addChild(null as never)],
  ['freed: the node has been freed', ({ a, freed }) => a.addChild(freed)],
  ['freed: the node has been freed', ({ b, freed }) => b.reparent(freed)],
  ['freed: the node has been freed', ({ freed }) => freed.free()],
  ['/root: /root/a/b is not its child', ({ root, b }) => root.removeChild(b)],
  ['/root: /root/a/b is not its child', ({ root, b }) => root.moveChild(b, 0)],
  ['/root/a: there is no index 2', ({ a, b }) => a.moveChild(b, 2)],
  ['/root/a: there is no index -2', ({ a, b }) => a.moveChild(b, -2)],
  ['/root/a: there is no index 0.5', ({ a, b }) => a.moveChild(b, 0.5)],
  ['loose: only a node that has a parent', ({ a, loose }) => loose.reparent(a)],
  ['/root: the root cannot be freed', ({ root }) => root.free()],
  ['/root: the root cannot be freed', ({ root }) => root.queueFree()],
  ['/root: the root cannot inherit', ({ root }) => (root.processMode = 'inherit')],
  ['/root/a: processMode must be one of', ({ a }) => (a.processMode = 'ALWAYS' as never)],
  ['/root/a: processPriority must be a number', ({ a }) => (a.processPriority = NaN)],
  ['/root/a: a name must be text', ({ a }) => (a.name = '')],
  ['/root/a: a group needs a name', ({ a }) => a.addToGroup('')],
  ['/root/a: callDeferred needs a function', ({ a }) => a.callDeferred('free' as never)],
  ['/root/a: there is no node at "c"', ({ a }) => a.getNode('c')],
  ['/root/a: no path leads to loose', ({ a, loose }) => a.getPathTo(loose)],
  ['loose: a node outside the tree has no path', ({ loose }) => loose.getPath()],
  ['loose: the absolute path "/root" works only inside', ({ loose }) => loose.getNodeOrNull('/root')],
  ['loose: the node is not inside a tree', ({ loose }) => loose.getTree()],
  ['step needs seconds, not -1', ({ tree }) => tree.step(-1)],
  ['step needs seconds, not Infinity', ({ tree }) => tree.step(Infinity)],
  ['physicsStepsPerSecond must be more than 0', () => newTree({ physicsStepsPerSecond: 0 })],
];

test.each(MISUSES)('%s (%#)', (message, misuse) => {
  const world = setUp();
  expect(() => misuse(world)).toThrow(message);
  expect(world.b.getPath()).toBe('/root/a/b');
});

const EDITS = {
  add: (parent) => parent.addChild(named('new')),
  remove: (parent) => parent.removeChild(parent.getNode('b')),
  move: (parent) => parent.moveChild(parent.getNode('b'), 0),
  free: (parent) => parent.getNode('b').free(),
};

for (const callback of ['_enterTree', '_ready', '_exitTree']) {
  test.each(Object.keys(EDITS))(
    `${callback} cannot %s a sibling while the parent walks its children`,
    (edit) => {
      const { root } = newTree();
      const parent = named('p', scripted('a', { [callback]: () => EDITS[edit](parent) }), named('b'));
      expect(() => root.removeChild(root.addChild(parent))).toThrow('/root/p: its children cannot change');
      expect(namesOf(parent.getChildren())).toEqual(['a', 'b']);
    },
  );
}

test.each(Object.keys(EDITS))('an exiting child cannot %s a sibling until treeExited', (edit) => {
  const a = named('a');
  const parent = newTree().root.addChild(named('p', a, named('c'), named('b')));
  a.treeExiting.connect(() => EDITS[edit](parent));
  a.treeExited.connect(() => EDITS[edit](parent));
  expect(() => a.free()).toThrow(/^\/root\/p: its children cannot change .* Use callDeferred.$/);
  expect(namesOf(parent.getChildren())).not.toEqual(['c', 'b']);
});

test('step cannot be called from a step or a lifecycle callback', () => {
  const tree = newTree();
  const node = scripted('a', { _ready: () => tree.step(0), _process: () => tree.step(0) });
  expect(() => tree.root.addChild(node)).toThrow('step cannot be called while nodes enter');
  expect(() => tree.step(0)).toThrow('step cannot be called during a step');
});
