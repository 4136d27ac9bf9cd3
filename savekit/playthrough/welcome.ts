import type { Failures } from '../../base/failures.ts';
import { branchOf, type NodeState, OWED_READY, WAITING } from '../../engine/node-state.ts';
import { Lifecycle } from '../../engine/lifecycle.ts';
import { isUnborn } from '../../engine/origin.ts';
import { pathOf } from '../../engine/paths.ts';
import { setGroups } from '../../engine/settings.ts';
import { Capture } from '../capture/capture.ts';
import { firstFailure, SaveError } from '../errors.ts';
import type { Ledger } from '../model/ledger.ts';
import { noteOngoing } from '../model/ongoing/note-ongoing.ts';
import { owingReady } from '../model/pools.ts';
import { Reach } from '../model/reach.ts';
import { bornBelow } from '../restore/create.ts';
import { Resolved } from '../restore/resolved.ts';
import { Restoration, type RestoreOptions } from '../restore/restoration.ts';
import { indexOf } from '../snapshot/scanner.ts';
import { noteComponents } from '../values/components.ts';
import { journal } from '../values/journal.ts';
import { kitItems } from '../values/kit.ts';
import { MissingList } from '../values/missing-list.ts';
import { owedItemsOf, succeedOwedItems } from '../values/owed-kit.ts';
import { replaceFrom } from '../values/replace.ts';
import type { Context } from './context.ts';
import { asLoadHook } from './hooks.ts';
import { OwedStartUp } from './owed-start-up.ts';
import { redirectDictionaries } from './rewire.ts';
import { withoutRolls } from './rolls.ts';
import { beginWait, endWait, outermost } from './waiting.ts';

/** For a node that the game adds to the tree. It may be one that has been waiting, or hold some. */
export function welcome(
  context: Context,
  child: NodeState,
  isFirstEntry: boolean,
  enter: () => void,
  failures: Failures,
): void {
  const { ledger, core, activities } = context;
  if (isFirstEntry && child.origin?.arrival === 'booted' && child.groups.has(ledger.group))
    welcomeBooted(context, child, failures);
  const mayHaveWaited = child.flags & WAITING || (child.family && ledger.hasHadWaits);
  // A restore sees to its own nodes, and a load of the world to all.
  if (!mayHaveWaited || activities.stack.some(({ restoration }) => restoration?.protects(child)))
    return enter();
  const waited = branchOf(child).filter((state) => state.flags & WAITING);
  if (waited.length === 0) return enter();
  if (activities.situationOf(ledger) === 'saving')
    throw new SaveError(
      'conflict',
      `${pathOf(child)} waits for its level, and cannot be added during a save.`,
    );
  const tops = waited.filter((state) => state === child || !(state.parent!.flags & WAITING));
  for (const top of tops) endWait(ledger, top);
  const unborn = new Set(waited.filter(isUnborn).flatMap(branchOf));
  const unready = waited.filter(
    (state) => state.flags & OWED_READY && !unborn.has(state) && !state.extras?.readyRequest,
  );
  // It enters as it would have without a restart. No save may start before it has caught up.
  for (const state of unready) state.flags &= ~OWED_READY;
  core.walks++;
  // Play takes a node from a pool, and what that rolls counts.
  const wasPooled = owingReady.delete(child);
  if (wasPooled) enter();
  else withoutRolls(context, enter);
  core.walks--;
  for (const state of unready) state.flags |= OWED_READY;
  // A pooled node is saved without the tag, so its fields too show what its `_ready` did.
  const lacksTag = wasPooled && !child.groups.has(ledger.group);
  if (lacksTag) setGroups(child, child.groups.with(ledger.group));
  if (unready.length > 0 || waited.some((state) => ledger.find(state)?.notes?.stored))
    catchUp(context, outermost(waited.filter((state) => state.tree)), failures);
  if (lacksTag) setGroups(child, child.groups.without(ledger.group));
  core.settle(failures);
}

