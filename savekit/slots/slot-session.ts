import { SaveError, within } from '../errors.ts';
import type { FormatSet } from '../formats/format-set.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { hasCode, ignore, storageError } from '../storage/storage-errors.ts';
import { type SaveStorage, startsWith, type StoredSave } from '../storage/storage.ts';
import { TaskQueue } from '../storage/task-queue.ts';
import { Game } from './game.ts';
import { noteOrder, orderOf } from './order.ts';
import { Parking } from './parking.ts';
import type { SaveInfo } from './save-info.ts';
import { factsOf, SaveShelf } from './save-shelf.ts';
import { describeSlot, idOf, type Segments, segmentsOf, type SlotName } from './slot-name.ts';
import { SlotWriter } from './slot-writer.ts';

export interface SlotWriteOptions {
  /** True replaces the slot despite a conflict. False only creates it. */
  overwrite?: boolean | undefined;
}

export interface SlotReadOptions {
  /** True for the newest good backup, or the `id` of one from `slots.backups`. */
  backup?: boolean | string | undefined;
}

/** The two steps of a load. */
export interface Loader<T> {
  decode(bytes: Uint8Array): Promise<Snapshot>;
  /** Calls `onLoaded` as soon as the world is the loaded one, so that its hooks can save. */
  apply(snapshot: Snapshot, onLoaded: () => void): T;
}

/** Runs an action as soon as the world can be captured, which is mostly at once. */
type WhenWhole = (action: () => void) => void;

interface SaveRules extends SlotWriteOptions {
  isAutomatic?: boolean;
  isUrgent?: boolean;
}

interface Load {
  readonly writer: SlotWriter | undefined;
  isCancelled?: boolean;
  /** Other than by finding no save. */
  hasFailed?: boolean;
}

type Apply<T> = (bytes: Uint8Array, onLoaded: (header: SaveHeader) => void) => Promise<T>;

/** Loads take their turns under this too, so that a large save does not land on top of a later, small one. */
const LOADS = 'loads';

/** One manager's dealings with its slots: the order of the calls, and which game is being played. */
export class SlotSession {
  readonly shelf: SaveShelf;
  readonly parking: Parking;
  game: Game = new Game(false);
  /** How many calls are looking for a save to load. */
  searches = 0;
  readonly #whenWhole: WhenWhole;
  readonly #queue = new TaskQueue();
  readonly #writers = new Map<string, SlotWriter>();
  /** Those that have been called, and have not yet replaced the world. */
  readonly #loads = new Set<Load>();
  /** The playthroughs of saves in memory, whose bytes cannot say. */
  readonly #inMemory = new WeakMap<Uint8Array, string>();

  constructor(storage: SaveStorage, formats: FormatSet, whenWhole: WhenWhole) {
    this.shelf = new SaveShelf(storage, formats);
    this.parking = new Parking(this.shelf);
    this.#whenWhole = whenWhole;
  }

  get hasLoads(): boolean {
    return this.#loads.size + this.searches > 0;
  }

  /** A save that the game has asked for. */
  async save(slot: SlotName, capture: () => Snapshot, { overwrite }: SlotWriteOptions): Promise<SaveInfo> {
    const writer = this.writerOf(segmentsOf(slot));
    const { game } = this;
    game.deleted.clear();
    game.received.delete(writer);
    const info = await this.write(writer, capture, { overwrite });
    game.isChosen = true;
    return info!;
  }

