import { ignore } from '../../storage/storage-errors.ts';
import { now } from '../../storage/time.ts';

/** Bytes a second. It is about half of a poor mobile connection. */
export const LEAST_RATE = 8000;

export class TooSlow extends Error {
  constructor(seconds: number) {
    super(`The body fell ${seconds} seconds behind ${LEAST_RATE} bytes a second.`);
  }
}

/** Reads a body that neither stalls for `seconds` nor trickles. `onBytes` can refuse it by throwing. */
export async function readBody(
  body: ReadableStream<Uint8Array> | null,
  seconds: number,
  onBytes?: (total: number) => void,
): Promise<Uint8Array> {
  if (!body) return new Uint8Array();
  const reader = body.getReader();
  const chunks: Uint8Array[] = [];
  let total = 0;
  let deadline = now() + seconds;
  let isLate = false;
  const watch = (): void => {
    isLate = now() >= deadline;
    if (isLate) reader.cancel().catch(ignore);
    else timer = setTimeout(watch, (deadline - now()) * 1000);
  };
  let timer = setTimeout(watch, seconds * 1000);
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      chunks.push(next.value);
      total += next.value.length;
      onBytes?.(total);
      deadline = Math.min(deadline + next.value.length / LEAST_RATE, now() + seconds);
    }
  } catch (error) {
    reader.cancel().catch(ignore);
    throw error;
  } finally {
    clearTimeout(timer);
  }
  if (isLate) throw new TooSlow(seconds);
  const bytes = new Uint8Array(total);
  chunks.reduce((at, chunk) => (bytes.set(chunk, at), at + chunk.length), 0);
  return bytes;
}
