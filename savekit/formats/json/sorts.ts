import { quote } from '../../errors.ts';
import type { Cursor } from '../../snapshot/cursor.ts';
import { MATH_NAMES } from '../../snapshot/math-kinds.ts';
import { Places } from '../../snapshot/places.ts';
import { holderOfObject, LOOSE_HOLDER, type RecordsIndex } from '../../snapshot/records-index.ts';
import * as R from '../../snapshot/records.ts';
import * as T from '../../snapshot/tags.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { type Fields, isText } from '../envelope.ts';
import { defaultPlace, type ReadClass } from '../tables/classes.ts';
import { escapeKey } from './tags.ts';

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
  'method',
];

const bit = (sort: string): number => (sort === '' ? 0 : 1 << SORTS.indexOf(sort));
const NULL = bit('null');
const ANY = -1;
const BY_TAG = [
  '',
  '',
  'null',
  'boolean',
  'number',
  'text',
  'bigint',
  'object',
  '',
  'node',
  'method',
  '',
  ...MATH_NAMES,
].map(bit);
const BY_SHAPE = ['object', 'object', 'Map', 'array', 'Set', 'Date', 'array', '', 'object', 'object'].map(
  bit,
);

/** Of the value that a cursor has read, as a set of bits. */
export function sortOf(index: RecordsIndex, { target }: Cursor, tag: number): number {
  if (tag === T.REFERENCE) return target === R.GONE ? NULL : R.isLink(target) ? ANY : BY_TAG[tag]!;
  if (tag !== T.OBJECT) return BY_TAG[tag]!;
  const shape = index.shapeOf(target);
  return shape === R.SHARED_MATH ? BY_TAG[index.open(holderOfObject(target)).next()]! : BY_SHAPE[shape]!;
}

export function sortOfDefault(value: R.Default): number {
  if (value === null || value === undefined) return NULL;
  if (typeof value === 'object') return BY_TAG['asset' in value ? T.ASSET : value.tag]!;
  return value === R.NOTHING ? 0 : bit(typeof value === 'string' ? 'text' : typeof value);
}

/** A field that held nothing but null says nothing about what it can hold. */
export function describeSorts(sorts: number): string {
  return sorts === ANY || (sorts & ~NULL) === 0
    ? 'any'
    : SORTS.filter((_, i) => sorts & (1 << i)).join(' or ');
}

function check(found: number, sorts: string, place: () => string, field: () => string): void {
  if (sorts === 'any' || found <= 0 || sorts.split(' or ').some((sort) => found === bit(sort))) return;
  throw corrupt(`${place()} holds a value of the wrong sort. ${field()} must be: ${quote(sorts)}.`);
}

function checkField(
  { layout, sorts }: ReadClass,
  position: number,
  found: number,
  place: () => string,
): void {
  if (position >= layout.fields.length) return;
  check(
    found,
    sorts[position] ?? describeSorts(sortOfDefault(layout.defaults[position])),
    place,
    () => `The field ${quote(layout.fields[position]!)} of the class ${quote(layout.name)}`,
  );
}

export function checkDefaultSorts(key: string, read: ReadClass): void {
  const { fields, defaults } = read.layout;
  defaults.forEach((value, i) =>
    checkField(read, i, sortOfDefault(value), () => defaultPlace(key, fields[i]!)),
  );
}

/** Throws for a value of another sort than its field held when the game wrote the file. */
export function checkSorts(
  index: RecordsIndex,
  topPath: string,
  classOf: (layout: R.Layout) => ReadClass,
  globalSorts: Fields,
): void {
  const places = new Places(index, topPath);
  const loose = index.open(LOOSE_HOLDER);
  const globals = index.looseCount > 0 && loose.next() === T.OBJECT ? holderOfObject(loose.target) : NaN;
  index.everyValue((cursor, tag, holder, position) => {
    const layout = index.layoutOf(holder);
    const place = (): string => places.ofValue(holder, position);
    if (layout) checkField(classOf(layout), position, sortOf(index, cursor, tag), place);
    else if (holder === globals) {
      const sorts = globalSorts[escapeKey(index.keyLists[index.detailOf(loose.target)]![position]!)];
      if (isText(sorts)) check(sortOf(index, cursor, tag), sorts, place, () => 'That global');
    }
  });
}
