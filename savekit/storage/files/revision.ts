import { createHash } from 'node:crypto';
import { nextTask } from '../../platform/node.ts';
import { revisionConflict } from '../storage.ts';
import { readStart } from './file-system.ts';

// A revision is a file's size and a hash of its bytes, so an editor counts as a writer, and a tool that only
// changes the date does not. Who reads only the start, as a list does, gets a hash of that start, in which
// every save differs from the last. The date then stands in for the rest.
const START_BYTES = 4096;
// Hashing this much takes less than a millisecond from a frame.
const PIECE_BYTES = 1 << 20;

export async function revisionOf(bytes: Uint8Array, size = bytes.length, date = 0n): Promise<string> {
  const hashed = bytes.length < size ? bytes.subarray(0, START_BYTES) : bytes;
  const hash = createHash('sha256');
  for (let at = 0; at < hashed.length; at += PIECE_BYTES) {
    if (at > 0) await nextTask();
    hash.update(hashed.subarray(at, at + PIECE_BYTES));
  }
  const revision = `${hashed.length}.${hash.digest('base64url').slice(0, 16)}`;
  return hashed === bytes ? revision : `${revision}.${size}.${date}`;
}

/** Reads at least the first `length` bytes of a file. */
export async function readWithRevision(
  path: string,
  length: number,
): Promise<{ bytes: Uint8Array; size: number; revision: string }> {
  const { bytes, stats } = await readStart(path, () => Math.max(length, START_BYTES));
  const size = Number(stats.size);
  return { bytes, size, revision: await revisionOf(bytes, size, stats.mtimeNs) };
}

/** The revision rule of `write` and `delete`, for a file that exists. */
export async function checkFile(path: string, expected: string | undefined): Promise<void> {
  const hashed = Number.parseInt(expected ?? '');
  if (!(hashed >= 0) || (await readWithRevision(path, hashed)).revision !== expected)
    throw revisionConflict();
}
