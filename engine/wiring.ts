import { FREED, type NodeState, RETIRED } from './node-state.ts';

export type Handler = (...args: never[]) => unknown;

export interface Connection {
  readonly handler: Handler;
  readonly owner: NodeState | null;
  /** The node whose start-up code made it, if any did. */
  readonly maker: NodeState | null;
  readonly once: boolean;
  readonly deferred: boolean;
  readonly serial: number;
  /** What made it: a constructor or start-up code, a hook that runs again in each load, or anything else. */
  readonly source: 'start-up' | 'hook' | 'play';
  /** The value of `wiring.steps` when it was made. */
  readonly step: number;
  /** The serial number at which play spent or cut it, or 0. */
  endedAt: number;
  /** Whether a load has brought it back, which the game cannot know. */
  isRevived: boolean;
}

/** What signals, which belong to no tree, need to know of all trees. */
export const wiring = {
  steps: 0,
  /** Rises with each step, and each node that enters a tree. While it stands, a constructor may be running. */
  entries: 0,
  /** The highest `bootEnd` of any tree. */
  bootEnd: 0,
  /** Rises when a signal may have come to differ from what a restart would give it. */
  changes: 0,
  /** How many connections start-up code has made. */
  startUpConnections: 0,
  /** Whether a load is running the hooks that follow it. */
  isInLoadHook: false,
};

export function hasEnded({ owner, maker }: Connection): boolean {
  return owner ? (owner.flags & FREED) !== 0 : maker !== null && (maker.flags & RETIRED) !== 0;
}
