import { checkRevision, type SaveStorage, type StorageKey, type StoredSave } from './storage.ts';

/** Keeps saves for as long as the result lives. Managers that share it see each other's saves. */
export function memoryStorage(): SaveStorage {
  const saves = new Map<string, StoredSave>();
  let writes = 0;
  const idOf = (key: StorageKey): string => JSON.stringify(key);
  const copy = (save: StoredSave, length?: number): StoredSave => ({
    ...save,
    key: [...save.key],
    bytes: save.bytes.slice(0, length),
  });

  return {
    async read(key, length) {
      const save = saves.get(idOf(key));
      return save && copy(save, length);
    },
    async list(prefix, length) {
      return [...saves.values()]
        .filter(({ key }) => prefix.every((segment, index) => key[index] === segment))
        .map((save) => copy(save, length));
    },
    async write(key, bytes, { replaces, keepAs }) {
      const old = saves.get(idOf(key));
      checkRevision(old?.revision, replaces);
      const revision = String(++writes);
      saves.set(idOf(key), { key: [...key], bytes: new Uint8Array(bytes), size: bytes.length, revision });
      if (old && keepAs) saves.set(idOf(keepAs), { ...old, key: [...keepAs] });
      return revision;
    },
    async delete(key, revision) {
      if (revision !== undefined) checkRevision(saves.get(idOf(key))?.revision, revision);
      saves.delete(idOf(key));
    },
  };
}
