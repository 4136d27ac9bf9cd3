import { Node } from 'savekit/engine';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { logged, named, namesOf, newTree, scripted } from './support.ts';

function watchedTree() {
  const tree = newTree();
  const log: string[] = [];
  tree.nodeAdded.connect((node) => log.push(`added ${node.name}`));
  tree.nodeRemoved.connect((node) => log.push(`removed ${node.name}`));
  return { tree, root: tree.root, log };
}

test('a node that frees itself in _enterTree is not announced afterwards', () => {
  const { root, log } = watchedTree();
  const node = scripted('a', { _enterTree: () => node.free() }, logged(log, 'b'));
  root.addChild(node);
  expect(log).toEqual(['removed a']);
});

test('a node that moves itself in _enterTree is announced and gets ready once', () => {
  const { root, log } = watchedTree();
  const home = root.addChild(named('home'));
  const node = scripted('a', { _enterTree: () => node.reparent(home), _ready: () => void log.push('ready') });
  root.addChild(node);
  expect(log).toEqual(['added home', 'removed a', 'added a', 'ready']);
});

test('a node that is added alone can add a sibling or free itself in _ready', () => {
  const { root } = newTree();
  root.addChild(
    scripted('egg', {
      _ready() {
        root.addChild(named('chick'));
        this.free();
      },
    }),
  );
  expect(namesOf(root.getChildren())).toEqual(['chick']);
});

test('a child added in _exitTree leaves with its parent', () => {
  const log: string[] = [];
  const { root } = newTree();
  const late = logged(log, 'late');
  root.removeChild(
    root.addChild(
      scripted('a', {
        _exitTree() {
          this.addChild(late);
        },
      }),
    ),
  );
  expect([log, late.isInsideTree()]).toEqual([['enter late', 'ready late', 'exit late'], false]);
});

test('a child removed in _exitTree still gets treeExited', () => {
  const log: string[] = [];
  const child = named('b');
  child.treeExited.connect(() => log.push('exited'));
  newTree()
    .root.addChild(scripted('a', { _exitTree: () => child.free() }, child))
    .free();
  expect(log).toEqual(['exited']);
});

test('an exiting node cannot free or remove its ancestors', () => {
  const { root } = newTree();
  const leaves = [() => top.free(), () => root.removeChild(top)].map((edit) =>
    scripted('leaf', { _exitTree: edit }),
  );
  const top = root.addChild(named('top', named('middle', ...leaves)));
  for (const leaf of leaves) expect(() => leaf.free()).toThrow(/^\/root\/top: .*leaf2? is still exiting/);
  expect([top.isInsideTree(), top.getNode('middle').getChildCount()]).toEqual([true, 0]);
});

test('treeExited can put a removed node back, but not one that is being freed', () => {
  const { root } = newTree();
  const node = root.addChild(named('a'));
  node.treeExited.connect(() => root.addChild(node));
  root.removeChild(node);
  expect(node.isInsideTree()).toBe(true);
  expect(() => node.free()).toThrow('a: the node is being freed');
  expect([node.isFreed(), root.getChildCount()]).toEqual([true, 0]);
});

test('whatever callbacks try, the tree stays whole and throws only misuse errors', () => {
  const EVENTS = ['_enterTree', '_ready', '_exitTree', '_process', 'treeEntered', 'treeExited'];
  const edit = fc.tuple(fc.nat(7), fc.nat(7), fc.nat(7));
  const reaction = fc.tuple(fc.nat(7), fc.constantFrom(...EVENTS), edit);
  const many = { maxLength: 40, size: 'max' } as const;
  const property = fc.property(fc.array(edit, many), fc.array(reaction, many), (edits, reactions) => {
    const tree = newTree();
    const nodes = Array.from({ length: 8 }, () => new Node());
    const problems: unknown[] = [];
    const entered = new Set<Node>();

    function apply([kind, i, j]: number[]) {
      const [node, other] = [nodes[i], i === j ? tree.root : nodes[j]];
      try {
        if (kind === 0) node.free();
        else if (kind === 1) node.getParent()?.removeChild(node);
        else if (kind === 2) tree.step(0);
        else if (kind === 3) tree.root.addChild(node);
        else if (node.getParent()) node.reparent(other);
        else other.addChild(node);
        tree.getNodesInGroup('all');
      } catch (error) {
        const isMisuse = (each) => each.errors?.every(isMisuse) ?? each.constructor === Error;
        if (!isMisuse(error)) problems.push(error);
      }
    }

    nodes.forEach((node, i) => {
      node.addToGroup('all');
      for (const event of EVENTS) {
        const waiting = reactions.filter(([at, on]) => at === i && on === event);
        const react = () => {
          if (event === '_enterTree' && entered.has(node)) problems.push('entered twice');
          if (event === '_enterTree') entered.add(node);
          if (event === '_exitTree' && !entered.delete(node)) problems.push('exited twice');
          for (const [, , each] of waiting.splice(0)) apply(each);
        };
        if (event.startsWith('_')) node[event] = react;
        else node[event].connect(react);
      }
    });

    const descendants = (node: Node): Node[] =>
      node.getChildren().flatMap((each) => [each, ...descendants(each)]);
    const ids = (list: Node[]) => list.map((node) => nodes.indexOf(node));
    for (const each of edits) apply(each);
    const inside = ids(descendants(tree.root));
    expect(problems).toEqual([]);
    expect(ids(tree.getNodesInGroup('all'))).toEqual(inside);
    expect(new Set(ids([...entered]))).toEqual(new Set(inside));
    expect(new Set(ids(nodes.filter((node) => node.isInsideTree())))).toEqual(new Set(inside));
    // No lock is left behind.
    for (const node of [tree.root, ...nodes]) if (!node.isFreed()) node.addChild(new Node());
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
