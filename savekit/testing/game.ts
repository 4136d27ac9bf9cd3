import { internalsOf } from '../manager-internals.ts';
import { SaveManager } from '../save-manager.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { CompareOptions } from './worlds/compare.ts';
import { Ignored } from './worlds/ignored.ts';
import { LiveWorld } from './worlds/live-world.ts';
import { SavedWorld } from './worlds/saved-world.ts';

/** Builds a game as its start-up does, with a tree of its own, and returns its manager. */
export type MakeGame<Saves extends SaveManager<object> = SaveManager> = () => Saves | Promise<Saves>;

const started = new WeakSet<object>();

export async function startGame<Saves extends SaveManager<object>>(
  makeGame: MakeGame<Saves>,
): Promise<Saves> {
  if (typeof makeGame !== 'function')
    throw new TypeError('Pass a function that builds the game and returns its SaveManager.');
  const saves: unknown = await makeGame();
  if (!(saves instanceof SaveManager))
    throw new TypeError(
      'The function that builds the game must return its SaveManager, from this copy of savekit.',
    );
  // A game that was compared with itself would always pass.
  if (started.has(saves.tree))
    throw new TypeError('The function that builds the game must make a new SceneTree at each call.');
  started.add(saves.tree);
  return saves as Saves;
}

export function captureOf(saves: SaveManager<object>): Snapshot {
  return internalsOf(saves).capture({});
}

export function savedWorldOf(saves: SaveManager<object>, snapshot: Snapshot = captureOf(saves)): SavedWorld {
  return new SavedWorld(snapshot, saves.tree.project);
}

/** `ignore`, for comparing saves that these games have just made. */
export function ignoringInSaves(
  games: readonly SaveManager<object>[],
  ignore?: readonly string[],
): CompareOptions {
  const ignored = new Ignored(ignore);
  const nodes = ignored.isEmpty ? [] : games.flatMap((saves) => new LiveWorld(saves).nodes);
  return { ignore, ignoredPaths: new Set(Array.from(ignored.nodesAmong(nodes), ({ path }) => path)) };
}
