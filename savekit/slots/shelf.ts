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
interface Backup extends StoredSave {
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

const isKept = ({ keep }: Backup): boolean => keep > 0;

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

  backupKey(name: Segments, serial?: number, keep?: number): StorageKey {
    const key = [`${this.#area}-backups`, ...name];
    return serial ? [...key, `${serial}-${keep ? `keep-${keep}` : 'unreadable'}`] : key;
  }

  read(name: Segments, length?: number): Promise<StoredSave | undefined> {
    return this.storage.read(this.key(name), length);
  }

  /** Newest first. */
  async backups(name: Segments, length = 0): Promise<Backup[]> {
    const saves = await this.storage.list(this.backupKey(name), length);
    return saves
      .flatMap((save) => {
        const match =
          save.key.length === name.length + 2 && /^(\d+)-(?:keep-(\d+)|unreadable)$/.exec(save.key.at(-1)!);
        return match ? { ...save, id: match[0], serial: Number(match[1]), keep: Number(match[2] ?? 0) } : [];
      })
      .sort((a, b) => b.serial - a.serial);
  }

  async newestGoodBackup(name: Segments, verify: Verify, length?: number): Promise<StoredSave | undefined> {
    for (const { key, keep } of await this.backups(name)) {
      const save = keep && (await this.storage.read(key, length));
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
    const revision = await this.storage.write(this.#keyToChange(name), bytes, {
      extension,
      replaces: old?.revision,
      keepAs: keepsOld ? this.backupKey(name, (backups[0]?.serial ?? 0) + 1, count) : undefined,
    });
    // Listed again, as there is no new backup if the old save was deleted from outside. The save is
    // durable by now, so what cannot be pruned goes with the next one.
    const present = count && prunes ? await this.backups(name).catch(() => []) : [];
    for (const { key } of present.filter(isKept).slice(count)) await this.storage.delete(key).catch(ignore);
    return revision;
  }

  /** The backups go first, so that a later slot of this name never inherits them. */
  async remove(name: Segments, revision?: string): Promise<void> {
    await this.assertUnowned(name);
    for (const { key } of await this.backups(name)) await this.storage.delete(key);
    await this.storage.delete(this.#keyToChange(name), revision);
  }

  /** Refuses a change of several steps before its first, if a player session would refuse its last. */
  async assertUnowned(name: Segments): Promise<void> {
    const key = this.#keyToChange(name);
    await this.storage.assertUnowned?.(key);
  }

  #keyToChange(name: Segments): StorageKey {
    const key = this.key(name);
    ownerChecks.get(this.storage)?.(key);
    return key;
  }
}
