import { FREED, type NodeState } from '../../../engine/node-state.ts';
import type { Ledger } from '../ledger.ts';
import { isAddedByPlay } from './timers.ts';

/** Rolls that cannot have decided what start-up code spawned or wired in its own scene are not repeated, and need no saving. */
export function rollsOf(state: NodeState): number[] | undefined {
  const { rolls, reached } = state.extras ?? {};
  const isNear = ({ owner, origin }: NodeState): boolean =>
    (owner !== null && (owner === state || owner === state.owner)) || origin?.maker?.node === state;
  return rolls && (rolls.isLoaded || reached?.some((each) => each !== state && isNear(each)))
    ? rolls.runs
    : undefined;
}

/** Whether an unsaved node needs a row, so that a saved node which it has spawned can hold its rolls. */
export function isRollingSpawner(state: NodeState, ledger: Ledger): boolean {
  const isSavedSpawn = ({ origin, groups, flags }: NodeState): boolean =>
    origin?.arrival === 'spawned' &&
    origin.maker?.node === state &&
    groups.has(ledger.group) &&
    !(flags & FREED);
  if (!state.extras?.rolls || !state.extras.reached?.some(isSavedSpawn)) return false;
  // A row would bring back what no restart has.
  for (let each = state; !each.groups.has(ledger.group) && each.parent; each = each.parent)
    if (isAddedByPlay(each, ledger) && each !== ledger.core.currentScene && each.origin?.arrival !== 'chunk')
      return false;
  return true;
}
