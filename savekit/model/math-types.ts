import {
  Box2,
  Box3,
  Color,
  Cylindrical,
  Euler,
  Frustum,
  Line3,
  Matrix2,
  Matrix3,
  Matrix4,
  Plane,
  Quaternion,
  Ray,
  Sphere,
  Spherical,
  SphericalHarmonics3,
  Triangle,
  Vector2,
  Vector3,
  Vector4,
} from 'three';
import { MATH } from '../snapshot/cells.ts';
import {
  EULER_ORDERS,
  MATH_NAMES,
  MATH_SIZES,
  MAX_MATH_SIZE,
  type MathName,
  QUATERNION,
  VECTOR3,
} from '../snapshot/math-kinds.ts';

/** Moves one of three's math types to and from a run of numbers. */
interface Conversion<T> {
  readonly type: new () => T;
  read(value: T, floats: Float64Array, at: number): void;
  write(value: T, floats: Float64Array, at: number): void;
}

export interface MathType extends Conversion<object> {
  readonly tag: number;
  readonly size: number;
}

type Holder = Record<string, number>;

/** For a type whose numbers are at these paths, such as `min.x`. */
function byPaths(type: new () => object, paths: string[]): Conversion<object> {
  const routes = paths.map((path) => path.split('.'));
  const keys = routes.map((route) => route.pop()!);
  const holder = (value: object, i: number): Holder => routes[i]!.reduce(Reflect.get, value) as Holder;
  return {
    type,
    read: (value, floats, at) => keys.forEach((key, i) => (floats[at + i] = holder(value, i)[key]!)),
    write: (value, floats, at) => keys.forEach((key, i) => (holder(value, i)[key] = floats[at + i]!)),
  };
}

const numbered = (name: string, count: number): string[] =>
  Array.from({ length: count }, (_, i) => `${name}.${i}`);
const vectors = (...names: string[]): string[] =>
  names.flatMap((name) => [`${name}.x`, `${name}.y`, `${name}.z`]);

// The four that transforms use are written out, for speed.
const vector3: Conversion<Vector3> = {
  type: Vector3,
  read(value, floats, at) {
    floats[at] = value.x;
    floats[at + 1] = value.y;
    floats[at + 2] = value.z;
  },
  write: (value, floats, at) => void value.set(floats[at]!, floats[at + 1]!, floats[at + 2]!),
};

const quaternion: Conversion<Quaternion> = {
  type: Quaternion,
  read(value, floats, at) {
    floats[at] = value.x;
    floats[at + 1] = value.y;
    floats[at + 2] = value.z;
    floats[at + 3] = value.w;
  },
  write: (value, floats, at) =>
    void value.set(floats[at]!, floats[at + 1]!, floats[at + 2]!, floats[at + 3]!),
};

const vector2: Conversion<Vector2> = {
  type: Vector2,
  read(value, floats, at) {
    floats[at] = value.x;
    floats[at + 1] = value.y;
  },
  write: (value, floats, at) => void value.set(floats[at]!, floats[at + 1]!),
};

const euler: Conversion<Euler> = {
  type: Euler,
  read(value, floats, at) {
    floats[at] = value.x;
    floats[at + 1] = value.y;
    floats[at + 2] = value.z;
    floats[at + 3] = Math.max(0, EULER_ORDERS.indexOf(value.order));
  },
  write: (value, floats, at) =>
    void value.set(floats[at]!, floats[at + 1]!, floats[at + 2]!, EULER_ORDERS[floats[at + 3]!] ?? 'XYZ'),
};

const CONVERSIONS: Record<MathName, Conversion<object>> = {
  Vector3: vector3,
  Quaternion: quaternion,
  Vector2: vector2,
  Euler: euler,
  Vector4: byPaths(Vector4, ['x', 'y', 'z', 'w']),
  Color: byPaths(Color, ['r', 'g', 'b']),
  Matrix2: byPaths(Matrix2, numbered('elements', 4)),
  Matrix3: byPaths(Matrix3, numbered('elements', 9)),
  Matrix4: byPaths(Matrix4, numbered('elements', 16)),
  Box2: byPaths(Box2, ['min.x', 'min.y', 'max.x', 'max.y']),
  Box3: byPaths(Box3, vectors('min', 'max')),
  Sphere: byPaths(Sphere, [...vectors('center'), 'radius']),
  Plane: byPaths(Plane, [...vectors('normal'), 'constant']),
  Ray: byPaths(Ray, vectors('origin', 'direction')),
  Line3: byPaths(Line3, vectors('start', 'end')),
  Triangle: byPaths(Triangle, vectors('a', 'b', 'c')),
  Spherical: byPaths(Spherical, ['radius', 'phi', 'theta']),
  Cylindrical: byPaths(Cylindrical, ['radius', 'theta', 'y']),
  Frustum: byPaths(
    Frustum,
    numbered('planes', 6).flatMap((plane) => [...vectors(`${plane}.normal`), `${plane}.constant`]),
  ),
  SphericalHarmonics3: byPaths(SphericalHarmonics3, vectors(...numbered('coefficients', 9))),
};

const MATH_TYPES: MathType[] = MATH_NAMES.map((name, i) => ({
  ...CONVERSIONS[name],
  tag: MATH + i,
  size: MATH_SIZES[name],
}));
const BY_PROTOTYPE = new Map<unknown, MathType>(MATH_TYPES.map((each) => [each.type.prototype, each]));

export function mathTypeOfTag(tag: number): MathType {
  return MATH_TYPES[tag - MATH]!;
}

export function mathTypeOf(value: object): MathType | undefined {
  return BY_PROTOTYPE.get(Object.getPrototypeOf(value));
}

/** Calls through `type` cannot be inlined, so the commonest types go round it. */
export function readMath(type: MathType, value: object, floats: Float64Array, at: number): void {
  if (type.tag === VECTOR3) vector3.read(value as Vector3, floats, at);
  else if (type.tag === QUATERNION) quaternion.read(value as Quaternion, floats, at);
  else type.read(value, floats, at);
}

export function writeMath(type: MathType, value: object, floats: Float64Array, at: number): void {
  if (type.tag === VECTOR3) vector3.write(value as Vector3, floats, at);
  else if (type.tag === QUATERNION) quaternion.write(value as Quaternion, floats, at);
  else type.write(value, floats, at);
}

export function makeMath(type: MathType, floats: Float64Array, at: number): object {
  const value = new type.type();
  type.write(value, floats, at);
  return value;
}

/** Whether `floats` has these numbers from `at` on, down to the sign of a zero. */
export function areSame(floats: Float64Array, at: number, numbers: Float64Array): boolean {
  for (let i = 0; i < numbers.length; i++) if (!Object.is(floats[at + i], numbers[i])) return false;
  return true;
}

const scratch = new Float64Array(MAX_MATH_SIZE);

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

  isAt(floats: Float64Array, at: number): boolean {
    return areSame(floats, at, this.floats);
  }

  matches(value: unknown): boolean {
    if (!(value instanceof Object) || mathTypeOf(value) !== this.type) return false;
    this.type.read(value, scratch, 0);
    return this.isAt(scratch, 0);
  }

  make(): object {
    return makeMath(this.type, this.floats, 0);
  }
}
