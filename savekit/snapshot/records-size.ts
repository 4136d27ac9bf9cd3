import { codecOrder, ORDERED_SIZE } from './codec-order.ts';
import { Cursor } from './cursor.ts';
import { derived } from './derived.ts';
import * as H from './heap-sizes.ts';
import { SIZE_OF_TAG } from './math-kinds.ts';
import type { MemoryBudget } from './memory-budget.ts';
import { holderOfObject, type RecordsIndex } from './records-index.ts';
import * as R from './records.ts';
import * as T from './tags.ts';

/** The bytes that a job on records takes for each part of them, beyond the values themselves. */
export interface Overheads {
  readonly row: number;
  readonly object: number;
  readonly instance: number;
  /** A share of the largest object, map or set, rather than bytes. */
  readonly largestTable: number;
  /** Whether a node or an instance becomes plain data with every field, rather than an object of its class. */
  readonly isPlain: boolean;
}

/** An object that gets its keys one by one has this many inside itself, and is a dictionary past the next. */
const INNER_FIELDS = 4;
const MAX_FIELDS = 19;
/** An object keeps indexes up to this in a list, however few they are. */
const MAX_LOW_INDEX = 334;
/** A bigint of more digits can outweigh any other value. */
const MAX_SHORT_DIGITS = 300;

/**
 * Charges a budget for turning records into values, since a few bytes of a file can stand for a large object.
 * `newShare` gives the part of the rows, from 0 to 1, that need memory of their own.
 */
export function chargeForValues(
  index: RecordsIndex,
  overheads: Overheads,
  budget: MemoryBudget,
  newShare = (): number => 1,
): void {
  const { bytes, arrays } = index.records;
  const fixed = index.rowCount * overheads.row + index.objectCount * overheads.object;
  const buffers = arrays.reduce((size, array) => size + ('outer' in array ? 0 : array.byteLength), 0);
  const isRough = budget.hasPlenty(fixed + upperBound(index, overheads));
  budget.charge(isRough ? fixed + bytes.length * 2 : new Scale(index, overheads).total(newShare()), buffers);
}

/** More than the values can come to. It spares most loads a look at each of them. */
function upperBound(index: RecordsIndex, { isPlain, object: perAsset }: Overheads): number {
  const { strings, bytes, assets } = index.records;
  if (strings.some((text) => text.length > MAX_SHORT_DIGITS && /^-?\d+$/.test(text))) return Infinity;
  const hasIndexes = index.keyLists.some((keys) => keys.some((key) => indexOf(key) >= 0));
  return (
    index.objectCount * (300 + (hasIndexes ? H.listSize(MAX_LOW_INDEX * 1.6) : 0)) +
    index.fieldCount * (isPlain ? 900 : 200) +
    index.itemCount * (400 + (assets.length > 0 ? perAsset : 0)) +
    bytes.length * (H.SLOT + H.BOXED_NUMBER)
  );
}

/** A key as an index of an array, or -1. */
function indexOf(key: string): number {
  return key.length <= 10 && key.charCodeAt(0) <= 57 && /^(0|[1-9]\d*)$/.test(key) ? Number(key) : -1;
}

/** Further keys count as new each time, so that this reckoning itself stays small. */
const MAX_KEY_NUMBERS = 1 << 13;

const defaultsSizeOf = derived(({ defaults }: R.Layout) =>
  defaults.reduce<number>(
    (size, value) => size + (typeof value === 'object' && value && 'tag' in value ? mathSize(value.tag) : 0),
    0,
  ),
);

const mathSize = (tag: number): number => 24 + SIZE_OF_TAG[tag]! * (H.SLOT + H.BOXED_NUMBER);

class Scale {
  readonly #index: RecordsIndex;
  readonly #overheads: Overheads;
  readonly #cursor: Cursor;
  readonly #shapes = new H.Shapes();
  readonly #keyNumbers = new Map<string, number>();
  /** By list of keys, twice: for a plain object and a bare one. */
  readonly #keySizes: Float64Array;
  /** Whether the last holder had only numbers, and not only small integers. A list holds those unboxed. */
  #isFractions = false;

  constructor(index: RecordsIndex, overheads: Overheads) {
    this.#index = index;
    this.#overheads = overheads;
    this.#cursor = new Cursor(index.records);
    this.#keySizes = new Float64Array(index.keyLists.length * 2);
  }

