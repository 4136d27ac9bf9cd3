import { setOwn } from '../../base/built-ins.ts';
import { isNode } from '../../base/protocol.ts';
import { hookFailed, quote, SaveError } from '../errors.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import { RecordsWriter } from '../snapshot/records-writer.ts';
import { linkReference } from '../snapshot/records.ts';
import type { Precedent } from '../snapshot/value-output.ts';
import { peek } from '../values/content.ts';
import type { SaveDict } from '../values/hooks.ts';
import { writeIdentities } from '../values/identities.ts';
import { ValueWriter } from '../values/value-writer.ts';
import { type Binding, type Copy, type Declared, trackedObjectOf, type Written } from './entry.ts';
import { marksFor, writeMarks } from './marks.ts';
import { isKeyed, keysToSave, type Place } from './places.ts';
import { surveyOf } from './survey.ts';
import type { EntryTable } from './table.ts';

/** What a binding gives, less the actions that a store keeps beside its state. */
export function boundValue(name: string, binding: Binding<unknown>, start?: Place): unknown {
  let value: unknown;
  try {
    value = binding.save();
    if (value instanceof Promise) throw new Error('It cannot be async.');
  } catch (error) {
    throw hookFailed(`in save of the entry ${quote(name)}`, error);
  }
  const actions = start?.fixtures;
  if (!actions || !isPlainObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).filter(([key, item]) => !(typeof item === 'function' && actions.has(key))),
  );
}

export function valueOf(entry: Omit<Declared, 'copy'>): unknown {
  return entry.binding ? boundValue(entry.name, entry.binding, entry.places[0]) : trackedObjectOf(entry);
}

/** An entry's value as a search needs it, which does not go into an object whose class is not registered. */
export function searchable(entry: Written, value: unknown): unknown {
  const top = entry.places[0];
  if ('binding' in entry || 'value' in entry || !top?.isKeyed) return value;
  return [value, keysToSave(top).map((key) => peek(value as object, key))];
}

/** The share that some entries have in one capture. */
export class EntryWriter {
  /** The loose values that follow the globals and links. */
  readonly loose: readonly SaveDict[];
  readonly keysOf: ((value: object) => string[] | undefined) | undefined;
  readonly #table: EntryTable;
  readonly #placed: [name: string, places: readonly Place[]][] = [];

  /** `isWhole` says that the capture has all the game. */
  constructor(table: EntryTable, entries: readonly Written[], isWhole = true) {
    const [values, starts]: [SaveDict, SaveDict] = [{}, {}];
    const views = new Map<unknown, Place>();
    this.#table = table;
    // Components mount in any order, and equal games must give equal saves.
    for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const { name, places, outline } = entry;
      setOwn(values, name, 'value' in entry ? table.present(entry.value) : valueOf(entry));
      setOwn(starts, name, outline);
      if ('binding' in entry) continue;
      this.#placed.push([name, places]);
      const top = places[0]?.object as object;
      if (!('value' in entry) && isKeyed(top, table.host.catalogue, true)) views.set(top, places[0]!);
    }
    if (table.host.catalogue.project.sceneGraph) this.#surveyScene(entries, values, isWhole);
    this.loose = entries.length > 0 ? [values, starts] : [];
    this.keysOf =
      views.size > 0 || table.hasFixtures
        ? (value) => {
            const home = table.hasFixtures ? table.homes.get(value) : undefined;
            const place = views.get(value) ?? (home?.fixtures ? home : undefined);
            return place && keysToSave(place);
          }
        : undefined;
  }

  #surveyScene(entries: readonly Written[], values: SaveDict, isWhole: boolean): void {
    const { host } = this.#table;
    const sceneGraph = host.catalogue.project.sceneGraph!;
    const held = entries.map((entry) => searchable(entry, values[entry.name]));
    const survey = surveyOf(this.#table, isWhole ? [held, ...host.others()] : held);
    sceneGraph.begin(survey);
    // A load takes a placed object that its save lacks for a destroyed one.
    const isLost = ({ object }: Place): boolean =>
      sceneGraph.isObject(Object(object)) &&
      !survey.instances.has(object as object) &&
      sceneGraph.isShown(object as object);
    for (const [name, places] of isWhole ? this.#placed : []) {
      const lost = this.#table.declared.has(name) && places.find(isLost);
      if (lost)
        throw new SaveError(
          'unsaveable',
          `The object that the entry ${quote(name)} began with at ${quote(lost.path)} is now only in a scene that is not saved. Track that: saves.track('scene', scene).`,
        );
    }
  }

  /** Writes the object that has the state of a kept one. Returns false if there is none. */
  writeSuccessor(values: ValueWriter, value: object): boolean {
    const { kept, successors, dormant, present } = this.#table;
    if (kept.size === 0 || !successors.has(value)) return false;
    const holder = values.objects[values.current];
    // What the game itself holds is the object with the present state.
    if (!holder || (values.has(holder) && !dormant.has(holder))) return false;
    values.write(present(value));
    return true;
  }

  /** Call it when all else is written. */
  writeMarks(values: ValueWriter): void {
    const { kept, present } = this.#table;
    for (const [name, places] of this.#placed)
      writeMarks(values, marksFor(name, places, values, kept.has(name) ? present : (value) => value));
  }
}

