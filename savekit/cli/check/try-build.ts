import { describeError } from '../../../base/failures.ts';
import type { SaveManager } from '../../save-manager.ts';
import { confirmedSuspicions } from '../../testing/audit/confirm.ts';
import type { AuditFinding } from '../../testing/audit/finding.ts';
import type { TestGame } from '../../testing/game.ts';
import { Examples } from './examples.ts';
import type { GameModule } from './game-module.ts';
import { Spawns } from './spawns.ts';

export const STEP_SECONDS = 1 / 60;

export interface Trial {
  /** What this build puts in its fields. */
  readonly examples: Examples;
  readonly spawns: Spawns;
  readonly findings: AuditFinding[];
}

/** Plays a new game and audits it, and then looks into each scene. */
export async function tryBuild({ start, play }: GameModule, steps: number): Promise<Trial> {
  let game = await start();
  const examples = new Examples(game.saves.tree.project);
  const spawns = new Spawns();
  const look = (copy: TestGame<SaveManager>): void => {
    spawns.addGame(copy.saves);
    examples.addSaveOf(copy);
  };
  const played = async (
    beforeStep?: (copy: TestGame<SaveManager>) => void,
  ): Promise<TestGame<SaveManager>> => {
    const copy = await start();
    for (let step = 0; step < steps; step++) {
      beforeStep?.(copy);
      await play?.(copy.saves, step);
      copy.step(STEP_SECONDS);
    }
    return copy;
  };
  examples.addDefinitions();
  try {
    look(await played((copy) => examples.addGame(copy)));
  } catch (error) {
    const problem = `A new game fails: ${describeError(error)}`;
    return {
      examples,
      spawns,
      findings: [{ path: 'new game', problem, remedy: 'Mend the game, or the function that plays it.' }],
    };
  }
  const findings = await confirmedSuspicions(() => played(), start);
  for (const path of game.saves.tree.project.contents.scene) {
    try {
      game.leaveLevel(path);
      game.step(STEP_SECONDS);
      look(game);
    } catch {
      // It may be no level, and need the one that places it.
      game = await start();
    }
  }
  return { examples, spawns, findings };
}
