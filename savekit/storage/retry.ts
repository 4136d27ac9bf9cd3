import type { SaveError } from '../errors.ts';
import { hasCode, storageError } from './storage-errors.ts';
import { now } from './time.ts';

const FIRST_PAUSE = 0.02;
/** Each retry means that a rival's write has succeeded. */
export const MOST_CONFLICTS = 100;
const lasting = new WeakSet<SaveError>();

/** Marks a failure that waiting will not cure, such as a wrong password. */
export function markLasting(error: SaveError): SaveError {
  lasting.add(error);
  return error;
}

export function isLasting(error: SaveError): boolean {
  return lasting.has(error);
}

/** From half of that time to all of it, so that those who wait do not come back in step. */
export function scattered(seconds: number): number {
  return (seconds * (1 + Math.random())) / 2;
}

/** Waits twice as long after each try. */
export function backOff(tries: number, mostSeconds: number): Promise<void> {
  const seconds = scattered(Math.min(FIRST_PAUSE * 2 ** tries, mostSeconds));
  return new Promise((resolve) => setTimeout(resolve, seconds * 1000));
}

/** Repeats an attempt that fails as `unavailable`, for as long as `goesOn` says. */
export async function retrying<T>(
  attempt: () => Promise<T>,
  goesOn: (error: SaveError) => boolean,
): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await attempt();
    } catch (thrown) {
      const error = storageError(thrown);
      if (error.code !== 'unavailable' || lasting.has(error) || !goesOn(error)) throw error;
      await backOff(tries, 1);
    }
  }
}

/** Repeats an attempt that reads and then writes, for as long as a rival's write comes between the two. */
export async function despiteConflicts<T>(attempt: (isRetry: boolean) => Promise<T>): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await attempt(retries > 0);
    } catch (error) {
      if (!hasCode(error, 'conflict') || retries === MOST_CONFLICTS) throw error;
    }
  }
}

/** A `goesOn` that holds from now on for some seconds. */
export function during(seconds: number): () => boolean {
  const end = now() + seconds;
  return () => now() < end;
}
