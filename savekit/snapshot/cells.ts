/**
 * A cell is one saved value in 32 bits: a tag in the low five, and a payload above them. The payload
 * is the value itself, or its position in one of the snapshot's tables.
 */
export const TAG_BITS = 5;
export const TAG_MASK = (1 << TAG_BITS) - 1;
/** The tables cannot be longer than a payload can count. */
export const MAX_PAYLOAD = 2 ** (31 - TAG_BITS) - 1;

export const CONSTANT = 0;
export const INTEGER = 1;
/** In `floats`. */
export const FLOAT = 2;
/** These four are in `strings`. */
export const STRING = 3;
export const BIGINT = 4;
export const ASSET = 5;
/** The path of a node that has no row. */
export const NODE_PATH = 6;
/** A row. */
export const NODE = 7;
export const OBJECT = 8;
/** A value that a remembered level shares with the world: its position in the level's links. */
export const LINK = 9;
/** The tag of the first math type. Their components are in `floats`. */
export const MATH = 10;

/** The field is at its baseline. */
export const OMITTED = 0;
/** No value at all: a hole in an array, a field that was not saved, a default that is not stored. */
export const ABSENT = 1 << TAG_BITS;
export const UNDEFINED = 2 << TAG_BITS;
export const NULL = 3 << TAG_BITS;
export const FALSE = 4 << TAG_BITS;
export const TRUE = 5 << TAG_BITS;

export function cellOf(tag: number, payload: number): number {
  return (payload << TAG_BITS) | tag;
}
