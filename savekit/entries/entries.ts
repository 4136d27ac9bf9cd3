import { Failures } from '../../base/failures.ts';
import { isNode, isObject } from '../../base/protocol.ts';
import { requireText } from '../../base/registry.ts';
import { firstFailure, quote, SaveError } from '../errors.ts';
import type { Records } from '../snapshot/records.ts';
import type { ResolvedValues } from '../values/resolved-values.ts';
import { runOtherAfterLoads } from './after-load.ts';
import { EntryLoad } from './entry-load.ts';
import { boundValue, copyOf, searchable, valueOf } from './entry-writer.ts';
import {
  type Binding,
  type Declared,
  type Start,
  trackedObjectOf,
  type TrackOptions,
  type Written,
} from './entry.ts';
import { Keeping } from './keeping.ts';
import { outlineText } from './outline.ts';
import { hidesItsState, type Place, placesIn } from './places.ts';
import { addKeys, restart } from './restart.ts';
import { searchOf } from './survey.ts';
import { Sweep } from './sweep.ts';
import { type EntryHost, EntryTable } from './table.ts';

/** The state that a game has declared by `track` and `bind`. */
export class Entries {
  readonly table: EntryTable;
  /** What a new game loads. It has no entries, but its nodes may hold objects that are placed in one. */
  startOfWorld: { records: Records; objects: readonly (object | undefined)[] } | undefined;
  readonly #keeping: Keeping;
  /** The names that are in use, also where a running load has yet to let the entry in or out. */
  readonly #names = new Map<string, Declared>();
  readonly #trackedStarts = new WeakMap<object, Map<string, Start>>();
  readonly #boundStarts = new Map<string, Start>();
  /** By name, the object of each kept entry whose state was taken from it. */
  readonly #released = new Map<string, unknown>();
  /** While a load runs: the declarations and releases that its game code has asked for. */
  #waiting: ((failures: Failures) => void)[] | null = null;
  /** That of the running load. */
  #sweep: Sweep | undefined;
  /** What the last load has left for `runAfterLoad`. */
  #afterLoad: ((failures: Failures) => void) | null = null;

