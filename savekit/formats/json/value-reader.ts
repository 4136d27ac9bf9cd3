import { quote } from '../../errors.ts';
import { EULER, SIZE_OF_TAG } from '../../snapshot/math-kinds.ts';
import { objectList } from '../../snapshot/object-list.ts';
import { keyStep } from '../../snapshot/places.ts';
import { holderOfObject } from '../../snapshot/records-index.ts';
import type { RecordsWriter } from '../../snapshot/records-writer.ts';
import * as R from '../../snapshot/records.ts';
import { type Fields, isCount, isFields, isList, isText } from '../envelope.ts';
import { objectOfVersion1 } from '../v1/values.ts';
import { CLOSE, COMMA } from './chars.ts';
import type { DocumentTables } from './document-tables.ts';
import type { NodeTree } from './node-tree.ts';
import * as P from './phrases.ts';
import * as J from './tags.ts';
import { giveUp, type TextInput } from './text-input.ts';

const INSTANCE_KEYS = ['$class', 'identity', 'props', 'dict', 'kept', 'ongoing', 'extra'];

/** A value's place: its holder, and its position there or -1 for the holder itself. */
export interface Problem {
  readonly holder: number;
  readonly position: number;
  readonly text: string;
}

/** Writes the values of a document into records. Objects wait in a queue, so no depth can overflow the stack. */
export class ValueReader {
  /** The first one. Only finished records can name its place, so reading goes on with null in place of objects. */
  problem: Problem | undefined;
  readonly #out: RecordsWriter;
  readonly #table: Fields;
  readonly #tree: NodeTree;
  readonly #tables: DocumentTables;
  readonly #isVersion1: boolean;
  readonly #input: TextInput | undefined;
  /** By key in the table. */
  readonly #numbers = new Map<unknown, number>();
  /** The objects that have been mentioned, from number `#queueStart` on. Those before `#next` have their entries. */
  #queue: unknown[] = objectList();
  #queueStart = 0;
  #next = 0;
  readonly #identities: { object: number; data: unknown; holder: number; field: string | undefined }[] = [];
  readonly #views: { view: { outer: number }; outer: unknown }[] = [];
  #holder = 0;
  #position = 0;
  /** Of the record or plain object that is being read. */
  #keys: readonly string[] | null = null;
  readonly #positions: number[] = [];
  readonly #props: unknown[] = objectList();

  constructor(
    out: RecordsWriter,
    table: Fields,
    tree: NodeTree,
    tables: DocumentTables,
    isVersion1: boolean,
    input?: TextInput,
  ) {
    this.#input = input;
    this.#out = out;
    this.#table = table;
    this.#tree = tree;
    this.#tables = tables;
    this.#isVersion1 = isVersion1;
  }

  /** The values of a holder that is not a record. */
  items(holder: number, items: readonly unknown[]): void {
    this.#holder = holder;
    this.#keys = null;
    for (let i = 0; i < items.length; i++) this.#value(i, items[i]);
  }

