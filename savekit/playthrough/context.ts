import { Failures } from '../../base/failures.ts';
import type { Node } from '../../engine/node.ts';
import type { RandomState } from '../../engine/random.ts';
import type { SceneTree } from '../../engine/scene-tree.ts';
import type { Signal } from '../../engine/signal.ts';
import type { TreeCore } from '../../engine/tree-core.ts';
import type { Entries } from '../entries/entries.ts';
import { damagedBy } from '../errors.ts';
import type { Ledger } from '../model/ledger.ts';
import type { Migration } from '../patches/save-data.ts';
import type { LoadReport } from '../restore/report.ts';
import type { Limits } from '../snapshot/limits.ts';
import type { SaveDict } from '../values/hooks.ts';
import type { Activities } from './activity.ts';

interface SaveSignals {
  readonly beforeSave: Signal;
  readonly afterSave: Signal;
  readonly beforeLoad: Signal;
  readonly afterLoad: Signal<[report: LoadReport]>;
  readonly nodeSaved: Signal<[node: Node]>;
  readonly nodeLoaded: Signal<[node: Node]>;
  readonly nodeCreated: Signal<[node: Node]>;
  readonly nodeRemoved: Signal<[node: Node]>;
}

/** What one manager saves and how. */
export interface Context {
  readonly tree: SceneTree;
  readonly core: TreeCore;
  readonly ledger: Ledger;
  /** All the managers of a tree share them. */
  readonly activities: Activities;
  readonly signals: SaveSignals;
  /** Whether the levels, the clock and the generator are this manager's. */
  readonly ownsWorld: boolean;
  readonly globals: SaveDict;
  readonly initialGlobals: SaveDict;
  readonly entries: Entries;
  /** Gives the values that no node holds, for a search: the globals and the entries. */
  readonly outside: () => object;
  readonly migrations: readonly Migration[];
  readonly allowMissing: boolean;
  readonly limits: Limits;
  /** While the generator's rolls do not count: the state that it goes back to. */
  trueRolls: RandomState | null;
}

/** Whether this manager is changing the tree, from the first `beforeLoad` to the last `afterLoad`. */
export function isLoading({ activities, ledger }: Context): boolean {
  return activities.stack.some(
    (each) =>
      each.ledger === ledger &&
      (each.kind === 'load' || each.kind === 'return') &&
      !each.restoration?.isFirstVisit,
  );
}

/** Runs `capture` as soon as the world is whole, which is mostly now. It must not throw. */
export function whenWhole({ activities, ledger }: Context, capture: () => void): void {
  activities.whenAllowed('save', ledger, capture);
}

/** The same, for a save that goes on in the background. */
export function promiseWhenWhole<T>(context: Context, save: () => Promise<T>): Promise<T> {
  return new Promise((resolve) => whenWhole(context, () => resolve(save())));
}

/** Does what has had to wait for a restore, and throws what that throws. */
export function endRestore({ core }: Context): void {
  const failures = new Failures();
  core.settle(failures);
  failures.rethrow();
}

export function assertWhole({ ledger: { damage } }: Context): void {
  if (damage) throw damagedBy(damage);
}
