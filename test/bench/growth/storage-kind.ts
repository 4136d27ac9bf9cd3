import type { SaveStorage, StorageKey } from 'savekit';

/** What the shared cases need to know of a storage. */
export interface StorageKind {
  readonly name: string;
  /** The N for slots and players: ten times as many must be stored in a few seconds. */
  readonly many: number;
  /** It reads a folder to find one thing in it, so no call is free of its neighbours. */
  readonly readsFolders?: boolean;
  create(): SaveStorage;
  /** A faster way than a durable write for each key. */
  fill?(storage: SaveStorage, keys: StorageKey[], bytes: Uint8Array): void;
}

export async function fill(
  kind: StorageKind,
  storage: SaveStorage,
  keys: StorageKey[],
  bytes: Uint8Array,
): Promise<void> {
  if (kind.fill) kind.fill(storage, keys, bytes);
  else await Promise.all(keys.map((key) => storage.write(key, bytes, { extension: '.sav' })));
}
