import { isFirstSight } from './first-sight.ts';

export const MAX_ID = 2 ** 31 - 2;
const MAX_DENSE_ID = 1 << 22;

/** A set of node ids. Ids are mostly small and close together, which makes most of it a byte array. */
export class IdSet {
  readonly #dense: Uint8Array;
  readonly #sparse = new Set<number>();

  constructor(expectedCount: number) {
    this.#dense = new Uint8Array(Math.min(expectedCount * 16, MAX_DENSE_ID));
  }

  /** Returns false if the id was there already. */
  add(id: number): boolean {
    if (id >= this.#dense.length) return isFirstSight(this.#sparse, id);
    if (this.#dense[id]) return false;
    this.#dense[id] = 1;
    return true;
  }
}
