import { dataViewOf, utf8, writeUtf8 } from '../byte-views.ts';

const FIRST_SIZE = 1 << 11;
const CHUNK_SIZE = 1 << 16;
/** Longer text is left to the platform, whose calls have a fixed cost. */
const MAX_LOOPED_LENGTH = 96;
/** Bytes are copied four at a time, which can go this far past their end. */
const OVERRUN = 4;
const QUOTE = 34;
const COMMA = 44;

/**
 * JSON text, written straight to bytes, as a string for each piece would cost more than all the rest.
 * The platform prints a list of numbers twice as fast as each alone, so they are put in when a chunk is full.
 */
export class TextOutput {
  /** Of the chunks that are full. */
  size = 0;
  readonly #chunks: Uint8Array[] = [];
  #bytes = new Uint8Array(FIRST_SIZE);
  #at = 0;
  #numbers: number[] = [];
  #numberPlaces: number[] = [];

  /** All that it has written. */
  chunks(): Uint8Array[] {
    if (this.#at > 0 || this.#numbers.length > 0) {
      const chunk = this.#withNumbers();
      this.#chunks.push(chunk);
      this.size += chunk.length;
      this.#at = 0;
      this.#numbers = [];
      this.#numberPlaces = [];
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

  /** A JSON string. */
  quoted(text: string): void {
    if (text.length > MAX_LOOPED_LENGTH) return this.text(JSON.stringify(text));
    const bytes = this.#reserve(text.length + 2);
    const at = this.#at + 1;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code < 32 || code > 126 || code === QUOTE || code === 92) return this.text(JSON.stringify(text));
      bytes[at + i] = code;
    }
    bytes[at - 1] = bytes[at + text.length] = QUOTE;
    this.#at += text.length + 2;
  }

  /** A finite one. */
  number(value: number): void {
    this.#numbers.push(value);
    this.#numberPlaces.push(this.#at);
  }

  #reserve(size: number): Uint8Array {
    if (this.#at + size + OVERRUN > this.#bytes.length) {
      this.chunks();
      if (this.#bytes.length < CHUNK_SIZE)
        this.#bytes = new Uint8Array(Math.min((size + this.size) * 4 + FIRST_SIZE, CHUNK_SIZE));
    }
    return this.#bytes;
  }

  #withNumbers(): Uint8Array {
    const places = this.#numberPlaces;
    const digits = utf8(JSON.stringify(this.#numbers));
    const bytes = new Uint8Array(this.#at + digits.length - places.length + OVERRUN);
    const source = dataViewOf(this.#bytes);
    const target = dataViewOf(bytes);
    let to = 0;
    digits[digits.length - 1] = COMMA;
    for (let i = 0, from = 0, digit = 1; ; i++) {
      const end = i < places.length ? places[i]! : this.#at;
      for (let at = from; at < end; at += 4) target.setInt32(to + at - from, source.getInt32(at, true), true);
      to += end - from;
      from = end;
      if (i === places.length) return bytes.subarray(0, to);
      for (let code; (code = digits[digit++]!) !== COMMA;) bytes[to++] = code;
    }
  }
}
