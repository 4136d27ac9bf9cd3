import * as C from '../../snapshot/cells.ts';
import { QUATERNION, SIZE_OF_TAG, VECTOR3 } from '../../snapshot/math-kinds.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { dataViewOf } from '../byte-views.ts';
import { ByteReader, ByteWriter, MAX_VARINT_SIZE } from './bytes.ts';

/**
 * Each cell that is not omitted is one code: how many omitted cells come before it in the top three
 * bits, and an operation in the low five. Its payload goes into the stream for payloads of that sort,
 * since like things side by side compress best.
 */
const OPERATION_BITS = 5;
const OPERATION_MASK = 31;
/** In place of the count: the real one follows the code. */
const LONG_RUN = 7;

/** Operations 1 to 9 are those tags, with the payload in `integers`. `FLOAT` is the exception. */
const NEXT_OBJECT = C.FLOAT;
/** Plus the payload, 1 to 5. */
const CONSTANT = 9;
/** Each of these is followed by its other three ways of writing the numbers. */
const NUMBER = 16;
const VECTOR = 20;
const TURN = 24;
/** The tag follows the code. */
const OTHER_MATH = 28;

const DOUBLES = 0;
const WHOLE = 1;
const THOUSANDTHS = 2;
const SINGLES = 3;

/** The shortest way that gives the numbers back exactly. */
function wayOf(floats: Float64Array, from: number, to: number): number {
  let isWhole = true;
  for (let at = from; at < to; at++) {
    const value = floats[at]!;
    if ((value | 0) === value && (value !== 0 || 1 / value > 0)) continue;
    isWhole = false;
    // Most numbers that have no shorter way show it without a division.
    if (Math.fround(value) !== value && Math.abs(value * 1000 - Math.floor(value * 1000 + 0.5)) > 1e-4)
      return DOUBLES;
  }
  if (isWhole) return WHOLE;
  let areThousandths = true;
  let areSingles = true;
  for (let at = from; at < to; at++) {
    const value = floats[at]!;
    areThousandths &&= Object.is((Math.round(value * 1000) | 0) / 1000, value);
    areSingles &&= Math.fround(value) === value;
  }
  return areThousandths ? THOUSANDTHS : areSingles ? SINGLES : DOUBLES;
}

export class CellWriter {
  readonly codes: ByteWriter = new ByteWriter();
  readonly integers: ByteWriter = new ByteWriter();
  readonly shortNumbers: ByteWriter = new ByteWriter();
  readonly longNumbers: ByteWriter = new ByteWriter();
  floatCount = 0;
  readonly #cells: Int32Array;
  readonly #floats: Float64Array;
  #omitted = 0;
  #nextObject = 0;

  constructor(cells: Int32Array, floats: Float64Array) {
    this.#cells = cells;
    this.#floats = floats;
  }

  /** Makes room for the codes and integers of that many cells. */
  reserve(count: number): void {
    this.codes.reserve(count * 2 + MAX_VARINT_SIZE);
    this.integers.reserve(count * 4);
  }

  write(from: number, to: number): void {
    const cells = this.#cells;
    const { codes, integers } = this;
    let omitted = this.#omitted;
    for (let at = from; at < to; at++) {
      const cell = cells[at]!;
      if (cell === C.OMITTED) {
        omitted++;
        continue;
      }
      const tag = cell & C.TAG_MASK;
      const payload = cell >> C.TAG_BITS;
      let operation = tag;
      if (tag === C.INTEGER) integers.int(payload);
      else if (tag === C.CONSTANT) operation = CONSTANT + payload;
      else if (tag === C.FLOAT) operation = NUMBER + this.#numbers(payload, 1);
      else if (tag >= C.MATH)
        operation =
          (tag === VECTOR3 ? VECTOR : tag === QUATERNION ? TURN : OTHER_MATH) +
          this.#numbers(payload, SIZE_OF_TAG[tag]!);
      else if (tag !== C.OBJECT) integers.uint(payload);
      else {
        if (payload === this.#nextObject) operation = NEXT_OBJECT;
        else integers.int(payload - this.#nextObject);
        this.#nextObject = payload + 1;
      }
      codes.byte((Math.min(omitted, LONG_RUN) << OPERATION_BITS) | operation);
      if (omitted >= LONG_RUN) codes.uint(omitted);
      if (operation >= OTHER_MATH) codes.byte(tag);
      omitted = 0;
    }
    this.#omitted = omitted;
  }

  #numbers(from: number, count: number): number {
    const floats = this.#floats;
    const to = from + count;
    const way = wayOf(floats, from, to);
    const out = way === WHOLE || way === THOUSANDTHS ? this.shortNumbers : this.longNumbers;
    this.floatCount += count;
    out.reserve(count * 8, Math.min(floats.length * 8, 1 << 16));
    if (way === DOUBLES) {
      const { view, position } = out;
      for (let i = 0; i < count; i++) view.setFloat64(position + i * 8, floats[from + i]!, true);
      out.position += count * 8;
    } else if (way === SINGLES) {
      for (let at = from; at < to; at++, out.position += 4)
        out.view.setFloat32(out.position, floats[at]!, true);
    } else
      for (let at = from; at < to; at++)
        out.int(way === WHOLE ? floats[at]! : Math.round(floats[at]! * 1000));
    return way;
  }
}

export class CellReader {
  readonly cells: Int32Array;
  readonly floats: Float64Array;
  readonly #codes: ByteReader;
  readonly #integers: ByteReader;
  readonly #shortNumbers: ByteReader;
  readonly #longNumbers: DataView;
  readonly #bounds: Int32Array;
  /** A bit for each tag with a payload in a table that has been read. */
  tags = 0;
  #longPosition = 0;
  #cellCount = 0;
  #floatCount = 0;
  #nextObject = 0;

