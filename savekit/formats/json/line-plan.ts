import { Cursor } from '../../snapshot/cursor.ts';
import * as I from '../../snapshot/records-index.ts';
import type { SceneTable } from '../../snapshot/records.ts';
import { isSameKind } from '../../snapshot/same.ts';
import type { Steps } from '../steps.ts';
import { childrenIn } from './scene-children.ts';

/** The flags of a row. */
export const HAS_LINE = 1;
/** It stands where its scene places it, so its line needs no parent. */
export const IN_PLACE = 2;
/** It is of the kind that its scene gives it, so its line need not say which. */
export const USUAL_KIND = 4;
/** It is the one that stands for an entry of its owner's table. */
const IS_ENTRY = 8;

const ROWS_PER_STEP = 1 << 12;

/** What the line of an instance says of the nodes that its scene places. */
export class Instance {
  /** By entry. */
  readonly rows: (number | undefined)[] = [];
  /** Those that have no row, and are not destroyed. */
  readonly unsaved: string[] = [];
  /** Those without a line whose id is not one more than the last. */
  readonly ids: [placed: string, id: number][] = [];
  destroyed: ReadonlySet<string> | undefined;
}

/** Works out which rows need a line, and what it can leave out. `NodeTree` reads by the same rules. */
export class LinePlan {
  /** The rows, depth first. */
  readonly order: Int32Array;
  readonly flags: Uint8Array;
  /** By row. */
  readonly instances: Map<number, Instance> = new Map();
  /** By row: its place among its siblings, if it stands before one that is in place. */
  readonly indexes: Map<number, number> = new Map();
  readonly #index: I.RecordsIndex;
  readonly #tables: Map<string, SceneTable>;
  /** By row plus 1, and by row. -1 ends a list. */
  readonly #firstChild: Int32Array;
  readonly #nextSibling: Int32Array;
  /** Rows that need a line to be told from another that stands for the same entry. */
  readonly #doubled: number[] = [];

