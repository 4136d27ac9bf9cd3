import type { Emitter } from '../base/emitter.ts';
import { emitSafely, hookFailed, SaveError } from './errors.ts';
import { frontOf } from './front/front.ts';
import type { Saves } from './front/saves.ts';
import type { JsonValue } from './snapshot/header.ts';
import type { Snapshot } from './snapshot/snapshot.ts';
import { AutosaveSlot } from './slots/autosave-slot.ts';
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

/**
 * - `deleted`: the manager has deleted the slot. `occupied`: it holds a save that this game has not loaded.
 * - `conflict`: another tab, process or device has written it since. `failed`: the last write failed otherwise.
 */
export type AutosaveStatus = 'on' | 'stopped' | 'deleted' | 'occupied' | 'conflict' | 'failed';

export interface Autosave {
  readonly slot: string[];
  /** Only while it is `on` is the player's progress being saved. */
  readonly status: AutosaveStatus;
  /** Why the last write failed, until one succeeds. */
  readonly error: SaveError | undefined;
  /** After `status` has changed. */
  readonly changed: Emitter<[status: AutosaveStatus]>;
  readonly saved: Emitter<[info: SaveInfo]>;
  /** While nothing is connected, failures go to the console. */
  readonly failed: Emitter<[error: SaveError]>;
  /** Writes without waiting for the time, under the same rules. Resolves to whether it wrote. */
  saveNow(): Promise<boolean>;
  /**
   * Gives the slot to the running game when it is `deleted`, `occupied` or in `conflict`, and writes as soon as it may.
   * The other game's save is kept among the backups. Resolves to whether it wrote at once.
   */
  takeOver(): Promise<boolean>;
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
  const target = new AutosaveSlot(session, slot, keep);
  const page = globalThis.document as Document | undefined;
  const saved = front.makeSignal<[info: SaveInfo]>();
  const failed = front.makeSignal<[error: SaveError]>();
  const changed = front.makeSignal<[status: AutosaveStatus]>();
  const writes = new Set<Promise<boolean>>();
  // Counted here, because a load sets the clock back or forth.
  let elapsed = 0;
  /** Since the last write. */
  let hasStepped = false;
  let isHidden = false;
  let { game } = session;
  let stopped: Promise<boolean> | undefined;
  let lastError: SaveError | undefined;
  let told: AutosaveStatus = 'on';

  function status(): AutosaveStatus {
    return stopped ? 'stopped' : (target.obstacle ?? (lastError ? 'failed' : 'on'));
  }

  function tell(): void {
    if (told !== status()) emitSafely(changed, (told = status()));
  }

  function report(error: unknown): void {
    const failure = (lastError = error instanceof SaveError ? error : hookFailed('in an autosave', error));
    tell();
    if (failed.hasConnections) emitSafely(failed, failure);
    else console.error('Autosave failed.', failure);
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
      info = await target.write(capture, isUrgent);
      if (info) lastError = undefined;
      tell();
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
    forgetConflict();
  }

  // A full disk is still full after a load.
  function forgetConflict(): void {
    if (lastError?.code === 'conflict' && !target.obstacle) lastError = undefined;
    tell();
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
  saves.slots.changed.connect(forgetConflict);
  page?.addEventListener('visibilitychange', onHiding);
  page?.defaultView?.addEventListener('pagehide', onHiding);

  const saveNow = (): Promise<boolean> => (stopped ? Promise.resolve(false) : write());

  return {
    slot: target.name,
    get status() {
      return status();
    },
    get error() {
      return lastError;
    },
    changed,
    saved,
    failed,
    saveNow,
    takeOver() {
      target.takeOver();
      forgetConflict();
      elapsed = every;
      return saveNow();
    },
    stop({ save = true } = {}) {
      if (stopped) return stopped;
      stopTicking();
      stopWatching?.();
      saves.afterLoad.disconnect(onLoad);
      saves.slots.changed.disconnect(forgetConflict);
      page?.removeEventListener('visibilitychange', onHiding);
      page?.defaultView?.removeEventListener('pagehide', onHiding);
      // A page may call this as it closes.
      const last = save && write({ isUrgent: page !== undefined });
      stopped = Promise.all(writes).then(() => last);
      tell();
      return stopped;
    },
  };
}
