import { Failures } from '../../base/failures.ts';
import { replaceFrom } from '../values/replace.ts';
import { EntryLoad } from './entry-load.ts';
import { copyOf, searchable, valueOf } from './entry-writer.ts';
import type { Declared, Kept } from './entry.ts';
import { loadValues, resolveValues } from './load-values.ts';
import { searchOf } from './survey.ts';
import type { Sweep } from './sweep.ts';
import type { EntryTable } from './table.ts';

/** Moves state between declared entries and kept ones. */
export class Keeping {
  readonly #table: EntryTable;
  /** The objects of the entries that were let go of since `settle`, each with its newest copy. */
  readonly #copies = new Map<object, object>();

  constructor(table: EntryTable) {
    this.#table = table;
  }

  /** A copy of the entry's state, which the game's clean-up cannot reach. */
  putAway(entry: Declared): Kept {
    const table = this.#table;
    const { records, objects, links } = copyOf(table, entry);
    const resolved = resolveValues(records, table.host.catalogue);
    const load = new EntryLoad(table, resolved, []);
    loadValues(resolved, load, links, new Failures());
    this.noteLoaded(load);
    objects.forEach((original, object) => {
      const copy = load.loader.reader.objects[object] as object;
      if (!original) return;
      const older = this.#copies.get(original);
      if (older) table.succeed(older, copy);
      this.#copies.set(original, copy);
      table.originals.set(copy, original);
      table.formerKeys.set(original, null);
    });
    return load.keep(entry.name);
  }

  /** Gives an entry the state that was kept for it. With `isSame`, it has the object that the state was taken from. */
  takeUp(
    entry: Declared,
    kept: Kept,
    isSame: boolean,
    sweep: Sweep | undefined,
    failures: Failures,
  ): EntryLoad {
    const table = this.#table;
    const { catalogue } = table.host;
    this.settle();
    const { records, objects, links } = copyOf(table, kept);
    const resolved = resolveValues(records, catalogue);
    const load = new EntryLoad(table, resolved, [entry]);
    const places = new Map(entry.binding ? [] : entry.places.map((place) => [place.object, place]));
    objects.forEach((copy, object) => {
      const original = copy && (table.dormant.has(copy) ? table.originals.get(copy) : copy);
      const place = places.get(original);
      if (place || (isSame && original && original !== copy))
        load.seed(object, original!, original !== copy, place?.isForeign ? undefined : place);
    });
    load.match(true);
    objects.forEach((live, object) => live && !table.dormant.has(live) && load.seed(object, live, false));
    sweep?.disposeLacking(load, [entry]);
    loadValues(resolved, load, links, failures);
    load.passPlaces();
    const replaced = new Map<object, object>();
    objects.forEach((old, object) => {
      const next = load.loader.reader.objects[object] as object | null;
      if (!old || !next || old === next) return;
      table.succeed(old, next);
      if (!table.dormant.has(old)) replaced.set(old, next);
      if (!load.seeds.has(object)) table.formerKeys.set(next, null);
    });
    const { sceneGraph } = catalogue.project;
    sceneGraph?.remove(
      [...replaced.keys()].filter((old) => sceneGraph.isObject(old)),
      replaced,
    );
    if (replaced.size > 0) replaceFrom([this.values(), ...table.host.others()], replaced, catalogue);
    return load;
  }

  /** Notes which objects of a load the game can have seen. */
  noteLoaded(load: EntryLoad): void {
    const { dormant, formerKeys } = this.#table;
    if (!load.dormant) return;
    load.loader.reader.objects.forEach((each, object) => {
      if (!each || load.seeds.has(object)) return;
      if (load.dormant![object]) dormant.add(each);
      else formerKeys.set(each, null);
    });
  }

  /** An object that the rest of the game holds too stays one object. One search serves all the entries of an unmount. */
  settle(): void {
    if (this.#copies.size === 0) return;
    const table = this.#table;
    const search = searchOf(table, [this.values(), ...table.host.others()]);
    for (const [original, copy] of this.#copies) {
      if (search.objects.has(original)) table.succeed(copy, original);
      else table.succeed(original, copy);
    }
    this.#copies.clear();
  }

  forget(): void {
    this.#copies.clear();
    this.#table.kept.clear();
  }

  /** What the declared entries hold, for a search. It never throws: that is for a save to do. */
  values(): unknown[] {
    const values: unknown[] = [];
    for (const entry of this.#table.declared.values())
      new Failures().attempt(() => values.push(searchable(entry, valueOf(entry))));
    return values;
  }
}
