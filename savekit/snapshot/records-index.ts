import type { Trace } from '../../base/tree-terms.ts';
import { Cursor, FIRST_REFERENCE } from './cursor.ts';
import * as R from './records.ts';
import * as T from './tags.ts';

/** The columns of a row, after those of a `Cursor`. */
export const ID = 3;
/** An earlier row, or -1 for row 0 and for the top of a branch that waits for its level or is pooled. */
export const PARENT = 4;
/** A position in the index's `kinds`. */
export const KIND = 5;
/** How many siblings without a row stand between it and the previous one that has a row. */
export const GAP = 6;
/** Its name: a position in `strings`, or -1 for the name that its scene gives it; and a number, or -1. */
export const STEM = 7;
export const NAME_NUMBER = 8;
/** For a placed node: the row of its scene's instance, or -1. */
export const OWNER = 9;
/** For a placed node: its entry in that scene's table, or `~` the position of its id in `strings`. */
export const PLACED = 10;
export const ROW_SIZE = 11;

/** The columns of an object, after those of a `Cursor`. */
export const SHAPE = 3;
/** Of a plain object, a position in `keyLists`. Of a collection, the count of its values. */
export const DETAIL = 4;
export const OBJECT_SIZE = 5;

/** The columns of an identity, after those of a `Cursor`. */
export const SUBJECT = 3;
export const HOW = 4;
export const IDENTITY_SIZE = 5;

/** What holds a value: a row, `holderOfObject`, or the loose values. */
export const LOOSE_HOLDER = -1;
/** How far after the entries, among the loose values, a world has its classes' shared state. */
export const SHARED_STATE = 2;
export const holderOfObject = (object: number): number => -2 - object;

/** Where each entry of some records is, and what it says of itself. `Scanner` fills it in. */
export class RecordsIndex {
  readonly records: R.Records;
  readonly rowCount: number;
  readonly objectCount: number;
  /** The records' own, and then those of their scene tables. */
  readonly kinds: readonly R.Kind[];
  /** By kind: the table of the scene that places it. */
  readonly homeTables: readonly (R.SceneTable | undefined)[];
  readonly rows: Int32Array;
  readonly objects: Int32Array;
  identities: Int32Array = new Int32Array(0);
  /** By object: where the values of its `BESIDES` identities are, for a cursor. It holds those like its own. */
  readonly besides: Map<number, number[][]> = new Map();
  readonly loose: Int32Array = new Int32Array(3);
  looseCount = 0;
  readonly keyLists: (readonly string[])[] = [];
  /** By row. It is empty if no row has one. */
  origins: (R.SavedOrigin | undefined)[] = [];
  /** By the row of an instance. */
  readonly destroyed: Map<number, R.Destroyed> = new Map();
  /**
   * What version 1 kept in place of that. Instances with a row have their part of it in `destroyed`, but it also holds
   * for those without one. An empty list says that the scene had an instance with nothing saved in it.
   */
  readonly destroyedByScene: Map<string, readonly string[]> = new Map();
  /** By row. */
  readonly traces: Map<number, Trace> = new Map();
  /** By object: how many values it is: 0, 1, or some larger number. An identity's values do not count. */
  readonly mentions: Uint8Array;
  /** By object: 1 if it is mentioned more than once. */
  readonly isShared: Uint8Array;
  /** For each layout that has a record, by position: a bit for each tag that was written there. */
  readonly fieldTags: Map<R.Layout, Int32Array> = new Map();
  /** The names of methods, by the `fieldTags` of the layouts in whose fields they stand. All others are under null. */
  readonly methods: Map<Int32Array | null, Set<string>> = new Map();
  readonly #holdsObjects: Uint8Array;
  /** Whether any row but the first has no parent. */
  hasFurtherTops = false;
  /** How many fields the records have, omitted ones too, and how many values the other objects. */
  fieldCount = 0;
  itemCount = 0;
  /** A bit for each shape that an object has. */
  shapes = 0;

  constructor(records: R.Records) {
    const { kinds, tables, rowCount, objectCount } = records;
    const byPath = new Map(tables.map((table) => [table.path, table]));
    this.records = records;
    this.rowCount = rowCount;
    this.objectCount = objectCount;
    this.kinds = [...kinds, ...tables.flatMap((table) => table.kinds)];
    this.homeTables = this.kinds.map((kind) => byPath.get(kind.home));
    this.rows = new Int32Array(rowCount * ROW_SIZE);
    this.objects = new Int32Array(objectCount * OBJECT_SIZE);
    this.mentions = new Uint8Array(objectCount);
    this.isShared = new Uint8Array(objectCount);
    this.#holdsObjects = new Uint8Array(objectCount + 1 + rowCount);
  }

  /** Whether any of a holder's values is an object. */
  holdsObjects(holder: number): boolean {
    return this.#holdsObjects[holder + this.objectCount + 1] === 1;
  }

