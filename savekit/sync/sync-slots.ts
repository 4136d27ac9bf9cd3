import { frontOf } from '../front/front.ts';
import type { Saves } from '../front/saves.ts';
import type { SaveStorage } from '../storage/storage.ts';
import { checkSeconds } from '../storage/time.ts';
import { RunningSync } from './running-sync.ts';
import type { Sync, SyncOptions } from './sync-types.ts';

/**
 * Keeps a game's slots and settings in step with another storage: at once, after each save, on coming online
 * and on `now()`. A save replaces only one that it goes on from. Saving and loading never wait for it.
 */
export function syncSlots(saves: Saves, remote: SaveStorage, options: SyncOptions = {}): Sync {
  const { session, world, makeSignal } = frontOf(saves);
  if (typeof remote?.list !== 'function' || remote === saves.storage)
    throw new TypeError("syncSlots needs another storage than the game's own, such as httpStorage(url).");
  if (options.every !== undefined) checkSeconds('every', options.every);
  for (const option of ['slots', 'settings'] as const) {
    if (typeof (options[option] ?? Boolean) !== 'function')
      throw new TypeError(
        `${option} must be a function that takes a name, such as ([profile]) => profile === 'Ann'.`,
      );
  }
  return new RunningSync({ session, migrations: world.migrationCount, makeSignal }, remote, options);
}
