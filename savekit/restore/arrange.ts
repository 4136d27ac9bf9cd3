import type { Failures } from '../../base/failures.ts';
import { detach, link, linkAs, relink } from '../../engine/hierarchy.ts';
import * as S from '../../engine/node-state.ts';
import type { NodeState } from '../../engine/node-state.ts';
import { displace, nameAtBirth, originOf, setOrigin } from '../../engine/origin.ts';
import { setGroups } from '../../engine/settings.ts';
import { wake } from '../../engine/sleepers.ts';
import { hasLivingPool } from '../model/pools.ts';
import { GAP, OWNER } from '../snapshot/records-index.ts';
import { CREATED, type RowNodes, UNCHANGED } from './row-nodes.ts';

/** Gives nodes the parents, names, groups and identities of their rows. */
export class Arranger {
  /** Branches that are linked to the tree and have yet to enter it. */
  readonly entering: NodeState[] = [];
  readonly #bound: RowNodes;
  readonly #failures: Failures;
  /** By row: whether every child so far came from the save, so that their names cannot clash. */
  readonly #hasOnlySavedChildren: Uint8Array;
  #gameCalls: number;

  constructor(bound: RowNodes, failures: Failures) {
    this.#bound = bound;
    this.#failures = failures;
    this.#hasOnlySavedChildren = new Uint8Array(bound.nodes.length);
    this.#gameCalls = bound.ledger.core.gameCalls;
  }

  /** Whether a row's node is under another parent than it should be, or under none. */
  isMisplaced(row: number): boolean {
    const { nodes, resolved, isWorld } = this.#bound;
    // Waiting nodes must stay outside the tree only in a world.
    return (
      (isWorld || resolved.parentOf(row) >= 0 || resolved.index.isPooled(row)) &&
      nodes[row]!.parent !== this.#parentOf(row)
    );
  }

