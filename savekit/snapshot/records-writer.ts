import type { Trace } from '../../base/tree-terms.ts';
import * as C from './codes.ts';
import { isFirstSight } from './first-sight.ts';
import { entryOf, NextPlaced } from './next-placed.ts';
import { objectList } from './object-list.ts';
import * as R from './records.ts';
import { isSameKind, isSameList } from './same.ts';
import type { TypedArray } from './typed-arrays.ts';
import { Listing, ValueOutput } from './value-output.ts';

/** A name as rows hold it: `Wolf12` is `Wolf` and 12. Without a number that is -1. */
export interface SplitName {
  stem: string;
  number: number;
}

/** So that the difference of two, doubled twice, fits 32 bits. */
const MAX_DIGITS = 8;

/** `likelyStem` is used if it is right, so that equal stems are mostly one string, and quick to compare. */
export function splitName(name: string, into: SplitName, likelyStem: string = ''): SplitName {
  let start = name.length;
  while (start > 0 && name.length - start < MAX_DIGITS && (name.charCodeAt(start - 1) - 48) >>> 0 < 10)
    start--;
  while (start < name.length - 1 && name[start] === '0') start++;
  let number = start < name.length ? 0 : -1;
  for (let at = start; at < name.length; at++) number = number * 10 + name.charCodeAt(at) - 48;
  into.stem = likelyStem.length === start && name.startsWith(likelyStem) ? likelyStem : name.slice(0, start);
  into.number = number;
  return into;
}

/** What the writer keeps for each kind of row. */
export class KindSlot {
  readonly kind: R.Kind;
  readonly index: number;
  /** The tables of the scene that it is an instance of, and of the one that places it. */
  readonly table: R.SceneTable | undefined;
  readonly homeTable: R.SceneTable | undefined;
  /** The name of its last row. */
  stem: string | undefined = undefined;
  number = -1;
  /** The kind in `homeTable` that it is known to equal. */
  placedKind: R.Kind | undefined = undefined;

  constructor(kind: R.Kind, index: number, table?: R.SceneTable, homeTable?: R.SceneTable) {
    this.kind = kind;
    this.index = index;
    this.table = table;
    this.homeTable = homeTable;
  }
}

/** How many lists of keys with the same first key are remembered. */
const MAX_LIKE_KEY_LISTS = 8;

/**
 * Writes records, entry by entry. A row's parent comes before it, and siblings come in their order. The entries
 * of objects come in the order of their first mentions, anywhere between the rows.
 */
export class RecordsWriter extends ValueOutput {
  rowCount = 0;
  readonly layouts: Listing<R.Layout> = new Listing();
  readonly codecs: Listing<string> = new Listing();
  readonly arrays: (TypedArray | R.View)[] = objectList();
  readonly claims: number[] = [];
  immutables: R.Records['immutables'];
  readonly #tableOf: (scene: string) => R.SceneTable | undefined;
  readonly #tables = new Listing<R.SceneTable>();
  readonly #kinds = new Map<string, KindSlot>();
  readonly #kindLayouts = new Listing<R.Layout | null>();
  readonly #keyLists = new Map<string | undefined, { keys: readonly string[]; number: number }[]>();
  #keyListCount = 0;
  readonly #next = new NextPlaced();
  readonly #listedScenes = new Set<string>();
  #lastId = -1;
  #lastParent = -1;
  #lastOwner = -1;
  #lastEntry = -1;
  /** Where the open row starts if it is as predicted so far, or else -1. */
  #predictedAt = -1;
  /** Where its values start. */
  #valuesAt = 0;
  /** Where the last run of predicted rows ends. */
  #runEnd = -1;

  /** `tableOf` must give the same for a scene each time. */
  constructor(tableOf: (scene: string) => R.SceneTable | undefined, expectedSize = 0) {
    super(expectedSize);
    this.#tableOf = tableOf;
  }