  /** `bounds` has, by tag, how many things a cell can refer to. */
  constructor(streams: readonly Uint8Array[], cellCount: number, floatCount: number, bounds: Int32Array) {
    const [codes, integers, shortNumbers, longNumbers] = streams as [
      Uint8Array,
      Uint8Array,
      Uint8Array,
      Uint8Array,
    ];
    if (floatCount > Math.min(shortNumbers.length + longNumbers.length / 4, C.MAX_PAYLOAD))
      throw corrupt('it counts more numbers than it has.');
    this.#bounds = bounds;
    this.cells = new Int32Array(cellCount);
    this.floats = new Float64Array(floatCount);
    this.#codes = new ByteReader(codes);
    this.#integers = new ByteReader(integers);
    this.#shortNumbers = new ByteReader(shortNumbers);
    this.#longNumbers = dataViewOf(longNumbers);
  }

  /** How much of the codes is read, from 0 to 1. */
  get progress(): number {
    return this.#codes.position >= this.#codes.bytes.length
      ? 1
      : this.#codes.position / this.#codes.bytes.length;
  }

  /** Reads about `size` bytes of codes. */
  read(size: number): void {
    const { cells } = this;
    const codes = this.#codes;
    const integers = this.#integers;
    const end = Math.min(codes.position + size, codes.bytes.length);
    let at = this.#cellCount;
    while (codes.position < end) {
      const code = codes.byte();
      const operation = code & OPERATION_MASK;
      at += code >> OPERATION_BITS === LONG_RUN ? codes.uint() >>> 0 : code >> OPERATION_BITS;
      if (at >= cells.length) throw corrupt('it has more values than its records hold.');
      let cell: number;
      if (operation >= NUMBER) {
        const tag =
          operation < VECTOR
            ? C.FLOAT
            : operation < TURN
              ? VECTOR3
              : operation < OTHER_MATH
                ? QUATERNION
                : codes.byte() & C.TAG_MASK;
        cell = C.cellOf(tag, this.#floatCount);
        this.#numbers(operation & 3, tag === C.FLOAT ? 1 : SIZE_OF_TAG[tag]!);
      } else if (operation === C.INTEGER) cell = C.cellOf(C.INTEGER, integers.int());
      else if (operation > CONSTANT) cell = this.#checked(C.CONSTANT, operation - CONSTANT);
      else if (operation !== C.OBJECT && operation !== NEXT_OBJECT)
        cell = this.#checked(operation, integers.uint());
      else {
        if (operation === C.OBJECT) this.#nextObject = (this.#nextObject + integers.int()) | 0;
        cell = this.#checked(C.OBJECT, this.#nextObject++);
      }
      cells[at++] = cell;
    }
    this.#cellCount = at;
  }

  finish(): void {
    for (const stream of [this.#codes, this.#integers, this.#shortNumbers]) stream.finish();
    if (this.#floatCount !== this.floats.length) throw corrupt('it counts its numbers wrongly.');
  }

  #checked(tag: number, payload: number): number {
    if (payload >>> 0 >= this.#bounds[tag]!) throw corrupt('a value refers to something that is not there.');
    this.tags |= 1 << tag;
    return C.cellOf(tag, payload);
  }

  #numbers(way: number, count: number): void {
    if (count === 0) throw corrupt('a value is of no type.');
    const { floats } = this;
    const view = this.#longNumbers;
    const from = this.#floatCount;
    const position = this.#longPosition;
    this.#floatCount += count;
    if (way === DOUBLES) {
      for (let i = 0; i < count; i++) floats[from + i] = view.getFloat64(position + i * 8, true);
      this.#longPosition += count * 8;
    } else if (way === SINGLES) {
      for (let i = 0; i < count; i++) floats[from + i] = view.getFloat32(position + i * 4, true);
      this.#longPosition += count * 4;
    } else if (way === WHOLE) for (let i = 0; i < count; i++) floats[from + i] = this.#shortNumbers.int();
    else for (let i = 0; i < count; i++) floats[from + i] = this.#shortNumbers.int() / 1000;
  }
}
