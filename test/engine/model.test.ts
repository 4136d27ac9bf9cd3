import fc from 'fast-check';
import type { Node } from 'savekit/engine';
import { expect, test } from 'vitest';
import { ModelNode } from './model.ts';
import { newTree, scripted } from './support.ts';

const NAMES = ['A', 'A', 'A', 'A2', 'A5', 'A0', 'A08', 'A008', 'A30', 'B', '9'];
const MODES = ['inherit', 'pausable', 'whenPaused', 'always', 'disabled'] as const;

/** The engine and the model side by side. A node's id is its position in both lists. */
function newPair() {
  const tree = newTree();
  const [actual, expected]: string[][] = [[], []];
  const nodes = [tree.root];
  const models = [new ModelNode(0, 'root', expected)];
  const queued: ModelNode[] = [];

  function spawn(parent: ModelNode, name: string) {
    const id = nodes.length;
    const note = (event: string) => () => void actual.push(`${event} ${id}`);
    const node = scripted(name, {
      _enterTree: note('enter'),
      _ready: note('ready'),
      _exitTree: note('exit'),
      _process: note('process'),
    });
    node.treeExited.connect(note('exited'));
    nodes.push(nodes[parent.id].addChild(node));
    models.push(new ModelNode(id, name, expected));
    parent.add(models[id]);
  }

  function step(paused: boolean) {
    tree.paused = paused;
    tree.step(0);
    models[0].process(paused);
    for (const model of queued.splice(0)) if (!model.freed) model.free();
  }

  const edits: Record<string, (node: Node, model: ModelNode, other: ModelNode, n: number) => void> = {
    spawn: (_, __, other, n) => spawn(other, NAMES[n % NAMES.length]),
    crowd(_, __, ___, n) {
      for (let i = 0; i < n % 13; i++) spawn(models[0], NAMES[n % NAMES.length]);
    },
    adopt(node, model, other) {
      if (model.branch.includes(other) || model.parent === other) return;
      if (model.parent) node.reparent(nodes[other.id]);
      else nodes[other.id].addChild(node);
      model.detach();
      other.add(model);
    },
    remove(node, model) {
      node.getParent()?.removeChild(node);
      model.detach();
    },
    move(node, model, _, n) {
      if (!model.parent) return;
      node.getParent()!.moveChild(node, n % model.parent.children.length);
      model.moveTo(n % model.parent.children.length);
    },
    rename: (node, model, _, n) => model.rename((node.name = NAMES[n % NAMES.length])),
    free(node, model) {
      node.free();
      model.free();
    },
    queueFree(node, model) {
      node.queueFree();
      queued.push(model);
    },
    group(node, model) {
      model.grouped = !model.grouped;
      if (model.grouped) node.addToGroup('g');
      else node.removeFromGroup('g');
    },
    requestReady(node, model) {
      node.requestReady();
      model.owedReady = true;
    },
    setProcess: (node, model, _, n) => node.setProcess((model.processing = n % 2 === 0)),
    priority: (node, model, _, n) => (node.processPriority = model.priority = (n % 3) - 1),
    mode: (node, model, _, n) => (node.processMode = model.mode = MODES[n % MODES.length]),
    step: (_, __, ___, n) => step(n % 3 === 0),
    look: () => compare(),
  };

  function apply([kind, i, j, n]: [string, number, number, number]) {
    const alive = models.filter((model) => !model.freed);
    if (alive.length === 1) return spawn(models[0], 'A');
    const model = alive[1 + (i % (alive.length - 1))];
    edits[kind](nodes[model.id], model, alive[j % alive.length], n);
  }

  function compare() {
    const idsOf = (list: Node[]) => list.map((node) => nodes.indexOf(node));
    const ids = (list: ModelNode[]) => list.map((model) => model.id);
    const byName = (node: Node) => idsOf(node.getChildren().map((child) => node.getNode(child.name)));
    expect(actual.splice(0)).toEqual(expected.splice(0));
    expect(idsOf(tree.getNodesInGroup('g'))).toEqual(ids(models[0].branch.filter((model) => model.grouped)));
    expect(
      nodes.map((node) => node.isFreed() || [node.name, node.isInsideTree(), byName(node)].join()),
    ).toEqual(models.map((model) => model.freed || [model.name, model.inside, ids(model.children)].join()));
  }

  return { kinds: Object.keys(edits), apply, step, compare };
}

test('random edits give the same names, order, groups and callbacks as a plain model', () => {
  const edit = fc.tuple(fc.constantFrom(...newPair().kinds), fc.nat(999), fc.nat(999), fc.nat(999));
  const property = fc.property(fc.array(edit, { maxLength: 200, size: 'max' }), (edits) => {
    const pair = newPair();
    edits.forEach(pair.apply);
    pair.step(false);
    pair.compare();
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
