import { isNode, isObject } from '../../base/protocol.ts';
import { Failures } from '../../base/failures.ts';
import { branchOf, isWithin, type NodeState, OWED_READY, RETIRED } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { Lifecycle } from '../../engine/lifecycle.ts';
import { isUnborn } from '../../engine/origin.ts';
import { reachedByReady } from '../../engine/start-up.ts';
import { firstFailure, quote } from '../errors.ts';
import type { Ledger } from '../model/ledger.ts';
import { wiredHolderOf } from '../model/signals.ts';
import { Reach } from '../model/reach.ts';
import type { RememberedLevel } from '../model/remembered-levels.ts';
import { Resolved } from '../restore/resolved.ts';
import { Restoration, type RestoreOptions } from '../restore/restoration.ts';
import { checkRoomToRestore } from '../restore/room.ts';
import type { RowNodes } from '../restore/row-nodes.ts';
import { MOVED_HERE, topPathOf } from '../snapshot/snapshot.ts';
import { verifyLevel } from '../snapshot/verify.ts';
import { MissingList } from '../values/missing-list.ts';
import type { Context } from './context.ts';
import { foldIn } from './fold.ts';
import { announceLoad, announceReturn, asLoadHook, Hooked, returnersOf } from './hooks.ts';
import { OwedStartUp } from './owed-start-up.ts';
import { secondsSince } from './peek-level.ts';
import { passOnGifts, reconnect, redirectDictionaries } from './rewire.ts';
import { withoutRolls } from './rolls.ts';
import { TreeWatch } from './tree-watch.ts';
import { claimedBy, drop, dropLapsedWaits, isHeldByGame, outermost, waitingRootOf } from './waiting.ts';

function resolveLevel({ ledger }: Context, level: RememberedLevel): Resolved {
  const missing = new MissingList();
  const resolved = new Resolved(verifyLevel(level.records), ledger.tables.catalogue, {
    group: ledger.group,
    topPath: topPathOf(level),
    missing,
  });
  if (!resolved.specs[0]) throw missing.toError();
  checkRoomToRestore(resolved);
  return resolved;
}

interface ReturnPlan {
  readonly resolved: Resolved;
  readonly options: Pick<RestoreOptions, 'links' | 'nodes' | 'objects' | 'rebuilt' | 'pinned' | 'isShared'>;
  /** The rows of the nodes whose `_ready` the world has had the effects of. */
  readonly waited: ReadonlySet<number>;
}

/** One set of records for the level and all that waits for it. Null if the game has freed or taken its root. It changes nothing. */
function planReturn(context: Context, level: RememberedLevel): ReturnPlan | null {
  const { ledger, outside } = context;
  const tops = claimedBy(level);
  let reach: Reach | undefined;
  const world = (): Reach =>
    (reach ??= new Reach(ledger, tops, false)
      .searchWorld(outside(), [level])
      .search([...ledger.waiting.keys()].flatMap((top) => (tops.includes(top) ? [] : top.node))));
  const isShared = (object: object): boolean => world().has(object);
  if (
    level.records.claims.length === 0 &&
    level.links.every((target) => !isObject(target) || isNode(target) || isShared(target))
  )
    return {
      resolved: resolveLevel(context, level),
      options: { links: level.links, isShared },
      waited: new Set(),
    };
  const { referred } = world();
  const { waited, rebuilt } = sortWaiting(ledger, level, referred);
  // A node's wired components are its own, whoever else holds them, and whether or not it is built anew.
  const staysShared = (object: object): boolean => {
    const holder = wiredHolderOf(object, ledger.tables.catalogue);
    const state = holder && isNode(holder) ? stateOf(holder as Node) : null;
    return !(state && (waited.has(state) || rebuilt.has(state))) && isShared(object);
  };
  const folded = foldIn(ledger, level, {
    tops,
    needed: referred,
    isShared: staysShared,
    isRestoredAtOnce: true,
  });
  if (!folded) return null;
  const { nodes, objects } = folded;
  return {
    resolved: resolveLevel(context, folded.level),
    options: { links: folded.level.links, nodes, objects, rebuilt, pinned: referred, isShared },
    waited: new Set([...nodes.keys()].filter((row) => waited.has(nodes[row]!))),
  };
}

/** Of the nodes that wait for a level: those whose `_ready` is done with, and those that are built anew. Some are both. */
function sortWaiting(
  ledger: Ledger,
  level: RememberedLevel,
  referred: ReadonlySet<NodeState>,
): Record<'waited' | 'rebuilt', Set<NodeState>> {
  const tops = claimedBy(level);
  const root = waitingRootOf(level);
  const inside = new Set(tops.flatMap(branchOf));
  // A root is built anew, and so is all below it that waited only with it.
  const waited = new Set(
    root ? [...referred].filter((state) => state !== root && inside.has(state)).flatMap(branchOf) : inside,
  );
  const rebuilt = new Set([...inside].filter((state) => !waited.has(state)));
  const travellers = new Set([...waited].filter((state) => isHeldByGame(ledger, state)).flatMap(branchOf));
  for (const state of waited)
    if (
      state.groups.has(ledger.group) &&
      !travellers.has(state) &&
      !state.extras?.readyRequest &&
      isWiredToOldLevel(state)
    )
      rebuilt.add(state);
  return { waited, rebuilt };
}

