import { branchOf, OWED_READY } from '../../engine/node-state.ts';
import type { RowNodes } from './row-nodes.ts';

/** How often game code may undo a round's work in the same way, before the restore leaves it at that. */
const MAX_REPEATS = 8;

/** Tells game code that fights a restore for ever from code that only takes many rounds. */
export class Rounds {
  readonly #bound: RowNodes;
  readonly #seen = new Map<string, { repeats: number; fewestUnready: number }>();

  constructor(bound: RowNodes) {
    this.#bound = bound;
  }

  /** Call it in each round, with the rows that it has to put back. */
  isFutile(misplaced: readonly number[]): boolean {
    const { nodes } = this.#bound;
    const unready = misplaced
      .flatMap((row) => branchOf(nodes[row]!))
      .filter(({ flags }) => flags & OWED_READY).length;
    const { repeats = 0, fewestUnready = Infinity } = this.#seen.get(misplaced.join()) ?? {};
    // A `_ready` runs only once, so what that has done is no repeat.
    const seen =
      unready < fewestUnready ? { repeats, fewestUnready: unready } : { repeats: repeats + 1, fewestUnready };
    this.#seen.set(misplaced.join(), seen);
    return seen.repeats >= MAX_REPEATS;
  }
}
