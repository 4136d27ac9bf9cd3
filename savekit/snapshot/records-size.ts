import * as C from './cells.ts';
import { codecOrder, ORDERED_SIZE } from './codec-order.ts';
import * as H from './heap-sizes.ts';
import { SIZE_OF_TAG } from './math-kinds.ts';
import type { MemoryBudget } from './memory-budget.ts';
import * as R from './records.ts';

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

/**
 * Charges a budget for turning records into values, since a few bytes of a file can stand for a large object.
 * `newShare` gives the part of the rows, from 0 to 1, that need memory of their own.
 */
export function chargeForValues(
  records: R.Records,
  overheads: Overheads,
  budget: MemoryBudget,
  newShare = (): number => 1,
): void {
  const { cells, objects, names, arrays } = records;
  const objectCount = objects.length / R.OBJECT_SIZE;
  const fixed = names.length * overheads.row + objectCount * overheads.object;
  const buffers = arrays.reduce((size, array) => size + array.byteLength, 0);
  const isRough = budget.hasPlenty(fixed + upperBound(records, overheads));
  budget.charge(
    isRough ? fixed + cells.length * H.SLOT : new Scale(records, overheads).total(newShare()),
    buffers,
  );
}

/** More than the values can come to. It spares most loads a look at each of them. */
function upperBound({ cells, objects, floats, strings, tags }: R.Records, { isPlain }: Overheads): number {
  if (tags & (1 << C.BIGINT)) return Infinity;
  const perObject = 300 + (strings.some((text) => indexOf(text) >= 0) ? H.listSize(MAX_LOW_INDEX * 1.6) : 0);
  return (
    (objects.length / R.OBJECT_SIZE) * perObject + cells.length * (isPlain ? 900 : 200) + floats.length * 40
  );
}

/** A key as an index of an array, or -1. */
function indexOf(key: string): number {
  return key.length <= 10 && key.charCodeAt(0) <= 57 && /^(0|[1-9]\d*)$/.test(key) ? Number(key) : -1;
}

class Scale {
  readonly #records: R.Records;
  readonly #overheads: Overheads;
  readonly #shapes = new H.Shapes();

  constructor(records: R.Records, overheads: Overheads) {
    this.#records = records;
    this.#overheads = overheads;
  }

  total(newShare: number): number {
    const { rows, kinds, layouts, objects } = this.#records;
    let size = 0;
    for (let at = 0; at < rows.length; at += R.ROW_SIZE)
      size +=
        this.#overheads.row + this.#ofRecord(layouts[kinds[rows[at + R.KIND]!]!.layout], rows[at + R.START]!);
    size *= newShare;
    let hasCodecs = false;
    let copy = 0;
    for (let at = 0; at < objects.length; at += R.OBJECT_SIZE) {
      const shape = objects[at + R.SHAPE]!;
      const [first, length] = [objects[at + R.FIRST]!, objects[at + R.LENGTH]!];
      const own = this.#ofObject(shape, first, length, objects[at + R.DETAIL]!);
      // For a moment there is more: a table is copied as it grows, and a list at its first fraction.
      if (shape !== R.ARRAY) copy = Math.max(copy, own * this.#overheads.largestTable);
      else if (this.#isFractions(first, length)) copy = Math.max(copy, own);
      hasCodecs ||= shape === R.CODED;
      size += own + H.SLOT + this.#overheads.object;
    }
    if (hasCodecs) size += codecOrder(this.#records, () => undefined as never).length * ORDERED_SIZE;
    return size + copy + this.#shapes.made * H.NEW_SHAPE;
  }

  #ofRecord(layout: R.Layout | undefined, start: number): number {
    if (!layout) return 0;
    const count = layout.fields.length;
    const own = count * H.SLOT + this.#ofCells(start, count);
    if (!this.#overheads.isPlain) return own;
    const keys = count > MAX_FIELDS ? H.dictionarySize(count) + H.mapSize(count) : count * 2 * H.SLOT;
    return own + keys + this.#ofCells(layout.defaults, count);
  }

  #ofObject(shape: number, first: number, length: number, detail: number): number {
    switch (shape) {
      case R.PLAIN:
      case R.BARE:
        return this.#ofKeys(first, length, shape === R.BARE) + this.#ofCells(first, length);
      case R.ARRAY:
        return H.listSize(length) + (this.#isFractions(first, length) ? 0 : this.#ofCells(first, length));
      case R.MAP:
        return H.mapSize(length / 2) + this.#ofCells(first, length);
      case R.SET:
        return (H.mapSize(length) * 5) / 7 + 24 + this.#ofCells(first, length);
      case R.INSTANCE:
        return this.#overheads.instance + this.#ofRecord(this.#records.layouts[detail], first);
      case R.TYPED:
      case R.VIEW:
        return H.TYPED_ARRAY;
      default:
        return 2 * H.EMPTY_OBJECT + this.#ofCells(first, length);
    }
  }

  /** Whether a list holds only numbers, and not only small integers. It then holds them unboxed. */
  #isFractions(first: number, length: number): boolean {
    const { cells } = this.#records;
    let hasFraction = false;
    for (let at = first; at < first + length; at++) {
      const tag = cells[at]! & C.TAG_MASK;
      if (tag !== C.FLOAT && tag !== C.INTEGER) return false;
      hasFraction ||= tag === C.FLOAT;
    }
    return hasFraction;
  }

  /** What the values take beyond their slots. Strings are there already, and objects count for themselves. */
  #ofCells(first: number, length: number): number {
    const { cells, strings, floats } = this.#records;
    let size = 0;
    for (let at = first; at < first + length; at++) {
      const tag = cells[at]! & C.TAG_MASK;
      const payload = cells[at]! >> C.TAG_BITS;
      if (tag === C.FLOAT) size += floats[payload] === (floats[payload]! | 0) ? 0 : H.BOXED_NUMBER;
      else if (tag >= C.MATH) size += 24 + SIZE_OF_TAG[tag]! * (H.SLOT + H.BOXED_NUMBER);
      else if (tag === C.BIGINT) size += 24 + strings[payload]!.length / 2;
      else if (tag === C.ASSET || tag === C.NODE_PATH) size += this.#overheads.object;
    }
    return size;
  }

  #ofKeys(first: number, length: number, isBare: boolean): number {
    const { cells, strings } = this.#records;
    let shape = this.#shapes.empty;
    let count = 0;
    let indexes = 0;
    /** The length of the list that holds the indexes, as long as they stay close enough for one. */
    let room = 0;
    let isList = true;
    for (let at = first; at < first + length; at += 2) {
      const position = cells[at]! >> C.TAG_BITS;
      const index = indexOf(strings[position]!);
      if (index >= 0) {
        indexes++;
        isList &&= index < Math.max(MAX_LOW_INDEX, indexes * 18);
        if (isList && index >= room) room = index * 1.5 + 18;
      } else if (++count <= MAX_FIELDS && !isBare) shape = this.#shapes.step(shape, position);
    }
    const outer = count > INNER_FIELDS ? 16 + (count - INNER_FIELDS + 2) * H.SLOT : 0;
    const named = isBare || count > MAX_FIELDS ? H.dictionarySize(count) : outer;
    return (
      H.EMPTY_OBJECT + named + (indexes === 0 ? 0 : isList ? H.listSize(room) : H.dictionarySize(indexes))
    );
  }
}
