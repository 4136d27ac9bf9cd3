import type { Trace } from '../../base/tree-terms.ts';
import { extrasOf, FREED, hasStartUpCode, type NodeState, QUEUED } from '../../engine/node-state.ts';
import type { Node } from '../../engine/node.ts';
import { originOf, stepOf } from '../../engine/origin.ts';
import type { Template } from '../../engine/scene.ts';
import { wake } from '../../engine/sleepers.ts';
import { StartUpRolls } from '../../engine/start-up-rolls.ts';
import { noteReach } from '../../engine/start-up.ts';
import type { Ledger } from './ledger.ts';

/**
 * A restart runs the start-up code of unsaved nodes again. They have no record, so what that code needs in order to
 * do the same again is kept in the trace of a node that has a row. So are the placed nodes that start-up code uses up.
 */

const isTagged = (state: NodeState, ledgers: readonly Ledger[]): boolean =>
  ledgers.some(({ group }) => state.groups.has(group));

const isDying = ({ flags }: NodeState): boolean => (flags & (FREED | QUEUED)) !== 0;

/** The root of the instance that places it, also once it is freed. */
const instanceOf = ({ template, owner, origin }: NodeState): NodeState | null =>
  template?.parent ? (owner ?? origin?.maker?.node ?? null) : null;

const hasCode = (node: Node): boolean => hasStartUpCode({ node }) || node._exitTree !== undefined;

function placesCode(template: Template | null): boolean {
  const below = [...(template?.children ?? []), ...(template?.instanceOf?.root.children ?? [])];
  return below.some((each) => hasCode(each.type.prototype) || placesCode(each));
}

function traceOf(state: NodeState): Trace {
  wake(state);
  return (extrasOf(state).trace ??= { left: new Set(), rolls: new Map() });
}

/** Rolls that cannot have decided what start-up code spawned or wired in its own scene are not repeated, and need no saving. */
export function rollsOf(state: NodeState): number[] | undefined {
  const { rolls, reached, spawnCounts } = state.extras ?? {};
  if (!rolls) return undefined;
  const isNear = (other: NodeState): boolean => {
    const instance = instanceOf(other);
    return instance
      ? instance === state || instance === instanceOf(state)
      : other.origin?.maker?.node === state;
  };
  const counts =
    rolls.isLoaded ||
    (spawnCounts && isDying(state)) ||
    reached?.some((each) => each !== state && isNear(each));
  return counts ? rolls.runs : undefined;
}

/** The node and those whose code has made it, each with the steps from there to it. The last is one that no such code makes. */
function* makersOf(state: NodeState): Generator<[maker: NodeState, steps: string]> {
  let steps = '';
  for (let origin = originOf(state); ; origin = origin.maker) {
    if (origin.node && !isDying(origin.node)) yield [origin.node, steps];
    if (!origin.maker || (origin.arrival !== 'built' && origin.arrival !== 'spawned')) return;
    steps = `${stepOf(origin)}/${steps}`;
  }
}

/** The nearest of those that is saved, or else the last, such as a level's root. */
function tracerOf(
  state: NodeState,
  ledgers: readonly Ledger[],
): [tracer: NodeState, steps: string] | undefined {
  let last: [NodeState, string] | undefined;
  for (last of makersOf(state)) if (isTagged(last[0], ledgers)) break;
  return last;
}

/** For an unsaved node that is freed. A restart would have it, so a quickload must still know what its code has wired. */
export function handOnReached(state: NodeState, ledger: Ledger): void {
  const [tracer] = tracerOf(state, [ledger]) ?? [];
  for (const each of tracer ? state.extras!.reached! : []) if (each !== state) noteReach(each, tracer);
}

/** For a node whose start-up code has run. */
export function noteTrace(state: NodeState, ledgers: readonly Ledger[]): void {
  const { reached, spawnCounts } = state.extras ?? {};
  if (!reached) return;
  const tagged = reached.filter((each) => each !== state && isTagged(each, ledgers));
  const hasSpawned = tagged.some(
    ({ origin }) => origin?.arrival === 'spawned' && origin.maker?.node === state,
  );
  for (const each of reached) {
    // One with code of its own may have freed itself, so as never to run again.
    const isUsedUp = isDying(each)
      ? hasSpawned && !hasCode(each.node) && !placesCode(each.template)
      : !each.parent && !!each.extras?.keeper;
    if (isUsedUp && each !== state) noteLeft(each, state, ledgers);
  }
  // Scenery that rolls only for its own looks would add to each save.
  const rolls = (spawnCounts || tagged.length > 0) && !isTagged(state, ledgers) ? rollsOf(state) : undefined;
  const [tracer, steps] = (rolls && tracerOf(state, ledgers)) ?? [];
  if (tracer) traceOf(tracer).rolls.set(steps!, rolls!.join());
}

/** It counts if code of its own scene has used it up, and a save would list it as destroyed. */
function noteLeft(state: NodeState, by: NodeState, ledgers: readonly Ledger[]): void {
  const instance = instanceOf(state);
  if (!instance || (instance !== by && instance !== instanceOf(by))) return;
  if (isTagged(state, ledgers) || ledgers.some(({ tables }) => tables.holdsSaveable(state.template!)))
    traceOf(instance).left.add(state.template!.id);
}

/** For a placed node that play adds again. What becomes of it now is play's doing. */
export function noteReturned({ owner, template }: NodeState): void {
  if (owner?.extras?.trace?.left.delete(template!.id)) wake(owner);
}

/** Rolls that the save lacks stay, as the nodes that have made them do. */
export function loadTrace(state: NodeState, saved: Trace | undefined): void {
  state.extras?.trace?.left.clear();
  for (const id of saved?.left ?? []) traceOf(state).left.add(id);
  for (const [steps, runs] of saved?.rolls ?? []) traceOf(state).rolls.set(steps, runs);
}

/** Before the start-up code of a node without a record runs again. */
export function giveTracedRolls(state: NodeState): void {
  for (const [maker, steps] of makersOf(state)) {
    const runs = maker.extras?.trace?.rolls.get(steps);
    if (runs === undefined) continue;
    extrasOf(state).rolls = new StartUpRolls(runs.split(',').map(Number).filter(Number.isInteger));
    return;
  }
}
