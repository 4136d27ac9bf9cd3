import type { TypedArray } from './typed-arrays.ts';

/** The saved fields of a class, as the saving build had them. */
export interface Layout {
  readonly name: string;
  readonly fields: readonly string[];
  /** Where its default values start in `cells`: one for each field, `ABSENT` if it is never omitted. */
  readonly defaults: number;
}

/** What many rows have in common. */
export interface Kind {
  /**
   * `structure` is an unsaved node that saved ones hang on. `held` marks the place, in a remembered
   * level, of a node that the world refers to: its one cell is a `LINK`.
   */
  readonly role: 'saved' | 'structure' | 'held';
  /** A position in `layouts`, or -1 unless the role is `saved`. */
  readonly layout: number;
  /** The class of a `structure` node that no scene defines, or `''`. */
  readonly type: string;
  /** The scene that the node is an instance of, or `''`. */
  readonly scene: string;
  /** The scene that places the node, or `''`. */
  readonly home: string;
  /** Null means the usual ones: its scene's, or else just the save group if it is saved. */
  readonly groups: readonly string[] | null;
  /** Whether it was added to a parent that was already inside the tree. */
  readonly late: boolean;
}

/** The columns of a row. A row's parent comes before it, and siblings come in order. */
export const ID = 0;
/** A row, or -1 for row 0 and for the top of a branch that waits for its level. */
export const PARENT = 1;
export const KIND = 2;
/** Where its record starts in `cells`. */
export const START = 3;
/** How many siblings without a row stand between it and the previous one that has a row. */
export const GAP = 4;
/** Its birth fingerprint, or 0 if that follows from its parent and name. */
export const ORIGIN = 5;
/** For a placed node: its id in its scene, in `strings`, and the row of that scene's instance. Else -1. */
export const PLACED = 6;
export const OWNER = 7;
/** The row whose start-up code added it, or -1. */
export const SPAWNER = 8;
export const ROW_SIZE = 9;

/**
 * A record is a cell for each field of its layout, and then two more that are `OMITTED` or a plain
 * object: what `saveToDict` gave, and the values of fields that the layout does not have.
 */
export const DICT = 0;
export const KEPT = 1;
export const RECORD_TAIL = 2;

/** The columns of an object. Its cells are `LENGTH` from `FIRST`. */
export const SHAPE = 0;
export const FIRST = 1;
export const LENGTH = 2;
export const DETAIL = 3;
/** Of a `SaveKitResource`, or 0. */
export const RESOURCE_ID = 4;
export const OBJECT_SIZE = 5;

/** The shapes. The cells of the next three are keys and values in turn. */
export const PLAIN = 0;
/** A plain object with no prototype. */
export const BARE = 1;
export const MAP = 2;
export const ARRAY = 3;
export const SET = 4;
/** One cell: its milliseconds. */
export const DATE = 5;
/** No cells. `DETAIL` is its position in `arrays`. */
export const TYPED = 6;
/** A typed array over part of another: that one, a byte offset and a length. `DETAIL` is its type. */
export const VIEW = 7;
/** One cell: a math value that is held in several places. */
export const SHARED_MATH = 8;
/** Part of a node's own transform: the node, and the name of the field. */
export const PART = 9;
/** A record. `DETAIL` is its layout. */
export const INSTANCE = 10;
/** The name of a codec, and the data that it gave. */
export const CODED = 11;

/**
 * A branch of nodes and every value that they hold, as flat tables. Nothing in it is nested, so no
 * depth can overflow the stack, and nothing in it changes once it is built.
 */
export interface Records {
  readonly layouts: readonly Layout[];
  readonly kinds: readonly Kind[];
  readonly rows: Int32Array;
  /** One for each row. `''` is the name that a placed node's scene gives it. */
  readonly names: readonly string[];
  readonly objects: Int32Array;
  readonly cells: Int32Array;
  readonly floats: Float64Array;
  readonly strings: readonly string[];
  readonly arrays: readonly TypedArray[];
  /** Values that no node holds: where they start in `cells`, and how many there are. */
  readonly looseStart: number;
  readonly looseCount: number;
  /** By scene, the ids of its placed nodes that were gone. An empty list marks a spawned instance with no row. */
  readonly destroyed: ReadonlyMap<string, readonly string[]>;
  /** A bit for each of the rare tags `BIGINT`, `ASSET` and `LINK` that any cell has. It spares most loads a search. */
  readonly tags: number;
}

export function recordLength(layouts: readonly Layout[], { role, layout }: Kind): number {
  return role === 'saved' ? layouts[layout]!.fields.length + RECORD_TAIL : role === 'held' ? 1 : 0;
}
