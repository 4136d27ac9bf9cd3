import { dataViewOf, utf8, writeUtf8 } from '../byte-views.ts';

const FIRST_SIZE = 1 << 11;
const CHUNK_SIZE = 1 << 16;
/** Longer text is left to the platform, whose calls have a fixed cost. */
const MAX_LOOPED_LENGTH = 96;
/** Bytes are copied four at a time, which can go this far past their end. */
const OVERRUN = 4;
const QUOTE = 34;
const COMMA = 44;
const COMMON_NUMBERS = 1 << 12;

/** Text that comes in line after line, ready to be written four bytes at a time. */
export class Phrase {
  readonly length: number;
  readonly words: number[] = [];

  constructor(text: string, encode: (text: string) => Uint8Array = utf8) {
    const bytes = encode(`${text}   `);
    this.length = bytes.length - 3;
    for (let at = 0; at < this.length; at += 4) this.words.push(dataViewOf(bytes).getInt32(at, true));
  }
}

/** For a constant. An import must not need `TextEncoder`, which jsdom has only once `savekit/testing` is imported. */
export function asciiPhrase(text: string): Phrase {
  return new Phrase(text, (ascii) => Uint8Array.from(ascii, (letter) => letter.charCodeAt(0)));
}

/** The text of the numbers that have come again and again, and by the same slots the last that have come once. */
const common = {
  numbers: /* @__PURE__ */ new Float64Array(COMMON_NUMBERS),
  counts: /* @__PURE__ */ new Uint8Array(COMMON_NUMBERS),
  phrases: /* @__PURE__ */ Array<Phrase | null>(COMMON_NUMBERS).fill(null),
};
const OFTEN = 16;

/**
 * JSON text, written straight to bytes, as a string for each piece would cost more than all the rest.
 * The platform prints a list of numbers twice as fast as each alone, so they are put in when a chunk is full.
 */
export class TextOutput {
  /** Of the chunks that are full. */
  size = 0;
  readonly #chunks: Uint8Array[] = [];
  #bytes = new Uint8Array(FIRST_SIZE);
  #view = dataViewOf(this.#bytes);
  #at = 0;
  readonly #numbers: number[] = [];
  readonly #numberPlaces: number[] = [];
  #numberCount = 0;

  /** All that it has written. */
  chunks(): Uint8Array[] {
    if (this.#at > 0 || this.#numberCount > 0) {
      const chunk = this.#withNumbers();
      this.#chunks.push(chunk);
      this.size += chunk.length;
      this.#at = this.#numberCount = 0;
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
      isPlain = code >= 32 && code < 127 && code !== QUOTE && code !== 92;
    }
    if (!isPlain) return this.text(JSON.stringify(number < 0 ? text : text + number));
    bytes[at - 1] = QUOTE;
    this.#at = at + text.length;
    if (number >= 0) this.number(number);
    this.char(QUOTE);
  }

  /** A finite one, and not -0. */
  number(value: number): void {
    const { numbers, counts, phrases } = common;
    const slot = (value * 61) & (COMMON_NUMBERS - 1);
    if (numbers[slot] === value) {
      if (counts[slot]! < OFTEN * 2) counts[slot]!++;
      if (counts[slot]! >= OFTEN) return this.phrase((phrases[slot] ??= new Phrase(String(value))));
    } else if (counts[slot]! > 0) counts[slot]!--;
    else {
      numbers[slot] = value;
      phrases[slot] = null;
    }
    this.#numbers[this.#numberCount] = value;
    this.#numberPlaces[this.#numberCount++] = this.#at;
  }

  #reserve(size: number): Uint8Array {
    if (this.#at + size + OVERRUN > this.#bytes.length) this.#startChunk(size);
    return this.#bytes;
  }

  #startChunk(size: number): void {
    this.chunks();
    const length = Math.max(size + OVERRUN, Math.min(this.size * 4, CHUNK_SIZE));
    if (length > this.#bytes.length) this.#view = dataViewOf((this.#bytes = new Uint8Array(length)));
  }

  #withNumbers(): Uint8Array {
    const places = this.#numberPlaces;
    const count = this.#numberCount;
    // One more ends the last with a comma, and leaves room to read past it.
    this.#numbers[count] = 1e9;
    const list = utf8(JSON.stringify(this.#numbers.slice(0, count + 1)));
    const bytes = new Uint8Array(this.#at + list.length - count);
    const [text, digits, target] = [this.#view, dataViewOf(list), dataViewOf(bytes)];
    for (let i = 0, from = 0, to = 0, digit = 1; ; i++) {
      const end = i < count ? places[i]! : this.#at;
      for (let at = from; at < end; at += 4) target.setInt32(to + at - from, text.getInt32(at, true), true);
      to += end - from;
      from = end;
      if (i === count) return bytes.subarray(0, to);
      for (let length = 4; length === 4; digit += length, to += length) {
        const word = digits.getInt32(digit, true);
        // The lowest bit of this is in the first byte that is a comma.
        const commas = ((word ^ (COMMA * 0x01010101)) - 0x01010101) & 0x80808080;
        target.setInt32(to, word, true);
        if (commas !== 0) length = (31 - Math.clz32(commas & -commas)) >> 3;
      }
      digit++;
    }
  }
}
