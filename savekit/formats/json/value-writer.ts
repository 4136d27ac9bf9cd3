import { toBase64 } from '#platform';
import { ABSENT } from '../../snapshot/codes.ts';
import { Cursor } from '../../snapshot/cursor.ts';
import { EULER, EULER_ORDERS, MATH_NAMES, SIZE_OF_TAG } from '../../snapshot/math-kinds.ts';
import * as I from '../../snapshot/records-index.ts';
import * as R from '../../snapshot/records.ts';
import * as T from '../../snapshot/tags.ts';
import { bytesOf, TYPED_ARRAYS, type TypedArray, typeOfArray } from '../../snapshot/typed-arrays.ts';
import { piecesOf, type Steps } from '../steps.ts';
import { CLOSE, CLOSE_LIST, COMMA, OPEN, OPEN_LIST } from './chars.ts';
import { Identities } from './identities.ts';
import { FALSE, NODE, PROPS, TRUE } from './phrases.ts';
import { sortOf } from './sorts.ts';
import { IDENTITY_KEYS, isPlainNumber, keyText, numberData, OWN } from './tags.ts';
import type { TextOutput } from './text-output.ts';
import type { UsedTables } from './used-tables.ts';

/** Deeper or longer objects go into the table, which bounds the recursion and keeps lines short. */
const MAX_INLINE_DEPTH = 12;
const MAX_INLINE_VALUES = 512;
/** How many values one field may inline before the rest goes into the table. */
const MAX_LINE_VALUES = 16_384;
/** A longer typed array is written as base64. */
const MAX_LISTED_ITEMS = 256;

/** By shape. */
const COLLECTIONS = ['{"$Object":', '{"$bare":', '{"$Map":', '{"$Array":', '{"$Set":'];
const TEXT_TAGS: Record<number, string> = {
  [T.NUMBER]: '{"$number":',
  [T.BIGINT]: '{"$bigint":',
  [T.ASSET]: '{"$asset":',
  [T.METHOD]: '{"$method":',
};
const MATH_TAGS = MATH_NAMES.map((name) => `{"$${name}":`);

/** Writes the values of one set of records as JSON text. */
export class ValueWriter {
  /** The objects that stand in the table. One's key there is its position plus one. */
  readonly tabled: number[] = [];
  readonly #index: I.RecordsIndex;
  readonly #out: TextOutput;
  readonly #tables: UsedTables;
  readonly #identities: Identities;
  /** By object: its key in the table, or -1 if it must get one. */
  readonly #keys: Int32Array;
  readonly #keyLists: string[][] = [];
  /** By depth. */
  readonly #cursors: Cursor[] = [];
  #room = MAX_LINE_VALUES;

