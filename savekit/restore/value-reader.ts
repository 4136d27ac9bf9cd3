import { setOwn } from '../../engine/copy-value.ts';
import type { Failures } from '../../engine/failures.ts';
import { makeMath, mathTypeOfTag } from '../model/math-types.ts';
import * as C from '../snapshot/cells.ts';
import { codecOrder } from '../snapshot/codec-order.ts';
import type { Places } from '../snapshot/places.ts';
import * as R from '../snapshot/records.ts';
import { bytesOf, type TypedArray, viewOf } from '../snapshot/typed-arrays.ts';
import { corrupt } from '../snapshot/verify.ts';
import { primitiveOf } from './scalars.ts';

/** What a value reader leaves to its user: everything that depends on the game. */
export interface ReaderHost {
  readonly places: Places;
  node(row: number): unknown;
  nodeAt(path: string): unknown;
  link(index: number): unknown;
  asset(path: string): unknown;
  part(row: number, key: string): unknown;
  decode(codec: string, data: unknown): unknown;
  makeInstance(index: number, layout: number): object;
  fillInstance(instance: object, start: number, layout: number): void;
}

/**
 * Turns cells into values. Every object is made empty first and filled afterwards, which is what
 * restores sharing and cycles at any depth. It can fill them again, in place.
 */
export class ValueReader {
  /** By number. An object that is put here before `make` is used in place of a new one. */
  readonly objects: unknown[];
  /** Those of them that are not filled. */
  readonly untouched: Set<number> = new Set();
  /** The object that is being filled, or -1. */
  current = -1;
  readonly #records: R.Records;
  readonly #host: ReaderHost;
  readonly #failures: Failures;
  #hasCodecs = false;

  constructor(records: R.Records, host: ReaderHost, failures: Failures) {
    this.#records = records;
    this.#host = host;
    this.#failures = failures;
    this.objects = Array<unknown>(records.objects.length / R.OBJECT_SIZE).fill(null);
  }

  value(cell: number): unknown {
    const tag = cell & C.TAG_MASK;
    const payload = cell >> C.TAG_BITS;
    if (tag < C.ASSET) return primitiveOf(this.#records, cell);
    switch (tag) {
      case C.OBJECT:
        return this.objects[payload];
      case C.NODE:
        return this.#host.node(payload);
      case C.NODE_PATH:
        return this.#host.nodeAt(this.#records.strings[payload]!);
      case C.ASSET:
        return this.#host.asset(this.#records.strings[payload]!);
      case C.LINK:
        return this.#host.link(payload);
      default:
        return makeMath(mathTypeOfTag(tag), this.#records.floats, payload);
    }
  }

  /** Makes the objects that are not there yet, empty. */
  make(): void {
    const { objects } = this;
    for (let index = 0; index < objects.length; index++) {
      try {
        objects[index] ??= this.#makeEmpty(index);
      } catch (error) {
        this.#fail(error, index);
      }
    }
  }

  /** `again` says that they may have content, which goes. `forCodec` is told of each object in a codec's data, before the codec runs. */
  fill(again: boolean, forCodec?: (index: number) => void): void {
    const count = this.objects.length;
    const table = this.#records.objects;
    const first = this.#hasCodecs ? new Set(codecOrder(this.#records, cyclic)) : undefined;
    for (const index of first ?? []) {
      // A codec may throw for nodes that are not filled yet. It then gives null, and runs again.
      this.#attemptFill(
        index,
        again,
        !again && forCodec !== undefined && table[index * R.OBJECT_SIZE + R.SHAPE] === R.CODED,
      );
      forCodec?.(index);
    }
    // A setter may read what it is given, so instances come last, and inner ones before their holders.
    for (const instances of [false, true]) {
      for (let index = count - 1; index >= 0; index--) {
        if ((table[index * R.OBJECT_SIZE + R.SHAPE] === R.INSTANCE) === instances && !first?.has(index))
          this.#attemptFill(index, again);
      }
    }
  }

  #makeEmpty(index: number): unknown {
    const { objects, cells, arrays } = this.#records;
    const at = index * R.OBJECT_SIZE;
    const first = objects[at + R.FIRST]!;
    const detail = objects[at + R.DETAIL]!;
    switch (objects[at + R.SHAPE]) {
      case R.PLAIN:
        return {};
      case R.ARRAY:
        // Pushing would leave room for a dozen more items in each.
        return Array<unknown>(objects[at + R.LENGTH]!);
      case R.INSTANCE:
        return this.#host.makeInstance(index, detail);
      case R.BARE:
        return Object.create(null);
      case R.MAP:
        return new Map();
      case R.SET:
        return new Set();
      case R.DATE:
        return new Date(0);
      case R.TYPED:
        return arrays[detail]!.slice();
      case R.VIEW: {
        const outerIndex = cells[first]! >> C.TAG_BITS;
        const outer = (this.objects[outerIndex] ??= this.#makeEmpty(outerIndex)) as TypedArray;
        const [offset, length] = [this.value(cells[first + 1]!), this.value(cells[first + 2]!)] as number[];
        return viewOf(detail, outer.buffer, offset, length);
      }
      case R.SHARED_MATH:
        return this.value(cells[first]!);
      case R.PART:
        return null;
      default:
        this.#hasCodecs = true;
        return null;
    }
  }

  /** Parts of transforms belong to nodes, so they are looked up whenever the nodes may have changed. */
  findParts(): void {
    const { objects, cells, strings } = this.#records;
    for (let at = 0; at < objects.length; at += R.OBJECT_SIZE) {
      if (objects[at + R.SHAPE] !== R.PART) continue;
      const first = objects[at + R.FIRST]!;
      const key = strings[cells[first + 1]! >> C.TAG_BITS]!;
      this.objects[at / R.OBJECT_SIZE] = this.#host.part(cells[first]! >> C.TAG_BITS, key);
    }
  }

  #attemptFill(index: number, again: boolean, mayFail = false): void {
    if (this.untouched.size > 0 && this.untouched.has(index)) return;
    try {
      this.#fill((this.current = index), again);
    } catch (error) {
      if (!mayFail) this.#fail(error, index);
    }
    this.current = -1;
  }

