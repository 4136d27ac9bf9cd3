import { Failures } from '../../base/failures.ts';
import { branchOf, type NodeState } from '../../engine/node-state.ts';
import { Node } from '../../engine/node.ts';
import { announceScene } from '../../engine/scene-swap.ts';
import { asStartUpOf } from '../../engine/start-up.ts';
import type { EntryLoad } from '../entries/entry-load.ts';
import { firstFailure, quote, SaveError } from '../errors.ts';
import { Reach } from '../model/reach.ts';
import { RememberedLevels } from '../model/remembered-levels.ts';
import { listLater, type LoadReport } from '../restore/report.ts';
import { Restoration, type RestoreOptions } from '../restore/restoration.ts';
import { indexOf } from '../snapshot/scanner.ts';
import { SHARED_STATE } from '../snapshot/records-index.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Activity } from './activity.ts';
import { type Context, endRestore } from './context.ts';
import { announceLoad, asLoadHook, Hooked } from './hooks.ts';
import { type Resolution, resolveSnapshot, upgrade } from './prepare.ts';
import { completeGlobals, restoreConstants } from './put-back.ts';
import { needsRebuilding, partsOf } from './rebuilding.ts';
import { rebuilderOf, removedNodes } from './removed-nodes.ts';
import { passOnGifts, reconnect, resetWiring } from './rewire.ts';
import { noteLoadedSharedState } from './shared-state.ts';
import { TreeWatch } from './tree-watch.ts';
import { beginWait, dropLapsedWaits, remember } from './waiting.ts';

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
  readonly #objects: RestoreOptions['objects'];
  #isRebuilt = false;
  /** The last level that the game has been told of. */
  #announced: NodeState | null = null;

  /** `isOwn` says that this process captured the snapshot. It then fills the `objects` that it is given. */
  constructor(context: Context, saved: Snapshot, isOwn = false, objects?: RestoreOptions['objects']) {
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
    const { currentScene } = snapshot;
    const index = indexOf(snapshot.records);
    const scene = context.core.currentScene?.node.sceneFilePath ?? '';
    this.#context = context;
    this.#objects = objects;
    // Version 1 gave a level with nothing saved in it no row, and only listed its scene.
    const isHere =
      currentScene < 0
        ? scene === '' || index.destroyedByScene.has(scene)
        : index.kindOf(currentScene).scene === scene;
    this.#isElsewhere = !context.ownsWorld && !isHere;
    this.#resolution = resolveSnapshot(context, snapshot, index, '/root', !isOwn, {
      skipped: this.#isElsewhere ? currentScene : undefined,
    });
    const { specs, templates } = this.#resolution.resolved;
    if (specs[0]?.type !== Node || templates[0])
      throw new SaveError('corrupt', 'The save is damaged: its first node must be the root, a plain Node.');
    context.entries.plan(this.#resolution.resolved.values);
  }

  preview(): LoadReport {
    return this.#complete(this.#restoration(new Failures()).preview());
  }

  /** `onLoaded` runs once the world is whole, before `afterLoad`. `openLevel` opens the level that a new game starts in. */
  run(onLoaded?: () => void, openLevel?: (failures: Failures) => void): LoadReport {
    const { activities, ledger } = this.#context;
    if (activities.ask('load', ledger) === 'now')
      return asStartUpOf(null, () => asLoadHook(() => this.#run(onLoaded, openLevel)));
    // A deferred call runs after a first visit's start-up code, but within a return's.
    const later: LoadReport = {
      created: [],
      removed: [],
      leftOver: [],
      unresolved: [],
      edited: false,
    };
    activities.whenAllowed('load', ledger, () => Object.assign(later, this.run(onLoaded, openLevel)));
    return later;
  }

  #run(onLoaded: (() => void) | undefined, openLevel?: (failures: Failures) => void): LoadReport {
    const context = this.#context;
    const { core, ledger, signals, activities } = context;
    const failures = new Failures();
    const hooked = new Hooked(core.root, 'load');
    this.#announced = core.currentScene;
    // Handlers may save, so each must find what went wrong before it.
    const noteDamage = (): SaveError | null => (ledger.damage = firstFailure(failures, 'during the load'));
    let report!: LoadReport;
    const load = (activity: Activity): void => {
      asLoadHook(() => {
        failures.attempt(() => signals.beforeLoad.emit());
        hooked.run('beforeLoad', failures);
        // What the old world had deferred must not reach into the new one.
        core.flush(failures);
      }, false);
      core.announcements = [];
      restoreConstants(context, this.#snapshot);
      const entries = context.entries.plan(this.#resolution.resolved.values);
      const restoration = (activity.restoration = this.#restoration(failures, entries));
      activity.phase = 'change';
      context.entries.load(entries, failures, () => (report = this.#restore(restoration)));
      activities.beginHooks(activity, failures);
      if (openLevel) this.#rewindRandom();
      openLevel?.(failures);
      if (!noteDamage()) onLoaded?.();
      announceLoad(context, restoration, hooked, failures);
    };
    failures.attempt(() => activities.enter({ kind: 'load', ledger, phase: 'before' }, load));
    noteDamage();
    // The first level of a new game is no part of the records.
    this.#announceLevel(failures);
    noteDamage();
    // A new game goes on from what its first level has rolled.
    if (!openLevel) this.#rewindRandom();
    failures.attempt(() => signals.afterLoad.emit(report));
    if (!openLevel) this.#rewindRandom();
    const damage = noteDamage();
    endRestore(context);
    if (damage) throw damage;
    return report;
  }

  #restore(restoration: Restoration): LoadReport {
    const context = this.#context;
    const { core, ledger, tree, ownsWorld } = context;
    const state = ownsWorld ? this.#snapshot.tree : null;
    ledger.era++;
    ledger.nextId = this.#snapshot.nextId;
    if (state) [tree.time, core.physicsLag, core.hasLoaded] = [state.time, state.physicsLag, true];
    const { prepared } = TreeWatch.of(core);
    if (ownsWorld) prepared.putBackValues(restoration.bound);
    const report = this.#complete(restoration.run());
    reconnect(context, restoration);
    if (ownsWorld) prepared.refillLists(restoration.bound);
    const next = state?.nextScene;
    if (ownsWorld) core.nextScene = next && tree.project.hasScene(next.path) ? next : null;
    return report;
  }

  /** The handlers see the saved values, as they do at a return. */
  #announceInRestore(refill: () => void, failures: Failures): void {
    const { core, tree, activities } = this.#context;
    const activity = activities.stack.at(-1)!;
    if (core.currentScene !== this.#announced && tree.sceneChanged.hasConnections) refill();
    activity.announced = this.#snapshot;
    this.#announceLevel(failures);
    activity.announced = undefined;
  }

  #announceLevel(failures: Failures): void {
    const { core } = this.#context;
    const level = core.currentScene;
    if (level && level !== this.#announced) failures.attempt(() => announceScene(core, level));
    this.#announced = level;
  }

  #rewindRandom(): void {
    const { tree, ownsWorld } = this.#context;
    if (ownsWorld && this.#snapshot.tree) tree.random.state = this.#snapshot.tree.random;
  }

  #complete(report: LoadReport): LoadReport {
    const { leftOver } = report;
    const ofLevels = this.#resolution.leftOver;
    if (this.#isRebuilt) report.rebuilt = true;
    report.edited = this.#snapshot.edited;
    return this.#snapshot.levels.length > 0
      ? listLater(report, 'leftOver', () => leftOver.concat(ofLevels()))
      : report;
  }

  /** Finds the live nodes to reuse, and then once more without those that have to be built anew. */
  #restoration(failures: Failures, entries?: EntryLoad): Restoration {
    const context = this.#context;
    const { core, ledger, ownsWorld, globals } = context;
    dropLapsedWaits(ledger);
    const level = core.currentScene;
    const waiting = [...ledger.waiting.keys()];
    let found: NodeState[] | undefined;
    const pooled = (): NodeState[] =>
      (found ??= new Reach(ledger, [], false).searchWorld(context.outside()).pooled);
    let fills = 0;
    const make = (barred?: ReadonlySet<NodeState>, removed: readonly NodeState[] = []): Restoration => {
      const outside = [...waiting, ...removed];
      const options: RestoreOptions = {
        live: { tops: [core.root, ...outside], barred, trustsIds: this.#snapshot.edited, pooled },
        outgoing: ownsWorld && level ? [level, ...outside] : outside,
        spared: this.#isElsewhere ? level : null,
        adoptsIds: true,
        objects: this.#objects,
        globals,
        entries,
        outside: context.outside,
        afterFill: () => this.#takeOnTheRest(restoration, fills++ === 0),
        afterSettling: (refill) => this.#announceInRestore(refill, failures),
        onRemove: context.signals.nodeRemoved,
      };
      const restoration = new Restoration(ledger, this.#resolution.resolved, options, failures);
      return restoration;
    };
    const first = make();
    const keepers = ownsWorld ? TreeWatch.of(core).prepared.spentKeepers(first.bound) : [];
    const removed = removedNodes(first.bound, pooled);
    this.#isRebuilt =
      ownsWorld &&
      needsRebuilding(context, first, keepers, (state) => removed.get(state)?.isReusable === false);
    const tops = [
      ...(this.#isRebuilt ? [level!] : []),
      ...keepers.filter(({ groups }) => groups.has(ledger.group)),
    ];
    const barred = new Set(tops.flatMap(partsOf));
    for (const [state, { holders, isReusable }] of removed) {
      const goes = isReusable
        ? barred.has(rebuilderOf(state)!)
        : holders.length > 0 && holders.every((each) => barred.has(each));
      if (goes) for (const part of branchOf(state)) barred.add(part);
      else if (!isReusable) removed.delete(state);
    }
    return barred.size + removed.size > 0 ? make(barred, [...removed.keys()]) : first;
  }

  /** What a world has beside its nodes. */
  #takeOnTheRest(restoration: Restoration, isBeforeStartUp: boolean): void {
    const { core, ledger, ownsWorld } = this.#context;
    const { levels, forgotten, currentScene } = this.#snapshot;
    const { bound, filler } = restoration;
    completeGlobals(this.#context, this.#snapshot);
    this.#rewindRandom();
    if (isBeforeStartUp) {
      resetWiring(this.#context, restoration);
      passOnGifts(this.#context, restoration);
    }
    if (!ownsWorld) return;
    core.currentScene = bound.nodeAt(currentScene);
    ledger.waiting.clear();
    // A node whose parent could not be built waits too, so that the next load finds it.
    const mayHaveTops = bound.hasWaitingRows || restoration.failures.errors.length > 0;
    for (let row = 1; row < (mayHaveTops ? bound.nodes.length : 0); row++) {
      const parent = bound.resolved.parentOf(row);
      const isTop = parent < 0 || (!!bound.nodes[row] && !bound.nodes[parent]);
      const top = isTop && (bound.nodes[row] ?? filler.missing.byRow.get(row));
      if (top && !(bound.nodes[row] && bound.resolved.index.isPooled(row))) beginWait(ledger, top, null);
    }
    const links = filler.loader.reader.loose().slice(1) as unknown[][];
    noteLoadedSharedState(links[levels.length + SHARED_STATE]);
    ledger.forgotten = new Set(forgotten);
    ledger.levels = new RememberedLevels();
    levels.forEach(({ key, within, leftAt, records }, i) =>
      remember(ledger, { key, within, leftAt, records, links: links[i]! }),
    );
  }
}
