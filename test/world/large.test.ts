import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { launch, nodesOf, spawn } from '../support/world.ts';
import { LARGE_WORLDS, project } from './large-worlds.ts';

const SIZES = { siblings: 100_000, chain: 10_000 };

/** Paths would grow with the square of the depth, so nodes go by their number in tree order. */
function outline(root: Node) {
  const nodes: any[] = nodesOf(root);
  const numbers = new Map(nodes.map((node, i) => [node, i]));
  return nodes
    .map((node) => [node.name, numbers.get(node.getParent()), node.count, numbers.get(node.link)])
    .join(' ');
}

describe.each(FORMATS.slice(0, 2))('%s', (_, format) => {
  test.each(Object.keys(LARGE_WORLDS))('%s', (shape) => {
    const [first, second] = [0, 1].map(() => launch(project, { format: format() }));
    first.tree.step(0);
    LARGE_WORLDS[shape](spawn(first.root, new Node(), 'Top'), SIZES[shape] ?? 500);
    const bytes = first.save();
    const saved = outline(first.root);
    for (const node of first.tree.getNodesInGroup('saveable'))
      Object.assign(node, 'count' in node && { count: -1 });
    for (const game of [first, second]) {
      game.load(bytes);
      expect(outline(game.root) === saved).toBe(true);
    }
  });
});
