import type { SaveDict } from '../values/hooks.ts';
import type { SavedObject } from '../values/stand-ins.ts';
import type { SavedNode } from './thaw.ts';

type NodeLike = { getPath(): string; addToGroup(group: string): void };
type Wiring =
  | ((...args: never[]) => unknown)
  | { connect(...args: never[]): unknown; emit(...args: never[]): unknown };
/** A date, a typed array or a math value is itself in a migration. */
type AsItIs = Date | ArrayBufferView | { clone(): unknown; equals(other: never): boolean };
type NotSaved = 'name' | 'sceneFilePath' | 'globalPosition';

/** Its type does not tell whether another object is plain, an asset or an instance, so that is `any`. */
type SavedValue<T> = T extends NodeLike
  ? SavedRecord<T>
  : T extends AsItIs
    ? T
    : T extends readonly (infer Item)[]
      ? SavedValue<Item>[]
      : T extends ReadonlyMap<infer Key, infer Item>
        ? Map<SavedValue<Key>, SavedValue<Item>>
        : T extends ReadonlySet<infer Item>
          ? Set<SavedValue<Item>>
          : T extends object
            ? any
            : T;

type FieldOf<T, Key extends keyof T> = 0 extends 1 & T[Key]
  ? Key
  : [NonNullable<T[Key]>] extends [never]
    ? Key
    : NonNullable<T[Key]> extends Wiring
      ? never
      : T extends NodeLike
        ? Exclude<Key, NotSaved>
        : Key;

/** The fields of a class, as a migration sees them. */
export type SavedProps<T> = { -readonly [Key in keyof T & string as FieldOf<T, Key>]: SavedValue<T[Key]> };

/**
 * A node or an object in a save. Only a node has a `path`, a `parent`, a `scene`, a `placedId` and `unchanged`.
 * `Former` has the fields that earlier releases gave another type, or that are gone.
 */
export type SavedRecord<T = unknown, Former = {}> = Omit<SavedObject, 'props'> & {
  props: unknown extends T
    ? SaveDict
    : Omit<SavedProps<T>, keyof Former> & {
        [Key in keyof Former]?: Former[Key] | (Key extends keyof SavedProps<T> ? SavedProps<T>[Key] : never);
      };
} & Partial<Pick<SavedNode, 'path' | 'parent' | 'scene' | 'placedId' | 'unchanged'>>;

export interface FindRecords {
  /** The nodes and objects of a class and its subclasses, by its present or a former name. Without one, all. */
  (type?: string): SavedRecord[];
  /** The same by the class itself, with typed `props`. */
  <T extends object, Former = {}>(type: abstract new (...args: never[]) => T): SavedRecord<T, Former>[];
}

/** A save as plain data. */
export interface SaveData {
  readonly gameVersion: string;
  readonly globals: SaveDict;
  /** What `track` and `bind` have saved, by name. */
  readonly entries: SaveDict;
  /** Searches every level. */
  readonly records: FindRecords;
  /**
   * Puts the asset at another path wherever the save holds this one, as the migration ends. A function is called for
   * each place, and gives any value that a migration can store.
   */
  replaceAsset(path: string, replacement: string | (() => unknown)): void;
  /** Takes an asset out, as the migration ends. Arrays and sets lose the item, and maps the key. Other holders get null. */
  removeAsset(path: string): void;
}

/** Edits a save from an earlier build. It runs on a copy, before anything is loaded. */
export type Migration = (save: SaveData) => void;
