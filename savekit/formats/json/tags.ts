import { EULER, EULER_ORDERS, MATH_NAMES, SIZE_OF_TAG } from '../../snapshot/math-kinds.ts';
import type { Default } from '../../snapshot/records.ts';
import { MATH } from '../../snapshot/tags.ts';
import { TYPED_ARRAYS, type TypedArray, viewOf } from '../../snapshot/typed-arrays.ts';
import { decodeBase64, type Fields, isText } from '../envelope.ts';

/** How JSON data stands for the values that it lacks: as an object with a tag, such as `{ "$Set": [] }`. */

const SPECIAL_NUMBERS = new Map<unknown, number>([
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
  ['-0', -0],
]);
const MATH_TAGS = new Map(MATH_NAMES.map((name, position) => [`$${name}`, MATH + position]));

/** By `how`: the key of an identity's first value. */
export const IDENTITY_KEYS = [
  'id',
  'class',
  'holder',
  'transform',
  'bootId',
  'entry',
  'frozen',
  'unchanged',
  'besides',
];
/** The identity of an object that was made by the holder in whose field it stands. */
export const OWN = 'own';

/** Something wrong with the value that is being read. Whoever catches it adds the place. */
export class Mistake extends Error {}

export function mistake(problem: string): never {
  throw new Mistake(problem);
}

/** Keys that start with `$` are tags, so such a key of the game's gets a second one. So does `__proto__`. */
export function escapeKey(key: string): string {
  return key[0] === '$' || key === '__proto__' ? `$${key}` : key;
}

/** Undefined for a tag. */
export function unescapeKey(key: string): string | undefined {
  if (key[0] !== '$') return key;
  return key[1] === '$' || key === '$__proto__' ? key.slice(1) : undefined;
}

export function keyText(key: string): string {
  return `${JSON.stringify(escapeKey(key))}:`;
}

export function tagOf(value: Fields): string | undefined {
  let tag: string | undefined;
  for (const key in value) {
    if (key === 'identity') continue;
    if (tag !== undefined || unescapeKey(key) !== undefined)
      return value.$class === undefined ? undefined : '$class';
    tag = key;
  }
  return tag;
}

export function mathTagOf(tag: string): number {
  return MATH_TAGS.get(tag) ?? 0;
}

/** In a field whose default is a math value, one of the same type needs no tag. Otherwise this is 0. */
export function mathTagOfDefault(value: Default): number {
  return typeof value === 'object' && value !== null && 'tag' in value ? value.tag : 0;
}

/** Editors would turn `-0` into `0`, so it is text, like the numbers that JSON lacks. */
export function isPlainNumber(value: number): boolean {
  return value - value === 0 && (value !== 0 || 1 / value > 0);
}

export function numberData(value: number): number | string {
  return isPlainNumber(value) ? value : value === 0 ? '-0' : String(value);
}

export function numberIn(value: unknown): number {
  return typeof value === 'number'
    ? value
    : (SPECIAL_NUMBERS.get(value) ?? mistake('must hold only numbers.'));
}

export function bigintIn(value: unknown): string {
  return isText(value) && /^-?\d+$/.test(value) ? value : mistake('is not a whole number.');
}

export function textAfter(tag: string, value: unknown): string {
  return isText(value) ? value : mistake(`needs text after ${tag}.`);
}

export function mathData(tag: number, numbers: ArrayLike<number>): (number | string)[] {
  return Array.from({ length: SIZE_OF_TAG[tag]! }, (_, i) =>
    tag === EULER && i === 3 ? (EULER_ORDERS[numbers[i]!] ?? 'XYZ') : numberData(numbers[i]!),
  );
}

/** Returns how many numbers it has put in `numbers`. */
export function readMath(tag: number, items: unknown, numbers: Float64Array): number {
  const size = SIZE_OF_TAG[tag]!;
  if (!Array.isArray(items) || items.length !== size)
    mistake(`is a ${MATH_NAMES[tag - MATH]}, which has ${size} parts.`);
  for (let i = 0; i < size; i++)
    numbers[i] = tag === EULER && i === 3 ? EULER_ORDERS.indexOf(items[i]) : numberIn(items[i]);
  if (tag === EULER && numbers[3]! < 0) mistake('needs an order such as "XYZ" after its angles.');
  return size;
}

/** -1 for any other name. */
export function arrayTypeOf(name: unknown): number {
  return TYPED_ARRAYS.findIndex((type) => type.name === name);
}

/** From a list of its items, its bytes, or their base64. */
export function readTypedArray(type: number, content: unknown): TypedArray {
  const { BYTES_PER_ELEMENT, name } = TYPED_ARRAYS[type]!;
  if (!Array.isArray(content)) {
    const bytes = isText(content)
      ? decodeBase64(content)
      : content instanceof Uint8Array && new Uint8Array(content);
    if (!bytes || bytes.length % BYTES_PER_ELEMENT !== 0) mistake(`is not the base64 of a ${name}.`);
    return viewOf(type, bytes.buffer as ArrayBuffer);
  }
  const array = viewOf(type, new ArrayBuffer(content.length * BYTES_PER_ELEMENT));
  content.forEach((item, i) => {
    const wanted = !name.startsWith('Big')
      ? numberIn(item)
      : isText(item) && /^-?\d{1,20}$/.test(item)
        ? BigInt(item)
        : mistake('must hold whole numbers, as text.');
    array[i] = wanted;
    if (!name.startsWith('Float') && array[i] !== wanted)
      mistake(`is a ${name}, which cannot hold ${wanted}.`);
  });
  return array;
}
