import type { NodeState } from '../../engine/node-state.ts';
import type { Restoration } from './restoration.ts';

/** Finds a node among restorations that run together. A level's return has one for each waiting node. */
export class Directory {
  readonly main: Restoration;
  /** The nodes of all the others. */
  readonly #companions = new Map<NodeState, Restoration>();

  constructor(all: readonly Restoration[]) {
    this.main = all.at(-1)!;
    for (const each of all.slice(0, -1)) {
      const note = (state: NodeState | null): unknown => state && this.#companions.set(state, each);
      each.cast.nodes.forEach(note);
      each.cast.onClaim = note;
    }
  }

  ownerOf(state: NodeState): Restoration {
    return this.#companions.get(state) ?? this.main;
  }

  hasRow(state: NodeState): boolean {
    return this.main.cast.rowOf(state) >= 0 || this.ownerOf(state).cast.rowOf(state) >= 0;
  }

  /** Those that may have a record for a newcomer, which they know by its parent or by its spawner. */
  hostsOf(newcomer: NodeState, parent: NodeState | null): Restoration[] {
    const companions = this.#companions;
    let spawner = companions.size > 0 ? newcomer.extras?.spawner : null;
    while (spawner && !companions.has(spawner)) spawner = spawner.parent;
    return [companions.get(spawner!), companions.get(parent!), this.main].filter((each) => !!each);
  }
}
