import { nameListers } from './child-names.ts';
import { checkRevision, type SaveStorage, type StorageKey, type StoredSave } from './storage.ts';

/** Keys form a tree, so that a list costs only what it gives. */
interface Place {
  save?: StoredSave | undefined;
  readonly below: Map<string, Place>;
}

/** Keeps saves for as long as the result lives. Managers that share it see each other's saves. */
export function memoryStorage(): SaveStorage {
  const root: Place = { below: new Map() };
  let writes = 0;
  const find = (key: StorageKey): Place | undefined =>
    key.reduce<Place | undefined>((place, segment) => place?.below.get(segment), root);
  const copy = (save: StoredSave, length?: number): StoredSave => ({
    ...save,
    key: [...save.key],
    bytes: save.bytes.slice(0, length),
  });

  function store(save: StoredSave): void {
    let place = root;
    for (const segment of save.key) {
      if (!place.below.has(segment)) place.below.set(segment, { below: new Map() });
      place = place.below.get(segment)!;
    }
    place.save = save;
  }

  const storage: SaveStorage = {
    async read(key, length) {
      const save = find(key)?.save;
      return save && copy(save, length);
    },
    async list(prefix, length) {
      const places = [find(prefix) ?? []].flat();
      for (const { below } of places) for (const place of below.values()) places.push(place);
      return places.flatMap(({ save }) => (save ? copy(save, length) : []));
    },
    async write(key, bytes, { replaces, keepAs }) {
      const old = find(key)?.save;
      checkRevision(old?.revision, replaces);
      const revision = String(++writes);
      store({ key: [...key], bytes: new Uint8Array(bytes), size: bytes.length, revision });
      if (old && keepAs) store({ ...old, key: [...keepAs] });
      return revision;
    },
    async delete(key, revision) {
      let place = find(key);
      if (!place) return;
      if (revision !== undefined) checkRevision(place.save?.revision, revision);
      place.save = undefined;
      for (let depth = key.length - 1; depth >= 0 && !place.save && place.below.size === 0; depth--) {
        place = find(key.slice(0, depth))!;
        place.below.delete(key[depth]!);
      }
    },
  };
  nameListers.set(storage, async (prefix) => {
    const names: string[] = [];
    find(prefix)?.below.forEach(({ save }, name) => save && names.push(name));
    return names;
  });
  return storage;
}
