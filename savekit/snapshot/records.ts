import type { Arrival } from '../../base/tree-terms.ts';
import type { TypedArray } from './typed-arrays.ts';

/** In place of a value: there is none, so leave the field as it is. */
export const NOTHING: unique symbol = Symbol('nothing');

/** A class's default for a field. With `NOTHING` it has none that a save can hold, and is never omitted. */
export type Default =
  | undefined
  | null
  | boolean
  | number
  | string
  | bigint
  | { readonly asset: string }
  | { readonly tag: number; readonly numbers: readonly number[] }
  | typeof NOTHING;

/** The saved fields of a class, as the saving build had them. Records share one as long as it is the same. */
export interface Layout {
  readonly name: string;
  /** Its registered base classes, the nearest first. Null if the save did not say. */
  readonly bases: readonly string[] | null;
  readonly fields: readonly string[];
  readonly defaults: readonly Default[];
  /** The paths of the defaults that are plain objects, and of the keys in those. For a field without one, that is unknown. */
  readonly keys?: readonly string[] | undefined;
}

/** What many rows have in common. */
export interface Kind {
  /**
   * `structure` is an unsaved node that saved ones need. `held` marks the place, in a remembered
   * level, of a node that waits outside it: its one value is a link.
   */
  readonly role: 'saved' | 'structure' | 'held';
  /** Null unless the role is `saved`. */
  readonly layout: Layout | null;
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

/** The rows that a new instance of a scene has, in tree order. Such a row costs nothing while it stays as it is. */
export interface SceneTable {
  readonly path: string;
  readonly kinds: readonly Kind[];
  /** These have an item for each entry. A parent is an earlier entry, or -1 for the instance's root. */
  readonly ids: readonly string[];
  readonly parents: Int32Array;
  readonly kindIndexes: Int32Array;
  readonly gaps: Int32Array;
}

/** Where the node of a row came from, if that does not follow from its parent and name. */
export interface SavedOrigin {
  /** The fingerprint of it. */
  readonly birth: number;
  readonly arrival: Arrival;
  /** The row of its maker, or of that one's nearest maker that has a row. Else -1. */
  readonly maker: number;
  /** The names of the makers between, and its own first name. `''` in a save of version 1, which did not say. */
  readonly name: string;
  readonly nthOfName: number;
  readonly nthOfClass: number;
}

/** Saves depend on the order. */
export const ARRIVALS: readonly Arrival[] = ['built', 'added', 'spawned', 'chunk', 'booted'];

/** The placed nodes that an instance has lost. */
export interface Destroyed {
  readonly ids: readonly string[];
  /** False for a list from version 1, which also has unsaved nodes, and those that other instances lost. */
  readonly isExact: boolean;
  /** The list of the whole scene, if `ids` follows from that. A writer then writes only that, once. */
  readonly byScene?: { readonly scene: string; readonly ids: readonly string[] };
}

/**
 * After a record's fields come four more, each omitted or a plain object: its dictionary, fields that its class no
 * longer has, what is ongoing there, such as tweens and connections, and the fields that play has added.
 */
export const DICT = 0;
export const KEPT = 1;
export const ONGOING = 2;
export const EXTRA = 3;
export const RECORD_TAIL = 4;

/** In place of its gap, a row without a parent says if its node is pooled: it has had its `_ready`, or it has not. */
export const POOLED = 1;
export const UNUSED = 2;

/** The shapes of objects. These two have a value for each of their keys. */
export const PLAIN = 0;
/** A plain object with no prototype. */
export const BARE = 1;
/** Keys and values in turn. */
export const MAP = 2;
export const ARRAY = 3;
export const SET = 4;
/** Its milliseconds. */
export const DATE = 5;
/** No values. Its detail is a position in `arrays`. */
export const TYPED = 6;
/** One math value, which is held in several places. */
export const SHARED_MATH = 7;
/** A record. Its detail is a position in `layouts`. */
export const INSTANCE = 8;
/** What a codec gave. Its detail is a position in `codecs`. */
export const CODED = 9;

/** How a load knows the live object that a saved one is. Each has two values. */
/** A number that it keeps from save to save, and null. */
export const BY_ID = 0;
/** The name of a class that gives it to all its instances, and the field. */
export const BY_CLASS = 1;
/** The node or object whose constructor made it, and the field. */
export const BY_HOLDER = 2;
/** A node, and the part of its transform that the object is. */
export const BY_TRANSFORM = 3;
/** Like `BY_ID`, for an object that boot code made. */
export const BY_BOOT_ID = 4;
/** The name of an entry, and the path of the place that the object had at its start, or `''` for none. */
export const BY_ENTRY = 5;
/** These three only say something of the object. True, and null: it is frozen. */
export const FROZEN = 6;
/** Of a class's constant: true or the keys that play has not changed, and null. */
export const UNCHANGED = 7;
/** Of a math value or typed array: a plain object of what it has besides its numbers, and null. */
export const BESIDES = 8;
export const hasField = (how: number): boolean => !isById(how) && how < FROZEN;
export const isById = (how: number): boolean => how === BY_ID || how === BY_BOOT_ID;

/** A reference is a row, this, or one of the two below. */
export const GONE = -1;
/** To a node without a row, by its path in `strings`. */
export const pathReference = (string: number): number => -2 - 2 * string;
/** To something that a remembered level shares with the world, by its position in the level's links. */
export const linkReference = (link: number): number => -3 - 2 * link;
export const MAX_LINK = 2 ** 29;
export const isPath = (reference: number): boolean => reference < GONE && (reference & 1) === 0;
export const isLink = (reference: number): boolean => reference < GONE && (reference & 1) === 1;
/** The position that a path or a link has. */
export const positionOf = (reference: number): number => (-2 - reference) >> 1;

/** A typed array over part of another. */
export interface View {
  /** A position in `TYPED_ARRAYS`. */
  readonly type: number;
  /** The object that it lies in. */
  readonly outer: number;
  readonly byteOffset: number;
  readonly length: number;
}

/**
 * A branch of nodes and every value that they hold. `bytes` is a flat run of entries, a row for each node and
 * one for each object, so no depth overflows the stack. Nothing in it changes once it is written.
 */
export interface Records {
  readonly kinds: readonly Kind[];
  /** Those of objects. */
  readonly layouts: readonly Layout[];
  readonly tables: readonly SceneTable[];
  readonly strings: readonly string[];
  readonly assets: readonly string[];
  readonly codecs: readonly string[];
  /** The scenes for which it has a list of destroyed nodes from version 1. */
  readonly listedScenes: readonly string[];
  readonly arrays: readonly (TypedArray | View)[];
  /** In the order in which `bytes` has them. */
  readonly references: Int32Array;
  /** Three numbers for each `MOVED` value: its position in `bytes`, its size there, and its object. */
  readonly moved: Int32Array;
  /** Of a remembered level: the links of its `held` rows. */
  readonly claims: readonly number[];
  /** How many links its references need, from a reader that has not decoded those yet. */
  readonly linkCount?: number;
  /** Only until they are decoded, of records for which asking for any other part would do that. */
  readonly outline?: Outline | undefined;
  /** Of records that this process has captured: by number, the live objects that nothing can change. */
  readonly immutables?: ReadonlyMap<number, object> | undefined;
  readonly bytes: Uint8Array;
  readonly rowCount: number;
  readonly objectCount: number;
}

/** Gives records of any source one shape, which compiled code can rely on. */
export function recordsOf(parts: Records): Records {
  const { kinds, layouts, tables, strings, assets, codecs, listedScenes, arrays } = parts;
  const { references, moved, claims, immutables, bytes, rowCount, objectCount } = parts;
  // oxfmt-ignore
  return {
    kinds, layouts, tables, strings, assets, codecs, listedScenes, arrays,
    references, moved, claims, immutables, bytes, rowCount, objectCount,
  };
}

/** What a load needs to know of a remembered level. It may name more content than the level does, and count less. */
export type Outline = Pick<
  Records,
  'kinds' | 'layouts' | 'tables' | 'assets' | 'codecs' | 'listedScenes' | 'claims' | 'rowCount'
>;

export function outlineOf(records: Records): Outline {
  return records.outline ?? records;
}
