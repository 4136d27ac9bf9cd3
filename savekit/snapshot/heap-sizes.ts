/** About how many bytes values take in V8 with pointers of eight bytes. Other engines need as much or less. */

/** An item of a list or a field of an object. */
export const SLOT = 8;
/** A number that is not a small integer, anywhere but in a list of only numbers. */
export const BOXED_NUMBER = 16;
export const EMPTY_OBJECT = 56;
/** Apart from its buffer. */
export const TYPED_ARRAY = 200;
/** The hidden class that an object needs for a key which no earlier one had after the same keys. */
export const NEW_SHAPE = 144;

/** In UTF-8, the characters beyond Latin-1 start with this byte or a higher one. */
export const FIRST_WIDE_BYTE = 0xc4;

/** Past these, V8 ends the process or all but stops, whatever the size of its heap. */
const MAX_ITEMS = 2 ** 27 - 16;
const MAX_KEYS = 2 ** 23 - 16;

/** A hash table's count of places is a power of two. */
export function placesFor(count: number): number {
  return count <= 4 ? 4 : (1 << (31 - Math.clz32(count - 1))) * 2;
}

export function listSize(length: number): number {
  return length === 0 ? 32 : length > MAX_ITEMS ? Infinity : 48 + length * SLOT;
}

/** The table of an object that has too many keys, or too scattered ones, to keep them as fields or as a list. */
export function dictionarySize(keyCount: number): number {
  return keyCount > MAX_KEYS ? Infinity : 56 + placesFor(keyCount + (keyCount >> 1)) * 3 * SLOT;
}

export function mapSize(count: number): number {
  return 72 + placesFor(count) * 28;
}

/** `length` is in characters, and `isWide` says that one of them may be beyond Latin-1. */
export function stringSize(length: number, isWide: boolean): number {
  return 16 + Math.ceil((isWide ? length * 2 : length) / 8) * 8;
}

/** The size of the string that some UTF-8 decodes to. */
export function textSize(bytes: Uint8Array): number {
  let length = 0;
  let isWide = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at]!;
    if (byte < 0x80) length++;
    else if (byte >= 0xc0) {
      length += byte >= 0xf0 ? 2 : 1;
      isWide ||= byte >= FIRST_WIDE_BYTE;
    }
  }
  return stringSize(length, isWide);
}

/** V8 shares a hidden class only among so many ways to go on from another. */
const MAX_BRANCHES = 1024;
/** The rest count as new each time, so that this reckoning itself stays small. */
const MAX_SHAPES = 1 << 13;

/** A sequence of keys, as a node of the tree of hidden classes that objects share. */
export class Shape {
  /** How often its last key has held a small integer. Once it has held another number, those are boxed too. */
  integers = 0;
  isBoxed = false;
  next: Map<number, Shape> | undefined;
}

/** Tells a shape that objects share from one that costs a hidden class. */
export class Shapes {
  readonly empty: Shape = new Shape();
  /** How many hidden classes the steps so far have needed. */
  made = 0;

  /** `key` is any number that stands for the key. */
  step(from: Shape, key: number): Shape {
    let shape = from.next?.get(key);
    if (shape) return shape;
    shape = new Shape();
    if (this.made++ < MAX_SHAPES && (from.next ??= new Map()).size < MAX_BRANCHES) from.next.set(key, shape);
    return shape;
  }
}