  /** Takes its turn at the call, before `capture` runs any game code. It writes nothing if that gives nothing. */
  async write(
    writer: SlotWriter,
    capture: () => Snapshot | undefined,
    rules: SaveRules,
  ): Promise<SaveInfo | undefined> {
    const { overwrite, isAutomatic = false, isUrgent = false } = rules;
    const { name } = writer;
    const count = ++writer.count;
    const { turn, leave } = this.#queue.reserve([idOf(name)]);
    const runningLoad = (): Load | undefined => [...this.#loads].findLast((load) => load.writer === writer);

    const start = async (): Promise<SaveInfo | undefined> => {
      const load = overwrite && runningLoad();
      if (load) {
        // The world that the load is about to replace must not take the place of the save that it reads.
        await turn;
        if (load.hasFailed) throw barred('failed');
      }
      const snapshot = capture();
      if (!snapshot) return undefined;
      if (!overwrite && runningLoad()) throw barred('is running');
      if (!overwrite && this.game.failedLoads.has(writer)) throw barred('failed');
      const { game } = this;
      const { formats } = this.shelf;
      const isCautious = isAutomatic && !game.isChosen;
      const draft = {
        snapshot,
        formats,
        game,
        playthrough: game.playthrough,
        count,
        overwrite,
        isCautious,
        isUrgent,
      };
      const ready = turn.then(() => this.parking.takeUp(name, writer.keep));
      return writer.write(draft, ready).catch((error: unknown) => Promise.reject(storageError(error)));
    };

    try {
      return await new Promise<SaveInfo | undefined>((resolve) => this.#whenWhole(() => resolve(start())));
    } catch (error) {
      throw within(describeSlot(name), error);
    } finally {
      leave();
    }
  }

  async load<T>(slot: SlotName, options: SlotReadOptions, loader: Loader<T>): Promise<T> {
    const writer = this.writerOf(segmentsOf(slot));
    const { name } = writer;
    const { shelf } = this;
    return this.#load(writer, loader, async (apply) => {
      const save = await this.#onSlots([name], () => this.read(name, options));
      // A slot that cannot be opened must not stand in the way of its backup.
      const current = options.backup ? await shelf.inspect(name).catch(ignore) : undefined;
      try {
        return await apply(save.bytes, (header) => {
          const facts = factsOf(header, save.bytes);
          this.game = new Game(true, facts.lineage!.playthrough);
          noteOrder(shelf.storage, orderOf(header));
          this.parking.noteStored(name, save.bytes, writer.keep !== undefined);
          writer.seen = options.backup ? current : { ...facts, revision: save.revision, game: this.game };
        });
      } catch (error) {
        // Damage is nobody's progress, so another game may replace it.
        if (!options.backup && hasCode(error, 'corrupt', 'unknown-format')) writer.seen = undefined;
        if (hasCode(error, 'corrupt')) shelf.noteCorrupt(save);
        throw await this.#explain(name, options, error);
      }
    });
  }

