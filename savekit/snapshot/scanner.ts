import { validName } from '../../base/tree-terms.ts';
import * as C from './codes.ts';
import { codecOrder } from './codec-order.ts';
import { Cursor, FIRST_OBJECT, FIRST_REFERENCE, START } from './cursor.ts';
import { corrupt } from './damage.ts';
import { spreadOverInstances } from './destroyed-by-scene.ts';
import { isFirstSight } from './first-sight.ts';
import { listSize, mapSize, SLOT } from './heap-sizes.ts';
import { MAX_ID } from './id-set.ts';
import { SIZE_OF_TAG } from './math-kinds.ts';
import { MemoryBudget } from './memory-budget.ts';
import { NextPlaced } from './next-placed.ts';
import { Places } from './places.ts';
import * as I from './records-index.ts';
import * as R from './records.ts';
import * as T from './tags.ts';
import { TYPED_ARRAYS } from './typed-arrays.ts';

const MAX_NAME_NUMBER = 99_999_999;
/** What a string has been found fit for. */
const STEM = 1;
const DIGITS = 2;
/** By `how`: a bit for each tag that an identity's first value can have. */
const IDENTITY_TAGS = [
  1 << T.NUMBER,
  1 << T.STRING,
  (1 << T.REFERENCE) | (1 << T.OBJECT),
  1 << T.REFERENCE,
  1 << T.NUMBER,
  1 << T.STRING,
  1 << T.BOOLEAN,
  (1 << T.BOOLEAN) | (1 << T.STRING),
  1 << T.OBJECT,
];
/** Bytes of memory, for each kind, and for each entry that becomes an object of the index. */
const KIND_SIZE = 64;
const NOTE_SIZE = 160;

/** The one pass that checks records, and makes their index. After it no read can go wrong. */
export class Scanner extends Cursor {
  readonly index: I.RecordsIndex;
  readonly #next = new NextPlaced();
  /** By kind. */
  readonly #tables: (R.SceneTable | undefined)[];
  readonly #tags: (Int32Array | undefined)[];
  readonly #stems: Int32Array;
  readonly #numbers: Int32Array;
  /** For each table, where its kinds start among the index's. */
  readonly #firstKinds = new Map<R.SceneTable, number>();
  readonly #identities: number[] = [];
  /** The objects that stand for a dictionary, or for kept fields. */
  readonly #tails: number[] = [];
  readonly #budget: MemoryBudget;
  /** By string. Many rows and values can name one long string. */
  readonly #fitness: Uint8Array;
  readonly #usedArrays = new Set<number>();
  /** Of all names together. A few bytes can stand for a long one. */
  #nameLength = 0;
  #row = 0;
  #object = 0;
  #lastId = -1;
  #lastParent = -1;
  #lastOwner = -1;
  #lastEntry = -1;

  constructor(records: R.Records, budget: MemoryBudget = new MemoryBudget()) {
    super(records);
    const { tables, bytes, rowCount, objectCount } = records;
    need(objectCount * 2 <= bytes.length && rowCount <= bytes.length * 128, 'its counts are wrong.');
    budget.charge(
      tables.reduce((count, table) => count + table.kinds.length, records.kinds.length) * KIND_SIZE,
      (rowCount * I.ROW_SIZE + objectCount * I.OBJECT_SIZE) * 4,
    );
    this.#budget = budget;
    this.#fitness = new Uint8Array(records.strings.length);
    const { kinds } = (this.index = new I.RecordsIndex(records));
    const byPath = new Map(tables.map((table) => [table.path, table]));
    this.#tables = kinds.map((kind) => byPath.get(kind.scene));
    this.#tags = kinds.map(() => undefined);
    this.#stems = new Int32Array(kinds.length).fill(-1);
    this.#numbers = new Int32Array(kinds.length).fill(-1);
    let first = records.kinds.length;
    for (const table of tables) {
      this.#firstKinds.set(table, first);
      first += table.kinds.length;
    }
  }

  /** Reads about `size` more bytes. Returns how far it is, from 0 to 1. */
  scan(size = Infinity): number {
    const { bytes } = this;
    for (const end = Math.min(this.at + size, bytes.length); this.at < end;) {
      const head = bytes[this.at++]!;
      if (head < C.AS_PLACED) this.#readRow(head);
      else if (head >= C.OBJECT_ENTRY) this.#readObject(head - C.OBJECT_ENTRY);
      else if (head === C.AS_PLACED)
        for (let count = bytes[this.at++]!; count > 0; count--) this.#addPredicted();
      else this.#readNote(head);
    }
    return this.at >= bytes.length ? 1 : this.at / bytes.length;
  }

