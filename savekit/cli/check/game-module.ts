import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { format } from 'node:util';
import { describeError } from '../../../base/failures.ts';
import { quote, SaveError } from '../../errors.ts';
import { frontOf } from '../../front/front.ts';
import type { SaveManager } from '../../save-manager.ts';
import { memoryStorage } from '../../storage/memory-storage.ts';
import { type MakeGame, startGame, type TestGame } from '../../testing/game.ts';
import { print } from '../output.ts';

const USUAL_EXPORTS = ['default', 'makeGame', 'createGame'];

export interface GameModule {
  /** Starts a new copy, whose slots are in memory. */
  readonly start: () => Promise<TestGame<SaveManager>>;
  /** Gives a new game its input, before each step. */
  readonly play: ((saves: SaveManager, step: number) => unknown) | undefined;
}

export async function importGame(path: string, name?: string, playName?: string): Promise<GameModule> {
  if (!existsSync(path)) throw new SaveError('not-found', `There is no game module at ${quote(path)}.`);
  // What the game logs must not end up in the report, or carry control codes from a save.
  for (const method of ['log', 'info', 'debug', 'warn', 'error'] as const)
    console[method] = (...parts: unknown[]) => print(process.stderr, format(...parts).split('\n'));

  const exports: Record<string, unknown> = await import(pathToFileURL(path).href).catch((cause: unknown) => {
    const advice = /\.[cm]?tsx?$/.test(path)
      ? ' TypeScript may need a loader: set NODE_OPTIONS="--import tsx".'
      : '';
    throw new Error(`${quote(path)} cannot be imported: ${describeError(cause)}.${advice}`, { cause });
  });
  const names = name === undefined ? USUAL_EXPORTS : [name];
  const makeGame = names.map((each) => exports[each]).find((each) => typeof each === 'function');
  if (!makeGame) {
    throw new Error(
      `${quote(path)} must export a function that builds the game and returns its SaveManager or what createSaves gave, as ${names.join(' or ')}. Name another with --export.`,
    );
  }
  const play = playName === undefined ? undefined : exports[playName];
  if (playName !== undefined && typeof play !== 'function')
    throw new Error(`${quote(path)} must export a function that plays the game, as ${playName}.`);
  return {
    play: play as GameModule['play'],
    async start() {
      const game = await startGame(makeGame as MakeGame);
      // Visiting levels sets off the game's autosave, which must not reach real saves.
      Object.assign(frontOf(game.saves).session.shelf, { storage: memoryStorage() });
      return game;
    },
  };
}
