import { describeError } from '../../../base/failures.ts';
import type { Saves as AnySaves } from '../../front/saves.ts';
import { brokenPromisesOf, type TestGame, testGameOf } from '../game.ts';
import { refuseUnknown } from '../refuse-unknown.ts';
import { Ignored } from '../worlds/ignored.ts';
import { changingGetters } from './changing-getters.ts';
import { type AuditFinding, plainFinding, type Suspicion } from './finding.ts';
import { Holdings } from './holdings.ts';
import { lostProperties } from './lost-properties.ts';
import { swappedClosures } from './swapped-closures.ts';
import { unnamedConstants } from './unnamed-constants.ts';
import { unsaveable } from './unsaveable.ts';

export interface AuditOptions {
  /** What is meant to be so: a `field`, a `Class`, a `Class.field`, or a path. */
  ignore?: readonly string[];
}

/**
 * Lists all that would fail a save of the game as it is now, and what is probably a mistake. It runs the save
 * hooks, writes nothing, and does not throw for anything that the game does.
 */
export function audit(saves: AnySaves, { ignore, ...unknown }: AuditOptions = {}): AuditFinding[] {
  refuseUnknown(unknown, 'ignore');
  return suspicionsOf(testGameOf(saves), ignore).map(plainFinding);
}

export function holdingsOf(game: TestGame): Holdings {
  return new Holdings(game.live(), game.catalogue);
}

/** `ofTwin` has the saved objects of another copy of the game, which has been played alike. */
export function suspicionsOf(
  game: TestGame,
  ignore: readonly string[] | undefined,
  ofTwin?: ReadonlySet<object>,
): Suspicion[] {
  const problems = attempt(() => unsaveable(game));
  const broken = problems.length > 0 ? [] : attempt(() => brokenPromisesOf(game, ignore));
  return [...problems, ...broken, ...probableMistakes(game, ignore, ofTwin)];
}

/** The part of that which makes no save. */
export function probableMistakes(
  game: TestGame,
  ignore: readonly string[] | undefined,
  ofTwin?: ReadonlySet<object>,
): Suspicion[] {
  const ignored = new Ignored(ignore);
  const rules = [
    ...game.auditRules,
    (holdings: Holdings) => unnamedConstants(holdings, ofTwin),
    changingGetters,
    lostProperties,
    swappedClosures,
  ];
  return attempt(() => {
    const holdings = holdingsOf(game);
    const isIgnored = ({ held, path }: Suspicion): boolean =>
      !ignored.isEmpty && (ignored.hasPlace(path) || (!!held && holdings.isIgnored(held, ignored)));
    return rules.flatMap((rule) => attempt(() => rule(holdings))).filter((each) => !isIgnored(each));
  });
}

function attempt(find: () => Suspicion[]): Suspicion[] {
  try {
    return find();
  } catch (error) {
    const problem = `A part of the audit was cut short: ${describeError(error)}`;
    return [{ path: '', problem, remedy: 'Mend what threw, and audit again.' }];
  }
}
