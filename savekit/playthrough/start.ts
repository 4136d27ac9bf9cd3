import { serials } from '../../base/protocol.ts';
import { Failures } from '../../base/failures.ts';
import { type CallQueue, strayCalls } from '../../engine/call-queue.ts';
import { branchOf, type NodeState } from '../../engine/node-state.ts';
import { openScene } from '../../engine/scene-swap.ts';
import { stateOf } from '../../engine/node.ts';
import { Random } from '../../engine/random.ts';
import { wiring } from '../../engine/wiring.ts';
import { Capture } from '../capture/capture.ts';
import { EntryWriter } from '../entries/entry-writer.ts';
import { hookFailed, quote, SaveError, within } from '../errors.ts';
import { noteStartingPool } from '../model/pools.ts';
import type { LoadReport } from '../restore/report.ts';
import { headerWith } from '../snapshot/make-header.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { noteComponents } from '../values/components.ts';
import { noteBootCallbacks } from '../values/play-closures.ts';
import { MissingList } from '../values/missing-list.ts';
import { noteGifts } from './boot-gifts.ts';
import type { Context } from './context.ts';
import { WorldLoad } from './load-world.ts';
import { snapshotOf } from './save-world.ts';
import { beginSetUp, endSetUp } from './set-up-gifts.ts';
import { sharedStateOf } from './shared-state.ts';

/** A game's first `newGame`, about to run. */
export interface FirstNewGame {
  readonly context: Context;
  /** The live objects that the start was captured from, by their numbers. */
  readonly objects: readonly object[];
  /** It fills the `objects` that it is given, in place of new ones. */
  run(objects?: readonly object[]): LoadReport;
}

/** The testing helpers set this while they build a game, and then run its first `newGame`. */
export const newGameWatch: { run: ((call: FirstNewGame) => LoadReport) | null } = { run: null };

/** Captures what `newGame` puts back. */
function captureStart(context: Context, isRestoredAtOnce: boolean): [Snapshot, Capture] {
  const { core, ledger, globals, activities } = context;
  // Each entry has a start of its own.
  const entries = new EntryWriter(context.entries.table, []);
  const scope = {
    tops: [core.root],
    without: core.currentScene,
    loose: [globals],
    entries,
    shared: sharedStateOf(context),
    isRestoredAtOnce,
  };
  const capture = activities.enter(
    { kind: 'save', ledger, phase: 'change' },
    () => new Capture(ledger, scope),
  );
  const snapshot = snapshotOf(context, capture, headerWith({}, 0, 0, ''), true);
  const tree = snapshot.tree && { ...snapshot.tree, nextScene: null };
  return [{ ...snapshot, levels: [], forgotten: [], tree }, capture];
}

/** How the game started: the globals, the clock, the generator and the nodes beside the level. */
export class Start {
  readonly #context: Context;
  #snapshot: Snapshot | undefined;
  #failure: unknown;
  /** The tree's shape at the last mark, until start-up is over. */
  #shapeVersion: number | null = null;
  /** False once the game has saved, or has said that start-up is over. */
  #maySetUp = true;
  #watch = newGameWatch.run;
  #objects: readonly object[] = [];

  constructor(context: Context) {
    this.#context = context;
  }

