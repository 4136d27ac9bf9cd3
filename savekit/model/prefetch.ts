import type { NodeState } from '../../engine/node-state.ts';
import type { Tag } from './ledger.ts';

/** How many nodes are fetched at a time. They must fit the processor's smallest cache together. */
export const PREFETCHED = 32;

/** Takes what was read, so that the compiler cannot leave the reading out. */
const sink = new Float64Array(1);

/**
 * Brings the next nodes into the processor's cache. A node is a dozen small objects, and the work on it
 * would wait for each in turn. In loops as short as these, the processor waits for many at once.
 */
export function prefetch(states: readonly (NodeState | null)[], from: number): void {
  const to = Math.min(from + PREFETCHED, states.length);
  let sum = 0;
  for (let i = from; i < to; i++) {
    const state = states[i];
    if (state) sum += state.flags + state.birth + (state.attachment === null ? 0 : 1);
  }
  for (let i = from; i < to; i++) {
    const state = states[i];
    if (!state) continue;
    const { attachment, position, quaternion, scale, node } = state;
    if (attachment) sum += (attachment as Tag).row;
    if (position) sum += position.x;
    if (quaternion) sum += quaternion.x + quaternion.w;
    if (scale) sum += scale.x;
    if (typeof node === 'function') sum++;
  }
  sink[0] = sum;
}
