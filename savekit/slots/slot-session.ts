import { Signal } from '../../engine/signal.ts';
import { SaveError, within } from '../errors.ts';
import type { FormatSet } from '../formats/format-set.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { OwnedConflict } from '../storage/owners.ts';
import { hasCode, ignore, storageError } from '../storage/storage-errors.ts';
import { checkRevision, type SaveStorage, type StoredSave } from '../storage/storage.ts';
import { TaskQueue } from '../storage/task-queue.ts';
import { headerOf, type SaveInfo } from './save-info.ts';
import { isGood, MOST_RETRIES, type Replaced, Shelf } from './shelf.ts';
import { describeSlot, type Segments, segmentsOf, type SlotName } from './slot-name.ts';

export interface SlotWriteOptions {
  /** True replaces the slot despite a conflict. False only creates it. */
  overwrite?: boolean | undefined;
}

export interface SlotReadOptions {
  /** True for the newest good backup, or the `id` of one from `slots.backups`. */
  backup?: boolean | string | undefined;
}

interface SessionSaveOptions extends SlotWriteOptions {
  /** It does not count as the player's choice of a game. */
  isAutomatic?: boolean;
  /** It replaces only what this manager loaded or saved. */
  isCautious?: boolean;
  /** The page may be closing: encode on this thread, and push no backup out. */
  isUrgent?: boolean;
}

export interface Seen extends Replaced {
  readonly createdAt: number | undefined;
  /** The playthrough that wrote it or goes on from it. */
  readonly playthrough?: number;
}

/** Loads bytes, and calls `onLoaded` as soon as the world is the loaded one, so that its hooks can save. */
export type Loader<T> = (bytes: Uint8Array, onLoaded: () => void) => Promise<T>;

interface SlotState {
  /** What this manager last loaded or saved. Unless it is known to be good, a write checks it. */
  seen?: Seen | undefined;
  /** The bytes of a write that failed, and may have landed all the same. */
  unconfirmed?: Uint8Array | undefined;
  /** A revision that failed to load as `corrupt`, which `verify` alone may not see. */
  corrupt?: string | undefined;
  /** How many backups its autosave keeps. */
  keep?: number;
  loads: number;
}

/** One manager's dealings with its slots: the order of operations, and the conflict rules. */
export class SlotSession {
  readonly shelf: Shelf;
  readonly formats: () => FormatSet;
  readonly queue: TaskQueue = new TaskQueue();
  /** Whether a load, a save or a new game has said which game is being played. */
  hasBegun = false;
  /** How many loads are running, from their call on. */
  loads = 0;
  /** How many new games have begun. Each cancels the loads that are running. */
  newGames = 0;
  /** Counts the calls that say that a game goes on: loads, new games, and saves that are not automatic. */
  choices = 0;
  /** Counts loads and new games. */
  playthrough = 0;
  /** At the call of a delete, with a test for the slots that it takes. */
  readonly deleting: Signal<[takes: (name: Segments) => boolean]> = new Signal();
  readonly #states = new Map<string, SlotState>();
  readonly #failed = new Set<SlotState>();
  #earlierLoads: Promise<unknown> = Promise.resolve();

  constructor(storage: SaveStorage, formats: () => FormatSet) {
    this.shelf = new Shelf(storage, 'saves');
    this.formats = formats;
  }

