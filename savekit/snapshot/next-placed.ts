import type { SceneTable } from './records.ts';

/** How far the last instance of a scene has been gone through. */
class Progress {
  readonly table: SceneTable;
  /** The rows of its entries so far. */
  readonly rows: Int32Array;
  owner = -1;
  nextEntry = 0;
  /** The instance that was being gone through when this one began. */
  outer: Progress | null = null;
  isOpen = false;

  constructor(table: SceneTable) {
    this.table = table;
    this.rows = new Int32Array(table.ids.length);
  }
}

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
  readonly #byTable = new Map<SceneTable, Progress>();
  #top: Progress | null = null;

  /** Returns false if there is no prediction. */
  predict(): boolean {
    while (this.#top && this.#top.nextEntry === this.#top.rows.length) this.#close();
    const top = this.#top;
    if (!top) return false;
    this.table = top.table;
    this.owner = top.owner;
    const parent = top.table.parents[(this.entry = top.nextEntry)]!;
    this.parent = parent < 0 ? top.owner : top.rows[parent]!;
    // A smaller row is left over from an earlier instance.
    return parent < 0 || this.parent > top.owner;
  }

  /** For a row that is an entry of its owner's table. */
  notePlaced(row: number, owner: number, entry: number, table: SceneTable): void {
    const progress = this.#top?.table === table ? this.#top : this.#byTable.get(table);
    if (!progress?.isOpen || progress.owner !== owner) return;
    while (this.#top !== progress) this.#close();
    progress.nextEntry = entry + 1;
    progress.rows[entry] = row;
  }

  /** For a row that is an instance of a scene with a table. It ends the last instance of that scene. */
  noteInstance(row: number, table: SceneTable): void {
    if (table.ids.length === 0) return;
    let progress = this.#byTable.get(table);
    if (!progress) this.#byTable.set(table, (progress = new Progress(table)));
    while (progress.isOpen) this.#close();
    progress.owner = row;
    progress.nextEntry = 0;
    progress.outer = this.#top;
    progress.isOpen = true;
    this.#top = progress;
  }

  #close(): void {
    this.#top!.isOpen = false;
    this.#top = this.#top!.outer;
  }
}

const entriesByTable = new WeakMap<SceneTable, Map<string, number>>();

/** -1 for an id that the table does not list. */
export function entryOf(table: SceneTable, id: string): number {
  let entries = entriesByTable.get(table);
  if (!entries) entriesByTable.set(table, (entries = new Map(table.ids.map((each, entry) => [each, entry]))));
  return entries.get(id) ?? -1;
}
