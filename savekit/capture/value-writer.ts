import type { NodeState } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { SaveError } from '../errors.ts';
import type { Catalogue } from '../model/catalogue.ts';
import { FixedMath, type MathType, mathTypeOf, readMath } from '../model/math-types.ts';
import { SavedAsset, SavedCoded } from '../model/stand-ins.ts';
import * as C from '../snapshot/cells.ts';
import { codecOrder } from '../snapshot/codec-order.ts';
import { objectList } from '../snapshot/object-list.ts';
import { keyStep, Places } from '../snapshot/places.ts';
import type { RecordsBuilder } from '../snapshot/records-builder.ts';
import * as R from '../snapshot/records.ts';
import { type TypedArray, typeOfArray } from '../snapshot/typed-arrays.ts';
import { writeTypedArrays } from './typed-arrays.ts';

/** The most entries that a `Map` takes. */
const MAX_OBJECTS = 2 ** 24 - 1;

/** What a value writer leaves to the capture that it is part of. */
export interface ValueHost {
  readonly topPath: string;
  /** `omitsNull` says that the cell's baseline is null. */
  cellOfNode(state: NodeState, at: number, omitsNull: boolean): number;
  /** A cell for an object that is not stored in these records, or 0. */
  cellOfOutsider(value: object): number;
  /** Writes an instance of a class, or returns false if the class is not registered. */
  writeInstance(index: number, value: object): boolean;
}

/**
 * Turns values into cells. An object gets its number at first sight and its content later, from a
 * queue, which is what keeps sharing, cycles and any depth.
 */
export class ValueWriter {
  /** For an object, its cell. For a math value seen once, minus one less the position of its cell. */
  readonly seen: Map<object, number> = new Map();
  /** Whether any math value is held outside a node's own transform. */
  holdsMath = false;
  /** The object whose content is being written, or -1. */
  current = -1;
  /** A fingerprint of the place that is being written. It starts from a node's birth. */
  place = 0;
  /** By number, the objects whose content comes from the queue. Null for the others. */
  readonly objects: (object | null)[] = objectList();
  /** By number, the place where each was first seen. */
  readonly #firstPlaces: number[] = [];
  readonly #out: RecordsBuilder;
  readonly #catalogue: Catalogue;
  readonly #host: ValueHost;
  #drained = 0;
  #usedCodec = false;
  /** The keys of the last plain object, and where its cells start. */
  #lastKeys: readonly string[] = [];
  #lastFirst = 0;
  readonly #typedArrays = new Map<TypedArray, number>();

  constructor(out: RecordsBuilder, catalogue: Catalogue, host: ValueHost) {
    this.#out = out;
    this.#catalogue = catalogue;
    this.#host = host;
  }

