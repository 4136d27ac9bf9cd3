import { isData } from '../../../base/protocol.ts';
import type { TestGame } from '../game.ts';
import { Comparison } from '../worlds/compare.ts';
import { holdingsOf, probableMistakes, suspicionsOf } from './audit.ts';
import type { Suspicion } from './finding.ts';

/** An audit by someone who can build the game again. It tells constants for sure, and tries each guess with a restart. */
export async function confirmedSuspicions(
  play: () => Promise<TestGame>,
  start: () => Promise<TestGame>,
  ignore?: readonly string[],
): Promise<Suspicion[]> {
  const ofTwin = new Set(holdingsOf(await play()).saved.keys());
  const game = await play();
  return withoutWrongGuesses(suspicionsOf(game, ignore, ofTwin), game, start);
}

/** The paths of the nodes that lack a tag in a new game already. No load tells what play will do to them. */
export function untaggedAtStart(game: TestGame): Set<string> {
  const found = probableMistakes(game, undefined, new Set());
  return new Set(found.flatMap(({ path, isLostWithLevel }) => (isLostWithLevel === undefined ? [] : path)));
}

/** Leaves out what a restart puts right, at the latest in its first step. The game takes that step too. */
export async function withoutWrongGuesses(
  found: Suspicion[],
  game: TestGame,
  start: () => Promise<TestGame>,
): Promise<Suspicion[]> {
  if (!found.some(({ isGuess }) => isGuess)) return found;
  const loaded = await start();
  const atStart = untaggedAtStart(loaded);
  const differences = (): Set<string> =>
    new Set(
      new Comparison(game.live(), loaded.live(), { limit: Infinity }).found.flatMap(({ place, node }) => [
        place,
        node,
      ]),
    );
  try {
    loaded.load(game.save());
    const atLoad = differences();
    for (const each of [game, loaded]) each.step(1 / 60);
    const later = differences();
    // A connection that the step has used up was lost all the same.
    const lasts = ({ path, held }: Suspicion): boolean =>
      atLoad.has(path) && (later.has(path) || !isData(held?.value));
    return found.filter((each) => !each.isGuess || atStart.has(each.path) || lasts(each));
  } catch {
    // That is a finding of its own, or the caller's to report.
    return found;
  }
}
