import * as S from '../../engine/node-state.ts';
import type { NodeState } from '../../engine/node-state.ts';
import { hasPoolOrigin, isUnused, owingReady } from '../model/pools.ts';
import { GAP } from '../snapshot/records-index.ts';
import { UNUSED } from '../snapshot/records.ts';
import type { RowNodes } from './row-nodes.ts';
import { handOverFields, type Succession } from './succession.ts';

/** The rows of pooled nodes, which stay outside the tree, and get `_ready` just as they would have without the load. */
export class PooledRows {
  readonly #bound: RowNodes;
  readonly #rows: number[] = [];
  /** By row: the node that has had its `_ready` since the save, and is therefore made again. */
  readonly #spent = new Map<number, NodeState>();

  /** Call it once the live nodes have their rows. */
  constructor(bound: RowNodes) {
    const { nodes, resolved } = (this.#bound = bound);
    for (let row = 1; row < (bound.hasWaitingRows ? nodes.length : 0); row++)
      if (resolved.specs[row] && resolved.index.isPooled(row)) this.#rows.push(row);
    for (const row of this.#rows) {
      const top = nodes[row];
      if (!top || !this.#isUnused(row) || isUnused(top)) continue;
      const branch = S.branchOf(top);
      for (const state of branch.some(({ node }) => node._ready !== undefined) ? branch : []) {
        const own = bound.rowOf(state);
        if (own < 0 || !this.#isWithin(own, row)) continue;
        this.#spent.set(own, state);
        nodes[own] = null;
        bound.how[own] = 0;
      }
    }
  }

  /** Each of those with the new one, which gets the nodes that it had been handed. */
  successions(): Succession[] {
    return [...this.#spent].flatMap(([row, old]): Succession[] => {
      const next = this.#bound.nodes[row];
      if (next) handOverFields([old, next], old);
      return next ? [[old, next]] : [];
    });
  }

  /** The last step of a restore. */
  finish(): void {
    const { nodes, resolved, ledger } = this.#bound;
    for (const row of this.#rows) {
      const top = nodes[row];
      if (!top || top.parent) continue;
      const branch = S.branchOf(top);
      const isUsed = !this.#isUnused(row);
      const owes =
        isUsed && branch.some(({ flags, node }) => flags & S.OWED_READY && node._ready !== undefined);
      ledger.hasPools = true;
      for (const state of branch) {
        state.flags = owes ? state.flags | S.WAITING : state.flags & ~(S.WAITING | S.OWED_READY);
        if (!isUsed) state.flags |= S.OWED_READY;
      }
      if (owes) owingReady.add(top);
      else owingReady.delete(top);
      if (!isUsed && resolved.index.origins[row]?.birth === 1) this.#makeUnborn(branch);
    }
  }

  #makeUnborn(branch: readonly NodeState[]): void {
    const top = branch[0]!;
    for (const state of branch) {
      state.birth = 0;
      state.flags &= ~(S.DISPLACED | S.ADDED_LATE);
      if (!hasPoolOrigin(state)) state.origin = null;
    }
    if (!top.template && top.name === this.#bound.resolved.catalogue.project.nodeNameFor(top.type))
      top.name = '';
  }

  #isUnused(row: number): boolean {
    return this.#bound.resolved.index.column(row, GAP) === UNUSED;
  }

  #isWithin(row: number, top: number): boolean {
    while (row > top) row = this.#bound.resolved.parentOf(row);
    return row === top;
  }
}
