import type { NodeState } from './node-state.ts';

/** Keeps the records of branches that have not changed. The engine tells it of every change that it can see. */
export interface SleepWatcher {
  /** The node has changed, and with it each branch that it is in. */
  wake(state: NodeState): void;
  /** The same for a node, or for an object that a branch may hold. */
  noteWrite(target: object): void;
  noteExit(state: NodeState): void;
  noteTransformPart(state: NodeState, part: object): void;
}

export function wake(state: NodeState | null): void {
  state?.tree?.sleepers?.wake(state);
}

/** For a part of a node's transform that has just been made. */
export function madePart<Part extends object>(state: NodeState, part: Part): Part {
  state.tree?.sleepers?.noteTransformPart(state, part);
  return part;
}
