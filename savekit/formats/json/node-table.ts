import type { MemoryBudget } from '../../snapshot/memory-budget.ts';

/** The columns of a node. Each starts as -1. These are what its line says. */
export const ID = 0;
export const PARENT_ID = 1;
export const OWNER_ID = 2;
/** The position in the document's `nodes` of the rest of its line. */
export const ITEM = 3;
/** Where these are in the text, if they have not been parsed. */
export const NAME_AT = 4;
export const PLACED_AT = 5;
export const PROPS_AT = 6;
/** The index of its `KindSlot`. */
export const SLOT = 7;
export const ROW = 8;
/** These four are nodes. The last two link those whose lines name the same parent. */
export const PARENT = 9;
export const OWNER = 10;
export const LAST_CHILD = 11;
export const CHILD_BEFORE = 12;
/** Of its owner's table: the entry that has its id, and the same if it is the node that stands for that. */
export const NAMED_ENTRY = 13;
export const ENTRY = 14;
/** For a node without a line: how many instances without one lie around it. */
export const NESTING = 15;
const SIZE = 16;

/**
 * The nodes of a document, by number: those with a line in the order of the lines, and then those that they imply.
 * With an object for each, a third of the reading would be the collector's.
 */
export class NodeTable {
  count = 0;
  #cells: Int32Array;
  readonly #budget: MemoryBudget;

  constructor(budget: MemoryBudget, expectedCount: number) {
    this.#budget = budget;
    this.#cells = this.#cellsFor(expectedCount + 1);
  }

  add(): number {
    const cells = this.#cells;
    if (this.count * SIZE === cells.length) (this.#cells = this.#cellsFor(this.count * 2)).set(cells);
    return this.count++;
  }

  get(node: number, column: number): number {
    return this.#cells[node * SIZE + column]!;
  }

  set(node: number, column: number, value: number): void {
    this.#cells[node * SIZE + column] = value;
  }

  #cellsFor(count: number): Int32Array {
    this.#budget.charge(0, count * SIZE * 4);
    return new Int32Array(count * SIZE).fill(-1);
  }
}
