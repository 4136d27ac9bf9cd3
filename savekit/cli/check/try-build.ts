import { describeError } from '../../../base/failures.ts';
import type { SaveManager } from '../../save-manager.ts';
import { confirmedSuspicions } from '../../testing/audit/confirm.ts';
import type { AuditFinding } from '../../testing/audit/finding.ts';
import type { TestGame } from '../../testing/game.ts';
import { Examples } from './examples.ts';
import type { GameModule } from './game-module.ts';

export const STEP_SECONDS = 1 / 60;

interface Trial {
  /** What this build puts in its fields. */
  readonly examples: Examples;
  readonly findings: AuditFinding[];
}

/** Plays a new game and audits it, and then looks into each scene. */
export async function tryBuild({ start, play }: GameModule, steps: number): Promise<Trial> {
  let game = await start();
  const examples = new Examples(game.saves.tree.project);
  const played = async (look?: (copy: TestGame<SaveManager>) => void): Promise<TestGame<SaveManager>> => {
    const copy = await start();
    for (let step = 0; step < steps; step++) {
      look?.(copy);
      await play?.(copy.saves, step);
      copy.step(STEP_SECONDS);
    }
    return copy;
  };
  examples.addDefinitions();
  try {
    examples.addSaveOf(await played((copy) => examples.addGame(copy)));
  } catch (error) {
    const problem = `A new game fails: ${describeError(error)}`;
    return {
      examples,
      findings: [{ path: 'new game', problem, remedy: 'Mend the game, or the function that plays it.' }],
    };
  }
  const findings = await confirmedSuspicions(() => played(), start);
  for (const path of game.saves.tree.project.contents.scene) {
    try {
      game.leaveLevel(path);
      game.step(STEP_SECONDS);
      examples.addSaveOf(game);
    } catch {
      // It may be no level, and need the one that places it.
      game = await start();
    }
  }
  return { examples, findings };
}
