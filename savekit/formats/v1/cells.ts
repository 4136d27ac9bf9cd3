import { SIZE_OF_TAG, MATH_NAMES, QUATERNION, VECTOR3 } from '../../snapshot/math-kinds.ts';
import { MATH } from '../../snapshot/tags.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { FrameInput } from '../binary/frames.ts';
import { dataViewOf } from '../byte-views.ts';
import { mathData } from '../json/tags.ts';

const CONSTANTS = [{ $absent: true }, { $undefined: true }, null, false, true];
/** By code, from 3 on. */
const TEXT_TAGS = ['', '$bigint', '$asset', '$path'];
/** The tag that version 1 gave the first math type. */
const FIRST_MATH = 10;
const LONG_RUN = 7;

/** Reads the cells of a binary save of version 1, each as the data that its JSON format had. */
export class CellReader {
  readonly #codes: FrameInput;
  readonly #integers: FrameInput;
  readonly #shortNumbers: FrameInput;
  readonly #longNumbers: DataView;
  readonly #strings: readonly string[];
  readonly #idOf: (row: number) => unknown;
  #longAt = 0;
  #nextObject = 0;
  /** The code of the next cell that is not omitted, and how many are omitted before it. */
  #code = 0;
  #omitted = 0;

  /** It takes its four frames from `input`. */
  constructor(input: FrameInput, strings: readonly string[], idOf: (row: number) => unknown) {
    this.#codes = new FrameInput(input.frame());
    this.#integers = new FrameInput(input.frame());
    this.#shortNumbers = new FrameInput(input.frame());
    this.#longNumbers = dataViewOf(input.frame());
    this.#strings = strings;
    this.#idOf = idOf;
    this.#advance();
  }

  /** Passes over omitted cells, `most` at most, and returns how many. */
  skip(most: number): number {
    const count = Math.min(this.#omitted, most);
    this.#omitted -= count;
    return count;
  }

  /** A cell that is not omitted. */
  next(): unknown {
    if (this.#omitted > 0) throw corrupt('it counts more values than it has.');
    const value = this.#value(this.#code);
    this.#advance();
    return value;
  }

  finish(): void {
    if (this.#omitted !== Infinity) throw corrupt('it has more values than its records hold.');
    for (const stream of [this.#codes, this.#integers, this.#shortNumbers]) stream.finish();
  }

  #advance(): void {
    if (this.#codes.isDone) return void (this.#omitted = Infinity);
    const byte = this.#codes.byte();
    this.#code = byte & 31;
    this.#omitted = byte >> 5 === LONG_RUN ? this.#codes.uint() >>> 0 : byte >> 5;
  }

  #value(code: number): unknown {
    const integers = this.#integers;
    if (code >= 20) {
      const tag = code < 24 ? VECTOR3 : code < 28 ? QUATERNION : this.#codes.byte() - FIRST_MATH + MATH;
      if (!SIZE_OF_TAG[tag]) throw corrupt('a value is of no type.');
      const numbers = Array.from({ length: SIZE_OF_TAG[tag] }, () => this.#number(code & 3));
      return { [`$${MATH_NAMES[tag - MATH]}`]: mathData(tag, numbers) };
    }
    if (code >= 16) return this.#number(code & 3);
    if (code >= 10 && code < 15) return CONSTANTS[code - 10];
    if (code === 1) return integers.int();
    if (code === 7) return { $node: this.#idOf(integers.uint()) ?? -1 };
    if (code === 9) return { $link: integers.uint() };
    if (code === 8) this.#nextObject += integers.int();
    if (code === 2 || code === 8) return { $ref: this.#nextObject++ };
    const tag = TEXT_TAGS[code - 3];
    if (tag === undefined) throw corrupt('a value is of no type.');
    const text = this.#strings[integers.below(this.#strings.length)];
    return tag ? { [tag]: text } : text;
  }

  #number(way: number): number {
    if (way === 1 || way === 2) return this.#shortNumbers.int() / (way === 1 ? 1 : 1000);
    const at = this.#longAt;
    this.#longAt += way === 0 ? 8 : 4;
    return way === 0 ? this.#longNumbers.getFloat64(at, true) : this.#longNumbers.getFloat32(at, true);
  }
}
