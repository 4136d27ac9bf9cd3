import { pathOf } from '../../engine/paths.ts';
import { branchOf, extrasOf, FREED, type NodeState, TAKEN_OUT, WAITING } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import type { Ledger } from '../model/ledger.ts';
import { aboveOf } from '../model/missing-node.ts';
import { Reach } from '../model/reach.ts';
import { readNode } from '../model/read-node.ts';
import type { RememberedLevel } from '../model/remembered-levels.ts';
import { explain, type Reading } from '../values/dictionaries.ts';
import type { SaveHooks } from '../values/hooks.ts';

/** The nodes for which a level keeps a place. */
export function claimedBy({ records, links }: RememberedLevel): NodeState[] {
  return records.claims.flatMap((link) => (links[link] instanceof Node ? stateOf(links[link]) : []));
}

/** A level's root, if that waits. Its row is then the only one. */
export function waitingRootOf(level: RememberedLevel): NodeState | undefined {
  const [first] = claimedBy(level);
  return first && level.records.rowCount === 1 ? first : undefined;
}

/** Outside the tree a node may lack what its `saveToDict` reads, so a branch that is about to wait is read once more. */
export function readDictionaries(ledger: Ledger, tops: readonly NodeState[]): Map<NodeState, Reading> {
  const readings = new Map<NodeState, Reading>();
  for (const state of tops.flatMap(branchOf)) {
    const plan =
      (state.node as SaveHooks).saveToDict &&
      state.groups.has(ledger.group) &&
      ledger.tables.catalogue.planOf(state.type);
    try {
      if (plan) readings.set(state, readNode(state, plan, ledger.tag(state))!);
    } catch (error) {
      throw explain(error, pathOf(state));
    }
  }
  return readings;
}

/** The unsaved nodes in waiting branches that saved ones there refer to. A capture must know them ahead, to write them in order. */
export function referredWithin(ledger: Ledger, tops: readonly NodeState[]): NodeState[] {
  const isUnsaved = ({ groups }: NodeState): boolean => !groups.has(ledger.group);
  if (!tops.some((top) => branchOf(top).some(isUnsaved))) return [];
  return [...new Reach(ledger, tops, false).search([], tops).referred].filter(isUnsaved);
}

/** Whether the game may hold a waiting node where no search can see, as with a hero in a module's variable. */
export function isHeldByGame({ core }: Ledger, { flags, serial, template, origin }: NodeState): boolean {
  return (
    !!(flags & TAKEN_OUT) || origin?.arrival === 'booted' || (serial < core.bootEnd && !template?.parent)
  );
}

export function beginWait(ledger: Ledger, top: NodeState, level: RememberedLevel | null): void {
  for (const state of branchOf(top)) state.flags |= WAITING;
  extrasOf(top).lastTree = ledger.core;
  ledger.hasHadWaits = true;
  ledger.waiting.set(top, level);
}

/** The node no longer belongs to its level. */
export function endWait(ledger: Ledger, top: NodeState): void {
  const level = ledger.waiting.get(top);
  ledger.waiting.delete(top);
  for (const link of level?.records.claims ?? [])
    if (level!.links[link] === top.node) ledger.levels.unlink(level!, link);
}

/** Ends the wait of the nodes that the game has freed, or given another parent. */
export function dropLapsedWaits(ledger: Ledger): void {
  for (const top of ledger.waiting.keys()) if (top.parent || top.flags & FREED) endWait(ledger, top);
}

/** Remembers a level, perhaps in place of an earlier form of it. */
export function remember(ledger: Ledger, level: RememberedLevel): void {
  ledger.levels.add(level);
  if (ledger.waiting.size === 0) return;
  for (const top of claimedBy(level)) if (ledger.waiting.has(top)) ledger.waiting.set(top, level);
}

/** Its waiting nodes go on waiting, for as long as something refers to them. */
export function drop(ledger: Ledger, level: RememberedLevel): void {
  ledger.levels.remove(level);
  for (const top of claimedBy(level)) if (ledger.waiting.has(top)) ledger.waiting.set(top, null);
}

/** Those that have no ancestor among the others. */
export function outermost(states: readonly NodeState[]): NodeState[] {
  const all = new Set(states);
  return [...all].filter((state) => {
    for (let each = aboveOf(state); each; each = aboveOf(each)) if (all.has(each)) return false;
    return true;
  });
}
