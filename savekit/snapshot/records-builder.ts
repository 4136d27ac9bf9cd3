import { SaveError } from '../errors.ts';
import { cellOf, FLOAT, INTEGER, LINK, MAX_PAYLOAD, OBJECT, TAG_BITS } from './cells.ts';
import { MAX_MATH_SIZE } from './math-kinds.ts';
import type { MemoryBudget } from './memory-budget.ts';
import { objectList } from './object-list.ts';
import {
  DETAIL,
  FIRST,
  type Kind,
  type Layout,
  LENGTH,
  OBJECT_SIZE,
  type Records,
  ROW_SIZE,
  SHAPE,
} from './records.ts';
import type { TypedArray } from './typed-arrays.ts';

/** Bytes of memory, with what a reader keeps to find a kind again. */
const KIND_SIZE = 500;

export function checkTableSize(size: number): void {
  if (size <= MAX_PAYLOAD) return;
  throw new SaveError(
    'too-large',
    `A save holds at most ${MAX_PAYLOAD} values. Keep bulk data in typed arrays.`,
  );
}

export function grown<T extends Int32Array | Float64Array>(
  table: T,
  needed: number,
  budget?: MemoryBudget,
): T {
  checkTableSize(needed);
  const size = Math.min(Math.max(needed, table.length * 2), MAX_PAYLOAD);
  budget?.charge(0, size * table.BYTES_PER_ELEMENT);
  const larger = new (table.constructor as new (length: number) => T)(size);
  larger.set(table);
  return larger;
}

/** Tables that grow. A table is replaced as it grows, so read it again after adding to it. */
export class RecordsBuilder {
  readonly layouts: Layout[] = [];
  readonly kinds: Kind[] = [];
  readonly #names: string[];
  #rowCount = 0;
  readonly strings: string[] = objectList();
  readonly arrays: TypedArray[] = [];
  readonly destroyed: Map<string, readonly string[]> = new Map();
  rows: Int32Array;
  objects: Int32Array = new Int32Array(8 * OBJECT_SIZE);
  objectCount = 0;
  cells: Int32Array;
  cellCount = 0;
  floats: Float64Array;
  floatCount = 0;
  looseStart = 0;
  looseCount = 0;
  #tags = 0;
  readonly #stringIndex = new Map<string, number>();
  readonly #kindIndex = new Map<string, number>();

  /** For records that come from a file. */
  readonly budget: MemoryBudget | undefined;

  constructor(expectedRows: number, budget?: MemoryBudget) {
    this.budget = budget;
    this.#names = Array<string>(expectedRows).fill('');
    this.rows = new Int32Array(expectedRows * ROW_SIZE);
    this.cells = new Int32Array(Math.min(64 + expectedRows * 20, MAX_PAYLOAD));
    this.floats = new Float64Array(Math.min(64 + expectedRows * 12, MAX_PAYLOAD));
  }

  /** Returns where the new row starts in `rows`. */
  addRow(name: string): number {
    const at = this.#rowCount * ROW_SIZE;
    this.#names[this.#rowCount++] = name;
    if (at === this.rows.length) this.rows = grown(this.rows, at + ROW_SIZE);
    return at;
  }

  addKind(kind: Kind): number {
    const key = JSON.stringify(Object.values(kind));
    this.budget?.charge(KIND_SIZE + key.length);
    let index = this.#kindIndex.get(key);
    if (index === undefined) this.#kindIndex.set(key, (index = this.kinds.push(kind) - 1));
    return index;
  }

  /** Returns where `count` new cells start. They are `OMITTED`. */
  addCells(count: number): number {
    const start = this.cellCount;
    this.cellCount += count;
    if (this.cellCount > this.cells.length) this.cells = grown(this.cells, this.cellCount, this.budget);
    return start;
  }

  /** Returns the cell that refers to a new object. `shapeObject` then says what it is. */
  addObject(): number {
    const needed = ++this.objectCount * OBJECT_SIZE;
    if (needed > this.objects.length) this.objects = grown(this.objects, needed, this.budget);
    return cellOf(OBJECT, this.objectCount - 1);
  }

  /** Returns where the object's cells start. */
  shapeObject(index: number, shape: number, length: number, detail = 0): number {
    const first = this.addCells(length);
    const { objects } = this;
    const at = index * OBJECT_SIZE;
    objects[at + SHAPE] = shape;
    objects[at + FIRST] = first;
    objects[at + LENGTH] = length;
    objects[at + DETAIL] = detail;
    return first;
  }

  /** Returns `floats`, with room for any one value at `floatCount`. */
  roomForFloats(): Float64Array {
    const needed = this.floatCount + MAX_MATH_SIZE;
    return needed > this.floats.length
      ? (this.floats = grown(this.floats, needed, this.budget))
      : this.floats;
  }

  numberCell(value: number): number {
    const shifted = value << TAG_BITS;
    if (shifted >> TAG_BITS === value && (value !== 0 || 1 / value > 0)) return shifted | INTEGER;
    this.roomForFloats()[this.floatCount] = value;
    return cellOf(FLOAT, this.floatCount++);
  }

  addString(text: string): number {
    return this.strings.push(text) - 1;
  }

  stringIndex(text: string): number {
    // Engines hash a very long string by its length alone, so many of one length would all collide.
    if (text.length > 10_000) return this.addString(text);
    let index = this.#stringIndex.get(text);
    if (index === undefined) {
      index = this.addString(text);
      // A Map has a size limit of its own, and sharing strings is only a saving.
      if (index < 4_000_000) this.#stringIndex.set(text, index);
    }
    return index;
  }

  textCell(tag: number, text: string): number {
    this.#tags |= 1 << tag;
    return cellOf(tag, this.stringIndex(text));
  }

  linkCell(index: number): number {
    this.#tags |= 1 << LINK;
    return cellOf(LINK, index);
  }

  /** The tables as they stand. `compact` gives up their spare room, for records that are kept. */
  build(compact = false): Records {
    this.#names.length = this.#rowCount;
    const cut = <T extends Int32Array | Float64Array>(table: T, length: number): T =>
      (compact ? table.slice(0, length) : table.subarray(0, length)) as T;
    return {
      layouts: this.layouts,
      kinds: this.kinds,
      rows: cut(this.rows, this.#rowCount * ROW_SIZE),
      names: this.#names,
      objects: cut(this.objects, this.objectCount * OBJECT_SIZE),
      cells: cut(this.cells, this.cellCount),
      floats: cut(this.floats, this.floatCount),
      strings: this.strings,
      arrays: this.arrays,
      looseStart: this.looseStart,
      looseCount: this.looseCount,
      destroyed: this.destroyed,
      tags: this.#tags,
    };
  }
}
