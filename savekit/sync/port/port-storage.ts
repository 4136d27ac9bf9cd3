import { SaveError } from '../../errors.ts';
import { randomId } from '../../storage/random-id.ts';
import { ignore, storageError } from '../../storage/storage-errors.ts';
import type { SaveStorage, StoredSave } from '../../storage/storage.ts';
import { checkSeconds, timeLimited } from '../../storage/time.ts';
import { sentError } from '../sent-error.ts';
import { type Answer, type Call, listen, packed, type StoragePort, unpacked } from './messages.ts';

export interface PortStorageOptions {
  /** Sends bytes as base64, for a port that carries only JSON. */
  json?: boolean;
  /** Seconds without an answer until a call fails as `unavailable`. The default is 90, as Windows can hold a file for 60. */
  timeout?: number;
}

const saveOf = (sent: unknown): StoredSave => ({
  ...(sent as StoredSave),
  bytes: unpacked((sent as StoredSave).bytes),
});

const finite = (length: number): number | undefined => (length < Infinity ? length : undefined);

/** The storage that `servePort` serves at the other end of a port. */
export function portStorage(
  port: StoragePort,
  { json = false, timeout = 90 }: PortStorageOptions = {},
): SaveStorage {
  checkSeconds('timeout', timeout);
  const waiting = new Map<string, (answer: Omit<Answer, 'savekitAnswer'>) => void>();
  const closed = { code: 'unavailable', message: 'The port to the host has been closed.' };
  let isClosed = false;
  listen<Answer>(
    port,
    'savekitAnswer',
    (answer) => waiting.get(answer.savekitAnswer)?.(answer),
    () => {
      isClosed = true;
      for (const answer of waiting.values()) answer({ error: closed });
    },
  );

  /** It posts within the call, as a closing page may run no more. */
  async function call(request: Omit<Call, 'savekitCall' | 'isText'>): Promise<unknown> {
    if (isClosed) throw sentError(closed);
    const id = randomId();
    try {
      const answering = new Promise<Omit<Answer, 'savekitAnswer'>>((resolve) => {
        waiting.set(id, resolve);
        port.postMessage({ ...request, savekitCall: id, isText: json } satisfies Call);
      });
      const { result, error } = await timeLimited(answering, timeout, () => {
        throw new SaveError(
          'unavailable',
          `The host gave no answer in ${timeout} seconds. It must call servePort.`,
        );
      });
      if (error) throw sentError(error);
      return result;
    } catch (error) {
      throw storageError(error);
    } finally {
      waiting.delete(id);
    }
  }

  return {
    needsUrgentWrites: true,
    async read(key, length = Infinity) {
      const save = await call({ method: 'read', key, length: finite(length) });
      return save ? saveOf(save) : undefined;
    },
    list: async (key, length) =>
      ((await call({ method: 'list', key, length: finite(length) })) as unknown[]).map(saveOf),
    write: (key, bytes, { replaces, keepAs, extension }) =>
      call({
        method: 'write',
        key,
        bytes: packed(bytes, json),
        replaces,
        keepAs,
        extension,
      }) as Promise<string>,
    delete: (key, replaces) => call({ method: 'delete', key, replaces }).then(ignore),
  };
}
