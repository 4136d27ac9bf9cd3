import * as C from '../snapshot/cells.ts';
import { SIZE_OF_TAG } from '../snapshot/math-kinds.ts';
import * as R from '../snapshot/records.ts';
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
  readonly cell: number;
  readonly reference: number;
  readonly perArrayByte: number;
  key(name: string): number;
  number(value: number): number;
  row(kind: R.Kind, type: string, count: number): number;
}

const JSON_PRICES: Prices = {
  repeatsText: true,
  cell: 2,
  reference: 9,
  perArrayByte: 4 / 3,
  key: (name) => name.length + 2,
  number: (value) => String(value).length,
  row: ({ scene, home }, type, count) =>
    48 +
    String(count).length * 2 +
    type.length +
    (scene ? scene.length + 11 : 0) +
    (home ? home.length + 22 : 0),
};

const BINARY_PRICES: Prices = {
  repeatsText: false,
  cell: 1,
  reference: 1,
  perArrayByte: 1,
  key: () => 0,
  number(value) {
    const whole = Number.isInteger(value) ? value : Math.round(value * 1000);
    const isShort = Math.abs(whole) < 2 ** 31 && (whole === value || whole / 1000 === value);
    return isShort ? Math.ceil(Math.log2(Math.abs(whole) * 2 + 2) / 7) : Math.fround(value) === value ? 4 : 8;
  },
  row: () => 1,
};

/** Charges each cell of some records to a field. An object goes to the first field that holds it. */
class Accountant {
  readonly #records: R.Records;
  readonly #prices: Prices;
  readonly #tallies: Map<string, Tally>;
  readonly #seenObjects: Uint8Array;
  readonly #seenStrings: Uint8Array;

  constructor(records: R.Records, prices: Prices, tallies: Map<string, Tally>) {
    this.#records = records;
    this.#prices = prices;
    this.#tallies = tallies;
    this.#seenObjects = new Uint8Array(records.objects.length / R.OBJECT_SIZE);
    this.#seenStrings = new Uint8Array(records.strings.length);
  }

  run(): void {
    const { rows, kinds, layouts, names, objects, cells, looseStart, looseCount } = this.#records;
    if (looseCount > 0) this.#chargeEntries(this.#count('(globals)'), cells[looseStart]!);
    names.forEach((name, row) => {
      const at = row * R.ROW_SIZE;
      const kind = kinds[rows[at + R.KIND]!]!;
      const layout = layouts[kind.layout];
      const tally = this.#count(layout?.name ?? '(unsaved nodes)');
      const placed = rows[at + R.PLACED]! < 0 ? 0 : this.#textCost(rows[at + R.PLACED]!);
      charge(
        tally,
        '(name and place)',
        name.length + placed + this.#prices.row(kind, layout?.name ?? '', names.length),
      );
      if (layout) this.#chargeRecord(tally, layout, rows[at + R.START]!);
    });
    for (let at = 0; at < objects.length; at += R.OBJECT_SIZE) {
      const layout = objects[at + R.SHAPE] === R.INSTANCE && layouts[objects[at + R.DETAIL]!];
      if (layout) this.#chargeRecord(this.#count(layout.name), layout, objects[at + R.FIRST]!);
    }
    for (let i = 1; i < looseCount; i++)
      charge(this.#tallies.get('(globals)')!, '(shared with a level)', this.#costOf(cells[looseStart + i]!));
  }

  #count(name: string): Tally {
    if (!this.#tallies.has(name)) this.#tallies.set(name, { count: 0, fields: new Map() });
    const tally = this.#tallies.get(name)!;
    tally.count++;
    return tally;
  }

  #chargeRecord(tally: Tally, { fields }: R.Layout, start: number): void {
    const { cells } = this.#records;
    fields.forEach((key, i) => {
      const cell = cells[start + i]!;
      if (cell !== C.OMITTED && cell !== C.ABSENT)
        charge(tally, key, this.#prices.key(key) + this.#costOf(cell));
    });
    for (const tail of [R.DICT, R.KEPT])
      if (cells[start + fields.length + tail])
        this.#chargeEntries(tally, cells[start + fields.length + tail]!);
  }

  #chargeEntries(tally: Tally, cell: number): void {
    const { objects, cells, strings } = this.#records;
    const at = (cell >> C.TAG_BITS) * R.OBJECT_SIZE;
    if (this.#seenObjects[cell >> C.TAG_BITS]) return;
    this.#seenObjects[cell >> C.TAG_BITS] = 1;
    for (let i = objects[at + R.FIRST]!, end = i + objects[at + R.LENGTH]!; i < end; i += 2)
      charge(tally, strings[cells[i]! >> C.TAG_BITS]!, this.#costOf(cells[i]!) + this.#costOf(cells[i + 1]!));
  }

  #costOf(top: number): number {
    const { objects, cells, floats, arrays } = this.#records;
    const prices = this.#prices;
    const stack = [top];
    let cost = 0;
    for (let cell = stack.pop(); cell !== undefined; cell = stack.pop()) {
      const tag = cell & C.TAG_MASK;
      const payload = cell >> C.TAG_BITS;
      cost += prices.cell;
      if (tag === C.INTEGER || tag === C.FLOAT)
        cost += prices.number(tag === C.FLOAT ? floats[payload]! : payload);
      else if (tag === C.CONSTANT) cost += prices.key('no');
      else if (tag <= C.NODE_PATH) cost += this.#textCost(payload);
      else if (tag >= C.MATH) {
        cost += prices.key('Vector3') + prices.key('');
        for (let i = 0; i < SIZE_OF_TAG[tag]!; i++)
          cost += prices.number(floats[payload + i]!) + prices.cell - 1;
      } else if (
        tag !== C.OBJECT ||
        this.#seenObjects[payload] ||
        objects[payload * R.OBJECT_SIZE + R.SHAPE] === R.INSTANCE
      ) {
        cost += prices.reference;
      } else {
        const at = payload * R.OBJECT_SIZE;
        this.#seenObjects[payload] = 1;
        if (objects[at + R.SHAPE] === R.TYPED)
          cost += arrays[objects[at + R.DETAIL]!]!.byteLength * prices.perArrayByte;
        for (let i = 0; i < objects[at + R.LENGTH]!; i++) stack.push(cells[objects[at + R.FIRST]! + i]!);
      }
    }
    return cost;
  }

  #textCost(index: number): number {
    if (this.#seenStrings[index] && !this.#prices.repeatsText) return 1;
    this.#seenStrings[index] = 1;
    return Buffer.byteLength(this.#records.strings[index]!) + 1;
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
    new Accountant(records, content.format === 'json' ? JSON_PRICES : BINARY_PRICES, tallies).run();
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
