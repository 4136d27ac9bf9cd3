import * as C from '../../snapshot/cells.ts';
import * as R from '../../snapshot/records.ts';
import type { Steps } from '../steps.ts';
import { keyText } from './keys.ts';
import * as K from './line-keys.ts';
import { Phrase } from './phrase.ts';
import { describeSorts, FieldSorts, sortOf } from './sorts.ts';
import type { TextOutput } from './text-output.ts';
import { ValueText } from './value-text.ts';

const CELLS_PER_STEP = 1 << 17;
const ITEMS_PER_STEP = 1 << 12;
const BYTES_PER_STEP = 1 << 16;

export const NODES_START = '\n"nodes": [';

/** Writes the keys that the world and each level have. */
export class RecordsText {
  readonly #records: R.Records;
  readonly #out: TextOutput;
  readonly #values: ValueText;
  readonly #sorts: FieldSorts;
  readonly #kinds: readonly Phrase[];

  constructor(records: R.Records, out: TextOutput) {
    this.#records = records;
    this.#out = out;
    this.#values = new ValueText(records, out);
    this.#sorts = new FieldSorts(records);
    this.#kinds = records.kinds.map((kind) => new Phrase(this.#kindText(kind)));
  }

  *write(): Steps<void> {
    const out = this.#out;
    const values = this.#values;
    const { cells, names, objects, looseCount, destroyed } = this.#records;
    for (let at = 0; at < cells.length; at += CELLS_PER_STEP) {
      values.countReferences(at, Math.min(at + CELLS_PER_STEP, cells.length));
      yield;
    }
    for (
      let from = 0;
      from < Math.max(names.length, objects.length / R.OBJECT_SIZE);
      from += ITEMS_PER_STEP
    ) {
      this.#sorts.note(from, from + ITEMS_PER_STEP);
      yield;
    }
    if (looseCount > 0) this.#writeLoose();
    this.#writeClasses();
    const scenes = [...destroyed.keys()]
      .sort()
      .map((scene) => `\n${keyText(scene)}${JSON.stringify(destroyed.get(scene))}`);
    out.text(`"destroyed": {${scenes.join()}${scenes.length > 0 ? '\n' : ''}},${NODES_START}`);
    for (let row = 0; row < names.length; yield) row = this.#writeSomeNodes(row);
    out.text('\n],\n"objects": {');
    // Writing one object can add more.
    for (let i = 0, pauseAt = 0; i < values.tabled.length; i++) {
      out.text(`${i > 0 ? ',' : ''}\n"${i + 1}":`);
      yield* values.tabledObject(values.tabled[i]!);
      if (out.size < pauseAt) continue;
      pauseAt = out.size + BYTES_PER_STEP;
      yield;
    }
    out.text(values.tabled.length > 0 ? '\n}' : '}');
  }

