import type { Accessor } from '../../base/class-info.ts';
import { isObject } from '../../base/protocol.ts';
import { MAX_MATH_SIZE } from '../snapshot/math-kinds.ts';
import type { PartJoiner } from './math-parts.ts';

/** Moves a math type, such as a vector, to and from a run of numbers. */
export interface Conversion<T> {
  readonly type: new () => T;
  read(value: T, floats: Float64Array, at: number): void;
  write(value: T, floats: Float64Array, at: number): void;
}

export interface MathType extends Conversion<object> {
  readonly tag: number;
  readonly size: number;
  /** Whether its class is from another copy of the library than savekit's. */
  readonly isOfAnotherCopy?: boolean;
}

/** The math library that a game uses. */
export interface MathTypes {
  of(this: void, value: object): MathType | undefined;
  ofTag(tag: number): MathType;
  /** Only for a library whose values have parts, so that a game without one does not carry the code. */
  readonly PartJoiner?: typeof PartJoiner;
}

export function makeMath(type: MathType, floats: Float64Array, at = 0): object {
  const value = new type.type();
  type.write(value, floats, at);
  return value;
}

const scratch = new Float64Array(MAX_MATH_SIZE);

/** Whether `value` is of this type and has these numbers. */
export function isMath(value: unknown, type: MathType, floats: Float64Array): boolean {
  if (!isObject(value) || Object.getPrototypeOf(value) !== type.type.prototype) return false;
  type.read(value, scratch, 0);
  return areSame(scratch, floats, type.size);
}

/** Down to the sign of a zero. */
export function areSame(a: Float64Array, b: Float64Array, count: number): boolean {
  for (let i = 0; i < count; i++) if (!Object.is(a[i], b[i])) return false;
  return true;
}

/** For a read-only field that holds a math value, which a load has to write into. */
export function fixedMathAccessor(key: string, math: MathTypes): Accessor {
  return {
    isFixed: true,
    get: (holder) => holder[key],
    set(holder, value) {
      const type = math.of(holder[key])!;
      if (!isObject(value) || math.of(value)?.tag !== type.tag)
        throw new TypeError(`${key} must be a ${type.type.name}.`);
      const { floats } = FixedMath.of(type, value);
      // Writing a turn sets its other view too, which need not give the same numbers back.
      if (!isMath(holder[key], type, floats)) type.write(holder[key], floats, 0);
    },
  };
}

/** A math value that cannot change: what a baseline holds. */
export class FixedMath {
  readonly type: MathType;
  readonly floats: Float64Array;

  constructor(type: MathType, floats: Float64Array) {
    this.type = type;
    this.floats = floats;
  }

  static of(type: MathType, value: object): FixedMath {
    const floats = new Float64Array(type.size);
    type.read(value, floats, 0);
    return new FixedMath(type, floats);
  }

  matches(value: unknown): boolean {
    return isMath(value, this.type, this.floats);
  }

  make(): object {
    return makeMath(this.type, this.floats);
  }
}