  constructor(index: I.RecordsIndex) {
    const { rowCount, records } = index;
    this.#index = index;
    this.#tables = new Map(records.tables.map((table) => [table.path, table]));
    const firstChild = (this.#firstChild = new Int32Array(rowCount + 1).fill(-1));
    const nextSibling = (this.#nextSibling = new Int32Array(rowCount));
    for (let row = rowCount - 1; row >= 0; row--) {
      const at = index.column(row, I.PARENT) + 1;
      nextSibling[row] = firstChild[at]!;
      firstChild[at] = row;
    }
    this.order = new Int32Array(rowCount);
    for (let i = 0, row = 0; i < rowCount; i++) {
      this.order[i] = row;
      let next = firstChild[row + 1]!;
      for (; next < 0 && row >= 0; row = index.column(row, I.PARENT)) next = nextSibling[row]!;
      row = next;
    }
    this.flags = new Uint8Array(rowCount);
  }

  /** `named` is a row that something else in the file names, or -1. */
  *make(named: number): Steps<void> {
    const index = this.#index;
    if (index.records.tables.every(({ ids }) => ids.length === 0)) return void this.flags.fill(HAS_LINE);
    const cursor = new Cursor(index.records);
    const isSeen = new Uint8Array(index.rowCount);
    yield* this.#eachRow((row) => this.#noteEntry(row, isSeen));
    yield* this.#eachRow((row) => this.#placeChildren(row));
    yield* this.#eachRow((row) => this.#hasMoreToSay(row, cursor) && this.#giveLine(row));
    for (const row of index.records.references) this.#giveLine(row);
    for (const origin of index.origins) this.#giveLine(origin?.maker ?? -1);
    for (const row of [named, ...this.#doubled]) this.#giveLine(row);
    // An instance comes before its nodes, so this goes backwards to know whether it has a line.
    for (let i = index.rowCount - 1; i > 0; i--) {
      const row = this.order[i]!;
      const id = index.column(row, I.ID);
      if (this.flags[row]! & HAS_LINE || id === index.column(this.order[i - 1]!, I.ID) + 1) continue;
      this.#giveLine(index.column(row, I.OWNER));
      this.instances.get(index.column(row, I.OWNER))!.ids.push([index.placedIdOf(row)!, id]);
    }
  }

  /** The gap that a row has unless its line says otherwise. */
  usualGapOf(row: number): number {
    return this.flags[row]! & IN_PLACE ? this.#tableOf(row).gaps[this.#index.column(row, I.PLACED)]! : 0;
  }

  *#eachRow(visit: (row: number) => unknown): Steps<void> {
    for (let from = 0; from < this.order.length; from += ROWS_PER_STEP) {
      this.order.subarray(from, from + ROWS_PER_STEP).forEach(visit);
      yield;
    }
  }

  #tableOf(row: number): SceneTable {
    return this.#index.homeTables[this.#index.column(row, I.KIND)]!;
  }

  #instanceAt(row: number): Instance {
    let instance = this.instances.get(row);
    if (!instance) this.instances.set(row, (instance = new Instance()));
    return instance;
  }

  #noteEntry(row: number, isSeen: Uint8Array): void {
    const index = this.#index;
    const kind = index.kindOf(row);
    const owner = index.column(row, I.OWNER);
    const entry = index.column(row, I.PLACED);
    isSeen[row] = 1;
    if (owner < 0 || owner === row || entry < 0 || index.kindOf(owner).scene !== kind.home) return;
    const first = (this.#instanceAt(owner).rows[entry] ??= row);
    if (first !== row) return void this.#doubled.push(first);
    const { kinds, kindIndexes } = this.#tableOf(row);
    const isUsual = isSeen[owner] && isSameKind(kind, kinds[kindIndexes[entry]!]!);
    this.flags[row] = IS_ENTRY | (isUsual ? USUAL_KIND : 0);
  }

  #placeChildren(parent: number): void {
    const index = this.#index;
    const { flags } = this;
    const own = this.#tables.get(index.kindOf(parent).scene);
    const owner = flags[parent]! & IS_ENTRY ? index.column(parent, I.OWNER) : -1;
    const entry = index.column(parent, I.PLACED);
    if (own) this.#noteUnsaved(parent, own, -1);
    if (owner >= 0) this.#noteUnsaved(owner, this.#tableOf(parent), entry);
    // Those of its own scene come first, and then those of the scene that places it.
    const rankOf = (row: number): number => {
      if (row < 0 || !(flags[row]! & IS_ENTRY)) return -1;
      const placed = index.column(row, I.PLACED);
      const above = this.#tableOf(row).parents[placed]!;
      if (index.column(row, I.OWNER) !== (above < 0 ? parent : owner)) return -1;
      return above < 0 ? placed : above === entry ? placed + (own?.ids.length ?? 0) : -1;
    };
    const before: [row: number, position: number][] = [];
    let last = -1;
    for (let row = this.#firstChild[parent + 1]!, i = 0; row >= 0; row = this.#nextSibling[row]!, i++) {
      const rank = rankOf(row);
      const next = rank > last ? rankOf(this.#nextSibling[row]!) : -1;
      // One that has been moved forward would put all the others out of place.
      if (rank <= last || (next > last && next < rank)) before.push([row, i]);
      else {
        flags[row]! |= IN_PLACE;
        last = rank;
        for (let each; (each = before.pop());) this.indexes.set(...each);
      }
    }
  }

  #noteUnsaved(owner: number, table: SceneTable, parent: number): void {
    for (const entry of childrenIn(table, parent)) {
      const instance = this.#instanceAt(owner);
      if (instance.rows[entry] !== undefined) continue;
      const destroyed = this.#index.destroyed.get(owner);
      instance.destroyed ??= new Set(destroyed?.isExact ? destroyed.ids : []);
      if (!instance.destroyed.has(table.ids[entry]!)) instance.unsaved.push(table.ids[entry]!);
    }
  }

  #hasMoreToSay(row: number, cursor: Cursor): boolean {
    const index = this.#index;
    if (this.flags[row] !== (IS_ENTRY | IN_PLACE | USUAL_KIND)) return true;
    const destroyed = index.destroyed.get(row);
    let hasValues = false;
    index.eachValue(row, cursor, () => (hasValues = true));
    return (
      hasValues ||
      index.column(row, I.STEM) >= 0 ||
      index.column(row, I.GAP) !== this.usualGapOf(row) ||
      index.origins[row] !== undefined ||
      index.traces.has(row) ||
      (destroyed !== undefined && !destroyed.byScene) ||
      (this.instances.get(row)?.unsaved.length ?? 0) > 0
    );
  }

  /** Whatever a line names has a line too. */
  #giveLine(first: number): void {
    const { flags } = this;
    if (first < 0 || flags[first]! & HAS_LINE) return;
    const waiting = [first];
    for (let row; (row = waiting.pop()) !== undefined;) {
      if (row < 0 || flags[row]! & HAS_LINE) continue;
      flags[row]! |= HAS_LINE;
      waiting.push(this.#index.column(row, I.OWNER));
      if (!(flags[row]! & IN_PLACE)) waiting.push(this.#index.column(row, I.PARENT));
    }
  }
}
