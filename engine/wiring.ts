import { type Callable, isGone, nodeIn } from './callable.ts';
import { FREED, type NodeState, RETIRED } from './node-state.ts';

export type Handler = ((...args: never[]) => unknown) | Callable<any>;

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
  /** Whether a load has made it from its record, as no code of this process had. */
  readonly isLoaded: boolean;
}

export type ConnectionTest = (connection: Connection) => boolean;

/** What signals, which belong to no tree, need to know of all trees. */
export const wiring = {
  steps: 0,
  /** Rises with each step, and each node that enters a tree. While it stands, a constructor may be running. */
  entries: 0,
  /** The serial number up to which any tree's game has been setting up. */
  setUpEnd: 0,
  /** Rises when a signal may have come to differ from what a restart would give it. */
  changes: 0,
  /** How many connections start-up code has made. */
  startUpConnections: 0,
  /** Whether a load is running the hooks that follow it. */
  isInLoadHook: false,
};

export function hasEnded(connection: Connection): boolean {
  const { handler, owner, maker } = connection;
  if (typeof handler !== 'function' && isGone(handler.target)) return true;
  if (owner) return (owner.flags & FREED) !== 0;
  if (!maker || !(maker.flags & RETIRED || maker.extras?.wiredUntil?.isOver)) return false;
  return !isFromAnnouncement(connection);
}

/** Whether a handler of `sceneChanged` made it. That may wire the game for good, so this outlasts the level. */
export function isFromAnnouncement({ maker, serial }: Connection): boolean {
  return serial >= (maker?.extras?.announcedAt ?? Infinity);
}

/** The node that it was given as its owner, or else the one that its callable names. */
export function ownerOf({ handler, owner }: Pick<Connection, 'handler' | 'owner'>): NodeState | null {
  return owner ?? (typeof handler === 'function' ? null : nodeIn(handler.target));
}

/** The node whose start-up code made it, or else its owner. */
export function listenerOf(connection: Connection): NodeState | null {
  return connection.maker ?? ownerOf(connection);
}

/** Whether a restart may make it again: a constructor, start-up code or boot code made it. */
export function isRemadeAtStart({ source, serial }: Connection, bootEnd: number): boolean {
  return source === 'start-up' || serial < bootEnd;
}

/** It is the same for the handlers that one piece of code makes. */
export function codeOf(handler: Handler): string {
  return typeof handler === 'function' ? handler.name + String(handler) : handler.method;
}

/** What a save notes of a callable's connection that play has ended. It is the same in every process. */
export function markOf({ method, target }: Callable<any>): string {
  return `${method}@${nodeIn(target)?.birth ?? 0}`;
}
