import { Cursor } from '../cursor.ts';
import { objectList } from '../object-list.ts';
import { holderOfObject } from '../records-index.ts';
import type { RecordsWriter } from '../records-writer.ts';
import * as R from '../records.ts';
import * as T from '../tags.ts';
import { bytesOf, type TypedArray, TYPED_ARRAYS, viewOf } from '../typed-arrays.ts';
import { type Assembly, linkKey, objectKey, offsetOf, type Part, positionKey } from './assembly.ts';
import type { Work } from './pending-records.ts';
import type { Source } from './source.ts';

const OBJECTS_PER_STEP = 512;

/** Copies values from the parts of an assembly. An object is copied when it is first mentioned, so one that nothing holds any more drops out. */
export class ValueCopier {
  readonly #out: RecordsWriter;
  readonly #assembly: Assembly;
  readonly #world: Source;
  /** By part: the row that its first has in the whole. */
  readonly #starts: ReadonlyMap<Part, number>;
  readonly #sharedCursor: Cursor;
  /** The objects that have been mentioned and have no entry yet. */
  readonly #sources: Source[] = objectList();
  readonly #objects: number[] = [];
  /** The views that have been copied: each one's position in `arrays`, and its source. */
  readonly #views: [position: number, source: Source][] = [];

  constructor(out: RecordsWriter, assembly: Assembly, world: Source, starts: ReadonlyMap<Part, number>) {
    this.#out = out;
    this.#assembly = assembly;
    this.#world = world;
    this.#starts = starts;
    this.#sharedCursor = new Cursor(world.index.records);
  }

  get hasObjectsToCopy(): boolean {
    return this.#objects.length > 0;
  }

