import { toBase64 } from '#platform';
import * as C from '../../snapshot/cells.ts';
import { EULER, EULER_ORDERS, MATH_NAMES, SIZE_OF_TAG } from '../../snapshot/math-kinds.ts';
import * as R from '../../snapshot/records.ts';
import { bytesOf, TYPED_ARRAYS, type TypedArray, typeOfArray } from '../../snapshot/typed-arrays.ts';
import { piecesOf, type Steps } from '../steps.ts';
import { keyText } from './keys.ts';
import { PROPS } from './line-keys.ts';
import { Phrase } from './phrase.ts';
import type { TextOutput } from './text-output.ts';

/** Deeper or longer objects go into the table, which bounds the recursion and keeps lines short. */
const MAX_INLINE_DEPTH = 12;
const MAX_INLINE_CELLS = 512;
/** A longer typed array is written as base64. */
const MAX_LISTED_ITEMS = 256;
/** How many cells one value may inline before the rest goes into the table. */
const MAX_LINE_CELLS = 16_384;

const COMMA = 44;
const OPEN_LIST = 91;
const CLOSE_LIST = 93;
const CLOSE = 125;
const CONSTANTS = ['null', '{"$absent":true}', '{"$undefined":true}', 'null', 'false', 'true'];
/** By tag, from `BIGINT` on. */
const TAGS = [
  '{"$bigint":',
  '{"$asset":',
  '{"$path":',
  '{"$node":',
  '',
  '{"$link":',
  ...MATH_NAMES.map((name) => `{"$${name}":`),
];
/** By shape. */
const OPENERS = ['{', '{"$bare":{', '{"$Map":[', '[', '{"$Set":['];
const CLOSERS = ['}', '}}', ']}', ']', ']}'];

function isPlainNumber(value: number): boolean {
  return value - value === 0 && (value !== 0 || 1 / value > 0);
}

/** How the records of one class are written. */
interface LayoutText {
  /** Its key among the classes, quoted. */
  readonly key: string;
  /** The positions of its fields, in alphabetical order. */
  readonly order: Int32Array;
  /** By position. */
  readonly keys: readonly string[];
  readonly phrases: readonly Phrase[];
  /** By position: the tag of the default, if that is a math value. Such a field's numbers need no tag. */
  readonly mathTags: Uint8Array;
}

/** Writes the cells of one set of records as JSON text. */
export class ValueText {
  /** The objects that stand in the table. One's key there is its position plus one. */
  readonly tabled: number[] = [];
  readonly layouts: readonly LayoutText[];
  readonly #records: R.Records;
  readonly #out: TextOutput;
  /** By object: its key in the table, or minus the count of references to it. */
  readonly #marks: Int32Array;
  readonly #keys = new Map<number, string>();
  #budget = MAX_LINE_CELLS;

  constructor(records: R.Records, out: TextOutput) {
    const { objects, layouts, cells } = records;
    const counts = new Map<string, number>();
    this.#records = records;
    this.#out = out;
    this.#marks = new Int32Array(objects.length / R.OBJECT_SIZE);
    this.layouts = layouts.map(({ name, fields, defaults }) => {
      // A patch can merge two classes into one.
      const count = counts.set(name, (counts.get(name) ?? 0) + 1).get(name)!;
      const tags = Uint8Array.from(fields, (_, i) => cells[defaults + i]! & C.TAG_MASK);
      return {
        key: JSON.stringify(count > 1 ? `${name}#${count}` : name),
        order: Int32Array.from(fields.keys()).sort((a, b) => (fields[a]! < fields[b]! ? -1 : 1)),
        keys: fields.map(keyText),
        phrases: fields.map((field) => new Phrase(keyText(field))),
        mathTags: tags.map((tag) => (tag >= C.MATH ? tag : 0)),
      };
    });
  }

  /** Must see every cell before anything is written. */
  countReferences(from: number, to: number): void {
    const { cells } = this.#records;
    const marks = this.#marks;
    for (let at = from; at < to; at++)
      if ((cells[at]! & C.TAG_MASK) === C.OBJECT) marks[cells[at]! >> C.TAG_BITS]!--;
  }