  async save(slot: SlotName, snapshot: Snapshot, options: SessionSaveOptions = {}): Promise<SaveInfo> {
    const name = segmentsOf(slot);
    const formats = this.formats();
    const state = this.stateOf(name);
    const { header } = snapshot;
    const playthrough = this.playthrough;
    // This is about the world that was captured, so it is settled at the call.
    if (!options.overwrite && this.isBarred(name)) {
      throw new SaveError(
        'conflict',
        `${describeSlot(name)}: Its load ${state.loads ? 'is running' : 'failed'}, so saving would lose it. Load a game, call newGame, or pass overwrite: true.`,
      );
    }
    if (!options.isAutomatic) this.choices++;
    return this.inTurn([name], async () => {
      let size = 0;
      const encode = async (createdAt: number | undefined): Promise<Uint8Array> => {
        header.createdAt = createdAt ?? header.savedAt;
        const bytes = options.isUrgent
          ? formats.encode(snapshot)
          : await formats.encodeInBackground(snapshot);
        size = bytes.length;
        return bytes;
      };
      // Only a save that this one goes on from can do without a backup.
      const keep = options.isUrgent && state.seen?.playthrough === playthrough ? 0 : undefined;
      const revision = await this.write(
        name,
        formats,
        formats.writes.extension,
        { ...options, keep },
        encode,
      );
      state.seen = { revision, isGood: true, createdAt: header.createdAt, playthrough };
      this.hasBegun ||= !options.isAutomatic;
      return { ...header, name, size };
    });
  }

  /** Reads after the slot's earlier saves. `apply` runs after all earlier loads, and may save. */
  async load<T>(slot: SlotName, options: SlotReadOptions, apply: Loader<T>): Promise<T> {
    const name = segmentsOf(slot);
    const formats = this.formats();
    const state = this.stateOf(name);
    let current: StoredSave | undefined;
    let before = state.seen;
    const { newGames } = this;
    const earlierLoads = this.#earlierLoads;
    let finish!: () => void;
    const finished = new Promise<void>((resolve) => (finish = resolve));
    this.#earlierLoads = earlierLoads.then(() => finished);
    let isBarring = true;
    const stopBarring = (): void => {
      if (!isBarring) return;
      isBarring = false;
      state.loads--;
      this.loads--;
    };
    const onLoaded = (): void => {
      this.forget();
      // A forced save from inside `apply` is newer than what was read.
      if (state.seen === before) state.seen = current && seenOf(current, !options.backup, formats);
      if (state.seen && state.seen.revision === current?.revision && !options.backup)
        state.seen = { ...state.seen, playthrough: this.playthrough };
      stopBarring();
    };
    state.loads++;
    this.loads++;
    try {
      const { bytes } = await this.inTurn([name], async () => {
        before = state.seen;
        if (!options.backup) return (current = await this.read(name, options));
        current = await this.shelf.read(name, 0);
        return this.read(name, options);
      });
      // A large save that was asked for first must not land on top of a small one.
      await earlierLoads;
      return await this.#use(name, options, bytes, () => apply(bytes, onLoaded));
    } catch (error) {
      if (!hasCode(error, 'not-found') && newGames === this.newGames) {
        this.#failed.add(state);
        // Damage is nobody's progress, so another game may replace it. A rival's save stays guarded.
        if (current && hasCode(error, 'corrupt', 'unknown-format')) state.seen = undefined;
        if (hasCode(error, 'corrupt') && !options.backup) state.corrupt = current?.revision;
      }
      throw error;
    } finally {
      stopBarring();
      finish();
    }
  }

  /** Like `load`, but it does not count as loading. */
  async peek<T>(
    slot: SlotName,
    options: SlotReadOptions,
    use: (bytes: Uint8Array) => Promise<T>,
  ): Promise<T> {
    const name = segmentsOf(slot);
    const { bytes } = await this.inTurn([name], () => this.read(name, options));
    return this.#use(name, options, bytes, use);
  }

  /** A load succeeded: failed loads no longer stand in the way. Rivals' writes still do. */
  forget(): void {
    this.#failed.clear();
    this.hasBegun = true;
    this.choices++;
    this.playthrough++;
  }

