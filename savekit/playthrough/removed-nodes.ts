import { isNode } from '../../base/protocol.ts';
import { branchOf, type NodeState, placedIn, WAITING } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { hasPoolOrigin, isPooled } from '../model/pools.ts';
import type { RowNodes } from '../restore/row-nodes.ts';
import { OWNER } from '../snapshot/records-index.ts';
import { instancesIn } from '../values/components.ts';
import { rowFinder } from './lost-nodes.ts';

/** A node that play has removed since the save and not freed, and that a restart would have. */
export interface Removed {
  /** The nodes that have it in a table, where it may be waiting to be used again. */
  readonly holders: NodeState[];
  /** Whether its row can have it. A spawned one may have gone to a pool that no search finds. */
  isReusable: boolean;
}

/** A load sees to the lists of such a one. */
const isKeptBy = (state: NodeState, holder: NodeState): boolean =>
  state.extras?.keeper === holder && hasPoolOrigin(state);

export function removedNodes(bound: RowNodes, pooled: () => readonly NodeState[]): Map<NodeState, Removed> {
  const { resolved, ledger } = bound;
  const removed = new Map<NodeState, Removed>();
  const open = bound.openRows();
  if (open.length === 0) return removed;
  const rowOf = rowFinder(bound, open);
  const consider = (state: NodeState | undefined): void => {
    const isOut = state && isPooled(state) && state.birth !== 0 && !(state.flags & WAITING);
    if (isOut && bound.rowOf(state) < 0 && rowOf(state) !== undefined)
      removed.set(state, {
        holders: [],
        isReusable: state.origin?.arrival !== 'spawned' || hasPoolOrigin(state),
      });
  };
  for (const row of open) consider(placedIn(bound.nodeIn(row, OWNER), resolved.templates[row]!));
  ledger.atStart.forEach(consider);
  for (const state of ledger.booted.keys()) if (state.origin?.arrival === 'booted') consider(state);
  for (const reacher of ledger.core.reachers)
    for (const state of reacher.extras!.reached!) if (rebuilderOf(state) === reacher) consider(state);
  // Saved state refers to these, so the load finds them anyway.
  if (removed.size > 0) for (const state of pooled()) removed.delete(state);
  const searched = new WeakSet<object>();
  for (const holder of removed.size > 0 ? branchOf(ledger.core.root) : [])
    for (const { key, value } of instancesIn(holder.node, searched, isNode)) {
      const found = removed.get(stateOf(value as Node));
      if (found && key.includes('/') && !isKeptBy(stateOf(value as Node), holder)) found.holders.push(holder);
      if (found) found.isReusable = found.holders.length === 0;
    }
  return removed;
}

/** The node that makes it again when that is built anew. */
export function rebuilderOf({ owner, origin }: NodeState): NodeState | null {
  return owner ?? (origin?.arrival === 'added' ? null : (origin?.maker?.node ?? null));
}