  /** Takes out the nodes that are under another parent than their row's. */
  detachMovers(): void {
    const { nodes, how } = this.#bound;
    for (let row = 1; row < nodes.length; row++)
      if (how[row] !== UNCHANGED && nodes[row]?.parent && this.isMisplaced(row))
        detach(nodes[row]!, this.#failures);
  }

  /** For a node that moves itself whenever it enters the tree. */
  putBackQuietly(row: number): void {
    const [state, parent] = [this.#bound.nodes[row]!, this.#parentOf(row)];
    if (state.tree && parent?.tree && state.parent !== parent && !S.isWithin(parent, state))
      relink(parent, state);
  }

  /** Puts a row's node under its parent and names it. It does not enter the tree yet. */
  place(row: number): void {
    const bound = this.#bound;
    const { resolved, ledger } = bound;
    const state = bound.nodes[row];
    if (!state) return;
    const parent = this.#parentOf(row);
    const name = resolved.nameOf(row);
    if (!parent) {
      if (!state.parent) state.name = name;
    } else if (state.parent === parent) {
      if (state.name !== name) parent.family!.rename(state, vacate(bound, parent, name, state));
    } else if (!state.parent && !(state.family && S.isWithin(parent, state))) {
      const parentRow = resolved.parentOf(row);
      if (this.#gameCalls !== ledger.core.gameCalls) this.#hasOnlySavedChildren.fill(0);
      this.#gameCalls = ledger.core.gameCalls;
      const isPlain = resolved.specs[row]!.kind.home === '';
      const cannotClash = !parent.family?.size || (isPlain && this.#hasOnlySavedChildren[parentRow] === 1);
      this.#hasOnlySavedChildren[parentRow] = cannotClash && isPlain ? 1 : 0;
      state.name = cannotClash ? name : vacate(bound, parent, name, state);
      // A family that is built from the save alone comes out in order.
      if (!cannotClash || resolved.index.column(row, GAP) > 0) bound.disordered[parentRow] = 1;
      link(parent, state);
      if (parent.tree) this.entering.push(state);
    }
  }

  /** Puts the top of a new branch under a node that is not part of the load. */
  placeTop(parent: NodeState): void {
    const top = this.#bound.nodes[0]!;
    linkAs(parent, top, this.#bound.resolved.nameOf(0));
    if (parent.tree) this.entering.push(top);
  }

  /** An unsaved node that was there before keeps its groups, but it does not stay saveable. */
  regroup(row: number, isNew: boolean): void {
    const { nodes, resolved, ledger } = this.#bound;
    const state = nodes[row]!;
    const groups = resolved.groupsOf(row);
    if (state.groups === groups) return;
    if (resolved.specs[row]!.binding || isNew) {
      if (!state.groups.equals(groups)) setGroups(state, groups);
    } else if (!groups.has(ledger.group) && state.groups.has(ledger.group))
      setGroups(state, state.groups.without(ledger.group));
  }

  /** Sets a node's groups, and what the engine keeps about where it came from. `keepsPlacement` is for one whose instance may be outside the records. */
  describe(row: number, keepsPlacement: boolean): void {
    const bound = this.#bound;
    const { index, templates, specs } = bound.resolved;
    const state = bound.nodes[row]!;
    const owner = bound.nodeIn(row, OWNER);
    const origin = index.origins[row];
    const { late } = specs[row]!.kind;
    this.regroup(row, bound.how[row] === CREATED && !state.tree);
    state.flags =
      (state.flags & ~(S.QUEUED | S.NAMED_IN_HASTE | S.DISPLACED | S.ADDED_LATE)) | (late ? S.ADDED_LATE : 0);
    if (state.attachment) bound.ledger.tag(state).kind = null;
    if (owner || !keepsPlacement) {
      if (state.owner !== owner || state.template !== templates[row]) disown(state);
      state.template = templates[row]!;
      state.owner = owner;
      if (owner) S.enlistPlaced(state);
      if (owner && origin) owner.flags |= S.LOST_PLACED;
    }
    if (origin) {
      const maker = bound.nodeAt(origin.maker);
      const { arrival, name, nthOfName, nthOfClass } = origin;
      const isOfOuterPool = !maker && !bound.isWorld && hasLivingPool(state);
      bound.ledger.dropChunk(state);
      setOrigin(
        state,
        isOfOuterPool
          ? state.origin!
          : {
              arrival,
              name,
              nthOfName,
              nthOfClass,
              maker: maker && maker !== state ? originOf(maker) : null,
            },
        origin.birth,
      );
      if (arrival === 'chunk' || (name === '' && arrival !== 'spawned')) bound.ledger.noteChunk(state);
      return;
    }
    // Its birth follows as it enters the tree, unless it is not to enter.
    if (state.birth !== 0 || state.origin || !bound.isWorld || bound.hasWaitingRows || bound.hasSpawnedRows)
      state.birth = bound.birthOf(row);
    const maker = state.origin && (owner ?? this.#parentOf(row));
    const name = maker && nameAtBirth({ name: bound.resolved.nameOf(row), template: state.template });
    if (maker)
      Object.assign(state.origin!, { maker: originOf(maker), arrival: late ? 'added' : 'built', name });
  }

  #parentOf(row: number): NodeState | null {
    const bound = this.#bound;
    const { patched, templates } = bound.resolved;
    if (patched.rehomed.size === 0 || !patched.rehomed.has(row)) return bound.nodeAt(patched.parentOf(row));
    const owner = bound.nodeIn(row, OWNER);
    const parent = S.placedIn(owner, templates[row]!.parent);
    return parent && !S.isWithin(parent, bound.nodes[row]!) ? parent : owner;
  }
}

/** For a placed node that takes the row of another. Its own instance has lost it. */
function disown(state: NodeState): void {
  const { owner, template, groups } = state;
  if (!owner || S.placedIn(owner, template) !== state) return;
  owner.extras!.placed![template!.index] = groups;
  owner.flags |= S.LOST_PLACED;
  wake(owner);
}

/** Frees a name for `claimant`. A sibling that has it gets a number, and its own name later if it has a row. */
function vacate(bound: RowNodes, { family }: NodeState, name: string, claimant: NodeState): string {
  const holder = family?.find(name);
  if (holder && holder !== claimant) {
    if (bound.rowOf(holder) < 0) displace(holder);
    family!.rename(holder, family!.freeName(name, claimant));
  }
  return name;
}
