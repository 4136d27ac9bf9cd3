import { branchOf, type NodeState, OWED_READY } from '../../engine/node-state.ts';
import { startUp } from '../../engine/start-up.ts';
import { Capture, type CaptureScope } from '../capture/capture.ts';
import { SaveError } from '../errors.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import { MAX_ID } from '../snapshot/id-set.ts';
import type { Snapshot, TreeState } from '../snapshot/snapshot.ts';
import { checkNodeCount, countNodes } from '../snapshot/verify.ts';
import { dropLapsedClaims } from './claims.ts';
import { assertWhole, type Context, exclusively } from './context.ts';
import { settleDepartures } from './departures.ts';
import { Branch, captureWithHooks, finishStartUp, firstFailure } from './hooks.ts';

/** Captures the whole tree, the globals, and what remembered levels share with them. */
export function captureWorld(
  { ledger, globals }: Context,
  scope: Omit<CaptureScope, 'loose'>,
  isForSave = false,
): Capture {
  settleDepartures(ledger);
  // A save lists the links of each level by its position. Most levels have none, and there may be thousands.
  const levels = [...ledger.levels.values()].filter((level) => isForSave || level.links.length > 0);
  dropLapsedClaims(levels);
  if (ledger.nextId > MAX_ID / 2) {
    // Ids start again rather than overflow. Loads then know nodes by their births.
    ledger.era++;
    ledger.nextId = 0;
  }
  return new Capture(ledger, {
    ...scope,
    loose: [globals, ...levels.map((level) => level.links)],
  });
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
  capture: Capture,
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
    levels: [...ledger.levels.values()].map(({ key, records }) => ({ key, records })),
    unsetGlobals: Object.keys(initialGlobals).filter((key) => !Object.hasOwn(globals, key)),
    edited: false,
  };
}

function awaitsReady({ flags, node }: NodeState): boolean {
  return (flags & OWED_READY) !== 0 && node._ready !== undefined;
}

/** Captures the playthrough, with all hooks and signals. A snapshot that `isKept` is not rounded. */
export function saveWorld(context: Context, header: SaveHeader, isKept = false): Snapshot {
  const { core, signals, ownsWorld } = context;
  assertWhole(context);
  if (ownsWorld && core.leavingFor !== null && !context.ledger.busy)
    throw new SaveError(
      'conflict',
      'A level is leaving the tree. Save in sceneChanging, or in sceneChanged.',
    );
  if (core.walks > 0 && startUp.running && !context.ledger.busy && branchOf(core.root).some(awaitsReady))
    throw new SaveError(
      'conflict',
      'Other nodes have yet to run _ready. Use saveGame, which waits for them, or callDeferred.',
    );
  const failures = finishStartUp(context);
  return exclusively(context, 'save', () => {
    const world = new Branch(core.root, 'save');
    failures.attempt(() => signals.beforeSave.emit());
    let snapshot!: Snapshot;
    try {
      captureWithHooks(context, world, failures, () => {
        const capture = captureWorld(
          context,
          {
            branch: world.survey,
            needed: ownsWorld ? core.currentScene : null,
            rounds: !isKept,
          },
          true,
        );
        snapshot = snapshotOf(context, capture, header, isKept);
        if (!isKept) checkNodeCount(countNodes(snapshot), context.limits);
        return capture;
      });
    } finally {
      failures.attempt(() => signals.afterSave.emit());
    }
    const failure = firstFailure(failures, 'in a handler of afterSave');
    if (failure) throw failure;
    // The rolls that follow a load are those that followed the save, whatever its hooks rolled.
    return { ...snapshot, tree: snapshot.tree && { ...snapshot.tree, random: context.tree.random.state } };
  });
}
