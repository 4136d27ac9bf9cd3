import * as I from '../../snapshot/records-index.ts';
import * as R from '../../snapshot/records.ts';
import type { Steps } from '../steps.ts';
import { CLOSE, COMMA } from './chars.ts';
import { kindText, writeEntries } from './json-tables.ts';
import { HAS_LINE, IN_PLACE, LinePlan, USUAL_KIND } from './line-plan.ts';
import { ID, NAME, OWNER, PARENT, PLACED } from './phrases.ts';
import { describeSorts, sortOf } from './sorts.ts';
import { keyText } from './tags.ts';
import { Phrase, type TextOutput } from './text-output.ts';
import type { UsedTables } from './used-tables.ts';
import { ValueWriter } from './value-writer.ts';

const ITEMS_PER_STEP = 256;
const BY = new Phrase(',"by":');

/** Writes the keys that the world and each level have, each after a comma. */
export class SectionWriter {
  readonly #index: I.RecordsIndex;
  readonly #out: TextOutput;
  readonly #tables: UsedTables;
  readonly #values: ValueWriter;
  readonly #plan: LinePlan;
  /** By kind. */
  readonly #kindTexts: (Phrase | undefined)[];

  constructor(index: I.RecordsIndex, out: TextOutput, tables: UsedTables) {
    this.#index = index;
    this.#out = out;
    this.#tables = tables;
    this.#values = new ValueWriter(index, out, tables);
    this.#plan = new LinePlan(index);
    this.#kindTexts = index.kinds.map(() => undefined);
  }

  *write(currentScene = -1): Steps<void> {
    const index = this.#index;
    const out = this.#out;
    const values = this.#values;
    yield* this.#plan.make(currentScene);
    const loose = index.open(I.LOOSE_HOLDER);
    if (currentScene >= 0) out.text(`,\n"currentScene": ${index.column(currentScene, I.ID)}`);
    if (index.looseCount > 0) {
      out.text(',\n"globals": ');
      values.value(loose, loose.next());
    }
    const globals = loose.target;
    const { entriesAt } = index;
    if (entriesAt < index.looseCount) this.#writeLoose('entries', entriesAt);
    out.text(',\n"nodes": [');
    for (let at = 0; at < index.rowCount; yield) at = this.#writeSomeLines(at);
    out.text('\n]');
    for (let i = 1; i < entriesAt; i++) {
      out.text(i === 1 ? ',\n"links": [' : ',');
      values.value(loose, loose.next());
      if (i === entriesAt - 1) out.text(']');
      if (i % ITEMS_PER_STEP === 0) yield;
    }
    if (entriesAt < index.looseCount) this.#writeLoose('starts', entriesAt + 1);
    if (entriesAt + I.SHARED_STATE < index.looseCount) this.#writeLoose('shared', entriesAt + I.SHARED_STATE);
    // Writing one object can add more.
    for (let i = 0, size = out.size; i < values.tabled.length; i++) {
      out.text(`${i === 0 ? ',\n"objects": {' : ','}\n"${i + 1}":`);
      yield* values.tabledObject(values.tabled[i]!);
      if (size < (size = out.size)) yield;
    }
    if (values.tabled.length > 0) out.text('\n}');
    writeEntries(
      out,
      'destroyedByScene',
      Array.from(index.destroyedByScene, ([scene, ids]) => [scene, JSON.stringify(ids)]),
    );
    this.#writeTables();
    if (index.looseCount > 0) this.#writeGlobalSorts(globals);
  }

  #writeLoose(key: string, position: number): void {
    const cursor = this.#index.open(I.LOOSE_HOLDER);
    while (position-- > 0) cursor.next();
    const tag = cursor.next();
    // Shared state brings these along, also in a game without entries.
    if (key !== 'shared' && this.#index.lengthOf(cursor.target) === 0) return;
    this.#out.text(`,\n"${key}": `);
    this.#values.value(cursor, tag);
  }

  /** Goes on until a chunk is full, and returns where it has got to. */
  #writeSomeLines(at: number): number {
    const { order, flags } = this.#plan;
    for (const { size } = this.#out; at < order.length && this.#out.size === size; at++)
      if (flags[order[at]!]! & HAS_LINE) this.#writeLine(order[at]!);
    return at;
  }

