import { Failures } from '../engine/failures.ts';
import { assertEditable, destroy } from '../engine/hierarchy.ts';
import { FREED, type NodeState } from '../engine/node-state.ts';
import { type Node, stateOf } from '../engine/node.ts';
import { pathOf } from '../engine/paths.ts';
import { Capture } from './capture/capture.ts';
import { quote, SaveError } from './errors.ts';
import { internalsOf } from './manager-internals.ts';
import { assertCanLoad, assertWhole, type Context, endRestore, exclusively } from './playthrough/context.ts';
import { type HeaderOptions, makeHeader } from './playthrough/header.ts';
import { announceLoad, Branch, captureWithHooks, finishStartUp, firstFailure } from './playthrough/hooks.ts';
import { resolveSnapshot, upgrade } from './playthrough/prepare.ts';
import type { Cast } from './restore/cast.ts';
import { Outsiders } from './restore/outsiders.ts';
import type { LoadReport } from './restore/report.ts';
import { Restoration } from './restore/restoration.ts';
import type { SaveManager } from './save-manager.ts';
import { KIND } from './snapshot/records.ts';
import type { Snapshot } from './snapshot/snapshot.ts';
import { checkNodeCount } from './snapshot/verify.ts';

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

/** @internal */
export function captureBranch(context: Context, node: Node, options: HeaderOptions, now: number): Snapshot {
  const branch = new Branch(inside(context, node), 'save');
  const damage = damaged.get(branch.top);
  assertWhole(context);
  if (damage)
    throw new SaveError('hook-failed', `Saving the branch is refused until it loads. ${damage.message}`, {
      cause: damage,
    });
  const failures = finishStartUp(context);
  const records = exclusively(context, 'save', () => {
    const capture = (): Capture => new Capture(context.ledger, { branch: branch.survey, rounds: true });
    return captureWithHooks(context, branch, failures, capture).records();
  });
  checkNodeCount(records.names.length, context.limits);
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
    unsetGlobals: [],
    edited: false,
  };
}

function upgradeBranch(context: Context, snapshot: Snapshot): Snapshot {
  if (snapshot.scope === 'branch') return upgrade(context, snapshot);
  throw new SaveError('unknown-format', 'This is a whole save, not a branch. Load it with loadGame.');
}

/** @internal `isNewcomer` says that the branch has just been built for this load. */
export function restoreBranch(
  context: Context,
  saved: Snapshot,
  node: Node,
  { rootTransform }: LoadBranchOptions,
  isNewcomer = false,
): LoadReport {
  const branch = new Branch(inside(context, node), 'load');
  const { top } = branch;
  const snapshot = upgradeBranch(context, saved);
  const { resolved } = resolveSnapshot(context, snapshot, pathOf(top), false);
  const { binding, kind } = resolved.specs[0] ?? {
    kind: snapshot.records.kinds[snapshot.records.rows[KIND]!]!,
  };
  if (!resolved.specs[0] || (binding && binding.plan.info.type !== top.type)) {
    const name = snapshot.records.layouts[kind.layout]?.name ?? kind.type;
    throw new SaveError(
      'missing-content',
      `The branch was saved from a ${quote(name)}, which ${pathOf(top)} is not.`,
    );
  }
  assertCanLoad({ ...context, isLoading: false });
  const failures = new Failures();
  exclusively(context, 'load', () => {});
  branch.run('beforeLoad', failures);
  const [restoration, report] = exclusively(context, 'load', () => {
    const onRemove = context.signals.nodeRemoved;
    const outside = context.globals;
    const options = {
      live: branch.survey,
      outside,
      guard: (cast: Cast) => new Outsiders(cast, outside, isNewcomer),
      adoptsIds: false,
      keepsTopPlace: !rootTransform,
      onRemove,
    };
    const made = new Restoration(context.ledger, resolved, options, failures);
    return [made, made.run()] as const;
  });
  damaged.delete(top);
  announceLoad(context, restoration, branch, failures);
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
  const { resolved } = resolveSnapshot(context, snapshot, '.', false);
  if (!resolved.specs[0])
    throw new SaveError('missing-content', 'This build cannot make the root of the branch.');
  assertEditable(host);
  const failures = new Failures();
  const outside = context.globals;
  const guard = (cast: Cast): Outsiders => new Outsiders(cast, outside, false);
  const options = { parent: host, outside, guard, adoptsIds: false };
  const restoration = new Restoration(context.ledger, resolved, options, failures);
  const report = exclusively(context, 'level', () => restoration.run());
  const top = restoration.cast.nodes[0];
  announceLoad(context, restoration, top ? new Branch(top, 'load') : null, failures);
  const failure = firstFailure(failures, 'while the copy was made');
  if (failure && top && !(top.flags & FREED)) destroy(top, failures);
  endRestore(context);
  if (!top || failure)
    throw failure ?? new SaveError('hook-failed', 'The copy freed itself as it entered the tree.');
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