  /** A new game has nothing to do with the slots that were loaded or saved before it. */
  startOver(): void {
    this.newGames++;
    this.forget();
    for (const state of this.#states.values()) state.seen = undefined;
  }

  /** Whether a load of the slot is running or has failed. */
  isBarred(name: Segments): boolean {
    const state = this.stateOf(name);
    return state.loads > 0 || this.#failed.has(state);
  }

  stateOf(name: Segments): SlotState {
    const id = JSON.stringify(name);
    if (!this.#states.has(id)) this.#states.set(id, { loads: 0 });
    return this.#states.get(id)!;
  }

  /** Runs a task after the earlier ones on these slots, and names the slots in its failure. */
  inTurn<T>(names: readonly Segments[], task: () => Promise<T>): Promise<T> {
    return this.queue
      .run(
        names.map((name) => JSON.stringify(name)),
        task,
      )
      .catch((error: unknown) => {
        throw within(names.map(describeSlot).join(' to ') || 'Slots', storageError(error));
      });
  }

  /** Within a turn: reads a whole save. */
  async read(name: Segments, { backup }: SlotReadOptions): Promise<StoredSave> {
    const { shelf } = this;
    const formats = this.formats();
    const most = formats.limits.bytes;
    const save = await (backup === true
      ? shelf.newestGoodBackup(name, (bytes) => formats.verify(bytes), most)
      : shelf.storage.read(backup ? [...shelf.backupKey(name), backup] : shelf.key(name), most));
    if (!save) {
      const advice = backup ? 'such backup. See slots.backups.' : 'save. Ask slots.has first.';
      throw new SaveError('not-found', `It has no ${advice}`);
    }
    formats.checkSize(save.size);
    return save;
  }

  /** Within a turn: writes under the conflict rules. `encode` is told when the slot was created. */
  async write(
    name: Segments,
    formats: FormatSet,
    extension: string,
    { overwrite, keep, isCautious, isUrgent }: SessionSaveOptions & { keep?: number | undefined },
    encode: (createdAt: number | undefined) => Promise<Uint8Array>,
  ): Promise<string> {
    const state = this.stateOf(name);
    const { seen } = state;
    const isGuarded = overwrite === false || isCautious || (seen && !overwrite);
    const inspect = async (): Promise<Seen | undefined> => {
      const save = await this.shelf.read(name, formats.limits.bytes);
      if (!save) return undefined;
      const { unconfirmed } = state;
      const isOurs =
        unconfirmed?.length === save.size && unconfirmed.every((byte, at) => byte === save.bytes[at]);
      if (isGuarded && !isOurs) checkRevision(save.revision, seen?.revision);
      const good = save.revision !== state.corrupt && (await isGood(save, (bytes) => formats.verify(bytes)));
      const found = seenOf(save, good, formats);
      if (isOurs) state.seen = found;
      return found;
    };

    // What is known needs no reading, which is slow for a large save and impossible in a closing page.
    const isKnown = !state.unconfirmed && (seen ? seen.isGood : isCautious);
    let old = overwrite === false ? undefined : isKnown ? seen : await inspect();
    const bytes = await encode(old?.createdAt);
    for (let retries = 0; ; retries++) {
      try {
        const revision = await this.shelf.replace(name, bytes, extension, old, keep ?? state.keep, !isUrgent);
        state.unconfirmed = undefined;
        return revision;
      } catch (error) {
        const isConflict = hasCode(error, 'conflict');
        if (!isConflict) state.unconfirmed = bytes;
        if (!isConflict || isGuarded || error instanceof OwnedConflict || retries === MOST_RETRIES)
          throw error;
        old = await inspect();
      }
    }
  }

  async #use<T>(
    name: Segments,
    { backup }: SlotReadOptions,
    bytes: Uint8Array,
    use: (bytes: Uint8Array) => Promise<T>,
  ): Promise<T> {
    try {
      return await use(bytes);
    } catch (error) {
      // Damage to the first bytes makes a save look like another format.
      if (!backup && error instanceof SaveError && hasCode(error, 'corrupt', 'unknown-format')) {
        const hasBackup = !!(await this.read(name, { backup: true }).catch(ignore));
        Object.assign(error, { hasBackup });
        error.message += hasBackup ? ' Load its backup with { backup: true }.' : ' It has no backup.';
      }
      throw within(describeSlot(name), error);
    }
  }
}

function seenOf(save: StoredSave, good: boolean, formats: FormatSet): Seen {
  return {
    revision: save.revision,
    isGood: good,
    createdAt: good ? headerOf(save, formats)?.createdAt : undefined,
  };
}
