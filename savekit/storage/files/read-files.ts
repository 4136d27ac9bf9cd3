import { realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { sideBySide } from '../side-by-side.ts';
import { hasCode } from '../storage-errors.ts';
import type { StorageKey, StoredSave } from '../storage.ts';
import { sweep } from './claim.ts';
import { ifMissing } from './file-system.ts';
import { findFolder, Folder } from './folder.ts';
import { readWithRevision } from './revision.ts';

// Enough to keep the disk busy, and far below any limit on open files.
const OPEN_AT_ONCE = 16;

// What is wrong with one folder. Other failures, such as too many open files, are the whole storage's.
const OUT_OF_REACH = [
  'EACCES',
  'EPERM',
  'EIO',
  'ENOTDIR',
  'ENAMETOOLONG',
  'ENOTCONN',
  'ESTALE',
  'EHOSTDOWN',
  'ENODEV',
];

async function pathIn(
  root: string,
  folder: Folder | undefined,
  key: StorageKey,
): Promise<string | undefined> {
  const file = (await folder?.filesOf(root, key.at(-1)!))?.[0];
  return file && join(folder!.path, file);
}

/** A file that cannot be opened is still a save, of which no bytes are known. */
async function unread(path: string): Promise<Omit<StoredSave, 'key'>> {
  const stats = await stat(path).catch(ifOutOfReach);
  return { bytes: new Uint8Array(), size: stats?.size ?? 0, revision: 'unread' };
}

function ifOutOfReach(error: unknown): undefined {
  if (!hasCode(error, ...OUT_OF_REACH)) throw error;
}

export async function readFile(
  root: string,
  key: StorageKey,
  length: number,
): Promise<StoredSave | undefined> {
  const path = await pathIn(root, await findFolder(root, key.slice(0, -1)), key);
  if (path === undefined) return undefined;
  const reading = readWithRevision(path, length);
  return { key, ...(await (length > 0 ? reading : reading.catch(() => unread(path)))) };
}

export async function listFiles(root: string, prefix: StorageKey, length: number): Promise<StoredSave[]> {
  const found: { folder: Folder; key: StorageKey }[] = [];

  async function walk(folder: Folder, key: StorageKey, above: readonly string[]): Promise<void> {
    const real = await realpath(folder.path).catch(ifMissing);
    // A symbolic link can lead in a circle.
    if (real === undefined || above.includes(real)) return;
    await sweep(folder.path, folder.entries);
    for (const name of folder.files.keys()) found.push({ folder, key: [...key, name] });
    for (const [name, entry] of folder.folders) {
      // The root of a volume has folders that only the system may open, and a player's folder can have others.
      await Folder.read(join(folder.path, entry))
        .then((child) => walk(child, [...key, name], [...above, real]))
        .catch(ifOutOfReach);
    }
  }

  const parent = prefix.length > 1 && (await findFolder(root, prefix.slice(0, -1)));
  if (parent) found.push({ folder: parent, key: prefix });
  const top = await findFolder(root, prefix);
  if (top) await walk(top, prefix, []);

  const saves: StoredSave[] = [];
  await sideBySide(found, OPEN_AT_ONCE, async ({ folder, key }) => {
    const path = await pathIn(root, folder, key).catch(ifOutOfReach);
    const save = path && (await readWithRevision(path, length).catch(() => unread(path).catch(ifMissing)));
    if (save) saves.push({ key, ...save });
  });
  return saves;
}
