import { SaveError } from '../../errors.ts';
import { ByteInput, ByteOutput } from '../../snapshot/bytes.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { textOf, utf8, writeUtf8 } from '../byte-views.ts';
import { roomToParse } from '../json/json-meter.ts';

const NONE: readonly never[] = [];
const MAX_UINT_SIZE = 5;
/** Longer bytes stay a chunk of their own. */
const MAX_COPIED = 1 << 12;
const CHUNK_SIZE = 1 << 18;

export function sizeOf(chunks: readonly Uint8Array[]): number {
  return chunks.reduce((size, chunk) => size + chunk.length, 0);
}

/** Writes numbers, and frames: bytes after their length. */
export class FrameOutput extends ByteOutput {
  readonly #chunks: Uint8Array[] = [];
  /** Where the bytes start that are in no chunk yet. */
  #start = 0;

  count(value: number): void {
    this.reserve(MAX_UINT_SIZE);
    this.uint(value);
  }

  /** Their count, and each of them. */
  counts(values: ArrayLike<number>): void {
    this.reserve(values.length * MAX_UINT_SIZE);
    this.uint(values.length);
    for (let i = 0; i < values.length; i++) this.uint(values[i]!);
  }

  frame(chunks: readonly Uint8Array[]): void {
    this.count(sizeOf(chunks));
    for (const chunk of chunks) {
      if (chunk.length > MAX_COPIED) this.chunks().push(chunk);
      else {
        this.reserve(chunk.length);
        this.bytes.set(chunk, this.at);
        this.at += chunk.length;
      }
    }
  }

  /** A frame of UTF-8. */
  text(text: string): void {
    const most = text.length * 3;
    if (most > CHUNK_SIZE) return this.frame([utf8(text)]);
    this.reserve(most + MAX_UINT_SIZE);
    const from = this.at + MAX_UINT_SIZE;
    const size = writeUtf8(text, this.bytes.subarray(from));
    this.uint(size);
    this.bytes.copyWithin(this.at, from, from + size);
    this.at += size;
  }

  /** It starts another chunk, so nothing is copied. */
  protected override grow(size: number): void {
    this.chunks();
    this.renew(Math.max(size, Math.min(this.bytes.length * 4, CHUNK_SIZE)));
    this.at = this.#start = 0;
  }

  /** All that it has written. */
  chunks(): Uint8Array[] {
    if (this.at > this.#start) this.#chunks.push(this.bytes.subarray(this.#start, (this.#start = this.at)));
    return this.#chunks;
  }
}

/** Past its end it gives zeros, and `finish` then throws. */
export class FrameInput extends ByteInput {
  get isDone(): boolean {
    return this.at >= this.bytes.length;
  }

  byte(): number {
    return this.bytes[this.at++]! | 0;
  }

  below(limit: number): number {
    const value = this.uint();
    if (value < 0 || value >= limit) throw corrupt('a value refers to something that is not there.');
    return value;
  }

  /** A count of things that follow, and take a byte each at least. */
  count(): number {
    const count = this.uint();
    if (count < 0 || count > this.bytes.length - this.at)
      throw corrupt('a part of it is longer than the whole.');
    return count;
  }

  /** The items of a table whose positions `counts` wrote. */
  itemsOf<Item>(table: readonly Item[]): readonly Item[] {
    const length = this.count();
    if (length === 0) return NONE;
    // A list that grows takes room for 17 items, and a save can have thousands of short ones.
    const items = Array<Item>(length);
    for (let i = 0; i < length; i++) items[i] = table[this.below(table.length)]!;
    return items;
  }

  frame(): Uint8Array {
    const size = this.count();
    return this.bytes.subarray(this.at, (this.at += size));
  }

  json(budget: MemoryBudget): unknown {
    return JSON.parse(textOf(roomToParse(this.frame(), budget)));
  }

  finish(): void {
    if (this.at !== this.bytes.length) throw corrupt('a part of it has the wrong length.');
  }
}

/** Bad JSON, bad UTF-8 and a read past the end are errors of the platform. */
export function asDamage(error: unknown): SaveError {
  return error instanceof SaveError ? error : corrupt('a part of it cannot be read.');
}
