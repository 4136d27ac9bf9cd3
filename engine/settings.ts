import type { GroupSet } from './group-set.ts';
import {
  childrenOf,
  extrasOf,
  type NodeState,
  PROCESS_MODES,
  PROCESS_OFF,
  type ProcessMode,
  RUNS_PAUSED,
  RUNS_UNPAUSED,
} from './node-state.ts';
import { misuse } from './paths.ts';
import { wake } from './sleepers.ts';
import { isInProcessPass } from './tree-core.ts';
import { noteEdit } from './start-up.ts';

const RUNS = RUNS_UNPAUSED | RUNS_PAUSED;
const RUNS_IN_MODE = { pausable: RUNS_UNPAUSED, whenPaused: RUNS_PAUSED, always: RUNS, disabled: 0 };

export function setGroups(state: NodeState, groups: GroupSet): void {
  const before = state.groups;
  state.groups = groups;
  noteEdit(state);
  state.tree?.regroup(state, before);
}

export function setProcessing(state: NodeState, on: boolean): void {
  const wasInPass = isInProcessPass(state);
  if (on === !!(state.flags & PROCESS_OFF)) wake(state);
  state.flags = on ? state.flags & ~PROCESS_OFF : state.flags | PROCESS_OFF;
  if (!state.tree || wasInPass === isInProcessPass(state)) return;
  if (on) state.tree.processing.join(state);
  else state.tree.processing.noteDeparture();
}

export function setProcessPriority(state: NodeState, priority: number): void {
  if (priority === (state.extras?.processPriority ?? 0)) return;
  if (!Number.isFinite(priority)) throw misuse(state, `processPriority must be a number, not ${priority}.`);
  extrasOf(state).processPriority = priority;
  wake(state);
  if (state.tree) state.tree.orderVersion++;
}

export function setProcessMode(state: NodeState, mode: ProcessMode): void {
  if (mode === (state.extras?.processMode ?? 'inherit')) return;
  if (!PROCESS_MODES.includes(mode)) {
    throw misuse(state, `processMode must be one of ${PROCESS_MODES.join(', ')}, not "${mode}".`);
  }
  if (mode === 'inherit' && state === state.tree?.root) throw misuse(state, 'the root cannot inherit.');
  extrasOf(state).processMode = mode;
  wake(state);
  const stack = [state];
  for (let each = stack.pop(); each; each = stack.pop()) {
    if (each.tree && resolveProcessMode(each)) for (const child of childrenOf(each)) stack.push(child);
  }
}

/** Works out when a node inside a tree may run, from its mode or its parent. True if that changed. */
export function resolveProcessMode(state: NodeState): boolean {
  const mode = state.extras?.processMode ?? 'inherit';
  const before = state.flags;
  state.flags = (before & ~RUNS) | (mode === 'inherit' ? state.parent!.flags & RUNS : RUNS_IN_MODE[mode]);
  return state.flags !== before;
}

/** Whether the node's process mode lets it run now. The node is inside a tree. */
export function canProcess(state: NodeState): boolean {
  return (state.flags & (state.tree!.tree.paused ? RUNS_PAUSED : RUNS_UNPAUSED)) !== 0;
}
