import { MAX_ID } from '../../snapshot/id-set.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { dataViewOf, textOf } from '../byte-views.ts';
import { BACKSLASH, CLOSE, CLOSE_LIST, COMMA, LINE_END, OPEN, OPEN_LIST, QUOTE } from './chars.ts';
import { readDecimal } from './decimals.ts';
import { roomToParse } from './json-meter.ts';
import type { Phrase } from './text-output.ts';

/** Longer text is left to the platform, whose calls have a fixed cost. */
const MAX_BUILT_LENGTH = 64;

/** Arguments for `String.fromCharCode`, by length. */
const codeLists: number[][] = [];

/** For text that is not as the game writes it. It may be sound all the same, so whoever catches this parses it whole. */
export function giveUp(): never {
  throw new SyntaxError('The text is not as the game writes it.');
}

/** A position within the lines of a save, which have no white space. Any read stops at the end of its line. */
export class TextInput {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  at = 0;
  readonly #budget: MemoryBudget;

  constructor(bytes: Uint8Array, budget: MemoryBudget) {
    this.bytes = bytes;
    this.view = dataViewOf(bytes);
    this.#budget = budget;
  }

  acceptChar(code: number): boolean {
    if (this.bytes[this.at] !== code) return false;
    this.at++;
    return true;
  }

  accept({ words, length }: Phrase): boolean {
    const { at, view } = this;
    const last = words.length - 1;
    if (at + length + 3 > this.bytes.length) return false;
    for (let i = 0; i < last; i++) if (view.getInt32(at + i * 4, true) !== words[i]) return false;
    if ((view.getInt32(at + last * 4, true) ^ words[last]!) << (-length * 8) !== 0) return false;
    this.at = at + length;
    return true;
  }

  /** Goes past the next line end at which a phrase starts, if there is one. */
  seek(phrase: Phrase): boolean {
    while (!this.accept(phrase)) {
      this.at++;
      if ((this.at = this.find(LINE_END)) === this.bytes.length) return false;
    }
    return true;
  }

  /** An id. */
  count(): number {
    const { bytes, at: from } = this;
    let value = 0;
    let at = from;
    for (let digit; (digit = bytes[at]! - 48) >= 0 && digit < 10; at++) value = value * 10 + digit;
    if (at === from || value > MAX_ID || (bytes[from] === 48 && at > from + 1)) giveUp();
    this.at = at;
    return value | 0;
  }

  /** Reads a number into `numbers[i]`, if one is next. */
  number(numbers: Float64Array, i: number): boolean {
    const code = this.bytes[this.at]!;
    if (!(code >= 45 && code <= 57)) return false;
    const end = readDecimal(this.view, this.at, numbers, i);
    if (end < 0) numbers[i] = this.value() as number;
    else this.at = end;
    return true;
  }

  /** Reads a list of `count` numbers, if one is next. */
  numbers(numbers: Float64Array, count: number): boolean {
    const from = this.at;
    let i = 0;
    while (i < count && this.acceptChar(i === 0 ? OPEN_LIST : COMMA) && this.number(numbers, i)) i++;
    if (i === count && this.acceptChar(CLOSE_LIST)) return true;
    this.at = from;
    return false;
  }

  /** The text at a position, if that is not -1. */
  textAt(at: number): string | undefined {
    if (at < 0) return undefined;
    this.at = at;
    return this.value() as string;
  }

  /** Any value. */
  value(): unknown {
    const { bytes, at: from } = this;
    if (bytes[from] === QUOTE) {
      let at = from + 1;
      for (let code; (code = bytes[at]!) !== QUOTE && code >= 32 && code < 128 && code !== BACKSLASH;) at++;
      if (bytes[at] === QUOTE && at - from < MAX_BUILT_LENGTH) {
        this.at = at + 1;
        return this.#ascii(from + 1, at);
      }
    }
    const isAscii = this.skip();
    return JSON.parse(
      isAscii && this.at - from < MAX_BUILT_LENGTH
        ? this.#ascii(from, this.at)
        : textOf(roomToParse(bytes.subarray(from, this.at), this.#budget)),
    );
  }

  /** Goes to the comma or bracket after a value, which it does not check. Returns whether that was all ASCII. */
  skip(): boolean {
    const { bytes } = this;
    let { at } = this;
    let codes = 0;
    for (let depth = 0; ; at++) {
      let code = bytes[at]!;
      if (code === QUOTE) {
        for (; (code = bytes[++at]!) !== QUOTE && code >= 32; codes |= code) if (code === BACKSLASH) at++;
      } else if ((code | 32) === OPEN) depth++;
      else if ((code | 32) === CLOSE ? depth-- === 0 : code === COMMA && depth === 0) break;
      if (!(code >= 32)) giveUp();
    }
    this.at = at;
    return codes < 128;
  }

  /** The position of the next byte that is `code`, or that ends the line. It looks at four at a time, so it may miss one in the last three. */
  find(code: number): number {
    const { view } = this;
    const wanted = Math.imul(code, 0x01010101);
    for (let { at } = this, last = this.bytes.length - 4; at <= last; at += 4) {
      const word = view.getInt32(at, true);
      const other = word ^ wanted;
      const found =
        (((other - 0x01010101) & ~other) | ((word - (LINE_END + 1) * 0x01010101) & ~word)) & 0x80808080;
      if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
    }
    return this.bytes.length;
  }

  #ascii(from: number, to: number): string {
    const codes = (codeLists[to - from] ??= Array.from({ length: to - from }, () => 0));
    for (let i = 0; i < codes.length; i++) codes[i] = this.bytes[from + i]!;
    return String.fromCharCode.apply(null, codes);
  }
}
