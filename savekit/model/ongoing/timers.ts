import { ADDED_LATE, type NodeState, OWED_READY } from '../../../engine/node-state.ts';
import { originOf, stepOf } from '../../../engine/origin.ts';
import type { Timer } from '../../../engine/timer.ts';
import type { Ledger } from '../ledger.ts';
import { problemOfHandlers } from './handlers.ts';

/** Whether a save holds the node's fields: it has the tag, or it is a timer that goes with its parent. */
export function isSaved(state: NodeState, ledger: Ledger): boolean {
  return state.groups.has(ledger.group) || (state.extras?.isTimer === true && isSavedTimer(state, ledger));
}

/** An untagged timer of a registered class, whose parent has the tag. */
export function isTimerOfSaved(
  { extras, parent, groups, type }: NodeState,
  { group, core }: Ledger,
): boolean {
  return (
    extras?.isTimer === true &&
    !groups.has(group) &&
    !!parent?.groups.has(group) &&
    core.tree.project.classOf(type) !== undefined
  );
}

function isSavedTimer(state: NodeState, ledger: Ledger): boolean {
  if (!isTimerOfSaved(state, ledger)) return false;
  if (isAddedByPlay(state, ledger)) return problemOfTimer(state, ledger) === undefined;
  // A constructor may have made a timer that the save says play had removed. It stays until its parent's start-up code has run.
  return !(
    state.flags & OWED_READY && state.parent!.extras?.ongoing?.endedTimers.has(stepOf(originOf(state)))
  );
}

export function isAddedByPlay({ flags, origin, serial }: NodeState, { core }: Ledger): boolean {
  return !!(flags & ADDED_LATE) && origin?.arrival !== 'spawned' && serial >= core.bootEnd;
}

/** What play has connected to the timer that a restart could not bring back. */
export function problemOfTimer(state: NodeState, ledger: Ledger): string | undefined {
  const { timeout } = state.node as Timer;
  if (!timeout.hasConnections) return undefined;
  const spare = ledger.core.tree.project.spareOf(state.type) as Timer;
  return problemOfHandlers(
    timeout,
    ledger,
    isAddedByPlay(state, ledger) ? spare.timeout.allConnections().length : Infinity,
  );
}
