import type { Records } from '../records.ts';

/** The records of the world or of one branch in it. A branch within has a `held` row, and is a part of its own. */
export interface Part {
  /** A checkpoint replaces this, to keep the records in less memory. */
  read: () => Records;
  /** The same for the parts that one branch has from save to save. */
  readonly key: object;
  readonly inner: readonly Part[];
  /** For each of those: its `held` row, and how many rows it and those before it add. */
  readonly marks: readonly number[];
  readonly added: readonly number[];
  /** These two count the inner parts too. */
  readonly rowCount: number;
  readonly size: number;
  /** By row: the link to an owner, or to a maker, whose row is in another part. */
  readonly owners: readonly (number | undefined)[];
  readonly makers: readonly (number | undefined)[];
}

/** These name what a branch's records have in place of a value that the world's records hold. */
export const linkKey = (link: number): number => link * 3;
export const objectKey = (object: number): number => object * 3 + 1;
/** For a math value that is written in place. */
export const positionKey = (at: number): number => at * 3 + 2;

/** The columns of such a value, after those of a `Cursor`. */
export const PART = 3;
export const KEY = 4;
export const SHARED_SIZE = 5;

/** A world in parts, which `splice` makes ordinary records of. */
export interface Assembly {
  /** The first is the world's. */
  readonly parts: readonly Part[];
  /** The nodes and objects that branches have in common with the rest. They are in the world's records, as they are now. */
  readonly shared: Int32Array;
  /** What the world's links lead to: a row, or the path of a node that has none. */
  readonly targets: readonly (readonly [part: Part, row: number] | string)[];
  /** Of the branches whose records have paths, which start at their tops. */
  readonly paths: ReadonlyMap<Part, string>;
}

/** How far behind the part's first row one of its rows comes, once the inner parts are in. */
export function offsetOf({ marks, added }: Part, row: number): number {
  let low = 0;
  for (let high = marks.length; low < high;) {
    const middle = (low + high) >> 1;
    if (marks[middle]! < row) low = middle + 1;
    else high = middle;
  }
  return low > 0 ? row + added[low - 1]! : row;
}
