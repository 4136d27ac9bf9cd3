import { extrasOf, OWED_READY } from './node-state.ts';
import { noteChange } from './ongoing.ts';
import { Random, type RandomState } from './random.ts';
import { startUp } from './start-up.ts';

/** A run is the generator's four words, and how many rolls followed from them in a row: negative before `_ready`. */
const RUN = 5;

/** How often any tree's generator has moved. It is no field, as `Random` seeds itself before those exist. */
let changes = 0;

/** The rolls of one node's start-up code, so that it spawns and wires the same when a restore runs it again. */
export class StartUpRolls {
  readonly runs: number[];
  readonly isLoaded: boolean;
  /** How far the node's first stay in a tree has come. What it rolls in a later one is play. */
  stage: 'new' | 'ready' | 'over' = 'new';
  /** The generator's count of changes after the last roll. */
  #end = -1;
  #replayer: Random | undefined;
  #nextRun = 0;
  #rollsLeft = 0;

  constructor(saved?: readonly number[]) {
    this.runs = saved?.slice() ?? [];
    this.isLoaded = saved !== undefined;
  }

  /** Call it before the roll. */
  note(random: Random, sign: number): void {
    const { runs } = this;
    const goesOn = changes === this.#end && runs[runs.length - 1]! * sign > 0;
    if (goesOn) runs[runs.length - 1]! += sign;
    else runs.push(...random.state, sign);
    this.#end = changes + 1;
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
  override get state(): RandomState {
    return super.state;
  }

  override set state(state: RandomState) {
    changes++;
    super.state = state;
  }

  /** Start-up code that seeds it says what it is to roll. */
  override seed(seed: number): void {
    const rolls = rollsOfRunning(this);
    if (rolls) rolls.stage = 'over';
    changes++;
    super.seed(seed);
  }

  override next(): number {
    const rolls = startUp.running && rollsOfRunning(this);
    if (rolls && rolls.stage !== 'over') {
      const state = startUp.running!;
      const sign = state.flags & OWED_READY ? -1 : 1;
      // A node that has waited since a restart enters as it does in play, and only then gets its `_ready`.
      const isRepeat = rolls.isLoaded && startUp.restoring && (sign < 0 || rolls.stage === 'ready');
      const roll = isRepeat ? rolls.replay(sign) : undefined;
      if (roll !== undefined) return roll;
      if (!rolls.isLoaded) rolls.note(this, sign);
      noteChange(state);
    }
    changes++;
    return super.next();
  }
}

function rollsOfRunning(random: Random): StartUpRolls | undefined {
  const state = startUp.running;
  return state?.tree?.tree.random === random ? (extrasOf(state).rolls ??= new StartUpRolls()) : undefined;
}
