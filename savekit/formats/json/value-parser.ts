import { quote } from '../../errors.ts';
import * as C from '../../snapshot/cells.ts';
import { EULER, EULER_ORDERS, MATH_NAMES, SIZE_OF_TAG } from '../../snapshot/math-kinds.ts';
import { keyStep, Places } from '../../snapshot/places.ts';
import type { RecordsBuilder } from '../../snapshot/records-builder.ts';
import * as R from '../../snapshot/records.ts';
import { TYPED_ARRAYS } from '../../snapshot/typed-arrays.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { type Fields, isCount, isFields, isText, need } from '../envelope.ts';
import { unescapeKey } from './keys.ts';
import { Phrase } from './phrase.ts';
import { mathTagOf, Mistake, mistake, numberIn, readTypedArray, tagOf } from './tags.ts';

const TEXT_TAGS = new Map([
  ['$bigint', C.BIGINT],
  ['$asset', C.ASSET],
  ['$path', C.NODE_PATH],
]);
const INSTANCE_KEYS = ['$class', 'id', 'props', 'dict', 'kept'];
/** Bytes of memory. */
const CLASS_SIZE = 1000;
const FIELD_SIZE = 400;

interface ParsedClass {
  readonly layout: number;
  /** By the field's key in the file. */
  readonly positions: Map<string, number>;
  /** By position: its key in the file, quoted and with its colon. */
  readonly keys: Phrase[];
  readonly mathTags: number[];
  /** Undefined for a class that the file does not describe. */
  readonly sorts: unknown[] | undefined;
}

/** Reads parsed JSON values into cells. Objects wait in a queue, so no depth can overflow the stack. */
export class ValueParser {
  /** By layout. */
  readonly classes: ParsedClass[] = [];
  readonly #out: RecordsBuilder;
  readonly #topPath: string;
  readonly #table: Fields;
  readonly #rowOf: (id: unknown) => number | undefined;
  readonly #byKey = new Map<string, ParsedClass>();
  readonly #references = new Map<unknown, number>();
  readonly #queue: unknown[] = [];
  #drained = 0;

  constructor(
    out: RecordsBuilder,
    document: Fields,
    topPath: string,
    rowOf: (id: unknown) => number | undefined,
  ) {
    this.#out = out;
    this.#topPath = topPath;
    this.#table = need(document.objects ?? {}, isFields, 'objects', 'an object');
    this.#rowOf = rowOf;
    for (const [key, entry] of Object.entries(
      need(document.classes ?? {}, isFields, 'classes', 'an object'),
    )) {
      this.#addClass(key, need(entry, isFields, `classes${keyStep(key)}`, 'an object'));
    }
  }

