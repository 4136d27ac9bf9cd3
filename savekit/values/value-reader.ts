import { isGetter, isMap, setOwn } from '../../base/built-ins.ts';
import type { Failures } from '../../base/failures.ts';
import { codecOrder } from '../snapshot/codec-order.ts';
import { Cursor } from '../snapshot/cursor.ts';
import type { Places } from '../snapshot/places.ts';
import * as I from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import * as T from '../snapshot/tags.ts';
import { bytesOf, type TypedArray, viewOf } from '../snapshot/typed-arrays.ts';
import { makeMath, type MathTypes } from './math.ts';

/** What a value reader leaves to its user: everything that depends on the game. */
export interface ReaderHost {
  readonly places: Places;
  reference(target: number): unknown;
  asset(path: string): unknown;
  method(name: string): unknown;
  decode(codec: string, data: unknown): unknown;
  /** The live object that it is, if that is found only when it is needed. */
  find?(object: number): unknown;
  makeInstance(object: number): object;
  fillInstance(instance: object, object: number): void;
  /** For a math value or typed array that may have been in the game, before it gets its saved properties. */
  clearAdded?(value: object): void;
  setAdded(value: object, key: string, item: unknown): void;
}

/** How a load knows one live object. `first` and `second` are primitives, unless `tag` says that `first` is a target. */
export interface Identity {
  readonly object: number;
  readonly how: number;
  readonly tag: number;
  readonly first: unknown;
  readonly second: unknown;
}

export function identitiesIn({ identities, records }: I.RecordsIndex): Identity[] {
  const cursor = new Cursor(records);
  const found: Identity[] = [];
  for (let at = 0; at < identities.length; at += I.IDENTITY_SIZE) {
    cursor.seek(identities, at);
    const tag = cursor.next();
    const first = T.isPrimitive(tag) ? cursor.value : cursor.target;
    const second = T.isPrimitive(cursor.next()) ? cursor.value : null;
    found.push({ object: identities[at + I.SUBJECT]!, how: identities[at + I.HOW]!, tag, first, second });
  }
  return found;
}

/**
 * Turns records into values. Every object is made empty first and filled afterwards, which is what
 * restores sharing and cycles at any depth. It can fill them again, in place.
 */
export class ValueReader {
  readonly index: I.RecordsIndex;
  /** By number. An object that is put here before `make` is used in place of a new one. */
  readonly objects: unknown[];
  /** Those of them that are not filled. */
  readonly untouched: Set<number> = new Set();
  /** The object that is being filled, or -1. */
  current = -1;
  /** Whether any object may have content before it is filled. */
  hasContent = false;
  readonly host: ReaderHost;
  /** The instances that are being made. */
  readonly #making: number[] = [];
  readonly #math: MathTypes;
  readonly #failures: Failures;
  readonly #cursor: Cursor;

  constructor(index: I.RecordsIndex, math: MathTypes, host: ReaderHost, failures: Failures) {
    this.index = index;
    this.host = host;
    this.#math = math;
    this.#failures = failures;
    this.#cursor = new Cursor(index.records);
    this.objects = Array<unknown>(index.objectCount).fill(null);
  }

  /** The value that a cursor has just read. It is `NOTHING` if there is none. */
  value(cursor: Cursor, tag: number): unknown {
    if (tag < T.ASSET) return tag > T.ABSENT ? cursor.value : R.NOTHING;
    if (tag === T.OBJECT) return this.objects[cursor.target];
    if (tag === T.REFERENCE) return this.host.reference(cursor.target);
    if (tag === T.ASSET) return this.host.asset(cursor.value as string);
    if (tag === T.METHOD) return this.host.method(cursor.value as string);
    return makeMath(this.#math.ofTag(tag), cursor.numbers);
  }

  /** The values that no node holds. */
  loose(): unknown[] {
    const cursor = this.index.open(I.LOOSE_HOLDER);
    return Array.from({ length: this.index.looseCount }, () => this.#next(cursor));
  }

  /** Takes the objects that nothing can have changed, if this process captured the records. */
  takeImmutables(): void {
    this.index.records.immutables?.forEach((live, object) => {
      this.objects[object] = live;
      this.untouched.add(object);
    });
  }

  /** Makes the objects that are not there yet, empty. */
  make(): void {
    for (let object = 0; object < this.objects.length; object++) this.makeOne(object);
  }

  makeOne(object: number): void {
    try {
      this.objects[object] ??= this.#makeEmpty(object);
    } catch (error) {
      this.#fail(error, object);
    }
  }

  /** `again` says that they may have content, which goes. `forCodec` is told of each object in a codec's data, before the codec runs. */
  fill(again: boolean, forCodec?: (object: number) => void): void {
    const { index } = this;
    const isFirst = !again;
    again ||= this.hasContent;
    const first = index.shapes & (1 << R.CODED) ? new Set(codecOrder(index, () => {})) : undefined;
    for (const object of first ?? []) {
      // A codec may throw for nodes that are not filled yet. It then gives null, and runs again.
      this.fillOne(object, again, isFirst && forCodec !== undefined && index.shapeOf(object) === R.CODED);
      forCodec?.(object);
    }
    // A setter may read what it is given, so instances come last, and inner ones before their holders.
    for (const instances of [false, true]) {
      for (let object = index.objectCount - 1; object >= 0; object--)
        if ((index.shapeOf(object) === R.INSTANCE) === instances && !first?.has(object))
          this.fillOne(object, again);
    }
  }

  fillOne(object: number, again: boolean, mayFail = false): void {
    if (this.untouched.size > 0 && this.untouched.has(object)) return;
    try {
      this.#fill((this.current = object), again);
    } catch (error) {
      if (!mayFail) this.#fail(error, object);
    }
    this.current = -1;
  }

  #next(cursor: Cursor): unknown {
    const value = this.value(cursor, cursor.next());
    return value === R.NOTHING ? undefined : value;
  }

  #makeEmpty(object: number): unknown {
    const { index } = this;
    switch (index.shapeOf(object)) {
      case R.PLAIN:
        return {};
      case R.ARRAY:
        // Pushing would leave room for a dozen more items in each.
        return Array<unknown>(index.detailOf(object));
      case R.INSTANCE:
        return this.#makeInstance(object);
      case R.BARE:
        return Object.create(null);
      case R.MAP:
        return new Map();
      case R.SET:
        return new Set();
      case R.DATE:
        return new Date(0);
      case R.TYPED: {
        const array = index.records.arrays[index.detailOf(object)]!;
        if (!('outer' in array)) return array.slice();
        const outer = (this.objects[array.outer] ??= this.#makeEmpty(array.outer)) as TypedArray;
        return viewOf(array.type, outer.buffer, outer.byteOffset + array.byteOffset, array.length);
      }
      case R.SHARED_MATH:
        return this.#next(index.open(I.holderOfObject(object), this.#cursor));
      default:
        return null;
    }
  }

  /** Its holder, or its arguments, may lead back to it. It is null to them. */
  #makeInstance(object: number): unknown {
    if (this.#making.includes(object)) return null;
    this.#making.push(object);
    try {
      return this.host.find?.(object) ?? this.host.makeInstance(object);
    } finally {
      this.#making.pop();
    }
  }

  #fail(error: unknown, object: number): void {
    this.#failures.add(error, () => `while ${this.host.places.ofObject(object)} was loaded`);
  }