  /** The `props`, `dict`, `kept`, `ongoing` and `extra` of a row or an instance. `propsAt` is for props that are still text. */
  record(
    holder: number,
    layout: R.Layout,
    { props, dict, kept, ongoing, extra }: Fields,
    propsAt = -1,
  ): void {
    const out = this.#out;
    const count = layout.fields.length;
    const record = out.startRecord(count);
    this.#holder = holder;
    this.#keys = layout.fields;
    if (propsAt >= 0) this.#fieldsInText(record, layout, propsAt);
    else if (props === undefined) {
      for (let position = 0; dict !== undefined && position < count; position++) {
        out.field(record, position);
        out.absent();
      }
    } else if (count > 0 || this.#tables.isDescribed(layout)) this.#fields(record, layout, props as Fields);
    else kept = { ...(props as Fields), ...(isFields(kept) && kept) };
    if (dict !== undefined) this.#tail(record, count + R.DICT, dict);
    if (kept !== undefined) this.#tail(record, count + R.KEPT, kept);
    if (ongoing !== undefined) this.#tail(record, count + R.ONGOING, ongoing);
    if (extra !== undefined) this.#tail(record, count + R.EXTRA, extra);
  }

  refuse(holder: number, text: string, position = -1): void {
    this.problem ??= { holder, position, text };
  }

  /** Writes the entries of waiting objects, at most `most` of them. Returns whether any are left. */
  drain(most: number): boolean {
    const out = this.#out;
    for (; most > 0 && (this.#next < out.objectCount || this.#identities.length > 0); most--) {
      if (this.#next === out.objectCount) this.#writeIdentities();
      else this.#writeObject(this.#next, this.#queue[this.#next++ - this.#queueStart]);
    }
    if (this.#next < out.objectCount || this.#identities.length > 0) return true;
    if (this.#queue.length > 1024) [this.#queue, this.#queueStart] = [objectList(), this.#next];
    return false;
  }

  /** A view can lie in an array that no value is. Such an object comes after all that are mentioned. */
  finishViews(): void {
    for (const { view, outer } of this.#views.splice(0)) {
      const key = isFields(outer) ? outer.$ref : undefined;
      view.outer = this.#numbers.get(key) ?? this.#out.objectCount;
      if (view.outer < this.#out.objectCount) continue;
      if (key !== undefined) this.#numbers.set(key, view.outer);
      const array = isCount(key) ? this.#table[key] : outer;
      const isArray = isFields(array) && J.arrayTypeOf(J.tagOf(array)?.slice(1)) >= 0;
      this.#queue.push(isArray ? { ...array, identity: undefined } : {});
      this.#out.objectCount++;
    }
    this.drain(Infinity);
  }

  #fields(record: number, layout: R.Layout, props: Fields): void {
    const { positions, mathTags } = P.fieldsOf(layout);
    const order = this.#positions;
    const values = this.#props;
    let count = 0;
    let isOrdered = true;
    for (const key in props) {
      const position = positions.get(key);
      if (position === undefined) {
        const fields = this.problem ? '' : [...positions.keys()].map(quote).join(', ');
        this.refuse(this.#holder, `${keyStep(key)} is not a field of its class. It has: ${fields}.`);
        continue;
      }
      isOrdered &&= count === 0 || order[count - 1]! < position;
      order[count++] = position;
      while (values.length <= position) values.push(null);
      values[position] = props[key];
    }
    const sorted = isOrdered ? order : order.slice(0, count).sort((a, b) => a - b);
    for (let i = 0; i < count; i++) {
      const position = sorted[i]!;
      this.#out.field(record, position);
      this.#value(position, values[position], mathTags[position]);
    }
  }

  /** The game writes them in their order. Only what is neither a number, a math value nor a node is parsed. */
  #fieldsInText(record: number, layout: R.Layout, at: number): void {
    const { keys, mathTags } = P.fieldsOf(layout);
    const input = this.#input!;
    const out = this.#out;
    input.at = at;
    for (let position = 0; !input.acceptChar(CLOSE); position++) {
      if (position > 0 && !input.acceptChar(COMMA)) giveUp();
      while (!input.accept(keys[position] ?? giveUp())) position++;
      out.field(record, position);
      const tag = mathTags[position]!;
      if (tag !== 0 && tag !== EULER && input.numbers(out.numbers, SIZE_OF_TAG[tag]!))
        out.math(tag, SIZE_OF_TAG[tag]!);
      else if (input.number(out.numbers, 0)) out.number(out.numbers[0]!);
      else if (input.accept(P.TRUE)) out.primitive(true);
      else if (input.accept(P.FALSE)) out.primitive(false);
      else if (input.accept(P.NODE)) {
        const row = this.#tree.rowOf(input.count());
        out.reference(row >= 0 && input.acceptChar(CLOSE) ? row : giveUp());
      } else this.#value(position, input.value(), tag);
    }
  }

  #tail(record: number, position: number, value: unknown): void {
    if (this.problem) return;
    this.#out.field(record, position);
    this.#value(position, value);
  }

  /** `mathTag` is that of the field's default. */
  #value(position: number, value: unknown, mathTag = 0): void {
    const out = this.#out;
    if (typeof value === 'number') out.number(value);
    else if (typeof value === 'string') out.string(value);
    else if (typeof value === 'boolean' || value === null) out.primitive(value);
    else if (this.problem) out.primitive(null);
    else {
      this.#position = position;
      try {
        this.#data(value, mathTag);
      } catch (error) {
        this.#note(error, this.#holder, position);
        out.primitive(null);
      }
    }
  }

  #note(error: unknown, holder: number, position: number): void {
    if (!(error instanceof J.Mistake)) throw error;
    this.refuse(holder, ` ${error.message}`, position);
  }

  /** It writes nothing before it has checked the value. */
  #data(value: unknown, mathTag: number): void {
    const out = this.#out;
    if (Array.isArray(value))
      return mathTag === 0
        ? this.#mention(value)
        : out.math(mathTag, J.readMath(mathTag, value, out.numbers));
    if (!isFields(value)) J.mistake('is not JSON data.');
    const tag = J.tagOf(value);
    const content = tag && value[tag];
    switch (tag) {
      case undefined:
        return this.#mention(value);
      case '$node':
        return void out.reference(content === null ? R.GONE : this.#rowOf(content));
      case '$ref':
        return this.#reference(content, value.identity);
      case '$undefined':
        return out.primitive(undefined);
      case '$absent':
        return out.absent();
      case '$number':
        return out.number(J.numberIn(content));
      case '$bigint':
        return out.bigint(J.bigintIn(content));
      case '$asset':
        return out.asset(J.textAfter(tag, content));
      case '$method':
        return out.method(J.textAfter(tag, content));
      case '$path':
        return void out.reference(R.pathReference(out.positionOf(J.textAfter(tag, content))));
      case '$link':
        if (!isCount(content) || content > R.MAX_LINK) J.mistake('needs the number of a link.');
        return void out.reference(R.linkReference(content));
    }
    const math = value.identity === undefined ? J.mathTagOf(tag) : 0;
    if (math) out.math(math, J.readMath(math, content, out.numbers));
    else this.#mention(value, value.identity);
  }

  #rowOf(id: unknown): number {
    const row = this.#tree.rowOf(id);
    return row >= 0 ? row : J.mistake('refers to a node that is not in the save. Put null in its place.');
  }

  #mention(value: unknown, identity?: unknown): void {
    this.#queue.push(value);
    this.#noteIdentity(this.#out.newObject(), identity);
  }

