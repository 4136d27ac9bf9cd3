import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { objectList } from '../../snapshot/object-list.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { dataViewOf, textOf, utf8, writeUtf8 } from '../byte-views.ts';
import { roomToParse } from '../json/json-meter.ts';

export const MAX_VARINT_SIZE = 5;

const SLAB_SIZE = 1 << 16;
const EMPTY = new Uint8Array(0);
const EMPTY_VIEW = /* @__PURE__ */ dataViewOf(EMPTY);
/** Small streams share a buffer, as making one costs more than a small save. No part of it is used twice. */
const slab = { bytes: EMPTY, view: EMPTY_VIEW, used: 0 };

/** A stream of bytes and variable-length integers. Call `reserve` before writing. */
export class ByteWriter {
  bytes: Uint8Array = EMPTY;
  view: DataView = EMPTY_VIEW;
  position = 0;
  #start = 0;
  #end = 0;
  readonly #full: Uint8Array[] = objectList();

  /** Starts a new chunk of about `usualSize` where this one lacks room, so that nothing is copied as the stream grows. */
  reserve(size: number, usualSize: number = size): void {
    if (this.position + size <= this.#end) return;
    if (this.position > this.#start) this.#full.push(this.bytes.subarray(this.#start, this.position));
    size = Math.max(size, usualSize) * (this.#full.length > 0 ? 4 : 1);
    const source = size > SLAB_SIZE / 4 ? { bytes: EMPTY, view: EMPTY_VIEW, used: 0 } : slab;
    if (source.used + size > source.bytes.length) {
      source.bytes = new Uint8Array(source === slab ? SLAB_SIZE : size);
      source.view = dataViewOf(source.bytes);
      source.used = 0;
    }
    this.bytes = source.bytes;
    this.view = source.view;
    this.position = this.#start = source.used;
    this.#end = source.used += size;
  }

  byte(value: number): void {
    this.bytes[this.position++] = value;
  }

  uint(value: number): void {
    const { bytes } = this;
    let at = this.position;
    for (; value >>> 7 !== 0; value >>>= 7) bytes[at++] = value | 128;
    bytes[at] = value;
    this.position = at + 1;
  }

  int(value: number): void {
    this.uint((value << 1) ^ (value >> 31));
  }

  /** A frame of UTF-8. It makes its own room. */
  text(text: string): void {
    const most = text.length * 3;
    if (most > SLAB_SIZE * 4) {
      this.#full.push(this.bytes.subarray(this.#start, this.position), ...framed([utf8(text)]));
      this.#start = this.position;
      return;
    }
    this.reserve(most + MAX_VARINT_SIZE);
    const from = this.position + MAX_VARINT_SIZE;
    const written = writeUtf8(text, this.bytes.subarray(from, from + most));
    this.uint(written);
    this.bytes.copyWithin(this.position, from, from + written);
    this.position += written;
  }

  chunks(): Uint8Array[] {
    return this.position > this.#start
      ? [...this.#full, this.bytes.subarray(this.#start, this.position)]
      : this.#full;
  }
}

/** Past its end it gives zeros, and `finish` then throws. */
export class ByteReader {
  readonly bytes: Uint8Array;
  position = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  byte(): number {
    return this.bytes[this.position++]! | 0;
  }

  /** Any 32 bits, so a damaged stream can give a negative number. */
  uint(): number {
    const { bytes } = this;
    let byte = bytes[this.position++]! | 0;
    if (byte < 128) return byte;
    let value = byte & 127;
    for (let shift = 7; byte >= 128 && shift < 35; shift += 7) {
      byte = bytes[this.position++]! | 0;
      value |= (byte & 127) << shift;
    }
    return value;
  }

  int(): number {
    const value = this.uint();
    return (value >>> 1) ^ -(value & 1);
  }

  /** Bytes that `framed` wrote. */
  frame(): Uint8Array {
    const size = this.uint();
    if (size < 0 || size > this.bytes.length - this.position)
      throw corrupt('a part of it is longer than the whole.');
    return this.bytes.subarray(this.position, (this.position += size));
  }

  json(budget: MemoryBudget): unknown {
    return JSON.parse(textOf(roomToParse(this.frame(), budget)));
  }

  finish(): void {
    if (this.position !== this.bytes.length) throw corrupt('a part of it has the wrong length.');
  }
}

/** The chunks, after their total length. */
export function framed(chunks: readonly Uint8Array[]): Uint8Array[] {
  const length: number[] = [];
  let size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  for (; size > 127; size >>>= 7) length.push((size & 127) | 128);
  return [Uint8Array.of(...length, size), ...chunks];
}

export function framedJson(value: unknown): Uint8Array[] {
  return framed([utf8(JSON.stringify(value))]);
}
