import { childNames } from '../storage/child-names.ts';
import { ownerChecks } from '../storage/owners.ts';
import { ignore } from '../storage/storage-errors.ts';
import type { SaveStorage, StorageKey, StoredSave } from '../storage/storage.ts';
import { type Backup, backupId, type BackupKind, backupsAmong, nextSerial, pushedOut } from './backups.ts';
import type { Segments } from './slot-name.ts';

/** The save that a write replaces, and what becomes of it. */
export interface Replaced {
  readonly revision: string;
  readonly becomes: BackupKind;
}

/** Resolves if the bytes are a whole save, and otherwise rejects. */
type Verify = (bytes: Uint8Array) => Promise<unknown>;

function isGood(save: StoredSave, verify: Verify): Promise<boolean> {
  return verify(save.bytes).then(
    () => save.bytes.length === save.size,
    () => false,
  );
}

// Up to this many, a list for each backup costs little.
const FEW_BACKUPS = 8;

/** One area of a storage, in which each name has a current save and backups. It never looks into the bytes. */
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

  /** The first of these backups that is whole. */
  async firstGood(
    name: Segments,
    backups: readonly Backup[],
    verify: Verify,
    length?: number,
  ): Promise<(Backup & StoredSave) | undefined> {
    for (const backup of backups.filter(({ kind }) => kind !== 'unreadable')) {
      const save = await this.storage.read(this.backupKey(name, backup.id), length);
      if (save && (await isGood(save, verify))) return { ...save, ...backup };
    }
    return undefined;
  }

  /** Writes over `old`, and resolves to the new revision. Without a `keep`, the slot has as many backups as before. */
  async replace(
    name: Segments,
    bytes: Uint8Array,
    extension: string,
    old?: Replaced,
    keep?: number,
  ): Promise<string> {
    // A closing page gets no answers, so its write asks nothing first.
    const others = old && old.becomes !== 'exit' ? await this.backups(name) : undefined;
    keep ??= others?.find(({ kind }) => kind === 'earlier')?.keep ?? 1;
    const id = old && backupId(old.becomes, nextSerial(others ?? []), keep);
    const revision = await this.storage.write(this.#keyToChange(name), bytes, {
      extension,
      replaces: old?.revision,
      keepAs: id ? this.backupKey(name, id) : undefined,
    });
    // The save is durable by now, so what cannot be dropped goes with the next one.
    if (id) await this.#makeWay(name, id, old.becomes, keep, others).catch(ignore);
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

  async #makeWay(
    name: Segments,
    id: string,
    kind: BackupKind,
    keep: number,
    others?: Backup[],
  ): Promise<void> {
    others ??= (await this.backups(name)).filter((backup) => backup.id !== id);
    const surplus = pushedOut(others, kind, keep);
    if (surplus.length === 0) return;
    // There is no new backup if the old save was deleted from outside, and then none makes way.
    const key = this.backupKey(name, id);
    if (!(await this.storage.list(key, 0)).some((save) => save.key.length === key.length)) return;
    for (const backup of surplus) await this.storage.delete(this.backupKey(name, backup.id)).catch(ignore);
  }

  #keyToChange(name: Segments): StorageKey {
    const key = this.key(name);
    ownerChecks.get(this.storage)?.(key);
    return key;
  }
}