/** Gives nodes that have waited their dictionaries, and after a restart their first `_ready`, which spawns again what they have already. */
function catchUp(context: Context, tops: readonly NodeState[], failures: Failures): void {
  const { ledger, core, activities } = context;
  if (tops.length === 0) return;
  const capture = new Capture(ledger, { tops, isShared: () => true, isRestoredAtOnce: true });
  const inside = new Set(tops.flatMap(branchOf));
  const owed = new OwedStartUp(context, (state) => inside.has(state));
  const options = { pinned: inside, keepsValues: true, afterStartUp: () => owed.undo() };
  const restoration = restorationOf(context, capture, options, failures);
  const standIns = [...inside].flatMap(({ node }) => owedItemsOf(node));
  activities.enter({ kind: 'return', ledger, phase: 'change', restoration, owed }, (activity) => {
    const ready = (): void => tops.forEach((top) => new Lifecycle(core, failures).resume(top));
    asLoadHook(() => withoutRolls(context, () => restoration.run(ready)));
    owed.freeStrays(tops, restoration);
    const successors = succeedOwedItems(standIns);
    if (successors.size > 0)
      replaceFrom(
        [...inside].map(({ node }) => node),
        successors,
        ledger.tables.catalogue,
      );
    activities.beginHooks(activity, failures);
  });
  ledger.damage ??= firstFailure(failures, 'while a waiting node came back');
}

/**
 * Boot code has made this node, and the game holds it where no save looks, as with a hero in a module's variable.
 * If a load has brought back a copy of it that is waiting, it takes over from that.
 */
function welcomeBooted(context: Context, state: NodeState, failures: Failures): void {
  const { ledger, activities } = context;
  if (activities.stack.some(({ restoration }) => restoration && restoration.bound.rowOf(state) >= 0)) return;
  const isCopy = ({ origin, type }: NodeState): boolean =>
    type === state.type && origin?.arrival === 'booted' && origin.name === state.origin!.name;
  const copy = [...ledger.waiting.keys()].find((top) => isCopy(top) && top.serial >= context.core.bootEnd);
  if (!copy || activities.answer('unload', ledger) === 'overruled') return;
  endWait(ledger, copy);
  bornBelow(state, context.tree.project);
  const capture = new Capture(ledger, { tops: [copy], isShared: () => false, isRestoredAtOnce: true });
  // The stand-ins for the copy's closures would wait for start-up code that never runs.
  const objects = capture.objects.map((each) =>
    typeof each === 'function' && kitItems.byValue?.get(each)?.settle ? undefined : each,
  );
  const options = { live: { tops: [state] }, objects, rebuilt: new Set(branchOf(copy)) };
  const restoration = restorationOf(context, capture, options, failures);
  activities.enter({ kind: 'return', ledger, phase: 'change', restoration }, () => restoration.run());
  beginWait(ledger, state, null);
  redirectDictionaries(context, failures);
}

/** Notes how to put such a node back as boot code made it, for a load or a new game that does not have it. */
export function noteBooted({ ledger }: Context, state: NodeState): void {
  if (ledger.booted.has(state) || !state.groups.has(ledger.group)) return;
  noteComponents(state.node, state.serial, ledger.tables.catalogue, 'met');
  ledger.booted.set(state, journalOf(state, ledger));
}

/** Notes the values of a branch and of all that it holds. Returns the function that puts them back. */
export function journalOf(top: NodeState, ledger: Ledger): () => void {
  const { nodes, objects } = new Reach(ledger, [], false).search([], [top]);
  const holders = [...nodes.map(({ node }) => node), ...objects];
  const undos = [noteOngoing(nodes), journal(holders, ledger.tables.catalogue, holders)];
  return () => undos.forEach((undo) => undo());
}

function restorationOf(
  { ledger, outside }: Context,
  capture: Capture,
  options: Partial<RestoreOptions>,
  failures: Failures,
): Restoration {
  const names = { group: ledger.group, topPath: capture.states[0]!.name, missing: new MissingList() };
  const resolved = new Resolved(indexOf(capture.records()), ledger.tables.catalogue, names);
  return new Restoration(
    ledger,
    resolved,
    { nodes: capture.states, links: capture.links, outside, adoptsIds: true, ...options },
    failures,
  );
}
