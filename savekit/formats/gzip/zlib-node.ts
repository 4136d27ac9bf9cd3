import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { describeError } from '../../../base/failures.ts';
import { SaveError } from '../../errors.ts';
import { bytesOf } from '../../snapshot/typed-arrays.ts';
import { join, runInSlices } from '../steps.ts';
import type { Limits } from '../../snapshot/limits.ts';
import { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { checkByteCount, corrupt } from '../../snapshot/verify.ts';
import { MAX_PEEK_SIZE } from '../wrapper.ts';

const chunkSize = 1 << 17;

function isTooLong(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
}

function explain(error: unknown, limits: Limits): unknown {
  if (isTooLong(error)) checkByteCount(limits.bytes + 1, limits);
  return error instanceof SaveError ? error : corrupt(`it cannot be decompressed (${describeError(error)}).`);
}

/** The work is done on Node's thread pool. */
async function drain(stream: Transform, bytes: Uint8Array, limits?: Limits): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  const budget = limits && new MemoryBudget();
  let size = 0;
  for await (const chunk of stream.end(bytes) as AsyncIterable<Uint8Array>) {
    if (limits) checkByteCount((size += chunk.length), limits);
    budget?.charge(0, chunk.length);
    chunks.push(chunk);
  }
  budget?.charge(0, size);
  return runInSlices(join(chunks));
}

export function gzip(bytes: Uint8Array): Uint8Array {
  return new Uint8Array(zlib.gzipSync(bytes));
}

export function gzipInBackground(bytes: Uint8Array): Promise<Uint8Array> {
  return drain(zlib.createGzip({ chunkSize }), bytes);
}

export function gunzip(bytes: Uint8Array, limits: Limits): Uint8Array {
  const budget = new MemoryBudget();
  // zlib holds its output twice, in chunks and joined.
  const room = Math.max(budget.roomForBuffers / 2, chunkSize);
  try {
    const maxOutputLength = Math.ceil(Math.min(limits.bytes, room, 2 ** 32));
    return bytesOf(zlib.gunzipSync(bytes, { maxOutputLength }));
  } catch (error) {
    if (!isTooLong(error) || room >= Math.min(limits.bytes, 2 ** 32)) throw explain(error, limits);
  }
  // This throws unless garbage was in the way.
  budget.charge(0, room * 3 + MAX_PEEK_SIZE);
  return gunzip(bytes, limits);
}

export function gunzipInBackground(bytes: Uint8Array, limits: Limits): Promise<Uint8Array> {
  return drain(zlib.createGunzip({ chunkSize }), bytes, limits).catch((error: unknown) => {
    throw explain(error, limits);
  });
}

/** What the first bytes of a stream hold, or nothing if they are damaged. */
export function gunzipStart(start: Uint8Array): Uint8Array {
  try {
    return bytesOf(
      zlib.gunzipSync(start, { finishFlush: zlib.constants.Z_SYNC_FLUSH, maxOutputLength: MAX_PEEK_SIZE }),
    );
  } catch (error) {
    // zlib keeps nothing of an output that is too long.
    return isTooLong(error) ? gunzipStart(start.subarray(0, start.length >> 1)) : new Uint8Array(0);
  }
}
