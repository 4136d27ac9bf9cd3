import { randomUUID } from 'node:crypto';
import { rename, rmdir, stat, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ignore } from '../storage-errors.ts';
import type { StorageKey, WriteOptions } from '../storage.ts';
import { sweep, withClaim } from './claim.ts';
import { checkExtension, parseFileName, unusedName } from './file-names.ts';
import { duplicate, makeFolder, patiently, syncFolder, writeSynced } from './file-system.ts';
import { areaPath, ensureFolder, findFolder, Folder } from './folder.ts';
import { markExtension } from './marks.ts';
import { checkFile, revisionOf } from './revision.ts';

function move(from: string, to: string): Promise<void> {
  return patiently(() => rename(from, to));
}

export async function writeFile(
  root: string,
  key: StorageKey,
  bytes: Uint8Array,
  { replaces, keepAs, extension }: WriteOptions,
): Promise<string> {
  const name = key.at(-1)!;
  checkExtension(extension);
  const path = await ensureFolder(root, key.slice(0, -1));
  await markExtension(root, extension);
  return withClaim(path, name, async (claim) => {
    const folder = await Folder.read(path);
    const files = await folder.filesOf(root, name);
    const [current, ...extras] = files;
    const neighbours = folder.entries.filter((entry) => !files.includes(entry));
    const target = join(path, unusedName(name, extension, neighbours));
    const temporary = join(claim, 'new');
    // The hashing is done while the disk is busy. Nothing may still run when the claim goes.
    const checks = current === undefined ? [] : [checkFile(join(path, current), replaces)];
    const steps = [...checks, writeSynced(temporary, bytes)];
    const [revision] = await Promise.all([revisionOf(bytes), Promise.allSettled(steps)]);
    for (const step of steps) await step;

    await moveExtras(root, path, extras);
    const kept = current && keepAs && (await keep(root, folder, current, claim, keepAs));
    try {
      // The old file takes the new extension first, so that the slot never has two files, or none.
      if (current && join(path, current) !== target) await move(join(path, current), target);
      await move(temporary, target);
    } catch (error) {
      // A second name for a save that is still current would push a real backup out.
      const isUnmoved = await stat(temporary).catch(ignore);
      if (kept && isUnmoved) await rename(kept, join(claim, 'old')).catch(ignore);
      throw error;
    }
    await syncFolder(path);
    return revision;
  });
}

async function keep(
  root: string,
  from: Folder,
  file: string,
  claim: string,
  key: StorageKey,
): Promise<string> {
  const folder = await Folder.read(await ensureFolder(root, key.slice(0, -1)));
  const kept = join(folder.path, unusedName(key.at(-1)!, parseFileName(file)!.extension, folder.entries));
  // A copy is staged, so that half of one never counts as a backup.
  const staged = join(claim, 'old');
  await duplicate(join(from.path, file), staged);
  await move(staged, kept).catch(async (error: NodeJS.ErrnoException) => {
    // A linked folder can be on another volume than the backups.
    if (error.code !== 'EXDEV') throw error;
    await duplicate(staged, kept).catch(async (failure: unknown) => {
      await unlink(kept).catch(ignore);
      throw failure;
    });
  });
  await syncFolder(folder.path);
  return kept;
}

/** A slot has one file. Further saves that a player put there under its name are moved, and not deleted. */
async function moveExtras(root: string, path: string, extras: readonly string[]): Promise<void> {
  if (extras.length === 0) return;
  const home = join(areaPath(root, 'duplicates'), randomUUID());
  await makeFolder(home);
  for (const file of extras) {
    await duplicate(join(path, file), join(home, file));
    await syncFolder(home);
    await patiently(() => unlink(join(path, file)));
  }
}

export async function deleteFile(root: string, key: StorageKey, revision: string | undefined): Promise<void> {
  const name = key.at(-1)!;
  const found = await findFolder(root, key.slice(0, -1));
  if (!found?.files.has(name)) return;
  const { path } = found;
  await sweep(path, found.entries);

  async function remove(folder: Folder, claim?: string): Promise<void> {
    const [current, ...extras] = await folder.filesOf(root, name);
    if (current === undefined) return;
    const file = join(path, current);
    if (claim) await checkFile(file, revision);
    await moveExtras(root, path, extras);
    await (claim ? move(file, join(claim, 'old')) : patiently(() => unlink(file)));
    await syncFolder(path);
  }

  // A claim takes space, and a plain delete has to work on a full disk.
  if (revision === undefined) await remove(found);
  else await withClaim(path, name, async (claim) => remove(await Folder.read(path), claim));

  // Folders that are now empty go too. The first that is not ends the loop.
  try {
    for (let at = path, depth = key.length - 2; depth > 0; at = dirname(at), depth--) await rmdir(at);
  } catch {}
}
