import { Failures } from '../../engine/failures.ts';
import type { Node } from '../../engine/node.ts';
import type { RandomState } from '../../engine/random.ts';
import type { SceneTree } from '../../engine/scene-tree.ts';
import type { Signal } from '../../engine/signal.ts';
import { startUp } from '../../engine/start-up.ts';
import type { TreeCore } from '../../engine/tree-core.ts';
import { SaveError } from '../errors.ts';
import type { SaveDict } from '../model/hooks.ts';
import type { Ledger } from '../model/ledger.ts';
import type { Migration } from '../patches/migrate.ts';
import type { LoadReport } from '../restore/report.ts';
import type { Limits } from '../snapshot/limits.ts';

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
  readonly signals: SaveSignals;
  /** Whether the levels, the clock and the generator are this manager's. */
  readonly ownsWorld: boolean;
  readonly globals: SaveDict;
  readonly initialGlobals: SaveDict;
  readonly migrations: readonly Migration[];
  readonly allowMissing: boolean;
  readonly limits: Limits;
  isLoading: boolean;
  /** While the generator's rolls do not count: the state that it goes back to. */
  trueRolls: RandomState | null;
}

/** Runs `work` as the one capture or restore that is going on. */
export function exclusively<T>({ ledger }: Context, activity: NonNullable<Ledger['busy']>, work: () => T): T {
  const outer = ledger.busy;
  // A level's start-up code may load its chunks.
  if (outer && (activity !== 'level' || outer === 'save')) {
    const running = outer === 'save' ? 'a save' : 'a load';
    throw new SaveError(
      'conflict',
      `This cannot start in the middle of ${running}. Do it in afterLoad, or after the save.`,
    );
  }
  ledger.busy = outer ?? activity;
  try {
    return work();
  } finally {
    ledger.busy = outer;
    if (!outer) ledger.bystanders.clear();
  }
}

/** Runs `capture` as soon as the world is whole, which is mostly now. It must not throw. */
export function whenWhole(context: Context, capture: () => void): void {
  const { core, ledger, tree } = context;
  const { restoring } = ledger;
  const again = (): void => whenWhole(context, capture);
  // These callers mean the world that is going. They are refused, rather than given a menu or another game.
  const isTooLate =
    (restoring?.busy === 'load' && !startUp.running) || tree.project.menus.has(core.leavingFor ?? '');
  if (ledger.busy === 'save' || isTooLate) capture();
  else if (restoring) restoring.afterRestore.push(again);
  else if (core.leavingFor !== null || (core.walks > 0 && startUp.running)) core.whenSettled.push(again);
  else capture();
}

/** The same, for a save that goes on in the background. */
export function promiseWhenWhole<T>(context: Context, save: () => Promise<T>): Promise<T> {
  return new Promise((resolve) => whenWhole(context, () => resolve(save())));
}

/** Does what had to wait, unless the restore was part of another. */
export function endRestore({ ledger, isLoading }: Context): void {
  if (ledger.busy || ledger.isEndingLoad || isLoading) return;
  const failures = new Failures();
  for (const call of [...ledger.unloads.splice(0), ...ledger.afterRestore.splice(0)]) failures.attempt(call);
  failures.rethrow();
}

export function assertWhole({ ledger: { damage } }: Context): void {
  if (!damage) return;
  const message = `Saving is refused until a load or newGame succeeds, as the last load was cut short. ${damage.message}`;
  throw new SaveError('hook-failed', message, { cause: damage });
}

/** Nodes cannot be freed or moved under a branch that is entering or exiting. */
export function assertCanLoad({ core, isLoading }: Context): void {
  if (core.walks === 0 && !core.beforeArrival && !isLoading) return;
  throw new SaveError(
    'conflict',
    'A load cannot start within another, or within _enterTree, _ready or _exitTree. Use loadGame or, outside a load, callDeferred.',
  );
}