  #writeLoose(): void {
    const out = this.#out;
    const records = this.#records;
    const { cells, objects, strings, looseStart, looseCount } = records;
    out.text('"globals": ');
    this.#values.cell(cells[looseStart]!);
    const at = (cells[looseStart]! >> C.TAG_BITS) * R.OBJECT_SIZE;
    const sorts: string[] = [];
    for (let i = objects[at + R.FIRST]!, end = i + objects[at + R.LENGTH]!; i < end; i += 2) {
      sorts.push(
        `${keyText(strings[cells[i]! >> C.TAG_BITS]!)}"${describeSorts(sortOf(records, cells[i + 1]!))}"`,
      );
    }
    if (sorts.length > 0) out.text(`,\n"globalFields": {${sorts.sort().join()}}`);
    for (let i = 1; i < looseCount; i++) {
      out.text(i === 1 ? ',\n"links": [' : ',');
      this.#values.cell(cells[looseStart + i]!);
    }
    out.text(looseCount > 1 ? '],\n' : ',\n');
  }

  /** Each class with the sorts of value that its fields hold, and its defaults. */
  #writeClasses(): void {
    const out = this.#out;
    const { layouts, cells } = this.#records;
    const texts = this.#values.layouts;
    out.text('"classes": {');
    [...layouts.keys()]
      .sort((a, b) => (texts[a]!.key < texts[b]!.key ? -1 : 1))
      .forEach((layout, count) => {
        const { name, defaults } = layouts[layout]!;
        const { key, order, keys } = texts[layout]!;
        const fields = Array.from(
          order,
          (i) => `${keys[i]}"${describeSorts(this.#sorts.byLayout[layout]![i]!)}"`,
        );
        const alias = key === JSON.stringify(name) ? '' : `"name":${JSON.stringify(name)},`;
        out.text(`${count > 0 ? ',' : ''}\n${key}:{${alias}"fields":{${fields.join()}},"defaults":{`);
        order
          .filter((i) => cells[defaults + i] !== C.ABSENT && cells[defaults + i] !== C.OMITTED)
          .forEach((i, written) => {
            out.text((written > 0 ? ',' : '') + keys[i]!);
            this.#values.cell(cells[defaults + i]!);
          });
        out.text('}}');
      });
    out.text(layouts.length > 0 ? '\n},\n' : '},\n');
  }

  #kindText({ role, layout, type, scene, home, groups, late }: R.Kind): string {
    const field = (key: string, value: unknown): string =>
      value ? `,"${key}":${JSON.stringify(value)}` : '';
    const name = layout < 0 ? field('class', type) : `,"class":${this.#values.layouts[layout]!.key}`;
    const usuallyLate = home === '';
    const parts = [
      field('in', home),
      name,
      field('scene', scene),
      field('role', role !== 'saved' && role),
      field('groups', groups),
    ];
    return parts.concat(late === usuallyLate ? [] : `,"late":${late}`).join('');
  }

  #writeSomeNodes(row: number): number {
    const end = this.#out.size + BYTES_PER_STEP;
    while (row < this.#records.names.length && this.#out.size < end) this.#writeNode(row++);
    return row;
  }

  #writeNode(row: number): void {
    const out = this.#out;
    const { rows, names, kinds, cells, strings } = this.#records;
    const at = row * R.ROW_SIZE;
    const { role, layout } = kinds[rows[at + R.KIND]!]!;
    if (row > 0) out.char(44);
    this.#number(K.FIRST_KEY, rows[at + R.ID]!);
    if (rows[at + R.PARENT]! >= 0) this.#idOf(K.PARENT, rows[at + R.PARENT]!);
    else if (row > 0) out.phrase(K.UNLOADED);
    if (names[row] !== '') this.#string(K.NAME, names[row]!);
    if (rows[at + R.PLACED]! >= 0) this.#string(K.PLACED, strings[rows[at + R.PLACED]!]!);
    out.phrase(this.#kinds[rows[at + R.KIND]!]!);
    if (rows[at + R.OWNER]! >= 0) this.#idOf(K.OWNER, rows[at + R.OWNER]!);
    if (rows[at + R.SPAWNER]! >= 0) this.#idOf(K.SPAWNER, rows[at + R.SPAWNER]!);
    if (rows[at + R.GAP]) this.#number(K.GAP, rows[at + R.GAP]!);
    if (rows[at + R.ORIGIN]) this.#number(K.ORIGIN, rows[at + R.ORIGIN]!);
    if (layout >= 0) this.#values.record(layout, rows[at + R.START]!, 0);
    else if (role === 'held') this.#number(K.LINK, cells[rows[at + R.START]!]! >> C.TAG_BITS);
    out.char(125);
  }

  #number(key: Phrase, value: number): void {
    this.#out.phrase(key);
    this.#out.integer(value);
  }

  #idOf(key: Phrase, row: number): void {
    this.#number(key, this.#records.rows[row * R.ROW_SIZE + R.ID]!);
  }

  #string(key: Phrase, value: string): void {
    this.#out.phrase(key);
    this.#out.quoted(value);
  }
}
