import { Cursor } from '../snapshot/cursor.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { eachKeyedValue } from '../snapshot/keyed-values.ts';
import { holderOfObject, LOOSE_HOLDER, type RecordsIndex } from '../snapshot/records-index.ts';
import * as T from '../snapshot/tags.ts';
import { identitiesIn } from '../values/value-reader.ts';
import { type Mark, marksIn } from './marks.ts';
import { parseOutline } from './outline.ts';

export interface SavedEntry {
  /** The number of its object, or -1 if its value is of another sort. */
  readonly object: number;
  /** `''` if the save does not say how it started. */
  readonly outline: string;
  readonly marks: readonly Mark<number>[];
}

/** What some records say of their entries. */
export class SavedEntries {
  readonly byName: Map<string, SavedEntry> = new Map();
  /** The number of the object that has their values, or -1. */
  readonly holder: number = -1;
  readonly #index: RecordsIndex;
  readonly #cursor: Cursor;

  constructor(index: RecordsIndex) {
    const cursor = (this.#cursor = new Cursor(index.records));
    const loose: number[] = [];
    this.#index = index;
    index.eachValue(LOOSE_HOLDER, cursor, () => loose.push(cursor.target));
    const [holder, starts] = loose.slice(index.entriesAt);
    if (holder === undefined) return;
    this.holder = holder;
    const outlines = new Map<string, string>();
    this.eachValue(starts!, (tag, name) => tag === T.STRING && outlines.set(name, cursor.value as string));
    // A damaged one is refused before anything has changed.
    for (const text of outlines.values()) if (text) parseOutline(text);
    const names = new Set(index.keyLists[index.detailOf(holder)]);
    // An entry that a migration has renamed leaves its marks under the old name.
    const marks = groupBy(marksIn(identitiesIn(index)), ([, name]) => (names.has(name) ? name : null));
    this.eachValue(holder, (tag, name) =>
      this.byName.set(name, {
        object: tag === T.OBJECT ? cursor.target : -1,
        outline: outlines.get(name) ?? '',
        marks: marks.get(name) ?? (outlines.has(name) ? [] : (marks.get(null) ?? [])),
      }),
    );
  }

  /** Tells of each value of an object that a key or position leads to. */
  eachValue(object: number, visit: (tag: number, key: string) => void): void {
    eachKeyedValue(this.#index, object, this.#cursor, visit);
  }

  readonly eachChild = (object: number, visit: (child: number, key: string) => void): void =>
    this.eachValue(object, (tag, key) => tag === T.OBJECT && visit(this.#cursor.target, key));

  /** By object: 1 if nothing but the entries that `isKept` picks leads to it. */
  dormantObjects(isKept: (name: string) => boolean): Uint8Array {
    const index = this.#index;
    const cursor = this.#cursor;
    const dormant = new Uint8Array(index.objectCount).fill(1);
    const holders = [LOOSE_HOLDER, ...Array(index.rowCount).keys()];
    const wake = (object: number): void => {
      if (object >= 0 && dormant[object]) holders.push(holderOfObject(object));
      dormant[object] = 0;
    };
    dormant[this.holder] = 0;
    for (const [name, { object }] of this.byName) if (!isKept(name)) wake(object);
    for (const holder of holders)
      index.eachValue(holder, cursor, (tag) => tag === T.OBJECT && wake(cursor.target));
    return dormant;
  }
}
