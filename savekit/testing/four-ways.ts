import { describeError } from '../../base/failures.ts';
import { internalsOf } from '../manager-internals.ts';
import type { LoadReport } from '../restore/report.ts';
import type { SaveManager } from '../save-manager.ts';
import { DifferenceError } from './difference-error.ts';
import { ignoringInSaves, type MakeGame, savedWorldOf, startGame } from './game.ts';
import { refuseUnknown } from './refuse-unknown.ts';
import { Comparison } from './worlds/compare.ts';

const WAYS = ['in the same session', 'in a fresh game', 'from another level', 'twice'] as const;
const EMPTY_LEVEL = 'savekit://elsewhere';

export type Way = (typeof WAYS)[number];

export interface FourWaysOptions<Saves extends SaveManager<object> = SaveManager> {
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
 * Rejects with a `DifferenceError` unless each load gives the saved state.
 */
export async function assertLoadsFourWays<Saves extends SaveManager<object>>(
  makeGame: MakeGame<Saves>,
  { arrange, disturb, check, otherLevel, ignore, ...unknown }: FourWaysOptions<Saves> = {},
): Promise<void> {
  refuseUnknown(unknown, 'arrange, disturb, check, otherLevel or ignore');
  for (const way of WAYS) {
    const original = await startGame(makeGame);
    await arrange?.(original);
    if (otherLevel !== undefined && otherLevel === original.tree.currentScene?.sceneFilePath)
      throw new RangeError(`otherLevel must not be the saved scene, "${otherLevel}".`);
    const bytes = original.saveSceneTreeInMemory();
    const expected = savedWorldOf(original, internalsOf(original).formats().decode(bytes));
    const ignoring = ignoringInSaves([original], ignore);
    const saves = way === 'in a fresh game' || way === 'twice' ? await startGame(makeGame) : original;
    await explaining(`Before loading ${way}`, async () => {
      if (saves === original) await disturb?.(saves);
      if (way === 'from another level') leaveLevel(saves, otherLevel);
    });
    await explaining(`Loaded ${way}`, async () => {
      if (way === 'twice') saves.loadSceneTreeFromMemory(bytes);
      const report = saves.loadSceneTreeFromMemory(bytes);
      const comparison = new Comparison(expected, savedWorldOf(saves), ignoring);
      if (comparison.count > 0) throw new DifferenceError('from the save', comparison, [], { way });
      await check?.(saves, way, report);
    });
  }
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

function leaveLevel({ tree }: SaveManager<object>, path: string = EMPTY_LEVEL): void {
  if (path === tree.currentScene?.sceneFilePath) return;
  if (path === EMPTY_LEVEL && !tree.project.hasScene(path))
    tree.project.defineScene(path, { name: 'Elsewhere' });
  tree.changeScene(path);
  tree.step(0);
}
