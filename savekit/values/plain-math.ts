import { MATH_NAMES, MATH_SIZES } from '../snapshot/math-kinds.ts';
import { MATH } from '../snapshot/tags.ts';
import type { MathType, MathTypes } from './math.ts';

/** Stands in for a vector or the like where there is no three.js. Later saves write it back as it was. */
class SavedMath {
  numbers: number[] = [];
}

const types = new Map<unknown, MathType>();

function ofTag(tag: number): MathType {
  if (types.has(tag)) return types.get(tag)!;
  const size = MATH_SIZES[MATH_NAMES[tag - MATH]!];
  const type: MathType = {
    type: class extends SavedMath {},
    tag,
    size,
    read: (value, floats, at) => floats.set((value as SavedMath).numbers, at),
    write: (value, floats, at) => void ((value as SavedMath).numbers = [...floats.subarray(at, at + size)]),
  };
  types.set(tag, type).set(type.type, type);
  return type;
}

export const PLAIN_MATH: MathTypes = {
  of: (value) => (value instanceof SavedMath ? types.get(value.constructor) : undefined),
  ofTag,
};
