import { Cursor, START } from '../snapshot/cursor.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { SIZE_OF_TAG } from '../snapshot/math-kinds.ts';
import { holderOfObject, LOOSE_HOLDER, type RecordsIndex } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import { indexOf } from '../snapshot/scanner.ts';
import * as T from '../snapshot/tags.ts';
import { MAX_SHARED_TEXT } from '../snapshot/value-output.ts';
import type { SaveFile } from './save-reader.ts';

export interface ClassShare {
  readonly name: string;
  /** How many nodes or objects it has. */
  readonly count: number;
  readonly bytes: number;
  readonly fields: { readonly name: string; readonly bytes: number }[];
}

interface Tally {
  count: number;
  readonly fields: Map<string, number>;
}

/** About what a format spends on each sort of thing. */
interface Prices {
  /** Whether a repeated string is written again. */
  readonly repeatsText: boolean;
  readonly value: number;
  readonly reference: number;
  readonly perArrayByte: number;
  key(name: string): number;
  number(value: number): number;
  row(kind: R.Kind, type: string, count: number): number;
}

const JSON_PRICES: Prices = {
  repeatsText: true,
  value: 2,
  reference: 9,
  perArrayByte: 4 / 3,
  key: (name) => name.length + 2,
  number: (value) => String(value).length,
  row: ({ scene, home }, type, count) =>
    40 + String(count).length * 2 + (home ? 0 : 8 + type.length + (scene ? scene.length + 11 : 0)),
};

const BINARY_PRICES: Prices = {
  repeatsText: false,
  value: 1,
  reference: 1,
  perArrayByte: 1,
  key: () => 0,
  number(value) {
    if ((value & 127) === value) return 0;
    const whole = Number.isInteger(value) ? value : Math.round(value * 1000);
    const isShort = Math.abs(whole) < 2 ** 31 && (whole === value || whole / 1000 === value);
    return isShort ? Math.ceil(Math.log2(Math.abs(whole) * 2 + 2) / 7) : Math.fround(value) === value ? 4 : 8;
  },
  row: ({ layout }) => 2 + (layout ? Math.ceil((layout.fields.length + R.RECORD_TAIL) / 8) : 0),
};

/** Charges each value of some records to a field. An object goes to the first field that holds it. */
class Accountant {
  readonly #index: RecordsIndex;
  readonly #prices: Prices;
  readonly #tallies: Map<string, Tally>;
  readonly #seenObjects: Uint8Array;
  readonly #seenTexts = new Set<string>();
  readonly #inner: Cursor;

  constructor(index: RecordsIndex, prices: Prices, tallies: Map<string, Tally>) {
    this.#index = index;
    this.#prices = prices;
    this.#tallies = tallies;
    this.#seenObjects = new Uint8Array(index.objectCount);
    this.#inner = new Cursor(index.records);
  }

