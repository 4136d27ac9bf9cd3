import { SaveError } from './errors.ts';
import { frontOf } from './front/front.ts';
import type { Saves } from './front/saves.ts';
import { KeptSnapshot } from './snapshot/deltas/kept-snapshot.ts';
import type { LoadReport } from './snapshot/load-report.ts';

export interface Checkpoint {
  /** The play time when it was taken, which is `tree.time` in a tree that steps. */
  readonly time: number;
  /** Loads it, as often as you like. */
  restore(): LoadReport;
}

/** By front. It must not keep a checkpoint that the game has dropped. */
const latest = new WeakMap<object, WeakRef<KeptSnapshot>>();

/** Holds the whole playthrough in memory, unrounded. Checkpoints share what has not changed between them. */
export function checkpoint(saves: Saves): Checkpoint {
  const front = frontOf(saves);
  const { session, world, clock } = front;
  let snapshot: KeptSnapshot | undefined;
  let playthrough: string;
  let failure: unknown = new SaveError(
    'conflict',
    'The checkpoint is taken when the running pass or start-up code has ended.',
  );
  let hasTried = false;
  world.whenWhole(() => {
    hasTried = true;
    try {
      snapshot = new KeptSnapshot((precedent) => front.captureToKeep(precedent), latest.get(front)?.deref());
      latest.set(front, new WeakRef(snapshot));
      ({ playthrough } = session.game);
    } catch (error) {
      failure = error;
    }
  });
  if (hasTried && !snapshot) throw failure;
  return {
    time: clock.time,
    restore() {
      if (!snapshot) throw failure;
      return front.load(snapshot.read(), () => (session.game.playthrough = playthrough), true);
    },
  };
}

export interface HistoryOptions {
  /** How many checkpoints are kept. The default is 100. */
  limit?: number;
  /** Seconds of play between checkpoints. Without it, only `record` takes one. */
  every?: number;
}

export interface History {
  /** Oldest first. */
  readonly checkpoints: readonly Checkpoint[];
  /** Takes a checkpoint. Those after the one last restored go. */
  record(): void;
  /** Restores one by its position. The later ones stay until the next is recorded, so a slider can go both ways. */
  seek(index: number): LoadReport;
  /** Goes back by that many checkpoints, at most to the oldest. Returns false if there is none to go back to. */
  rewind(steps?: number): boolean;
  clear(): void;
  /** Ends recording and drops the checkpoints. */
  stop(): void;
}

/** A bounded list of checkpoints, for rewind and undo. Any other load, or a new game, clears it. */
export function history(saves: Saves, { limit = 100, every }: HistoryOptions = {}): History {
  if (!(Number.isInteger(limit) && limit > 0))
    throw new RangeError(`history: limit must be a whole number above 0, not ${limit}.`);
  if (every !== undefined && !(every > 0))
    throw new RangeError(`history: every must be more than 0 seconds, not ${every}.`);
  const { world, clock } = frontOf(saves);
  const checkpoints: Checkpoint[] = [];
  /** How many checkpoints lie before the present. */
  let past = 0;
  let isAtCheckpoint = false;
  let isSeeking = false;

  function record(): void {
    const taken = checkpoint(saves);
    checkpoints.length = past + (isAtCheckpoint ? 1 : 0);
    if (checkpoints.push(taken) > limit) checkpoints.shift();
    past = checkpoints.length;
    isAtCheckpoint = false;
  }

  function seek(index: number): LoadReport {
    const target = checkpoints[index];
    if (!target)
      throw new RangeError(`history: there is no checkpoint ${index} among ${checkpoints.length}.`);
    past = index;
    isAtCheckpoint = isSeeking = true;
    try {
      return target.restore();
    } catch (error) {
      isSeeking = false;
      throw error;
    }
  }

  // A level's return can put off the load that `seek` starts, so it is this that ends the seeking.
  function onLoad(): void {
    if (!isSeeking) clear();
    isSeeking = false;
  }

  function clear(): void {
    checkpoints.length = past = 0;
    isAtCheckpoint = false;
  }

  function onStep(): void {
    const last = checkpoints[isAtCheckpoint ? past : past - 1];
    // The slack keeps sixty steps of 1/60 from falling short of a second.
    if (every !== undefined && !world.isPaused && (!last || clock.time - last.time >= every - 1e-9)) record();
  }

  const stopTicking = every === undefined ? undefined : clock.onTick(onStep, every);
  saves.beforeLoad.connect(onLoad);
  return {
    checkpoints,
    record,
    seek,
    clear,
    rewind(steps = 1) {
      if (past === 0) return false;
      seek(Math.max(past - steps, 0));
      return true;
    },
    stop() {
      clear();
      if (!saves.beforeLoad.isConnected(onLoad)) return;
      stopTicking?.();
      saves.beforeLoad.disconnect(onLoad);
    },
  };
}
