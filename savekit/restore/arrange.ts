import type { Failures } from '../../engine/failures.ts';
import { detach, link, linkAs } from '../../engine/hierarchy.ts';
import {
  ADDED_LATE,
  branchOf,
  childrenOf,
  DISPLACED,
  extrasOf,
  FREED,
  isWithin,
  NAMED_IN_HASTE,
  type NodeState,
  QUEUED,
} from '../../engine/node-state.ts';
import { setGroups } from '../../engine/settings.ts';
import * as R from '../snapshot/records.ts';
import { type Cast, CREATED, HELD, UNCHANGED } from './cast.ts';

/** Gives the nodes of a cast the parents, names, order, groups and identities of their rows. */
export class Arranger {
  /** Branches that are linked to the tree and have yet to enter it. */
  entering: NodeState[] = [];
  readonly #cast: Cast;
  readonly #failures: Failures;
  /** By row: whether every child so far came from the save, so that their names cannot clash. */
  readonly #hasOnlySavedChildren: Uint8Array;
  #gameCalls: number;

  constructor(cast: Cast, failures: Failures) {
    this.#cast = cast;
    this.#failures = failures;
    this.#hasOnlySavedChildren = new Uint8Array(cast.nodes.length);
    this.#gameCalls = cast.ledger.core.gameCalls;
  }

