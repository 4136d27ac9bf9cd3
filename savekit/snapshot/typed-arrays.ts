import { prototypeOf } from '../../base/built-ins.ts';

export const TYPED_ARRAYS = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
] as const;

export type TypedArray = InstanceType<(typeof TYPED_ARRAYS)[number]>;

/** The position of its exact type in `TYPED_ARRAYS`, or -1. */
export function typeOfArray(value: object): number {
  const prototype = prototypeOf(value);
  return TYPED_ARRAYS.findIndex((type) => type.prototype === prototype);
}

export function viewOf(type: number, buffer: ArrayBuffer, byteOffset?: number, length?: number): TypedArray {
  return new (TYPED_ARRAYS[type] as Uint8ArrayConstructor)(buffer, byteOffset, length);
}

/** Also of one from another realm, such as a frame or a test runner's sandbox. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === 'Uint8Array';
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}
