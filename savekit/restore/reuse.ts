import {
  branchOf,
  childrenOf,
  DISPLACED,
  FREED,
  type NodeState,
  OWED_READY,
  QUEUED,
} from '../../engine/node-state.ts';
import { originOf } from '../../engine/origin.ts';
import { withName } from '../model/ledger.ts';
import { isPoolOrigin } from '../model/pools.ts';
import { groupBy } from '../snapshot/group-by.ts';
import * as I from '../snapshot/records-index.ts';
import { noteComponents } from '../values/components.ts';
import * as M from './matcher.ts';
import { REUSED, type RowNodes, UNCHANGED } from './row-nodes.ts';

export interface LiveNodes {
  /** The first is the node of row 0. The others wait outside the tree. */
  readonly tops: readonly NodeState[];
  /** Searches for the pooled nodes. */
  readonly pooled?: () => readonly NodeState[];
  /** Nodes among them that no row may reuse. */
  readonly barred?: ReadonlySet<NodeState> | undefined;
  /** Whether an id is enough to know a node by. */
  readonly trustsIds?: boolean;
}

/** Gives rows the live nodes that they reuse, and changes nothing. Returns the nodes that are left, parents first. */
export function reuseLive(bound: RowNodes, { tops, pooled, barred, trustsIds }: LiveNodes): NodeState[] {
  bound.bind(0, tops[0]!, REUSED);
  const open = bindUnchanged(bound, barred);
  const unbound = (state: NodeState): boolean => bound.rowOf(state) < 0;
  const { hasPools, core, booted } = bound.ledger;
  if (booted.size > 0 && bound.isWorld) bindPutBack(bound, open);
  const inPools = (hasPools || (core.hasLooseNodes && open.length > 0) ? pooled?.() : undefined) ?? [];
  const left = leftAmong(bound, [...tops.slice(1), ...inPools]);
  /** The game may have yet to add one that it has never used, or that boot code made. */
  const mayGo = (): ((state: NodeState) => boolean) => {
    const staying = inPools.filter((top) => unbound(top) && (top.birth === 0 || top.serial < core.bootEnd));
    const spared = new Set(staying.flatMap(branchOf));
    return (state) => unbound(state) && !spared.has(state);
  };
  if (open.length === 0 || left.length === 0) return inPools.length > 0 ? left.filter(mayGo()) : left;
  const matcher = new M.Matcher(bound, open);
  const candidates = left.filter((state) => !barred?.has(state));
  const dependants = groupBy(candidates, (state) => originOf(state).maker);
  const isOpen = (row: number): boolean => !bound.nodes[row];
  const offer = (state: NodeState, rules: readonly M.Rule[]): boolean => {
    const isGuess = rules[0] === M.BY_TURN || rules[0] === M.BY_SPAWNER;
    // Each node that a keeper has made is known exactly, however like the others it is.
    const needsExact = !!state.extras?.keeper && rules[0] !== M.BY_ID && rules !== M.EXACT;
    const accepts = (row: number): boolean =>
      !(needsExact && isPoolOrigin(bound.resolved.index.origins[row])) &&
      (!isGuess || bound.isOfSameSort(row, state)) &&
      !isOtherChunk(bound.resolved.index.origins[row], state);
    const row = unbound(state) ? matcher.find(state, rules, isOpen, accepts) : -1;
    if (row < 0) return false;
    bound.bind(row, state, REUSED);
    // A pooled node may have neither entered a tree nor been saved, so that its components are not known yet.
    if (state.flags & OWED_READY) noteComponents(state.node, state.serial, bound.resolved.catalogue, 'met');
    return true;
  };
  for (const rules of [
    [M.BY_ID],
    M.EXACT,
    [M.BY_NAME, ...(trustsIds ? [M.BY_ID_ALONE] : [])],
    [M.BY_TURN],
    [M.BY_SPAWNER],
  ]) {
    for (const candidate of candidates) {
      if (!offer(candidate, rules) || rules[0] === M.BY_ID) continue;
      // What it has made can now be known exactly, and must be before a looser rule takes those rows.
      for (const stack = [candidate]; stack.length > 0;)
        for (const made of dependants.get(stack.pop()!.origin) ?? [])
          if (offer(made, M.EXACT) || unbound(made)) stack.push(made);
    }
  }
  return left.filter(mayGo());
}