  #fail(error: unknown, index: number): void {
    this.#failures.add(error, () => `while ${this.#host.places.ofObject(index)} was loaded`);
  }

  #fill(index: number, again: boolean): void {
    const { objects, cells, strings, arrays, floats } = this.#records;
    const at = index * R.OBJECT_SIZE;
    const first = objects[at + R.FIRST]!;
    const end = first + objects[at + R.LENGTH]!;
    const target = this.objects[index] as object;
    // Start-up code may freeze what it was given.
    if (
      again &&
      target &&
      Object.isFrozen(target) &&
      objects[at + R.SHAPE]! <= R.ARRAY &&
      !(target instanceof Map)
    )
      return;
    switch (objects[at + R.SHAPE]) {
      case R.PLAIN:
      case R.BARE:
        if (again && !this.#hasKeys(target, first, end))
          for (const key of Object.keys(target)) Reflect.deleteProperty(target, key);
        for (let i = first; i < end; i += 2)
          setOwn(target, strings[cells[i]! >> C.TAG_BITS]!, this.value(cells[i + 1]!));
        return;
      case R.ARRAY: {
        const items = target as unknown[];
        if (items.length !== end - first) items.length = end - first;
        for (let i = first; i < end; i++) {
          if (cells[i] === C.ABSENT) Reflect.deleteProperty(items, i - first);
          else items[i - first] = this.value(cells[i]!);
        }
        return;
      }
      case R.INSTANCE:
        if (target) this.#host.fillInstance(target, first, objects[at + R.DETAIL]!);
        return;
      case R.MAP:
        (target as Map<unknown, unknown>).clear();
        for (let i = first; i < end; i += 2)
          (target as Map<unknown, unknown>).set(this.value(cells[i]!), this.value(cells[i + 1]!));
        return;
      case R.SET:
        (target as Set<unknown>).clear();
        for (let i = first; i < end; i++) (target as Set<unknown>).add(this.value(cells[i]!));
        return;
      case R.DATE:
        (target as Date).setTime(this.value(cells[first]!) as number);
        return;
      case R.TYPED:
        // One that start-up code sent to a worker has no bytes left.
        if (again && (target as TypedArray).length > 0)
          bytesOf(target as TypedArray).set(bytesOf(arrays[objects[at + R.DETAIL]!]!));
        return;
      case R.SHARED_MATH:
        if (again)
          mathTypeOfTag(cells[first]! & C.TAG_MASK).write(target, floats, cells[first]! >> C.TAG_BITS);
        return;
      case R.CODED:
        if (this.#hasCodecs)
          this.objects[index] = this.#host.decode(
            strings[cells[first]! >> C.TAG_BITS]!,
            this.value(cells[first + 1]!),
          );
    }
  }

  #hasKeys(target: object, first: number, end: number): boolean {
    const { cells, strings } = this.#records;
    const keys = Object.keys(target);
    return (
      keys.length * 2 === end - first &&
      keys.every((key, i) => key === strings[cells[first + i * 2]! >> C.TAG_BITS])
    );
  }
}

function cyclic(): never {
  throw corrupt('the data of a codec contains itself.');
}
