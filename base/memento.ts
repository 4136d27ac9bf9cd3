import { bytesIn, dataAt, isDate, isGetter, isMap, isSet, setOwn } from './built-ins.ts';

/** What one object holds at a moment, without what is inside that. It tells whether that has changed, and puts it back. */
export class Memento {
  readonly object: object;
  /** Null for a collection, a date or bytes. */
  readonly keys: readonly string[] | null;
  /** Those of a map are its keys and values in turn. */
  readonly values: ArrayLike<unknown>;
  readonly #hasFixedKeys: boolean;

  /** With `keys` it is about just these, which may be accessors. */
  constructor(object: object, keys?: readonly string[]) {
    this.object = object;
    this.#hasFixedKeys = keys !== undefined;
    const items = keys ? undefined : itemsOf(object);
    this.keys = items ? null : (keys ?? Object.keys(object));
    this.values = items?.slice() ?? this.keys!.map((key) => this.read(key));
  }

  /** Tells `visit` of each object or function, with the key or position that leads to it. */
  eachObject(visit: (value: object, key: string) => void): void {
    const { object, keys, values } = this;
    const step = !keys && isMap(object) ? 2 : 1;
    for (let i = step - 1; i < (values instanceof Uint8Array ? 0 : values.length); i += step) {
      const key = step === 2 ? values[i - 1] : i;
      if (Object(key) === key) visit(key as object, `key ${i >> 1}`);
      if (Object(values[i]) === values[i])
        visit(values[i] as object, keys?.[i] ?? (Object(key) === key ? `value ${i >> 1}` : String(key)));
    }
  }

  /** What the object has under a key now. */
  read(key: string): unknown {
    return this.#hasFixedKeys ? Reflect.get(this.object, key) : dataAt(this.object, key);
  }

  isIntact(): boolean {
    const { object, keys, values } = this;
    if (!keys) return isSame(itemsOf(object)!, values);
    return (
      (this.#hasFixedKeys || isSame(Object.keys(object), keys)) &&
      keys.every((key, i) => Object.is(this.read(key), values[i]))
    );
  }

  restore(): void {
    const { object, keys } = this;
    const values = this.values as unknown[];
    if (this.isIntact()) return;
    if (keys) this.#restoreKeys(keys);
    else if (isMap(object)) {
      object.clear();
      for (let i = 0; i < values.length; i += 2) object.set(values[i], values[i + 1]);
    } else if (isSet(object)) {
      object.clear();
      for (const item of values) object.add(item);
    } else if (isDate(object)) object.setTime(values[0] as number);
    else if (!Array.isArray(object)) {
      if (bytesIn(object)!.length === values.length) bytesIn(object)!.set(values as number[]);
    } else if (!Object.isFrozen(object)) {
      object.length = 0;
      object.length = values.length;
      values.forEach((item, i) => (object[i] = item));
    }
  }

  /** Puts back the value of one of `keys`. An accessor that it did not read is left alone. */
  restoreKey(position: number): void {
    const [key, value] = [this.keys![position]!, this.values[position]];
    if (!(key in this.object) || !Object.is(this.read(key), value)) setOwn(this.object, key, value);
  }

  #restoreKeys(keys: readonly string[]): void {
    const { object } = this;
    if (Object.isFrozen(object)) return;
    // Those from the first that is out of place go, and come back in their order.
    const present = this.#hasFixedKeys ? [] : Object.keys(object);
    const first = present.findIndex((key, i) => key !== keys[i]);
    for (const key of first < 0 ? [] : present.slice(first))
      if (!isGetter(object, key)) Reflect.deleteProperty(object, key);
    keys.forEach((_, i) => this.restoreKey(i));
  }
}

function itemsOf(object: object): unknown[] | Uint8Array | undefined {
  if (Array.isArray(object)) return object;
  if (isMap(object)) return [...object].flat();
  if (isSet(object)) return [...object];
  return isDate(object) ? [object.getTime()] : bytesIn(object);
}

function isSame(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) return false;
  return true;
}

/** A key as one step of a path, in which `/` parts the steps and `@` starts a note. */
export function stepOf(key: string): string {
  return /[%/@]/.test(key) ? key.replace(/[%/@]/g, encodeURIComponent) : key;
}

export function keysOfPath(path: string): string[] {
  return path.split('/').map((step) => step.replace(/%(25|2F|40)/g, decodeURIComponent));
}
