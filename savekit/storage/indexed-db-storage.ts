import { type IDBPDatabase, type IDBPObjectStore, openDB, unwrap } from 'idb';
import { childrenAmong, nameListers } from './child-names.ts';
import { requestPersistence } from './persistence.ts';
import { ignore, storageError } from './storage-errors.ts';
import {
  checkRevision,
  HEAD_BYTES,
  revisionConflict,
  type SaveStorage,
  type StorageKey,
  type StoredSave,
} from './storage.ts';

interface IndexedDbOptions {
  /** Whether the first write calls `requestPersistence`, at which Firefox prompts. The default is true. */
  persist?: boolean;
}

// A head holds the first bytes of a save. A longer save also has a body, under its revision, so that
// neither a list nor a move to the backups touches more than the head.
interface Schema {
  heads: { key: [key: string[], revision: string]; value: StoredSave; indexes: { key: string[] } };
  bodies: { key: string; value: Uint8Array };
}
type Store<Name extends keyof Schema> = IDBPObjectStore<Schema, (keyof Schema)[], Name, 'readwrite'>;
type Work<T> = (heads: Store<'heads'>, bodies: Store<'bodies'>) => Promise<T>;

/** An array sorts after every string, so this comes after all that extends the prefix. */
const endOf = (prefix: StorageKey): IDBValidKey => [...prefix, []];

/** Keeps saves in the IndexedDB database of this name, which it opens on first use. */
export function indexedDbStorage(name: string, { persist = true }: IndexedDbOptions = {}): SaveStorage {
  let connection: Promise<IDBPDatabase<Schema>> | undefined;

  function disconnect(): void {
    connection?.then((database) => database.close(), ignore);
    connection = undefined;
  }

  async function transact<T>(mode: IDBTransactionMode, work: Work<T>, retries = 2): Promise<T> {
    try {
      const database = await (connection ??= openDB<Schema>(name, 1, {
        upgrade(created) {
          created.createObjectStore('heads', { keyPath: ['key', 'revision'] }).createIndex('key', 'key', {
            unique: true,
          });
          created.createObjectStore('bodies');
        },
        blocking: disconnect,
      }));
      const transaction = database.transaction(['heads', 'bodies'], mode as 'readwrite', {
        durability: 'strict',
      });
      // Both at once: when a commit exceeds the quota, Chromium may never answer the requests in it.
      const outcome = Promise.all([
        work(transaction.objectStore('heads'), transaction.objectStore('bodies')),
        transaction.done,
      ]);
      outcome.catch(ignore);
      // Both can reject as a mere `AbortError`. The transaction has the cause only once it has ended.
      await new Promise((resolve) => (transaction.oncomplete = transaction.onabort = resolve));
      if (transaction.error) throw transaction.error;
      return (await outcome)[0];
    } catch (error) {
      const kind = (error as Error | null)?.name;
      if (kind === 'ConstraintError') throw revisionConflict();
      if (kind === 'QuotaExceededError' || kind === 'SaveError') throw storageError(error, true);
      // Browsers drop the connections of pages in the background.
      disconnect();
      if (retries === 0) throw storageError(error);
      return transact(mode, work, retries - 1);
    }
  }

  const storage: SaveStorage = {
    read: (key, length = Infinity) =>
      transact('readonly', async (heads, bodies) => {
        const head = await heads.index('key').get([...key]);
        const isShort = head && head.bytes.length < Math.min(length, head.size);
        const body = isShort && (await bodies.get(head.revision));
        return body ? { ...head, bytes: body } : head;
      }),

    list: (prefix) =>
      transact('readonly', (heads) => heads.index('key').getAll(IDBKeyRange.bound(prefix, endOf(prefix)))),

    async write(key, bytes, { replaces = '', keepAs }) {
      if (persist) void requestPersistence();
      persist = false;
      const revision = crypto.getRandomValues(new Uint32Array(3)).join('-');
      const size = bytes.length;
      await transact('readwrite', async (heads, bodies) => {
        const old = keepAs && (await heads.get([[...key], replaces]));
        // A closing page gets no answers, so the revision check needs none: if the key holds another
        // revision, the delete misses it and the put breaks the unique index, which undoes everything.
        const [rawHeads, rawBodies] = [unwrap(heads), unwrap(bodies)];
        let put;
        try {
          rawHeads.delete([[...key], replaces]);
          if (old) rawHeads.put({ ...old, key: keepAs });
          if (!keepAs) rawBodies.delete(replaces);
          // Storing a view would store the whole buffer behind it.
          const body = size < bytes.buffer.byteLength ? new Uint8Array(bytes) : bytes;
          if (size > HEAD_BYTES) rawBodies.put(body, revision);
          put = heads.put({ key, revision, size, bytes: bytes.slice(0, HEAD_BYTES) });
        } catch (error) {
          // Copying a large save can run out of memory, and the requests so far would commit.
          rawHeads.transaction.abort();
          throw error;
        }
        rawHeads.transaction.commit();
        await put;
      });
      return revision;
    },

    delete: (key, revision) =>
      transact('readwrite', async (heads, bodies) => {
        const found = (await heads.index('key').getKey([...key])) as Schema['heads']['key'] | undefined;
        if (!found) return;
        checkRevision(found[1], revision ?? found[1]);
        await Promise.all([heads.delete(found), bodies.delete(found[1])]);
      }),
  };
  nameListers.set(storage, (prefix) =>
    transact('readonly', async (heads) => {
      const found = await heads.getAllKeys(IDBKeyRange.bound([prefix], [endOf(prefix)]));
      const keys = (found as Schema['heads']['key'][]).map(([key]) => key);
      return childrenAmong(keys, prefix);
    }),
  );
  return storage;
}
