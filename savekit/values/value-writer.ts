import type { AssetMember } from '../../base/asset-members.ts';
import { prototypeOf } from '../../base/built-ins.ts';
import { isNode } from '../../base/protocol.ts';
import { Immutables } from '../../base/throughout.ts';
import { SaveError } from '../errors.ts';
import { codecOrder } from '../snapshot/codec-order.ts';
import { EULER } from '../snapshot/math-kinds.ts';
import { objectList } from '../snapshot/object-list.ts';
import { keyStep, looseName } from '../snapshot/places.ts';
import type { RecordsWriter } from '../snapshot/records-writer.ts';
import * as R from '../snapshot/records.ts';
import { Scanner } from '../snapshot/scanner.ts';
import { type TypedArray, typeOfArray } from '../snapshot/typed-arrays.ts';
import { addedTo, addedToMath, savedAddedTo } from './added-properties.ts';
import { isAsDefined } from './asset-members.ts';
import { SYMBOL_CODEC } from './built-in-codecs.ts';
import type { Catalogue } from './catalogue.ts';
import { fixedFunctionsOf } from './constants.ts';
import { explain } from './dictionaries.ts';
import type { SaveDict } from './hooks.ts';
import { areSame, FixedMath, type MathType } from './math.ts';
import { keyOfPart, partAt, routesOf } from './math-parts.ts';
import { CLASS_PREFIX, findClassMethod } from './method-values.ts';
import { kitOf, type KitItem, kitItems } from './kit.ts';
import type { Plan } from './plan.ts';
import { Problems, Refusal, stepsAlong } from './problems.ts';
import { RecordWriter } from './record-writer.ts';
import {
  FOR_ADDED,
  IF_REBUILT,
  OF_ADDED,
  OF_CLASS,
  OF_FUNCTION,
  OF_LEFT_OUT,
  OF_SYMBOL,
  problemOfInstance,
} from './remedies.ts';
import { SavedAsset, SavedCoded, SavedMethod } from './stand-ins.ts';
import { copyTypedArrays } from './typed-arrays.ts';
import { warnOnce } from './warnings.ts';

/** The most entries that a `Map` takes. */
const MAX_OBJECTS = 2 ** 24 - 1;

/** What a value writer leaves to the capture that it is part of. */
export interface WriterHost {
  /** Writes a node, or an object that is not stored in these records. Returns false for any other object. */
  writeOuter(value: object): boolean;
  /** Whether it no longer exists for the game, as a freed node does not. */
  isGone(value: object): boolean;
  /** Whether the records may pass to another player, and so name only listed methods. */
  readonly needsListing?: boolean | undefined;
  /** Whether the values have been read from a save, so that one can hold them all. */
  readonly isThawed?: boolean;
  /** The path of a node. */
  placeOf(holder: object): string;
  /** For an object that is written as a plain one with just some of its keys: those. */
  keysOf?: ((value: object) => string[] | undefined) | undefined;
  /** Gives what is ongoing at a node or object, in a game that has such things. */
  readonly ongoing?: { read(holder: object, plan: Plan): object | undefined } | undefined;
}

/**
 * Writes any graph of values. An object gets its number at first sight and its entry later, from a
 * queue, which is what keeps sharing, cycles and any depth.
 */
export class ValueWriter {
  readonly out: RecordsWriter;
  readonly catalogue: Catalogue;
  readonly records: RecordWriter;
  readonly problems: Problems = new Problems();
  /** By number. */
  readonly objects: object[] = objectList();
  readonly frozen: object[] = objectList();
  /** The kit items among them, each with whether its content is left out. */
  readonly kitItems: Map<KitItem, boolean> = new Map();
  /** The node whose values are being written, or null for the loose values. */
  top: object | null = null;
  /** The object whose entry is being written, or -1. */
  current = -1;
  /** Whether any math value is held outside a node's own transform. */
  holdsMath = false;
  /** Makes each math value an object, for a caller that needs them all numbered. */
  numbersMath = false;
  /** For an object, its number. For a math value that is written in place, `~` its position in `inline`. */
  readonly #seen = new Map<object, number>();
  /** Where each of those starts, and its size. */
  readonly #inline: number[] = [];
  /** By number: the object that first held it, or else its `top`, or the position of its loose value. */
  readonly #holders: (number | object)[] = objectList();
  /** The math values that have parts. */
  readonly #wholes: object[] = objectList();
  /** The objects in added properties that have been found saveable. */
  readonly #saveable = new Set<unknown>();
  readonly #host: WriterHost;
  readonly #memberVerdicts = new Map<AssetMember, boolean>();
  /** What stands for each symbol and method, and by constant the functions that it need not save. */
  readonly #standIns = new Map<unknown, SavedCoded | SavedMethod>();
  readonly #fixedFunctions = new Map<object, Set<unknown>>();
  #looseValues: readonly unknown[] = [];
  #loose = 0;
  #drained = 0;

