import { createReadStream, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { SaveError } from '../errors.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { fileError } from '../storage/files/file-system.ts';
import { readSaveFile, writeSaveFile } from '../storage/files/save-file.ts';
import { ignore } from '../storage/storage-errors.ts';

/** `/dev/stdin` cannot be opened by its name when it is a socket, as under another Node program. */
const STANDARD_INPUT = ['-', '/dev/stdin'];

/** Undefined for a path that cannot be reached. The read or write that follows says why. */
async function statsOf(path: string): Promise<Stats | undefined> {
  return stat(path).catch(ignore);
}

/** A pipe has no size, so it is counted as it comes. */
async function readStream(
  stream: AsyncIterable<Uint8Array>,
  checkSize: (size: number) => void,
): Promise<Uint8Array> {
  const budget = new MemoryBudget();
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      checkSize((size += chunk.length));
      budget.charge(0, chunk.length);
      chunks.push(chunk);
    }
  } catch (error) {
    throw fileError(error);
  }
  budget.charge(0, size);
  return Buffer.concat(chunks);
}

/** Reads what the command line names: a file, a pipe, or `-` for the standard input. */
export async function readNamedFile(path: string, checkSize: (size: number) => void): Promise<Uint8Array> {
  if (STANDARD_INPUT.includes(path)) return readStream(process.stdin, checkSize);
  const stats = await statsOf(path);
  if (stats?.isDirectory())
    throw new SaveError('not-found', 'This is a folder. Name a file in it; savekit list shows its saves.');
  return stats && !stats.isFile()
    ? readStream(createReadStream(path), checkSize)
    : readSaveFile(path, checkSize);
}

/** A write takes the place of what has the name, which must not happen to a pipe or a device. */
export async function checkOutput(path: string): Promise<void> {
  const stats = await statsOf(path);
  if (path !== '-' && (!stats || stats.isFile())) return;
  const what = stats?.isDirectory() ? 'a folder' : 'a pipe or a device';
  throw new SaveError('invalid-name', `This is ${what}. Name a file to write.`);
}

export async function writeNamedFile(path: string, bytes: Uint8Array): Promise<void> {
  await checkOutput(path);
  await writeSaveFile(path, bytes);
}
