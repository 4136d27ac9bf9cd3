import { frontOf } from '../front/front.ts';
import type { Saves } from '../front/saves.ts';
import { type SaveStorage, startsWith } from '../storage/storage.ts';
import { checkSeconds } from '../storage/time.ts';
import { RunningSync } from './running-sync.ts';
import type { Sync, SyncOptions } from './sync-types.ts';

/** Each copy in a folder that lies within the other would be a further slot to copy. Hidden folders hold no slots. */
function haveSharedFiles(one: SaveStorage, other: SaveStorage): boolean {
  if (!('directory' in one && 'directory' in other)) return false;
  const paths = [one, other].map(({ directory }) => String(directory).split(/[\\/]/));
  const [outer, inner] = paths.sort((a, b) => a.length - b.length) as [string[], string[]];
  return startsWith(inner, outer) && !inner.slice(outer.length).some((name) => name.startsWith('.'));
}

/**
 * Keeps a game's slots and settings in step with another storage: at once, after each save, on coming online
 * and on `now()`. A save replaces only one that it goes on from. Saving and loading never wait for it.
 */
export function syncSlots(saves: Saves, remote: SaveStorage, options: SyncOptions = {}): Sync {
  const { session, world, makeSignal } = frontOf(saves);
  if (typeof remote?.list !== 'function' || remote === saves.storage)
    throw new TypeError("syncSlots needs another storage than the game's own, such as httpStorage(url).");
  if (haveSharedFiles(remote, saves.storage))
    throw new TypeError(
      "The folder to sync with must lie beside the game's own, and not in it or around it.",
    );
  if (options.every !== undefined) checkSeconds('every', options.every);
  for (const option of ['slots', 'settings'] as const) {
    if (typeof (options[option] ?? Boolean) !== 'function')
      throw new TypeError(
        `${option} must be a function that takes a name, such as ([profile]) => profile === 'Ann'.`,
      );
  }
  return new RunningSync({ session, migrations: world.migrationCount, makeSignal }, remote, options);
}
