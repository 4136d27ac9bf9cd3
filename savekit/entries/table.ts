import type { Catalogue } from '../values/catalogue.ts';
import type { Declared, Kept } from './entry.ts';
import type { Place } from './places.ts';

/** What entries need of the game around them. */
export interface EntryHost {
  readonly catalogue: Catalogue;
  /** A number that it has not given before in this playthrough. */
  nextId(): number;
  /** The nodes and values that saves hold beside the entries. */
  others(): object[];
}

/** The entries of one game, and what is known of their objects. */
export class EntryTable {
  readonly #getHost: () => EntryHost;
  readonly declared: Map<string, Declared> = new Map();
  readonly kept: Map<string, Kept> = new Map();
  /** The place of each object that a declared entry had from its start. */
  readonly homes: WeakMap<object, Place> = new WeakMap();
  /** The objects that only kept entries hold, and that the game has never seen. */
  readonly dormant: WeakSet<object> = new WeakSet();
  /**
   * For the objects of an entry that the game has let go of, and those that a load has made while entries were kept:
   * the key of the place that each had, or null. An entry that comes later must not take them for other ones.
   */
  readonly formerKeys: WeakMap<object, string | null> = new WeakMap();
  /** For an object in a kept entry: the one that has its state by now. */
  readonly successors: WeakMap<object, object> = new WeakMap();
  /** For the dormant copy that an entry left when the game let go of it: the object that it was made from. */
  readonly originals: WeakMap<object, object> = new WeakMap();
  /** The objects that loads have dropped, and that must never be used again. */
  readonly dropped: WeakSet<object> = new WeakSet();
  /** For a placed object that a load has had to make again: its place, which has the new one. */
  readonly formerHomes: WeakMap<object, Place> = new WeakMap();
  /** Whether any place has keys that a save leaves out. */
  hasFixtures = false;

  /** The instances that the game holds, or unless `isNow` held when the running load began. */
  readonly held: (isNow?: boolean) => ReadonlySet<object>;

  constructor(getHost: () => EntryHost, held: EntryTable['held'] = () => new Set()) {
    this.#getHost = getHost;
    this.held = held;
  }

  get host(): EntryHost {
    return this.#getHost();
  }

  /** The object that is by now in the place of one that an entry started with. */
  readonly heirOf = <T extends object | undefined>(object: T): T =>
    (this.formerHomes.get(object!)?.object as T) ?? object;

  /** Gives the place of a dropped object to the one that a load has made for it. */
  inherit(place: Place, heir: object): void {
    const old = place.object as object;
    this.homes.delete(old);
    this.formerHomes.set(old, place);
    this.homes.set((place.object = heir), place);
  }

  succeed(old: object, next: object): void {
    if (old === next) return;
    this.successors.delete(next);
    this.successors.set(old, next);
  }

  readonly present = (value: unknown): unknown => {
    for (let next; (next = this.successors.get(value as object));) value = next;
    return value;
  };
}
