import type { SceneTable } from './records.ts';

/**
 * Predicts the next row from the tables of the scene instances so far. The writer leaves out a row that is as
 * predicted, and the reader makes it up again, so both follow the rows with one of these.
 */
export class NextPlaced {
  /** After `predict`: the table, its entry, the row of the instance, and the row of the entry's parent. */
  table: SceneTable | undefined = undefined;
  entry = 0;
  owner = -1;
  parent = -1;
  /** The instances that are being gone through, outermost first. */
  readonly #tables: SceneTable[] = [];
  readonly #owners: number[] = [];
  readonly #nextEntries: number[] = [];
  /** For each of them, the rows of its entries so far. */
  readonly #rows: Int32Array[] = [];
  #depth = 0;

  /** Returns false if there is no prediction. */
  predict(): boolean {
    let top = this.#depth - 1;
    while (top >= 0 && this.#nextEntries[top] === this.#tables[top]!.ids.length) top--;
    this.#depth = top + 1;
    if (top < 0) return false;
    const table = (this.table = this.#tables[top]!);
    const parent = table.parents[(this.entry = this.#nextEntries[top]!)]!;
    this.owner = this.#owners[top]!;
    this.parent = parent < 0 ? this.owner : this.#rows[top]![parent]!;
    // A smaller row is left over from an earlier instance.
    return parent < 0 || this.parent > this.owner;
  }

  /** For a row that is an entry of its owner's table. */
  notePlaced(row: number, owner: number, entry: number, table: SceneTable): void {
    let top = this.#depth - 1;
    while (top >= 0 && this.#owners[top]! > owner) top--;
    this.#depth = top + 1;
    if (top < 0 || this.#owners[top] !== owner || this.#tables[top] !== table) return;
    this.#nextEntries[top] = entry + 1;
    this.#rows[top]![entry] = row;
  }

  /** For a row that is an instance of a scene with a table. */
  noteInstance(row: number, table: SceneTable): void {
    let top = this.#depth;
    // Instances that follow one another would otherwise pile up.
    if (top > 0 && this.#tables[top - 1] === table) top--;
    this.#depth = top + 1;
    this.#tables[top] = table;
    this.#owners[top] = row;
    this.#nextEntries[top] = 0;
    if ((this.#rows[top]?.length ?? 0) < table.ids.length) this.#rows[top] = new Int32Array(table.ids.length);
  }
}

const entriesByTable = new WeakMap<SceneTable, Map<string, number>>();

/** -1 for an id that the table does not list. */
export function entryOf(table: SceneTable, id: string): number {
  let entries = entriesByTable.get(table);
  if (!entries) entriesByTable.set(table, (entries = new Map(table.ids.map((each, entry) => [each, entry]))));
  return entries.get(id) ?? -1;
}
