import { describeError } from '../../../base/failures.ts';
import type { TestGame } from '../game.ts';
import type { Suspicion } from './finding.ts';

/** All that fails a save. */
export function unsaveable(game: TestGame): Suspicion[] {
  try {
    game.capture();
    return [];
  } catch (error) {
    return [{ path: '', problem: describeError(error), remedy: 'Mend that, so that the game can be saved.' }];
  }
}
