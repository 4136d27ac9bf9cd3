import { describeError } from '../../../base/failures.ts';
import { movesOf } from '../../patches/moves/declared-moves.ts';
import type { Context } from '../../playthrough/context.ts';
import type { Suspicion } from '../audit/finding.ts';

/** What would fail every load. */
export function wrongMoves({ tree }: Context): Suspicion[] {
  try {
    movesOf(tree.project);
    return [];
  } catch (error) {
    return [{ path: 'project', problem: describeError(error), remedy: 'Mend that call of registerMove.' }];
  }
}

/** What will fail a save once the player gets to its scene. */
export function unsaveableScenes({ tree: { project }, ledger }: Context): Suspicion[] {
  return project.contents.scene.flatMap((path): Suspicion[] => {
    try {
      const { root, placed } = project.sceneAt(path);
      // An instance of another scene is reported with that scene.
      const own = [root, ...placed.filter(({ instanceOf }) => !instanceOf?.root.groups.has(ledger.group))];
      return own
        .filter(({ groups, type }) => groups.has(ledger.group) && !project.classOf(type))
        .map(({ id, type }) => ({
          path: id ? `${path}#${id}` : path,
          problem: `It is saveable, but its class ${type.name} is not registered, so a save with this scene in it fails.`,
          remedy: 'Pass the class to project.register with a permanent name.',
        }));
    } catch (error) {
      return [{ path, problem: describeError(error), remedy: "Mend the scene's definition." }];
    }
  });
}
