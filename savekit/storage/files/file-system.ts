import type { BigIntStats } from 'node:fs';
import { type FileHandle, link, mkdir, open, realpath, stat } from 'node:fs/promises';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SaveError } from '../../errors.ts';
import { hasCode, ignore, storageError } from '../storage-errors.ts';

// Antivirus on Windows can hold a file for a minute. Elsewhere these errors are seldom passing ones.
const PATIENCE_MS = process.platform === 'win32' ? 60_000 : 2000;
const HELD = ['EPERM', 'EACCES', 'EBUSY'];
// A list must not wait for each file that its user may not read.
const HELD_AT_OPENING = process.platform === 'win32' ? HELD : ['EBUSY'];
// Node refuses to read more than 2 GiB in one call.
const MOST_PER_READ = 2 ** 30;

export function fileError(error: unknown): SaveError {
  if (hasCode(error, 'ENAMETOOLONG')) {
    return new SaveError('invalid-name', 'The path is too long for this system. Choose a shorter name.', {
      cause: error,
    });
  }
  // Node has no code for a full quota, only its number.
  const isOverQuota = (error as NodeJS.ErrnoException | undefined)?.errno === -constants.errno.EDQUOT;
  return storageError(error, isOverQuota || hasCode(error, 'ENOSPC', 'EFBIG'));
}

/** For `catch`: a missing file gives undefined, and every other failure stays one. */
export function ifMissing(error: unknown): undefined {
  if (!hasCode(error, 'ENOENT')) throw error;
}

/** Repeats a step while another program holds the file. */
export async function patiently<T>(step: () => Promise<T>, codes: string[] = HELD): Promise<T> {
  for (let waited = 0, pause = 5; ; waited += pause, pause = Math.min(pause * 2, 250)) {
    try {
      return await step();
    } catch (error) {
      if (waited >= PATIENCE_MS || !hasCode(error, ...codes)) throw error;
      await sleep(pause);
    }
  }
}

/** Starts again if a file or folder vanished on the way, which another process can cause at any time. */
export async function despiteRivals<T>(operation: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await operation();
    } catch (error) {
      if (attempt === 10 || !hasCode(error, 'ENOENT')) throw fileError(error);
    }
  }
}

export function withFile<T>(path: string, flags: string, use: (file: FileHandle) => Promise<T>): Promise<T> {
  return patiently(() => open(path, flags), HELD_AT_OPENING).then((file) => closeAfter(file, use));
}

export async function closeAfter<T>(file: FileHandle, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const result = await use(file).catch(async (error: unknown) => {
    await file.close().catch(ignore);
    throw error;
  });
  // A write error can surface as late as this.
  await file.close();
  return result;
}

/** Reads as many bytes as `lengthFor` asks, given the size. Bytes and facts are of the same file. */
export function readStart(
  path: string,
  lengthFor: (size: number) => number,
): Promise<{ bytes: Uint8Array; stats: BigIntStats }> {
  return withFile(path, 'r', async (file) => {
    const stats = await file.stat({ bigint: true });
    const size = Number(stats.size);
    const bytes = new Uint8Array(Math.min(size, lengthFor(size)));
    let filled = 0;
    while (filled < bytes.length) {
      const { bytesRead } = await file.read(bytes, filled, Math.min(bytes.length - filled, MOST_PER_READ));
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return { bytes: bytes.subarray(0, filled), stats };
  });
}

export function writeSynced(path: string, bytes: Uint8Array): Promise<void> {
  return withFile(path, 'wx', async (file) => {
    await file.writeFile(bytes);
    await file.sync();
  });
}

/** Makes the names in a folder durable. Windows and some network mounts have no way to. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  await withFile(path, 'r', (folder) => folder.sync()).catch((error: unknown) => {
    if (!hasCode(error, 'EINVAL', 'ENOTSUP')) throw error;
  });
}

/** Node's recursive `mkdir` reports a full or read-only disk as ENOENT, and refuses a drive's root on Windows. */
export async function makeFolder(path: string): Promise<void> {
  if (await stat(path).catch(ifMissing)) return;
  const parent = dirname(path);
  if (parent !== path) await makeFolder(parent);
  await mkdir(path).catch((error: unknown) => {
    if (!hasCode(error, 'EEXIST')) throw error;
  });
  await syncFolder(parent);
}

/** Gives a file a second name, or copies it where there are no hard links, as on exFAT. */
export async function duplicate(from: string, to: string): Promise<void> {
  try {
    await link(await realpath(from), to);
  } catch {
    // `copyFile` also sets the mode, which many such mounts refuse.
    await writeSynced(to, (await readStart(from, (size) => size)).bytes);
  }
}