  constructor(getHost: () => EntryHost) {
    this.table = new EntryTable(
      getHost,
      (isNow) => (!isNow && this.#sweep?.before) || searchOf(this.table, this.#holders()).objects,
    );
    this.#keeping = new Keeping(this.table);
  }

  track(name: string, object: object, { never = [] }: TrackOptions = {}): () => void {
    const { catalogue } = this.table.host;
    this.#checkName(name);
    if (
      !isObject(object) ||
      Object.isFrozen(object) ||
      isNode(object) ||
      catalogue.project.pathOfAsset(object)
    )
      throw new TypeError(
        `track needs an object that a load can write into, for ${quote(name)}. Use bind for any other value.`,
      );
    const { project } = catalogue;
    if (never.length > 0 && project.classOf(object.constructor) && !project.sceneGraph?.isObject(object))
      throw new TypeError(`The class of ${quote(name)} is registered, so give never with the class.`);
    catalogue.noteTracked(object);
    const starts = this.#trackedStarts.get(object) ?? new Map<string, Start>();
    const known = starts.get(name);
    const places = known?.places ?? placesIn(object, catalogue, never, this.#foreignTo(object));
    catalogue.noteTrackedParts(places);
    const start = known ?? this.#startOf(name, places);
    if (hidesItsState(start.places[0]!))
      throw new TypeError(
        `The fields of ${quote(name)} do not show its state. Give its class getter and setter pairs, or register it, with accessors or saveToDict.`,
      );
    this.#trackedStarts.set(object, starts.set(name, start));
    return this.#declare({ ...start, name }, !!known);
  }

  bind<T>(name: string, binding: Binding<T>): () => void {
    this.#checkName(name);
    if (typeof binding?.save !== 'function' || typeof binding.load !== 'function')
      throw new TypeError(`bind needs the functions save and load, for ${quote(name)}.`);
    const known = this.#boundStarts.get(name);
    if (!known) {
      const value = boundValue(name, binding);
      const isForeign = ({ object }: Place): boolean => this.table.homes.has(object as object);
      // What a store holds is mostly frozen, and its keys count all the same.
      const places = isObject(value) ? placesIn(value, this.table.host.catalogue, [], isForeign, true) : [];
      this.#boundStarts.set(name, this.#startOf(name, places, binding));
    }
    return this.#declare({ ...this.#boundStarts.get(name)!, name, binding }, !!known);
  }

  /** Makes the present state of the declared entries the one that a new game goes back to. */
  markStart(): void {
    for (const entry of this.table.declared.values()) {
      const { name, binding } = entry;
      const start = binding
        ? this.#boundStarts.get(name)
        : this.#trackedStarts.get(trackedObjectOf(entry))!.get(name);
      entry.copy = start!.copy = copyOf(this.table, entry);
    }
  }

  /** The declared entries and the kept ones, for a capture. */
  all(): Written[] {
    this.#keeping.settle();
    return [...this.table.declared.values(), ...this.table.kept.values()];
  }

  /** All that a save would hold of them, for a search. */
  values(): unknown[] {
    return [...this.#keeping.values(), ...Array.from(this.table.kept.values(), ({ value }) => value)];
  }

  /** Throws if the save does not fit the declared entries, and changes nothing. */
  plan(resolved: ResolvedValues): EntryLoad {
    const load = new EntryLoad(this.table, resolved, this.table.declared.values());
    const { records, objects } = this.startOfWorld ?? {};
    if (records === resolved.index.records)
      objects!.forEach(
        (live, object) => live && this.table.homes.has(live) && load.seed(object, live, false),
      );
    return load;
  }

  /** Runs a load, in which `fill` gives the objects their values. */
  load(load: EntryLoad, failures: Failures, fill: () => void): void {
    const { declared, kept } = this.table;
    const waiting: ((failures: Failures) => void)[] = (this.#waiting = []);
    const made = new Map<object, unknown>();
    const restarts = new Map<Declared, EntryLoad>();
    this.#afterLoad = null;
    try {
      const sweep = (this.#sweep = Sweep.begin(this.table, this.#holders, failures));
      sweep?.disposeFallen([...declared.values()]);
      sweep?.disposeSpawned();
      this.#keeping.forget();
      this.#released.clear();
      // What the save has no word on is as in a new game.
      for (const entry of declared.values())
        if (load.saved.byName.get(entry.name)?.outline !== entry.outline)
          restarts.set(entry, restart(this.table, entry, failures, made));
      load.match();
      sweep?.disposeLacking(load, [...declared.values()]);
      fill();
      load.passPlaces();
      this.#keeping.noteLoaded(load);
      for (const name of load.saved.byName.keys()) if (!declared.has(name)) kept.set(name, load.keep(name));
      for (const entry of declared.values()) {
        const { name, binding } = entry;
        const saved = load.saved.byName.get(name);
        if (!binding) continue;
        const start = restarts.get(entry)?.valueOf(name);
        if (saved?.outline && restarts.has(entry))
          failures.attempt(() => addKeys(load.valueOf(name), start, saved.outline));
        if (this.#names.get(name) === entry) this.#give(entry, saved ? load.valueOf(name) : start, failures);
        else if (declared.delete(name) && saved) kept.set(name, load.keep(name));
      }
      sweep?.end(load);
      const loaded = [...declared.values()];
      this.#afterLoad = (later) => runOtherAfterLoads(this.table, loaded, load, restarts, later);
    } finally {
      this.#waiting = null;
      this.#sweep = undefined;
      for (const work of waiting) failures.attempt(() => work(failures));
    }
  }

  /** Call it after the loader's own, once the game is whole. */
  runAfterLoad(failures: Failures): void {
    const run = this.#afterLoad;
    this.#afterLoad = null;
    run?.(failures);
  }

  readonly #holders = (): unknown[] => [this.#keeping.values(), ...this.table.host.others()];

  #checkName(name: string): void {
    if (this.#names.has(requireText(name, "An entry's name")))
      throw new Error(
        `The entry ${quote(name)} is declared already. Give each its own name, or first call the function that track or bind returned.`,
      );
  }

  /** An entry within another has the same places. Any other only refers to what is placed already. */
  #foreignTo(top: object): (place: Place) => boolean {
    const { homes, formerKeys } = this.table;
    const isWithin = homes.has(top);
    return ({ object, parent, key }) => {
      const home = homes.get(object as object);
      if (home) return !isWithin || home.parent?.object !== parent!.object;
      return formerKeys.has(object as object) && formerKeys.get(object as object) !== key;
    };
  }

  /** It captures the entry, so that what cannot be saved is refused now. */
  #startOf(name: string, places: readonly Place[], binding?: Binding<unknown>): Start {
    const outline = places.length > 0 ? outlineText(places) : '';
    const entry = { name, places, outline, ...(binding && { binding }) };
    const settled = binding ? [] : this.#settleIn(places);
    try {
      return { places, outline, copy: copyOf(this.table, entry) };
    } finally {
      for (const { object } of settled) this.table.homes.delete(object as object);
    }
  }

  /** Returns the places that are now the homes of their objects. */
  #settleIn(places: readonly Place[]): Place[] {
    const { table } = this;
    return places.filter((place) => {
      if (place.isForeign || table.homes.has(place.object as object)) return false;
      table.hasFixtures ||= !!place.fixtures;
      return table.homes.set(place.object as object, place);
    });
  }

  #declare(entry: Declared, hasPlayed: boolean): () => void {
    const { name } = entry;
    this.#names.set(name, entry);
    try {
      this.#whenIdle(name, (failures) => this.#enter(entry, hasPlayed, failures));
    } catch (error) {
      this.#names.delete(name);
      throw error;
    }
    return () => {
      if (this.#names.get(name) !== entry) return;
      this.#names.delete(name);
      this.#whenIdle(name, () => this.#leave(entry));
    };
  }

  #whenIdle(name: string, work: (failures: Failures) => void): void {
    if (this.#waiting) return void this.#waiting.push(work);
    const failures = new Failures();
    work(failures);
    if (failures.errors.length > 0) throw firstFailure(failures, `as the entry ${quote(name)} got its state`);
  }

  /** If it fails, the state stays kept. */
  #enter(entry: Declared, hasPlayed: boolean, failures: Failures): void {
    const { table } = this;
    const { name, binding } = entry;
    const kept = table.kept.get(name);
    const isOther = !!kept && kept.outline !== entry.outline;
    const errorCount = failures.errors.length;
    const settled = binding ? [] : this.#settleIn(entry.places);
    failures.attempt(() => {
      const holders = (): unknown[] => [searchable(entry, valueOf(entry))];
      const sweep = kept || hasPlayed ? Sweep.begin(table, holders, failures) : undefined;
      sweep?.disposeFallen([entry]);
      const needsStart = kept ? isOther && (hasPlayed || binding) : hasPlayed;
      const restarts = new Map(needsStart ? [[entry, restart(table, entry, failures)]] : []);
      const start = restarts.get(entry)?.valueOf(name);
      const isSame = !binding && this.#released.get(name) === trackedObjectOf(entry);
      const load = kept && this.#keeping.takeUp(entry, kept, isSame, sweep, failures);
      const value = load ? load.valueOf(name) : start;
      if (binding && isOther && kept.outline) addKeys(value, start, kept.outline);
      if (binding && (kept || hasPlayed)) this.#give(entry, value, failures);
      sweep?.end(load, this.#holders);
      load?.loader.runAfterLoad(failures);
      if (kept || hasPlayed) runOtherAfterLoads(table, [entry], load, restarts, failures);
    });
    if (failures.errors.length > errorCount) {
      for (const { object } of settled) table.homes.delete(object as object);
      return;
    }
    table.kept.delete(name);
    this.#released.delete(name);
    table.declared.set(name, entry);
  }

  #leave(entry: Declared): void {
    const { declared, kept, homes, formerKeys } = this.table;
    const { name, binding, places, outline } = entry;
    if (declared.get(name) !== entry) return;
    try {
      kept.set(name, this.#keeping.putAway(entry));
      if (!binding) this.#released.set(name, trackedObjectOf(entry));
    } catch (error) {
      // With its live state kept, saves go on failing for the same reason, rather than losing it.
      if (error instanceof SaveError && error.code === 'unsaveable')
        kept.set(name, { name, outline, places: binding ? [] : places, value: valueOf(entry) });
      throw error;
    } finally {
      declared.delete(name);
      for (const place of binding ? [] : places) {
        const object = place.object as object;
        if (homes.get(object) === place && homes.delete(object)) formerKeys.set(object, place.key);
      }
    }
  }

  #give({ name, binding }: Declared, value: unknown, failures: Failures): void {
    try {
      binding!.load(value);
    } catch (error) {
      failures.add(error, () => `in load of the entry ${quote(name)}`);
    }
  }
}