  places(): Places {
    return new Places(this.#out.build(), this.#topPath);
  }

  classFor(key: string): ParsedClass {
    return this.#byKey.get(key) ?? this.#addClass(key, undefined);
  }

  /** `mathTag` is that of the field's default. */
  read(at: number, value: unknown, mathTag = 0): void {
    const out = this.#out;
    let cell: number;
    if (typeof value === 'number') cell = out.numberCell(value);
    else if (typeof value === 'string') cell = out.textCell(C.STRING, value);
    else if (typeof value === 'boolean') cell = value ? C.TRUE : C.FALSE;
    else if (value === null) cell = C.NULL;
    else {
      try {
        cell = this.#cellOf(value, mathTag);
      } catch (error) {
        throw error instanceof Mistake ? corrupt(`${this.places().ofCell(at)} ${error.message}`) : error;
      }
    }
    out.cells[at] = cell;
  }

  /** Reads the `props`, `dict` and `kept` of a node or object. `place` names it. */
  readRecord(
    { positions, mathTags, sorts }: ParsedClass,
    start: number,
    { props, dict, kept }: Fields,
    place: () => string,
  ): void {
    const tail = start + mathTags.length;
    if (props === undefined) {
      if (dict !== undefined) this.#out.cells.fill(C.ABSENT, start, tail);
    } else if (!isFields(props)) throw corrupt(`the props of ${place()} must be an object.`);
    else if (!sorts) kept = { ...props, ...(isFields(kept) && kept) };
    else {
      for (const key in props) {
        const position = positions.get(key);
        if (position === undefined) {
          throw corrupt(
            `${place()}${keyStep(key)} is not a field of its class. It has: ${[...positions.keys()].map(quote).join(', ')}.`,
          );
        }
        this.read(start + position, props[key], mathTags[position]);
      }
    }
    if (dict !== undefined) this.read(tail + R.DICT, dict);
    if (kept !== undefined) this.read(tail + R.KEPT, kept);
  }

  /** Reads the content of waiting objects, at most `most` of them. Returns whether any are left. */
  drain(most: number): boolean {
    const queue = this.#queue;
    try {
      for (; this.#drained < queue.length && most-- > 0; this.#drained++)
        this.#readObject(this.#drained, queue[this.#drained]);
    } catch (error) {
      throw error instanceof Mistake
        ? corrupt(`${this.places().ofObject(this.#drained)} ${error.message}`)
        : error;
    }
    return this.#drained < queue.length;
  }

  #addClass(key: string, entry: Fields | undefined): ParsedClass {
    const out = this.#out;
    const place = `classes${keyStep(key)}`;
    const described = need(entry?.fields ?? {}, isFields, `${place}.fields`, 'an object');
    const defaults = need(entry?.defaults ?? {}, isFields, `${place}.defaults`, 'an object');
    const keys = Object.keys(described);
    out.budget?.charge(keys.reduce((size, field) => size + FIELD_SIZE + field.length * 3, CLASS_SIZE));
    const stray = Object.keys(defaults).find((field) => !Object.hasOwn(described, field));
    if (stray !== undefined)
      throw corrupt(`${place}.defaults${keyStep(stray)} is not among the class's fields.`);
    const start = out.addCells(keys.length);
    keys.forEach((field, i) => {
      if (Object.hasOwn(defaults, field)) this.read(start + i, defaults[field]);
      else out.cells[start + i] = C.ABSENT;
    });
    const name = need(entry?.name ?? key, isText, `${place}.name`, 'text');
    const parsed: ParsedClass = {
      layout:
        out.layouts.push({
          name,
          fields: keys.map((field) => unescapeKey(field) ?? field),
          defaults: start,
        }) - 1,
      positions: new Map(keys.map((field, i) => [field, i])),
      keys: keys.map((field) => new Phrase(`${JSON.stringify(field)}:`)),
      mathTags: keys.map((_, i) =>
        SIZE_OF_TAG[out.cells[start + i]! & C.TAG_MASK] ? out.cells[start + i]! & C.TAG_MASK : 0,
      ),
      sorts: entry && Object.values(described),
    };
    this.classes.push(parsed);
    this.#byKey.set(key, parsed);
    return parsed;
  }

  #enqueue(value: unknown): number {
    this.#queue.push(value);
    return this.#out.addObject();
  }

