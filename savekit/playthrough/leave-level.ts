import type { Failures } from '../../base/failures.ts';
import { destroy, detach } from '../../engine/hierarchy.ts';
import { branchOf, FREED, isWithin, type NodeState, RETIRED, TAKEN_OUT } from '../../engine/node-state.ts';
import { Capture } from '../capture/capture.ts';
import type { Ledger } from '../model/ledger.ts';
import { aboveOf, MissingNode } from '../model/missing-node.ts';
import { storeReading } from '../model/read-node.ts';
import { Reach } from '../model/reach.ts';
import type { RememberedLevel } from '../model/remembered-levels.ts';
import type { LevelKey } from '../snapshot/snapshot.ts';
import type { Reading } from '../values/dictionaries.ts';
import type { Activity } from './activity.ts';
import type { Context } from './context.ts';
import { cutOut } from './fold.ts';
import { captureWithHooks, finishMoment } from './hooks.ts';
import { hasUnreferredWaits, isHeldByUnsavedCode, releaseUnreferred } from './release.ts';
import {
  beginWait,
  claimedBy,
  dropLapsedWaits,
  endWait,
  outermost,
  readDictionaries,
  remember,
} from './waiting.ts';

interface LeavePlan {
  readonly capture: Capture;
  /** The tops of the branches that the rest of the world refers to. */
  readonly held: readonly NodeState[];
  readonly readings: Map<NodeState, Reading>;
  /** The pooled nodes that go with the level. */
  readonly pooled: Set<NodeState>;
  /** Whether nodes are waiting for other levels that nothing refers to any more. */
  readonly mayRelease: boolean;
  /** The count of calls to game code at the capture. */
  readonly gameCalls: number;
}

/** Remembers a level or chunk, and frees it. If it throws, the level is still there, and later saves are as if it had not been tried. */
export function leaveLevel(
  context: Context,
  top: NodeState,
  key: LevelKey,
  kind: Activity['kind'],
  failures: Failures,
): void {
  const { activities, ledger } = context;
  const own = finishMoment(context, top);
  // One of those calls, or a hook, may free it.
  if (!top.tree) return own.rethrow();
  const plan = activities.enter({ kind: 'save', ledger, phase: 'change' }, () =>
    planLeave(context, top, own),
  );
  if (plan)
    activities.enter({ kind, ledger, phase: 'change' }, () => commitLeave(context, top, key, plan, failures));
}

/** Runs the hooks and captures the level. What the rest of the world holds stays alive, and the level only links to it. */
function planLeave(context: Context, top: NodeState, failures: Failures): LeavePlan | undefined {
  const { core, ledger } = context;
  let plan: LeavePlan | undefined;
  captureWithHooks(context, top, failures, () => {
    if (!top.tree) return null;
    dropLapsedWaits(ledger);
    const reach = new Reach(ledger, [top], true);
    const mayRelease = hasUnreferredWaits(context, reach);
    const missing = [...reach.outside].filter((state) => isWithin(aboveOf(state), top));
    const held = outermost([...[...reach.referred].filter((state) => state.tree), ...missing]);
    const isShared = (object: object): boolean =>
      reach.has(object) || isHeldByUnsavedCode(object, reach, top, ledger);
    // One that is older than the level has come from elsewhere.
    const ownsPooled = (state: NodeState): boolean => !reach.outside.has(state) && state.serial > top.serial;
    const capture = new Capture(ledger, { tops: [top], held: new Set(held), isShared, ownsPooled });
    plan = {
      capture,
      held,
      readings: readDictionaries(ledger, held),
      pooled: new Set(capture.pooled),
      mayRelease,
      gameCalls: core.gameCalls,
    };
    return capture;
  });
  return plan;
}

function commitLeave(
  context: Context,
  top: NodeState,
  key: LevelKey,
  plan: LeavePlan,
  failures: Failures,
): void {
  const { core, ledger, tree } = context;
  const { capture, held, readings } = plan;
  let level: RememberedLevel = {
    ...key,
    leftAt: tree.time,
    records: capture.records(true),
    links: capture.links,
  };
  remember(ledger, level);
  ledger.forgotten.delete(key.key);
  const before = [
    ...capture.states.filter((state) => state.tree),
    ...held.flatMap(branchOf).filter(({ groups }) => groups.has(ledger.group)),
  ];
  detach(top, failures);
  // Exit code may have started nodes that wait now.
  core.observer!.noteCapture();
  const hasRunGameCode = core.gameCalls !== plan.gameCalls;
  const takenOut = hasRunGameCode ? takenOutOf(top, before) : [];
  const uncut = takenOut.filter((state) => !held.includes(state));
  storeReadings(ledger, readings);
  if (hasRunGameCode && ledger.levels.find(key.key, key.within!) === level)
    remember(ledger, (level = withoutSurvivors(context, level, top, uncut, plan, failures)));
  for (const state of takenOut) {
    state.flags |= TAKEN_OUT;
    // The level keeps no place for one that has left a waiting branch.
    if (!state.parent) beginWait(ledger, state, null);
  }
  for (const state of claimedBy(level)) {
    if (state !== top && isWithin(state, top)) detach(state, failures);
    if (state.node instanceof MissingNode) state.node.keeper = null;
    beginWait(ledger, state, level);
    // Exit code may have given it another place.
    if (state.parent || state.flags & FREED) endWait(ledger, state);
  }
  if (!ledger.waiting.has(top) && !(top.flags & FREED) && !top.parent) destroy(top, failures, RETIRED, core);
  for (const state of plan.pooled)
    if (!state.parent && !(state.flags & FREED)) destroy(state, failures, RETIRED, core);
  if (plan.mayRelease) releaseUnreferred(context, failures);
}

/** Those of its nodes that exit code has taken out of the level, and has not freed. */
function takenOutOf(top: NodeState, before: readonly NodeState[]): NodeState[] {
  const inside = new Set(top.flags & FREED ? [] : branchOf(top));
  return outermost(
    before.filter(
      (state) => !inside.has(state) && !(state.node instanceof MissingNode) && !(state.flags & FREED),
    ),
  );
}

function storeReadings(ledger: Ledger, readings: ReadonlyMap<NodeState, Reading>): void {
  for (const [state, reading] of readings)
    if (!state.tree && !ledger.find(state)?.notes?.stored) storeReading(state, ledger, reading, true);
}

/**
 * Since the capture, `afterSave` and exit code may have taken nodes out of the level, or handed the world its nodes
 * and objects. These live on, with all that they refer to, and the level only links to them.
 */
function withoutSurvivors(
  { ledger, outside }: Context,
  level: RememberedLevel,
  top: NodeState,
  takenOut: NodeState[],
  { capture, held, pooled }: LeavePlan,
  failures: Failures,
): RememberedLevel {
  const reach = new Reach(ledger, [top], true)
    .searchWorld(outside(), [level])
    .search([], [...takenOut, ...held]);
  const referred = [...reach.referred].filter((state) => isWithin(state, top) && capture.rowOf(state) >= 0);
  const marked = new Set(held);
  const tops = [...takenOut, ...outermost([...referred, ...held]).filter((state) => !marked.has(state))];
  failures.attempt(() =>
    storeReadings(
      ledger,
      readDictionaries(
        ledger,
        tops.filter((state) => !state.tree),
      ),
    ),
  );
  const living = [...tops, ...[...reach.outside].filter((state) => pooled.delete(state))];
  const isShared = (object: object): boolean => reach.objects.has(object);
  if (living.length === 0 && !capture.objects.some(isShared)) return level;
  return cutOut(ledger, level, capture, new Set(living.flatMap(branchOf)), isShared);
}
