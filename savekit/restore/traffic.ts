import type { NodeState } from '../../engine/node-state.ts';
import type { Directory } from './directory.ts';

/** Watches what start-up code adds and moves during a restore, to tell its own nodes from older ones. */
export class Traffic {
  /** Older nodes that were brought in from elsewhere, such as a player whom a level takes in. */
  readonly guests: Set<NodeState> = new Set();
  readonly #directory: Directory;
  /** To a load of the whole world, no node is from elsewhere. */
  readonly #isWorld: boolean;
  readonly #own = new Set<NodeState>();

  constructor(directory: Directory) {
    const { nodes, ledger } = directory.main.cast;
    this.#directory = directory;
    this.#isWorld = nodes[0] === ledger.core.root;
  }

  noteDeparture(state: NodeState): void {
    for (let each: NodeState | null = state; each && !this.guests.has(each); each = each.parent)
      if (this.#isOwn(each)) return void this.#own.add(state);
  }

  /** Returns whether the node is new to the restore, and so may take over a record. */
  noteArrival(state: NodeState, isFirst: boolean): boolean {
    if (!isFirst && this.#isOwn(state)) return false;
    const isGuest = !isFirst && !this.#isWorld;
    (isGuest ? this.guests : this.#own).add(state);
    return !isGuest;
  }

  #isOwn(state: NodeState): boolean {
    return this.#own.has(state) || this.#directory.hasRow(state);
  }
}
