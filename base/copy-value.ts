import { bytesIn, isBuiltIn, isMap, isSet, prototypeOf, setOwn } from './built-ins.ts';
import { accessorsOf } from './class-info.ts';
import { isData, isNode } from './protocol.ts';
import type { Registry } from './registry.ts';
import { Immutables } from './throughout.ts';

/** Copies values deeply, but for assets and what is frozen throughout. What is shared among the values given to one copier stays shared. */
export class Copier {
  readonly #project: Registry;
  readonly #copies = new Map<object, object>();
  #immutables: Immutables | undefined;

  constructor(project: Registry) {
    this.#project = project;
  }

  copy<T>(value: T): T {
    const unfilled: [object, object][] = [];
    const copyOf = (original: unknown): unknown => {
      if (typeof original !== 'object' || original === null) return original;
      if (this.#project.pathOfAsset(original) !== undefined) return original;
      if (Object.isFrozen(original) && (this.#immutables ??= new Immutables(this.#project)).has(original))
        return original;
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
      if (Object.isFrozen(copy)) continue;
      if (isMap(original)) {
        for (const [key, item] of original) (copy as Map<unknown, unknown>).set(copyOf(key), copyOf(item));
      } else if (isSet(original)) {
        for (const item of original) (copy as Set<unknown>).add(copyOf(item));
      }
      for (const [key, item] of Object.entries(original)) {
        // A constructor's functions and signals belong to the instance that it made.
        const own: unknown = Object.hasOwn(copy, key) && Reflect.get(copy, key);
        if (isData(own)) setOwn(copy, key, copyOf(item));
      }
      if (this.#project.classOf(original.constructor)) {
        for (const key of accessorsOf(original)) Reflect.set(copy, key, copyOf(Reflect.get(original, key)));
      }
      if (Object.isFrozen(original)) Object.freeze(copy);
    }
    return result as T;
  }

  #emptyCopy(original: object): object {
    if (isNode(original)) throw new Error('A node cannot be a prop. List it among the children.');
    const registered = this.#project.classOf(original.constructor);
    if (registered)
      return emptied(
        registered.make(() => original),
        original,
      );
    if (Array.isArray(original)) return emptied([], original);
    if (isMap(original)) return new Map();
    if (isSet(original)) return new Set();
    const prototype = prototypeOf(original);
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

const HOLDERS: readonly object[] = [Object, Array, Map, Set].map((type) => type.prototype);

function wholeCopy(original: object): object | undefined {
  const prototype = prototypeOf(original);
  if (prototype === ArrayBuffer.prototype) return bytesIn(original)!.slice().buffer;
  if (prototype === DataView.prototype) return new DataView(bytesIn(original)!.slice().buffer);
  // The `slice` of Node's `Buffer` shares memory.
  if (ArrayBuffer.isView(original)) return Uint8Array.prototype.slice.call(original);
  if (prototype === URL.prototype) return new URL(original as URL);
  if (prototype === URLSearchParams.prototype) return new URLSearchParams(original as URLSearchParams);
  if (prototype === Date.prototype) return new Date(original as Date);
  if (isBuiltIn(prototype) && !HOLDERS.includes(prototype!)) {
    const copy = structuredClone(original);
    if (prototype === RegExp.prototype) (copy as RegExp).lastIndex = (original as RegExp).lastIndex;
    return Object.assign(copy, 'stack' in original && original);
  }
  const { clone } = original as { clone?: unknown };
  return typeof clone === 'function' && !Object.hasOwn(original, 'clone') ? clone.call(original) : undefined;
}
