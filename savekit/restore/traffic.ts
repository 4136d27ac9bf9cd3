import type { NodeState } from '../../engine/node-state.ts';
import type { Directory } from './directory.ts';

/** Watches what start-up code adds and moves during a restore, to tell its own nodes from older ones. */
export class Traffic {
  /** Older nodes that were brought in from elsewhere, such as a player whom a level takes in. */
  readonly guests: Set<NodeState> = new Set();
  readonly #directory: Directory;
  readonly #own = new Set<NodeState>();

  constructor(directory: Directory) {
    this.#directory = directory;
  }

  noteDeparture(state: NodeState): void {
    for (let each: NodeState | null = state; each && !this.guests.has(each); each = each.parent)
      if (this.#isOwn(each)) return void this.#own.add(state);
  }

  /** Returns whether the node is new to the restore, and so may take over a record. */
  noteArrival(state: NodeState, parent: NodeState, isFirst: boolean): boolean {
    if (!isFirst && this.#isOwn(state)) return false;
    // To a load of the whole world, no node is from elsewhere.
    const isGuest = !isFirst && !this.#directory.main.cast.isWorld;
    (isGuest ? this.guests : this.#own).add(state);
    return !isGuest && !this.#isInNewChunk(state, parent);
  }

  #isInNewChunk(state: NodeState, parent: NodeState | null): boolean {
    const { bystanders } = this.#directory.main.cast.ledger;
    if (bystanders.size === 0) return false;
    while (parent && !bystanders.has(parent) && !this.#directory.hasRow(parent)) parent = parent.parent;
    return bystanders.has(state) || bystanders.has(parent!);
  }

  #isOwn(state: NodeState): boolean {
    return this.#own.has(state) || this.#directory.hasRow(state);
  }
}
