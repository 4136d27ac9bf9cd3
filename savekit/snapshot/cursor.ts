import { ByteInput } from './bytes.ts';
import * as C from './codes.ts';
import { MAX_MATH_SIZE, QUATERNION, SIZE_OF_TAG, VECTOR3 } from './math-kinds.ts';
import { RECORD_TAIL, type Records } from './records.ts';
import * as T from './tags.ts';

const CONSTANTS = [undefined, undefined, undefined, null, false, true];
const TAGS_OF_CONSTANTS = [T.OMITTED, T.ABSENT, T.NIL, T.NIL, T.BOOLEAN, T.BOOLEAN];

/** Where values start, in the bytes and among the objects and references. It is the first three columns of a row or object. */
export const START = 0;
export const FIRST_OBJECT = 1;
export const FIRST_REFERENCE = 2;

const movedByRecords = new WeakMap<Records, Map<number, number>>();

/** Reads values one after another. It trusts the bytes, so it is for records that have been indexed. */
export class Cursor extends ByteInput {
  readonly records: Records;
  /** What `next` has read: a primitive, an asset's path or a method's name. */
  value: unknown = undefined;
  /** An object's number, or a reference. */
  target = 0;
  /** The numbers of a math value. */
  readonly numbers: Float64Array = new Float64Array(MAX_MATH_SIZE);
  protected nextObject = 0;
  protected nextReference = 0;
  readonly #view: DataView;

  constructor(records: Records) {
    const { bytes } = records;
    super(bytes);
    this.records = records;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Goes to the values of the entry whose columns start at `at`. */
  seek(columns: ArrayLike<number>, at: number): void {
    this.at = columns[at + START]!;
    this.nextObject = columns[at + FIRST_OBJECT]!;
    this.nextReference = columns[at + FIRST_REFERENCE]!;
  }

  /** At the start of a record: returns what `has` needs, and goes on to its first value. */
  openRecord(fieldCount: number): number {
    const record = this.at;
    if (record >= 0) this.at += (fieldCount + RECORD_TAIL + 7) >> 3;
    return record;
  }

  /** Whether a record has a value for a field. A row that is as its scene placed it has none. */
  has(record: number, position: number): boolean {
    return record >= 0 && (this.bytes[record + (position >> 3)]! & (1 << (position & 7))) !== 0;
  }

  /** Whether it has one for any of the eight fields from `position` on that have a bit in `mask`. */
  hasAny(record: number, position: number, mask: number): boolean {
    if (record < 0) return false;
    const at = record + (position >> 3);
    const isSplit = mask >> (8 - (position & 7)) !== 0;
    const bits = isSplit ? this.bytes[at]! | (this.bytes[at + 1]! << 8) : this.bytes[at]!;
    return ((bits >> (position & 7)) & mask) !== 0;
  }

  /** Reads a field, which must be the one after the last that was read. Returns its tag. */
  field(record: number, position: number): number {
    return this.has(record, position) ? this.next() : T.OMITTED;
  }

  /** Reads a value, and returns its tag. */
  next(): number {
    const code = this.bytes[this.at++]!;
    if (code >= C.EARLY_STRING) {
      this.value = this.records.strings[code - C.EARLY_STRING];
      return T.STRING;
    }
    if (code >= C.SMALL_NUMBER) {
      this.value = code - C.SMALL_NUMBER;
      return T.NUMBER;
    }
    if (code <= C.TRUE) {
      this.value = CONSTANTS[code];
      return TAGS_OF_CONSTANTS[code]!;
    }
    if (code >= C.VECTOR3) {
      const tag = this.mathTag(code);
      this.#numbers(code & 3, SIZE_OF_TAG[tag]!);
      return tag;
    }
    if (code < C.NUMBER) return this.#pointer(code);
    if (code === C.NUMBER + C.WHOLE) this.value = this.int();
    else {
      this.#numbers(code & 3, 1);
      this.value = this.numbers[0];
    }
    return T.NUMBER;
  }

  protected mathTag(code: number): number {
    return code < C.QUATERNION ? VECTOR3 : code < C.OTHER_MATH ? QUATERNION : this.bytes[this.at++]!;
  }

  /** Just after a `MOVED` code: passes over the rest of it, and returns its object, or else -1. */
  protected takeMoved(): number {
    const { moved } = this.records;
    let byPosition = movedByRecords.get(this.records);
    if (!byPosition) {
      movedByRecords.set(this.records, (byPosition = new Map()));
      for (let at = 0; at < moved.length; at += 3) byPosition.set(moved[at]!, at);
    }
    const at = byPosition.get(this.at - 1);
    if (at === undefined || !(moved[at + 1]! > 0)) return -1;
    this.at += moved[at + 1]! - 1;
    return moved[at + 2]!;
  }

  #pointer(code: number): number {
    const { records } = this;
    switch (code) {
      case C.NEXT_OBJECT:
        this.target = this.nextObject++;
        return T.OBJECT;
      case C.NEXT_REFERENCE:
        this.target = records.references[this.nextReference++]!;
        return T.REFERENCE;
      case C.STRING:
        this.value = records.strings[this.uint()];
        return T.STRING;
      case C.BIGINT:
        this.value = BigInt(records.strings[this.uint()]!);
        return T.BIGINT;
      case C.METHOD:
        this.value = records.strings[this.uint()];
        return T.METHOD;
      case C.ASSET:
        this.value = records.assets[this.uint()];
        return T.ASSET;
      default:
        this.target = code === C.OBJECT ? this.uint() : this.takeMoved();
        return T.OBJECT;
    }
  }

  #numbers(way: number, count: number): void {
    const { numbers, at } = this;
    const view = this.#view;
    if (way === C.DOUBLES) {
      for (let i = 0; i < count; i++) numbers[i] = view.getFloat64(at + i * 8, true);
      this.at += count * 8;
    } else if (way === C.SINGLES) {
      for (let i = 0; i < count; i++) numbers[i] = view.getFloat32(at + i * 4, true);
      this.at += count * 4;
    } else if (way === C.WHOLE) for (let i = 0; i < count; i++) numbers[i] = this.int();
    else for (let i = 0; i < count; i++) numbers[i] = this.int() / 1000;
  }
}
