import { extrasOf, OWED_READY } from './node-state.ts';
import { noteChange } from './ongoing.ts';
import { Random, type RandomState } from './random.ts';
import { startUp } from './start-up.ts';

/** A run is the generator's four words, and how many rolls followed from them in a row: negative before `_ready`. */
const RUN = 5;

/** The rolls of one node's start-up code, so that it spawns and wires the same when a restore runs it again. */
export class StartUpRolls {
  readonly runs: number[];
  readonly isLoaded: boolean;
  /** How far the node's first stay in a tree has come. What it rolls in a later one is play. */
  stage: 'new' | 'ready' | 'over' = 'new';
  /** The generator's state after the last roll, as text. */
  #end = '';
  #replayer: Random | undefined;
  #nextRun = 0;
  #rollsLeft = 0;

  constructor(saved?: readonly number[]) {
    this.runs = saved?.slice() ?? [];
    this.isLoaded = saved !== undefined;
  }

  note(before: RandomState, after: RandomState, sign: number): void {
    const { runs } = this;
    if (before.join() === this.#end && runs.at(-1)! * sign > 0) runs[runs.length - 1]! += sign;
    else runs.push(...before, sign);
    this.#end = after.join();
  }

  /** Undefined once all of that sign have been given. */
  replay(sign: number): number | undefined {
    const { runs } = this;
    while (this.#rollsLeft * sign <= 0) {
      if (this.#rollsLeft > 0 || this.#nextRun + RUN > runs.length) return undefined;
      (this.#replayer ??= new Random(0)).state = runs.slice(this.#nextRun, this.#nextRun + RUN - 1) as never;
      this.#rollsLeft = runs[(this.#nextRun += RUN) - 1]!;
    }
    this.#rollsLeft -= sign;
    return this.#replayer!.next();
  }
}

/** The generator of a tree. */
export class TreeRandom extends Random {
  override next(): number {
    const state = startUp.running;
    if (state?.tree?.tree.random !== this) return super.next();
    const rolls = (extrasOf(state).rolls ??= new StartUpRolls());
    const sign = state.flags & OWED_READY ? -1 : 1;
    if (rolls.stage === 'over') return super.next();
    if (rolls.isLoaded) {
      // A node that has waited since a restart enters as it does in play, and only then gets its `_ready`.
      const isRepeat = startUp.restoring && (sign < 0 || rolls.stage === 'ready');
      return (isRepeat ? rolls.replay(sign) : undefined) ?? super.next();
    }
    const before = this.state;
    const roll = super.next();
    rolls.note(before, this.state, sign);
    noteChange(state);
    return roll;
  }
}
