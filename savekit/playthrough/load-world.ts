import { Copier } from '../../engine/copy-value.ts';
import { Failures } from '../../engine/failures.ts';
import { branchOf, type NodeState } from '../../engine/node-state.ts';
import { Node } from '../../engine/node.ts';
import { openScene } from '../../engine/scene-swap.ts';
import { quote, SaveError } from '../errors.ts';
import type { LoadReport } from '../restore/report.ts';
import { Restoration, type RestoreOptions } from '../restore/restoration.ts';
import { KIND, ROW_SIZE } from '../snapshot/records.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { assertCanLoad, type Context, endRestore, exclusively } from './context.ts';
import { announceLoad, Branch, firstFailure } from './hooks.ts';
import { type Resolution, resolveSnapshot, upgrade } from './prepare.ts';
import { waitingFor } from './waiting.ts';

/** A tree has one group that owns the world, so between two of those the game has only changed its name. */
export function isAnotherManagers({ ledger, ownsWorld }: Context, { scope, group, tree }: Snapshot): boolean {
  return scope === 'world' && group !== ledger.group && !(tree && ownsWorld);
}

/** One load of a whole playthrough. Making it throws for a bad save, and changes nothing. */
export class WorldLoad {
  readonly #context: Context;
  readonly #snapshot: Snapshot;
  readonly #resolution: Resolution;
  /** For a manager that does not own the world: whether the save was made in another level. */
  readonly #isElsewhere: boolean;
  #hasLevels = false;

  /** `isOwn` says that this process captured the snapshot. */
  constructor(context: Context, saved: Snapshot, isOwn = false) {
    if (saved.scope !== 'world')
      throw new SaveError(
        'unknown-format',
        'This is a saved branch. Load it with loadBranch or instantiateBranch.',
      );
    if (isAnotherManagers(context, saved))
      throw new SaveError(
        'unknown-format',
        `This is a save of the group ${quote(saved.group)}. Load it with that group's manager.`,
      );
    const snapshot = (this.#snapshot = isOwn ? saved : upgrade(context, saved));
    const { records, currentScene } = snapshot;
    const savedScene = records.kinds[records.rows[currentScene * ROW_SIZE + KIND]!]?.scene;
    this.#context = context;
    const scene = context.tree.currentScene?.sceneFilePath;
    // A level with no row is listed among the destroyed.
    const isKnown = savedScene === undefined ? !scene || records.destroyed.has(scene) : savedScene === scene;
    this.#isElsewhere = !context.ownsWorld && !isKnown;
    this.#resolution = resolveSnapshot(
      context,
      snapshot,
      '/root',
      !isOwn,
      this.#isElsewhere ? currentScene : undefined,
    );
    if (this.#resolution.resolved.specs[0]?.type !== Node || this.#resolution.resolved.specs[0].template) {
      throw new SaveError('corrupt', 'The save is damaged: its first node must be the root, a plain Node.');
    }
  }

  preview(): LoadReport {
    return this.#complete(
      this.#restoration(new Branch(this.#context.core.root, 'load'), new Failures()).preview(),
    );
  }

  /** `onLoaded` runs once the world is whole, before `afterLoad`. `firstScene` is the level that a new game starts in. */
  run(onLoaded?: () => void, firstScene?: NodeState): LoadReport {
    const context = this.#context;
    const { core, ledger, signals, tree } = context;
    // A deferred call runs after a first visit's start-up code, but within a return's.
    if (ledger.busy === 'level' && core.walks === 0) {
      const later: LoadReport = { created: [], removed: [], leftOver: [], unresolved: [], edited: false };
      ledger.afterRestore.push(() => Object.assign(later, this.run(onLoaded, firstScene)));
      return later;
    }
    const state = context.ownsWorld ? this.#snapshot.tree : null;
    const failures = new Failures();
    const world = new Branch(core.root, 'load');
    const sceneBefore = core.currentScene;
    const rewindRandom = (): unknown => state && (tree.random.state = state.random);
    // Handlers may save, so each must find what went wrong before it.
    const noteDamage = (): SaveError | null => (ledger.damage = firstFailure(failures, 'during the load'));
    let report: LoadReport;
    assertCanLoad(context);
    exclusively(context, 'load', () => {});
    context.isLoading = true;
    try {
      failures.attempt(() => signals.beforeLoad.emit());
      world.run('beforeLoad', failures);
      // What the old world had deferred must not reach into the new one.
      core.flush(failures);
      const restoration = exclusively(context, 'load', () => {
        const made = this.#restoration(world, failures);
        ledger.era++;
        ledger.keptDestroyed.clear();
        ledger.nextId = this.#snapshot.nextId;
        if (state) [tree.time, core.physicsLag] = [state.time, state.physicsLag];
        rewindRandom();
        report = this.#complete(made.run());
        return made;
      });
      ledger.isEndingLoad = true;
      const next = state?.nextScene;
      if (context.ownsWorld) core.nextScene = next && tree.project.hasScene(next.path) ? next : null;
      if (firstScene) {
        rewindRandom();
        openScene(core, firstScene, failures);
      }
      if (!noteDamage()) onLoaded?.();
      announceLoad(context, restoration, firstScene ? new Branch(core.root, 'load') : world, failures);
    } catch (error) {
      failures.errors.push(error);
    } finally {
      context.isLoading = ledger.isEndingLoad = false;
    }
    const { currentScene } = core;
    noteDamage();
    if (currentScene && currentScene !== sceneBefore)
      failures.attempt(() => tree.sceneChanged.emit(currentScene.node));
    noteDamage();
    // A new game goes on from what its first level has rolled.
    if (!firstScene) rewindRandom();
    failures.attempt(() => signals.afterLoad.emit(report));
    if (!firstScene) rewindRandom();
    const damage = noteDamage();
    endRestore(context);
    if (damage) throw damage;
    return report!;
  }

  #complete(report: LoadReport): LoadReport {
    return Object.assign(report, {
      leftOver: report.leftOver.concat(this.#resolution.leftOver),
      edited: this.#snapshot.edited,
    });
  }

  #restoration(world: Branch, failures: Failures): Restoration {
    const context = this.#context;
    const { core, ledger, ownsWorld, globals } = context;
    const held = [...ledger.levels.values()].flatMap(waitingFor);
    const options: RestoreOptions = {
      live: world.survey,
      waiting: held.flatMap(branchOf),
      outgoing: ownsWorld ? core.currentScene : null,
      spared: this.#isElsewhere ? core.currentScene : null,
      adoptsIds: true,
      trustsIds: this.#snapshot.edited,
      globals,
      outside: globals,
      afterFill: (restoration) => this.#takeOnTheRest(restoration),
      onRemove: context.signals.nodeRemoved,
    };
    return new Restoration(ledger, this.#resolution.resolved, options, failures);
  }

  #takeOnTheRest({ cast, filler }: Restoration): void {
    const { core, ledger, globals, initialGlobals, ownsWorld, tree } = this.#context;
    const { levels, currentScene, unsetGlobals } = this.#snapshot;
    const copier = new Copier(tree.project);
    for (const [key, value] of Object.entries(initialGlobals)) {
      if (!Object.hasOwn(globals, key) && !unsetGlobals.includes(key)) globals[key] = copier.copy(value);
    }
    if (!ownsWorld) return;
    core.currentScene = cast.nodes[currentScene] ?? null;
    // Only the first time, as start-up code may have loaded a chunk since.
    if (this.#hasLevels) return;
    this.#hasLevels = true;
    ledger.levels = new Map(
      levels.map((level, i) => [level.key, { ...level, links: filler.loose(i + 1) as unknown[] }]),
    );
  }
}
