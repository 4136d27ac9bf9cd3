import { describeError } from '../../../base/failures.ts';
import { SaveError } from '../../errors.ts';
import type { TestGame } from '../game.ts';
import type { Suspicion } from './finding.ts';

/** All that fails a save. */
export function unsaveable(game: TestGame): Suspicion[] {
  try {
    game.capture();
    return [];
  } catch (error) {
    if (error instanceof SaveError && error.problems) return [...error.problems];
    return [{ path: '', problem: describeError(error), remedy: 'Mend that, so that the game can be saved.' }];
  }
}
