import type { NodeState } from './node-state.ts';

/** Orders two nodes of one tree: depth first, a parent before its children. */
export function compareTreeOrder(a: NodeState, b: NodeState): number {
  const byDepth = a.depth - b.depth;
  while (a.depth > b.depth) a = a.parent!;
  while (b.depth > a.depth) b = b.parent!;
  if (a === b) return byDepth;
  while (a.parent !== b.parent) {
    a = a.parent!;
    b = b.parent!;
  }
  return a.index - b.index;
}

/** The members of a group or a pass. Joining and leaving are only noted; `list` does the work. */
export class Roster {
  #entries: NodeState[] = [];
  #departures = 0;
  #sortedAt = -1;
  readonly #belongs: (state: NodeState) => boolean;
  readonly #compare: typeof compareTreeOrder;

  constructor(belongs: (state: NodeState) => boolean, compare: typeof compareTreeOrder = compareTreeOrder) {
    this.#belongs = belongs;
    this.#compare = compare;
  }

  get isEmpty(): boolean {
    return this.#entries.length === this.#departures;
  }

  join(state: NodeState): void {
    this.#entries.push(state);
    this.#sortedAt = -1;
  }

  /** Call it once a member no longer belongs. */
  noteDeparture(): void {
    if (++this.#departures * 2 <= this.#entries.length) return;
    this.#entries = [...new Set(this.#entries.filter(this.#belongs))];
    this.#departures = 0;
  }

  /**
   * The members in order. `orderVersion` changes whenever that order may have. Later joins can
   * append to the array, but nothing else in it changes.
   */
  list(orderVersion: number): readonly NodeState[] {
    const unsorted = this.#sortedAt !== orderVersion;
    if (!unsorted && this.#departures === 0) return this.#entries;
    let members = this.#entries.filter(this.#belongs);
    // A node that left and came back has two entries.
    if (unsorted) members = members.sort(this.#compare).filter((state, i, all) => state !== all[i - 1]);
    this.#departures = 0;
    this.#sortedAt = orderVersion;
    return (this.#entries = members);
  }
}
