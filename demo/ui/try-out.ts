import { memoryStorage } from 'savekit';
import { createGame, Inventory, Level, playerOf } from '../game/index.ts';
import { FORMATS } from './formats.ts';

/**
 * savekit refuses a save that is malformed, but an edited one can be well formed and still lack what
 * this game needs. So it is first played for a moment in a second, unseen game. Throws if that fails.
 */
export function tryOut(bytes: Uint8Array): void {
  const trial = createGame({ storage: memoryStorage(), alsoReads: Object.values(FORMATS) });
  trial.loadSceneTreeFromMemory(bytes);
  if (!(trial.tree.currentScene instanceof Level))
    throw new Error('The game needs a level as its currentScene.');
  if (!(playerOf(trial.tree)?.inventory instanceof Inventory)) {
    throw new Error('The game needs a Player with an inventory.');
  }
  trial.tree.step(0.1);
}