  slotOf(kind: R.Kind): KindSlot {
    const { scene, home } = kind;
    const key = this.#keyOf(kind);
    let slot = this.#kinds.get(key);
    if (!slot)
      this.#kinds.set(
        key,
        (slot = new KindSlot(kind, this.#kinds.size, this.#table(scene), this.#table(home))),
      );
    return slot;
  }

  /**
   * Starts a row, and returns its number. Its record or link follows, and then `endRow`. `name` is null for the name that
   * a placed node's scene gives it. `owner` is another row, or -1. If it is not known yet, `origin` can name it.
   */
  startRow(
    slot: KindSlot,
    id: number,
    parent: number,
    gap: number,
    name: SplitName | null,
    owner = -1,
    placedId = '',
  ): number {
    const row = this.rowCount++;
    const start = this.at;
    const isPlaced = slot.kind.home !== '';
    let head =
      parent < 0
        ? C.NO_PARENT
        : parent === this.#lastParent
          ? C.SAME_PARENT
          : parent === row - 1
            ? C.CHILD_OF_LAST
            : C.FAR_PARENT;
    if (id !== this.#lastId + 1) head |= C.HAS_ID;
    if (isPlaced && owner !== this.#lastOwner) head |= C.HAS_OWNER;
    if (gap > 0) head |= C.HAS_GAP;
    if (name) head |= C.HAS_NAME;
    this.code(head);
    this.uint(slot.index);
    if ((head & C.PARENT_BITS) === C.FAR_PARENT) this.uint(row - parent);
    if (head & C.HAS_ID) this.int(id - this.#lastId);
    if (head & C.HAS_OWNER) this.int(owner < 0 ? 0 : row - owner);
    if (head & C.HAS_GAP) this.uint(gap);
    if (name) this.#name(slot, name);
    const isPredicted = isPlaced && this.#placed(slot, parent, gap, owner, placedId);
    this.#predictedAt = isPredicted && !(head & (C.HAS_ID | C.HAS_NAME)) ? start : -1;
    if (slot.table) this.#next.noteInstance(row, slot.table);
    this.#lastId = id;
    this.#lastParent = parent;
    this.#valuesAt = this.at;
    return row;
  }

  /** Starts the record of a row or an instance, and returns what `field` needs. */
  startRecord(fieldCount: number): number {
    const size = (fieldCount + R.RECORD_TAIL + 7) >> 3;
    this.reserve(size);
    const start = this.at;
    for (let i = 0; i < size; i++) this.bytes[start + i] = 0;
    this.#valuesAt = this.at += size;
    return start;
  }

  /** Says that the next value is that of this field. Fields come in their order, and those left out are omitted. */
  field(record: number, position: number): void {
    this.bytes[record + (position >> 3)]! |= 1 << (position & 7);
  }

  endRow(): void {
    const start = this.#predictedAt;
    if (start < 0 || this.at !== this.#valuesAt) return;
    this.at = start;
    if (start === this.#runEnd && this.bytes[start - 1]! < 255) this.bytes[start - 1]!++;
    else {
      this.code(C.AS_PLACED);
      this.bytes[this.at++] = 1;
      this.#runEnd = this.at;
    }
  }

  /** Starts the entry of the next object, unless it is plain. `detail` is for the shapes that have one, and else the count of values. */
  startObject(shape: number, detail: number): void {
    this.code(C.OBJECT_ENTRY + shape);
    this.uint(detail);
  }

  /** The same for a plain object. The writer keeps `keys`. */
  startPlain(shape: number, keys: readonly string[]): void {
    let like = this.#keyLists.get(keys[0]);
    for (const known of like ?? [])
      if (isSameList(known.keys, keys)) return this.startObject(shape, known.number);
    if (!like && this.#keyLists.size < 1_000_000) this.#keyLists.set(keys[0], (like = []));
    const number = this.#keyListCount++;
    if (like && like.unshift({ keys, number }) > MAX_LIKE_KEY_LISTS) like.pop();
    this.startObject(shape, number);
    this.#texts(keys);
  }

  /** Starts the values that no node holds. */
  startLoose(count: number): void {
    this.code(C.LOOSE);
    this.uint(count);
  }

  /** Says how a load knows an object that has been mentioned. Its two values follow. */
  startIdentity(object: number, how: number): void {
    this.code(C.IDENTITY);
    this.uint(object);
    this.uint(how);
  }

  /** For a row that has been written. An `owner` other than -1 replaces that of the row. */
  origin(
    row: number,
    { birth, arrival, maker, name, nthOfName, nthOfClass }: R.SavedOrigin,
    owner = -1,
  ): void {
    this.code(C.ORIGIN);
    this.uint(row);
    this.uint(birth);
    this.uint(R.ARRIVALS.indexOf(arrival));
    this.uint(maker + 1);
    this.uint(this.positionOf(name));
    this.uint(nthOfName);
    this.uint(nthOfClass);
    this.uint(owner + 1);
  }

  /** For the row of an instance, which has been written. */
  destroyed(row: number, destroyed: R.Destroyed): void {
    if (destroyed.byScene) return this.destroyedByScene(destroyed.byScene.scene, destroyed.byScene.ids);
    this.code(C.DESTROYED);
    this.uint(row);
    this.uint(Number(destroyed.isExact));
    this.#texts(destroyed.ids);
  }

  trace(row: number, { left, rolls }: Trace): void {
    this.code(C.TRACE);
    this.uint(row);
    for (const texts of [left, rolls.keys(), rolls.values()]) this.#texts([...texts]);
  }

  /** Version 1's list, for all instances of a scene that have none of their own. The first one counts. */
  destroyedByScene(scene: string, ids: readonly string[]): void {
    if (!isFirstSight(this.#listedScenes, scene)) return;
    this.code(C.DESTROYED_BY_SCENE);
    this.uint(this.#listedScenes.size - 1);
    this.#texts(ids);
  }

  /** `compact` gives up the spare room, for records that are kept. */
  build(compact = false): R.Records {
    return R.recordsOf({
      kinds: Array.from(this.#kinds.values(), (slot) => slot.kind),
      layouts: this.layouts.items,
      tables: this.#tables.items,
      strings: this.strings,
      assets: this.assets.items,
      codecs: this.codecs.items,
      listedScenes: [...this.#listedScenes],
      arrays: this.arrays,
      references: Int32Array.from(this.references),
      moved: Int32Array.from(this.moved),
      claims: this.claims,
      immutables: this.immutables,
      bytes: compact ? this.bytes.slice(0, this.at) : this.bytes.subarray(0, this.at),
      rowCount: this.rowCount,
      objectCount: this.objectCount,
    });
  }

  #table(scene: string): R.SceneTable | undefined {
    const table = scene === '' ? undefined : this.#tableOf(scene);
    if (table) this.#tables.positionOf(table);
    return table;
  }

  #texts(texts: readonly string[]): void {
    this.reserve(texts.length * 5);
    this.uint(texts.length);
    for (const text of texts) this.uint(this.positionOf(text));
  }

  /** Nodes of a kind mostly have one stem, and numbers that are close. */
  #name(slot: KindSlot, { stem, number }: SplitName): void {
    const step = number - slot.number;
    if (stem === slot.stem) this.uint(((step << 1) ^ (step >> 31)) << 1);
    else {
      this.uint(this.positionOf(stem) * 2 + 1);
      this.uint(number + 1);
    }
    slot.stem = stem;
    slot.number = number;
  }

  /** Writes which placed node a row is, and returns whether all about it is as predicted. */
  #placed(slot: KindSlot, parent: number, gap: number, owner: number, id: string): boolean {
    const next = this.#next;
    const table = slot.homeTable;
    const isNext =
      next.predict() && next.table === table && next.owner === owner && table!.ids[next.entry] === id;
    const entry = isNext ? next.entry : table ? entryOf(table, id) : -1;
    const step = entry - this.#lastEntry;
    this.uint(entry < 0 ? this.positionOf(id) * 2 + 1 : ((step << 1) ^ (step >> 31)) << 1);
    this.#lastOwner = owner;
    if (entry < 0) return false;
    this.#lastEntry = entry;
    const isPredicted = isNext && next.parent === parent && table!.gaps[entry] === gap;
    next.notePlaced(this.rowCount - 1, owner, entry, table!);
    return isPredicted && this.#isOfKind(slot, table!.kinds[table!.kindIndexes[entry]!]!);
  }

  /** It makes no slot, as `kinds` must list only those that have a row. */
  #isOfKind(slot: KindSlot, kind: R.Kind): boolean {
    if (slot.placedKind !== kind && isSameKind(slot.kind, kind)) slot.placedKind = kind;
    return slot.placedKind === kind;
  }

  #keyOf({ role, layout, type, scene, home, groups, late }: R.Kind): string {
    return JSON.stringify([role, this.#kindLayouts.positionOf(layout), type, scene, home, groups, late]);
  }
}
