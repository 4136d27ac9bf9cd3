import { setTimeout as sleep } from 'node:timers/promises';
import type { SaveError } from '../errors.ts';
import { storageError } from '../storage/storage-errors.ts';
import { now } from './time.ts';

const FIRST_PAUSE = 0.02;
const lasting = new WeakSet<SaveError>();

/** Marks a failure that waiting will not cure, such as a wrong password. */
export function markLasting(error: SaveError): SaveError {
  lasting.add(error);
  return error;
}

/** Waits twice as long after each try, at random within that, so that servers do not come back in step. */
export function backOff(tries: number, mostSeconds: number): Promise<void> {
  return sleep(Math.min(FIRST_PAUSE * 2 ** tries, mostSeconds) * (500 + Math.random() * 500));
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

/** A `goesOn` that holds from now on for some seconds. */
export function during(seconds: number): () => boolean {
  const end = now() + seconds;
  return () => now() < end;
}
