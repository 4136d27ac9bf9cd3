import { SaveError } from '../../errors.ts';
import type { StorageKey } from '../../storage/storage.ts';

// What both ends agree on. docs/sync-server.md describes it.

export const VERSION = '1';

/** Revisions and keys in them are percent-encoded. */
export const HEADERS = {
  /** On every answer, so that a proxy's or a wrong address's 404 never reads as "no save". */
  version: 'savekit-protocol',
  /** On every answer too, as a browser that is still sending does not hear a refusal. */
  mostBytes: 'savekit-most-bytes',
  /** On every answer to a known player: a fingerprint of their id. */
  player: 'savekit-player',
  revision: 'savekit-revision',
  size: 'savekit-size',
  replaces: 'savekit-replaces',
  keepAs: 'savekit-keep-as',
} as const;

/** Of a key as JSON. Encoded, two of them fit the 8 kB that proxies allow. */
const MOST_KEY_BYTES = 1200;

export function checkKeyLength(json: string): string {
  if (json.length * 3 <= MOST_KEY_BYTES || new TextEncoder().encode(json).length <= MOST_KEY_BYTES)
    return json;
  throw new SaveError(
    'invalid-name',
    `A server takes names of up to ${MOST_KEY_BYTES} bytes. Choose a shorter one.`,
  );
}

export function encodeKey(key: StorageKey): string {
  return encodeURIComponent(checkKeyLength(JSON.stringify(key)));
}

export function tooLarge(mostBytes: number): SaveError {
  return new SaveError(
    'too-large',
    `The server takes saves of up to ${mostBytes} bytes. Use gzip, or split it.`,
  );
}

/** An entry of a list. */
export interface Listed {
  readonly key: StorageKey;
  readonly size: number;
  readonly revision: string;
  /** The first bytes, as base64. */
  readonly start: string;
}
