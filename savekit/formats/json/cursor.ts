import { fromDecimal } from './decimals.ts';

const QUOTE = 34;
const COMMA = 44;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const BACKSLASH = 92;
/** A longer slice would keep the whole text alive. */
const MAX_COPIED_SLICE = 12;

/** A position in JSON text with no white space. */
export class Cursor {
  readonly text: string;
  at = 0;

  constructor(text: string) {
    this.text = text;
  }

  giveUp(): never {
    throw new SyntaxError('The text is not as the game wrote it.');
  }

  accept(expected: string): boolean {
    const { text, at } = this;
    for (let i = 0; i < expected.length; i++)
      if (text.charCodeAt(at + i) !== expected.charCodeAt(i)) return false;
    this.at += expected.length;
    return true;
  }

  expect(expected: string): void {
    if (!this.accept(expected)) this.giveUp();
  }

  /** A whole number that is not negative. */
  count(): number {
    const { text, at: from } = this;
    let value = 0;
    let at = from;
    for (let digit; (digit = text.charCodeAt(at) - ZERO) >>> 0 <= 9; at++) value = value * 10 + digit;
    if (at === from || value >= 2 ** 31 - 1) this.giveUp();
    this.at = at;
    return value | 0;
  }

  string(): string {
    const { text, at: from } = this;
    if (text.charCodeAt(from) !== QUOTE) this.giveUp();
    for (let at = from + 1; at <= from + 1 + MAX_COPIED_SLICE; at++) {
      const code = text.charCodeAt(at);
      if (code === BACKSLASH) break;
      if (code === QUOTE) return text.slice(from + 1, (this.at = at + 1) - 1);
    }
    this.#skipString();
    return JSON.parse(text.slice(from, this.at)) as string;
  }

  /** Reads a number into `floats`, if one is next. */
  number(floats: Float64Array, index: number): boolean {
    const { text, at: from } = this;
    const isNegative = text.charCodeAt(from) === MINUS;
    let at = isNegative ? from + 1 : from;
    let code = text.charCodeAt(at);
    if (!((code - ZERO) >>> 0 <= 9)) return false;
    let high = 0;
    let low = 0;
    let lowDigits = 0;
    let point = -1;
    for (; (code - ZERO) >>> 0 <= 9 || (code === POINT && point < 0); code = text.charCodeAt(++at)) {
      if (code === POINT) point = at + 1;
      else if (high < 1e8) high = (high * 10 + code - ZERO) | 0;
      else if (lowDigits++ < 8) low = (low * 10 + code - ZERO) | 0;
    }
    let value = lowDigits > 8 ? NaN : fromDecimal(high, low, lowDigits, point < 0 ? 0 : at - point);
    if (isNegative) value = -value;
    if ((code | 32) === 101 || value !== value) {
      this.skipValue();
      value = JSON.parse(text.slice(from, this.at)) as number;
    } else this.at = at;
    floats[index] = value;
    return true;
  }

  /** Reads a list of `count` numbers into `floats`, if one is next. */
  numbers(floats: Float64Array, index: number, count: number): boolean {
    const { text, at: from } = this;
    let read = 0;
    while (
      read < count &&
      text.charCodeAt(this.at++) === (read === 0 ? 91 : COMMA) &&
      this.number(floats, index + read)
    )
      read++;
    if (read === count && text.charCodeAt(this.at++) === 93) return true;
    this.at = from;
    return false;
  }

  /** Goes to the comma or bracket after a value, which it does not check. */
  skipValue(): void {
    const { text } = this;
    for (let depth = 0; ;) {
      const code = text.charCodeAt(this.at);
      if (code === QUOTE) this.#skipString();
      else if (!(code > 32)) this.giveUp();
      else if ((code | 32) === 125 ? depth-- === 0 : code === COMMA && depth === 0) return;
      else {
        if ((code | 32) === 123) depth++;
        this.at++;
      }
    }
  }

  #skipString(): void {
    const { text } = this;
    for (let at = this.at; ;) {
      at = text.indexOf('"', at + 1);
      if (at < 0) this.giveUp();
      let backslashes = 0;
      while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
      if (backslashes % 2 === 0) return void (this.at = at + 1);
    }
  }
}
