import * as H from '../../snapshot/heap-sizes.ts';
import { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { BACKSLASH, CLOSE, COLON, COMMA, OPEN, QUOTE } from './chars.ts';

/** Bytes of heap for each byte of text: more than any text takes, and what a save usually does. */
const WORST_RATIO = 80;
const USUAL_RATIO = 4;
/** `JSON.parse` makes one string for equal ones up to this length, and a dictionary from this many keys on. */
const MAX_SHARED_LENGTH = 10;
const MAX_FIELDS = 128;
/** What a reader adds: a place in its queue for each object, and in its table for each different string. */
const QUEUED = 12;
const MAX_INDEXED_STRINGS = 4_000_000;
/** V8 keeps the list of a shape's keys once a reader has asked for it. */
const SHAPE = H.NEW_SHAPE + 72;
/** For each level of nesting, here and in the parser. */
const LEVEL = 160;

/** An array or object that has begun. */
class Level {
  isObject = false;
  /** Of items, or of keys that are not indexes. */
  count = 0;
  indexes = 0;
  lastIndex = 0;
  fractions = 0;
  isMixed = false;
  shape: H.Shape = new H.Shape();
}

/** Weighs the JSON text of one file, before it is parsed. The text need not be valid. */
class JsonMeter {
  readonly budget: MemoryBudget;
  /** How many spaces and line breaks `JSON.stringify` would add to the text so far, with an indent of two. */
  indentation = 0;
  readonly #shapes = new H.Shapes();
  readonly #levels: Level[] = [];
  /** The hashes of recent strings. */
  #seen: Int32Array | undefined;
  #stringCount = 0;
  #objectCount = 0;
  /** Of the string that was passed last. */
  #hash = 0;
  #stringSize = 0;

  constructor(budget: MemoryBudget) {
    this.budget = budget;
  }

  /** The most that decoding and parsing the bytes, and reading the result, add to the heap. */
  weigh(bytes: Uint8Array): number {
    const shapes = this.#shapes;
    let size = 0;
    let depth = 0;
    let level = this.#open(0, false);
    /** For a moment, a list's numbers are boxed as it is parsed, and an object's keys listed as it is read. */
    let passing = 0;
    for (let at = 0; at < bytes.length;) {
      const code = bytes[at]!;
      // Outside a string, a high byte is part of a byte order mark.
      if (code <= 32 || code === COMMA || code === COLON || code >= 0x80) {
        at++;
        continue;
      }
      if ((code | 32) === CLOSE) {
        if (depth === 0) break;
        passing = Math.max(passing, passingSizeOf(level));
        size += sizeOf(level);
        this.indentation += depth * 2;
        level = this.#levels[--depth]!;
        at++;
        continue;
      }
      const from = at;
      if (code === QUOTE) {
        at = this.#passString(bytes, at);
        const length = at - from - 2;
        const isNew = this.#isNewString();
        while (bytes[at]! <= 32) at++;
        const isKey = bytes[at] === COLON;
        if (isNew || (!isKey && length > MAX_SHARED_LENGTH)) size += this.#stringSize;
        if (isKey) {
          this.#addKey(level, indexIn(bytes, from + 1, length));
          continue;
        }
      }
      this.indentation += depth * 2 + 2;
      if (!level.isObject) level.count++;
      if (code === QUOTE) level.isMixed = true;
      else if ((code | 32) === OPEN) {
        level.isMixed = true;
        level = this.#open(++depth, code === OPEN);
        this.#objectCount++;
        at++;
      } else {
        let isSmall = true;
        for (let next = code; isLiteral(next); next = bytes[++at]!)
          isSmall &&= next >= 48 ? next <= 57 : next === 45;
        // The parser stops here too.
        if (at === from) break;
        if (code > 57) level.isMixed = true;
        else size += addNumber(level, isSmall && at - from < 10 && !(code === 45 && bytes[from + 1] === 48));
      }
    }
    // A text that is cut short has made the values of its open levels too.
    for (; depth > 0; depth--) size += this.#levels[depth]!.fractions * H.BOXED_NUMBER;
    this.#levels.length = 0;
    // The reader's lists grow by half at a time.
    this.budget.keepFree((this.#objectCount + this.#stringCount) * H.SLOT);
    // The text is garbage by the time that the reader fills its tables.
    return size + shapes.made * SHAPE + passing + Math.max(H.textSize(bytes), this.#tablesSize());
  }

  #tablesSize(): number {
    const strings = this.#stringCount;
    return (this.#objectCount + strings) * QUEUED + H.mapSize(Math.min(strings, MAX_INDEXED_STRINGS));
  }

  #open(depth: number, isObject: boolean): Level {
    if (depth === this.#levels.length) {
      this.budget.charge(LEVEL, LEVEL);
      this.budget.keepFree(depth * 2 * QUEUED);
      this.#levels.push(new Level());
    }
    const level = this.#levels[depth]!;
    level.isObject = isObject;
    level.count = level.indexes = level.lastIndex = level.fractions = 0;
    level.isMixed = false;
    level.shape = this.#shapes.empty;
    return level;
  }

  #addKey(level: Level, index: number): void {
    if (index >= 0) {
      level.indexes++;
      level.lastIndex = Math.max(level.lastIndex, index);
    } else if (++level.count < MAX_FIELDS) level.shape = this.#shapes.step(level.shape, this.#hash);
  }

  /** Returns the position after the closing quote. */
  #passString(bytes: Uint8Array, from: number): number {
    let hash = 0;
    let isWide = false;
    let length = 0;
    let at = from + 1;
    for (let code; at < bytes.length && (code = bytes[at++]!) !== QUOTE;) {
      if (code === BACKSLASH) isWide = (code = bytes[at++]!) === 117 || isWide;
      else if (code >= H.FIRST_WIDE_BYTE) isWide = true;
      if ((code & 0xc0) !== 0x80) length += code >= 0xf0 ? 2 : 1;
      hash = Math.imul(hash ^ (hash >>> 15) ^ code, 0x85ebca6b);
    }
    this.#hash = (hash ^ (hash >>> 16)) >> 1;
    this.#stringSize = H.stringSize(length, isWide);
    return at;
  }

  #isNewString(): boolean {
    const seen = (this.#seen ??= new Int32Array(1 << 16));
    const slot = this.#hash & 0xffff;
    if (seen[slot] === this.#hash) return false;
    seen[slot] = this.#hash;
    this.#stringCount++;
    return true;
  }
}

/** Whether a character can be part of a number, `true`, `false` or `null`. */
function isLiteral(code: number): boolean {
  return code <= 57 ? code >= 43 && code !== COMMA : (code | 32) >= 97 && (code | 32) <= 122;
}

/** The key as an index of an array, or -1. */
function indexIn(bytes: Uint8Array, from: number, length: number): number {
  let index = length > 0 && length <= 10 && (length === 1 || bytes[from] !== 48) ? 0 : -1;
  for (let at = from; at < from + length && index >= 0; at++) {
    const digit = bytes[at]! - 48;
    index = digit >>> 0 > 9 ? -1 : index * 10 + digit;
  }
  return index;
}

/** Returns what the number costs beyond its slot, if that is known before its level ends. */
function addNumber(level: Level, isSmall: boolean): number {
  const { shape } = level;
  if (!level.isObject || level.indexes > 0 || level.count >= MAX_FIELDS) {
    if (!isSmall) level.fractions++;
    return 0;
  }
  shape.integers++;
  if (isSmall && !shape.isBoxed) return 0;
  const boxed = shape.integers;
  shape.isBoxed = true;
  shape.integers = 0;
  return boxed * H.BOXED_NUMBER;
}

function passingSizeOf({ isObject, count, indexes, fractions, isMixed }: Level): number {
  if (isObject) return (count + indexes * 2) * 3 * H.SLOT;
  return isMixed ? 0 : fractions * H.BOXED_NUMBER;
}

function sizeOf({ isObject, count, indexes, lastIndex, fractions, isMixed }: Level): number {
  const boxed = isObject || isMixed ? fractions * H.BOXED_NUMBER : 0;
  if (!isObject) return H.listSize(count) + boxed;
  const named =
    count === 0 ? H.EMPTY_OBJECT : 24 + (count < MAX_FIELDS ? count * H.SLOT : H.dictionarySize(count));
  if (indexes === 0) return named + boxed;
  const isList = lastIndex < H.placesFor(indexes + (indexes >> 1)) * 9;
  return named + boxed + (isList ? H.listSize(lastIndex + 1) : H.dictionarySize(indexes));
}

/** The bytes, once there is known to be room to parse them. Text that fits whatever it holds is not looked at. */
export function roomToParse(bytes: Uint8Array, budget: MemoryBudget = new MemoryBudget()): Uint8Array {
  if (budget.hasPlenty(bytes.length * WORST_RATIO)) budget.charge(bytes.length * USUAL_RATIO);
  else budget.charge(new JsonMeter(budget).weigh(bytes), bytes.length);
  return bytes;
}

/** The same for JSON that is then written out with indentation and parsed again, which depth makes far larger. */
export function roomToIndent(bytes: Uint8Array): Uint8Array {
  const meter = new JsonMeter(new MemoryBudget());
  const size = meter.weigh(bytes);
  meter.budget.charge(size * 2 + (bytes.length + meter.indentation) * 4);
  return bytes;
}
