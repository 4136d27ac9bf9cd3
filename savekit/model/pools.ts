import { fingerprint } from '../../base/fingerprint.ts';
import { isNode } from '../../base/protocol.ts';
import * as S from '../../engine/node-state.ts';
import type { NodeState } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { nameAtBirth, type Origin, originOf, setOrigin } from '../../engine/origin.ts';
import { instancesIn } from '../values/components.ts';
import { isSavedField, type Plan } from '../values/plan.ts';
import { MissingNode } from './missing-node.ts';

/**
 * A pooled node is one that saved state refers to, and that is outside the tree without waiting for a level. It has
 * a row without a parent. One that start-up code made is known again by the field that it was put into.
 */

/** The pooled nodes that a load has made, and whose `_ready` the saved world has had the effects of. They count as waiting until they enter. */
export const owingReady: WeakSet<NodeState> = new WeakSet();

/** Whether it is the top of such a branch, if saved state refers to it. */
export function isPooled(state: NodeState): boolean {
  if (state.parent || state.tree || state.flags & S.FREED || state.node instanceof MissingNode) return false;
  return !(state.flags & S.WAITING) || owingReady.has(state);
}

/** Whether the game has yet to see its `_ready`. */
export function isUnused(state: NodeState): boolean {
  return !!(state.flags & S.OWED_READY) && !owingReady.has(state);
}

/** No node's own name starts so. */
const FIELD = ':';

export function hasPoolOrigin({ origin }: NodeState): boolean {
  return isPoolOrigin(origin);
}

export function isPoolOrigin(origin: Pick<Origin, 'arrival' | 'name'> | null | undefined): boolean {
  // A name that has come back from a save may begin with those of its makers.
  return origin?.arrival === 'spawned' && origin.name[origin.name.lastIndexOf('/') + 1] === FIELD;
}

/** Whether it comes from the pool of a node that is alive. A level's records cannot name one that is beside the level. */
export function hasLivingPool(state: NodeState): boolean {
  return hasPoolOrigin(state) && !!state.origin!.maker?.node;
}

export const poolName = (field: string): string => FIELD + encodeURIComponent(field);

export function poolOrigin(maker: NodeState, field: string, nth: number): Omit<Origin, 'node'> {
  return {
    maker: originOf(maker),
    arrival: 'spawned',
    name: poolName(field),
    nthOfName: nth,
    nthOfClass: nth,
  };
}

const searched = new WeakSet<object>();

/** Gives an origin to each node that `holder` has been handed at its start and that has never entered a tree. Returns those. */
export function noteStartingPool(holder: object, maker: NodeState, plan: Plan | undefined): NodeState[] {
  return instancesIn(holder, searched, isNode, undefined, plan).flatMap(({ field, value }) => {
    const state = stateOf(value as Node);
    if (
      state.birth !== 0 ||
      // A save has known it, so a load may have put it there.
      state.attachment ||
      !isPooled(state) ||
      hasPoolOrigin(state) ||
      (plan && !isSavedField(plan, field))
    )
      return [];
    const counts = (S.extrasOf(maker).spawnCounts ??= new Map());
    const nth = counts.get(FIELD + field) ?? 0;
    counts.set(FIELD + field, nth + 1);
    state.origin = Object.assign(state.origin ?? { node: state }, poolOrigin(maker, field, nth));
    return state;
  });
}

/** For a node that enters a tree for the first time, and that has been given an origin while it was pooled. */
export function leavePool(state: NodeState, parent: NodeState): void {
  const origin = state.origin!;
  if (hasPoolOrigin(state)) setOrigin(state, origin, fingerprint(origin.nthOfName, origin.name));
  else Object.assign(origin, { arrival: 'added', maker: originOf(parent), name: nameAtBirth(state) });
}
