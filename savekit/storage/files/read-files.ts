import { realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode, ignore } from '../storage-errors.ts';
import type { StorageKey, StoredSave } from '../storage.ts';
import { sweep } from './claim.ts';
import { ifMissing, readStart } from './file-system.ts';
import { findFolder, Folder } from './folder.ts';
import { revisionOf } from './revision.ts';

// Enough to keep the disk busy, and far below any limit on open files.
const OPEN_AT_ONCE = 16;

async function readIn(folder: Folder, key: StorageKey, length: number): Promise<StoredSave | undefined> {
  const [file] = await folder.filesOf(key.at(-1)!);
  if (file === undefined) return undefined;
  const path = join(folder.path, file);
  const { bytes, stats } =
    length > 0
      ? await readStart(path, () => length)
      : { bytes: new Uint8Array(), stats: await stat(path, { bigint: true }) };
  return { key, bytes, size: Number(stats.size), revision: revisionOf(stats) };
}

export async function readFile(
  root: string,
  key: StorageKey,
  length: number,
): Promise<StoredSave | undefined> {
  const folder = await findFolder(root, key.slice(0, -1));
  return folder && readIn(folder, key, length);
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
      const child = await Folder.read(join(folder.path, entry)).catch((error: unknown) => {
        // The root of a volume has folders that only the system may open.
        if (!hasCode(error, 'EACCES', 'EPERM') || !/^(lost\+found|System Volume Information)$/.test(entry)) {
          throw error;
        }
      });
      if (child) await walk(child, [...key, name], [...above, real]);
    }
  }

  const parent = prefix.length > 1 && (await findFolder(root, prefix.slice(0, -1)));
  if (parent) found.push({ folder: parent, key: prefix });
  const top = await findFolder(root, prefix);
  if (top) await walk(top, prefix, []);

  const saves: StoredSave[] = [];
  async function drain(): Promise<void> {
    for (let next = found.pop(); next; next = found.pop()) {
      // A file that cannot be opened is still listed, with no bytes.
      const save =
        (length > 0 && (await readIn(next.folder, next.key, length).catch(ignore))) ||
        (await readIn(next.folder, next.key, 0).catch(ifMissing));
      if (save) saves.push(save);
    }
  }
  await Promise.all(Array.from({ length: OPEN_AT_ONCE }, drain));
  return saves;
}
