import type { SaveStorage, StorageKey } from './storage.ts';

/**
 * A storage's faster way to `childNames`, which looks at no save. It goes by the object and is no method,
 * so that a wrapper which changes keys cannot inherit it.
 */
export const nameListers: WeakMap<SaveStorage, (prefix: StorageKey) => Promise<string[]>> = new WeakMap();

/** The last segments of those keys that are one longer than a prefix of theirs. */
export function childrenAmong(keys: readonly StorageKey[], prefix: StorageKey): string[] {
  return keys.filter(({ length }) => length === prefix.length + 1).map((key) => key.at(-1)!);
}

/** The names of the saves directly below `prefix`, in any order. */
export async function childNames(storage: SaveStorage, prefix: StorageKey): Promise<string[]> {
  const lister = nameListers.get(storage);
  if (lister) return lister(prefix);
  const keys = (await storage.list(prefix, 0)).map(({ key }) => key);
  return childrenAmong(keys, prefix);
}
