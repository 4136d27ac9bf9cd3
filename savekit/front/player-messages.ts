import { SaveError, type SaveErrorCode } from '../errors.ts';

/** By an error's code. `has-backup` is for damage that a backup makes good, and `unknown` for any other failure. */
export type PlayerMessages = Readonly<Record<SaveErrorCode | 'has-backup' | 'unknown', string>>;

export const playerMessages: PlayerMessages = {
  'not-found': 'There is no such save.',
  corrupt: 'This save is damaged.',
  'has-backup': 'This save is damaged, but an earlier version can be loaded.',
  'unknown-format': 'This is not a save of this game, or it is damaged.',
  'too-new': 'This save is from a newer version of the game. Update the game to open it.',
  'too-large': 'This save is too large.',
  unsaveable: 'The game could not be saved just now. Your earlier saves are safe.',
  'missing-content': 'This save needs content that this game does not have.',
  'invalid-name': 'A save cannot have this name. Try a shorter one.',
  conflict: 'Other progress would have been lost, so nothing was changed.',
  'storage-full': 'There is no room for the save. Free some space, or delete a save.',
  unavailable: 'Your saves cannot be reached right now. Try again, or restart the game.',
  'wrong-password': 'This save is locked with another password.',
  'hook-failed': 'Something went wrong in the game. Your earlier saves are safe.',
  unknown: 'Something went wrong.',
};

/** What to tell a player of a failure. It is in English where `translations` has no text for it. */
export function playerMessage(error: unknown, translations: Partial<PlayerMessages> = {}): string {
  const key = !(error instanceof SaveError) ? 'unknown' : error.hasBackup ? 'has-backup' : error.code;
  return translations[key] ?? playerMessages[key];
}
