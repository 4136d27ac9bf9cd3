import { childrenOf, type NodeState } from '../../engine/node-state.ts';
import { startUp } from '../../engine/start-up.ts';
import { REUSED, type RowNodes, UNCHANGED } from './row-nodes.ts';

/** Follows which nodes may be out of place, so that the cost of settling grows with what game code has touched. */
export class Suspects {
  readonly #bound: RowNodes;
  #read = startUp.edited.length;

  constructor(bound: RowNodes) {
    this.#bound = bound;
  }

  /** A node that has been edited is no longer unchanged. One without a row counts for its nearest ancestor with one. */
  update(): void {
    const bound = this.#bound;
    const { how } = bound;
    for (const { edited } = startUp; this.#read < edited.length; this.#read++) {
      let state: NodeState | null = edited[this.#read]!;
      while (state && bound.rowOf(state) < 0) state = state.parent;
      if (state && how[bound.rowOf(state)] === UNCHANGED) how[bound.rowOf(state)] = REUSED;
    }
  }

  rows(): number[] {
    const { how, nodes } = this.#bound;
    const rows: number[] = [];
    this.update();
    for (let row = 0; row < how.length; row++) if (how[row] !== UNCHANGED && nodes[row]) rows.push(row);
    return rows;
  }

  /** For when a node has been replaced that any other may have as its owner or maker. */
  addAll(): void {
    const { how } = this.#bound;
    for (let row = 0; row < how.length; row++) if (how[row] === UNCHANGED) how[row] = REUSED;
  }

  /** The nodes without a row that are near some rows, in tree order. */
  rowlessAround(rows: readonly number[]): NodeState[] {
    const bound = this.#bound;
    const { nodes, resolved } = bound;
    const isOnTheWay = new Uint8Array(nodes.length);
    const stack: NodeState[] = [];
    for (const suspect of rows)
      for (let row = suspect; row >= 0 && !isOnTheWay[row]; row = resolved.parentOf(row)) isOnTheWay[row] = 1;
    for (let row = nodes.length - 1; row >= 0; row--)
      if (isOnTheWay[row] && nodes[row] && (resolved.parentOf(row) < 0 || !nodes[row]!.parent))
        stack.push(nodes[row]!);
    const rowless: NodeState[] = [];
    for (let state = stack.pop(); state; state = stack.pop()) {
      const row = bound.rowOf(state);
      if (row < 0) rowless.push(state);
      else if (!isOnTheWay[row]) continue;
      for (let children = childrenOf(state), i = children.length - 1; i >= 0; i--) stack.push(children[i]!);
    }
    return rowless;
  }
}