/** Whether its `_ready` has got hold of a node that went with the level, so that it must run again to get the new one. */
function isWiredToOldLevel(state: NodeState): boolean {
  return reachedByReady(state).some(({ node }) => {
    const { flags, origin } = stateOf(node);
    return flags & RETIRED && !(origin?.arrival === 'spawned' && origin.maker === state.origin);
  });
}

/**
 * What play has added to a waiting branch gets its very first `_ready` after the restore, where that counts. So does a
 * node for which the game has requested another. Returns what runs those.
 */
function holdBackUnborn(bound: RowNodes): () => void {
  const { nodes, resolved, ledger } = bound;
  const isHeld: boolean[] = [];
  const rows = bound.rowsWhere((row) => {
    const state = nodes[row]!;
    isHeld[row] = isUnborn(state) || !!isHeld[resolved.parentOf(row)];
    return !!(state.flags & OWED_READY) && (isHeld[row] || !!state.extras?.readyRequest);
  });
  const held = rows.map((row) => nodes[row]!);
  for (const state of held) state.flags &= ~OWED_READY;
  return () => {
    const failures = new Failures();
    // A node that has taken over such a row has had a `_ready` that did not count.
    const unready = rows.flatMap((row, i) =>
      nodes[row] === held[i] || nodes[row]?.extras?.readyRequest ? nodes[row]! : [],
    );
    const entered = unready.filter(({ tree }) => tree);
    for (const state of unready) state.flags |= OWED_READY;
    for (const state of entered) ledger.core.observer!.noteEntry(state);
    if (entered.length > 0)
      asLoadHook(() => new Lifecycle(ledger.core, failures).attach(outermost(entered)), false);
    failures.rethrow();
  };
}

/** Puts a remembered level or chunk back under `parent`. Returns its root, or null if it has none any more. */
export function returnLevel(
  context: Context,
  level: RememberedLevel,
  parent: NodeState,
  isCurrent: boolean,
  failures: Failures,
): NodeState | null {
  const { core, ledger, activities } = context;
  dropLapsedWaits(ledger);
  const plan = planReturn(context, level);
  drop(ledger, level);
  if (!plan) return null;
  for (const top of claimedBy(level)) ledger.waiting.delete(top);
  const own = new Failures();
  const owed = new OwedStartUp(context, (state) => plan.waited.has(bound.rowOf(state)));
  let startUnborn: (() => void) | undefined;
  const afterFill = (): void => {
    if (isCurrent) core.currentScene = bound.nodes[0]!;
    if (!startUnborn) passOnGifts(context, restoration);
    startUnborn ??= holdBackUnborn(bound);
  };
  const isFirstVisit = level.key === MOVED_HERE;
  const options = {
    ...plan.options,
    isFirstVisit,
    parent,
    outside: context.outside,
    adoptsIds: true,
    afterFill,
    afterStartUp: () => owed.undo(),
  };
  const restoration = new Restoration(ledger, plan.resolved, options, own);
  const { bound } = restoration;
  bound.waited = plan.waited;
  const outer = activities.stack.findLast((each) => each.phase === 'change' && each.restoration)?.restoration;
  asLoadHook(() =>
    activities.enter({ kind: 'return', ledger, phase: 'change', restoration, owed }, (activity) => {
      if (isFirstVisit) restoration.run();
      else withoutRolls(context, () => restoration.run());
      reconnect(context, restoration);
      TreeWatch.of(core).prepared.refillLists(bound);
      if (plan.options.rebuilt?.size) redirectDictionaries(context, own);
      const top = bound.nodes[0];
      owed.freeStrays([top!], restoration);
      if (top) outer?.broughtIn.add(top);
      const returners = isFirstVisit ? [] : returnersOf(restoration);
      activities.firstAfterRestores(() => announceReturn(returners, secondsSince(level, context) ?? 0));
      if (startUnborn) activities.firstAfterRestores(startUnborn);
      activities.beginHooks(activity, own);
      // A chunk that comes back within another restore gets its `afterLoad` from that.
      const hasOwnHooks = top && !(outer?.hasHooks && isWithin(top, outer.bound.nodes[0]!));
      announceLoad(
        context,
        restoration,
        hasOwnHooks ? new Hooked(top, 'load', (state) => !restoration.isNewToPlayer(state)) : null,
        own,
      );
    }),
  );
  const failure = firstFailure(own, `while ${quote(level.key)} came back`);
  if (failure) failures.errors.push((ledger.damage = failure));
  core.settle(failures);
  return bound.nodes[0] ?? null;
}

/** Adds a copy of a remembered level, which stays remembered and keeps the nodes that wait for it. */
export function copyLevel(
  context: Context,
  level: RememberedLevel,
  parent: NodeState,
): NodeState | undefined {
  const { ledger, outside, activities } = context;
  const resolved = resolveLevel(context, level);
  if (resolved.specs[0]!.kind.role === 'held') return waitingRootOf(level);
  const failures = new Failures();
  const restoration = new Restoration(
    ledger,
    resolved,
    { parent, links: level.links, outside, adoptsIds: false },
    failures,
  );
  activities.enter({ kind: 'return', ledger, phase: 'change', restoration }, () => restoration.run());
  failures.rethrow();
  restoration.bound.nodes[0]?.node.addToGroup(ledger.group);
  return restoration.bound.nodes[0] ?? undefined;
}
