import { CHILDREN_SEEN, branchOf, FREED, isWithin, type NodeState } from '../../engine/node-state.ts';
import { hasLivingPool } from '../model/pools.ts';
import { hasOtherRolls } from '../restore/ongoing/start-up-loader.ts';
import type { Restoration } from '../restore/restoration.ts';
import type { Context } from './context.ts';
import { lossesIn, rowFinder } from './lost-nodes.ts';

/** Whether start-up code in the level, which would not run again, has rolled otherwise, or had or would have got hold of a node that has to be made again. */
export function needsRebuilding(
  { core, ledger }: Context,
  { bound }: Restoration,
  spentKeepers: readonly NodeState[],
  isReplaced: (alive: NodeState) => boolean,
): boolean {
  const level = core.currentScene;
  const { resolved } = bound;
  if (!level || bound.rowOf(level) < 0) return false;
  const staysInLevel = (state: NodeState): boolean =>
    (bound.rowOf(state) >= 0 || !state.groups.has(ledger.group)) &&
    isWithin(state, level) &&
    !isTraveller(state, level);
  if (spentKeepers.some(staysInLevel)) return true;
  const traced = [...resolved.index.traces.keys()].flatMap((row) => bound.nodes[row] ?? []);
  for (const states of [core.reachers, traced])
    for (const state of states) if (hasOtherRolls(state, bound) && staysInLevel(state)) return true;
  const open = bound.openRows();
  if (open.length === 0) return false;
  const rowOf = rowFinder(bound, open);
  const isBack = (dead?: NodeState | null): boolean =>
    !!dead && !!(dead.flags & FREED) && rowOf(dead) !== undefined;
  // Only those that are there at the start of a level can have been missed by its start-up code.
  const early = open.filter((row) => resolved.templates[row]?.parent && !resolved.index.origins[row]);
  const hasListed = (parent: NodeState | null): boolean =>
    !!parent && !!(parent.flags & CHILDREN_SEEN) && isWithin(parent, level);
  if (early.some((row) => hasListed(bound.nodeAt(resolved.parentOf(row))))) return true;
  const earlyGroups = new Set(early.flatMap((row) => resolved.groupsOf(row).names));
  for (const state of core.reachers) {
    const { reached, listedGroups, mayHoldCrowd } = state.extras!;
    const isWired =
      mayHoldCrowd ||
      reached!.some(isReplaced) ||
      lossesIn(reached!).some(({ dead }) => isBack(dead) || isBack(dead.extras?.wasBelow)) ||
      listedGroups.names.some((group) => earlyGroups.has(group));
    if (isWired && staysInLevel(state)) return true;
  }
  return false;
}

/** The nodes of a branch that go when it is built anew: all but those that have come from elsewhere. */
export function partsOf(top: NodeState): NodeState[] {
  return branchOf(top).filter((state) => !isTraveller(state, top));
}

/** Whether it is, or is below, a node that the level has not made. */
function isTraveller(state: NodeState, level: NodeState): boolean {
  for (let each = state; each !== level; each = each.parent!) {
    const { serial, owner, origin } = each;
    if (serial < level.serial && !owner && origin && origin.arrival !== 'spawned') return true;
    if (hasLivingPool(each) && !isWithin(origin!.maker!.node, level)) return true;
  }
  return false;
}
