import { branchOf, type NodeState } from './node-state.ts';

const MAX_CLIMBED_DEPTH = 256;

/** Orders two nodes of one tree: depth first, a parent before its children. */
function compareTreeOrder(a: NodeState, b: NodeState): number {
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

/** Sorts nodes of one tree, and drops repeats. */
export function inTreeOrder(nodes: NodeState[]): NodeState[] {
  const depths = nodes.reduce((sum, state) => sum + state.depth, 0);
  if (depths <= nodes.length * MAX_CLIMBED_DEPTH || nodes.length < MAX_CLIMBED_DEPTH) {
    return nodes.sort(compareTreeOrder).filter((state, i, all) => state !== all[i - 1]);
  }
  // Each comparison climbs the tree, so for many deep nodes one walk through it costs less.
  const wanted = new Set(nodes);
  return branchOf(nodes[0]!.tree!.root).filter((state) => wanted.has(state));
}

/** The members of a group or a pass. Joining and leaving are only noted; `list` does the work. */
export class Roster {
  #entries: NodeState[] = [];
  #departures = 0;
  #sortedAt = -1;
  readonly #belongs: (state: NodeState) => boolean;
  readonly #priorityOf: ((state: NodeState) => number) | undefined;

  /** Members go by ascending priority, and then in tree order. */
  constructor(belongs: (state: NodeState) => boolean, priorityOf?: (state: NodeState) => number) {
    this.#belongs = belongs;
    this.#priorityOf = priorityOf;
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
    if (unsorted) members = inTreeOrder(members);
    const priorityOf = this.#priorityOf;
    if (unsorted && priorityOf && members.some(priorityOf))
      members.sort((a, b) => priorityOf(a) - priorityOf(b));
    this.#departures = 0;
    this.#sortedAt = orderVersion;
    return (this.#entries = members);
  }
}
