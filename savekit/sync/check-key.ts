import { SaveError } from '../errors.ts';
import { isSegment } from '../slots/slot-name.ts';
import type { StorageKey } from '../storage/storage.ts';

/** The 16 of a slot's name, with an area before them and a backup's id behind. */
const MOST_SEGMENTS = 18;

/** For a key that has come from another program. A prefix passes 1 for `fewest`. */
export function checkKey(key: unknown, fewest = 2): StorageKey {
  const hasLength = Array.isArray(key) && key.length >= fewest && key.length <= MOST_SEGMENTS;
  if (hasLength && Array.from(key).every(isSegment)) return key as StorageKey;
  throw new SaveError(
    'invalid-name',
    `A key is ${fewest} to ${MOST_SEGMENTS} strings, each of 1 to 255 whole characters.`,
  );
}
