import { groupBy } from '../../snapshot/group-by.ts';
import type { Ignored } from './ignored.ts';
import type { World, WorldNode } from './world.ts';

/** Gives each node its `partner` in the other world: by path, and failing that by id. */
export class Pairing {
  /** With all that is below them. */
  readonly skipped: ReadonlySet<WorldNode>;

  constructor(a: World, b: World, ignored: Ignored) {
    this.skipped = ignored.nodesAmong(a.nodes.concat(b.nodes));
    this.#pairBranches(a.tops, b.tops);
    const byId = new Map(
      b.nodes.filter((node) => node.id >= 0 && this.isAlone(node)).map((node) => [node.id, node]),
    );
    for (const node of byId.size > 0 ? a.nodes : []) {
      const other = byId.get(node.id);
      if (!other || !this.isAlone(node) || !this.isAlone(other) || other.types[0] !== node.types[0]) continue;
      [node.partner, other.partner] = [other, node];
      this.#pairBranches(node.children, other.children);
    }
  }

  isAlone(node: WorldNode): boolean {
    return !node.partner && !this.skipped.has(node);
  }

  #pairBranches(topsA: readonly WorldNode[], topsB: readonly WorldNode[]): void {
    const keyOf = (node: WorldNode): string => (node.parent ? node.name : node.path);
    const stack = [[topsA, topsB] as const];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const [nodes, others] = next.map((list) => list.filter((node) => this.isAlone(node))) as [
        WorldNode[],
        WorldNode[],
      ];
      const isAlike = nodes.every((node, i) => others[i] && keyOf(others[i]) === keyOf(node));
      // Siblings in an edited save can share a name.
      const byName = groupBy(isAlike ? [] : others.reverse(), keyOf);
      nodes.forEach((node, i) => {
        const other = isAlike ? others[i] : byName.get(keyOf(node))?.pop();
        if (!other) return;
        [node.partner, other.partner] = [other, node];
        if (node.children.length > 0) stack.push([node.children, other.children]);
      });
    }
  }
}
