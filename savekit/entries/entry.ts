import type { Records } from '../snapshot/records.ts';
import type { Place } from './places.ts';

export interface TrackOptions {
  /** Keys of the object itself that are neither saved nor loaded. For a registered class, give them with the class. */
  never?: readonly string[];
}

/** Reads and writes state that lives elsewhere. */
export interface Binding<T> {
  /** Returns any saveable value. */
  save(): T;
  /** Gets a copy of that value. */
  load(value: T): unknown;
}

/** One entry as records of its own. */
export interface Copy {
  readonly records: Records;
  /** The live objects, by their numbers. Those that only the records have are undefined. */
  readonly objects: readonly (object | undefined)[];
  /** The nodes that it refers to, and the objects that other entries have placed. */
  readonly links: readonly object[];
}

/** The places of an entry, parents first, and the same as a save has it. */
export interface Placed {
  readonly places: readonly Place[];
  readonly outline: string;
}

/** How an entry began. `newGame` goes back to it. */
export interface Start extends Placed {
  copy: Copy;
}

/** An entry that the game has declared. Without a binding it is tracked, and its object is that of its first place. */
export interface Declared extends Start {
  readonly name: string;
  readonly binding?: Binding<unknown>;
}

/** The state of an entry that nothing declares at present. What only kept entries hold is made of stand-ins. */
export interface Kept extends Placed {
  readonly name: string;
  readonly value: unknown;
}

/** What a capture needs of an entry. */
export type Written = Omit<Declared, 'copy'> | Kept;

export function trackedObjectOf({ places }: Placed): object {
  return places[0]!.object as object;
}
