import { defaultStorage } from '#storage';
import type { Emitter } from '../../base/emitter.ts';
import { Entries } from '../entries/entries.ts';
import { hookFailed } from '../errors.ts';
import { FormatSet } from '../formats/format-set.ts';
import type { Format } from '../formats/format.ts';
import { jsonFormat } from '../formats/json/json-format.ts';
import { type Loader, type SlotReadOptions, SlotSession } from '../slots/slot-session.ts';
import { type Limits, limitsFrom } from '../snapshot/limits.ts';
import type { LoadReport } from '../snapshot/load-report.ts';
import { type HeaderOptions, headerWith } from '../snapshot/make-header.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Precedent } from '../snapshot/value-output.ts';
import type { SaveStorage } from '../storage/storage.ts';
import { PlayClock } from './play-clock.ts';
import type { World } from './world.ts';

export interface StorageOptions {
  /** The default is the user's data folder for the game in Node, and IndexedDB in a browser. */
  storage?: SaveStorage;
  /** The default is `jsonFormat()`. */
  format?: Format;
  /** Further formats that loads accept. */
  alsoReads?: readonly Format[];
  limits?: Partial<Limits>;
}

export interface LoadOptions extends SlotReadOptions {
  /** Told how far the load is, from 0 to 1. Frames go on between the calls. */
  onProgress?: (fraction: number) => void;
}

export type MakeSignal = <Args extends unknown[]>() => Emitter<Args>;

/** The share of a load that is over once the save is decoded. */
const DECODED = 0.7;

const fronts = new WeakMap<object, Front>();

export function frontOf(saves: object): Front {
  const front = fronts.get(saves);
  if (!front) throw new TypeError('The first argument must be a SaveManager, or what createSaves returns.');
  return front;
}

/** The inside of a `Saves`, for the functions that take one. It joins a world to slots and formats. */
export class Front {
  /** The subclass of `Saves` sets it, as its world needs the signals. */
  world!: World;
  readonly session: SlotSession;
  readonly clock: PlayClock = new PlayClock(() => this.world);
  readonly entries: Entries = new Entries(() => this.world);
  readonly makeSignal: MakeSignal;

  constructor(saves: object, gameId: string, options: StorageOptions, makeSignal: MakeSignal) {
    const { format = jsonFormat(), alsoReads = [] } = options;
    const formats = FormatSet.of(format, alsoReads, limitsFrom(options.limits));
    this.session = new SlotSession(options.storage ?? defaultStorage(gameId), formats, (action) =>
      this.world.whenWhole(action),
    );
    this.makeSignal = makeSignal;
    fronts.set(saves, this);
  }

  get formats(): FormatSet {
    return this.session.shelf.formats;
  }

  capture(options: HeaderOptions): Snapshot {
    const { world, clock } = this;
    return world.capture(() => headerWith(options, Date.now(), clock.time, world.version));
  }

  /** With no real time in it, so that equal worlds give equal bytes. */
  captureUndated(options: HeaderOptions): Snapshot {
    const { world } = this;
    return world.capture(() => headerWith(options, 0, world.steps?.time ?? 0, world.version));
  }

  /** For a snapshot that stays in memory. */
  captureToKeep(precedent: Precedent): Snapshot {
    const { world, clock } = this;
    return world.capture(() => headerWith({}, 0, clock.time, world.version), precedent);
  }

  load(snapshot: Snapshot, onLoaded: () => void, isOwn = false): LoadReport {
    const goOn = (): void => {
      this.clock.time = snapshot.header.playTime;
      onLoaded();
    };
    return this.world.load(snapshot, goOn, isOwn);
  }

  noteNewGame(): void {
    this.clock.time = this.world.steps?.time ?? 0;
    this.session.noteNewGame();
  }

  backgroundLoader({ onProgress }: LoadOptions): Loader<LoadReport> {
    const tell = (fraction: number): void => {
      try {
        onProgress?.(fraction);
      } catch (error) {
        throw hookFailed('in onProgress', error);
      }
    };
    return {
      decode: (bytes) => {
        tell(0);
        return this.formats.decodeInBackground(bytes, (fraction) => tell(fraction * DECODED));
      },
      apply: (snapshot, onLoaded) => {
        const report = this.load(snapshot, onLoaded);
        tell(1);
        return report;
      },
    };
  }
}