  /** Reads the rest, and checks what only the whole can show. */
  finish(): I.RecordsIndex {
    const { index, records } = this;
    this.scan();
    need(this.at === this.bytes.length, 'it is cut short.');
    need(this.#row === index.rowCount && this.#object === index.objectCount, 'its counts are wrong.');
    need(this.nextObject <= index.objectCount && this.nextReference === records.references.length);
    for (const target of records.references)
      need(R.isPath(target) ? R.positionOf(target) < records.strings.length : target < index.rowCount);
    for (const object of this.#tails)
      need(index.shapeOf(object) === R.PLAIN, 'a dictionary is not a plain object.');
    for (const object of index.besides.keys())
      need([R.TYPED, R.SHARED_MATH].includes(index.shapeOf(object)), "an object's identity is wrong.");
    for (const array of records.arrays)
      if ('outer' in array) need(this.#isView(array), 'a typed array is wrong.');
    this.#budget.charge(this.#nameLength);
    if (index.destroyedByScene.size > 0) {
      this.#budget.charge(index.rowCount * NOTE_SIZE);
      spreadOverInstances(index);
    }
    index.identities = Int32Array.from(this.#identities);
    if (index.shapes & (1 << R.CODED)) {
      codecOrder(
        index,
        (object) => {
          throw corrupt(`${new Places(index, '').ofObject(object)} contains itself.`);
        },
        this.#budget,
      );
    }
    return index;
  }

  #readRow(head: number): void {
    const { kinds, homeTables, rows } = this.index;
    const row = this.#row;
    const kind = this.#below(kinds.length);
    const where = head & C.PARENT_BITS;
    const parent =
      where === C.SAME_PARENT
        ? this.#lastParent
        : where === C.NO_PARENT
          ? -1
          : row - (where === C.FAR_PARENT ? this.uint() : 1);
    const id = this.#lastId + (head & C.HAS_ID ? this.int() : 1);
    const step = head & C.HAS_OWNER ? this.int() : 0;
    const owner = !(head & C.HAS_OWNER) ? this.#lastOwner : step === 0 ? -1 : row - step;
    const gap = head & C.HAS_GAP ? this.uint() : 0;
    const { home, role, layout } = kinds[kind]!;
    need(
      parent < row && parent >= -1 && gap >= 0 && owner >= -1 && owner < this.index.rowCount,
      'a node does not fit into the tree.',
    );
    const at = this.#addRow(kind, id, parent, gap);
    if (head & C.HAS_NAME) this.#readName(kind, at);
    need(home !== '' || rows[at + I.STEM]! >= 0, 'a node has no name.');
    if (home !== '') this.#readPlaced(at, owner, homeTables[kind]);
    if (this.#tables[kind]) this.#next.noteInstance(row, this.#tables[kind]);
    this.#mark(rows, at);
    if (layout) this.#record(row, (this.#tags[kind] ??= this.#tagsOf(layout)));
    else if (role === 'held')
      need(this.#skip() === T.REFERENCE && R.isLink(this.records.references[this.nextReference - 1]!));
  }

  #addRow(kind: number, id: number, parent: number, gap: number): number {
    const { rows } = this.index;
    const at = this.#row++ * I.ROW_SIZE;
    need(at < rows.length && id >= 0 && id <= MAX_ID, 'its counts are wrong.');
    rows[at + I.ID] = this.#lastId = id;
    rows[at + I.PARENT] = this.#lastParent = parent;
    if (parent < 0 && at > 0) this.index.hasFurtherTops = true;
    rows[at + I.KIND] = kind;
    rows[at + I.GAP] = gap;
    rows[at + I.STEM] = rows[at + I.NAME_NUMBER] = rows[at + I.OWNER] = -1;
    return at;
  }

  #readName(kind: number, at: number): void {
    const { rows, records } = this.index;
    const code = this.uint();
    if (code & 1) {
      if (this.#isNew(code >>> 1, STEM)) {
        const text = records.strings[code >>> 1]!;
        need(validName(text) === text, "a node's name has a forbidden character.");
      }
      this.#stems[kind] = code >>> 1;
      this.#numbers[kind] = this.uint() - 1;
    } else this.#numbers[kind]! += (code >>> 2) ^ -((code >>> 1) & 1);
    const stem = (rows[at + I.STEM] = this.#stems[kind]!);
    const number = (rows[at + I.NAME_NUMBER] = this.#numbers[kind]!);
    need(
      stem >= 0 && number <= MAX_NAME_NUMBER && (number >= 0 || records.strings[stem] !== ''),
      'a node has no name.',
    );
    this.#nameLength += records.strings[stem]!.length;
  }

  #readPlaced(at: number, owner: number, table: R.SceneTable | undefined): void {
    const code = this.uint();
    const placed = code & 1 ? ~(code >>> 1) : this.#lastEntry + ((code >>> 2) ^ -((code >>> 1) & 1));
    need(code & 1 ? ~placed < this.records.strings.length : placed >= 0 && placed < (table?.ids.length ?? 0));
    // The writer has asked for a prediction too, which passes over the instances that are done.
    this.#next.predict();
    this.#notePlaced(at, owner, placed, table);
  }

  #notePlaced(at: number, owner: number, placed: number, table: R.SceneTable | undefined): void {
    this.index.rows[at + I.OWNER] = this.#lastOwner = owner;
    this.index.rows[at + I.PLACED] = placed;
    if (placed >= 0) this.#next.notePlaced(this.#row - 1, owner, (this.#lastEntry = placed), table!);
  }

  #addPredicted(): void {
    const next = this.#next;
    need(next.predict(), 'it counts more placed nodes than its scenes have.');
    const { entry, owner, parent } = next;
    const table = next.table!;
    const kind = this.#firstKinds.get(table)! + table.kindIndexes[entry]!;
    const { layout, role } = this.index.kinds[kind]!;
    need(this.index.homeTables[kind] === table && role !== 'held', 'the table of a scene is wrong.');
    const at = this.#addRow(kind, this.#lastId + 1, parent, table.gaps[entry]!);
    this.index.rows[at + START] = -1;
    this.#notePlaced(at, owner, entry, table);
    if (layout) this.#tags[kind] ??= this.#tagsOf(layout);
    if (layout) this.index.fieldCount += layout.fields.length;
    if (this.#tables[kind]) next.noteInstance(this.#row - 1, this.#tables[kind]);
  }

  #readObject(shape: number): void {
    const { index, records } = this;
    const object = this.#object++;
    const at = object * I.OBJECT_SIZE;
    const detail = this.uint();
    need(object < index.objectCount && shape <= R.CODED && detail >= 0, 'an object is of no known type.');
    // A moved value can get its entry without a mention that takes its number.
    if (object >= this.nextObject) this.nextObject = object + 1;
    if (shape <= R.BARE && detail === index.keyLists.length) index.keyLists.push(this.#texts());
    const table =
      shape <= R.BARE
        ? index.keyLists
        : shape === R.INSTANCE
          ? records.layouts
          : shape === R.TYPED
            ? records.arrays
            : records.codecs;
    need(
      detail <
        ((shape >= R.MAP && shape <= R.DATE) || shape === R.SHARED_MATH ? this.bytes.length : table.length),
    );
    if (shape === R.TYPED) need(isFirstSight(this.#usedArrays, detail), 'a typed array is wrong.');
    index.objects[at + I.SHAPE] = shape;
    index.objects[at + I.DETAIL] = detail;
    index.shapes |= 1 << shape;
    this.#mark(index.objects, at);
    const holder = I.holderOfObject(object);
    if (shape === R.INSTANCE) return this.#record(holder, this.#tagsOf(records.layouts[detail]!));
    const tags = this.#values(holder, index.lengthOf(object));
    const isSound =
      shape === R.DATE
        ? detail === 1 && tags === 1 << T.NUMBER
        : shape === R.SHARED_MATH
          ? detail === 1 && tags >>> T.MATH !== 0
          : shape !== R.MAP || detail % 2 === 0;
    need(isSound, 'an object is not a value that a save can hold.');
  }

  #readNote(head: number): void {
    const { index } = this;
    this.#budget.charge(NOTE_SIZE);
    if (head === C.LOOSE) {
      index.looseCount = this.#below(this.bytes.length);
      this.#mark(index.loose, 0);
      this.#values(I.LOOSE_HOLDER, index.looseCount);
    } else if (head === C.IDENTITY) {
      const subject = this.#below(index.objectCount);
      const how = this.#below(IDENTITY_TAGS.length);
      this.#identities.push(this.at, this.nextObject, this.nextReference, subject, how);
      const tag = this.#skip();
      if (how === R.BESIDES) this.#noteBesides(subject);
      else if (tag === T.OBJECT) index.mentions[this.target]!--;
      const isSound =
        (IDENTITY_TAGS[how]! & (1 << tag)) !== 0 && this.#skip() === (R.hasField(how) ? T.STRING : T.NIL);
      need(isSound, "an object's identity is wrong.");
    } else if (head === C.DESTROYED) {
      const row = this.#below(this.#row);
      const isExact = this.uint() === 1;
      index.destroyed.set(row, { isExact, ids: this.#texts() });
    } else if (head === C.TRACE) {
      const [row, left, steps, rolls] = [this.#below(this.#row), this.#texts(), this.#texts(), this.#texts()];
      this.#budget.charge(NOTE_SIZE + mapSize(left.length + steps.length));
      index.traces.set(row, {
        left: new Set(left),
        rolls: new Map(steps.map((key, i) => [key, rolls[i] ?? ''])),
      });
    } else if (head === C.DESTROYED_BY_SCENE) {
      const { listedScenes } = this.records;
      index.destroyedByScene.set(listedScenes[this.#below(listedScenes.length)]!, this.#texts());
    } else {
      need(head === C.ORIGIN, 'it has an entry of no known type.');
      this.#readOrigin(this.#below(this.#row));
    }
  }

  /** For the identity whose first value has just been read. */
  #noteBesides(subject: number): void {
    const { besides } = this.index;
    const start = this.#identities.slice(-I.IDENTITY_SIZE);
    this.#budget.charge(NOTE_SIZE);
    this.#tails.push(this.target);
    if (!besides.get(subject)?.push(start)) besides.set(subject, [start]);
  }

  #readOrigin(row: number): void {
    const { index } = this;
    if (index.origins.length === 0) {
      this.#budget.charge(index.rowCount * SLOT);
      index.origins = Array<undefined>(index.rowCount).fill(undefined);
    }
    index.origins[row] = {
      birth: this.#below(2 ** 30) || 1,
      arrival: R.ARRIVALS[this.#below(R.ARRIVALS.length)]!,
      maker: this.#below(index.rowCount + 1) - 1,
      name: this.#text(),
      nthOfName: this.#below(MAX_ID + 1),
      nthOfClass: this.#below(MAX_ID + 1),
    };
    const owner = this.#below(index.rowCount + 1) - 1;
    if (owner >= 0 && index.kindOf(row).home !== '') index.rows[row * I.ROW_SIZE + I.OWNER] = owner;
  }

  #mark(columns: Int32Array, at: number): void {
    columns[at + START] = this.at;
    columns[at + FIRST_OBJECT] = this.nextObject;
    columns[at + FIRST_REFERENCE] = this.nextReference;
  }

  #tagsOf(layout: R.Layout): Int32Array {
    let tags = this.index.fieldTags.get(layout);
    if (!tags) {
      this.#budget.charge(NOTE_SIZE, layout.fields.length * 4);
      this.index.fieldTags.set(layout, (tags = new Int32Array(layout.fields.length + R.RECORD_TAIL)));
    }
    return tags;
  }

  #record(holder: number, tags: Int32Array): void {
    const { bytes } = this;
    const fieldCount = tags.length - R.RECORD_TAIL;
    const start = this.openRecord(fieldCount);
    let all = 0;
    for (let at = start, end = this.at; at < end; at++) {
      for (let bits = bytes[at]! | 0; bits !== 0; bits &= bits - 1) {
        const position = ((at - start) << 3) + 31 - Math.clz32(bits & -bits);
        const tag = this.#skip(tags);
        if (position >= fieldCount) {
          need(position < tags.length && tag === T.OBJECT, 'a dictionary is not a plain object.');
          this.#budget.charge(SLOT * 2);
          this.#tails.push(this.target);
        }
        tags[position]! |= 1 << tag;
        all |= 1 << tag;
      }
    }
    this.index.fieldCount += fieldCount;
    this.index.noteTags(holder, all);
  }

  /** Returns a bit for each of their tags. */
  #values(holder: number, count: number): number {
    let tags = 0;
    for (let i = 0; i < count; i++) tags |= 1 << this.#skip();
    need(!(tags & (1 << T.OMITTED)), 'a value is missing.');
    this.index.itemCount += count;
    this.index.noteTags(holder, tags);
    return tags;
  }

  /** Checks a value without making it, and returns its tag. */
  #skip(fieldTags: Int32Array | null = null): number {
    const { records } = this;
    const code = this.bytes[this.at++];
    if (code === undefined) throw corrupt('it is cut short.');
    if (code >= C.SMALL_NUMBER) {
      if (code < C.EARLY_STRING) return T.NUMBER;
      need(code - C.EARLY_STRING < records.strings.length);
      return T.STRING;
    }
    if (code >= C.NUMBER) {
      const tag = code < C.VECTOR3 ? T.NUMBER : this.mathTag(code);
      const count = code < C.VECTOR3 ? 1 : SIZE_OF_TAG[tag]!;
      need(count > 0, 'a value is of no type.');
      if ((code & 3) === C.DOUBLES) this.at += count * 8;
      else if ((code & 3) === C.SINGLES) this.at += count * 4;
      else for (let i = 0; i < count; i++) this.uint();
      return tag;
    }
    switch (code) {
      case C.NEXT_OBJECT:
        this.target = this.nextObject++;
        return this.#mention();
      case C.NEXT_REFERENCE:
        this.nextReference++;
        return T.REFERENCE;
      case C.OBJECT:
      case C.MOVED:
        this.target = code === C.OBJECT ? this.uint() : this.takeMoved();
        need(this.target >>> 0 < records.objectCount);
        this.index.isShared[this.target] = 1;
        return this.#mention();
      case C.STRING:
        this.#text();
        return T.STRING;
      case C.BIGINT: {
        const string = this.uint();
        if (this.#isNew(string, DIGITS))
          need(/^-?\d+$/.test(records.strings[string]!), 'a bigint is not a whole number.');
        return T.BIGINT;
      }
      case C.METHOD: {
        const { methods } = this.index;
        const name = this.#text();
        if (!methods.has(fieldTags)) methods.set(fieldTags, new Set());
        if (isFirstSight(methods.get(fieldTags)!, name)) this.#budget.charge(NOTE_SIZE);
        return T.METHOD;
      }
      case C.ASSET:
        this.#below(records.assets.length);
        return T.ASSET;
      default:
        need(code <= C.TRUE, 'a value is of no type.');
        return code >= C.FALSE
          ? T.BOOLEAN
          : code >= C.UNDEFINED
            ? T.NIL
            : code === C.ABSENT
              ? T.ABSENT
              : T.OMITTED;
    }
  }

  #mention(): number {
    const { mentions } = this.index;
    // One more than is needed, as an identity takes its own back.
    if (mentions[this.target]! < 3) mentions[this.target]!++;
    return T.OBJECT;
  }

  /** Whether a string has yet to be checked for a use. */
  #isNew(string: number, use: number): boolean {
    const fitness = this.#fitness[string];
    need(fitness !== undefined);
    this.#fitness[string] = fitness! | use;
    return !(fitness! & use);
  }

  #below(limit: number): number {
    const value = this.uint();
    need(value >= 0 && value < limit);
    return value;
  }

  #text(): string {
    return this.records.strings[this.#below(this.records.strings.length)]!;
  }

  #texts(): string[] {
    const length = this.#below(this.bytes.length - this.at + 1);
    this.#budget.charge(listSize(length));
    return Array.from({ length }, () => this.#text());
  }

  #isView({ type, outer, byteOffset, length }: R.View): boolean {
    const itemSize = TYPED_ARRAYS[type]?.BYTES_PER_ELEMENT ?? NaN;
    const whole = this.index.shapeOf(outer) === R.TYPED && this.records.arrays[this.index.detailOf(outer)];
    const isAligned =
      byteOffset >= 0 && byteOffset % itemSize === 0 && length >= 0 && Number.isInteger(length);
    return isAligned && !!whole && !('outer' in whole) && byteOffset + length * itemSize <= whole.byteLength;
  }
}

function need(isSound: boolean, problem = 'a value refers to something that is not there.'): void {
  if (!isSound) throw corrupt(problem);
}

const indexes = new WeakMap<R.Records, I.RecordsIndex>();

/** Leaves the index that a reader has made for the load that follows. */
export function keepIndex(index: I.RecordsIndex): void {
  indexes.set(index.records, index);
}

export function keptIndexOf(records: R.Records): I.RecordsIndex | undefined {
  return indexes.get(records);
}

/** Throws `corrupt` for records that are not sound. An index is larger than its records, so none is kept. */
export function indexOf(records: R.Records): I.RecordsIndex {
  return keptIndexOf(records) ?? new Scanner(records).finish();
}
