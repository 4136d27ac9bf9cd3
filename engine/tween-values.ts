import type { Euler, Quaternion, Vector3 } from 'three';
import { isObject } from '../base/protocol.ts';

/** One of three's vectors, turns, colours or matrices. */
export interface MathValue {
  clone(): this;
  copy(other: never): unknown;
  toArray(): ArrayLike<unknown>;
  fromArray(parts: never): unknown;
}

export type Tweenable = number | MathValue;

export function isMathValue(value: unknown): value is MathValue {
  const math = value as Partial<MathValue>;
  return isObject(value) && typeof math.fromArray === 'function' && typeof math.clone === 'function';
}

/** Whether a tween can go from one to the other. */
export function areAlike(a: unknown, b: unknown): boolean {
  if (typeof a === 'number') return typeof b === 'number';
  return isMathValue(a) && isObject(b) && a.constructor === b.constructor;
}

export function kindOf(value: unknown): string {
  return isObject(value) ? `a ${value.constructor?.name}` : value === null ? 'null' : `a ${typeof value}`;
}

export function copyOf<T extends Tweenable>(value: T): T {
  return typeof value === 'number' ? value : (value.clone() as T);
}

/** Sets each number of `out` from those of `a` and `b`. The order of angles is that of `a`. */
function combine(
  out: MathValue,
  a: MathValue,
  b: MathValue,
  by: (x: number, y: number) => number,
): MathValue {
  const others = b.toArray();
  const parts = Array.from(a.toArray(), (x, i) => (typeof x === 'number' ? by(x, others[i] as number) : x));
  out.fromArray(parts as never);
  return out;
}

/** Where a tween ends that starts at `from`. */
export function endOf(from: Tweenable, goal: Tweenable, isRelative: boolean): Tweenable {
  if (typeof from === 'number') return isRelative ? from + (goal as number) : goal;
  if (isRelative && 'isQuaternion' in from) return (from as Quaternion).clone().multiply(goal as Quaternion);
  if (!isRelative && !('isEuler' in from)) return goal;
  return combine(from.clone(), from, goal as MathValue, (x, y) => (isRelative ? x + y : y));
}

/** Makes `out` the value that lies a share of the way from one to the other. */
export type Mixer = (out: any, from: any, to: any, share: number) => unknown;

const mixVectors: Mixer = (out: Vector3, from, to, share) => out.lerpVectors(from, to, share);
const mixTurns: Mixer = (out: Quaternion, from, to, share) => out.slerpQuaternions(from, to, share);
const mixAngles: Mixer = (out: Euler, { x, y, z }: Euler, to: Euler, share) =>
  out.set(x + (to.x - x) * share, y + (to.y - y) * share, z + (to.z - z) * share);
const mixColors: Mixer = (out, from, to, share) => out.lerpColors(from, to, share);
const mixParts: Mixer = (out, from, to, share) => combine(out, from, to, (x, y) => x + (y - x) * share);

export function mixerOf(value: MathValue): Mixer {
  if ('lerpVectors' in value) return mixVectors;
  if ('isQuaternion' in value) return mixTurns;
  return 'isEuler' in value ? mixAngles : 'isColor' in value ? mixColors : mixParts;
}
