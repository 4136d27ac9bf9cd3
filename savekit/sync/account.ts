import { crc32 } from '#platform';
import { utf8 } from '../formats/byte-views.ts';
import { hasCode } from '../storage/storage-errors.ts';
import type { Account, SaveStorage } from '../storage/storage.ts';
import { refusal } from './remote-link.ts';

/**
 * Notes which player of a server a device's saves belong to. Unless the game `choosesSlots`, it refuses any other
 * player, who would get those saves, and whose deletes would then reach the first player's account.
 */
export async function claimDevice(
  local: SaveStorage,
  { server, player }: Account,
  choosesSlots: boolean,
): Promise<void> {
  const key = ['sync', `player-at-${crc32(utf8(server))}`];
  const bytes = utf8(JSON.stringify({ server, player }));
  const noted = await local.read(key);
  const owner = noted && playerIn(noted.bytes);
  if (owner === player) return;
  if (owner !== undefined && !choosesSlots)
    throw refusal(
      "This device's saves belong to another account. Give each player a storage of their own, " +
        'or pass the option slots to say which saves go to this account.',
    );
  await local.write(key, bytes, { extension: '.json', replaces: noted?.revision }).catch((error: unknown) => {
    if (!hasCode(error, 'conflict')) throw error;
    // Another tab has been quicker.
    return claimDevice(local, { server, player }, choosesSlots);
  });
}

/** A damaged note names nobody. */
function playerIn(bytes: Uint8Array): unknown {
  try {
    return (JSON.parse(new TextDecoder().decode(bytes)) as Partial<Account>).player;
  } catch {
    return undefined;
  }
}
