import { ByteOutput } from './bytes.ts';
import * as C from './codes.ts';
import { MAX_MATH_SIZE, QUATERNION, VECTOR3 } from './math-kinds.ts';
import { objectList } from './object-list.ts';
import { GONE } from './records.ts';
import type { TypedArray } from './typed-arrays.ts';

/** Engines hash a very long string by its length alone, so many of one length would all collide. */
export const MAX_SHARED_TEXT = 10_000;

/** The shortest way that gives the numbers back exactly. */
function wayOf(numbers: ArrayLike<number>, count: number): number {
  let isWhole = true;
  for (let i = 0; i < count; i++) {
    const value = numbers[i]!;
    if ((value | 0) === value && (value !== 0 || 1 / value > 0)) continue;
    isWhole = false;
    // Most numbers that have no shorter way show it without a division.
    if (Math.fround(value) !== value && Math.abs(value * 1000 - Math.floor(value * 1000 + 0.5)) > 1e-4)
      return C.DOUBLES;
  }
  if (isWhole) return C.WHOLE;
  let areThousandths = true;
  let areSingles = true;
  for (let i = 0; i < count; i++) {
    const value = numbers[i]!;
    areThousandths &&= Object.is((Math.round(value * 1000) | 0) / 1000, value);
    areSingles &&= Math.fround(value) === value;
  }
  return areThousandths ? C.THOUSANDTHS : areSingles ? C.SINGLES : C.DOUBLES;
}

/** A list in which each item has one position. */
export class Listing<Item> {
  readonly items: Item[] = objectList();
  readonly #positions = new Map<unknown, number>();

  positionOf(item: Item, key: unknown = item): number {
    let position = this.#positions.get(key);
    if (position === undefined) this.#positions.set(key, (position = this.items.push(item) - 1));
    return position;
  }
}

/** Earlier records that stay in memory. New ones that are written like them can share most of it. */
export interface Precedent {
  /** Puts a text into `strings`, and returns its position. */
  place(text: string, strings: string[]): number;
  /** A copy that nobody will change. */
  copyOf(array: TypedArray): TypedArray;
}

/** Writes values as bytes, with the tables that they point into. */
export class ValueOutput extends ByteOutput {
  /** Where a caller puts the numbers for `math`. */
  readonly numbers: Float64Array = new Float64Array(MAX_MATH_SIZE);
  readonly strings: string[] = objectList();
  readonly assets: Listing<string> = new Listing();
  /** A caller can set one at any time before the records are built. */
  readonly references: number[] = [];
  /** How many objects have been mentioned. Their entries must follow in that order. */
  objectCount = 0;
  precedent: Precedent | undefined = undefined;
  protected readonly moved: number[] = [];
  readonly #stringPositions = new Map<string, number>();

  /** Any value that is not an object or a symbol. */
  primitive(value: unknown): void {
    if (typeof value === 'number') this.number(value);
    else if (typeof value === 'string') this.string(value);
    else if (typeof value === 'boolean') this.code(value ? C.TRUE : C.FALSE);
    else if (typeof value === 'bigint') this.bigint(String(value));
    else this.code(value === null ? C.NULL : C.UNDEFINED);
  }

  number(value: number): void {
    if ((value & 127) === value && (value !== 0 || 1 / value > 0)) return this.code(C.SMALL_NUMBER + value);
    if ((value | 0) === value && value !== 0) {
      this.code(C.NUMBER + C.WHOLE);
      return this.int(value);
    }
    this.numbers[0] = value;
    const way = wayOf(this.numbers, 1);
    this.code(C.NUMBER + way);
    this.#numbers(way, 1);
  }

  string(text: string): void {
    const position = this.positionOf(text);
    if (position < 256 - C.EARLY_STRING) this.code(C.EARLY_STRING + position);
    else this.#indexed(C.STRING, position);
  }

  /** In decimal. */
  bigint(digits: string): void {
    this.#indexed(C.BIGINT, this.positionOf(digits));
  }

  asset(path: string): void {
    this.#indexed(C.ASSET, this.assets.positionOf(path));
  }

  method(name: string): void {
    this.#indexed(C.METHOD, this.positionOf(name));
  }

  /** The first `count` of `numbers`. */
  math(tag: number, count: number): void {
    const way = wayOf(this.numbers, count);
    this.code((tag === VECTOR3 ? C.VECTOR3 : tag === QUATERNION ? C.QUATERNION : C.OTHER_MATH) + way);
    if (tag !== VECTOR3 && tag !== QUATERNION) this.bytes[this.at++] = tag;
    this.#numbers(way, count);
  }

  /** A hole in an array, or a field that is not saved. */
  absent(): void {
    this.code(C.ABSENT);
  }

  /** A field at its baseline that takes up a byte all the same, so that it can be moved. */
  omitted(): void {
    this.code(C.OMITTED);
  }

  /** The first mention of an object. Returns its number. */
  newObject(): number {
    this.code(C.NEXT_OBJECT);
    return this.objectCount++;
  }

  object(number: number): void {
    this.#indexed(C.OBJECT, number);
  }

  /** Returns its position in `references`. */
  reference(target: number = GONE): number {
    this.code(C.NEXT_REFERENCE);
    return this.references.push(target) - 1;
  }

  /** Makes a value that was written earlier stand for an object. */
  move(at: number, size: number, object: number): void {
    this.bytes[at] = C.MOVED;
    this.moved.push(at, size, object);
  }

  /** The position of a text in `strings`. */
  positionOf(text: string): number {
    if (text.length > MAX_SHARED_TEXT) return this.#place(text);
    let position = this.#stringPositions.get(text);
    if (position === undefined) {
      position = this.#place(text);
      // A Map has a size limit of its own, and sharing strings is only a saving.
      if (position < 4_000_000) this.#stringPositions.set(text, position);
    }
    return position;
  }

  #place(text: string): number {
    return this.precedent ? this.precedent.place(text, this.strings) : this.strings.push(text) - 1;
  }

  #indexed(code: number, position: number): void {
    this.code(code);
    this.uint(position);
  }

  #numbers(way: number, count: number): void {
    const { numbers, at, view } = this;
    if (way === C.DOUBLES) {
      for (let i = 0; i < count; i++) view.setFloat64(at + i * 8, numbers[i]!, true);
      this.at += count * 8;
    } else if (way === C.SINGLES) {
      for (let i = 0; i < count; i++) view.setFloat32(at + i * 4, numbers[i]!, true);
      this.at += count * 4;
    } else
      for (let i = 0; i < count; i++)
        this.int(way === C.WHOLE ? numbers[i]! : Math.round(numbers[i]! * 1000));
  }
}