  /** Copies the value at the cursor. */
  copy(source: Source, cursor: Cursor = source.cursor): void {
    const out = this.#out;
    const start = cursor.at;
    const tag = cursor.next();
    const key = source.shared ? keyOf(tag, cursor.target, start) : -1;
    if (key >= 0 && source.shared!.has(key)) this.copy(this.#world, this.#openShared(source, key));
    else if (tag === T.STRING) out.string(cursor.value as string);
    else if (tag === T.OBJECT) this.#mention(source, cursor.target);
    else if (tag === T.REFERENCE) out.reference(this.targetOf(source, cursor.target));
    else if (tag === T.ASSET) out.asset(cursor.value as string);
    else if (tag === T.METHOD) out.method(cursor.value as string);
    else if (tag === T.BIGINT) out.primitive(cursor.value);
    else {
      const { bytes, at: end } = cursor;
      out.code(bytes[start]!);
      const copy = out.bytes;
      const shift = out.at - start - 1;
      for (let at = start + 1; at < end; at++) copy[at + shift] = bytes[at]!;
      out.at = end + shift;
    }
  }

  copyRecord(source: Source, holder: number, { fields }: R.Layout): void {
    const out = this.#out;
    const cursor = source.index.open(holder, source.cursor);
    const start = cursor.openRecord(fields.length);
    const copy = out.startRecord(fields.length);
    let count = 0;
    for (let at = start; at < cursor.at; at++)
      for (let bits = (out.bytes[copy + at - start] = cursor.bytes[at]!); bits !== 0; bits &= bits - 1)
        count++;
    while (count-- > 0) this.copy(source, cursor);
  }

  /** Writes the entry of every object that has been mentioned. */
  *drain(): Work<void> {
    const objects = this.#objects;
    for (let i = 0; i < objects.length; i++) {
      this.#copyObject(this.#sources[i]!, objects[i]!);
      if (i % OBJECTS_PER_STEP === OBJECTS_PER_STEP - 1) yield;
    }
    objects.length = this.#sources.length = 0;
  }

  /** A part's reference, as one of the whole. */
  targetOf(source: Source, reference: number): number {
    if (reference >= 0) return source.start + offsetOf(source.part, reference);
    if (reference === R.GONE) return reference;
    const position = R.positionOf(reference);
    if (R.isPath(reference)) {
      const top = this.#assembly.paths.get(source.part);
      const path = source.index.records.strings[position]!;
      return this.#pathTo(top === undefined ? path : `${top}/${path}`);
    }
    if (source !== this.#world) {
      const cursor = this.#openShared(source, linkKey(position));
      return cursor.next() === T.REFERENCE ? this.targetOf(this.#world, cursor.target) : R.GONE;
    }
    const target = this.#assembly.targets[position]!;
    return typeof target === 'string'
      ? this.#pathTo(target)
      : this.#starts.get(target[0])! + offsetOf(...target);
  }

  /** Whether the whole has what the value at the cursor leads to. */
  hasCopied(source: Source, cursor: Cursor): boolean {
    const start = cursor.at;
    const tag = cursor.next();
    const key = keyOf(tag, cursor.target, start);
    if (source.shared?.has(key)) return this.hasCopied(this.#world, this.#openShared(source, key));
    if (tag === T.OBJECT) return source.numbers[cursor.target]! > 0;
    return tag !== T.REFERENCE || this.targetOf(source, cursor.target) >= 0;
  }

  /** Points each view at the array that it lies in. If nothing holds that any more, the view gets bytes of its own. */
  finish(): void {
    const { arrays } = this.#out;
    for (const [position, { index, numbers }] of this.#views) {
      const view = arrays[position] as R.View;
      const whole = bytesOf(index.records.arrays[index.detailOf(view.outer)] as TypedArray);
      const end = view.byteOffset + view.length * TYPED_ARRAYS[view.type]!.BYTES_PER_ELEMENT;
      arrays[position] = numbers[view.outer]
        ? { ...view, outer: numbers[view.outer]! - 1 }
        : viewOf(view.type, whole.slice(view.byteOffset, end).buffer);
    }
  }

  #openShared(source: Source, key: number): Cursor {
    this.#sharedCursor.seek(this.#assembly.shared, source.shared!.get(key)!);
    return this.#sharedCursor;
  }

  #pathTo(path: string): number {
    return R.pathReference(this.#out.positionOf(path));
  }

  #mention(source: Source, object: number): void {
    if (source.numbers[object]! > 0) return this.#out.object(source.numbers[object]! - 1);
    source.numbers[object] = this.#out.newObject() + 1;
    this.#sources.push(source);
    this.#objects.push(object);
  }

  #copyObject(source: Source, object: number): void {
    const out = this.#out;
    const { index } = source;
    const { layouts, codecs, arrays, immutables } = index.records;
    const [shape, detail] = [index.shapeOf(object), index.detailOf(object)];
    const immutable = immutables?.get(object);
    if (immutable)
      ((out.immutables ??= new Map()) as Map<number, object>).set(source.numbers[object]! - 1, immutable);
    if (shape === R.INSTANCE) {
      out.startObject(shape, out.layouts.positionOf(layouts[detail]!));
      return this.copyRecord(source, holderOfObject(object), layouts[detail]!);
    }
    if (shape <= R.BARE) out.startPlain(shape, index.keyLists[detail]!);
    else if (shape === R.CODED) out.startObject(shape, out.codecs.positionOf(codecs[detail]!));
    else if (shape !== R.TYPED) out.startObject(shape, detail);
    else {
      if ('outer' in arrays[detail]!) this.#views.push([out.arrays.length, source]);
      out.startObject(shape, out.arrays.push(arrays[detail]!) - 1);
    }
    index.open(holderOfObject(object), source.cursor);
    for (let count = index.lengthOf(object); count > 0; count--) this.copy(source);
    if (index.besides.size === 0) return;
    index.eachBesides(object, source.cursor, () => {
      out.startIdentity(source.numbers[object]! - 1, R.BESIDES);
      this.copy(source);
      out.primitive(null);
    });
  }
}

/** -1 for a value that cannot be shared. */
function keyOf(tag: number, target: number, position: number): number {
  if (tag === T.OBJECT) return objectKey(target);
  if (tag === T.REFERENCE) return R.isLink(target) ? linkKey(R.positionOf(target)) : -1;
  return tag >= T.MATH || tag === T.OMITTED ? positionKey(position) : -1;
}
