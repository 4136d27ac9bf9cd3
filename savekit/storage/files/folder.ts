import type { Stats } from 'node:fs';
import { mkdir, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from '../storage-errors.ts';
import type { StorageKey } from '../storage.ts';
import { decodeName, encodeName, parseFileName, unusedName } from './file-names.ts';
import { ifMissing, makeFolder, syncFolder } from './file-system.ts';
import { isSaveExtension } from './marks.ts';
import { shareReads } from './share-reads.ts';

/** What a folder holds, by the names that players see. Matching them here is the same on every system. */
export class Folder {
  readonly path: string;
  /** Every entry, as the system names it. */
  readonly entries: string[] = [];
  readonly folders = new Map<string, string>();
  /** Those that may be saves, going by their names. `filesOf` tells. */
  readonly files = new Map<string, string[]>();

  private constructor(path: string) {
    this.path = path;
  }

  /** A missing folder reads as an empty one. */
  static readonly read: (path: string) => Promise<Folder> = shareReads((path) => Folder.#read(path));

  static async #read(path: string): Promise<Folder> {
    const folder = new Folder(path);
    for (const entry of (await readdir(path, { withFileTypes: true }).catch(ifNoFolder)) ?? []) {
      folder.entries.push(entry.name);
      if (entry.name.startsWith('.')) continue;
      const target = entry.isSymbolicLink() ? await stat(join(path, entry.name)).catch(unreachable) : entry;
      const name = target?.isFile() ? parseFileName(entry.name)?.name : undefined;
      if (name) folder.files.set(name, [...(folder.files.get(name) ?? []), entry.name]);
      if (target?.isDirectory()) folder.folders.set(decodeName(entry.name), entry.name);
    }
    return folder;
  }

  /**
   * The files of one slot, the current one first. There are several only if a player put them there. A file
   * with another extension than a save's is the player's own, whatever it holds.
   */
  async filesOf(root: string, name: string): Promise<string[]> {
    const files: string[] = [];
    for (const file of this.files.get(name) ?? [])
      if (await isSaveExtension(root, parseFileName(file)!.extension)) files.push(file);
    if (files.length < 2) return files;
    const dated = await Promise.all(
      files.map(async (file) => ({ file, time: (await stat(join(this.path, file))).mtimeMs })),
    );
    return dated.sort((a, b) => b.time - a.time).map(({ file }) => file);
  }
}

/** The names of the saves directly below `prefix`. */
export async function saveNames(root: string, prefix: StorageKey): Promise<string[]> {
  const folder = await findFolder(root, prefix);
  const names: string[] = [];
  for (const name of folder?.files.keys() ?? []) if ((await folder!.filesOf(root, name))[0]) names.push(name);
  return names;
}

/** Where a mount gives no types, `readdir` asks for each entry's, and fails if that entry has just gone. */
function ifNoFolder(error: NodeJS.ErrnoException): undefined {
  if (error.syscall === 'lstat') throw error;
  return ifMissing(error);
}

/** A broken link is nothing. One that is out of reach may be a save or a folder, and fails when it is used. */
function unreachable(error: unknown): Pick<Stats, 'isFile' | 'isDirectory'> | undefined {
  return hasCode(error, 'ENOENT', 'ELOOP') ? undefined : { isFile: () => true, isDirectory: () => true };
}

/** Saves lie in the root itself. No slot's file starts with a dot, so the other areas do. */
export function areaPath(root: string, area: string): string {
  return area === 'saves' ? root : join(root, `.${encodeName(area)}`);
}

/** The folder for the keys under `prefix`, if there is one. */
export async function findFolder(root: string, [area, ...names]: StorageKey): Promise<Folder | undefined> {
  let folder = await Folder.read(areaPath(root, area!));
  for (const name of names) {
    const entry = folder.folders.get(name);
    if (entry === undefined) return undefined;
    folder = await Folder.read(join(folder.path, entry));
  }
  return folder;
}

/** The path of the folder for the keys under `prefix`, which it creates as needed. */
export async function ensureFolder(root: string, [area, ...names]: StorageKey): Promise<string> {
  let path = areaPath(root, area!);
  await makeFolder(path);
  for (const name of names) path = join(path, await ensureChild(path, name));
  return path;
}

async function ensureChild(path: string, name: string, retries = 3): Promise<string> {
  const { folders, entries } = await Folder.read(path);
  const found = folders.get(name);
  if (found !== undefined) return found;
  const entry = unusedName(name, '', entries);
  try {
    await mkdir(join(path, entry));
  } catch (error) {
    // A rival was faster, perhaps with a name that differs in case: look again.
    if (retries > 0 && hasCode(error, 'EEXIST')) return ensureChild(path, name, retries - 1);
    throw error;
  }
  await syncFolder(path);
  return entry;
}
