import { describeError } from '../../../base/failures.ts';
import { frontOf } from '../../front/front.ts';
import type { Saves } from '../../front/saves.ts';
import { suspicionsOf } from '../../testing/audit/audit.ts';
import type { TestGame } from '../../testing/game.ts';
import { readSaveFile } from '../../storage/files/save-file.ts';
import { noteReport, remedyFor, savesIn } from './check-archive.ts';
import type { GameModule } from './game-module.ts';
import { Problems, type Result } from './problem.ts';

/** For a game without a scene tree: each archived save must load whole, play on, and pass the audit. */
export async function checkStateSaves(
  { start, play }: GameModule,
  folder: string,
  steps: number,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const { path, name } of await savesIn(folder)) {
    const game: TestGame<Saves> = await start();
    const problems = new Problems();
    let doing = 'It does not load';
    try {
      noteReport(
        game.load(await readSaveFile(path, (size) => frontOf(game.saves).formats.checkSize(size))),
        name,
        problems,
      );
      doing = 'The game fails after the load';
      for (let step = 0; step < steps; step++) await play?.(game.saves as never, step);
      for (const each of suspicionsOf(game, undefined, new Set()))
        if (!each.isGuess) problems.add(each.path || 'audit', each.problem, each.remedy);
    } catch (error) {
      problems.add(name, `${doing}: ${describeError(error)}`, remedyFor(error));
    }
    results.push({ file: path, about: 'entries', problems: problems.list() });
  }
  return results;
}