  /** Takes out the nodes that are under another parent than their row's. */
  detachMovers(trustsUnchanged: boolean): void {
    const { nodes, how } = this.#cast;
    for (let row = 1; row < nodes.length; row++) {
      if (trustsUnchanged && how[row] === UNCHANGED) continue;
      const state = nodes[row];
      if (state?.parent && state.parent !== this.#parentOf(row)) detach(state, this.#failures);
    }
  }

  /** Puts a row's node under its parent and names it. It does not enter the tree yet. */
  place(row: number): void {
    const cast = this.#cast;
    const state = cast.nodes[row];
    if (!state || state.flags & FREED) return;
    const parent = this.#parentOf(row);
    const name = cast.how[row] === HELD ? state.name : cast.resolved.names[row]!;
    if (!parent || parent.flags & FREED) {
      if (!state.parent) state.name = name;
    } else if (state.parent === parent) {
      if (state.name !== name) parent.family!.rename(state, vacate(cast, parent, name, state));
    } else if (!state.parent) {
      const parentRow = cast.resolved.column(row, R.PARENT);
      if (this.#gameCalls !== cast.ledger.core.gameCalls) this.#hasOnlySavedChildren.fill(0);
      this.#gameCalls = cast.ledger.core.gameCalls;
      const isPlain = cast.resolved.specs[row]!.kind.home === '' && cast.how[row] !== HELD;
      const cannotClash = !parent.family?.size || (isPlain && this.#hasOnlySavedChildren[parentRow] === 1);
      this.#hasOnlySavedChildren[parentRow] = cannotClash && isPlain ? 1 : 0;
      state.name = cannotClash ? name : vacate(cast, parent, name, state);
      // A family that is built from the save alone comes out in order.
      if (!cannotClash || cast.resolved.column(row, R.GAP) > 0) cast.disordered[parentRow] = 1;
      link(parent, state);
      if (parent.tree) this.entering.push(state);
    }
  }

  /** The same for all rows that need it, less those marked in `waits`. */
  placeChanged(waits: Uint8Array | null): void {
    const { how } = this.#cast;
    for (let row = 1; row < how.length; row++) if (how[row] !== UNCHANGED && !waits?.[row]) this.place(row);
  }

  /** Puts the top of a new branch under a node that is not part of the load. */
  placeTop(parent: NodeState): void {
    const top = this.#cast.nodes[0]!;
    linkAs(parent, top, this.#cast.resolved.names[0]!);
    if (parent.tree) this.entering.push(top);
  }

  /** Puts siblings in their saved order. Unsaved ones keep theirs, in the gaps, and those that a patch put here follow their scene. */
  order(isPatched: ((state: NodeState) => boolean) | null): void {
    const { nodes, resolved, disordered } = this.#cast;
    const { rows } = resolved.records;
    if (!disordered.includes(1)) return;
    // Each suspect's children, as a chain of rows.
    const firstChild = new Int32Array(nodes.length);
    const nextSibling = new Int32Array(nodes.length);
    for (let row = nodes.length - 1; row > 0; row--) {
      const parentRow = rows[row * R.ROW_SIZE + R.PARENT]!;
      if (parentRow < 0 || !disordered[parentRow]) continue;
      nextSibling[row] = firstChild[parentRow]!;
      firstChild[parentRow] = row;
    }
    for (let row = 0; row < nodes.length; row++) {
      const parent = firstChild[row] ? nodes[row] : null;
      if (!parent?.family || (!isPatched && this.#isInOrder(parent, firstChild[row]!, nextSibling))) continue;
      this.#reorder(parent, firstChild[row]!, nextSibling, isPatched);
    }
  }

  #isInOrder(parent: NodeState, first: number, nextSibling: Int32Array): boolean {
    const { nodes, resolved } = this.#cast;
    const children = childrenOf(parent);
    for (let row = first, index = 0; row > 0; row = nextSibling[row]!, index++) {
      index += resolved.column(row, R.GAP);
      if (index >= children.length || children[index] !== nodes[row]) return false;
    }
    return true;
  }

  #reorder(
    parent: NodeState,
    first: number,
    nextSibling: Int32Array,
    isPatched: ((state: NodeState) => boolean) | null,
  ): void {
    const { nodes, resolved } = this.#cast;
    const before = childrenOf(parent);
    const isListed = new Uint8Array(before.length);
    for (let row = first; row > 0; row = nextSibling[row]!)
      if (nodes[row]?.parent === parent) isListed[nodes[row]!.index] = 1;
    const others: NodeState[] = [];
    const patched: NodeState[] = [];
    for (let index = isListed.indexOf(0); index >= 0; index = isListed.indexOf(0, index + 1)) {
      (isPatched?.(before[index]!) ? patched : others).push(before[index]!);
    }
    const children: NodeState[] = [];
    let used = 0;
    for (let row = first; row > 0; row = nextSibling[row]!) {
      for (const end = Math.min(used + resolved.column(row, R.GAP), others.length); used < end;)
        children.push(others[used++]!);
      if (nodes[row]?.parent === parent) children.push(nodes[row]!);
    }
    for (; used < others.length; used++) children.push(others[used]!);
    parent.family!.reorder(withPatched(children, patched));
    parent.tree?.noteReorder();
  }

  /** An unsaved node that was there before keeps its groups, but it does not stay saveable. */
  regroup(row: number, isNew: boolean): void {
    const { nodes, resolved, ledger } = this.#cast;
    const state = nodes[row]!;
    const { kind, groups } = resolved.specs[row]!;
    if (state.groups === groups) return;
    if (kind.role === 'saved' || isNew) {
      if (!state.groups.equals(groups)) setGroups(state, groups);
    } else if (!groups.has(ledger.group) && state.groups.has(ledger.group))
      setGroups(state, state.groups.without(ledger.group));
  }

  /** Sets a node's groups, and what else the engine keeps about where it came from. */
  describe(row: number, isFirstTime: boolean, keepsPlacement: boolean): void {
    const cast = this.#cast;
    const state = cast.nodes[row]!;
    const { kind, template } = cast.resolved.specs[row]!;
    this.regroup(row, isFirstTime && cast.how[row] === CREATED);
    state.flags &= ~(QUEUED | NAMED_IN_HASTE);

    const owner = cast.nodeIn(row, R.OWNER);
    if (owner || !keepsPlacement) {
      state.template = template;
      state.owner = owner;
      cast.notePlaced(state, true);
    }
    const spawner = cast.nodeIn(row, R.SPAWNER);
    if (spawner || state.extras) extrasOf(state).spawner = spawner;
    state.flags = kind.late ? state.flags | ADDED_LATE : state.flags & ~ADDED_LATE;
    state.birth = cast.birthOf(row);
    const parentRow = cast.resolved.column(row, R.PARENT);
    const followsFromPlace =
      cast.resolved.column(row, R.ORIGIN) === 0 &&
      (parentRow > 0 || cast.nodes[0]?.birth === cast.birthOf(0));
    state.flags = followsFromPlace ? state.flags & ~DISPLACED : state.flags | DISPLACED;
  }

  /** Makes a branch that waited for its level part of the level's new instance. */
  readmit(row: number): void {
    const cast = this.#cast;
    const top = cast.nodes[row]!;
    const owner = cast.nodeIn(row, R.OWNER);
    for (const state of owner ? branchOf(top) : []) {
      const isOwnerless = !state.owner || state.owner.flags & FREED;
      if (!isOwnerless || !state.template?.parent || state.template.home !== top.template?.home) continue;
      state.owner = owner;
      cast.notePlaced(state, true);
    }
  }

  #parentOf(row: number): NodeState | null {
    const cast = this.#cast;
    if (cast.resolved.rehomed.size === 0 || !cast.resolved.rehomed.has(row))
      return cast.nodeIn(row, R.PARENT);
    const owner = cast.nodeIn(row, R.OWNER);
    const parent = cast.placedIn(owner, cast.resolved.specs[row]!.template!.parent);
    return parent && !isWithin(parent, cast.nodes[row]!) ? parent : owner;
  }
}

/** Frees a name for `claimant`. A sibling that has it gets a number, and its own name later if it has a row. */
export function vacate(cast: Cast, { family }: NodeState, name: string, claimant: NodeState): string {
  const holder = family?.find(name);
  if (holder && holder !== claimant) {
    family!.rename(holder, family!.freeName(name, claimant));
    if (holder.birth !== 0 && cast.rowOf(holder) < 0) holder.flags |= DISPLACED;
  }
  return name;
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
