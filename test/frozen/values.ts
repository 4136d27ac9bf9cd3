import * as T from 'three';
import { Bag, Purse, SWORD } from './game.ts';

const v2 = (x, y) => new T.Vector2(x, y);
const v3 = (x, y, z) => new T.Vector3(x, y, z);
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** Whole numbers, thousandths, singles and doubles: the binary format writes each in its own way. */
const WAYS = [-3, 1.234, 2 ** -20, Math.PI];

/** What the global `values` holds in every frozen world. */
export function everyValue() {
  const holes = [1, 2, 3];
  Reflect.deleteProperty(holes, 1);
  const cycle: any = { name: 'loop' };
  cycle.self = cycle;
  const point = v3(7, 8, 9);
  const whole = Uint8Array.of(1, 0, 2, 0, 3, 0, 4, 0);
  return {
    constants: [undefined, null, false, true],
    holes,
    integers: [0, -1, 127, 128, 2 ** 26 - 1, -(2 ** 26), 2 ** 26, -(2 ** 31), 2 ** 31, 2 ** 53 - 1],
    numbers: [...WAYS, NaN, Infinity, -Infinity, -0, 5e-324, 1.7976931348623157e308, 1e21, 0.1 + 0.2],
    bigints: [0n, -12n, 2n ** 80n],
    texts: ['', 'é漢😀', '"\\\n\0\u2028', '\ufeffmark', 'same start 1', 'same start 2', 'long '.repeat(120)],
    sameStarts: ['x'.repeat(130) + 'a', 'x'.repeat(130) + 'b', 'pair😀', 'pair😁'],
    surrogates: ['\ud800', 'a\udfffb'],
    keys: { z: 1, $a: 2, $$b: 3, ['__proto__']: 4, toJSON: 5, '': 6, '\udc00': 7, $class: 8 },
    bare: Object.assign(Object.create(null), { a: 1 }),
    map: new Map<unknown, unknown>([
      ['b', 1],
      [{ key: true }, [2]],
      [NaN, null],
    ]),
    set: new Set([3, 'a', 1]),
    empty: [{}, [], new Map(), new Set(), new Uint8Array(0)],
    dates: [new Date('2001-02-03T04:05:06.789Z'), new Date(-8.64e15), new Date(NaN)],
    cycle,
    twice: [point, point],
    deep: upTo(80).reduce<unknown>((inner) => [inner], 'bottom'),
    long: upTo(300),
    vectors: [...WAYS, NaN, -0].map((x) => v3(x, 1, 2)),
    quaternions: WAYS.map((x) => new T.Quaternion(x, 1, 2, 3)),
    flatVectors: WAYS.map((x) => v2(x, 1)),
    eulers: (['XYZ', 'YXZ', 'ZXY', 'ZYX', 'YZX', 'XZY'] as const).map((order) => new T.Euler(1, 2, 7, order)),
    math: [
      new T.Vector4(1, 2, 3, 4),
      new T.Color(0.25, 0.5, 0.75),
      new T.Matrix2().fromArray(upTo(4)),
      new T.Matrix3().fromArray(upTo(9)),
      new T.Matrix4().fromArray(upTo(16)),
      new T.Box2(v2(1, 2), v2(3, 4)),
      new T.Box3(v3(1, 2, 3), v3(4, 5, 6)),
      new T.Box3(),
      new T.Sphere(v3(1, 2, 3), 4),
      new T.Plane(v3(1, 2, 3), 4),
      new T.Ray(v3(1, 2, 3), v3(4, 5, 6)),
      new T.Line3(v3(1, 2, 3), v3(4, 5, 6)),
      new T.Triangle(v3(1, 2, 3), v3(4, 5, 6), v3(7, 8, 9)),
      new T.Spherical(1, 2, 3),
      new T.Cylindrical(1, 2, 3),
      new T.Frustum(...upTo(6).map((n) => new T.Plane(v3(n, n + 10, n + 20), n + 30))),
      new T.SphericalHarmonics3().fromArray(upTo(27)),
    ],
    typed: [
      Int8Array.of(-128, 127),
      Uint8Array.of(0, 255),
      Uint8ClampedArray.of(1, 254),
      Int16Array.of(-32768, 258),
      Uint16Array.of(65535, 258),
      Int32Array.of(-(2 ** 31), 258),
      Uint32Array.of(2 ** 32 - 1, 258),
      Float32Array.of(0.1, NaN, -0, Infinity),
      Float64Array.of(0.1, NaN, -0, -Infinity),
      BigInt64Array.of(-(2n ** 63n), 258n),
      BigUint64Array.of(2n ** 64n - 1n, 258n),
      Int16Array.from(upTo(257)),
    ],
    views: [whole, new Uint16Array(whole.buffer, 2, 2)],
    bag: Object.assign(new Bag(), { holds: Object.assign(new Bag(), { size: 2 }) }),
    purse: Object.assign(new Purse(), { coins: 3 }),
    coded: /a+b/giu,
    asset: SWORD,
  };
}

export const META = { place: 'Village "é" \ud800', party: [1, null, true] };
export const THUMBNAIL = Uint8Array.of(137, 80, 78, 71, 0, 255, 254);
export const LONG_NAME = 'Long'.repeat(65);
/** Three encrypted chunks, and more than IndexedDB keeps in a head. */
export const LONG_TEXT = '0123456789'.repeat(3300);
