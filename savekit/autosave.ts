import type { Emitter } from '../base/emitter.ts';
import { hookFailed, SaveError } from './errors.ts';
import { frontOf } from './front/front.ts';
import type { Saves } from './front/saves.ts';
import type { JsonValue } from './snapshot/header.ts';
import type { Snapshot } from './snapshot/snapshot.ts';
import { autosaveSlot } from './slots/autosave-slot.ts';
import type { SaveInfo } from './slots/save-info.ts';
import type { SlotName } from './slots/slot-name.ts';

export interface AutosaveOptions {
  /** Seconds of play between writes. The default is 60. */
  every?: number;
  /** How many earlier versions `slots.backups` has. At least 1; the default is 2. */
  keep?: number;
  /** While it returns false nothing is written, and a write that is due waits. */
  when?: () => boolean;
  /** Called for each write. */
  meta?: () => JsonValue | undefined;
  /** Called for each write. */
  thumbnail?: () => Uint8Array | undefined;
}

export interface Autosave {
  readonly saved: Emitter<[info: SaveInfo]>;
  /** While nothing is connected, failures go to the console. */
  readonly failed: Emitter<[error: SaveError]>;
  /** Writes without waiting for the time, under the same rules. Resolves to whether it wrote. */
  saveNow(): Promise<boolean>;
  /** Ends autosaving with a last write, unless `save` is false. Resolves to whether it wrote. */
  stop(options?: { save?: boolean }): Promise<boolean>;
}

// Sixty steps of 1/60 must add up to a second, whatever the rounding.
const SLACK = 1e-9;

/**
 * Writes one slot as the game is played, on the way to a menu scene, when the page is hidden, and at `stop`.
 * It waits during a load and in a menu scene. Until a load, a save or `newGame`, it leaves an existing slot
 * alone, and one that the manager has deleted stays deleted.
 */
export function autosave(saves: Saves, slot: SlotName, options: AutosaveOptions = {}): Autosave {
  const { every = 60, keep = 2, when, meta, thumbnail } = options;
  if (!(every > 0)) throw new RangeError(`autosave: every must be more than 0 seconds, not ${every}.`);
  if (!(Number.isSafeInteger(keep) && keep >= 1)) {
    throw new RangeError(`autosave: keep must be a whole number of at least 1, not ${keep}.`);
  }
  const front = frontOf(saves);
  const { session, world, clock } = front;
  const writeSlot = autosaveSlot(session, slot, keep);
  const page = globalThis.document as Document | undefined;
  const saved = front.makeSignal<[info: SaveInfo]>();
  const failed = front.makeSignal<[error: SaveError]>();
  const writes = new Set<Promise<boolean>>();
  // Counted here, because a load sets the clock back or forth.
  let elapsed = 0;
  /** Since the last write. */
  let hasStepped = false;
  let isHidden = false;
  let { game } = session;
  let stopped: Promise<boolean> | undefined;

  function report(error: unknown): void {
    const failure = error instanceof SaveError ? error : hookFailed('in an autosave', error);
    try {
      if (failed.hasConnections) failed.emit(failure);
      else console.error('Autosave failed.', failure);
    } catch (thrown) {
      console.error('Autosave failed, and so did the handler of that.', failure, thrown);
    }
  }

  function isAllowed(): boolean {
    try {
      return !session.hasLoads && !saves.isLoading && !world.isInMenu && (when?.() ?? true);
    } catch (error) {
      // One report per period, not one per frame.
      elapsed = 0;
      report(error);
      return false;
    }
  }

  async function store(mayWrite: () => boolean, isUrgent: boolean): Promise<boolean> {
    const capture = (): Snapshot | undefined => {
      if (!mayWrite()) return undefined;
      if (!isUrgent) elapsed = 0;
      hasStepped = false;
      return front.capture({ meta: meta?.(), thumbnail: thumbnail?.() });
    };
    let info: SaveInfo | undefined;
    try {
      info = await writeSlot(capture, isUrgent);
      if (info) saved.emit(info);
    } catch (error) {
      report(error);
    }
    return info !== undefined;
  }

  function write({ mayWrite = isAllowed, isUrgent = false } = {}): Promise<boolean> {
    const writing = store(mayWrite, isUrgent).finally(() => writes.delete(writing));
    writes.add(writing);
    return writing;
  }

  function onStep(delta: number): void {
    hasStepped = true;
    if (!world.isPaused && !world.isInMenu) elapsed += delta;
    // On a slow disk, writes must not pile up.
    if (elapsed < every - SLACK || writes.size > 0 || !isAllowed()) return;
    elapsed = 0;
    void write({ mayWrite: () => true });
  }

  // A checkpoint goes on with the same game, and a player who keeps dying must still be saved.
  function onLoad(): void {
    if (game !== session.game) elapsed = 0;
    ({ game } = session);
  }

  // Browsers differ in which of the two events come, and how often. A game can also run on while it is hidden.
  function onHiding({ type }: Event): void {
    const wasHidden = isHidden;
    isHidden = type === 'pagehide' || page?.visibilityState === 'hidden';
    if (isHidden && (!wasHidden || hasStepped)) void write({ isUrgent: true });
  }

  const stopTicking = clock.onTick(onStep, every);
  // Nothing is written in a menu, and the player may well quit from there.
  const stopWatching = world.beforeMenu?.(() => void write());
  saves.afterLoad.connect(onLoad);
  page?.addEventListener('visibilitychange', onHiding);
  page?.defaultView?.addEventListener('pagehide', onHiding);

  return {
    saved,
    failed,
    saveNow: () => (stopped ? Promise.resolve(false) : write()),
    stop({ save = true } = {}) {
      if (stopped) return stopped;
      stopTicking();
      stopWatching?.();
      saves.afterLoad.disconnect(onLoad);
      page?.removeEventListener('visibilitychange', onHiding);
      page?.defaultView?.removeEventListener('pagehide', onHiding);
      // A page may call this as it closes.
      const last = save && write({ isUrgent: page !== undefined });
      return (stopped = Promise.all(writes).then(() => last));
    },
  };
}
