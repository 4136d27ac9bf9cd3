import { toBase64 } from '#platform';
import * as C from '../../snapshot/cells.ts';
import { EULER, EULER_ORDERS, MATH_NAMES, SIZE_OF_TAG } from '../../snapshot/math-kinds.ts';
import * as R from '../../snapshot/records.ts';
import { bytesOf, TYPED_ARRAYS, type TypedArray, typeOfArray } from '../../snapshot/typed-arrays.ts';
import { piecesOf } from '../steps.ts';
import { keyText } from './keys.ts';

/** Deeper or longer objects go into the table, which bounds the recursion and keeps lines short. */
const MAX_INLINE_DEPTH = 12;
const MAX_INLINE_CELLS = 512;
/** A longer typed array is written as base64. */
const MAX_LISTED_ITEMS = 256;
/** How many cells one line may inline before the rest goes into the table. */
const MAX_LINE_CELLS = 16_384;

const CONSTANTS = ['null', '{"$absent":true}', '{"$undefined":true}', 'null', 'false', 'true'];
const BRACKETS = [
  ['{', '}'],
  ['{"$bare":{', '}}'],
  ['{"$Map":[', ']}'],
  ['[', ']'],
  ['{"$Set":[', ']}'],
] as const;

function isPlainNumber(value: number): boolean {
  return value - value === 0 && (value !== 0 || 1 / value > 0);
}

/** A number in a list. Editors would turn `-0` into `0`, so it is text, like those that JSON lacks. */
function componentText(value: number): string {
  return isPlainNumber(value) ? `${value}` : value === 0 ? '"-0"' : `"${value}"`;
}

/** How the records of one class are written. */
export interface LayoutText {
  /** Its key among the classes, quoted. */
  readonly key: string;
  /** The positions of its fields, in alphabetical order. */
  readonly order: readonly number[];
  /** By position. */
  readonly keys: readonly string[];
  /** By position: the tag of the default, if that is a math value. Such a field's numbers need no tag. */
  readonly mathTags: readonly number[];
}

/** Writes the cells of one set of records as JSON text. */
export class ValueText {
  /** The objects that stand in the table. One's key there is its position plus one. */
  readonly tabled: number[] = [];
  readonly layouts: readonly LayoutText[];
  readonly #records: R.Records;
  /** By object: its key in the table, or minus the count of references to it. */
  readonly #marks: Int32Array;
  readonly #quoted: (string | undefined)[];
  readonly #keys: (string | undefined)[];
  #budget = MAX_LINE_CELLS;

  constructor(records: R.Records) {
    const { objects, strings, layouts, cells } = records;
    const counts = new Map<string, number>();
    this.#records = records;
    this.#marks = new Int32Array(objects.length / R.OBJECT_SIZE);
    this.#quoted = Array<undefined>(strings.length);
    this.#keys = Array<undefined>(strings.length);
    this.layouts = layouts.map(({ name, fields, defaults }) => {
      // A patch can merge two classes into one.
      const count = counts.set(name, (counts.get(name) ?? 0) + 1).get(name)!;
      return {
        key: JSON.stringify(count > 1 ? `${name}#${count}` : name),
        order: [...fields.keys()].sort((a, b) => (fields[a]! < fields[b]! ? -1 : 1)),
        keys: fields.map(keyText),
        mathTags: fields.map((_, i) =>
          SIZE_OF_TAG[cells[defaults + i]! & C.TAG_MASK] ? cells[defaults + i]! & C.TAG_MASK : 0,
        ),
      };
    });
  }

  /** Must see every cell before anything is written. */
  countReferences(from: number, to: number): void {
    const { cells } = this.#records;
    for (let at = from; at < to; at++)
      if ((cells[at]! & C.TAG_MASK) === C.OBJECT) this.#marks[cells[at]! >> C.TAG_BITS]!--;
  }

