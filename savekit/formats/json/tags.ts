import * as C from '../../snapshot/cells.ts';
import { MATH_NAMES, type MathName } from '../../snapshot/math-kinds.ts';
import { TYPED_ARRAYS, viewOf } from '../../snapshot/typed-arrays.ts';
import { decodeBase64, type Fields, isText } from '../envelope.ts';
import { unescapeKey } from './keys.ts';

const SPECIAL_NUMBERS = new Map<unknown, number>([
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
  ['-0', -0],
]);

/** Something wrong with the value that is being read. The parser adds the place. */
export class Mistake extends Error {}

export function mistake(problem: string): never {
  throw new Mistake(problem);
}

export function numberIn(value: unknown): number {
  return typeof value === 'number'
    ? value
    : (SPECIAL_NUMBERS.get(value) ?? mistake('must hold only numbers.'));
}

/** The tag of an object such as `{ "$Set": [] }`, if it has one. */
export function tagOf(value: Fields): string | undefined {
  if (value.$class !== undefined) return '$class';
  for (const key in value) {
    if (unescapeKey(key) !== undefined) return undefined;
    return Object.keys(value).length === 1 ? key : undefined;
  }
  return undefined;
}

export function mathTagOf(tag: string): number {
  const position = MATH_NAMES.indexOf(tag.slice(1) as MathName);
  return position < 0 ? 0 : C.MATH + position;
}

export function readTypedArray(type: number, content: string | unknown[]): ReturnType<typeof viewOf> {
  const { BYTES_PER_ELEMENT, name } = TYPED_ARRAYS[type]!;
  if (isText(content)) {
    const bytes = decodeBase64(content);
    if (!bytes || bytes.length % BYTES_PER_ELEMENT !== 0) mistake(`is not the base64 of a ${name}.`);
    return viewOf(type, bytes.buffer as ArrayBuffer);
  }
  const array = viewOf(type, new ArrayBuffer(content.length * BYTES_PER_ELEMENT));
  content.forEach((item, i) => {
    const isBig = name.startsWith('Big');
    const wanted = !isBig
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