  constructor(index: I.RecordsIndex, out: TextOutput, tables: UsedTables) {
    this.#index = index;
    this.#out = out;
    this.#tables = tables;
    this.#identities = new Identities(index);
    this.#keys = new Int32Array(index.objectCount);
    for (const object of this.#identities.named) this.#keys[object] = -1;
    for (const array of index.records.arrays) if ('outer' in array) this.#keys[array.outer] = -1;
  }

  /** The value that a cursor has read. `mathTag` is that of the field's default. */
  value(cursor: Cursor, tag: number, depth = 0, mathTag = 0, isOwn = false): void {
    const out = this.#out;
    const { value } = cursor;
    if (tag === T.NUMBER && isPlainNumber(value as number)) out.number(value as number);
    else if (tag === T.STRING) out.quoted(value as string);
    else if (tag === mathTag) this.#math(tag, cursor.numbers);
    else if (tag === T.BOOLEAN) out.phrase(value ? TRUE : FALSE);
    else if (tag === T.OBJECT) this.#mention(cursor.target, depth, mathTag, isOwn);
    else if (tag === T.REFERENCE) this.#reference(cursor.target);
    else if (tag === T.NIL) out.text(value === null ? 'null' : '{"$undefined":true}');
    else if (tag === T.ABSENT) out.text('{"$absent":true}');
    else {
      out.text(MATH_TAGS[tag - T.MATH] ?? TEXT_TAGS[tag]!);
      if (tag >= T.MATH) this.#math(tag, cursor.numbers);
      else out.quoted(String(tag === T.NUMBER ? numberData(value as number) : (value as string | bigint)));
      out.char(CLOSE);
    }
  }

  /** The `props`, `dict`, `kept`, `ongoing` and `extra` of a row or an instance, each after a comma. */
  record(holder: number, layout: R.Layout, depth: number): void {
    const index = this.#index;
    const out = this.#out;
    const { keys, mathTags, sorts } = this.#tables.classOf(layout);
    const count = keys.length;
    const cursor = this.#open(holder, depth);
    const record = cursor.openRecord(count);
    if (record < 0) return;
    const hasDict = cursor.has(record, count + R.DICT);
    // With a dictionary and no props, it has no automatic fields.
    const isOnlyDict = hasDict && this.#skipAbsent(cursor, record, count);
    let isOpen = false;
    for (let position = 0; position < count && !isOnlyDict; position++) {
      const tag = cursor.field(record, position);
      if (tag === T.OMITTED) continue;
      if (isOpen) out.char(COMMA);
      else out.phrase(PROPS);
      isOpen = true;
      out.phrase(keys[position]!);
      sorts[position]! |= sortOf(index, cursor, tag);
      this.value(cursor, tag, depth, mathTags[position], this.#isOwn(cursor, tag, holder, position));
    }
    if (isOpen) out.char(CLOSE);
    else if (hasDict && !isOnlyDict) out.text(',"props":{}');
    if (hasDict) this.#entry(',"dict":', cursor, depth);
    if (cursor.has(record, count + R.KEPT)) this.#entry(',"kept":', cursor, depth);
    if (cursor.has(record, count + R.ONGOING)) this.#entry(',"ongoing":', cursor, depth);
    if (cursor.has(record, count + R.EXTRA)) this.#entry(',"extra":', cursor, depth);
  }

  /** Writes an object of the table, and pauses within a long one. */
  *tabledObject(object: number): Steps<void> {
    const index = this.#index;
    const out = this.#out;
    const shape = index.shapeOf(object);
    const array = this.#arrayOf(object);
    const isTagged = this.#identities.others.has(object);
    if (array && array.length > MAX_LISTED_ITEMS) {
      out.text(`{"$${TYPED_ARRAYS[typeOfArray(array)]!.name}":"`);
      for (const piece of piecesOf(bytesOf(array), 3 << 14)) {
        out.text(toBase64(piece));
        yield;
      }
      out.text('"');
      this.#close(object, 0, false);
    } else if (shape <= R.SET) {
      const length = index.lengthOf(object);
      const cursor = this.#startCollection(object, 0, isTagged);
      for (let from = 0; from < length; from += MAX_INLINE_VALUES) {
        if (from > 0) {
          out.text(',\n');
          yield;
        }
        this.#items(object, cursor, from, Math.min(from + MAX_INLINE_VALUES, length), 0);
      }
      this.#endCollection(object, 0, isTagged, false);
    } else this.#object(object, 0, false, false);
  }

  /** Whether the value that a cursor has read is a component that stands where its holder made it. */
  #isOwn({ target }: Cursor, tag: number, holder: number, position: number): boolean {
    const own = tag === T.OBJECT ? this.#identities.owns.get(target) : undefined;
    return own?.holder === holder && own.position === position;
  }

  #open(holder: number, depth: number): Cursor {
    return this.#index.open(holder, (this.#cursors[depth] ??= new Cursor(this.#index.records)));
  }

