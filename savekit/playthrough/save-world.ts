import { branchOf, type NodeState, OWED_READY } from '../../engine/node-state.ts';
import { wiring } from '../../engine/wiring.ts';
import { Capture, type Captured } from '../capture/capture.ts';
import { Assembler, type Branches } from '../capture/sleep/assembler.ts';
import { EntryWriter } from '../entries/entry-writer.ts';
import { firstFailure, SaveError } from '../errors.ts';
import type { Ledger } from '../model/ledger.ts';
import { Reach } from '../model/reach.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import { MAX_ID } from '../snapshot/id-set.ts';
import type { Snapshot, TreeState } from '../snapshot/snapshot.ts';
import type { Precedent } from '../snapshot/value-output.ts';
import { checkNodeCount, countNodes } from '../snapshot/verify.ts';
import { assertWhole, type Context } from './context.ts';
import { captureWithHooks, finishMoment } from './hooks.ts';
import { keysOfGlobals } from './put-back.ts';
import { sharedStateOf } from './shared-state.ts';
import { dropLapsedWaits, isHeldByGame, referredWithin } from './waiting.ts';

/** The waiting nodes that no level links to, and that the game may still hold, if only by their position. */
function waitingForNoLevel(ledger: Ledger, globals: object): NodeState[] {
  let reach: Reach | undefined;
  const isHeld = (top: NodeState): boolean =>
    isHeldByGame(ledger, top) ||
    (reach ??= new Reach(ledger, [], false).searchWorld(globals)).outside.has(top);
  return [...ledger.waiting].flatMap(([top, level]) => (!level && isHeld(top) ? top : []));
}

/** Captures the whole tree, the globals, and what remembered levels share with them. */
function captureWorld(context: Context, branches: Branches, precedent?: Precedent): Captured {
  const { core, ledger, globals, entries, ownsWorld } = context;
  dropLapsedWaits(ledger);
  // No constructor is running, so what is connected from now on is play's.
  wiring.entries++;
  const level = core.currentScene;
  const scope = {
    tops: [core.root, ...waitingForNoLevel(ledger, globals)],
    loose: [globals, ...ledger.levels.all().map(({ links }) => links)],
    entries: new EntryWriter(entries.table, entries.all()),
    shared: sharedStateOf(context),
    // A further manager must be able to tell whether it loads in the level that it saved in.
    needed: [
      ...(level && (ownsWorld || level.template) ? [level] : []),
      ...referredWithin(ledger, [...ledger.waiting.keys()]),
    ],
    rounds: !precedent,
    precedent,
  };
  return branches.asleep.size + branches.awake.length > 0
    ? new Assembler(ledger, scope, entries.table, branches)
    : new Capture(ledger, scope);
}

function treeStateOf({ tree, core }: Context): TreeState {
  if (!Number.isFinite(tree.time)) throw new SaveError('unsaveable', `tree.time is ${tree.time}.`);
  const { nextScene } = core;
  // A player who saves on the way to a menu wants to come back to the game.
  const isForMenu = nextScene && tree.project.menus.has(nextScene.path);
  return {
    time: tree.time,
    physicsLag: core.physicsLag,
    random: tree.random.state,
    nextScene: isForMenu ? null : nextScene,
  };
}

/** `isKept` is for a snapshot that stays in memory. */
export function snapshotOf(
  context: Context,
  capture: Captured,
  header: SaveHeader,
  isKept: boolean,
): Snapshot {
  const { ledger, core, globals, initialGlobals } = context;
  return {
    header,
    scope: 'world',
    group: ledger.group,
    migrations: context.migrations.length,
    nextId: ledger.nextId,
    tree: context.ownsWorld ? treeStateOf(context) : null,
    currentScene: capture.rowOf(core.currentScene),
    records: capture.records(isKept),
    levels: ledger.levels.all().map(({ key, within, leftAt, records }) => ({ key, within, leftAt, records })),
    forgotten: [...ledger.forgotten],
    unsetGlobals: Object.keys(initialGlobals).filter((key) => !Object.hasOwn(globals, key)),
    globalKeys: keysOfGlobals(context),
    edited: false,
  };
}

function awaitsReady({ flags, node, extras }: NodeState): boolean {
  return (flags & OWED_READY) !== 0 && node._ready !== undefined && !extras?.readyRequest;
}

/** Captures the playthrough, with all hooks and signals. One that is given a `precedent` stays in memory, and is not rounded. */
export function saveWorld(context: Context, header: SaveHeader, precedent?: Precedent): Snapshot {
  const { core, signals, activities, ledger } = context;
  assertWhole(context);
  activities.ask('saveNow', ledger);
  if (core.walks > 0 && (core.isMidMoment || branchOf(core.root).some(awaitsReady)))
    throw new SaveError(
      'conflict',
      'Other nodes have yet to run _ready, or calls are pending. Use saveGame, which waits for them, or callDeferred.',
    );
  const failures = finishMoment(context, core.root);
  // One of those calls may have been a load.
  assertWhole(context);
  return activities.enter({ kind: 'save', ledger, phase: 'change' }, () => {
    failures.attempt(() => signals.beforeSave.emit());
    if (ledger.nextId > MAX_ID / 2) {
      // Ids start again rather than overflow. Loads then know nodes by their origins.
      ledger.era++;
      ledger.nextId = 0;
    }
    let snapshot!: Snapshot;
    const capture = (branches: Branches): Captured => {
      const captured = captureWorld(context, branches, precedent);
      snapshot = snapshotOf(context, captured, header, !!precedent);
      if (!precedent) checkNodeCount(countNodes(snapshot), context.limits);
      return captured;
    };
    try {
      captureWithHooks(context, core.root, failures, capture, !precedent);
    } finally {
      failures.attempt(() => signals.afterSave.emit());
    }
    const failure = firstFailure(failures, 'in a handler of afterSave');
    if (failure) throw failure;
    // The rolls that follow a load are those that followed the save, whatever its hooks rolled.
    return { ...snapshot, tree: snapshot.tree && { ...snapshot.tree, random: context.tree.random.state } };
  });
}
