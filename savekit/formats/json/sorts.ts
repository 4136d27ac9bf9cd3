import * as C from '../../snapshot/cells.ts';
import { MATH_NAMES } from '../../snapshot/math-kinds.ts';
import * as R from '../../snapshot/records.ts';

/** The sorts of value that a JSON save lists for each field, so that a wrong edit can be told. */
const SORTS = [
  'null',
  'boolean',
  'number',
  'text',
  'bigint',
  'node',
  'array',
  'Map',
  'Set',
  'Date',
  'object',
  ...MATH_NAMES,
];

const bit = (sort: string): number => 1 << SORTS.indexOf(sort);
const NULL = bit('null');
const BY_CONSTANT = [0, 0, NULL, NULL, bit('boolean'), bit('boolean')];
// A link, or part of a transform, could be of any sort.
const BY_TAG = [
  '',
  'number',
  'number',
  'text',
  'bigint',
  'object',
  'node',
  'node',
  '',
  '',
  ...MATH_NAMES,
].map((sort) => (sort ? bit(sort) : -1));
const BY_SHAPE = [
  'object',
  'object',
  'Map',
  'array',
  'Set',
  'Date',
  'array',
  'array',
  '',
  '',
  'object',
  'object',
].map((sort) => (sort ? bit(sort) : -1));

const BY_LOW_BITS = Int32Array.from(
  { length: 256 },
  (_, bits) => (bits & C.TAG_MASK ? BY_TAG[bits & C.TAG_MASK] : BY_CONSTANT[bits >> C.TAG_BITS]) ?? 0,
);

/** As a set of bits. */
export function sortOf(records: R.Records, cell: number): number {
  const tag = cell & C.TAG_MASK;
  if (tag === C.CONSTANT) return BY_CONSTANT[cell >> C.TAG_BITS]!;
  if (tag !== C.OBJECT) return BY_TAG[tag]!;
  const at = (cell >> C.TAG_BITS) * R.OBJECT_SIZE;
  const shape = records.objects[at + R.SHAPE]!;
  return shape === R.SHARED_MATH
    ? sortOf(records, records.cells[records.objects[at + R.FIRST]!]!)
    : BY_SHAPE[shape]!;
}

/** A field that held nothing but null says nothing about what it can hold. */
export function describeSorts(sorts: number): string {
  return sorts === -1 || (sorts & ~NULL) === 0
    ? 'any'
    : SORTS.filter((sort) => sorts & bit(sort)).join(' or ');
}

export function isOfSorts(records: R.Records, cell: number, description: string): boolean {
  const found = sortOf(records, cell);
  return description === 'any' || found <= 0 || description.split(' or ').some((sort) => found === bit(sort));
}

/** The sorts of value that each field of each class holds. */
export class FieldSorts {
  readonly byLayout: readonly Int32Array[];
  readonly #records: R.Records;

  constructor(records: R.Records) {
    this.#records = records;
    this.byLayout = records.layouts.map(({ fields }) => new Int32Array(fields.length));
    records.layouts.forEach(({ defaults }, layout) => this.#noteRecord(layout, defaults));
  }

  /** Takes in the rows, and the objects, whose numbers are in this range. */
  note(from: number, to: number): void {
    const { rows, kinds, objects } = this.#records;
    for (let at = from * R.ROW_SIZE; at < Math.min(to * R.ROW_SIZE, rows.length); at += R.ROW_SIZE) {
      const { layout } = kinds[rows[at + R.KIND]!]!;
      if (layout >= 0) this.#noteRecord(layout, rows[at + R.START]!);
    }
    for (
      let at = from * R.OBJECT_SIZE;
      at < Math.min(to * R.OBJECT_SIZE, objects.length);
      at += R.OBJECT_SIZE
    ) {
      if (objects[at + R.SHAPE] === R.INSTANCE)
        this.#noteRecord(objects[at + R.DETAIL]!, objects[at + R.FIRST]!);
    }
  }

  #noteRecord(layout: number, start: number): void {
    const { cells } = this.#records;
    const found = this.byLayout[layout]!;
    for (let i = 0; i < found.length; i++) {
      const cell = cells[start + i]!;
      const tag = cell & C.TAG_MASK;
      // Most cells go by a table, with no branch to guess wrong.
      found[i]! |= tag === C.OBJECT ? sortOf(this.#records, cell) : BY_LOW_BITS[cell & 0xff]!;
    }
  }
}
