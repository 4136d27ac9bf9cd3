import type { TestGame } from '../game.ts';
import { Comparison } from '../worlds/compare.ts';
import { holdingsOf, suspicionsOf } from './audit.ts';
import type { Suspicion } from './finding.ts';

/** An audit by someone who can build the game again. It tells constants for sure, and tries each guess with a restart. */
export async function confirmedSuspicions(
  play: () => Promise<TestGame>,
  start: () => Promise<TestGame>,
  ignore?: readonly string[],
): Promise<Suspicion[]> {
  const ofTwin = new Set(holdingsOf(await play()).saved.keys());
  const game = await play();
  const found = suspicionsOf(game, ignore, ofTwin);
  if (!found.some(({ isGuess }) => isGuess)) return found;
  const loaded = await start();
  try {
    loaded.load(game.save());
  } catch {
    // That is a finding of its own, or the caller's to report.
    return found;
  }
  const differences = new Comparison(game.live(), loaded.live(), { limit: Infinity }).found;
  const places = new Set(differences.map(({ place }) => place));
  return found.filter(({ isGuess, path }) => !isGuess || places.has(path));
}
