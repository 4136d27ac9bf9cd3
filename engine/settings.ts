import type { GroupSet } from './group-set.ts';
import { extrasOf, type NodeState, PROCESS_MODES, PROCESS_OFF, type ProcessMode } from './node-state.ts';
import { misuse } from './paths.ts';
import { isInProcessPass } from './tree-core.ts';

export function setGroups(state: NodeState, groups: GroupSet): void {
  const before = state.groups;
  state.groups = groups;
  state.tree?.regroup(state, before);
}

export function setProcessing(state: NodeState, on: boolean): void {
  const wasInPass = isInProcessPass(state);
  state.flags = on ? state.flags & ~PROCESS_OFF : state.flags | PROCESS_OFF;
  if (!state.tree || wasInPass === isInProcessPass(state)) return;
  if (on) state.tree.processing.join(state);
  else state.tree.processing.noteDeparture();
}

export function setProcessPriority(state: NodeState, priority: number): void {
  if (priority === (state.extras?.processPriority ?? 0)) return;
  if (!Number.isFinite(priority)) throw misuse(state, `processPriority must be a number, not ${priority}.`);
  extrasOf(state).processPriority = priority;
  if (state.tree) state.tree.orderVersion++;
}

export function setProcessMode(state: NodeState, mode: ProcessMode): void {
  if (mode === (state.extras?.processMode ?? 'inherit')) return;
  if (!PROCESS_MODES.includes(mode)) {
    throw misuse(state, `processMode must be one of ${PROCESS_MODES.join(', ')}, not "${mode}".`);
  }
  if (mode === 'inherit' && state === state.tree?.root) throw misuse(state, 'the root cannot inherit.');
  extrasOf(state).processMode = mode;
  if (state.tree) state.tree.modeVersion++;
}

/** Whether the node's process mode lets it run now. The node is inside a tree. */
export function canProcess(state: NodeState): boolean {
  const core = state.tree!;
  // Passes mostly go from a node to its sibling or child, so the last answer ends most climbs.
  const last = core.lastMode;
  const known = last.version === core.modeVersion + core.shapeVersion ? last.state : null;
  let source = state;
  while (source !== known && (source.extras?.processMode ?? 'inherit') === 'inherit') source = source.parent!;
  const mode = source === known ? last.mode : source.extras!.processMode;
  last.state = source === state ? state : state.parent;
  last.mode = mode;
  last.version = core.modeVersion + core.shapeVersion;
  return mode === 'always' || mode === (core.tree.paused ? 'whenPaused' : 'pausable');
}
