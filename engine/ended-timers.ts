import { ADDED_LATE, type NodeState } from './node-state.ts';
import { noteChange, ongoingOf } from './ongoing.ts';
import { originOf, stepOf } from './origin.ts';
import { startUp } from './start-up.ts';

/** Call it before a timer leaves its parent. A save must say if start-up code would bring back one that play has removed. */
export function noteTimerLeaving(timer: NodeState, parent: NodeState): void {
  if (!parent.tree || startUp.running || startUp.exits > 0) return;
  const origin = originOf(timer);
  if (timer.flags & ADDED_LATE && origin.arrival !== 'spawned' && timer.serial >= parent.tree.bootEnd) return;
  ongoingOf(parent).endedTimers.add(stepOf(origin));
  noteChange(parent);
}
