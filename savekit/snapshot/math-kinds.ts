import { MATH } from './tags.ts';

/** three's math types with their counts of numbers, in the order of their tags. Saves depend on it. */
export const MATH_SIZES = {
  Vector3: 3,
  Quaternion: 4,
  Vector2: 2,
  Euler: 4,
  Vector4: 4,
  Color: 3,
  Matrix2: 4,
  Matrix3: 9,
  Matrix4: 16,
  Box2: 4,
  Box3: 6,
  Sphere: 4,
  Plane: 4,
  Ray: 6,
  Line3: 6,
  Triangle: 9,
  Spherical: 3,
  Cylindrical: 3,
  Frustum: 24,
  SphericalHarmonics3: 27,
} as const;

export type MathName = keyof typeof MATH_SIZES;

export const MATH_NAMES = Object.keys(MATH_SIZES) as readonly MathName[];
export const VECTOR3 = MATH;
export const QUATERNION = MATH + 1;
export const VECTOR2 = MATH + 2;
export const EULER = MATH + 3;
export const MAX_MATH_SIZE = 27;

/** By tag, and 0 for a tag that is not a math type's. */
export const SIZE_OF_TAG: Uint8Array = new Uint8Array(32);
SIZE_OF_TAG.set(Object.values(MATH_SIZES), MATH);

/** An `Euler`'s fourth number is a position in this list. */
export const EULER_ORDERS = ['XYZ', 'YXZ', 'ZXY', 'ZYX', 'YZX', 'XZY'] as const;
