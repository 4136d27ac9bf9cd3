import { nextTask } from '#platform';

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

/** Joins chunks of bytes, pausing between them. */
export function* join(chunks: readonly Uint8Array[]): Steps<Uint8Array> {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    for (const piece of piecesOf(chunk)) {
      bytes.set(piece, at);
      at += piece.length;
      yield;
    }
  }
  return bytes;
}

/** Views of `bytes`, each small enough for one step. */
export function* piecesOf(bytes: Uint8Array, size = 1 << 18): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}
