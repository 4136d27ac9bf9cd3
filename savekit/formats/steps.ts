import { crc32, nextTask } from '#platform';

/** Work that can pause. It yields how far it is, from 0 to 1, where it knows. */
export type Steps<T> = Generator<number | undefined, T, void>;

/** The most that one slice of background work should take from a frame. */
const SLICE_MILLISECONDS = 2;

export function runAtOnce<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Runs the steps in short slices. The first waits its turn too, as it follows a capture. */
export async function runInSlices<T>(steps: Steps<T>, onProgress?: (fraction: number) => void): Promise<T> {
  for (let progress = 0; ;) {
    await nextTask();
    const end = performance.now() + SLICE_MILLISECONDS;
    do {
      const step = steps.next();
      if (step.done) return step.value;
      progress = Math.max(progress, step.value ?? 0);
    } while (performance.now() < end);
    onProgress?.(progress);
  }
}

/** The same steps, as a part of a larger job. */
export function* scaled<T>(steps: Steps<T>, scale: (fraction: number) => number): Steps<T> {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    yield step.value === undefined ? undefined : scale(step.value);
  }
}

const BYTES_PER_STEP = 1 << 18;

/** Visits all the bytes of the chunks, in pieces, and pauses after a step's worth. */
function* eachPiece(chunks: readonly Uint8Array[], visit: (piece: Uint8Array) => void): Steps<void> {
  let size = 0;
  for (const chunk of chunks) {
    for (const piece of chunk.length > BYTES_PER_STEP ? piecesOf(chunk, BYTES_PER_STEP) : [chunk]) {
      if (piece.length > 0) visit(piece);
      if ((size += piece.length) < BYTES_PER_STEP) continue;
      size = 0;
      yield;
    }
  }
}

export function* join(chunks: readonly Uint8Array[]): Steps<Uint8Array> {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  yield* eachPiece(chunks, (piece) => {
    bytes.set(piece, at);
    at += piece.length;
  });
  return bytes;
}

/** Their CRC-32. */
export function* checksumOf(chunks: readonly Uint8Array[]): Steps<number> {
  let checksum = 0;
  yield* eachPiece(chunks, (piece) => (checksum = crc32(piece, checksum)));
  return checksum;
}

export function* piecesOf(bytes: Uint8Array, size: number): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}
