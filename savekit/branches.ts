import { Failures } from '../base/failures.ts';
import { assertEditable, destroy } from '../engine/hierarchy.ts';
import { branchOf, FREED, type NodeState } from '../engine/node-state.ts';
import { type Node, stateOf } from '../engine/node.ts';
import { birthUnder } from '../engine/names.ts';
import { renewOrigins } from '../engine/origin.ts';
import { pathOf } from '../engine/paths.ts';
import { Capture } from './capture/capture.ts';
import { quote, SaveError } from './errors.ts';
import { internalsOf } from './manager-internals.ts';
import { Reach } from './model/reach.ts';
import { assertWhole, type Context, endRestore } from './playthrough/context.ts';
import { type HeaderOptions, makeHeader } from './playthrough/header.ts';
import {
  announceLoad,
  asLoadHook,
  captureWithHooks,
  finishMoment,
  firstFailure,
  Hooked,
} from './playthrough/hooks.ts';
import { resolveSnapshot, upgrade } from './playthrough/prepare.ts';
import type { LoadReport } from './restore/report.ts';
import { Restoration } from './restore/restoration.ts';
import type { SaveManager } from './save-manager.ts';
import { indexOf } from './snapshot/scanner.ts';
import type { Snapshot } from './snapshot/snapshot.ts';
import { checkNodeCount } from './snapshot/verify.ts';
import { homeOf } from './values/components.ts';

export interface LoadBranchOptions {
  /** Restores the transform of the branch's root too. By default the root stays where it is. */
  rootTransform?: boolean;
}

export interface BranchCopy<T extends Node> extends LoadReport {
  /** The root of the new copy. */
  node: T;
}

/** Branches whose last load game code broke. */
const damaged = new WeakMap<NodeState, SaveError>();

function inside({ core }: Context, node: Node): NodeState {
  const state = stateOf(node);
  if (state.tree !== core)
    throw new SaveError('unsaveable', `${pathOf(state)} is not inside the manager's tree. Add it first.`);
  return state;
}

/** @internal A session's save stays on the servers, so it may name the same methods as a save of the world. */
export function captureBranch(
  context: Context,
  node: Node,
  options: HeaderOptions,
  now: number,
  isSession = false,
): Snapshot {
  const { activities, ledger } = context;
  const top = inside(context, node);
  const damage = damaged.get(top);
  assertWhole(context);
  if (damage)
    throw new SaveError('hook-failed', `Saving the branch is refused until it loads. ${damage.message}`, {
      cause: damage,
    });
  activities.ask('saveBranch', ledger);
  const failures = finishMoment(context, top);
  // A deferred call or a hook may free it.
  const capture = (): Capture =>
    new Capture(ledger, {
      tops: [inside(context, node)],
      rounds: true,
      isBranch: true,
      needsListing: !isSession,
    });
  const records = activities
    .enter({ kind: 'save', ledger, phase: 'change' }, () => captureWithHooks(context, top, failures, capture))
    .records();
  checkNodeCount(records.rowCount, context.limits);
  return {
    header: makeHeader(context, options, now),
    scope: 'branch',
    group: context.ledger.group,
    migrations: context.migrations.length,
    nextId: 0,
    tree: null,
    currentScene: -1,
    records,
    levels: [],
    forgotten: [],
    unsetGlobals: [],
    edited: false,
  };
}

function upgradeBranch(context: Context, snapshot: Snapshot): Snapshot {
  if (snapshot.scope === 'branch') return upgrade(context, snapshot);
  throw new SaveError('unknown-format', 'This is a whole save, not a branch. Load it with loadGame.');
}

/**
 * Tells the resources that something outside a branch holds too. Only a search of the playthrough can be sure, so
 * that is made at most once, and only when an answer needs it. The components of `newcomers` need none.
 */
function sharedOutside(
  { ledger, outside }: Context,
  top: () => NodeState | null,
  newcomers?: ReadonlySet<object>,
): (object: object) => boolean {
  let reach: Reach | undefined;
  const isInborn = (object: object): boolean => {
    const holder = homeOf(object)?.holder;
    return !!holder && (newcomers!.has(holder) || isInborn(holder));
  };
  return (object) =>
    !(newcomers && isInborn(object)) &&
    (reach ??= new Reach(ledger, top() ? [top()!] : [], false).searchWorld(outside())).has(object);
}

/** Runs a restoration with the hooks after it. */
function restore(context: Context, restoration: Restoration, failures: Failures): LoadReport {
  const { activities, ledger } = context;
  return asLoadHook(() =>
    activities.enter({ kind: 'return', ledger, phase: 'change', restoration }, (activity) => {
      const report = restoration.run();
      const top = restoration.bound.nodes[0];
      for (const outer of activities.stack)
        if (top && outer !== activity) outer.restoration?.broughtIn.add(top);
      activities.beginHooks(activity, failures);
      announceLoad(context, restoration, top ? new Hooked(top, 'load') : null, failures);
      return report;
    }),
  );
}

