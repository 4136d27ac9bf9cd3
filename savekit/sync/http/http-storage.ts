import { fromBase64 } from '#platform';
import { SaveError } from '../../errors.ts';
import { retrying } from '../../storage/retry.ts';
import { hasCode, ignore } from '../../storage/storage-errors.ts';
import { type SaveStorage, startsWith, type StoredSave } from '../../storage/storage.ts';
import { checkKey } from '../check-key.ts';
import { type Answer, Connection, type HttpStorageOptions } from './connection.ts';
import { encodeKey, HEADERS, type Listed } from './protocol.ts';

export type { HttpStorageOptions };

/** For a dropped connection. A longer outage is for the caller to sit out. */
const MOST_TRIES = 3;

function garbled(cause?: unknown): SaveError {
  return new SaveError('unavailable', "The server's answer was cut short or changed on its way. Try again.", {
    cause,
  });
}

function revisionIn({ headers }: Answer): string {
  const revision = headers.get(HEADERS.revision);
  if (!revision) throw garbled();
  return decodeURIComponent(revision);
}

function persistently<T>(attempt: (isRetry: boolean) => Promise<T>): Promise<T> {
  let tries = 0;
  return retrying(
    () => attempt(tries++ > 0),
    (error) => tries < MOST_TRIES && !Connection.needsTime(error),
  );
}

const lengthQuery = (length: number): string => (length < Infinity ? `&length=${Math.ceil(length)}` : '');

const replacing = (revision: string | undefined): Record<string, string> =>
  revision === undefined ? {} : { [HEADERS.replaces]: encodeURIComponent(revision) };

/** A player's saves on a server that runs `serveStorage`. */
export function httpStorage(url: string | URL, options: HttpStorageOptions = {}): SaveStorage {
  const connection = new Connection(url, options);

  const storage: SaveStorage = {
    account: () => connection.account,

    read: (key, length = Infinity) =>
      persistently(async () => {
        const answer = await connection
          .send('GET', `key=${encodeKey(key)}${lengthQuery(length)}`)
          .catch(ifNoSave);
        if (!answer) return undefined;
        const { bytes } = answer;
        const size = Number(answer.headers.get(HEADERS.size) ?? NaN);
        if (bytes.length !== Math.min(Math.ceil(length), size)) throw garbled();
        return { key, bytes, size, revision: revisionIn(answer) };
      }),

    list: (prefix, length) =>
      persistently(async () => {
        const { bytes } = await connection.send('GET', `prefix=${encodeKey(prefix)}${lengthQuery(length)}`);
        const saveOf = ({ key, size, revision, start }: Listed): StoredSave => {
          if (!startsWith(checkKey(key), prefix) || !(size >= 0) || typeof revision !== 'string')
            throw garbled();
          return { key, size, revision, bytes: fromBase64(start) };
        };
        try {
          return (JSON.parse(new TextDecoder().decode(bytes)) as Listed[]).map(saveOf);
        } catch (cause) {
          throw garbled(cause);
        }
      }),

    write: (key, bytes, { replaces, keepAs }) =>
      persistently(async (isRetry) => {
        const headers = { ...replacing(replaces), ...(keepAs && { [HEADERS.keepAs]: encodeKey(keepAs) }) };
        try {
          return revisionIn(await connection.send('PUT', `key=${encodeKey(key)}`, headers, bytes));
        } catch (error) {
          // The rival may be this very write, whose answer was lost.
          const stored = isRetry && hasCode(error, 'conflict') && (await storage.read(key));
          if (stored && stored.size === bytes.length && stored.bytes.every((byte, at) => byte === bytes[at]))
            return stored.revision;
          throw error;
        }
      }),

    delete: (key, revision) =>
      persistently(() => connection.send('DELETE', `key=${encodeKey(key)}`, replacing(revision))).then(
        ignore,
      ),
  };
  return storage;
}

function ifNoSave(error: unknown): undefined {
  if (!hasCode(error, 'not-found')) throw error;
}
