import { notesOf } from './boot-fields.ts';
import { CHILDREN_SEEN, extrasOf, type NodeState, REACHED, SETTLED } from './node-state.ts';
import { wake } from './sleepers.ts';
import type { TreeCore } from './tree-core.ts';

interface StartUp {
  /**
   * The node whose start-up code is running: its `_enterTree`, its `_ready`, or a call that these
   * deferred. A level's includes the handlers of `sceneChanged`. It is set only for the length of that synchronous call.
   */
  running: NodeState | null;
  /** False while that code is a handler of one of the engine's signals, which is mostly someone else's. */
  isOwnCode: boolean;
  /** How many branches are exiting a tree. */
  exits: number;
  /** How many callbacks, handlers of the engine's signals and deferred calls are running within one another. */
  depth: number;
  /** The tree that is being restored, to which some nodes outside any tree belong. */
  restoring: TreeCore | null;
  /** While a restore runs: all that `noteEdit` has been given. */
  readonly edited: NodeState[];
}

export const startUp: StartUp = {
  running: null,
  isOwnCode: false,
  exits: 0,
  depth: 0,
  restoring: null,
  edited: [],
};

/** Start-up code that has more nodes than this may be measuring a crowd, where a list each would take quadratic memory. */
const LONG_LIST = 16;

/** Runs `work` as the start-up code of a node, or of none. */
export function asStartUpOf<T>(state: NodeState | null, work: () => T): T {
  const { running, isOwnCode } = startUp;
  [startUp.running, startUp.isOwnCode] = [state, true];
  try {
    return work();
  } finally {
    [startUp.running, startUp.isOwnCode] = [running, isOwnCode];
  }
}

/** For a node whose parent, children, name, groups or fate have changed. */
export function noteEdit(state: NodeState): void {
  wake(state);
  if (startUp.restoring) startUp.edited.push(state);
}

/** Notes that the running start-up code has got hold of a node, and so may have kept or wired it. */
export function noteReach(state: NodeState, by: NodeState | null = startUp.running): void {
  if (!by || by === state) return;
  const reached = reachedBy(by);
  state.flags |= REACHED;
  if (reached[reached.length - 1] !== state) reached.push(state);
}

/** Start-up code may keep a part of another node's transform, however it has found that node. */
export function notePartUse(state: NodeState): NodeState {
  const { running } = startUp;
  if (running === null || running === state || !state.tree || !startUp.isOwnCode) return state;
  if (hasLongList(running)) state.tree.crowd.add(state);
  else noteReach(state);
  return state;
}

export function hasLongList({ extras }: NodeState): boolean {
  return (extras?.reached?.length ?? 0) >= LONG_LIST;
}

function reachedBy(state: NodeState): NodeState[] {
  const extras = extrasOf(state);
  if (!extras.reached) (state.tree ?? startUp.running?.tree)?.reachers.add(state);
  return (extras.reached ??= []);
}

/** A restore may have put off the `_ready` of a node that game code is about to use. */
export function needReady(state: NodeState): void {
  if (startUp.restoring && !(state.flags & SETTLED)) startUp.restoring.observer?.noteUnready(state);
}

export function noteGroupListing(group: string, members: readonly NodeState[]): void {
  if (startUp.restoring) members.forEach(needReady);
  const { running, isOwnCode } = startUp;
  if (!running || !isOwnCode) return;
  reachedBy(running);
  running.extras!.listedGroups = running.extras!.listedGroups.with(group);
  for (const member of members) noteReach(member);
}

export function noteLookUp<T extends NodeState | null>(state: T): T {
  if (state) needReady(state);
  if (startUp.running && startUp.isOwnCode && state) noteReach(state);
  const notes = state?.tree?.setUpNotes;
  if (notes && startUp.depth === 0 && !notes.has(state)) notes.set(state, notesOf(state));
  return state;
}

/** Notes that start-up code would have seen a child of `parent` that is not there now. */
export function noteListing(parent: NodeState): undefined {
  if (startUp.running && startUp.isOwnCode) parent.flags |= CHILDREN_SEEN;
}

/** A node has itself among those that it has reached, to mark where its `_ready` began. */
export function beginReady(state: NodeState): void {
  state.extras?.reached?.push(state);
}

/** What its `_ready`, and the calls that this deferred, have got hold of. */
export function reachedByReady(state: NodeState): NodeState[] {
  const { reached, firstReached = -1 } = state.extras ?? {};
  return reached?.slice(reached.indexOf(state) + 1, firstReached < 0 ? undefined : firstReached) ?? [];
}

export function beginStay({ extras }: NodeState): void {
  if (!extras) return;
  extras.spawnCounts = null;
  if (extras.reached && extras.firstReached >= 0) extras.reached.length = extras.firstReached;
}

export function endStay({ extras }: NodeState): void {
  if (extras?.reached && extras.firstReached < 0) extras.firstReached = extras.reached.length;
}