  quoted(index: number): string {
    return (this.#quoted[index] ??= JSON.stringify(this.#records.strings[index]));
  }

  /** `mathTag` is that of the field's default. */
  cell(cell: number, depth = 0, mathTag = 0): string {
    const tag = cell & C.TAG_MASK;
    const payload = cell >> C.TAG_BITS;
    if (depth === 0) this.#budget = MAX_LINE_CELLS;
    switch (tag) {
      case C.CONSTANT:
        return CONSTANTS[payload]!;
      case C.INTEGER:
        return `${payload}`;
      case C.FLOAT: {
        const value = this.#records.floats[payload]!;
        return isPlainNumber(value) ? `${value}` : `{"$number":${componentText(value)}}`;
      }
      case C.STRING:
        return this.quoted(payload);
      case C.BIGINT:
        return `{"$bigint":${this.quoted(payload)}}`;
      case C.ASSET:
        return `{"$asset":${this.quoted(payload)}}`;
      case C.NODE_PATH:
        return `{"$path":${this.quoted(payload)}}`;
      case C.NODE:
        return `{"$node":${this.#records.rows[payload * R.ROW_SIZE + R.ID]}}`;
      case C.LINK:
        return `{"$link":${payload}}`;
      case C.OBJECT:
        return this.#reference(payload, depth + 1, mathTag);
      default:
        return tag === mathTag
          ? this.#components(tag, payload)
          : `{"$${MATH_NAMES[tag - C.MATH]}":${this.#components(tag, payload)}}`;
    }
  }

  /** The `props`, `dict` and `kept` of a record, each after a comma. */
  record(layout: number, start: number, depth: number): string {
    const { cells } = this.#records;
    const { order, keys, mathTags } = this.layouts[layout]!;
    const dict = cells[start + order.length + R.DICT]!;
    const kept = cells[start + order.length + R.KEPT]!;
    let text = '';
    // With a dictionary and no props, it has no automatic fields.
    if (dict === C.OMITTED || order.some((position) => cells[start + position] !== C.ABSENT)) {
      for (const position of order) {
        const cell = cells[start + position]!;
        if (cell !== C.OMITTED)
          text += (text ? ',' : ',"props":{') + keys[position]! + this.cell(cell, depth, mathTags[position]);
      }
      text += text ? '}' : dict === C.OMITTED ? '' : ',"props":{}';
    }
    if (dict !== C.OMITTED) text += `,"dict":${this.cell(dict, depth)}`;
    return kept === C.OMITTED ? text : `${text},"kept":${this.cell(kept, depth)}`;
  }

  /** An object of the table, in pieces of a bounded size. */
  *pieces(index: number): Generator<string> {
    const { objects, arrays } = this.#records;
    const at = index * R.OBJECT_SIZE;
    const shape = objects[at + R.SHAPE]!;
    const array = shape === R.TYPED ? arrays[objects[at + R.DETAIL]!]! : undefined;
    if (array && array.length > MAX_LISTED_ITEMS) {
      yield `{"$${array.constructor.name}":"`;
      for (const piece of piecesOf(bytesOf(array), 3 << 15)) yield toBase64(piece);
      yield '"}';
    } else if (shape <= R.SET) {
      const length = objects[at + R.LENGTH]!;
      yield BRACKETS[shape]![0];
      for (let from = 0; from < length; from += MAX_INLINE_CELLS) {
        yield (from > 0 ? ',\n' : '') + this.#items(at, from, Math.min(from + MAX_INLINE_CELLS, length), 0);
      }
      yield BRACKETS[shape]![1];
    } else yield this.#object(index, 0);
  }

  #components(tag: number, at: number): string {
    const { floats } = this.#records;
    let text = `[${componentText(floats[at]!)}`;
    for (let i = 1, size = SIZE_OF_TAG[tag]!; i < size; i++) {
      text +=
        tag === EULER && i === 3
          ? `,"${EULER_ORDERS[floats[at + i]!] ?? 'XYZ'}"`
          : `,${componentText(floats[at + i]!)}`;
    }
    return `${text}]`;
  }

  #reference(index: number, depth: number, mathTag: number): string {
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
      this.#budget -= size;
      const text = this.#object(index, depth);
      return mathTag !== 0 && shape === R.ARRAY ? `{"$Array":${text}}` : text;
    }
    if (this.#marks[index]! <= 0) this.#marks[index] = this.tabled.push(index);
    return `{"$ref":${this.#marks[index]}}`;
  }

  #items(at: number, from: number, to: number, depth: number): string {
    const { objects, cells, strings } = this.#records;
    const shape = objects[at + R.SHAPE]!;
    const first = objects[at + R.FIRST]!;
    let text = '';
    for (let i = first + from; i < first + to; i++) {
      if (text) text += ',';
      if (shape > R.MAP) text += this.cell(cells[i]!, depth);
      else if (shape === R.MAP) text += `[${this.cell(cells[i]!, depth)},${this.cell(cells[++i]!, depth)}]`;
      else {
        const key = cells[i]! >> C.TAG_BITS;
        text += (this.#keys[key] ??= keyText(strings[key]!)) + this.cell(cells[++i]!, depth);
      }
    }
    return text;
  }

  #object(index: number, depth: number): string {
    const { objects, cells, arrays, floats } = this.#records;
    const at = index * R.OBJECT_SIZE;
    const shape = objects[at + R.SHAPE]!;
    const first = objects[at + R.FIRST]!;
    const detail = objects[at + R.DETAIL]!;
    if (shape <= R.SET)
      return BRACKETS[shape]![0] + this.#items(at, 0, objects[at + R.LENGTH]!, depth) + BRACKETS[shape]![1];
    switch (shape) {
      case R.INSTANCE: {
        const id = objects[at + R.RESOURCE_ID];
        return `{"$class":${this.layouts[detail]!.key}${id ? `,"id":${id}` : ''}${this.record(detail, first, depth)}}`;
      }
      case R.DATE: {
        const payload = cells[first]! >> C.TAG_BITS;
        return `{"$Date":${JSON.stringify(new Date((cells[first]! & C.TAG_MASK) === C.INTEGER ? payload : floats[payload]!))}}`;
      }
      case R.TYPED:
        return typedArrayText(arrays[detail]!);
      case R.SHARED_MATH:
        return this.cell(cells[first]!, depth);
      default: {
        const items = this.#items(at, 0, objects[at + R.LENGTH]!, depth);
        if (shape === R.VIEW) return `{"$view":["${TYPED_ARRAYS[detail]!.name}",${items}]}`;
        return `{"$${shape === R.PART ? 'part' : 'codec'}":[${items}]}`;
      }
    }
  }
}

function typedArrayText(array: TypedArray): string {
  const items = [...array].map((item) => (typeof item === 'bigint' ? `"${item}"` : componentText(item)));
  return `{"$${TYPED_ARRAYS[typeOfArray(array)]!.name}":[${items.join()}]}`;
}