/** @internal The branch of a session has just been built for this load, and its save is the servers' own. */
export function restoreBranch(
  context: Context,
  saved: Snapshot,
  node: Node,
  { rootTransform }: LoadBranchOptions,
  isSession = false,
): LoadReport {
  const { activities, ledger, outside, signals } = context;
  const top = inside(context, node);
  const snapshot = upgradeBranch(context, saved);
  const { resolved } = resolveSnapshot(context, snapshot, indexOf(snapshot.records), pathOf(top), false, {
    isSession,
  });
  const binding = resolved.specs[0]?.binding;
  if (!resolved.specs[0] || (binding && binding.plan.info.type !== top.type)) {
    const { layout, type } = resolved.index.kindOf(0);
    const name = layout?.name ?? type;
    throw new SaveError(
      'missing-content',
      `The branch was saved from a ${quote(name)}, which ${pathOf(top)} is not.`,
    );
  }
  activities.ask('loadBranch', ledger);
  const failures = new Failures();
  new Hooked(top, 'load').run('beforeLoad', failures);
  const options = {
    live: { tops: [top], pooled: () => new Reach(ledger, [], false).search([], [top]).pooled },
    outside,
    isShared: sharedOutside(
      context,
      () => top,
      isSession ? new Set(branchOf(top).map((state) => state.node)) : undefined,
    ),
    adoptsIds: false,
    isBranch: true,
    keepsTopPlace: !rootTransform,
    onRemove: signals.nodeRemoved,
  };
  damaged.delete(top);
  const report = restore(context, new Restoration(ledger, resolved, options, failures), failures);
  const failure = firstFailure(failures, `while ${pathOf(top)} was loaded`);
  if (failure) damaged.set(top, failure);
  endRestore(context);
  if (failure) throw failure;
  return { ...report, edited: snapshot.edited };
}

/** Saves a node and the saveable nodes below it, in the manager's format. */
export function saveBranch(saves: SaveManager<object>, node: Node, options: HeaderOptions = {}): Uint8Array {
  const manager = internalsOf(saves);
  return manager.formats().encode(captureBranch(manager.context, node, options, 0));
}

/** Loads a saved branch into `node`, which keeps its name, parent and transform. Nothing outside it changes. */
export function loadBranch(
  saves: SaveManager<object>,
  bytes: Uint8Array,
  node: Node,
  options: LoadBranchOptions = {},
): LoadReport {
  const manager = internalsOf(saves);
  return restoreBranch(manager.context, manager.formats().decode(bytes), node, options);
}

/** Adds a new copy of a saved branch to `parent`. Its inner references lead to its own nodes. */
export function instantiateBranch<T extends Node = Node>(
  saves: SaveManager<object>,
  bytes: Uint8Array,
  parent: Node,
): BranchCopy<T> {
  const manager = internalsOf(saves);
  const { context } = manager;
  const host = inside(context, parent);
  const snapshot = upgradeBranch(context, manager.formats().decode(bytes));
  const { resolved } = resolveSnapshot(context, snapshot, indexOf(snapshot.records), '.', false);
  if (!resolved.specs[0])
    throw new SaveError('missing-content', 'This build cannot make the root of the branch.');
  assertEditable(host);
  const failures = new Failures();
  context.activities.ask('addBranch', context.ledger);
  const options = {
    parent: host,
    outside: context.outside,
    isShared: sharedOutside(context, () => restoration.bound.nodes[0]!),
    adoptsIds: false,
    isBranch: true,
  };
  const restoration: Restoration = new Restoration(context.ledger, resolved, options, failures);
  const report = restore(context, restoration, failures);
  const top = restoration.bound.nodes[0];
  const failure = firstFailure(failures, 'while the copy was made');
  if (failure && top && !(top.flags & FREED)) destroy(top, failures);
  endRestore(context);
  if (!top?.parent || failure)
    throw (
      failure ?? new SaveError('hook-failed', 'The copy, or its parent, was freed as it entered the tree.')
    );
  renewOrigins(top, ({ parent, name, template }) => birthUnder(parent!.birth, name, template));
  const topPath = pathOf(top);
  const rooted = (paths: string[]): string[] =>
    paths.map((path) => (path[0] === '.' ? topPath + path.slice(1) : path));
  const { created, leftOver, unresolved } = report;
  return {
    node: top.node as T,
    created: rooted(created),
    removed: [],
    leftOver: rooted(leftOver),
    unresolved: rooted(unresolved),
    edited: snapshot.edited,
  };
}
