/** The language's and the platform's classes whose instances a save holds without any registering. */
const BUILT_INS: readonly { name: string; prototype: object }[] = [
  [Object, Array, Map, Set, Date, RegExp, ArrayBuffer, DataView, URL, URLSearchParams],
  [Number, String, Boolean, BigInt],
  [Error, AggregateError, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError],
  [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array],
  [Float32Array, Float64Array, BigInt64Array, BigUint64Array],
].flat();

/** Whether the language or the platform gives the class, so that its instances may hold what no field shows. */
export function isPlatformClass(type: Function): boolean {
  const tag: unknown = Object.getOwnPropertyDescriptor(type.prototype ?? {}, Symbol.toStringTag)?.value;
  return (
    (tag === type.name && type.name in globalThis) ||
    /^function \w+\(\) \{\s+\[native code]/.test(Function.prototype.toString.call(type))
  );
}

function localPrototype(prototype: object): object {
  const type: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  const isOfClass = typeof type === 'function' && type.prototype === prototype && isPlatformClass(type);
  return (isOfClass && BUILT_INS.find(({ name }) => name === type.name)?.prototype) || prototype;
}

const localPrototypes = new WeakMap<object, object>();

/** Each frame, worker and test sandbox has built-in classes of its own. For one of theirs, this gives ours. */
export function prototypeOf(value: object): object | null {
  const prototype: object | null = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === Array.prototype) return prototype;
  if (prototype === null || prototype instanceof Object) return prototype;
  if (!localPrototypes.has(prototype)) localPrototypes.set(prototype, localPrototype(prototype));
  return localPrototypes.get(prototype)!;
}

export function isBuiltIn(prototype: object | null): boolean {
  return BUILT_INS.some((type) => type.prototype === prototype);
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = prototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

export function isMap(value: object): value is Map<unknown, unknown> {
  return value instanceof Map || prototypeOf(value) === Map.prototype;
}

export function isSet(value: object): value is Set<unknown> {
  return value instanceof Set || prototypeOf(value) === Set.prototype;
}

export function isDate(value: object): value is Date {
  return value instanceof Date || prototypeOf(value) === Date.prototype;
}

/** The bytes of a buffer or of a view, or undefined for anything else. */
export function bytesIn(value: object): Uint8Array | undefined {
  const view = ArrayBuffer.isView(value) ? value : undefined;
  if (!view && prototypeOf(value) !== ArrayBuffer.prototype) return undefined;
  const buffer = view?.buffer ?? (value as ArrayBuffer);
  // One that was sent to a worker has no bytes left.
  return buffer.byteLength > 0
    ? new Uint8Array(buffer, view?.byteOffset, view?.byteLength)
    : new Uint8Array();
}

/** Sets an own property, also for a key such as `__proto__`. A lone getter stays, as it follows from other state. */
export function setOwn(target: object, key: string, value: unknown): void {
  if (key === '__proto__') {
    Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
    return;
  }
  try {
    (target as Record<string, unknown>)[key] = value;
  } catch (error) {
    // Asking first would slow down every load.
    const field = Object.getOwnPropertyDescriptor(target, key);
    if (field?.get === undefined || field.set !== undefined) throw error;
  }
}

/** The value of an own data field. No getter runs. */
export function dataAt(holder: object, key: string): unknown {
  return Object.getOwnPropertyDescriptor(holder, key)?.value;
}

export function isGetter(holder: object, key: string): boolean {
  return Object.getOwnPropertyDescriptor(holder, key)?.get !== undefined;
}
