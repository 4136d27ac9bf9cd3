import { dataViewOf, textOf } from '../byte-views.ts';
import { fromDecimal } from './decimals.ts';
import type { JsonMeter } from './json-meter.ts';
import type { Phrase } from './phrase.ts';

const QUOTE = 34;
const COMMA = 44;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const BACKSLASH = 92;
/** Longer text is left to the platform, whose calls have a fixed cost. */
const MAX_BUILT_LENGTH = 24;

/** Arguments for `String.fromCharCode`, by length. */
const codeLists = Array.from({ length: MAX_BUILT_LENGTH + 1 }, (_, length) =>
  Array.from({ length }, () => 0),
);

/** A position in the bytes of JSON text with no white space. */
export class Cursor {
  readonly bytes: Uint8Array;
  readonly meter: JsonMeter;
  at = 0;
  readonly #view: DataView;

  constructor(bytes: Uint8Array, meter: JsonMeter) {
    this.meter = meter;
    this.bytes = bytes;
    this.#view = dataViewOf(bytes);
  }

  giveUp(): never {
    throw new SyntaxError('The text is not as the game wrote it.');
  }

  acceptChar(code: number): boolean {
    if (this.bytes[this.at] !== code) return false;
    this.at++;
    return true;
  }

  /** Keys start alike, so this goes from the end. */
  accept({ words, length, lastMask }: Phrase): boolean {
    const { at } = this;
    const view = this.#view;
    let i = words.length - 1;
    if (at + i * 4 + 4 > this.bytes.length || (view.getInt32(at + i * 4, true) & lastMask) !== words[i])
      return false;
    while (--i >= 0) if (view.getInt32(at + i * 4, true) !== words[i]) return false;
    this.at = at + length;
    return true;
  }

  /** A whole number that is not negative. */
  count(): number {
    const { bytes, at: from } = this;
    let value = 0;
    let at = from;
    for (let digit; (digit = bytes[at]! - ZERO) >= 0 && digit <= 9; at++) value = value * 10 + digit;
    if (at === from || value >= 2 ** 31 - 1) this.giveUp();
    this.at = at;
    return value | 0;
  }

  string(): string {
    const { bytes, at: from } = this;
    if (bytes[from] !== QUOTE) this.giveUp();
    const isPlain = this.#skipString();
    const length = this.at - from - 2;
    if (!isPlain || length > MAX_BUILT_LENGTH) return this.parseFrom(from) as string;
    this.meter.chargeString(this.bytes, from);
    const codes = codeLists[length]!;
    for (let i = 0; i < length; i++) codes[i] = bytes[from + 1 + i]!;
    return String.fromCharCode.apply(null, codes);
  }

  /** Parses what lies between `from` and here. */
  parseFrom(from: number): unknown {
    return JSON.parse(textOf(this.meter.charge(this.bytes.subarray(from, this.at))));
  }

  hashFrom(from: number): number {
    const { bytes } = this;
    let hash = 0;
    for (let at = from; at < this.at; at++) hash = (Math.imul(hash, 31) + bytes[at]!) & 0x3fffffff;
    return hash;
  }

  /** Reads a number into `floats`, if one is next. */
  number(floats: Float64Array, index: number): boolean {
    const { bytes, at: from } = this;
    const isNegative = bytes[from] === MINUS;
    let at = isNegative ? from + 1 : from;
    let digit = bytes[at]! - ZERO;
    if (!(digit >= 0 && digit <= 9)) return false;
    let high = 0;
    let low = 0;
    let lowDigits = 0;
    let point = -1;
    for (; high < 1e8; digit = bytes[++at]! - ZERO) {
      if (digit >= 0 && digit <= 9) high = (high * 10 + digit) | 0;
      else if (digit === POINT - ZERO && point < 0) point = at + 1;
      else break;
    }
    for (; digit >= 0 && digit <= 9 && lowDigits < 8; digit = bytes[++at]! - ZERO, lowDigits++)
      low = (low * 10 + digit) | 0;
    const value = fromDecimal(high, low, lowDigits, point < 0 ? 0 : at - point);
    const next = digit + ZERO;
    if ((next === COMMA || (next | 32) === 125) && value === value) {
      floats[index] = isNegative ? -value : value;
      this.at = at;
    } else {
      this.skipValue();
      floats[index] = this.parseFrom(from) as number;
    }
    return true;
  }

  /** Reads a list of `count` numbers into `floats`, if one is next. */
  numbers(floats: Float64Array, index: number, count: number): boolean {
    const from = this.at;
    let read = 0;
    while (read < count && this.acceptChar(read === 0 ? 91 : COMMA) && this.number(floats, index + read))
      read++;
    if (read === count && this.acceptChar(93)) return true;
    this.at = from;
    return false;
  }

  /** Goes to the comma or bracket after a value, which it does not check. */
  skipValue(): void {
    const { bytes } = this;
    for (let depth = 0; ;) {
      const code = bytes[this.at]!;
      if (code === QUOTE) this.#skipString();
      else if (!(code > 32)) this.giveUp();
      else if ((code | 32) === 125 ? depth-- === 0 : code === COMMA && depth === 0) return;
      else {
        if ((code | 32) === 123) depth++;
        this.at++;
      }
    }
  }

  /** Returns whether it was ASCII with no escapes. */
  #skipString(): boolean {
    const { bytes } = this;
    let isPlain = true;
    let at = this.at + 1;
    for (let code; (code = bytes[at++]!) !== QUOTE;) {
      if (code >= 32 && code < 127 && code !== BACKSLASH) continue;
      if (!(code >= 32)) this.giveUp();
      if (code === BACKSLASH) at++;
      isPlain = false;
    }
    this.at = at;
    return isPlain;
  }
}