  #writeLine(row: number): void {
    const index = this.#index;
    const out = this.#out;
    const plan = this.#plan;
    const flags = plan.flags[row]!;
    const kind = index.kindOf(row);
    const parent = index.column(row, I.PARENT);
    const gap = index.column(row, I.GAP);
    if (row > 0) out.char(COMMA);
    this.#idOf(ID, row);
    if (!(flags & IN_PLACE)) this.#idOf(PARENT, parent);
    if (parent < 0 && row > 0)
      out.text(gap === 0 ? ',"unloaded":true' : `,"pooled":"${gap === R.UNUSED ? 'unused' : 'used'}"`);
    if (index.column(row, I.STEM) >= 0) {
      out.phrase(NAME);
      out.quoted(index.records.strings[index.column(row, I.STEM)]!, index.column(row, I.NAME_NUMBER));
    }
    if (kind.home !== '') {
      this.#idOf(OWNER, index.column(row, I.OWNER));
      out.phrase(PLACED);
      out.quoted(index.placedIdOf(row)!);
    }
    if (!(flags & USUAL_KIND))
      out.phrase((this.#kindTexts[index.column(row, I.KIND)] ??= new Phrase(kindText(kind, this.#tables))));
    if (kind.layout) this.#values.record(row, kind.layout, 0);
    else if (kind.role === 'held') {
      const cursor = index.open(row);
      cursor.next();
      out.text(`,"link":${R.positionOf(cursor.target)}`);
    }
    if (plan.instances.size > 0 || index.destroyed.size > 0) this.#writeInstance(row);
    if (index.traces.size > 0) this.#writeTrace(row);
    if (plan.indexes.size > 0 && plan.indexes.has(row)) out.text(`,"index":${plan.indexes.get(row)}`);
    if (gap !== plan.usualGapOf(row) && !index.isPooled(row)) out.text(`,"gap":${gap}`);
    if (row < index.origins.length && index.origins[row]) this.#writeOrigin(index.origins[row]);
    out.char(CLOSE);
  }

  #idOf(key: Phrase, row: number): void {
    if (row < 0) return;
    this.#out.phrase(key);
    this.#out.count(this.#index.column(row, I.ID));
  }

  #writeTrace(row: number): void {
    const { left, rolls } = this.#index.traces.get(row) ?? {};
    if (left?.size) this.#out.text(`,"leftAtStart":${JSON.stringify([...left])}`);
    if (rolls?.size) this.#out.text(`,"rolls":${JSON.stringify(Object.fromEntries(rolls))}`);
  }

  #writeInstance(row: number): void {
    const out = this.#out;
    const destroyed = this.#index.destroyed.get(row);
    const instance = this.#plan.instances.get(row);
    if (destroyed && !destroyed.byScene)
      out.text(`,"${destroyed.isExact ? 'destroyed' : 'maybeDestroyed'}":${JSON.stringify(destroyed.ids)}`);
    if (instance?.unsaved.length) out.text(`,"unsaved":${JSON.stringify(instance.unsaved)}`);
    if (instance?.ids.length)
      out.text(
        `,"ids":{${instance.ids
          .map(([placed, id]) => keyText(placed) + id)
          .reverse()
          .join()}}`,
      );
  }

  #writeOrigin({ arrival, maker, name, nthOfName, nthOfClass, birth }: R.SavedOrigin): void {
    const out = this.#out;
    out.text(`,"origin":{"how":"${arrival}"`);
    this.#idOf(BY, maker);
    if (name !== '') out.text(`,"as":${JSON.stringify(name)}`);
    if (nthOfName > 0) out.text(`,"nthOfName":${nthOfName}`);
    if (nthOfClass > 0) out.text(`,"nthOfClass":${nthOfClass}`);
    out.text(`,"fingerprint":${birth}}`);
  }

  /** Those of the scenes that the rows have to do with. */
  #writeTables(): void {
    const index = this.#index;
    if (index.records.tables.length === 0) return;
    const isUsed = new Uint8Array(index.kinds.length);
    for (let row = 0; row < index.rowCount; row++) isUsed[index.column(row, I.KIND)] = 1;
    const paths = new Set(
      index.kinds.flatMap(({ scene, home }, kind) => (isUsed[kind] ? [scene, home] : [])),
    );
    const tables = index.records.tables
      .filter(({ path }) => paths.has(path))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    if (tables.length > 0)
      this.#out.text(`,\n"tables": ${JSON.stringify(tables.map((table) => this.#tables.sceneKey(table)))}`);
  }

  #writeGlobalSorts(globals: number): void {
    const index = this.#index;
    const cursor = index.open(I.holderOfObject(globals));
    const sorts = index.keyLists[index.detailOf(globals)]!.map(
      (key) => `${keyText(key)}"${describeSorts(sortOf(index, cursor, cursor.next()))}"`,
    );
    if (sorts.length > 0) this.#out.text(`,\n"globalFields": {${sorts.join()}}`);
  }
}
