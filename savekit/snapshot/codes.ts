/** The bytes that start each entry and each value in records. docs/binary-format.md specifies them. */

/** A row's first byte says where its parent is, and which of its other parts follow. */
export const SAME_PARENT = 0;
export const CHILD_OF_LAST = 1;
export const FAR_PARENT = 2;
export const NO_PARENT = 3;
export const PARENT_BITS = 3;
export const HAS_ID = 4;
export const HAS_OWNER = 8;
export const HAS_GAP = 16;
export const HAS_NAME = 32;

/** The other entries. */
export const AS_PLACED = 64;
export const ORIGIN = 65;
export const DESTROYED = 66;
export const IDENTITY = 67;
export const LOOSE = 68;
export const DESTROYED_BY_SCENE = 69;
export const TRACE = 70;
/** Plus its shape. */
export const OBJECT_ENTRY = 128;

/** Values. */
export const OMITTED = 0;
export const ABSENT = 1;
export const UNDEFINED = 2;
export const NULL = 3;
export const FALSE = 4;
export const TRUE = 5;
export const STRING = 6;
export const BIGINT = 7;
export const ASSET = 8;
/** The object after the last that this code gave. */
export const NEXT_OBJECT = 9;
export const OBJECT = 10;
export const NEXT_REFERENCE = 11;
/** A math value that turned out to be held twice, and has become an object. `Records.moved` says which. */
export const MOVED = 12;
export const METHOD = 13;
/** To each of these four add the way in which the numbers are written. */
export const NUMBER = 16;
export const VECTOR3 = 20;
export const QUATERNION = 24;
/** The tag follows. */
export const OTHER_MATH = 28;
/** Plus a whole number, and plus a position in `strings`. */
export const SMALL_NUMBER = 32;
export const EARLY_STRING = 160;

export const DOUBLES = 0;
export const WHOLE = 1;
export const THOUSANDTHS = 2;
export const SINGLES = 3;