  places(): Places {
    return new Places(this.#out.build(), this.#host.topPath);
  }

  refuse(at: number, problem: string): never {
    throw new SaveError('unsaveable', `${this.places().ofCell(at)} ${problem}`);
  }

  refuseObject(index: number, problem: string, step = ''): never {
    throw new SaveError('unsaveable', `${this.places().ofObject(index)}${step} ${problem}`);
  }

  /** Writes `value` into a cell, or omits it if it is a math value equal to `base`. */
  write(at: number, value: unknown, base?: unknown): void {
    const out = this.#out;
    let cell: number;
    if (typeof value === 'number')
      cell = value !== value && base !== base ? C.OMITTED : out.numberCell(value);
    else if (typeof value === 'string') cell = out.textCell(C.STRING, value);
    else if (typeof value === 'boolean') cell = value ? C.TRUE : C.FALSE;
    else if (value === null) cell = C.NULL;
    else if (value === undefined) cell = C.UNDEFINED;
    else if (typeof value === 'bigint') cell = out.textCell(C.BIGINT, String(value));
    else if (typeof value === 'symbol') this.refuse(at, 'is a symbol, which cannot be saved. Use a string.');
    else cell = this.#cellOfObject(at, value, base);
    out.cells[at] = cell;
  }

  mathCell(type: MathType, value: object, base?: unknown): number {
    const out = this.#out;
    const floats = out.roomForFloats();
    const at = out.floatCount;
    readMath(type, value, floats, at);
    if (base instanceof FixedMath && base.type === type && base.isAt(floats, at)) return C.OMITTED;
    out.floatCount += type.size;
    return C.cellOf(type.tag, at);
  }

  /** Writes a dictionary as it is now, since its owner may use the object again. */
  writeEntries(at: number, entries: object): void {
    const cell = this.addObject(null);
    this.#out.cells[at] = cell;
    this.#writePlain(cell >> C.TAG_BITS, entries, R.PLAIN);
  }

  /** Turns a math value that was seen into an object of its own, and returns where its cells start. */
  reshapeMath(value: object, shape: number, length: number): number {
    let cell = this.seen.get(value)!;
    if (cell < 0) {
      const firstSight = -1 - cell;
      this.seen.set(value, (cell = this.addObject(null)));
      this.#out.cells[firstSight] = cell;
    }
    return this.#out.shapeObject(cell >> C.TAG_BITS, shape, length);
  }

  /** Puts every math value among `objects`. Call it when all else is written. */
  numberMath(): void {
    for (const [value, cell] of this.holdsMath ? this.seen : [])
      this.objects[(cell < 0 ? this.#shareMath(value) : cell) >> C.TAG_BITS] = value;
    this.#drained = this.objects.length;
  }

  #shareMath(value: object): number {
    const first = this.reshapeMath(value, R.SHARED_MATH, 1);
    this.#out.cells[first] = this.mathCell(mathTypeOf(value)!, value);
    return this.seen.get(value)!;
  }

  /** Writes the content of every object seen so far. */
  drain(): void {
    const queue = this.objects;
    while (this.#drained < queue.length) {
      this.place = Math.imul(this.#firstPlaces[this.#drained]!, 0x9e3779b1) >> 2;
      const value = queue[this.#drained++];
      if (value) this.#writeContent((this.current = this.#drained - 1), value);
    }
    this.current = -1;
  }

  finish(): void {
    this.drain();
    writeTypedArrays(this.#out, this.#typedArrays, (index, problem) => this.refuseObject(index, problem));
    if (!this.#usedCodec) return;
    codecOrder(this.#out.build(), (index) => {
      return this.refuseObject(
        index,
        'has a codec whose data leads back to it. Leave that link out of the data.',
      );
    });
  }

  /** Returns the cell of a new object. With a value, its content is written in its turn. */
  addObject(value: object | null): number {
    this.objects.push(value);
    this.#firstPlaces.push(this.place++);
    return this.#out.addObject();
  }

  #cellOfObject(at: number, value: object, base: unknown): number {
    const out = this.#out;
    const asset = this.#catalogue.project.pathOfAsset(value);
    if (asset !== undefined) return out.textCell(C.ASSET, asset);
    const prototype: unknown = Object.getPrototypeOf(value);
    const isPlain = prototype === Object.prototype || prototype === Array.prototype;
    if (!isPlain && value instanceof Node) return this.#host.cellOfNode(stateOf(value), at, base === null);
    const known = this.seen.get(value);
    if (known !== undefined) {
      if (known >= 0) return known;
      return this.#shareMath(value);
    }
    if (typeof value === 'function') {
      this.refuse(
        at,
        'is a function, which cannot be saved. Save a name for it, or list its field in never.',
      );
    }
    if (!isPlain && value instanceof SavedAsset) return out.textCell(C.ASSET, value.path);
    const outsider = this.#host.cellOfOutsider(value);
    if (outsider !== 0) return outsider;
    if (this.seen.size === MAX_OBJECTS)
      throw new SaveError('too-large', `A save holds at most ${MAX_OBJECTS} objects.`);
    const math = !isPlain && mathTypeOf(value);
    if (math) {
      this.holdsMath = true;
      this.seen.set(value, -1 - at);
      return this.mathCell(math, value, base);
    }
    const cell = this.addObject(value);
    this.seen.set(value, cell);
    return cell;
  }

  #writeContent(index: number, value: object): void {
    const out = this.#out;
    const prototype: object | null = Object.getPrototypeOf(value);
    if (prototype === Object.prototype) return this.#writePlain(index, value, R.PLAIN);
    if (prototype === Array.prototype) return this.#writeArray(index, value as unknown[]);
    if (prototype === null) return this.#writePlain(index, value, R.BARE);
    if (this.#host.writeInstance(index, value)) return;

    const codec = this.#catalogue.codecs.byPrototype.get(prototype);
    if (codec || value instanceof SavedCoded) {
      this.#usedCodec = true;
      const first = out.shapeObject(index, R.CODED, 2);
      this.write(first, codec ? codec.name : (value as SavedCoded).type);
      this.write(first + 1, codec ? codec.save(value) : (value as SavedCoded).data);
    } else if (prototype === Map.prototype) {
      let at = out.shapeObject(index, R.MAP, this.#bare(index, value as Map<unknown, unknown>).size * 2);
      for (const [key, item] of value as Map<unknown, unknown>) {
        this.write(at++, key);
        this.write(at++, item);
      }
    } else if (prototype === Set.prototype) {
      let at = out.shapeObject(index, R.SET, this.#bare(index, value as Set<unknown>).size);
      for (const item of value as Set<unknown>) this.write(at++, item);
    } else if (prototype === Date.prototype) {
      this.write(out.shapeObject(index, R.DATE, 1), this.#bare(index, value as Date).getTime());
    } else if (typeOfArray(value) >= 0) {
      this.#typedArrays.set(value as TypedArray, index);
    } else {
      const remedy =
        'Register the class or a codec for it, define it as an asset, or list its field in never.';
      this.refuseObject(
        index,
        `is a ${value.constructor?.name || 'nameless class'}, which is not registered. ${remedy}`,
      );
    }
  }

  #writePlain(index: number, value: object, shape: number): void {
    const out = this.#out;
    const keys = Object.keys(value);
    const items = Object.values(value);
    const first = out.shapeObject(index, shape, keys.length * 2);
    const lastKeys = this.#lastKeys;
    for (let i = 0; i < keys.length; i++) {
      // Objects mostly come in runs of one shape.
      out.cells[first + i * 2] =
        i < lastKeys.length && keys[i] === lastKeys[i]
          ? out.cells[this.#lastFirst + i * 2]!
          : out.textCell(C.STRING, keys[i]!);
      this.write(first + i * 2 + 1, items[i]);
    }
    this.#lastKeys = keys;
    this.#lastFirst = first;
    if (
      Object.getOwnPropertySymbols(value).some(
        (key) => Object.getOwnPropertyDescriptor(value, key)!.enumerable,
      )
    ) {
      this.refuseObject(index, 'has a symbol as a key, which cannot be saved. Use a string, or a Map.');
    }
  }

  #writeArray(index: number, items: unknown[]): void {
    const { length } = items;
    const first = this.#out.shapeObject(index, R.ARRAY, length);
    let holes = 0;
    for (let i = 0; i < length; i++) {
      const item = items[i];
      if (item !== undefined || i in items) this.write(first + i, item);
      else {
        this.#out.cells[first + i] = C.ABSENT;
        holes++;
      }
    }
    // Listing values, unlike listing keys, makes no string for each index.
    if (Object.values(items).length > length - holes) this.#refuseExtra(index, Object.keys(items).at(-1)!);
  }

  #bare<T extends object>(index: number, value: T): T {
    for (const key in value) this.#refuseExtra(index, key);
    return value;
  }

  #refuseExtra(index: number, key: string): never {
    return this.refuseObject(
      index,
      'is a property of a collection or date, which saves only its content.',
      keyStep(key),
    );
  }
}
