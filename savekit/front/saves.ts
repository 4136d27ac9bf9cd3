import type { Emitter } from '../../base/emitter.ts';
import type { Binding, TrackOptions } from '../entries/entry.ts';
import type { Format } from '../formats/format.ts';
import type { SaveInfo } from '../slots/save-info.ts';
import type { SlotName } from '../slots/slot-name.ts';
import type { SlotReadOptions, SlotWriteOptions } from '../slots/slot-session.ts';
import { Slots } from '../slots/slots.ts';
import type { LoadReport } from '../snapshot/load-report.ts';
import type { HeaderOptions } from '../snapshot/make-header.ts';
import type { SaveStorage } from '../storage/storage.ts';
import { Front, type LoadOptions, type MakeSignal, type StorageOptions } from './front.ts';

export interface SaveOptions extends HeaderOptions, SlotWriteOptions {}

/** What a `SaveManager` and the result of `createSaves` have in common. Every failure is a `SaveError`. */
export abstract class Saves {
  readonly storage: SaveStorage;
  readonly slots: Slots;
  /** Before anything is captured. */
  readonly beforeSave: Emitter;
  /** The capture is over, well or badly, and nothing is written yet. */
  readonly afterSave: Emitter;
  /** Once the save is known to be good, and before anything changes. */
  readonly beforeLoad: Emitter;
  /** When the game is whole again, after a load or `newGame`. */
  readonly afterLoad: Emitter<[report: LoadReport]>;
  readonly #front: Front;

  /** @internal */
  protected constructor(gameId: string, options: StorageOptions, makeSignal: MakeSignal) {
    const { session } = (this.#front = new Front(this, gameId, options, makeSignal));
    this.storage = session.shelf.storage;
    this.slots = new Slots(session, makeSignal());
    this.beforeSave = makeSignal();
    this.afterSave = makeSignal();
    this.beforeLoad = makeSignal();
    this.afterLoad = makeSignal();
  }

  /** What saves are written in. The formats that it replaces can still be read. */
  get format(): Format {
    return this.#front.formats.writes;
  }

  set format(format: Format) {
    this.#front.session.shelf.formats = this.#front.formats.writing(format);
  }

  /** True while a load or a level's return changes the game, from `beforeLoad` to the last `afterLoad` method. */
  get isLoading(): boolean {
    return this.#front.world.isLoading;
  }

  /** Seconds of play in this playthrough: `tree.time`, or real time in a game that never calls `step`. */
  get playTime(): number {
    return this.#front.clock.time;
  }

  /**
   * Saves an object and all that it holds from now on. Loads write into this very object. If a load has already brought
   * state for its name, it takes that at once. Returns the function that lets go of it and keeps its state.
   */
  track(name: string, object: object, options?: TrackOptions): () => void {
    return this.#front.entries.track(name, object, options);
  }

  /** Like `track`, for state that lives elsewhere: in a store, an ECS world or a variable. */
  bind<T>(name: string, binding: Binding<T>): () => void {
    return this.#front.entries.bind(name, binding);
  }

  /** Makes the present state the one that `newGame` goes back to. */
  markStart(): void {
    this.#front.entries.markStart();
    this.#front.world.markStart?.();
  }

  /** Captures at the call, and resolves once the write is durable. */
  saveGame(name: SlotName, options: SaveOptions = {}): Promise<SaveInfo> {
    return this.#front.session.save(name, () => this.#front.capture(options), options);
  }

  loadGame(name: SlotName, options: LoadOptions = {}): Promise<LoadReport> {
    return this.#front.session.load(name, options, this.#front.backgroundLoader(options));
  }

  /** Reports what `loadGame` would do, and changes nothing. */
  previewLoad(name: SlotName, options: SlotReadOptions = {}): Promise<LoadReport> {
    const front = this.#front;
    return front.session.peek(name, options, async (bytes) =>
      front.world.preview(await front.formats.decodeInBackground(bytes)),
    );
  }

  /** Equal games give equal bytes, as these hold no date and no real time. */
  saveInMemory(options: HeaderOptions = {}): Uint8Array {
    const front = this.#front;
    return front.session.noteInMemory(front.formats.encode(front.captureUndated(options)));
  }

  loadFromMemory(bytes: Uint8Array): LoadReport {
    const front = this.#front;
    const snapshot = front.formats.decode(bytes);
    return front.load(snapshot, () => front.session.noteLoaded(snapshot.header, bytes));
  }

  /** Puts the game back as it started, and begins a playthrough. */
  abstract newGame(): LoadReport;
}