  #fill(object: number, again: boolean): void {
    const { index } = this;
    const shape = index.shapeOf(object);
    const detail = index.detailOf(object);
    const target = this.objects[object] as object;
    if (shape === R.INSTANCE) return target ? this.host.fillInstance(target, object) : undefined;
    // Start-up code may freeze what it was given.
    if (again && (shape <= R.BARE || shape === R.ARRAY || shape === R.SHARED_MATH) && Object.isFrozen(target))
      return;
    const cursor = index.open(I.holderOfObject(object), this.#cursor);
    switch (shape) {
      case R.PLAIN:
      case R.BARE: {
        const keys = index.keyLists[detail]!;
        if (again && !hasKeys(target, keys)) dropOtherKeys(target, keys);
        for (let i = 0; i < keys.length; i++) setOwn(target, keys[i]!, this.#next(cursor));
        return;
      }
      case R.ARRAY: {
        const items = target as unknown[];
        if (items.length !== detail) items.length = detail;
        let count = 0;
        for (let i = 0; i < detail; i++) {
          const tag = cursor.next();
          const item = this.value(cursor, tag);
          if (item !== R.NOTHING) items[count++] = item;
          // A closure that the game has not made leaves no hole.
          else if (tag !== T.OBJECT) Reflect.deleteProperty(items, count++);
        }
        if (count < detail) items.length = count;
        return;
      }
      case R.MAP:
      case R.SET:
        return this.#fillCollection(target as Map<unknown, unknown> | Set<unknown>, cursor, detail);
      case R.DATE:
        return void (target as Date).setTime(this.#next(cursor) as number);
      case R.TYPED: {
        const array = index.records.arrays[detail]!;
        // One that start-up code sent to a worker has no bytes left.
        if (again && !('outer' in array) && (target as TypedArray).length > 0)
          bytesOf(target as TypedArray).set(bytesOf(array));
        return this.#fillAdded(target, object, again);
      }
      case R.SHARED_MATH:
        if (again) this.#math.ofTag(cursor.next()).write(target, cursor.numbers, 0);
        return this.#fillAdded(target, object, again);
      default:
        this.objects[object] = this.host.decode(index.records.codecs[detail]!, this.#next(cursor));
    }
  }

  /** The plain objects that have those come later in the records, and so are filled by now. */
  #fillAdded(target: object, object: number, again: boolean): void {
    if (again) this.host.clearAdded?.(target);
    if (this.index.besides.size === 0) return;
    this.index.eachBesides(object, this.#cursor, () => {
      for (const [key, item] of Object.entries(this.#next(this.#cursor) as object))
        this.host.setAdded(target, key, item);
    });
  }

  /** A key or member that was a node, and is no more, is left out. */
  #fillCollection(target: Map<unknown, unknown> | Set<unknown>, cursor: Cursor, count: number): void {
    const isKeyed = isMap(target);
    target.clear();
    for (let i = 0; i < count; i += isKeyed ? 2 : 1) {
      const tag = cursor.next();
      const key = tag === T.ABSENT ? undefined : this.value(cursor, tag);
      const item = isKeyed ? this.#next(cursor) : null;
      if ((tag === T.REFERENCE && key === null) || key === R.NOTHING) continue;
      if (isKeyed) target.set(key, item);
      else target.add(key);
    }
  }
}

function hasKeys(target: object, keys: readonly string[]): boolean {
  let i = 0;
  for (const key in target) if (key !== keys[i++]) return false;
  return i === keys.length;
}

/** One that is out of order goes too, and comes back at the end. No save could bring a getter back. */
function dropOtherKeys(target: object, keys: readonly string[]): void {
  let next = 0;
  for (const key of Object.keys(target)) {
    if (key === keys[next]) next++;
    else if (!isGetter(target, key)) Reflect.deleteProperty(target, key);
  }
}
