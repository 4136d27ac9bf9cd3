import type { Failures } from '../../base/failures.ts';
import { isObject } from '../../base/protocol.ts';
import { quote, SaveError } from '../errors.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import { matchSaved } from '../values/as-saved.ts';
import { canHold } from '../values/can-hold.ts';
import type { SaveDict } from '../values/hooks.ts';
import type { Holders } from '../values/in-place.ts';
import type { Loader } from '../values/loader.ts';
import type { ResolvedValues } from '../values/resolved-values.ts';
import { type Declared, type Kept, trackedObjectOf } from './entry.ts';
import { findPlaces } from './match.ts';
import { addedChildren, addedKeys, parseOutline, type Shape, shapeAt } from './outline.ts';
import { canHoldTop, fillKeys, keepMath } from './placed-fill.ts';
import { eachHeld, type Place } from './places.ts';
import { SavedEntries } from './saved-entries.ts';
import type { EntryTable } from './table.ts';

/** A placed object that gets the state of a saved one. */
interface Filling {
  readonly place: Place;
  /** The keys that a patch has added, and the keys at which a math value is the one that was placed there. */
  readonly added: readonly string[];
  readonly math: ReadonlySet<string> | null;
}

/** The share that entries have in one load. Making it throws for a save that does not fit, and changes nothing. */
export class EntryLoad {
  readonly saved: SavedEntries;
  /** The entries that it loads. Any others in the save are kept. */
  readonly targets: readonly Declared[];
  /** By number, the live objects that it fills or leaves as they are. */
  readonly seeds: Map<number, object> = new Map();
  readonly #table: EntryTable;
  readonly #resolved: ResolvedValues;
  readonly #claimed = new Set<unknown>();
  readonly #fillings = new Map<number, Filling>();
  readonly #untouched: number[] = [];
  readonly #frozen: [number, object][] = [];
  /** The places whose objects were dropped, each with the number of the saved object that started there. */
  readonly #vacant = new Map<Place, number>();
  #loader!: Loader;

  constructor(table: EntryTable, resolved: ResolvedValues, entries: Iterable<Declared>) {
    const saved = (this.saved = new SavedEntries(resolved.index));
    this.#table = table;
    this.#resolved = resolved;
    this.targets = [...entries].filter(({ name }) => saved.byName.has(name));
    const names = new Set(this.targets.map(({ name }) => name));
    resolved.dormant =
      names.size < saved.byName.size ? saved.dormantObjects((name) => !names.has(name)) : null;
    for (const entry of this.targets) if (!entry.binding) this.#matchTop(entry);
  }

