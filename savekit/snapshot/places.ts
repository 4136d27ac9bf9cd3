import { quote } from '../errors.ts';
import { INTEGER, OBJECT, STRING, TAG_BITS, TAG_MASK } from './cells.ts';
import * as R from './records.ts';

const MAX_STEPS = 40;

export function keyStep(key: string): string {
  return /^[\p{L}_$][\p{L}\d_$]{0,200}$/u.test(key) ? `.${key}` : `[${quote(key)}]`;
}

/** Names the places in records for people: `/root/Player.inventory[2].onUse`. */
export class Places {
  readonly #records: R.Records;
  readonly #nameOf: (row: number) => string;
  readonly #paths: Map<number, string>;
  /** For each cell: its object plus one, or minus its row less one. */
  #holders: Int32Array | undefined;
  /** For each object: the first cell that refers to it, plus one. */
  #mentions: Int32Array | undefined;

  constructor(records: R.Records, topPath: string, names: readonly string[] = records.names) {
    this.#records = records;
    this.#paths = new Map([[0, topPath]]);
    this.#nameOf = (row) =>
      names[row] || records.strings[records.rows[row * R.ROW_SIZE + R.PLACED]!]?.split('/').pop() || '';
  }

  ofRow(row: number): string {
    const paths = this.#paths;
    const lacking: number[] = [];
    for (; row >= 0 && !paths.has(row); row = this.#records.rows[row * R.ROW_SIZE + R.PARENT]!)
      lacking.push(row);
    let path = paths.get(row) ?? '(unloaded)';
    for (const each of lacking.reverse()) paths.set(each, (path += `/${this.#nameOf(each)}`));
    return path;
  }

  ofObject(object: number): string {
    this.#index();
    return this.ofCell(this.#mentions![object]! - 1);
  }

  ofCell(at: number): string {
    const holders = this.#index();
    const { rows, kinds, layouts, objects, looseStart, looseCount } = this.#records;
    let steps = '';
    let holder = holders[at] ?? 0;
    // The count also ends a cycle that nothing refers to.
    for (let count = 0; holder > 0 && count < objects.length; count++) {
      if (count <= MAX_STEPS) steps = (count === MAX_STEPS ? '…' : this.#stepInto(holder - 1, at)) + steps;
      at = this.#mentions![holder - 1]! - 1;
      holder = holders[at] ?? 0;
    }
    if (holder >= 0) {
      const loose = at - looseStart;
      return (
        (loose === 0 && looseCount > 0
          ? 'globals'
          : loose > 0 && loose < looseCount
            ? '(shared with a level)'
            : this.#ofDefault(at)) + steps
      );
    }
    const row = -holder - 1;
    const field =
      layouts[kinds[rows[row * R.ROW_SIZE + R.KIND]!]!.layout]?.fields[
        at - rows[row * R.ROW_SIZE + R.START]!
      ];
    return this.ofRow(row) + (field === undefined ? '' : keyStep(field)) + steps;
  }

  #ofDefault(at: number): string {
    const layout = this.#records.layouts.find(({ fields, defaults }) => fields[at - defaults] !== undefined);
    return layout
      ? `classes${keyStep(layout.name)}.defaults${keyStep(layout.fields[at - layout.defaults]!)}`
      : '(a default)';
  }

  #stepInto(object: number, at: number): string {
    const { objects, cells, strings, layouts } = this.#records;
    const offset = at - objects[object * R.OBJECT_SIZE + R.FIRST]!;
    const shape = objects[object * R.OBJECT_SIZE + R.SHAPE]!;
    if (shape === R.ARRAY || shape === R.SET) return `[${offset}]`;
    if (shape === R.INSTANCE) {
      const field = layouts[objects[object * R.OBJECT_SIZE + R.DETAIL]!]?.fields[offset];
      return field === undefined ? '' : keyStep(field);
    }
    if (shape > R.MAP) return '';
    if (offset % 2 === 0) return `.keys()[${offset / 2}]`;
    const tag = cells[at - 1]! & TAG_MASK;
    const payload = cells[at - 1]! >> TAG_BITS;
    if (shape !== R.MAP) return keyStep(strings[payload] ?? '');
    if (tag === STRING) return `.get(${quote(strings[payload] ?? '')})`;
    return tag === INTEGER ? `.get(${payload})` : `.values()[${offset >> 1}]`;
  }

  #index(): Int32Array {
    if (this.#holders) return this.#holders;
    const { rows, kinds, layouts, objects, cells } = this.#records;
    const holders = (this.#holders = new Int32Array(cells.length));
    const mentions = (this.#mentions = new Int32Array(objects.length / R.OBJECT_SIZE));
    for (let at = 0; at < rows.length; at += R.ROW_SIZE) {
      const start = rows[at + R.START]!;
      const kind = kinds[rows[at + R.KIND]!];
      if (kind && start >= 0)
        holders.fill(-1 - at / R.ROW_SIZE, start, start + R.recordLength(layouts, kind));
    }
    for (let at = 0; at < objects.length; at += R.OBJECT_SIZE) {
      const first = objects[at + R.FIRST]!;
      holders.fill(1 + at / R.OBJECT_SIZE, first, first + objects[at + R.LENGTH]!);
    }
    for (let at = 0; at < cells.length; at++) {
      if ((cells[at]! & TAG_MASK) === OBJECT) mentions[cells[at]! >> TAG_BITS] ||= at + 1;
    }
    return holders;
  }
}
