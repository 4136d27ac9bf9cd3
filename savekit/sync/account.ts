import { crc32 } from '#platform';
import { utf8 } from '../formats/byte-views.ts';
import { jsonIn, writeJson } from '../storage/json-file.ts';
import { despiteConflicts } from '../storage/retry.ts';
import type { Account, SaveStorage } from '../storage/storage.ts';
import { refusal } from './remote-link.ts';

/**
 * Notes which player of a server a device's saves belong to. Unless the game `choosesSlots`, it refuses any other
 * player, who would get those saves, and whose deletes would then reach the first player's account.
 */
export function claimDevice(local: SaveStorage, account: Account, choosesSlots: boolean): Promise<void> {
  const key = ['sync', `player-at-${crc32(utf8(account.server))}`];
  return despiteConflicts(async () => {
    const noted = await local.read(key);
    const { player } = jsonIn(noted);
    if (player === account.player) return;
    if (player !== undefined && !choosesSlots)
      throw refusal(
        "This device's saves belong to another account. Give each player a storage of their own, " +
          'or pass the option slots to say which saves go to this account.',
      );
    await writeJson(local, key, account, noted?.revision);
  });
}
