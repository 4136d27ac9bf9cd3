import { describeError } from '../../base/failures.ts';
import type { LoadReport } from '../restore/report.ts';
import type { Saves as AnySaves } from '../front/saves.ts';
import type { SaveManager } from '../save-manager.ts';
import { confirmedSuspicions } from './audit/confirm.ts';
import { AuditError } from './audit/finding.ts';
import { DifferenceError } from './difference-error.ts';
import { brokenPromisesOf, ignoringInSaves, type MakeGame, startGame, type TestGame } from './game.ts';
import { refuseUnknown } from './refuse-unknown.ts';
import { giveTurnToTest } from './turns.ts';
import { Comparison } from './worlds/compare.ts';

const WAYS = ['in the same session', 'in a fresh game', 'from another level', 'twice'] as const;

export type Way = (typeof WAYS)[number];

export interface FourWaysOptions<Saves extends AnySaves = SaveManager> {
  /** Brings a new game to the state that is saved. */
  arrange?: (saves: Saves) => unknown;
  /** Plays on after the save, so that the load has something to undo. */
  disturb?: (saves: Saves) => unknown;
  /** Your own assertions, after each load. */
  check?: (saves: Saves, way: Way, report: LoadReport) => unknown;
  /** The scene that the third way loads from. The default is an empty one. */
  otherLevel?: string;
  /** Saved state that is meant to differ, as for `assertResumes`. */
  ignore?: readonly string[];
}

/**
 * Saves a game and loads it in the same session, in a fresh game, from another level, and twice.
 * Rejects with a `DifferenceError` unless each load gives the saved state, or with an `AuditError`.
 */
export function assertLoadsFourWays<Saves extends AnySaves>(
  makeGame: MakeGame<Saves>,
  options?: FourWaysOptions<Saves>,
): Promise<void> {
  return loadFourWays(makeGame, options).finally(giveTurnToTest);
}

async function loadFourWays<Saves extends AnySaves>(
  makeGame: MakeGame<Saves>,
  { arrange, disturb, check, otherLevel, ignore, ...unknown }: FourWaysOptions<Saves> = {},
): Promise<void> {
  refuseUnknown(unknown, 'arrange, disturb, check, otherLevel or ignore');
  const arranged = async (): Promise<TestGame<Saves>> => {
    const game = await startGame(makeGame);
    await arrange?.(game.saves);
    return game;
  };
  /** Each part of the play comes after a save, so that branches sleep through it. */
  const checkPromises = async (): Promise<void> => {
    const game = await startGame(makeGame);
    for (const play of [undefined, arrange, disturb]) {
      await play?.(game.saves);
      const broken = brokenPromisesOf(game, ignore);
      if (broken.length > 0) throw new AuditError(broken);
    }
  };
  for (const way of WAYS) {
    const original = await arranged();
    if (otherLevel === original.level)
      throw new RangeError(`otherLevel must not be the saved scene, "${otherLevel}".`);
    if (way === WAYS[0] && original.maySleep) await checkPromises();
    const bytes = original.save();
    const expected = original.saved(bytes);
    const ignoring = ignoringInSaves([original], ignore);
    const game = way === 'in a fresh game' || way === 'twice' ? await startGame(makeGame) : original;
    await explaining(`Before loading ${way}`, async () => {
      if (game === original) await disturb?.(game.saves);
      if (way === 'from another level') game.leaveLevel(otherLevel);
    });
    await explaining(`Loaded ${way}`, async () => {
      if (way === 'twice') game.load(bytes);
      const report = game.load(bytes);
      const comparison = new Comparison(expected, game.saved(), ignoring);
      if (comparison.count > 0) throw new DifferenceError('from the save', comparison, [], { way });
      await check?.(game.saves, way, report);
    });
  }
  const findings = await confirmedSuspicions(arranged, () => startGame(makeGame), ignore);
  if (findings.length > 0) throw new AuditError(findings);
}

async function explaining(when: string, action: () => Promise<void>): Promise<void> {
  try {
    await action();
  } catch (error) {
    // The error itself goes on, as a test runner shows more for its own kind.
    const message = `${when}: ${describeError(error)}`;
    throw error instanceof Error && Reflect.set(error, 'message', message)
      ? error
      : new Error(message, { cause: error });
  }
}
