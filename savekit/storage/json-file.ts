import type { SaveStorage, StorageKey, StoredSave } from './storage.ts';

/** The keys of one of savekit's own small files. A file that is missing or damaged has none. */
export function jsonIn(file: StoredSave | undefined): Record<string, unknown> {
  try {
    return { ...JSON.parse(new TextDecoder().decode(file?.bytes)) };
  } catch {
    return {};
  }
}

/** Resolves to the new revision. */
export function writeJson(
  storage: SaveStorage,
  key: StorageKey,
  value: object,
  replaces: string | undefined,
): Promise<string> {
  return storage.write(key, new TextEncoder().encode(JSON.stringify(value)), {
    extension: '.json',
    replaces,
  });
}