  /** `mathTag` is that of the field's default. */
  cell(cell: number, depth = 0, mathTag = 0): void {
    const out = this.#out;
    const { strings, floats, rows } = this.#records;
    const tag = cell & C.TAG_MASK;
    const payload = cell >> C.TAG_BITS;
    if (tag === C.INTEGER) out.integer(payload);
    else if (tag === C.CONSTANT) out.text(CONSTANTS[payload]!);
    else if (tag === C.STRING) out.quoted(strings[payload]!);
    else if (tag === mathTag) this.#components(tag, payload);
    else if (tag === C.FLOAT && isPlainNumber(floats[payload]!)) out.float(floats, payload);
    else if (tag === C.OBJECT) {
      if (depth === 0) this.#budget = MAX_LINE_CELLS;
      this.#reference(payload, depth + 1, mathTag);
    } else {
      out.text(tag === C.FLOAT ? '{"$number":' : TAGS[tag - C.BIGINT]!);
      if (tag >= C.MATH) this.#components(tag, payload);
      else if (tag === C.FLOAT) this.#component(floats, payload);
      else if (tag < C.NODE) out.quoted(strings[payload]!);
      else out.integer(tag === C.NODE ? rows[payload * R.ROW_SIZE + R.ID]! : payload);
      out.char(CLOSE);
    }
  }

  /** The `props`, `dict` and `kept` of a record, each after a comma. */
  record(layout: number, start: number, depth: number): void {
    const out = this.#out;
    const { cells } = this.#records;
    const { order, phrases, mathTags } = this.layouts[layout]!;
    const dict = cells[start + order.length + R.DICT]!;
    const kept = cells[start + order.length + R.KEPT]!;
    // With a dictionary and no props, it has no automatic fields.
    if (dict === C.OMITTED || this.#hasFields(start, order.length)) {
      let isOpen = false;
      for (let i = 0; i < order.length; i++) {
        const position = order[i]!;
        const cell = cells[start + position]!;
        if (cell === C.OMITTED) continue;
        if (isOpen) out.char(COMMA);
        else out.phrase(PROPS);
        isOpen = true;
        out.phrase(phrases[position]!);
        this.cell(cell, depth, mathTags[position]);
      }
      if (isOpen) out.char(CLOSE);
      else if (dict !== C.OMITTED) out.text(',"props":{}');
    }
    if (dict !== C.OMITTED) this.#entry(',"dict":', dict, depth);
    if (kept !== C.OMITTED) this.#entry(',"kept":', kept, depth);
  }

  /** Writes an object of the table, and pauses within a long one. */
  *tabledObject(index: number): Steps<void> {
    const out = this.#out;
    const { objects, arrays } = this.#records;
    const at = index * R.OBJECT_SIZE;
    const shape = objects[at + R.SHAPE]!;
    const array = shape === R.TYPED ? arrays[objects[at + R.DETAIL]!]! : undefined;
    if (array && array.length > MAX_LISTED_ITEMS) {
      out.text(`{"$${TYPED_ARRAYS[typeOfArray(array)]!.name}":"`);
      for (const piece of piecesOf(bytesOf(array), 3 << 14)) {
        out.text(toBase64(piece));
        yield;
      }
      out.text('"}');
    } else if (shape <= R.SET) {
      const length = objects[at + R.LENGTH]!;
      out.text(OPENERS[shape]!);
      for (let from = 0; from < length; from += MAX_INLINE_CELLS) {
        if (from > 0) {
          out.text(',\n');
          yield;
        }
        this.#items(at, from, Math.min(from + MAX_INLINE_CELLS, length), 0);
      }
      out.text(CLOSERS[shape]!);
    } else this.#object(index, 0);
  }

  #hasFields(start: number, count: number): boolean {
    for (let at = start; at < start + count; at++) if (this.#records.cells[at] !== C.ABSENT) return true;
    return false;
  }