  run(): void {
    const index = this.#index;
    const loose = index.open(LOOSE_HOLDER);
    const cursor = new Cursor(index.records);
    if (index.looseCount > 0 && loose.next()) this.#chargeEntries(this.#count('(globals)'), loose.target);
    for (let row = 0; row < index.rowCount; row++) {
      const kind = index.kindOf(row);
      const tally = this.#count(kind.layout?.name ?? '(unsaved nodes)');
      // A node that is as its scene placed it takes no bytes.
      if (index.column(row, START) < 0) continue;
      const name = index.nameOf(row) + (index.placedIdOf(row) ?? '');
      const rowCost = this.#prices.row(kind, kind.layout?.name ?? '', index.rowCount);
      charge(tally, '(name and place)', rowCost + (this.#prices.repeatsText ? name.length : 1));
      if (kind.layout) this.#chargeRecord(tally, row, kind.layout, cursor);
    }
    for (let object = 0; object < index.objectCount; object++) {
      const layout = index.layoutOf(holderOfObject(object));
      if (layout) this.#chargeRecord(this.#count(layout.name), holderOfObject(object), layout, cursor);
    }
    for (let i = 1; i < index.looseCount; i++)
      charge(this.#tallies.get('(globals)')!, '(shared with a level)', this.#costOf(loose, loose.next()));
  }

  #count(name: string): Tally {
    if (!this.#tallies.has(name)) this.#tallies.set(name, { count: 0, fields: new Map() });
    const tally = this.#tallies.get(name)!;
    tally.count++;
    return tally;
  }

  #chargeRecord(tally: Tally, holder: number, { fields }: R.Layout, cursor: Cursor): void {
    this.#index.eachValue(holder, cursor, (tag, position) => {
      const key = fields[position];
      if (key === undefined) this.#chargeEntries(tally, cursor.target);
      else if (tag !== T.ABSENT) charge(tally, key, this.#prices.key(key) + this.#costOf(cursor, tag));
    });
  }

  #chargeEntries(tally: Tally, object: number): void {
    const index = this.#index;
    if (this.#seenObjects[object]) return;
    this.#seenObjects[object] = 1;
    const cursor = index.open(holderOfObject(object));
    for (const key of index.keyLists[index.detailOf(object)]!)
      charge(tally, key, this.#textCost(key) + this.#costOf(cursor, cursor.next()));
  }

  /** The size of the value that a cursor has read, with all that it leads to. */
  #costOf(cursor: Cursor, tag: number): number {
    const index = this.#index;
    const waiting: number[] = [];
    let cost = this.#ownCost(cursor, tag, waiting);
    for (let object; (object = waiting.pop()) !== undefined;) {
      const shape = index.shapeOf(object);
      const array = shape === R.TYPED && index.records.arrays[index.detailOf(object)]!;
      if (array && !('outer' in array)) cost += array.byteLength * this.#prices.perArrayByte;
      if (shape <= R.BARE)
        for (const key of index.keyLists[index.detailOf(object)]!) cost += this.#prices.key(key);
      index.eachValue(
        holderOfObject(object),
        this.#inner,
        (each) => (cost += this.#ownCost(this.#inner, each, waiting)),
      );
    }
    return cost;
  }

  #ownCost({ value, target, numbers }: Cursor, tag: number, waiting: number[]): number {
    const prices = this.#prices;
    let cost = prices.value;
    if (tag === T.NUMBER) cost += prices.number(value as number);
    else if (tag < T.NUMBER) cost += prices.key('no');
    else if (tag <= T.ASSET || tag === T.METHOD) cost += this.#textCost(String(value as string | bigint));
    else if (tag >= T.MATH) {
      for (let i = 0; i < SIZE_OF_TAG[tag]!; i++)
        cost += Math.max(prices.number(numbers[i]!), 1) + prices.value - 1;
    } else if (tag !== T.OBJECT || this.#seenObjects[target] || this.#index.shapeOf(target) === R.INSTANCE)
      cost += prices.reference;
    else {
      this.#seenObjects[target] = 1;
      waiting.push(target);
      cost += 2;
    }
    return cost;
  }

  #textCost(text: string): number {
    const isWritten =
      this.#prices.repeatsText || text.length > MAX_SHARED_TEXT || isFirstSight(this.#seenTexts, text);
    return isWritten ? Buffer.byteLength(text) + 1 : 0;
  }
}

function charge({ fields }: Tally, key: string, bytes: number): void {
  fields.set(key, (fields.get(key) ?? 0) + bytes);
}

/**
 * Estimates which classes and fields take the bytes of a save before compression, the largest first.
 * They add up to its size.
 */
export function byteShares({ snapshot, content }: SaveFile): ClassShare[] {
  const tallies = new Map<string, Tally>();
  for (const { records } of [snapshot, ...snapshot.levels])
    new Accountant(indexOf(records), content.format === 'json' ? JSON_PRICES : BINARY_PRICES, tallies).run();
  const { thumbnail, meta } = snapshot.header;
  const header: Tally = { count: 1, fields: new Map() };
  if (thumbnail) charge(header, 'thumbnail', (thumbnail.length * 4) / 3);
  if (meta !== undefined) charge(header, 'meta', Buffer.byteLength(JSON.stringify(meta)));
  tallies.set('(header)', header);

  const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);
  const estimate = sum([...tallies.values()].flatMap(({ fields }) => [...fields.values()]));
  const scale = Math.min(1, content.size / estimate);
  const largestFirst = (a: { bytes: number }, b: { bytes: number }): number => b.bytes - a.bytes;
  const shares = [...tallies].map(([name, tally]) => {
    const fields = [...tally.fields].map(([key, bytes]) => ({ name: key, bytes: Math.floor(bytes * scale) }));
    return {
      name,
      count: tally.count,
      bytes: sum(fields.map(({ bytes }) => bytes)),
      fields: fields.sort(largestFirst),
    };
  });
  const rest = content.size - sum(shares.map(({ bytes }) => bytes));
  return [
    ...shares.filter(({ bytes, name }) => bytes > 0 || name[0] !== '(').sort(largestFirst),
    { name: '(class tables and the rest)', count: 1, bytes: rest, fields: [] },
  ];
}