  /** Notes the present state. It is only needed by `newGame`, so a failure waits for that. */
  mark(isFinal: boolean): void {
    const context = this.#context;
    const { core, ledger, activities } = context;
    // Start-up code that a load runs again is not at the start.
    if (activities.stack.some(({ restoration }) => restoration) && this.#snapshot) return;
    core.observer!.noteCapture();
    this.#noteBootEnd();
    try {
      const [snapshot, capture] = captureStart(context, this.#watch !== null);
      this.#snapshot = snapshot;
      context.entries.startOfWorld = { records: snapshot.records, objects: capture.objects };
      ledger.atStart = capture.savedNodes();
      if (this.#watch) this.#objects = capture.objects;
    } catch (error) {
      this.#snapshot = undefined;
      this.#failure = within('newGame cannot put the nodes back as they started', error);
    }
    if (isFinal) this.#endBoot();
    else [this.#shapeVersion, ledger.isBooting] = [core.shapeVersion, true];
  }

  #endBoot(): void {
    const { ledger } = this.#context;
    noteGifts(ledger);
    [this.#shapeVersion, ledger.isBooting] = [null, false];
  }

  /** Runs a load, after which set-up may go on. */
  load(run: () => LoadReport): LoadReport {
    const { core, ledger, ownsWorld, activities } = this.#context;
    const report = run();
    if (this.#maySetUp && ownsWorld && core.isBooting && activities.stack.length === 0) beginSetUp(ledger);
    return report;
  }

  #endSetUp(): void {
    const { core, ledger, ownsWorld } = this.#context;
    if (!core.setUpNotes || !ownsWorld) return;
    endSetUp(ledger);
    wiring.setUpEnd = ledger.setUpEnd = serials.next;
  }

  /**
   * Start-up is over at the first step, save or load, and the calls that it deferred belong to it. A game that never
   * steps may have been played before its first save, so at that an assignment alone does not move the start.
   */
  settle(isForSave = false): void {
    const { core, activities } = this.#context;
    this.#maySetUp &&= !isForSave;
    this.#endSetUp();
    if (this.#shapeVersion === null || activities.stack.length > 0) return;
    const { gameCalls } = core;
    this.#afterPendingCalls(() => {
      // One of those calls may have saved or loaded, and so have ended start-up.
      if (this.#shapeVersion === null) return;
      const isAsMarked =
        isForSave && this.#shapeVersion === core.shapeVersion && gameCalls === core.gameCalls;
      if (!isAsMarked || !this.#snapshot) return this.mark(true);
      this.#noteBootEnd();
      this.#endBoot();
    });
  }

  /** The game says that start-up is over. */
  end(): void {
    this.#maySetUp = false;
    this.#endSetUp();
    this.#afterPendingCalls(() => this.mark(true));
  }

  #afterPendingCalls(work: () => void): void {
    const { core, activities, ledger } = this.#context;
    const failures = new Failures();
    if (activities.situationOf(ledger) === 'idle') core.finishMoment(failures);
    work();
    if (failures.errors.length > 0)
      throw hookFailed('in a call that start-up code deferred', failures.errors[0]);
  }

  #noteBootEnd(): void {
    const { core, ownsWorld, globals, ledger } = this.#context;
    const { catalogue } = ledger.tables;
    // What boot code has handed to the globals and the nodes is theirs.
    for (const state of branchOf(core.root)) {
      const holder = state === core.root ? globals : state.node;
      const plan = catalogue.planOrNone(holder.constructor);
      noteBootCallbacks(holder, plan);
      if (catalogue.hasWiredClasses) noteComponents(holder, 0, catalogue, 'started');
      if ((plan ?? holder === globals) && noteStartingPool(holder, state, plan).length > 0)
        core.hasLooseNodes = true;
    }
    if (ownsWorld || core.bootEnd === 0) core.bootEnd = serials.next;
    wiring.setUpEnd = ledger.setUpEnd = serials.next;
  }

  newGame(scenePath: string | undefined, seed: number | undefined, onLoaded: () => void): LoadReport {
    const context = this.#context;
    if (!context.ownsWorld && scenePath !== undefined) {
      throw new SaveError(
        'conflict',
        'A manager with world: false leaves levels to the first. Call newGame with no scene.',
      );
    }
    this.settle();
    if (!this.#snapshot) throw this.#failure;
    const { tree } = this.#snapshot;
    const start =
      tree && seed !== undefined
        ? { ...this.#snapshot, tree: { ...tree, random: new Random(seed).state } }
        : this.#snapshot;
    const open = scenePath === undefined ? undefined : this.#build(scenePath);
    const run: FirstNewGame['run'] = (objects) =>
      new WorldLoad(context, start, true, objects).run(onLoaded, open);
    const watch = this.#watch;
    this.#watch = null;
    return this.load(() => (watch ? watch({ context, objects: this.#objects, run }) : run()));
  }

  /** Builds the first scene, and returns what opens it. */
  #build(scenePath: string): (failures: Failures) => void {
    const { project } = this.#context.tree;
    if (!project.hasScene(project.presentName('scene', scenePath))) {
      const missing = new MissingList();
      missing.scenes.add(scenePath);
      throw missing.toError();
    }
    let scene!: NodeState;
    let calls: CallQueue;
    try {
      // What its constructors defer must not run with the old world's calls.
      calls = strayCalls.divert(() => (scene = stateOf(project.instantiate(scenePath))));
    } catch (error) {
      throw hookFailed(`while ${quote(scenePath)} was built`, error);
    }
    return (failures) => {
      strayCalls.takeOver(calls);
      openScene(this.#context.core, scene, failures);
    };
  }
}