  constructor(out: RecordsWriter, catalogue: Catalogue, host: WriterHost, rounds = false) {
    this.out = out;
    this.catalogue = catalogue;
    this.#host = host;
    this.records = new RecordWriter(this, host, rounds);
  }

  /** The number of an object that has been written, or -1. */
  numberOf(value: object): number {
    return Math.max(this.#seen.get(value) ?? -1, -1);
  }

  has(value: object): boolean {
    return this.#seen.has(value);
  }

  /** Each object that has been written, with its number. For a math value that is written in place, that is below 0. */
  get written(): ReadonlyMap<object, number> {
    return this.#seen;
  }

  /** Where in the bytes such a math value is. */
  startOfMath(number: number): number {
    return this.#inline[~number]!;
  }

  /** Those keys of a map that have been written, in an order that is the same for equal worlds. */
  writtenAmong(objects: ReadonlyMap<object, unknown>): object[] {
    const [few, many] = objects.size < this.#seen.size ? [objects, this.#seen] : [this.#seen, objects];
    return [...few.keys()].filter((object) => many.has(object));
  }

  /** Tells of each part of the math values that have been written. */
  eachMathPart(visit: (part: object, whole: object, route: readonly string[]) => void): void {
    for (const whole of this.#wholes)
      for (const route of routesOf(this.catalogue.math.of(whole)!)) visit(partAt(whole, route), whole, route);
  }

  /**
   * Writes the parts that several math values share, or that `isOuter` picks, if nothing else has. A load can then join them.
   * Returns the other parts that nothing has written, each with its whole.
   */
  writeSharedParts(isOuter?: (part: object) => boolean): Map<object, object> {
    const wholes = new Map<object, object>();
    this.eachMathPart((part, whole) => {
      if (this.has(part) || wholes.get(part) === whole) return;
      if (wholes.delete(part) || isOuter?.(part)) this.writePart(part, whole);
      else wholes.set(part, whole);
    });
    return wholes;
  }

  /** Writes a part as what its whole has besides its numbers. Call it between entries. */
  writePart(part: object, whole: object): void {
    const route = routesOf(this.catalogue.math.of(whole)!).find((each) => partAt(whole, each) === part)!;
    const number = this.numberMath(whole);
    this.drain();
    this.#writeBesides(number, { [keyOfPart(route)]: part });
    this.drain();
  }

  writeLoose(values: readonly unknown[]): void {
    this.out.startLoose((this.#looseValues = values).length);
    for (; this.#loose < values.length; this.#loose++) this.write(values[this.#loose]);
    this.drain();
  }

  /** A math value that equals `base` is omitted. With a `step`, numbers are rounded to it. */
  write(value: unknown, base?: unknown, step = 0): void {
    if (typeof value === 'object' ? value !== null : typeof value === 'function')
      this.#writeObject(value as object, base, step);
    else if (typeof value === 'symbol') this.#writeSymbol(value);
    else this.out.primitive(step > 0 && typeof value === 'number' ? roundTo(value, step) : value);
  }

  /** Writes a math value in place. Returns false, and writes nothing, if it equals `base`. */
  writeMath(type: MathType, value: object, base?: unknown, step = 0): boolean {
    const { numbers } = this.out;
    type.read(value, numbers, 0);
    if (base instanceof FixedMath && base.type === type && areSame(numbers, base.floats, type.size))
      return false;
    // An Euler's fourth number is its order.
    for (let i = step > 0 ? (type.tag === EULER ? 3 : type.size) : 0; i-- > 0;)
      numbers[i] = roundTo(numbers[i]!, step);
    this.out.math(type.tag, type.size);
    return true;
  }

  /** Writes an object that nothing else holds, such as a dictionary. */
  writeUnshared(value: object): number {
    this.#enqueue(value);
    return this.out.newObject();
  }

  /** Gives a math value that has been written a number, if it has none. Call it between entries. */
  numberMath(value: object): number {
    const known = this.#seen.get(value)!;
    if (known >= 0) return known;
    this.#enqueue(value);
    return this.#move(value, known, this.out.objectCount++);
  }

  /** Writes the entry of every object that has been mentioned. */
  drain(): void {
    const { objects } = this;
    while (this.#drained < objects.length) {
      try {
        this.#writeEntry(objects[(this.current = this.#drained++)]!);
      } catch (error) {
        this.noteRefusal(error);
      }
    }
    this.current = -1;
  }

  /** Throws for all that could not be saved. */
  finish(): void {
    const { out } = this;
    this.drain();
    if (out.arrays.length > 0) {
      copyTypedArrays(
        out,
        (array) => this.numberOf(array),
        (array, problem) => this.refuseObject(this.numberOf(array), problem),
      );
    }
    if (this.frozen.length > 0) this.#noteImmutables();
    this.problems.check();
    if (out.codecs.items.length === 0) return;
    const scanner = new Scanner(out.build());
    scanner.scan();
    codecOrder(scanner.index, (object) =>
      this.refuseObject(object, 'has a codec whose data leads back to it. Leave that link out of the data.'),
    );
    this.problems.check();
  }

  /** For a value that is being written. It becomes null, so that the rest can be checked too. */
  refuse(value: unknown, problem: string): void {
    this.problems.add(() => this.placeOf(this.current, value), problem);
    this.out.primitive(null);
  }

  /** For the node or object that is being written, or for what `step` leads to from there. */
  refuseHere(problem: string, step = ''): void {
    this.refuseObject(this.current, problem, step);
  }

  /** For what was thrown while that was read. A refusal is noted, so that the rest can be checked too. */
  noteRefusal(error: unknown): void {
    if (!(error instanceof Refusal)) throw error;
    this.refuseHere(error.message, error.step);
  }

  /** What to throw for an error that game code threw while a node or object was read. */
  explain(error: unknown): SaveError {
    return explain(error, this.placeOf(this.current));
  }

  /** The place of an object, or of `top` for -1, or of a value in that. */
  placeOf(object: number, ...inside: unknown[]): string {
    const chain = inside;
    let holder: number | object = object < 0 ? (this.top ?? ~this.#loose) : object;
    for (; typeof holder === 'number' && holder >= 0; holder = this.#holders[holder]!)
      chain.push(this.objects[holder]);
    if (typeof holder === 'object') chain.push(holder);
    const start =
      typeof holder === 'object'
        ? this.#host.placeOf(holder)
        : looseName(~holder, 1 + this.#looseValues.filter((each) => Array.isArray(each)).length);
    return start + stepsAlong(chain.reverse(), this.catalogue);
  }

  refuseObject(object: number, problem: string, step = ''): void {
    this.problems.add(() => this.placeOf(object) + step, problem);
  }

  /** Lets a load in this process give back the very objects that nothing can have changed. */
  #noteImmutables(): void {
    const immutables = new Immutables(this.catalogue.project);
    this.out.immutables = new Map(
      this.frozen.flatMap((object) =>
        this.numberOf(object) >= 0 && immutables.has(object) ? [[this.numberOf(object), object]] : [],
      ),
    );
  }

  #writeSymbol(symbol: symbol): void {
    const key = Symbol.keyFor(symbol);
    if (key === undefined) return this.refuse(symbol, OF_SYMBOL);
    if (!this.#standIns.has(symbol)) this.#standIns.set(symbol, new SavedCoded(SYMBOL_CODEC, key));
    this.write(this.#standIns.get(symbol));
  }

  /** One that stands elsewhere than in a field of its own holder. */
  #writeFunction(value: Function): void {
    const { project, constants } = this.catalogue;
    const constant = constants.byObject.get(this.objects[this.current]!);
    if (constant && !this.#fixedFunctions.has(constant))
      this.#fixedFunctions.set(constant, fixedFunctionsOf(constant));
    if (constant && this.#fixedFunctions.get(constant)!.has(value)) return this.out.primitive(undefined);
    const info = project.classOf(value);
    if (info) return this.out.method(CLASS_PREFIX + info.name);
    if (kitItems.byValue?.has(value)) return void this.#seen.set(value, this.writeUnshared(value));
    if (!this.#standIns.has(value)) {
      const needsListing = !!this.#host.needsListing;
      const found = findClassMethod(project, value, needsListing);
      if (!found) return this.refuse(value, /^class\b/.test(String(value)) ? OF_CLASS : OF_FUNCTION);
      const { className, name, methods } = found;
      if (!methods.allows(name, needsListing))
        return this.refuse(value, `is the method ${name}. ${methods.whyNot(name)}`);
      this.#standIns.set(value, new SavedMethod(`${className}.${name}`));
    }
    this.write(this.#standIns.get(value));
  }

  #enqueue(value: object): void {
    this.objects.push(value);
    this.#holders.push(this.current >= 0 ? this.current : (this.top ?? ~this.#loose));
  }

  #move(value: object, known: number, number: number): number {
    this.out.move(this.#inline[~known]!, this.#inline[~known + 1]!, number);
    this.#seen.set(value, number);
    return number;
  }

  #writeObject(value: object, base: unknown, step: number): void {
    const { out, catalogue } = this;
    const content = catalogue.project.asContent(value);
    if (typeof content === 'string') return out.asset(content);
    if (content && isAsDefined(content, catalogue, this.#memberVerdicts)) return out.asset(content.path);
    const isPlain = Array.isArray(value) || value.constructor === Object;
    if (!isPlain && isNode(value) && this.#host.writeOuter(value)) return;
    const standIn = catalogue.codecs.standInOf?.(value);
    if (standIn) return this.write(standIn);
    const known = this.#seen.get(value);
    if (known !== undefined)
      return known >= 0 ? out.object(known) : void this.#move(value, known, this.writeUnshared(value));
    if (typeof value === 'function') return this.#writeFunction(value);
    if (!isPlain && value instanceof SavedMethod) return out.method(value.name);
    if (!isPlain && value instanceof SavedAsset) return out.asset(value.path);
    if (this.#host.writeOuter(value)) return;
    if (this.#seen.size === MAX_OBJECTS)
      throw new SaveError('too-large', `A save holds at most ${MAX_OBJECTS} objects.`);
    const math = !isPlain && catalogue.math.of(value);
    if (math) this.#noteMath(value, math);
    if (!Object.isExtensible(value) && Object.isFrozen(value)) this.frozen.push(value);
    if (!math || this.numbersMath || addedToMath(value, math).length > 0)
      return void this.#seen.set(value, this.writeUnshared(value));
    const { at } = out;
    if (!this.writeMath(math, value, base, step)) out.omitted();
    this.#seen.set(value, ~(this.#inline.push(at, out.at - at) - 2));
  }

  #noteMath(value: object, type: MathType): void {
    this.holdsMath = true;
    if (routesOf(type).length > 0) this.#wholes.push(value);
  }

  /** Follows the entry of a math value or typed array. */
  #writeAdded(value: object): void {
    const { catalogue, current } = this;
    const keys = addedTo(value, catalogue);
    if (keys.length === 0) return;
    const saved = this.#host.isThawed ? keys : savedAddedTo(value, catalogue, this.#saveable);
    for (const step of keys.filter((key) => !saved.includes(key)).map(keyStep))
      warnOnce(catalogue, step, () => `${this.placeOf(current)}${step} ${OF_LEFT_OUT} ${IF_REBUILT}`);
    if (saved.length > 0)
      this.#writeBesides(current, Object.fromEntries(saved.map((key) => [key, (value as SaveDict)[key]])));
  }

  #writeBesides(object: number, besides: SaveDict): void {
    this.out.startIdentity(object, R.BESIDES);
    this.writeUnshared(besides);
    this.out.primitive(null);
  }

  #writeEntry(value: object): void {
    const { out, catalogue } = this;
    const prototype = prototypeOf(value);
    if (kitItems.byValue?.has(value) && this.#noteKitItem(value)) return this.out.startPlain(R.PLAIN, []);
    const keys = this.#host.keysOf?.(value);
    if (keys) return this.#writePlain(value, prototype === null ? R.BARE : R.PLAIN, keys);
    if (prototype === Object.prototype) return this.#writePlain(value, R.PLAIN);
    if (prototype === Array.prototype) return this.#writeArray(value as unknown[]);
    if (prototype === null) return this.#writePlain(value, R.BARE);
    if (this.records.writeInstance(value)) return;
    const codec = catalogue.codecs.forPrototype(prototype);
    const math = catalogue.math.of(value);
    if (math) {
      out.startObject(R.SHARED_MATH, 1);
      this.writeMath(math, value);
      this.#writeAdded(value);
    } else if (codec || value instanceof SavedCoded) {
      const data = codec ? codec.save(value) : (value as SavedCoded).data;
      out.startObject(R.CODED, out.codecs.positionOf(codec ? codec.name : (value as SavedCoded).type));
      this.write(data);
      if (codec?.takes !== undefined && codec.takes !== R.PLAIN)
        for (const key of Object.keys(value))
          if (!(Number(key) < (value as string[]).length)) this.#refuseExtra(key);
    } else if (prototype === Map.prototype) {
      const items: unknown[] = [];
      (value as Map<unknown, unknown>).forEach((item, key) => this.#isGone(key) || items.push(key, item));
      this.#writeItems(value, R.MAP, items);
    } else if (prototype === Set.prototype) {
      this.#writeItems(
        value,
        R.SET,
        [...(value as Set<unknown>)].filter((item) => !this.#isGone(item)),
      );
    } else if (prototype === Date.prototype) this.#writeItems(value, R.DATE, [(value as Date).getTime()]);
    else if (typeOfArray(value) >= 0) {
      out.startObject(R.TYPED, out.arrays.push(value as TypedArray) - 1);
      this.#writeAdded(value);
    } else this.refuseHere(problemOfInstance(value));
  }

  /** Returns whether the game has all its content. One that many holders have goes by the one that leads to it here. */
  #noteKitItem(value: object): boolean {
    let item = kitItems.byValue!.get(value)!;
    for (
      let holder: number | object = this.current;
      item.isShared && typeof holder === 'number' && holder >= 0;
    ) {
      holder = this.#holders[holder]!;
      const object: object | undefined = typeof holder === 'object' ? holder : this.objects[holder];
      const own: KitItem | undefined = object && kitOf(object)?.byValue.get(value);
      if (own) [item, holder] = [own, -1];
    }
    const isLeftOut = typeof value === 'function' || (item.isIntact() && item.hasCode);
    this.kitItems.set(item, isLeftOut);
    return isLeftOut;
  }

  #isGone(value: unknown): boolean {
    return typeof value === 'object' && value !== null && this.#host.isGone(value);
  }

  #writePlain(value: object, shape: number, keys: readonly string[] = Object.keys(value)): void {
    this.out.startPlain(shape, keys);
    for (let i = 0; i < keys.length; i++) this.write((value as Record<string, unknown>)[keys[i]!]);
    for (const key of Object.getOwnPropertySymbols(value)) {
      if (Object.getOwnPropertyDescriptor(value, key)!.enumerable)
        this.refuseObject(
          this.current,
          'has a symbol as a key, which cannot be saved. Use a string, or a Map.',
        );
    }
  }

  #writeArray(items: unknown[]): void {
    const { length } = items;
    let holes = 0;
    // A hole takes a byte, so a huge sparse array must fail before it fills the memory.
    if (length > MAX_OBJECTS * 4)
      throw new SaveError(
        'too-large',
        `An array in a save holds at most ${MAX_OBJECTS * 4} values. Keep bulk data in typed arrays.`,
      );
    this.out.startObject(R.ARRAY, length);
    for (let i = 0; i < length; i++) {
      const item = items[i];
      if (item !== undefined || i in items) this.write(item);
      else {
        this.out.absent();
        holes++;
      }
    }
    // Listing values, unlike listing keys, makes no string for each index.
    if (Object.values(items).length > length - holes) this.#refuseExtra(Object.keys(items).at(-1)!);
  }

  #writeItems(collection: object, shape: number, items: readonly unknown[]): void {
    this.out.startObject(shape, items.length);
    for (const item of items) this.write(item);
    for (const key in collection) this.#refuseExtra(key);
  }

  #refuseExtra(key: string): void {
    this.refuseHere(`${OF_ADDED} ${FOR_ADDED}`, keyStep(key));
  }
}

function roundTo(value: number, step: number): number {
  if (!(Math.abs(value / step) < 2 ** 52)) return value;
  // Dividing by 100 gives 0.35, where multiplying by 0.01 gives 0.35000000000000003.
  const rounded = step < 1 ? Math.round(value / step) / (1 / step) : Math.round(value / step) * step;
  return rounded + 0;
}