  /** `tags` has a bit for the tag of each of a holder's values. */
  noteTags(holder: number, tags: number): void {
    this.#holdsObjects[holder + this.objectCount + 1] = (tags >> T.OBJECT) & 1;
  }

  column(row: number, column: number): number {
    return this.rows[row * ROW_SIZE + column]!;
  }

  kindOf(row: number): R.Kind {
    return this.kinds[this.rows[row * ROW_SIZE + KIND]!]!;
  }

  /** `''` is the name that a placed node's scene gives it. */
  nameOf(row: number): string {
    const stem = this.rows[row * ROW_SIZE + STEM]!;
    const number = this.rows[row * ROW_SIZE + NAME_NUMBER]!;
    const text = stem < 0 ? '' : this.records.strings[stem]!;
    return number < 0 ? text : text + number;
  }

  placedIdOf(row: number): string | undefined {
    if (this.kindOf(row).home === '') return undefined;
    const placed = this.column(row, PLACED);
    return placed < 0 ? this.records.strings[~placed] : this.homeTables[this.column(row, KIND)]!.ids[placed];
  }

  isPooled(row: number): boolean {
    return row > 0 && this.column(row, PARENT) < 0 && this.column(row, GAP) > 0;
  }

  /** The link of a `held` row. */
  linkOf(row: number): number {
    return R.positionOf(this.records.references[this.column(row, FIRST_REFERENCE)]!);
  }

  shapeOf(object: number): number {
    return this.objects[object * OBJECT_SIZE + SHAPE]!;
  }

  detailOf(object: number): number {
    return this.objects[object * OBJECT_SIZE + DETAIL]!;
  }

  /** The position of the entries among the loose values, or `looseCount` if there are none. Their starts come next. */
  get entriesAt(): number {
    const cursor = this.open(LOOSE_HOLDER);
    let at = 0;
    while (
      at < this.looseCount &&
      !(cursor.next() === T.OBJECT && at > 0 && this.shapeOf(cursor.target) === R.PLAIN)
    )
      at++;
    return at;
  }

  /** The layout of a holder that is a record. */
  layoutOf(holder: number): R.Layout | null {
    if (holder >= 0) return this.kindOf(holder).layout;
    const object = holderOfObject(holder);
    return object >= 0 && this.shapeOf(object) === R.INSTANCE
      ? this.records.layouts[this.detailOf(object)]!
      : null;
  }

  /** How many values an object has, unless it is an instance. */
  lengthOf(object: number): number {
    const shape = this.shapeOf(object);
    if (shape <= R.BARE) return this.keyLists[this.detailOf(object)]!.length;
    return shape === R.TYPED ? 0 : shape === R.CODED ? 1 : this.detailOf(object);
  }

  /** Puts a cursor at the values of a holder. */
  open(holder: number, cursor: Cursor = new Cursor(this.records)): Cursor {
    if (holder >= 0) cursor.seek(this.rows, holder * ROW_SIZE);
    else if (holder === LOOSE_HOLDER) cursor.seek(this.loose, 0);
    else cursor.seek(this.objects, holderOfObject(holder) * OBJECT_SIZE);
    return cursor;
  }

  /** Reads each value of a holder that is not omitted with `cursor`, and tells `visit` its tag and position. */
  eachValue(holder: number, cursor: Cursor, visit: (tag: number, position: number) => void): void {
    const layout = this.layoutOf(holder);
    this.open(holder, cursor);
    if (layout) {
      const record = cursor.openRecord(layout.fields.length);
      for (let position = 0; position < layout.fields.length + R.RECORD_TAIL; position++) {
        const tag = cursor.field(record, position);
        if (tag !== T.OMITTED) visit(tag, position);
      }
      return;
    }
    const count =
      holder >= 0
        ? Number(this.kindOf(holder).role === 'held')
        : holder === LOOSE_HOLDER
          ? this.looseCount
          : this.lengthOf(holderOfObject(holder));
    for (let position = 0; position < count; position++) visit(cursor.next(), position);
    if (this.besides.size > 0)
      this.eachBesides(holderOfObject(holder), cursor, () => visit(cursor.next(), count));
  }

  /** Puts `cursor` at each plain object that has what a math value or typed array holds besides its numbers. */
  eachBesides(object: number, cursor: Cursor, visit: () => void): void {
    for (const start of this.besides.get(object) ?? []) {
      cursor.seek(start, 0);
      visit();
    }
  }

  /** The same for all holders: the loose values, the rows, and the objects. */
  everyValue(visit: (cursor: Cursor, tag: number, holder: number, position: number) => void): void {
    const cursor = new Cursor(this.records);
    const read = (holder: number): void =>
      this.eachValue(holder, cursor, (tag, position) => visit(cursor, tag, holder, position));
    read(LOOSE_HOLDER);
    for (let row = 0; row < this.rowCount; row++) read(row);
    for (let object = 0; object < this.objectCount; object++) read(holderOfObject(object));
  }
}