  /** Passes over the fields of a record if all are absent. Such a value takes one byte. */
  #skipAbsent(cursor: Cursor, record: number, count: number): boolean {
    for (let position = 0; position < count; position++)
      if (!cursor.has(record, position) || cursor.bytes[cursor.at + position] !== ABSENT) return false;
    cursor.at += count;
    return true;
  }

  #entry(key: string, cursor: Cursor, depth: number): void {
    this.#out.text(key);
    this.value(cursor, cursor.next(), depth);
  }

  #listed(number: number): void {
    if (isPlainNumber(number)) this.#out.number(number);
    else this.#out.quoted(numberData(number) as string);
  }

  #math(tag: number, numbers: Float64Array): void {
    for (let i = 0, size = SIZE_OF_TAG[tag]!; i < size; i++) {
      this.#out.char(i === 0 ? OPEN_LIST : COMMA);
      if (tag === EULER && i === 3) this.#out.quoted(EULER_ORDERS[numbers[i]!] ?? 'XYZ');
      else if (isPlainNumber(numbers[i]!)) this.#out.numberAt(numbers, i);
      else this.#listed(numbers[i]!);
    }
    this.#out.char(CLOSE_LIST);
  }

  #reference(target: number): void {
    const out = this.#out;
    if (target === R.GONE) return out.text('null');
    if (target >= 0) out.phrase(NODE);
    else out.text(R.isPath(target) ? '{"$path":' : '{"$link":');
    if (R.isPath(target)) out.quoted(this.#index.records.strings[R.positionOf(target)]!);
    else out.count(target >= 0 ? this.#index.column(target, I.ID) : R.positionOf(target));
    out.char(CLOSE);
  }

  /** Undefined unless the object is a typed array with bytes of its own. */
  #arrayOf(object: number): TypedArray | undefined {
    const index = this.#index;
    const array =
      index.shapeOf(object) === R.TYPED ? index.records.arrays[index.detailOf(object)] : undefined;
    return array && 'outer' in array ? undefined : array;
  }

  #mention(object: number, depth: number, mathTag: number, isOwn: boolean): void {
    const index = this.#index;
    const out = this.#out;
    const shape = index.shapeOf(object);
    const size =
      shape === R.INSTANCE
        ? index.records.layouts[index.detailOf(object)]!.fields.length
        : shape === R.TYPED
          ? (this.#arrayOf(object)?.length ?? 0) * 2
          : index.lengthOf(object);
    const isKnown = isOwn || this.#identities.others.has(object);
    if (depth === 0) this.#room = MAX_LINE_VALUES;
    if (
      index.mentions[object] === 1 &&
      this.#keys[object] === 0 &&
      depth < MAX_INLINE_DEPTH &&
      size <= MAX_INLINE_VALUES &&
      this.#room > 0 &&
      (isKnown || shape !== R.SHARED_MATH)
    ) {
      this.#room -= size;
      return this.#object(object, depth + 1, isKnown || (mathTag !== 0 && shape === R.ARRAY), isOwn);
    }
    if (this.#keys[object]! <= 0) this.#keys[object] = this.tabled.push(object);
    out.text('{"$ref":');
    out.count(this.#keys[object]!);
    out.text(isOwn ? `,"identity":"${OWN}"}` : '}');
  }

  /** `isTagged` asks for a tag even on a plain object or an array. */
  #object(object: number, depth: number, isTagged: boolean, isOwn: boolean): void {
    const index = this.#index;
    const out = this.#out;
    const shape = index.shapeOf(object);
    const detail = index.detailOf(object);
    if (shape <= R.SET) {
      this.#items(object, this.#startCollection(object, depth, isTagged), 0, index.lengthOf(object), depth);
      return this.#endCollection(object, depth, isTagged, isOwn);
    }
    if (shape === R.INSTANCE) {
      const layout = index.records.layouts[detail]!;
      out.text('{"$class":');
      out.quoted(this.#tables.classKey(layout));
      this.record(I.holderOfObject(object), layout, depth);
    } else if (shape === R.TYPED) this.#typedArray(index.records.arrays[detail]!, depth);
    else {
      const cursor = this.#open(I.holderOfObject(object), depth);
      if (shape === R.CODED) {
        this.#entry(`{"$codec":[${JSON.stringify(index.records.codecs[detail])},`, cursor, depth);
        out.char(CLOSE_LIST);
      } else {
        const tag = cursor.next();
        out.text(
          shape === R.DATE
            ? `{"$Date":${JSON.stringify(new Date(cursor.value as number))}`
            : MATH_TAGS[tag - T.MATH]!,
        );
        if (shape !== R.DATE) this.#math(tag, cursor.numbers);
      }
    }
    this.#close(object, depth, isOwn);
  }

  /** Ends an object that has a tag. */
  #close(object: number, depth: number, isOwn: boolean): void {
    const out = this.#out;
    const { identities } = this.#index;
    const others = this.#identities.others.get(object);
    const isList = Number(isOwn) + (others?.length ?? 0) > 1;
    if (isOwn || others) out.text(`,"identity":${isList ? '[' : ''}${isOwn ? `"${OWN}"` : ''}`);
    others?.forEach((at, i) => {
      const how = identities[at + I.HOW]!;
      const cursor = this.#cursors[depth] ?? this.#open(I.LOOSE_HOLDER, depth);
      cursor.seek(identities, at);
      this.#entry(`${i > 0 || isOwn ? ',' : ''}{"${IDENTITY_KEYS[how]}":`, cursor, depth);
      if (R.hasField(how)) this.#entry(',"field":', cursor, depth);
      out.char(CLOSE);
    });
    if (isList) out.char(CLOSE_LIST);
    out.char(CLOSE);
  }

  #startCollection(object: number, depth: number, isTagged: boolean): Cursor {
    const shape = this.#index.shapeOf(object);
    if (isTagged || (shape !== R.PLAIN && shape !== R.ARRAY)) this.#out.text(COLLECTIONS[shape]!);
    this.#out.char(shape <= R.BARE ? OPEN : OPEN_LIST);
    return this.#open(I.holderOfObject(object), depth);
  }

  #endCollection(object: number, depth: number, isTagged: boolean, isOwn: boolean): void {
    const shape = this.#index.shapeOf(object);
    this.#out.char(shape <= R.BARE ? CLOSE : CLOSE_LIST);
    if (isTagged || (shape !== R.PLAIN && shape !== R.ARRAY)) this.#close(object, depth, isOwn);
  }

  #items(object: number, cursor: Cursor, from: number, to: number, depth: number): void {
    const index = this.#index;
    const out = this.#out;
    const shape = index.shapeOf(object);
    const detail = index.detailOf(object);
    const keys =
      shape <= R.BARE ? (this.#keyLists[detail] ??= index.keyLists[detail]!.map(keyText)) : undefined;
    for (let i = from; i < to; i++) {
      if (i > from) out.char(COMMA);
      if (keys) out.text(keys[i]!);
      else if (shape === R.MAP) out.char(OPEN_LIST);
      const tag = cursor.next();
      // Here it is not the same as null: a load leaves the entry out.
      const isGone = tag === T.REFERENCE && cursor.target === R.GONE && (shape === R.MAP || shape === R.SET);
      if (isGone) out.text('{"$node":null}');
      else this.value(cursor, tag, depth, 0, !!keys && this.#isOwn(cursor, tag, I.holderOfObject(object), i));
      if (shape !== R.MAP) continue;
      this.#entry(',', cursor, depth);
      out.char(CLOSE_LIST);
      i++;
    }
  }

  #typedArray(array: TypedArray | R.View, depth: number): void {
    const out = this.#out;
    if ('outer' in array) {
      out.text(`{"$view":["${TYPED_ARRAYS[array.type]!.name}",`);
      this.#mention(array.outer, depth, 0, false);
      return out.text(`,${array.byteOffset},${array.length}]`);
    }
    out.text(`{"$${TYPED_ARRAYS[typeOfArray(array)]!.name}":[`);
    for (let i = 0; i < array.length; i++) {
      const item = array[i]!;
      if (i > 0) out.char(COMMA);
      if (typeof item === 'number') this.#listed(item);
      else out.quoted(String(item));
    }
    out.char(CLOSE_LIST);
  }
}
