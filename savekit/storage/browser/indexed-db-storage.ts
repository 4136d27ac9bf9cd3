import { childrenAmong, nameListers } from '../child-names.ts';
import { randomId } from '../random-id.ts';
import { hasCode } from '../storage-errors.ts';
import {
  checkRevision,
  HEAD_BYTES,
  type SaveStorage,
  type StorageKey,
  type StoredSave,
  type WriteOptions,
} from '../storage.ts';
import { Database, type HeadKey, type Work } from './database.ts';
import { LocalNotes } from './local-notes.ts';
import { requestPersistence } from './persistence.ts';

interface IndexedDbOptions {
  /** Whether the first write calls `requestPersistence`, at which Firefox prompts. The default is true. */
  persist?: boolean;
  /** Seconds without an answer until calls fail as `unavailable`. The default is 7, and large saves get more. */
  timeout?: number;
}

/** An array sorts after every string, so this comes after all that extends the prefix. */
const endOf = (prefix: StorageKey): IDBValidKey => [...prefix, []];

/** Keeps saves in the IndexedDB database of this name, which it opens on first use. */
export function indexedDbStorage(
  name: string,
  { persist = true, timeout = 7 }: IndexedDbOptions = {},
): SaveStorage {
  if (!(timeout > 0)) throw new RangeError(`timeout must be more than 0 seconds, not ${timeout}.`);
  const database = new Database(name, timeout);
  const notes = new LocalNotes(name);

  /** It never calls `commit`, after which Firefox and WebKit can land some requests without the others. */
  function replace(save: StoredSave, { replaces, keepAs }: WriteOptions): Promise<void> {
    const { key, bytes, size, revision } = save;
    return database.transact(
      'readwrite',
      async (heads, bodies) => {
        const head = { ...save, bytes: bytes.slice(0, HEAD_BYTES) };
        const old = await heads.index('key').get([...key]);
        // An attempt can land and still report a failure.
        if (old?.revision === revision) return;
        checkRevision(old?.revision, replaces);
        if (size > HEAD_BYTES) await bodies.put(bytes, revision);
        await Promise.all([
          old && heads.delete([[...key], old.revision]),
          old && (keepAs ? heads.put({ ...old, key: keepAs }) : bodies.delete(old.revision)),
          heads.put(head),
        ]);
      },
      size,
    );
  }

  /** A closing page gets no answers. So this is one request, which holds the whole save and replaces nothing. */
  async function addUrgently(save: StoredSave): Promise<void> {
    const add: Work<void> = async (heads) => {
      const adding = heads.add(save);
      heads.transaction.commit();
      await adding;
    };
    notes.write(save);
    await database.transact('urgent', add, save.size).finally(() => notes.delete(save.key));
  }

  const storage: SaveStorage = {
    channel: `savekit ${name}`,
    needsUrgentWrites: true,
    nextOrder: (least) => notes.nextOrder(least),

    read: async (key, length = Infinity) =>
      notes.read(key) ??
      database.transact('readonly', async (heads, bodies, job) => {
        const head = await heads.index('key').get([...key]);
        if (!head || head.bytes.length >= Math.min(length, head.size)) return head;
        job.size = head.size;
        return { ...head, bytes: (await bodies.get(head.revision)) ?? head.bytes };
      }),

    async list(prefix) {
      // The notes come first, as one goes once the database has its save.
      const noted = notes.list(prefix);
      const range = (): IDBKeyRange => IDBKeyRange.bound(prefix, endOf(prefix));
      const stored = await database.transact('readonly', (heads) => heads.index('key').getAll(range()));
      return [
        ...stored,
        ...noted.filter((note) => !stored.some(({ revision }) => revision === note.revision)),
      ];
    },

    async write(key, view, options) {
      if (persist) void requestPersistence();
      persist = false;
      // Storing a view would store the whole buffer behind it.
      const bytes = view.length < view.buffer.byteLength ? new Uint8Array(view) : view;
      const save = { key, bytes, size: bytes.length, revision: randomId() };
      await (options.isUrgent ? addUrgently(save) : replace(save, options));
      return save.revision;
    },

    async delete(key, revision) {
      const remove: Work<void> = async (heads, bodies) => {
        const found = (await heads.index('key').getKey([...key])) as HeadKey | undefined;
        if (!found) return;
        checkRevision(found[1], revision ?? found[1]);
        await Promise.all([heads.delete(found), bodies.delete(found[1])]);
      };
      notes.delete(key);
      await database.transact('readwrite', remove).catch((error: unknown) => {
        // In Firefox a delete needs room too, but the one that follows a refusal is exempt from the quota.
        if (hasCode(error, 'storage-full')) return database.transact('readwrite', remove);
        throw error;
      });
    },
  };
  nameListers.set(storage, async (prefix) => {
    const noted = notes.list(prefix).map(({ key }) => key);
    const found = await database.transact('readonly', (heads) =>
      heads.getAllKeys(IDBKeyRange.bound([prefix], [endOf(prefix)])),
    );
    return [...new Set(childrenAmong([...noted, ...(found as HeadKey[]).map(([key]) => key)], prefix))];
  });
  return storage;
}
