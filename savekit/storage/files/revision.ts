import { createHash, type Hash } from 'node:crypto';
import { nextTask } from '../../platform/node.ts';
import { revisionConflict } from '../storage.ts';
import { readStart, withFile } from './file-system.ts';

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
  return revisionFrom(hash, hashed.length, size, date);
}

function revisionFrom(hash: Hash, length: number, size: number, date: bigint): string {
  const revision = `${length}.${hash.digest('base64url').slice(0, 16)}`;
  return length < size ? `${revision}.${size}.${date}` : revision;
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

/** The same revision without the bytes. A buffer for all of a large save would make V8 collect its whole heap. */
function readRevision(path: string, length: number): Promise<string> {
  return withFile(path, 'r', async (file) => {
    const stats = await file.stat({ bigint: true });
    const size = Number(stats.size);
    const end = size > Math.max(length, START_BYTES) ? START_BYTES : size;
    const piece = new Uint8Array(Math.min(end, PIECE_BYTES));
    const hash = createHash('sha256');
    let at = 0;
    for (let count = 1; at < end && count > 0; at += count) {
      count = (await file.read(piece, 0, Math.min(piece.length, end - at))).bytesRead;
      hash.update(piece.subarray(0, count));
    }
    return revisionFrom(hash, at, size, stats.mtimeNs);
  });
}

/** The revision rule of `write` and `delete`, for a file that exists. */
export async function checkFile(path: string, expected: string | undefined): Promise<void> {
  const hashed = Number.parseInt(expected ?? '');
  if (!(hashed >= 0) || (await readRevision(path, hashed)) !== expected) throw revisionConflict();
}
