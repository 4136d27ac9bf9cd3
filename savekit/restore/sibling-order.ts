import { childrenOf, DISPLACED, type NodeState } from '../../engine/node-state.ts';
import { GAP } from '../snapshot/records-index.ts';
import type { RowNodes } from './row-nodes.ts';

/** Puts siblings in their saved order. Unsaved ones keep theirs, in the gaps, and those that a patch put here follow their scene. */
export function orderSiblings(bound: RowNodes): void {
  const { nodes, resolved, disordered } = bound;
  for (const row of resolved.patched.rehomed) {
    const parent = nodes[row]?.parent;
    if (!parent || bound.rowOf(parent) >= 0) continue;
    // Its new parent has no row to give the order.
    parent.family!.reorder(
      withPatched(
        childrenOf(parent).filter((child) => child !== nodes[row]),
        [nodes[row]!],
      ),
    );
    parent.tree?.noteReorder();
  }
  if (!disordered.includes(1)) return;
  // Each suspect's children, as a chain of rows.
  const firstChild = new Int32Array(nodes.length);
  const nextSibling = new Int32Array(nodes.length);
  for (let row = nodes.length - 1; row > 0; row--) {
    const parent = resolved.parentOf(row);
    if (parent < 0 || !disordered[parent]) continue;
    nextSibling[row] = firstChild[parent]!;
    firstChild[parent] = row;
  }
  for (let row = 0; row < nodes.length; row++) {
    const parent = firstChild[row] ? nodes[row] : null;
    if (parent?.family && !isInOrder(bound, parent, firstChild[row]!, nextSibling))
      reorder(bound, parent, firstChild[row]!, nextSibling);
  }
  disordered.fill(0);
}

function isInOrder(bound: RowNodes, parent: NodeState, first: number, nextSibling: Int32Array): boolean {
  const children = childrenOf(parent);
  let index = 0;
  for (let row = first; row > 0; row = nextSibling[row]!, index++) {
    for (const end = index + bound.resolved.index.column(row, GAP); index < end; index++)
      if (index >= children.length || isPatchedIn(bound, children[index]!)) return false;
    if (children[index] !== bound.nodes[row]) return false;
  }
  return !children.slice(index).some((child) => isPatchedIn(bound, child));
}

/** Whether the saving build did not have the node among these siblings. */
function isPatchedIn(bound: RowNodes, state: NodeState): boolean {
  if (!state.owner || state.flags & DISPLACED) return false;
  const row = bound.rowOf(state);
  return row >= 0
    ? bound.resolved.patched.rehomed.has(row)
    : bound.ledger.tables.holdsSaveable(state.template!);
}

function reorder(bound: RowNodes, parent: NodeState, first: number, nextSibling: Int32Array): void {
  const { nodes, resolved } = bound;
  const before = childrenOf(parent);
  const isListed = new Uint8Array(before.length);
  for (let row = first; row > 0; row = nextSibling[row]!)
    if (nodes[row]?.parent === parent) isListed[nodes[row]!.index] = 1;
  const others: NodeState[] = [];
  const patched: NodeState[] = [];
  for (let index = isListed.indexOf(0); index >= 0; index = isListed.indexOf(0, index + 1))
    (isPatchedIn(bound, before[index]!) ? patched : others).push(before[index]!);
  const children: NodeState[] = [];
  let used = 0;
  for (let row = first; row > 0; row = nextSibling[row]!) {
    for (const end = Math.min(used + resolved.index.column(row, GAP), others.length); used < end;)
      children.push(others[used++]!);
    if (nodes[row]?.parent === parent) children.push(nodes[row]!);
  }
  for (; used < others.length; used++) children.push(others[used]!);
  parent.family!.reorder(withPatched(children, patched));
  parent.tree?.noteReorder();
}

/** Puts each of `patched` before the first sibling that its scene lists after it. */
function withPatched(children: NodeState[], patched: readonly NodeState[]): NodeState[] {
  if (patched.length === 0) return children;
  const pending = patched.toSorted((a, b) => b.template!.index - a.template!.index);
  const merged: NodeState[] = [];
  for (const child of children) {
    const precedes = (state: NodeState): boolean =>
      !child.owner || (child.owner === state.owner && child.template!.index > state.template!.index);
    while (pending.length > 0 && precedes(pending.at(-1)!)) merged.push(pending.pop()!);
    merged.push(child);
  }
  return merged.concat(pending.reverse());
}