  /** Loads a save that is in no slot. */
  loadFrom<T>(reading: Promise<Uint8Array>, loader: Loader<T>): Promise<T> {
    reading.catch(ignore);
    return this.#load(undefined, loader, async (apply) => {
      const bytes = await reading;
      return apply(bytes, (header) => this.noteLoaded(header, bytes));
    });
  }

  /** Like `load`, but it does not count as loading. */
  async peek<T>(
    slot: SlotName,
    options: SlotReadOptions,
    use: (bytes: Uint8Array) => Promise<T>,
  ): Promise<T> {
    const name = segmentsOf(slot);
    const { bytes } = await this.inTurn([name], () => this.read(name, options));
    return use(bytes).catch(async (error: unknown) => {
      throw await this.#explain(name, options, error);
    });
  }

  /** Lets a load of these very bytes go on with the present playthrough. */
  noteInMemory(bytes: Uint8Array): Uint8Array {
    this.#inMemory.set(bytes, this.game.playthrough);
    return bytes;
  }

  /** The world is now that of a save from no slot. If nothing says whose it is, it starts a playthrough. */
  noteLoaded({ lineage }: SaveHeader, bytes: Uint8Array): void {
    this.game = new Game(true, lineage?.playthrough ?? this.#inMemory.get(bytes));
  }

  /** A new game has nothing to do with the slots that were loaded or saved before it. */
  noteNewGame(): void {
    this.game = new Game(true);
    for (const load of this.#loads) load.isCancelled = true;
    this.#loads.clear();
    for (const writer of this.#writers.values()) writer.seen = undefined;
  }

  /** At the call of a delete of one slot, or of all under a prefix. */
  noteDeleting(name: Segments, isPrefix: boolean): void {
    const writers = isPrefix ? [...this.#writers.values()] : [this.writerOf(name)];
    for (const writer of writers) if (startsWith(writer.name, name)) this.game.deleted.add(writer);
  }

  writerOf(name: Segments): SlotWriter {
    const id = idOf(name);
    if (!this.#writers.has(id)) this.#writers.set(id, new SlotWriter([...name], this.shelf, this.parking));
    return this.#writers.get(id)!;
  }

  /** Runs a task after the earlier ones on these slots, and names the slots in its failure. */
  inTurn<T>(names: readonly Segments[], task: () => Promise<T>): Promise<T> {
    return this.#queue.run(names.map(idOf), () => this.#onSlots(names, task));
  }

  /** The same, with a failure as it is. */
  inTurnOf<T>(names: readonly Segments[], task: () => Promise<T>): Promise<T> {
    return this.#queue.run(names.map(idOf), () => this.#takeUp(names).then(task));
  }

  /** Resolves once the calls so far have ended, and the saves that are parked under a prefix are in their slots. */
  async settled(prefix: Segments): Promise<void> {
    await this.#queue.settled();
    for (const name of await this.parking.slotsUnder(prefix)) await this.inTurn([name], async () => {});
  }

  /** Within a turn: reads a whole save. */
  async read(name: Segments, { backup }: SlotReadOptions): Promise<StoredSave> {
    const { shelf } = this;
    const key = typeof backup === 'string' && backup ? shelf.backupKey(name, backup) : shelf.key(name);
    const save = await (backup === true
      ? shelf.bestBackup(name)
      : shelf.storage.read(key, shelf.formats.limits.bytes));
    if (!save) {
      const advice = backup ? 'such backup. See slots.backups.' : 'save. Ask slots.has first.';
      throw new SaveError('not-found', `It has no ${advice}`);
    }
    shelf.formats.checkSize(save.size);
    return save;
  }

  /** A load keeps its slot's turn until the world is replaced, so the calls after it find that world. */
  #load<T>(
    writer: SlotWriter | undefined,
    loader: Loader<T>,
    work: (apply: Apply<T>) => Promise<T>,
  ): Promise<T> {
    const load: Load = { writer };
    this.#loads.add(load);
    const apply: Apply<T> = async (bytes, onLoaded) => {
      const snapshot = await loader.decode(bytes);
      if (load.isCancelled) throw new SaveError('conflict', 'newGame has cancelled this load.');
      return loader.apply(snapshot, () => {
        this.#loads.delete(load);
        onLoaded(snapshot.header);
      });
    };
    return this.#queue.run(writer ? [LOADS, idOf(writer.name)] : [LOADS], async () => {
      try {
        return await work(apply);
      } catch (error) {
        load.hasFailed = !hasCode(error, 'not-found');
        if (writer && load.hasFailed && !load.isCancelled) this.game.failedLoads.add(writer);
        throw error;
      } finally {
        this.#loads.delete(load);
      }
    });
  }

  async #takeUp(names: readonly Segments[]): Promise<void> {
    for (const name of names) await this.parking.takeUp(name, this.#writers.get(idOf(name))?.keep);
  }

  async #onSlots<T>(names: readonly Segments[], task: () => Promise<T>): Promise<T> {
    try {
      await this.#takeUp(names);
      return await task();
    } catch (error) {
      throw within(names.map(describeSlot).join(' to ') || 'Slots', storageError(error));
    }
  }

  /** Adds the slot to a failure in using its bytes, and whether a backup would help. */
  async #explain(name: Segments, { backup }: SlotReadOptions, error: unknown): Promise<unknown> {
    // Damage to the first bytes makes a save look like another format.
    if (!backup && error instanceof SaveError && hasCode(error, 'corrupt', 'unknown-format')) {
      const hasBackup = !!(await this.read(name, { backup: true }).catch(ignore));
      Object.assign(error, { hasBackup });
      error.message += hasBackup ? ' Load its backup with { backup: true }.' : ' It has no backup.';
    }
    return within(describeSlot(name), error);
  }
}

function barred(state: string): SaveError {
  return new SaveError(
    'conflict',
    `Its load ${state}, so saving would lose it. Load a game, call newGame, or pass overwrite: true.`,
  );
}
