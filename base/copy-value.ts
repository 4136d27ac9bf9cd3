import { accessorsOf } from './class-info.ts';
import { isData, isNode } from './protocol.ts';

interface Catalogue {
  pathOfAsset(value: object): string | undefined;
  classOf(type: unknown): { type: new () => object } | undefined;
}

/** Sets an own property, also for a key such as `__proto__`. */
export function setOwn(target: object, key: string, value: unknown): void {
  if (key === '__proto__') {
    Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
  } else (target as Record<string, unknown>)[key] = value;
}

/** Copies values deeply, assets aside. What is shared among the values given to one copier stays shared. */
export class Copier {
  readonly #catalogue: Catalogue;
  readonly #copies = new Map<object, object>();

  constructor(catalogue: Catalogue) {
    this.#catalogue = catalogue;
  }

  copy<T>(value: T): T {
    const unfilled: [object, object][] = [];
    const copyOf = (original: unknown): unknown => {
      if (typeof original !== 'object' || original === null) return original;
      if (this.#catalogue.pathOfAsset(original) !== undefined) return original;
      let copy = this.#copies.get(original);
      if (!copy) {
        copy = wholeCopy(original);
        if (!copy) unfilled.push([original, (copy = this.#emptyCopy(original))]);
        this.#copies.set(original, copy);
      }
      return copy;
    };
    const result = copyOf(value);
    for (const [original, copy] of unfilled) {
      if (original instanceof Map) {
        for (const [key, item] of original) (copy as Map<unknown, unknown>).set(copyOf(key), copyOf(item));
      } else if (original instanceof Set) {
        for (const item of original) (copy as Set<unknown>).add(copyOf(item));
      }
      for (const [key, item] of Object.entries(original)) {
        // A constructor's functions and signals belong to the instance that it made.
        const own: unknown = Object.hasOwn(copy, key) && Reflect.get(copy, key);
        if (isData(own)) setOwn(copy, key, copyOf(item));
      }
      if (this.#catalogue.classOf(original.constructor)) {
        for (const key of accessorsOf(original)) Reflect.set(copy, key, copyOf(Reflect.get(original, key)));
      }
    }
    return result as T;
  }

  #emptyCopy(original: object): object {
    if (isNode(original)) throw new Error('A node cannot be a prop. List it among the children.');
    const registered = this.#catalogue.classOf(original.constructor);
    if (registered) return emptied(new registered.type(), original);
    if (Array.isArray(original)) return emptied([], original);
    if (original instanceof Map) return new Map();
    if (original instanceof Set) return new Set();
    const prototype: object | null = Object.getPrototypeOf(original);
    if (prototype === null || prototype === Object.prototype) return Object.create(prototype);
    throw new Error(
      `A ${original.constructor.name} cannot be copied. Register its class, give it a clone method, ` +
        'or define it as an asset.',
    );
  }
}

/** Drops the items that the constructor of a collection put into it. */
function emptied(copy: object, original: object): object {
  if (copy instanceof Map || copy instanceof Set) copy.clear();
  else if (Array.isArray(copy)) {
    copy.length = 0;
    copy.length = (original as unknown[]).length;
  }
  return copy;
}

function wholeCopy(original: object): object | undefined {
  if (original instanceof Date) return new Date(original);
  if (original instanceof ArrayBuffer) return original.slice(0);
  if (original instanceof DataView) {
    return new DataView(
      original.buffer.slice(original.byteOffset, original.byteOffset + original.byteLength),
    );
  }
  // The `slice` of Node's `Buffer` shares memory.
  if (ArrayBuffer.isView(original)) return Uint8Array.prototype.slice.call(original);
  const { clone } = original as { clone?: unknown };
  return typeof clone === 'function' && !Object.hasOwn(original, 'clone') ? clone.call(original) : undefined;
}
