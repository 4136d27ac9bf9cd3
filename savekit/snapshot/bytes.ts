import { SaveError } from '../errors.ts';
import { MAX_MATH_SIZE } from './math-kinds.ts';
import type { MemoryBudget } from './memory-budget.ts';

/** Positions in the bytes are 32-bit numbers. */
const MAX_BYTES = 2 ** 31 - 1;
/** Room for any one value, or the start of any entry. */
const ROOM = MAX_MATH_SIZE * 8 + 16;

/** Bytes that grow. `uint` and `int` make no room: `code` and `reserve` leave enough for a few dozen. */
export class ByteOutput {
  /** It is replaced as it grows. */
  bytes: Uint8Array;
  at = 0;
  /** For bytes that come from a file. */
  budget: MemoryBudget | undefined = undefined;
  protected view: DataView;
  #limit: number;

  constructor(expectedSize: number) {
    this.bytes = new Uint8Array(Math.min(expectedSize + 2 * ROOM, MAX_BYTES));
    this.view = new DataView(this.bytes.buffer);
    this.#limit = this.bytes.length - ROOM;
  }

  /** Starts a value or an entry, and makes room for the rest of it. */
  code(code: number): void {
    if (this.at > this.#limit) this.reserve(0);
    this.bytes[this.at++] = code;
  }

  reserve(size: number): void {
    const needed = this.at + size;
    if (needed <= this.#limit) return;
    if (needed + ROOM > MAX_BYTES)
      throw new SaveError(
        'too-large',
        'A save holds at most 2 GB of values. Keep bulk data in typed arrays.',
      );
    this.grow(size);
  }

  protected grow(size: number): void {
    const written = this.bytes.subarray(0, this.at);
    this.renew((this.at + size) * 2);
    this.bytes.set(written);
  }

  /** Replaces the bytes with empty ones. */
  protected renew(size: number): void {
    const length = Math.min(size + ROOM, MAX_BYTES);
    this.budget?.charge(0, length);
    this.bytes = new Uint8Array(length);
    this.view = new DataView(this.bytes.buffer);
    this.#limit = length - ROOM;
  }

  uint(value: number): void {
    const { bytes } = this;
    let { at } = this;
    for (; value >>> 7 !== 0; value >>>= 7) bytes[at++] = value | 128;
    bytes[at] = value;
    this.at = at + 1;
  }

  int(value: number): void {
    this.uint((value << 1) ^ (value >> 31));
  }
}

/** Reads what a `ByteOutput` wrote. Past the end it reads zeros. */
export class ByteInput {
  readonly bytes: Uint8Array;
  at = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  /** Any 32 bits, so damaged bytes can give a negative number. */
  uint(): number {
    const { bytes } = this;
    let byte = bytes[this.at++]! | 0;
    if (byte < 128) return byte;
    let value = byte & 127;
    for (let shift = 7; byte >= 128 && shift < 35; shift += 7) {
      byte = bytes[this.at++]! | 0;
      value |= (byte & 127) << shift;
    }
    return value;
  }

  int(): number {
    const value = this.uint();
    return (value >>> 1) ^ -(value & 1);
  }
}