  #entry(key: string, cell: number, depth: number): void {
    this.#out.text(key);
    this.cell(cell, depth);
  }

  /** A number in a list. Editors would turn `-0` into `0`, so it is text, like those that JSON lacks. */
  #component(floats: Float64Array, at: number): void {
    if (isPlainNumber(floats[at]!)) this.#out.float(floats, at);
    else this.#out.quoted(floats[at] === 0 ? '-0' : String(floats[at]));
  }

  #components(tag: number, at: number): void {
    const out = this.#out;
    const { floats } = this.#records;
    for (let i = 0, size = SIZE_OF_TAG[tag]!; i < size; i++) {
      out.char(i === 0 ? OPEN_LIST : COMMA);
      if (tag === EULER && i === 3) out.quoted(EULER_ORDERS[floats[at + i]!] ?? 'XYZ');
      else this.#component(floats, at + i);
    }
    out.char(CLOSE_LIST);
  }

  #reference(index: number, depth: number, mathTag: number): void {
    const out = this.#out;
    const { objects, arrays } = this.#records;
    const at = index * R.OBJECT_SIZE;
    const shape = objects[at + R.SHAPE];
    const size = shape === R.TYPED ? arrays[objects[at + R.DETAIL]!]!.length * 2 : objects[at + R.LENGTH]!;
    if (
      this.#marks[index] === -1 &&
      depth <= MAX_INLINE_DEPTH &&
      size <= MAX_INLINE_CELLS &&
      this.#budget > 0
    ) {
      const needsTag = mathTag !== 0 && shape === R.ARRAY;
      this.#budget -= size;
      if (needsTag) out.text('{"$Array":');
      this.#object(index, depth);
      if (needsTag) out.char(CLOSE);
      return;
    }
    if (this.#marks[index]! <= 0) this.#marks[index] = this.tabled.push(index);
    out.text('{"$ref":');
    out.integer(this.#marks[index]!);
    out.char(CLOSE);
  }

  #items(at: number, from: number, to: number, depth: number): void {
    const out = this.#out;
    const { objects, cells, strings } = this.#records;
    const shape = objects[at + R.SHAPE]!;
    const first = objects[at + R.FIRST]!;
    for (let i = first + from; i < first + to; i++) {
      if (i > first + from) out.char(COMMA);
      if (shape === R.MAP) {
        this.#entry('[', cells[i]!, depth);
        this.#entry(',', cells[++i]!, depth);
        out.char(CLOSE_LIST);
      } else if (shape < R.MAP) {
        const key = cells[i]! >> C.TAG_BITS;
        let text = this.#keys.get(key);
        if (text === undefined) this.#keys.set(key, (text = keyText(strings[key]!)));
        this.#entry(text, cells[++i]!, depth);
      } else this.cell(cells[i]!, depth);
    }
  }

  #object(index: number, depth: number): void {
    const out = this.#out;
    const { objects, cells, arrays, floats } = this.#records;
    const at = index * R.OBJECT_SIZE;
    const shape = objects[at + R.SHAPE]!;
    const first = objects[at + R.FIRST]!;
    const detail = objects[at + R.DETAIL]!;
    if (shape === R.INSTANCE) {
      const id = objects[at + R.RESOURCE_ID];
      out.text(`{"$class":${this.layouts[detail]!.key}${id ? `,"id":${id}` : ''}`);
      this.record(detail, first, depth);
      out.char(CLOSE);
    } else if (shape === R.DATE) {
      const payload = cells[first]! >> C.TAG_BITS;
      out.text(
        `{"$Date":${JSON.stringify(new Date((cells[first]! & C.TAG_MASK) === C.INTEGER ? payload : floats[payload]!))}}`,
      );
    } else if (shape === R.TYPED) this.#listedArray(arrays[detail]!);
    else if (shape === R.SHARED_MATH) this.cell(cells[first]!, depth);
    else {
      out.text(
        OPENERS[shape] ??
          (shape === R.VIEW
            ? `{"$view":["${TYPED_ARRAYS[detail]!.name}",`
            : shape === R.PART
              ? '{"$part":['
              : '{"$codec":['),
      );
      this.#items(at, 0, objects[at + R.LENGTH]!, depth);
      out.text(CLOSERS[shape] ?? ']}');
    }
  }

  #listedArray(array: TypedArray): void {
    const out = this.#out;
    const { name } = TYPED_ARRAYS[typeOfArray(array)]!;
    const numbers = name.startsWith('Big') ? null : new Float64Array(array as Float64Array);
    out.text(`{"$${name}":[`);
    for (let i = 0; i < array.length; i++) {
      if (i > 0) out.char(COMMA);
      if (numbers) this.#component(numbers, i);
      else out.quoted(String(array[i]));
    }
    out.text(']}');
  }
}