  total(newShare: number): number {
    const index = this.#index;
    let size = 0;
    for (let row = 0; row < index.rowCount; row++) size += this.#overheads.row + this.#ofRecord(row);
    size *= newShare;
    let copy = 0;
    for (let object = 0; object < index.objectCount; object++) {
      const own = this.#ofObject(object);
      // For a moment there is more: a table is copied as it grows, and a list at its first fraction.
      if (index.shapeOf(object) !== R.ARRAY) copy = Math.max(copy, own * this.#overheads.largestTable);
      else if (this.#isFractions) copy = Math.max(copy, own);
      size += own + H.SLOT + this.#overheads.object;
    }
    if (index.shapes & (1 << R.CODED)) size += codecOrder(index, () => {}).length * ORDERED_SIZE;
    return size + copy + this.#shapes.made * H.NEW_SHAPE;
  }

  #ofRecord(holder: number): number {
    const layout = this.#index.layoutOf(holder);
    if (!layout) return 0;
    const count = layout.fields.length;
    const own = count * H.SLOT + this.#ofValues(holder);
    if (!this.#overheads.isPlain) return own;
    const keys = count > MAX_FIELDS ? H.dictionarySize(count) + H.mapSize(count) : count * 2 * H.SLOT;
    return own + keys + defaultsSizeOf(layout);
  }

  #ofObject(object: number): number {
    const index = this.#index;
    const holder = holderOfObject(object);
    const shape = index.shapeOf(object);
    if (shape === R.INSTANCE) return this.#overheads.instance + this.#ofRecord(holder);
    const length = index.lengthOf(object);
    const values = this.#ofValues(holder);
    switch (shape) {
      case R.PLAIN:
      case R.BARE: {
        const list = index.detailOf(object) * 2 + shape;
        return (this.#keySizes[list] ||= this.#ofKeys(index.keyLists[list >> 1]!, shape === R.BARE)) + values;
      }
      case R.ARRAY:
        return H.listSize(length) + (this.#isFractions ? 0 : values);
      case R.MAP:
        return H.mapSize(length / 2) + values;
      case R.SET:
        return (H.mapSize(length) * 5) / 7 + 24 + values;
      case R.TYPED:
        return H.TYPED_ARRAY;
      default:
        return 2 * H.EMPTY_OBJECT + values;
    }
  }

  /** What the values take beyond their slots. Strings are there already, and objects count for themselves. */
  #ofValues(holder: number): number {
    const cursor = this.#cursor;
    let size = 0;
    let isNumbers = true;
    this.#index.eachValue(holder, cursor, (tag) => {
      isNumbers &&= tag === T.NUMBER;
      if (tag === T.NUMBER) size += cursor.value === ((cursor.value as number) | 0) ? 0 : H.BOXED_NUMBER;
      else if (tag >= T.MATH) size += mathSize(tag);
      else if (tag === T.BIGINT) size += 24 + (cursor.value as bigint).toString(16).length / 2;
      else if (tag === T.ASSET || tag === T.METHOD || (tag === T.REFERENCE && R.isPath(cursor.target)))
        size += this.#overheads.object;
    });
    this.#isFractions = isNumbers && size > 0;
    return size;
  }

  #ofKeys(keys: readonly string[], isBare: boolean): number {
    const numbers = this.#keyNumbers;
    let shape = this.#shapes.empty;
    let count = 0;
    let indexes = 0;
    /** The length of the list that holds the indexes, as long as they stay close enough for one. */
    let room = 0;
    let isList = true;
    for (const key of keys) {
      const index = indexOf(key);
      if (index >= 0) {
        indexes++;
        isList &&= index < Math.max(MAX_LOW_INDEX, indexes * 18);
        if (isList && index >= room) room = index * 1.5 + 18;
      } else if (++count <= MAX_FIELDS && !isBare) {
        if (!numbers.has(key) && numbers.size < MAX_KEY_NUMBERS) numbers.set(key, numbers.size);
        shape = this.#shapes.step(shape, numbers.get(key) ?? -1 - this.#shapes.made);
      }
    }
    const outer = count > INNER_FIELDS ? 16 + (count - INNER_FIELDS + 2) * H.SLOT : 0;
    const named = isBare || count > MAX_FIELDS ? H.dictionarySize(count) : outer;
    return (
      H.EMPTY_OBJECT + named + (indexes === 0 ? 0 : isList ? H.listSize(room) : H.dictionarySize(indexes))
    );
  }
}