  #cellOf(value: unknown, mathTag: number): number {
    if (Array.isArray(value)) return mathTag === 0 ? this.#enqueue(value) : this.#math(mathTag, value);
    if (!isFields(value)) mistake('is not JSON data.');
    const tag = tagOf(value);
    if (tag === undefined || tag === '$class') return this.#enqueue(value);
    const content = value[tag];
    switch (tag) {
      case '$node':
        return C.cellOf(
          C.NODE,
          this.#rowOf(content) ?? mistake('refers to a node that is not in the save. Put null in its place.'),
        );
      case '$ref':
        return this.#reference(content);
      case '$undefined':
        return C.UNDEFINED;
      case '$absent':
        return C.ABSENT;
      case '$number':
        return this.#out.numberCell(numberIn(content));
      case '$link':
        return isCount(content) && content <= C.MAX_PAYLOAD
          ? this.#out.linkCell(content)
          : mistake('needs the number of a link.');
    }
    const textTag = TEXT_TAGS.get(tag);
    if (textTag)
      return this.#out.textCell(textTag, isText(content) ? content : mistake(`needs text after ${tag}.`));
    return mathTagOf(tag) ? this.#math(mathTagOf(tag), content) : this.#enqueue(value);
  }

  #reference(key: unknown): number {
    let cell = this.#references.get(key);
    if (cell === undefined) {
      if (!isCount(key) || !Object.hasOwn(this.#table, key))
        mistake('refers to an object that is not among "objects".');
      this.#references.set(key, (cell = this.#enqueue(this.#table[key])));
    }
    return cell;
  }

  #math(tag: number, items: unknown): number {
    const out = this.#out;
    const size = SIZE_OF_TAG[tag]!;
    if (!Array.isArray(items) || items.length !== size)
      mistake(`is a ${MATH_NAMES[tag - C.MATH]}, which has ${size} parts.`);
    const floats = out.roomForFloats();
    const at = out.floatCount;
    for (let i = 0; i < size; i++)
      floats[at + i] = tag === EULER && i === 3 ? EULER_ORDERS.indexOf(items[i]) : numberIn(items[i]);
    if (tag === EULER && floats[at + 3]! < 0) mistake('needs an order such as "XYZ" after its angles.');
    out.floatCount += size;
    return C.cellOf(tag, at);
  }

  #readObject(index: number, value: unknown): void {
    const out = this.#out;
    if (Array.isArray(value)) return this.#readItems(index, R.ARRAY, value);
    if (!isFields(value)) mistake('must be an object or an array.');
    const tag = tagOf(value);
    if (tag === undefined) return this.#readPlain(index, R.PLAIN, value);
    const content = value[tag];
    const items = (): unknown[] =>
      Array.isArray(content) ? content : mistake(`needs an array after ${tag}.`);
    const arrayType = (name: unknown): number => TYPED_ARRAYS.findIndex((type) => type.name === name);
    switch (tag) {
      case '$class':
        return this.#readInstance(index, value);
      case '$bare':
        return this.#readPlain(
          index,
          R.BARE,
          isFields(content) ? content : mistake('needs an object after $bare.'),
        );
      case '$Array':
        return this.#readItems(index, R.ARRAY, items());
      case '$Set':
        return this.#readItems(index, R.SET, items());
      case '$Map':
        if (!items().every((pair) => Array.isArray(pair) && pair.length === 2))
          mistake('needs pairs of a key and a value.');
        return this.#readItems(index, R.MAP, items().flat());
      case '$Date': {
        const time = isText(content) ? Date.parse(content) : NaN;
        return this.#readItems(index, R.DATE, [
          content === null || time === time ? time : mistake('is not a date.'),
        ]);
      }
      case '$part':
        return this.#readItems(index, R.PART, items());
      case '$codec':
        return this.#readItems(index, R.CODED, items());
      case '$view':
        return this.#readItems(index, R.VIEW, items().slice(1), arrayType(items()[0]));
    }
    if (mathTagOf(tag)) return this.#readItems(index, R.SHARED_MATH, [value]);
    const type = arrayType(tag.slice(1));
    if (type < 0)
      mistake(
        `has the unknown tag ${quote(tag)}. A key of the game's that starts with $ needs a second one.`,
      );
    out.shapeObject(
      index,
      R.TYPED,
      0,
      out.arrays.push(readTypedArray(type, isText(content) ? content : items())) - 1,
    );
  }

  #readItems(index: number, shape: number, items: readonly unknown[], detail = 0): void {
    const first = this.#out.shapeObject(index, shape, items.length, detail);
    for (let i = 0; i < items.length; i++) this.read(first + i, items[i]);
  }

  #readPlain(index: number, shape: number, value: Fields): void {
    const out = this.#out;
    const keys = Object.keys(value);
    let at = out.shapeObject(index, shape, keys.length * 2);
    for (const key of keys) {
      out.cells[at++] = out.textCell(
        C.STRING,
        unescapeKey(key) ?? mistake(`has the tag ${quote(key)} beside other keys.`),
      );
      this.read(at++, value[key]);
    }
  }

  #readInstance(index: number, value: Fields): void {
    const out = this.#out;
    const { $class, id = 0 } = value;
    for (const key in value)
      if (!INSTANCE_KEYS.includes(key)) mistake(`has the key ${quote(key)}. An object's fields go in props.`);
    if (!isText($class) || !isCount(id)) mistake('needs text as its $class, and a whole number as its id.');
    const parsed = this.classFor($class);
    const start = out.shapeObject(index, R.INSTANCE, parsed.mathTags.length + R.RECORD_TAIL, parsed.layout);
    out.objects[index * R.OBJECT_SIZE + R.RESOURCE_ID] = id;
    this.readRecord(parsed, start, value, () => this.places().ofObject(index));
  }
}