  #reference(key: unknown, identity: unknown): void {
    let object = this.#numbers.get(key);
    if (object !== undefined) this.#out.object(object);
    else {
      if (!isCount(key) || !Object.hasOwn(this.#table, key))
        J.mistake('refers to an object that is not among "objects".');
      const value = this.#table[key];
      this.#numbers.set(key, (object = this.#out.objectCount));
      this.#mention(value, isFields(value) && J.tagOf(value) ? value.identity : undefined);
    }
    this.#noteIdentity(object, identity);
  }

  #noteIdentity(object: number, identity: unknown): void {
    if (identity === undefined) return;
    for (const data of isList(identity) ? identity : [identity])
      this.#identities.push({
        object,
        data,
        holder: this.#holder,
        field: this.#keys?.[this.#position],
      });
  }

  #writeIdentities(): void {
    const out = this.#out;
    for (const { object, data, holder, field } of this.#identities.splice(0)) {
      if (this.problem) return;
      try {
        if (data !== J.OWN) this.#writeIdentity(object, data);
        else if (field !== undefined) {
          out.startIdentity(object, R.BY_HOLDER);
          if (holder >= 0) out.reference(holder);
          else out.object(holderOfObject(holder));
          out.string(field);
        }
      } catch (error) {
        this.#note(error, holderOfObject(object), -1);
      }
    }
  }

  #writeIdentity(object: number, data: unknown): void {
    const how = J.IDENTITY_KEYS.findIndex((key) => isFields(data) && data[key] !== undefined);
    const { [J.IDENTITY_KEYS[how] ?? '']: first, field = null } = isFields(data) ? data : {};
    const isSound = R.isById(how)
      ? isCount(first) && field === null
      : !R.hasField(how)
        ? field === null &&
          (how === R.BESIDES ? isFields(first) : first === true || (how === R.UNCHANGED && isText(first)))
        : isText(field) && ((how !== R.BY_CLASS && how !== R.BY_ENTRY) || isText(first));
    if (how < 0 || !isSound) J.mistake('has an identity that the game did not write.');
    if (how === R.BY_TRANSFORM && isFields(first) && first.$node !== undefined) this.#rowOf(first.$node);
    // A holder only helps to find an object again, so a player may delete it.
    if (isFields(first) && first.$node !== undefined && this.#tree.nodeOf(first.$node) < 0) return;
    this.#out.startIdentity(object, how);
    this.items(holderOfObject(object), [first ?? { $node: null }, field]);
  }

  #writeObject(object: number, value: unknown): void {
    try {
      if (!this.problem) return this.#object(object, value);
    } catch (error) {
      this.#note(error, holderOfObject(object), -1);
    }
    this.#out.startPlain(R.PLAIN, []);
  }

  /** It too writes nothing before it has checked the object. */
  #object(object: number, value: unknown): void {
    const out = this.#out;
    const holder = holderOfObject(object);
    if (Array.isArray(value)) return this.#collection(holder, R.ARRAY, value);
    if (!isFields(value)) J.mistake('must be an object or an array.');
    const tag = J.tagOf(value);
    if (tag === undefined) return this.#plain(holder, R.PLAIN, value);
    const newer = this.#isVersion1 ? objectOfVersion1(tag, value, this.#tree) : undefined;
    if (newer) {
      this.#noteIdentity(object, newer.identity);
      return this.#object(object, newer);
    }
    const content = value[tag];
    const items = (): unknown[] => (isList(content) ? content : J.mistake(`needs an array after ${tag}.`));
    switch (tag) {
      case '$class':
        return this.#instance(holder, value);
      case '$Object':
      case '$bare':
        if (!isFields(content)) J.mistake(`needs an object after ${tag}.`);
        return this.#plain(holder, tag === '$bare' ? R.BARE : R.PLAIN, content);
      case '$Array':
      case '$Set':
        return this.#collection(holder, tag === '$Set' ? R.SET : R.ARRAY, items());
      case '$Map':
        if (!items().every((pair) => isList(pair) && pair.length === 2))
          J.mistake('needs pairs of a key and a value.');
        return this.#collection(holder, R.MAP, items().flat());
      case '$Date': {
        const time = isText(content) ? Date.parse(content) : NaN;
        return this.#collection(holder, R.DATE, [
          content === null || time === time ? time : J.mistake('is not a date.'),
        ]);
      }
      case '$codec': {
        const [name, ...data] = items();
        if (!isText(name) || data.length !== 1) J.mistake("needs a codec's name and its data.");
        out.startObject(R.CODED, out.codecs.positionOf(name));
        return this.items(holder, data);
      }
      case '$view': {
        const [name, outer, byteOffset, length] = items();
        const view = { type: J.arrayTypeOf(name), outer: -1, byteOffset, length };
        if (view.type < 0 || !isCount(byteOffset) || !isCount(length))
          J.mistake('is not a view of a typed array.');
        this.#views.push({ view, outer });
        return out.startObject(R.TYPED, out.arrays.push(view as R.View) - 1);
      }
    }
    const math = J.mathTagOf(tag);
    if (math) {
      const size = J.readMath(math, content, out.numbers);
      out.startObject(R.SHARED_MATH, 1);
      return out.math(math, size);
    }
    const type = J.arrayTypeOf(tag.slice(1));
    if (type < 0)
      J.mistake(
        `has the unknown tag ${quote(tag)}. A key of the game's that starts with $ needs a second one.`,
      );
    out.startObject(R.TYPED, out.arrays.push(J.readTypedArray(type, content)) - 1);
  }

  #collection(holder: number, shape: number, items: readonly unknown[]): void {
    this.#out.startObject(shape, items.length);
    this.items(holder, items);
  }

  #plain(holder: number, shape: number, value: Fields): void {
    const keys = Object.keys(value);
    const unescape = (key: string): string =>
      J.unescapeKey(key) ?? J.mistake(`has the tag ${quote(key)} beside other keys.`);
    const ownKeys = keys.some((key) => key[0] === '$') ? keys.map(unescape) : keys;
    this.#out.startPlain(shape, ownKeys);
    this.#holder = holder;
    this.#keys = ownKeys;
    for (let i = 0; i < keys.length; i++) this.#value(i, value[keys[i]!]);
  }

  #instance(holder: number, value: Fields): void {
    for (const key in value)
      if (!INSTANCE_KEYS.includes(key))
        J.mistake(`has the key ${quote(key)}. An object's fields go in props.`);
    const { $class, props = {} } = value;
    if (!isText($class) || !isFields(props))
      J.mistake('needs text as its $class, and an object as its props.');
    const layout = this.#tables.layoutOf($class);
    this.#out.startObject(R.INSTANCE, this.#out.layouts.positionOf(layout));
    this.record(holder, layout, value);
  }
}
