import { extrasOf } from './node-state.ts';
import { noteChange } from './ongoing.ts';
import { Random, type RandomState } from './random.ts';
import { startUp } from './start-up.ts';

/** A run is the generator's four words, and how many rolls followed from them in a row. */
const RUN = 5;

/** The rolls of one node's start-up code, so that it spawns and wires the same when a restore runs it again. */
export class StartUpRolls {
  readonly runs: number[];
  /** False once the node has left the tree, and for those that come from a save. */
  isOpen: boolean;
  readonly isLoaded: boolean;
  /** The generator's state after the last roll, as text. */
  #end = '';
  #replayer: Random | undefined;
  #nextRun = 0;
  #rollsLeft = 0;

  constructor(saved?: readonly number[]) {
    this.runs = saved?.slice() ?? [];
    this.isLoaded = saved !== undefined;
    this.isOpen = !this.isLoaded;
  }

  note(before: RandomState, after: RandomState): void {
    if (before.join() === this.#end) this.runs[this.runs.length - 1]!++;
    else this.runs.push(...before, 1);
    this.#end = after.join();
  }

  /** Undefined once all have been given. */
  replay(): number | undefined {
    const { runs } = this;
    if (this.#rollsLeft <= 0) {
      if (!this.isLoaded || this.#nextRun + RUN > runs.length) return undefined;
      (this.#replayer ??= new Random(0)).state = runs.slice(this.#nextRun, this.#nextRun + RUN - 1) as never;
      this.#rollsLeft = runs[(this.#nextRun += RUN) - 1]!;
    }
    this.#rollsLeft--;
    return this.#replayer!.next();
  }
}

/** The generator of a tree. */
export class TreeRandom extends Random {
  override next(): number {
    const state = startUp.running;
    if (state?.tree?.tree.random !== this) return super.next();
    const rolls = (extrasOf(state).rolls ??= new StartUpRolls());
    if (!rolls.isOpen) return (startUp.restoring ? rolls.replay() : undefined) ?? super.next();
    const before = this.state;
    const roll = super.next();
    rolls.note(before, this.state);
    noteChange(state);
    return roll;
  }
}
