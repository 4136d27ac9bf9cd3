import { SaveError } from '../errors.ts';

/**
 * Two or more strings, none empty, of any characters. The first is an area such as `saves` or
 * `saves-backups`. Keys are compared exactly, and a key may be the start of another.
 */
export type StorageKey = readonly string[];

/** How much of a save is read for its header, at first: enough for one with a small thumbnail. */
export const HEAD_BYTES = 32_768;

/** How much a closing page is sure to store. As text, it takes about half of localStorage, and the rest is the game's. */
export const URGENT_BYTES = 2_000_000;

export interface StoredSave {
  readonly key: StorageKey;
  /** The start of the save, or all of it. */
  readonly bytes: Uint8Array;
  /** Of the whole save. */
  readonly size: number;
  /**
   * Differs whenever the bytes do. A whole read gives the one that the write gave. A read of only the start
   * may give another, which serves as well in `write` and `delete`.
   */
  readonly revision: string;
}

export interface Account {
  readonly server: string;
  /** Tells the players of that server apart. */
  readonly player: string;
}

export interface WriteOptions {
  /** The only revision that this write may replace. Without it, the write only creates. */
  readonly replaces?: string | undefined;
  /** An unused key that the replaced save moves to, as part of the write. */
  readonly keepAs?: StorageKey | undefined;
  /** With its dot, for a storage that names files. It is no part of the key. */
  readonly extension: string;
  /** The page may be closing, so no answer may come. The key is unused, and will not be written again. */
  readonly isUrgent?: boolean | undefined;
}

/**
 * Where saves live. A method that cannot do its job rejects, with `storage-full` or `unavailable`:
 * an outage never reads as "no save".
 */
export interface SaveStorage {
  /** Gives at least the first `length` bytes, by default all. Undefined means that there is no save. */
  read(key: StorageKey, length?: number): Promise<StoredSave | undefined>;
  /**
   * Every save whose key starts with or equals `prefix`, in any order. The caller wants the first
   * `length` bytes of each, and calls `read` where it got too few.
   */
  list(prefix: StorageKey, length: number): Promise<StoredSave[]>;
  /**
   * Stores all of the bytes or none, and resolves to the new revision once they are durable. Fails as
   * `conflict` if the key holds any revision but `replaces`. A key that holds nothing takes any write.
   */
  write(key: StorageKey, bytes: Uint8Array, options: WriteOptions): Promise<string>;
  /** Given a `revision`, fails as `conflict` if the key holds another. A missing key is no failure. */
  delete(key: StorageKey, revision?: string): Promise<void>;
  /** For a storage with leases: fails as `conflict` while a player session owns the key. */
  assertUnowned?(key: StorageKey): Promise<void>;
  /** A number of at least `least`, and above all that it gave before, also in earlier runs. It never fails. */
  nextOrder?(least: number): number | Promise<number>;
  /** For a storage with accounts: whose saves its last answer was about. */
  account?(): Account | undefined;
  /** For a storage that tabs share: the name of the `BroadcastChannel` on which they tell each other of changes. */
  readonly channel?: string | undefined;
  /** Whether a write from a closing page lands only if it `isUrgent`. */
  readonly needsUrgentWrites?: boolean | undefined;
}

export function startsWith(key: StorageKey, prefix: StorageKey): boolean {
  return prefix.every((segment, index) => key[index] === segment);
}

export function revisionConflict(): SaveError {
  return new SaveError(
    'conflict',
    'It holds a save that would be lost. Load that, or pass overwrite: true to replace it.',
  );
}

/** The revision rule of `write` and `delete`. */
export function checkRevision(found: string | undefined, expected: string | undefined): void {
  if (found !== undefined && found !== expected) throw revisionConflict();
}
