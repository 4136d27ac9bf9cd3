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