  /** Lets a live object stand for a saved one. With a `place`, or if it `isFilled`, it gets that one's state. */
  seed(object: number, live: object, isFilled: boolean, place?: Place): boolean {
    if (this.seeds.has(object) || this.#table.dropped.has(live) || !isFirstSight(this.#claimed, live))
      return false;
    this.seeds.set(object, live);
    if (!isFilled || Object.isFrozen(live)) this.#untouched.push(object);
    else if (place) this.#fillings.set(object, { place, added: [], math: null });
    return true;
  }

  /** Finds the objects that the entries had from their start. With `isAlone`, other entries' objects are left out. */
  match(isAlone = false): void {
    const { homes, dropped, heirOf } = this.#table;
    const { math, project } = this.#resolved.catalogue;
    for (const [object, live] of this.seeds) this.seeds.set(object, heirOf(live));
    for (const entry of this.targets) {
      if (entry.binding) continue;
      const { object: top, outline: text, marks } = this.saved.byName.get(entry.name)!;
      if (top < 0) continue;
      const outline = parseOutline(text || entry.outline);
      const partners = new Map<Place | null, Place>();
      for (const [saved, shape] of findPlaces(top, outline, marks, this.saved.eachChild)) {
        let place = saved.parent ? partners.get(saved.parent)?.held?.get(saved.key) : entry.places[0];
        // Which of two entries has an object that both hold depends on which was declared first.
        if (place?.isForeign) place = isAlone ? undefined : homes.get(place.object as object);
        if (!place) continue;
        const [object, live] = [saved.object as number | undefined, place.object as object];
        if (saved.parent && project.sceneGraph?.isMadeAs(live, this.#resolved.index, object ?? -1) === false)
          continue;
        partners.set(saved, place);
        if (object === undefined) continue;
        if (dropped.has(live)) this.#vacant.set(homes.get(live) ?? place, object);
        else if (saved.parent && Object.isFrozen(live)) this.#frozen.push([object, live]);
        else if (saved.parent && canHold(this.#resolved, object, live)) this.seed(object, live, true, place);
        const filling = this.#fillings.get(object);
        if (filling?.place.object !== live) continue;
        let keys: Set<string> | null = null;
        for (const [key, child] of place.held ?? []) {
          const isOwnMath =
            math.of(child.object as object) && child.isAt(place, key) && !dropped.has(child.object as object);
          if (isOwnMath && !saved.held?.has(key) && shapeAt(outline, shape, key))
            (keys ??= new Set()).add(key);
        }
        const added = shape && place.keys && text !== entry.outline ? addedKeys(place.keys, shape) : [];
        this.#fillings.set(object, { place, added, math: keys });
      }
    }
  }

  /** Before the loader looks for objects of its own to fill, and makes the rest. */
  begin(loader: Loader): void {
    const { reader } = (this.#loader = loader);
    loader.lookAtGame = () => {
      const { homes, dropped, formerKeys } = this.#table;
      const known = [this.#table.held(), homes, dropped, formerKeys];
      return { had: (object) => known.some((each) => each.has(object)), now: () => this.#table.held(true) };
    };
    for (const [object, live] of this.#frozen) {
      const pairs = this.seeds.has(object) ? null : matchSaved(this.#resolved, reader, object, live);
      for (const [each, same] of pairs ?? []) this.seed(each, same, false);
    }
    for (const [object, live] of this.seeds) reader.objects[object] = live;
    for (const object of this.#untouched) reader.untouched.add(object);
    for (const object of this.#fillings.keys())
      if (reader.index.shapeOf(object) <= R.SET) reader.untouched.add(object);
  }

  /** The live holders of records, for the loader's search. */
  get holders(): Holders {
    return Array.from(this.#fillings, ([object, { place }]) => [
      holderOfObject(object),
      place.object as object,
    ]);
  }

  /** After each filling. A proxy looks into what it is given, so placed collections come last, and inner ones first. */
  fill(failures: Failures): void {
    const reader = this.#loader.reader;
    const { catalogue, places } = this.#resolved;
    for (const [object, { place, added, math }] of [...this.#fillings].reverse()) {
      const shape = reader.index.shapeOf(object);
      const holder = place.object as object;
      try {
        if (shape <= R.BARE) fillKeys(reader, object, place, added);
        else if (shape <= R.SET) {
          reader.untouched.delete(object);
          reader.fillOne(object, true);
          reader.untouched.add(object);
        }
        if (!math) continue;
        eachHeld(
          holder,
          catalogue,
          (value, key) => {
            const placed = math.has(String(key)) && (place.held!.get(String(key))!.object as object);
            if (placed && !this.#claimed.has(placed)) keepMath(catalogue, holder, key, value, placed);
          },
          place.keys,
        );
      } catch (error) {
        failures.add(error, () => `while ${places.ofObject(object)} was loaded`);
      }
    }
    for (const entry of this.targets) {
      if (!entry.binding && this.saved.byName.get(entry.name)!.object < 0)
        keepMath(catalogue, {}, '', this.valueOf(entry.name), trackedObjectOf(entry));
    }
  }

  /** After the filling: what the load has made for a dropped object is the placed one from now on. */
  passPlaces(): void {
    if (this.#vacant.size === 0) return;
    const table = this.#table;
    const { catalogue } = this.#resolved;
    const pass = (place: Place, heir: unknown): void => {
      const old = place.object as object;
      if (!isObject(heir) || heir.constructor !== old.constructor || table.homes.has(heir)) return;
      if (table.dropped.has(old)) table.inherit(place, heir);
    };
    for (const [place, object] of this.#vacant) pass(place, this.#loader.reader.objects[object]);
    // A math value mostly has no number.
    for (const place of this.#vacant.keys()) {
      const passMath = (value: unknown, key: unknown): void => {
        const child = place.held?.get(String(key));
        if (child && isObject(value) && catalogue.math.of(value)) pass(child, value);
      };
      eachHeld(place.object as object, catalogue, passMath, place.keys);
    }
    for (const { places } of [...table.declared.values(), ...this.targets])
      for (const place of places) place.object = table.heirOf(place.object as object);
  }

  /** Once they are matched: the placed objects that the save has, or has no word on as a patch has added them. */
  staying(): Set<unknown> {
    const staying = new Set<unknown>(this.seeds.values());
    const added = this.#addedPlaces((keys, shape) => [
      ...addedKeys(keys, shape),
      ...addedChildren(keys, shape),
    ]);
    for (const { object, parent } of added) if (staying.has(parent!.object)) staying.add(object);
    return staying;
  }

  /** Lets a second filling go through the proxies that a tracked proxy has made of the loaded objects. */
  followProxies(): void {
    const { objects } = this.#loader.reader;
    const holders = new Set(this.#fillings.keys());
    for (const object of holders) {
      const holder = objects[object] as SaveDict;
      if (![R.PLAIN, R.ARRAY].includes(this.#loader.reader.index.shapeOf(object))) continue;
      this.saved.eachChild(object, (child, key) => {
        if (!isObject(holder[key]) || holder[key] === objects[child] || this.seeds.has(child)) return;
        objects[child] = holder[key];
        holders.add(child);
      });
    }
  }

  /** The placed objects that the save has a word on: all but the children that a patch has added to a scene. */
  placedThen(): Set<object> {
    const added = this.#addedPlaces(addedChildren);
    const places = this.targets.flatMap((entry) => (entry.binding ? [] : entry.places));
    return new Set(places.filter((place) => !added.has(place)).map(({ object }) => object as object));
  }

  get loader(): Loader {
    return this.#loader;
  }

  get dormant(): Uint8Array | null {
    return this.#resolved.dormant;
  }

  valueOf(name: string): unknown {
    return (this.#loader.reader.objects[this.saved.holder] as SaveDict)[name];
  }

  /** What the save has for an entry, to keep until that is declared. */
  keep(name: string): Kept {
    const { objects } = this.#loader.reader;
    const { outline, marks } = this.saved.byName.get(name)!;
    const value = this.valueOf(name);
    if (!outline || !isObject(value)) return { name, value, outline, places: [] };
    const shapes = findPlaces<unknown>(
      value,
      parseOutline(outline),
      marks.map(([object, , path]) => [objects[object], name, path]),
      (holder, visit) =>
        eachHeld(
          holder as object,
          this.#resolved.catalogue,
          (child, key) => isObject(child) && visit(child, String(key)),
        ),
    );
    return { name, value, outline, places: [...shapes.keys()] };
  }

  /** The places at the keys that `pick` takes for a patch's, and all below them. Parents come first. */
  #addedPlaces(pick: (keys: readonly string[], saved: Shape) => string[]): Set<Place> {
    const added = new Set<Place>();
    for (const { name, places, binding, outline: present } of this.targets) {
      const text = this.saved.byName.get(name)!.outline || present;
      if (binding || text === present) continue;
      const outline = parseOutline(text);
      const shapes = new Map<Place | null, Shape | undefined>();
      for (const place of places) {
        if (added.has(place.parent!)) added.add(place);
        const shape = place.parent ? shapeAt(outline, shapes.get(place.parent), place.key) : outline.at(-1);
        shapes.set(place, shape);
        for (const key of shape && place.keys ? pick(place.keys, shape) : [])
          if (place.held?.get(key)?.parent === place) added.add(place.held.get(key)!);
      }
    }
    return added;
  }

  #matchTop(entry: Declared): void {
    const { index, catalogue } = this.#resolved;
    const { object } = this.saved.byName.get(entry.name)!;
    const live = trackedObjectOf(entry);
    if (object >= 0 && canHoldTop(this.#resolved, object, live))
      return void this.seed(object, live, true, entry.places[0]);
    // A math value that nothing else holds has no number.
    if (object < 0 && catalogue.math.of(live)) return;
    const type = object >= 0 && index.layoutOf(holderOfObject(object))?.name;
    throw new SaveError(
      'corrupt',
      `The entry ${quote(entry.name)} was saved as ${type ? `a ${quote(type)}` : 'another sort of value'}, ` +
        `which its ${live.constructor?.name ?? 'object'} cannot hold. Convert it in a migration, or give the entry another name.`,
    );
  }
}
