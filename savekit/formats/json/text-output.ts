import { dataViewOf, utf8, writeUtf8 } from '../byte-views.ts';
import { BACKSLASH, QUOTE } from './chars.ts';
import { MAX_DECIMAL_SIZE, writeCount, writeDecimal } from './decimals.ts';

const FIRST_SIZE = 1 << 11;
const CHUNK_SIZE = 1 << 16;
/** Longer text is left to the platform, whose calls have a fixed cost. */
const MAX_LOOPED_LENGTH = 96;
/** Beyond what is reserved: for a number, and for bytes that are copied four at a time. */
const ROOM = MAX_DECIMAL_SIZE;

/** Text that comes in line after line, ready to be written or compared four bytes at a time. */
export class Phrase {
  readonly length: number;
  readonly words: number[] = [];

  constructor(text: string) {
    // An import must not need `TextEncoder`, which jsdom has only once `savekit/testing` is imported.
    const bytes = /[^\n -~]/.test(text) ? utf8(text) : undefined;
    this.length = (bytes ?? text).length;
    for (let at = 0; at < this.length; at++)
      this.words[at >> 2]! |= (bytes ? bytes[at]! : text.charCodeAt(at)) << (at * 8);
  }
}

const one = /* @__PURE__ */ new Float64Array(1);

/** JSON text, written straight to bytes, as a string for each piece would cost more than all the rest. */
export class TextOutput {
  /** Of the chunks that are full. */
  size = 0;
  readonly #chunks: Uint8Array[] = [];
  #bytes = new Uint8Array(FIRST_SIZE);
  #view = dataViewOf(this.#bytes);
  #at = 0;
  /** Where the bytes start that are in no chunk yet. */
  #start = 0;
  /** The last position from which there is `ROOM`. */
  #limit = FIRST_SIZE - ROOM;

  /** All that it has written. */
  chunks(): Uint8Array[] {
    if (this.#at > this.#start) {
      this.size += this.#at - this.#start;
      this.#chunks.push(this.#bytes.subarray(this.#start, (this.#start = this.#at)));
    }
    return this.#chunks;
  }

  append(bytes: Uint8Array): void {
    if (bytes.length < FIRST_SIZE) {
      this.#reserve(bytes.length).set(bytes, this.#at);
      this.#at += bytes.length;
    } else {
      this.chunks().push(bytes);
      this.size += bytes.length;
    }
  }

  /** One ASCII character. */
  char(code: number): void {
    this.#reserve(1)[this.#at++] = code;
  }

  phrase({ words, length }: Phrase): void {
    this.#reserve(length);
    const view = this.#view;
    const at = this.#at;
    for (let i = 0; i < words.length; i++) view.setInt32(at + i * 4, words[i]!, true);
    this.#at = at + length;
  }

  text(text: string): void {
    if (text.length <= MAX_LOOPED_LENGTH) {
      const bytes = this.#reserve(text.length);
      const at = this.#at;
      let codes = 0;
      for (let i = 0; i < text.length; i++) codes |= bytes[at + i] = text.charCodeAt(i);
      if (codes < 128) return void (this.#at += text.length);
    }
    if (text.length > CHUNK_SIZE / 4) return this.append(utf8(text));
    const bytes = this.#reserve(text.length * 3);
    this.#at += writeUtf8(text, bytes.subarray(this.#at));
  }

  /** A JSON string. It can end in a whole number that is not negative. */
  quoted(text: string, number = -1): void {
    const bytes = this.#reserve(MAX_LOOPED_LENGTH + 2);
    const at = this.#at + 1;
    let isPlain = text.length <= MAX_LOOPED_LENGTH;
    for (let i = 0; isPlain && i < text.length; i++) {
      const code = (bytes[at + i] = text.charCodeAt(i));
      isPlain = code >= 32 && code < 127 && code !== QUOTE && code !== BACKSLASH;
    }
    if (!isPlain) return this.text(JSON.stringify(number < 0 ? text : text + number));
    bytes[at - 1] = QUOTE;
    this.#at = at + text.length;
    if (number >= 0) this.count(number);
    this.char(QUOTE);
  }

  /** A whole number of at most 31 bits. */
  count(value: number): void {
    this.#reserve(0);
    this.#at = writeCount(this.#view, this.#at, value);
  }

  /** A finite one, and not -0. */
  number(value: number): void {
    one[0] = value;
    this.numberAt(one, 0);
  }

  /** The same for one in a list, which spares V8 making an object of it. */
  numberAt(numbers: Float64Array, i: number): void {
    this.#reserve(0);
    const end = writeDecimal(this.#view, this.#at, numbers, i);
    if (end < 0) this.text(String(numbers[i]));
    else this.#at = end;
  }

  #reserve(size: number): Uint8Array {
    if (this.#at + size > this.#limit) this.#startChunk(size);
    return this.#bytes;
  }

  #startChunk(size: number): void {
    this.chunks();
    this.#limit = Math.max(size, Math.min(this.#bytes.length * 2, CHUNK_SIZE));
    this.#view = dataViewOf((this.#bytes = new Uint8Array(this.#limit + ROOM)));
    this.#at = this.#start = 0;
  }
}
