import {
  Box2,
  Box3,
  Color,
  Cylindrical,
  Euler,
  Frustum,
  Line3,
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
import { dataAt } from '../../base/built-ins.ts';
import { isObject } from '../../base/protocol.ts';
import { declaresMatrix2, Matrix2 } from './matrix-2.ts';
import { EULER_ORDERS, MATH_NAMES, MATH_SIZES, type MathName } from '../snapshot/math-kinds.ts';
import { MATH } from '../snapshot/tags.ts';
import type { Conversion, MathType, MathTypes } from '../values/math.ts';
import { PartJoiner } from '../values/math-parts.ts';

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
const MATRIX2 = MATH + MATH_NAMES.indexOf('Matrix2');
const BY_PROTOTYPE = new WeakMap<object, MathType | null>(
  MATH_TYPES.map((each) => [each.type.prototype, each]),
);

/** Its fields and those of its parts, which tell a `Box3` from a `Box2`. */
function shapeOf(value: unknown, depth = 0): string {
  if (!isObject(value) || depth > 3) return '';
  const keys = Object.keys(value).filter((key) => !/^is[A-Z]|^_on/.test(key));
  return `(${keys
    .sort()
    .map((key) => key + shapeOf(dataAt(value, key), depth + 1))
    .join()})`;
}

/** A game may have a second copy of three, as its own or an add-on's. Its classes have the same fields and most of the same methods. */
function typeOfAnotherCopy(value: object, prototype: object): MathType | null {
  const methods = new Set(Object.getOwnPropertyNames(prototype));
  const isLike = ({ type, tag }: MathType): boolean => {
    const ours = Object.getOwnPropertyNames(type.prototype);
    const hasMethods =
      tag === MATRIX2 ? isMatrix2 : ours.filter((name) => methods.has(name)).length > ours.length * 0.7;
    return (
      hasMethods &&
      shapeOf(new type()) === shapeOf(tag === MATRIX2 ? { elements: dataAt(value, 'elements') } : value)
    );
  };
  const isMatrix2 = declaresMatrix2(prototype);
  const like = isMatrix2 || methods.has('clone') ? MATH_TYPES.find(isLike) : undefined;
  if (!like) return null;
  const type = value.constructor as MathType['type'];
  if (like.type !== Matrix2) return { ...like, type, isOfAnotherCopy: true };
  // From the first one that the game shows, loads make three's own, and those that they have made count as such.
  Object.setPrototypeOf(Matrix2.prototype, prototype);
  return Object.assign(like, { type, isOfAnotherCopy: true });
}

export function mathTypeOfTag(tag: number): MathType {
  return MATH_TYPES[tag - MATH]!;
}

export function mathTypeOf(value: object): MathType | undefined {
  const prototype: object | null = Object.getPrototypeOf(value);
  let type = prototype && BY_PROTOTYPE.get(prototype);
  if (type === undefined) BY_PROTOTYPE.set(prototype!, (type = typeOfAnotherCopy(value, prototype!)));
  return type ?? undefined;
}

export const MATH_TYPES_OF_THREE: MathTypes = { of: mathTypeOf, ofTag: mathTypeOfTag, PartJoiner };
