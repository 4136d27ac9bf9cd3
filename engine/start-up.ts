import { fingerprint } from './names.ts';
import { DISPLACED, extrasOf, type NodeState } from './node-state.ts';

/**
 * The node whose start-up code is running: its `_enterTree`, its `_ready`, or a call that these
 * deferred. It is set only for the length of that synchronous call.
 */
export const startUp: { running: NodeState | null } = { running: null };

/** Gives a node that start-up code adds a birth that is the same whenever that code runs. */
export function noteSpawn(spawner: NodeState, child: NodeState, wantedName: string): void {
  const counts = (extrasOf(spawner).spawnCounts ??= new Map());
  const count = counts.get(wantedName) ?? 0;
  counts.set(wantedName, count + 1);
  child.birth = fingerprint(spawner.birth, `${wantedName}/${count}`);
  child.flags |= DISPLACED;
  extrasOf(child).spawner = spawner;
}
