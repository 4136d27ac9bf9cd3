import { gzip as pakoGzip, Inflate, Z_SYNC_FLUSH } from 'pako';
import { nextTask } from '#platform';
import { join, piecesOf, runAtOnce, runInSlices, type Steps } from '../steps.ts';
import type { Limits } from '../../snapshot/limits.ts';
import { checkByteCount, corrupt } from '../../snapshot/verify.ts';
import { MAX_PEEK_SIZE } from '../wrapper.ts';

const PIECE_SIZE = 1 << 14;

export function gzip(bytes: Uint8Array): Uint8Array {
  return pakoGzip(bytes);
}

/** The browser's own zlib is faster than pako. It works on the main thread too, so it is fed in slices. */
export async function gzipInBackground(bytes: Uint8Array): Promise<Uint8Array> {
  const { readable, writable } = new CompressionStream('gzip');
  const result = new Response(readable).arrayBuffer();
  const writer = writable.getWriter();
  for (const piece of piecesOf(bytes, PIECE_SIZE * 2)) {
    await nextTask();
    await writer.write(piece as Uint8Array<ArrayBuffer>);
  }
  await writer.close();
  return new Uint8Array(await result);
}

/** Without `limits`, the bytes are only a start. */
function* inflate(bytes: Uint8Array, limits?: Limits): Steps<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  let inflator: Inflate | undefined;
  for (const piece of piecesOf(bytes, PIECE_SIZE)) {
    // pako goes on to a further member only within a piece. Zeros after the last one are padding.
    if (!inflator || (inflator.ended && piece[0])) inflator = new Inflate();
    inflator.onData = (chunk) => {
      size += chunk.length;
      if (limits) checkByteCount(size, limits);
      chunks.push(chunk);
    };
    inflator.push(piece, limits ? false : Z_SYNC_FLUSH);
    if (inflator.err) throw corrupt(`it cannot be decompressed (${inflator.msg}).`);
    if (!limits && size > MAX_PEEK_SIZE) break;
    yield;
  }
  if (limits && !inflator?.ended) throw corrupt('it is cut short.');
  return yield* join(chunks);
}

export function gunzip(bytes: Uint8Array, limits: Limits): Uint8Array {
  return runAtOnce(inflate(bytes, limits));
}

export function gunzipInBackground(bytes: Uint8Array, limits: Limits): Promise<Uint8Array> {
  return runInSlices(inflate(bytes, limits));
}

/** What the first bytes of a stream hold, or nothing if they are damaged. */
export function gunzipStart(start: Uint8Array): Uint8Array {
  try {
    return runAtOnce(inflate(start));
  } catch {
    return new Uint8Array(0);
  }
}
