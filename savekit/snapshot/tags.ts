/** The sorts of value in records. There are at most 32, so that a set of them fits a number. */

/** The field is at its baseline. */
export const OMITTED = 0;
/** No value at all: a hole in an array, or a field that was not saved. */
export const ABSENT = 1;
/** `null` or `undefined`. */
export const NIL = 2;
export const BOOLEAN = 3;
export const NUMBER = 4;
export const STRING = 5;
export const BIGINT = 6;
export const ASSET = 7;
export const OBJECT = 8;
/** Something that the records do not hold as a value: a node, or what a level shares with the world. */
export const REFERENCE = 9;
/** The name of a method. */
export const METHOD = 10;
/** The first math type. */
export const MATH = 12;

export function isPrimitive(tag: number): boolean {
  return tag >= NIL && tag <= BIGINT;
}