export function isFreed(value: object): boolean {
  return isNode(value) && (value as { isFreed(): boolean }).isFreed();
}

/** Captures entries in records that have no nodes. It links to those, and to the objects that `isLink` picks. */
export function writeEntries(
  table: EntryTable,
  entries: readonly Written[],
  { isLink, rounds, precedent, start, shared }: WriteOptions,
): Copy {
  const { host } = table;
  const writer = new EntryWriter(table, entries, !isLink);
  const out = new RecordsWriter(() => undefined);
  out.precedent = precedent;
  const links = new Map<object, number>();
  const values: ValueWriter = new ValueWriter(
    out,
    host.catalogue,
    {
      writeOuter(value) {
        if (writer.writeSuccessor(values, value)) return true;
        if (!isLink?.(value)) return false;
        if (!links.has(value)) links.set(value, links.size);
        out.reference(linkReference(links.get(value)!));
        return true;
      },
      isGone: isFreed,
      placeOf: () => '',
      keysOf: writer.keysOf,
    },
    rounds,
  );
  const [byName = {}, starts = {}] = writer.loose;
  const loose: object[] = shared ? [{}, byName, starts, shared] : [{}, ...writer.loose];
  try {
    values.writeLoose(loose);
    start?.(out);
    values.writeSharedParts(isLink);
    writer.writeMarks(values);
    writeIdentities(values, { hasRow: () => false, nextId: () => host.nextId(), bootEnd: 0 });
  } catch (error) {
    throw values.explain(error);
  }
  values.finish();
  return {
    records: out.build(!rounds),
    get objects() {
      return values.objects.map((object) =>
        values.has(object) && !loose.includes(object) ? object : undefined,
      );
    },
    links: [...links.keys()],
  };
}

interface WriteOptions {
  readonly isLink?: (value: object) => boolean;
  /** Whether `precision` applies. */
  readonly rounds?: boolean;
  readonly precedent?: Precedent | undefined;
  /** The classes' shared defaults that play has changed. They follow the entries. */
  readonly shared?: object | undefined;
  /** Writes rows. */
  readonly start?: (out: RecordsWriter) => void;
}

/** Captures one entry, and links to what the rest of the game has placed. */
export function copyOf(table: EntryTable, entry: Written): Copy {
  const own = new Set(entry.places);
  const top = 'binding' in entry ? undefined : table.present(entry.places[0]?.object);
  const foreign = new Set(entry.places.flatMap(({ isForeign, object }) => (isForeign ? [object] : [])));
  const isLink = (value: object): boolean => {
    const home = table.homes.get(value);
    return isNode(value) || (value !== top && (home ? !own.has(home) : foreign.has(value)));
  };
  return { ...writeEntries(table, [entry], { isLink }) };
}
