import type { Saves as AnySaves } from '../front/saves.ts';
import type { SaveManager } from '../save-manager.ts';
import type { MakeGame } from './game.ts';
import { refuseUnknown } from './refuse-unknown.ts';
import { RESUME_WAYS, type ResumeWay, Trial } from './trial.ts';
import { giveTurnToTest } from './turns.ts';

export type { ResumeWay };

export interface ResumeOptions<Saves extends AnySaves = SaveManager> {
  /** How many steps both copies play after the load. The default is 60. */
  steps?: number;
  /** How many steps come before the save. The default is `steps`. A list runs the test for each. */
  saveAt?: number | readonly number[];
  /** Gives one copy its input, before each step. `step` starts at 0 and counts on across the load. */
  play?: (saves: Saves, step: number) => unknown;
  /** What is meant to differ: a `field`, a `Class`, a `Class.field`, or a path such as `/root/Hud`. */
  ignore?: readonly string[];
  /** The seconds of each step. The default is 1/60. */
  delta?: number;
  /** Compares after only every so many steps, and after the last, for a large world. */
  compareEvery?: number;
  /** Which loads are tried. The default is all three. */
  ways?: readonly ResumeWay[];
}

/**
 * Checks that a restart gives the same game as playing on, and that a quickload and a checkpoint give the same
 * as a restart. Rejects with a `DifferenceError` after the first step at which any field differs, saved or not,
 * or with an `AuditError`.
 */
export async function assertResumes<Saves extends AnySaves>(
  makeGame: MakeGame<Saves>,
  {
    steps = 60,
    saveAt = steps,
    play = () => {},
    ignore = [],
    delta = 1 / 60,
    compareEvery = 1,
    ways = RESUME_WAYS,
    ...unknown
  }: ResumeOptions<Saves> = {},
): Promise<void> {
  const moments = [saveAt].flat();
  refuseUnknown(unknown, 'steps, saveAt, play, ignore, delta, compareEvery or ways');
  checkCount('steps', steps, 1);
  checkCount('compareEvery', compareEvery, 1);
  if (moments.length === 0) throw new RangeError('saveAt cannot be empty.');
  for (const moment of moments) checkCount('saveAt', moment, 0);
  if (!Array.isArray(ways) || ways.length === 0 || ways.some((way) => !RESUME_WAYS.includes(way)))
    throw new RangeError(`ways must be a list of one or more of ${RESUME_WAYS.join(', ')}.`);
  const trials = moments.map(
    (at) => new Trial(makeGame, { saveAt: at, steps, play, ignore, delta, compareEvery }),
  );
  try {
    // What fails a restart is the plainest to explain.
    for (const way of RESUME_WAYS.filter((each) => ways.includes(each)))
      for (const trial of trials) await trial.run(way);
    for (const trial of trials) await trial.audit();
  } finally {
    giveTurnToTest();
  }
}

function checkCount(name: string, value: number, least: number): void {
  if (!Number.isInteger(value) || value < least)
    throw new RangeError(`${name} must be a whole number from ${least} up, not ${value}.`);
}