/** What a chunk's start-up code has built may depend on its key. An empty one is unknown. */
function isOtherChunk(saved: { arrival: string; name: string } | undefined, { origin }: NodeState): boolean {
  const isChunk = (each: typeof saved | null): boolean => each?.arrival === 'chunk' && each.name !== '';
  return isChunk(saved) && isChunk(origin) && saved!.name !== origin!.name;
}

/** An earlier load has put these back as boot code made them. The start-up code that adds them may not run again. */
function bindPutBack(bound: RowNodes, open: readonly number[]): void {
  const { index, specs } = bound.resolved;
  for (const state of bound.ledger.booted.keys()) {
    if (state.birth !== 0 || state.parent || state.flags & FREED) continue;
    const row = open.find((each) => {
      const origin = index.origins[each];
      const isSame = origin?.arrival === 'booted' && origin.name === state.name;
      return isSame && specs[each]!.type === state.type && !bound.nodes[each];
    });
    if (row !== undefined) bound.bind(row, state, REUSED);
  }
}

/** The nodes without a row below those that have one, and in the branches of `others`. */
function leftAmong(bound: RowNodes, others: readonly NodeState[]): NodeState[] {
  const { nodes, how, disordered } = bound;
  const left: NodeState[] = [];
  const add = (top: NodeState): void => {
    if (!top.family) left.push(top);
    else for (const state of branchOf(top)) left.push(state);
  };
  for (let row = 0; row < nodes.length; row++) {
    if (!disordered[row] && how[row] === UNCHANGED) continue;
    for (const child of nodes[row] ? childrenOf(nodes[row]!) : []) if (bound.rowOf(child) < 0) add(child);
  }
  others.forEach(add);
  return left;
}

/**
 * The shortcut for most rows of a load in place: binds the nodes that have the id, origin, parent and name of
 * their rows. Returns the other rows. A node whose children are not just those of its row is marked as disordered.
 */
function bindUnchanged(bound: RowNodes, barred: ReadonlySet<NodeState> | undefined): number[] {
  const { ledger, nodes, how, resolved, disordered } = bound;
  const { specs, templates, index } = resolved;
  const { rows, origins } = index;
  const { strings } = index.records;
  const nextIndex = new Int32Array(specs.length);
  /** By row: how many of its node's children have no row yet. */
  const unbound = new Int32Array(specs.length);
  const open: number[] = [];
  for (let row = 1, at = I.ROW_SIZE; row < specs.length; row++, at += I.ROW_SIZE) {
    const spec = specs[row];
    if (!spec) continue;
    const parent = rows[at + I.PARENT]!;
    const family = parent < 0 ? null : nodes[parent]?.family;
    let state = family?.list()[nextIndex[parent]! + rows[at + I.GAP]!];
    let tag = state && ledger.find(state);
    if (family && tag?.id !== rows[at + I.ID]) {
      disordered[parent] = 1;
      tag = (state = family.find(resolved.nameOf(row))) && ledger.find(state);
    }
    const template = templates[row]!;
    const stem = rows[at + I.STEM]!;
    if (
      !state ||
      !tag ||
      tag.id !== rows[at + I.ID] ||
      tag.era !== ledger.era ||
      state.type !== spec.type ||
      state.template !== template ||
      (stem < 0
        ? state.name !== template.name
        : withName(tag, state.name).number !== rows[at + I.NAME_NUMBER] || tag.stem !== strings[stem]) ||
      (state.flags & DISPLACED ? state.birth : 0) !== (origins[row]?.birth ?? 0) ||
      (tag.row < row && nodes[tag.row] === state) ||
      barred?.has(state)
    ) {
      if (parent >= 0) disordered[parent] = 1;
      open.push(row);
      continue;
    }
    nextIndex[parent] = state.index + 1;
    unbound[parent]!--;
    unbound[row] = state.family?.size ?? 0;
    nodes[(tag.row = row)] = state;
    const owner = rows[at + I.OWNER]!;
    const maker = origins[row]?.maker ?? -1;
    const hasSameTies =
      state.owner === (owner < 0 ? null : (nodes[owner] ?? state)) &&
      (maker < 0 || state.origin?.maker?.node === nodes[maker]) &&
      !(resolved.patched.rehomed.size > 0 && resolved.patched.rehomed.has(row));
    how[row] =
      hasSameTies && state.groups.equals(spec.groups ?? template.groups) && !(state.flags & QUEUED)
        ? UNCHANGED
        : REUSED;
  }
  for (let row = 1; row < unbound.length; row++) if (unbound[row] !== 0) disordered[row] = 1;
  return open;
}
