import { SaveError } from '../errors.ts';
import { isLasting, markLasting } from '../storage/retry.ts';
import { storageError } from '../storage/storage-errors.ts';
import type { SaveStorage } from '../storage/storage.ts';

const outages = new WeakSet<object>();

/** Whether the other side, and not this device's own storage, was unavailable. */
export function isOutage(error: SaveError): boolean {
  return outages.has(error);
}

/** Whether waiting will not end an outage, as when the player is signed out. */
export function isRefusal(error: SaveError): boolean {
  return isOutage(error) && isLasting(error);
}

/** An error for which `isRefusal` holds. */
export function refusal(message: string): SaveError {
  const error = markLasting(new SaveError('unavailable', message));
  outages.add(error);
  return error;
}

/** The other side, as a sync uses it. Once `signal` aborts, no call starts and none is waited for. */
export function remoteLink(remote: SaveStorage, signal: AbortSignal): SaveStorage {
  const waiting = new Set<(reason: unknown) => void>();
  signal.addEventListener('abort', () => waiting.forEach((reject) => reject(signal.reason)));

  async function call<T>(action: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    let abandon!: (reason: unknown) => void;
    try {
      return await new Promise<T>((resolve, reject) => {
        waiting.add((abandon = reject));
        action().then(resolve, reject);
      });
    } catch (thrown) {
      const error = storageError(thrown);
      if (error.code === 'unavailable') outages.add(error);
      throw error;
    } finally {
      waiting.delete(abandon);
    }
  }

  return {
    account: () => remote.account?.(),
    read: (key, length) => call(() => remote.read(key, length)),
    list: (prefix, length) => call(() => remote.list(prefix, length)),
    write: (key, bytes, options) => call(() => remote.write(key, bytes, options)),
    delete: (key, revision) => call(() => remote.delete(key, revision)),
  };
}
