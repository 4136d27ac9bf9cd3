import { SaveError } from '../errors.ts';
import type { StorageKey } from '../storage/storage.ts';

/** A slot's 16, with an area before them and a backup's id behind. */
const MOST_SEGMENTS = 18;
// Half of a surrogate pair has no form in a file name or a database.
const SEGMENT = /^\P{Cs}{1,255}$/u;

/** For a key that has come from another program. A prefix passes 1 for `fewest`. */
export function checkKey(key: unknown, fewest = 2): StorageKey {
  const isSegment = (segment: unknown): boolean => typeof segment === 'string' && SEGMENT.test(segment);
  const hasLength = Array.isArray(key) && key.length >= fewest && key.length <= MOST_SEGMENTS;
  if (hasLength && Array.from(key).every(isSegment)) return key as StorageKey;
  throw new SaveError(
    'invalid-name',
    `A key is ${fewest} to ${MOST_SEGMENTS} strings, each of 1 to 255 whole characters.`,
  );
}
