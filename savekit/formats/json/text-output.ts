import { utf8, writeUtf8, dataViewOf } from '../byte-views.ts';
import { MAX_DECIMAL_SIZE, writeDecimal, writeDigits } from './decimals.ts';
import type { Phrase } from './phrase.ts';

const FIRST_CHUNK_SIZE = 1 << 12;
const CHUNK_SIZE = 1 << 18;
/** Longer text is left to the platform, whose calls have a fixed cost. */
const MAX_LOOPED_LENGTH = 96;
const QUOTE = 34;

/** JSON text, written straight to bytes. A string for each piece would cost more than all the rest. */
export class TextOutput {
  readonly #chunks: Uint8Array[] = [];
  #bytes = new Uint8Array(FIRST_CHUNK_SIZE);
  #view = dataViewOf(this.#bytes);
  #position = 0;
  /** Where the bytes start that are in no chunk yet. */
  #start = 0;
  #flushed = 0;

  get size(): number {
    return this.#flushed + this.#position - this.#start;
  }

  chunks(): Uint8Array[] {
    this.#flush();
    return this.#chunks;
  }

  append(chunks: readonly Uint8Array[]): void {
    this.#flush();
    for (const chunk of chunks) {
      this.#chunks.push(chunk);
      this.#flushed += chunk.length;
    }
  }

  /** One ASCII character. */
  char(code: number): void {
    this.#reserve(1)[this.#position++] = code;
  }

  phrase({ words, length }: Phrase): void {
    this.#reserve(length + 3);
    const view = this.#view;
    const at = this.#position;
    for (let i = 0; i < words.length; i++) view.setInt32(at + i * 4, words[i]!, true);
    this.#position = at + length;
  }

  text(text: string): void {
    if (text.length <= MAX_LOOPED_LENGTH) {
      const bytes = this.#reserve(text.length);
      const at = this.#position;
      let codes = 0;
      for (let i = 0; i < text.length; i++) codes |= bytes[at + i] = text.charCodeAt(i);
      if (codes < 128) return void (this.#position += text.length);
    }
    if (text.length > CHUNK_SIZE / 4) return this.append([utf8(text)]);
    const bytes = this.#reserve(text.length * 3);
    this.#position += writeUtf8(text, bytes.subarray(this.#position));
  }

  /** A JSON string. */
  quoted(text: string): void {
    if (text.length > MAX_LOOPED_LENGTH) return this.text(JSON.stringify(text));
    const bytes = this.#reserve(text.length + 2);
    const at = this.#position + 1;
    for (let i = 0; i < text.length; i++) {
      const code = (bytes[at + i] = text.charCodeAt(i));
      if (code < 32 || code > 126 || code === QUOTE || code === 92) return this.text(JSON.stringify(text));
    }
    bytes[at - 1] = bytes[at + text.length] = QUOTE;
    this.#position += text.length + 2;
  }

  /** A whole number of at most 31 bits. */
  integer(value: number): void {
    const bytes = this.#reserve(MAX_DECIMAL_SIZE);
    if (value < 0) bytes[this.#position++] = 45;
    const size = Math.abs(value);
    let count = 1;
    for (let limit = 10; size >= limit; limit *= 10) count++;
    writeDigits(size | 0, bytes, this.#position, count);
    this.#position += count;
  }

  /** The finite number at a position of `floats`. Passing the number itself could allocate. */
  float(floats: Float64Array, at: number): void {
    const value = floats[at]!;
    if (Math.abs(value) < 1e9 && (value | 0) === value) return this.integer(value | 0);
    const bytes = this.#reserve(MAX_DECIMAL_SIZE);
    bytes[this.#position] = 45;
    const end = writeDecimal(Math.abs(value), bytes, this.#position + (value < 0 ? 1 : 0));
    if (end < 0) this.text(String(value));
    else this.#position = end;
  }

  #reserve(size: number): Uint8Array {
    if (this.#position + size > this.#bytes.length) {
      this.#flush();
      this.#bytes = new Uint8Array(
        Math.max(size, Math.min(this.#flushed * 2 + FIRST_CHUNK_SIZE, CHUNK_SIZE)),
      );
      this.#view = dataViewOf(this.#bytes);
      this.#position = this.#start = 0;
    }
    return this.#bytes;
  }

  #flush(): void {
    this.#chunks.push(this.#bytes.subarray(this.#start, this.#position));
    this.#flushed += this.#position - this.#start;
    this.#start = this.#position;
  }
}
