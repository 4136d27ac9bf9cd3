import { childNames } from '../storage/child-names.ts';
import { ownerChecks } from '../storage/owners.ts';
import { ignore } from '../storage/storage-errors.ts';
import type { SaveStorage, StorageKey, StoredSave } from '../storage/storage.ts';
import type { Segments } from './slot-name.ts';

/** What a write knows of the save that it replaces. */
export interface Replaced {
  readonly revision: string;
  readonly isGood: boolean;
}

/**
 * Its id is a serial number and a label: `7-keep-3` or `8-unreadable`. The label carries an autosave's
 * `keep`, so that a plain save to that slot, in any process, keeps as many.
 */
interface Backup {
  readonly id: string;
  readonly serial: number;
  /** 0 for a save that was set aside. */
  readonly keep: number;
}

/** Resolves if the bytes are a whole save, and otherwise rejects. */
type Verify = (bytes: Uint8Array) => Promise<void>;

export function isGood(save: StoredSave, verify: Verify): Promise<boolean> {
  return verify(save.bytes).then(
    () => save.bytes.length === save.size,
    () => false,
  );
}

export const backupId = (serial: number, keep: number): string =>
  `${serial}-${keep ? `keep-${keep}` : 'unreadable'}`;

function backupsAmong(ids: readonly string[]): Backup[] {
  const backups: Backup[] = [];
  for (const id of ids) {
    const match = /^(\d+)-(?:keep-(\d+)|unreadable)$/.exec(id);
    if (match) backups.push({ id, serial: Number(match[1]), keep: Number(match[2] ?? 0) });
  }
  return backups.sort((a, b) => b.serial - a.serial);
}

const isKept = ({ keep }: Backup): boolean => keep > 0;

// Up to this many, a list for each backup costs little.
const FEW_BACKUPS = 8;

// Each retry means that a rival's write succeeded.
export const MOST_RETRIES = 100;

/** One area of a storage, in which each name has a current save and backups. */
export class Shelf {
  readonly storage: SaveStorage;
  readonly #area: string;

  constructor(storage: SaveStorage, area: string) {
    this.storage = storage;
    this.#area = area;
  }

  key(name: Segments): StorageKey {
    return [this.#area, ...name];
  }

  /** Without an id, the prefix of them all. */
  backupKey(name: Segments, id?: string): StorageKey {
    return [`${this.#area}-backups`, ...name, ...(id ? [id] : [])];
  }

  read(name: Segments, length?: number): Promise<StoredSave | undefined> {
    return this.storage.read(this.key(name), length);
  }

  /** Newest first. Every save asks, so this goes by names alone. */
  async backups(name: Segments): Promise<Backup[]> {
    return backupsAmong(await childNames(this.storage, this.backupKey(name)));
  }

  /** The backups with the first `length` bytes of each, as a list gives them. */
  async listBackups(name: Segments, length: number): Promise<(Backup & StoredSave)[]> {
    const backups = await this.backups(name);
    // One list of them all also takes in the backups of every slot whose name starts with this one.
    const ids = backups.length > FEW_BACKUPS ? [undefined] : backups.map(({ id }) => id);
    const lists = await Promise.all(ids.map((id) => this.storage.list(this.backupKey(name, id), length)));
    const own = lists.flat().filter(({ key }) => key.length === name.length + 2);
    const saves = new Map(own.map((save) => [save.key.at(-1), save]));
    return backups.flatMap((backup) => {
      const save = saves.get(backup.id);
      return save ? { ...save, ...backup } : [];
    });
  }

  async newestGoodBackup(name: Segments, verify: Verify, length?: number): Promise<StoredSave | undefined> {
    for (const { id, keep } of await this.backups(name)) {
      const save = keep && (await this.storage.read(this.backupKey(name, id), length));
      if (save && (await isGood(save, verify))) return save;
    }
    return undefined;
  }

  /**
   * Writes over `old`, which becomes one of `keep` backups, or is set aside if it is not good. With a
   * `keep` of 0 the backups stay as they are, and unless it `prunes`, none is dropped.
   */
  async replace(
    name: Segments,
    bytes: Uint8Array,
    extension: string,
    old?: Replaced,
    keep?: number,
    prunes = true,
  ): Promise<string> {
    const keepsOld = old && !(old.isGood && keep === 0);
    const backups = keepsOld ? await this.backups(name) : [];
    const count = old?.isGood ? (keep ?? backups.find(isKept)?.keep ?? 1) : 0;
    const keepAs = keepsOld
      ? this.backupKey(name, backupId((backups[0]?.serial ?? 0) + 1, count))
      : undefined;
    const revision = await this.storage.write(this.#keyToChange(name), bytes, {
      extension,
      replaces: old?.revision,
      keepAs,
    });
    // There is no new backup if the old save was deleted from outside, and then none makes way. The save
    // is durable by now, so what cannot be pruned goes with the next one.
    const surplus = count && prunes ? backups.filter(isKept).slice(count - 1) : [];
    if (keepAs && surplus.length > 0 && (await this.#has(keepAs).catch(ignore))) {
      for (const { id } of surplus) await this.storage.delete(this.backupKey(name, id)).catch(ignore);
    }
    return revision;
  }

  /** The backups go first, so that a later slot of this name never inherits them. */
  async remove(name: Segments, revision?: string): Promise<void> {
    await this.assertUnowned(name);
    for (const { id } of await this.backups(name)) await this.storage.delete(this.backupKey(name, id));
    await this.storage.delete(this.#keyToChange(name), revision);
  }

  /** Refuses a change of several steps before its first, if a player session would refuse its last. */
  async assertUnowned(name: Segments): Promise<void> {
    const key = this.#keyToChange(name);
    await this.storage.assertUnowned?.(key);
  }

  async #has(key: StorageKey): Promise<boolean> {
    return (await this.storage.list(key, 0)).some((save) => save.key.length === key.length);
  }

  #keyToChange(name: Segments): StorageKey {
    const key = this.key(name);
    ownerChecks.get(this.storage)?.(key);
    return key;
  }
}
