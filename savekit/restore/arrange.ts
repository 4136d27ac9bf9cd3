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
      if (state.name !== name) parent.family!.rename(state, this.#vacate(parent, name, state));
    } else if (!state.parent) {
      const parentRow = cast.resolved.column(row, R.PARENT);
      if (this.#gameCalls !== cast.ledger.core.gameCalls) this.#hasOnlySavedChildren.fill(0);
      this.#gameCalls = cast.ledger.core.gameCalls;
      const isPlain = cast.resolved.specs[row]!.kind.home === '' && cast.how[row] !== HELD;
      const cannotClash = !parent.family?.size || (isPlain && this.#hasOnlySavedChildren[parentRow] === 1);
      this.#hasOnlySavedChildren[parentRow] = cannotClash && isPlain ? 1 : 0;
      state.name = cannotClash ? name : this.#vacate(parent, name, state);
      // A family that is built from the save alone comes out in order.
      if (!cannotClash || cast.resolved.column(row, R.GAP) > 0) cast.disordered[parentRow] = 1;
      link(parent, state);
      if (parent.tree) this.entering.push(state);
    }
  }

  /** Puts the top of a new branch under a node that is not part of the load. */
  placeTop(parent: NodeState): void {
    const top = this.#cast.nodes[0]!;
    linkAs(parent, top, this.#cast.resolved.names[0]!);
    if (parent.tree) this.entering.push(top);
  }

  /** Puts siblings in their saved order. Unsaved ones keep theirs, in the gaps, and those that a patch put here follow their scene. */
  order(hasPatches: boolean, isPatched: (state: NodeState) => boolean): void {
    const { nodes, resolved, disordered: suspects } = this.#cast;
    const { rows } = resolved.records;
    if (!suspects.includes(1)) return;
    const nextIndex = new Int32Array(nodes.length);
    const disordered = new Map<NodeState, { state: NodeState; gap: number }[]>();
    for (let round = 0; round === 0 || (round === 1 && disordered.size > 0); round++) {
      const carried = new Int32Array(nodes.length);
      for (let row = 1, at = R.ROW_SIZE; row < nodes.length; row++, at += R.ROW_SIZE) {
        const parentRow = rows[at + R.PARENT]!;
        if (parentRow < 0 || !suspects[parentRow]) continue;
        const state = nodes[row];
        const parent = nodes[parentRow];
        const gap = rows[at + R.GAP]! + carried[parentRow]!;
        // The gap before a node that is gone is still there.
        carried[parentRow] = !state || !parent || state.parent !== parent ? gap : 0;
        if (!state || !parent || state.parent !== parent) continue;
        if (round === 1) disordered.get(parent)?.push({ state, gap });
        else if (
          (hasPatches || childrenOf(parent)[nextIndex[parentRow]! + gap] !== state) &&
          !disordered.has(parent)
        )
          disordered.set(parent, []);
        nextIndex[parentRow]! += gap + 1;
      }
    }
    for (const [parent, recorded] of disordered) {
      const listed = new Set(recorded.map(({ state }) => state));
      const unlisted = childrenOf(parent).filter((child) => !listed.has(child));
      const patched = new Set(hasPatches ? unlisted.filter(isPatched) : []);
      const others = unlisted.filter((child) => !patched.has(child));
      const children: NodeState[] = [];
      let used = 0;
      for (const { state, gap } of recorded) {
        for (const end = Math.min(used + gap, others.length); used < end;) children.push(others[used++]!);
        children.push(state);
      }
      parent.family!.reorder(withPatched(children.concat(others.slice(used)), patched));
      parent.tree?.noteReorder();
    }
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

  /** Frees a name for `claimant`. A sibling that has it gets a number, and its own name later if it has a row. */
  #vacate(parent: NodeState, name: string, claimant: NodeState): string {
    const family = parent.family!;
    const holder = family.find(name);
    if (holder && holder !== claimant) {
      family.rename(holder, family.freeName(name, claimant));
      if (holder.birth !== 0 && this.#cast.rowOf(holder) < 0) holder.flags |= DISPLACED;
    }
    return name;
  }
}

/** Puts each of `patched` before the first sibling that its scene lists after it. */
function withPatched(children: NodeState[], patched: ReadonlySet<NodeState>): NodeState[] {
  if (patched.size === 0) return children;
  const pending = [...patched].sort((a, b) => b.template!.index - a.template!.index);
  const merged: NodeState[] = [];
  for (const child of children) {
    const precedes = (state: NodeState): boolean =>
      !child.owner || (child.owner === state.owner && child.template!.index > state.template!.index);
    while (pending.length > 0 && precedes(pending.at(-1)!)) merged.push(pending.pop()!);
    merged.push(child);
  }
  return merged.concat(pending.reverse());
}
