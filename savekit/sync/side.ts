import { SaveError } from '../errors.ts';
import { editedHeader } from '../formats/format.ts';
import { isKept } from '../slots/backups.ts';
import { audienceOf } from '../slots/changes.ts';
import { includes, lineageOf } from '../slots/lineage.ts';
import { damagedInfo, infoOf, type SaveInfo } from '../slots/save-info.ts';
import type { SaveShelf } from '../slots/save-shelf.ts';
import { idOf, type Segments } from '../slots/slot-name.ts';
import type { Lineage, SaveHeader } from '../snapshot/header.ts';
import { checkMigrations } from '../snapshot/verify.ts';
import { isDamage, storageError } from '../storage/storage-errors.ts';
import { HEAD_BYTES, type StoredSave } from '../storage/storage.ts';
import { isSame, type Known } from './descent.ts';

interface Revisions {
  /** As a list gives it, which tells whether the slot has changed. */
  readonly listed: string;
  /** Of the very bytes that were checked, for a write over them. */
  readonly revision: string;
}

export interface Good extends Revisions, Known {
  readonly error?: undefined;
  /** While they are at hand. */
  readonly bytes?: Uint8Array | undefined;
}

export interface Unreadable extends Revisions {
  readonly error: SaveError;
  /** What its header says, if that is whole. */
  readonly claims: Lineage | undefined;
}

/** What one side has in a slot. */
export type Held = Good | Unreadable;

/** What a write replaces, and what becomes of that. */
interface Over {
  readonly old: Held | undefined;
  readonly keepsOld: boolean;
  /** How many earlier saves the slot's autosave wants. */
  readonly keep: number | undefined;
}

export function changedMeanwhile(): SaveError {
  return new SaveError('conflict', 'It changed while it was being synced.');
}

/** A file's revision in a list goes by this much of it. */
export const LISTED_BYTES = 4096;

export function isStartOf(whole: Uint8Array, { bytes, size }: StoredSave): boolean {
  return size === whole.length && bytes.subarray(0, LISTED_BYTES).every((byte, at) => byte === whole[at]);
}

/** The slots of one side. */
export class Side {
  readonly shelf: SaveShelf;
  /** So that a save which this build cannot read is not fetched again and again. */
  readonly #unreadable = new WeakMap<object, Map<string, Unreadable>>();

  constructor(shelf: SaveShelf) {
    this.shelf = shelf;
  }

  /** Reads and checks a slot's save, unless the list shows it to be the one that was `noted`. */
  async look(name: Segments, listed: string | undefined, noted: Good | undefined): Promise<Held | undefined> {
    if (listed === undefined) return undefined;
    const { shelf } = this;
    const unreadable = this.#unreadable.get(shelf.formats) ?? new Map<string, Unreadable>();
    const known = [noted, unreadable.get(idOf(name))].find((each) => each?.listed === listed);
    if (known) return known;
    const save = await this.#read(name);
    if (!save) return undefined;
    const { revision, bytes } = save;
    try {
      const { header, isEdited } = await this.examine(save);
      const lineage = lineageOf(header, bytes);
      const isShared = !!noted?.isShared && isSame(lineage, noted.lineage);
      return { listed, revision, lineage, isEdited, isShared, bytes };
    } catch (thrown) {
      const error = storageError(thrown);
      if (error.code === 'unavailable') throw error;
      const held = { listed, revision, error, claims: await shelf.lineageAt(save.key, save) };
      // Damage may have come about on the way.
      if (!isDamage(error)) this.#unreadable.set(shelf.formats, unreadable.set(idOf(name), held));
      return held;
    }
  }

  /** The checked bytes of a save that `look` has found. */
  async bytesOf(name: Segments, held: Good): Promise<Uint8Array> {
    if (held.bytes) return held.bytes;
    const save = await this.#read(name);
    if (save?.revision !== held.revision) throw changedMeanwhile();
    await this.examine(save);
    return save.bytes;
  }

  async infoOf(name: Segments, { error }: Held): Promise<SaveInfo> {
    const save = await this.shelf.read(name, HEAD_BYTES);
    if (!save) throw changedMeanwhile();
    if (error) return damagedInfo(error, [...name], save.size);
    return infoOf(await this.shelf.headerOf(save), [...name], save.size);
  }

  async hasKept(name: Segments, lineage: Lineage): Promise<boolean> {
    return (await this.shelf.keptLineages(name)).some((kept) => isSame(kept.lineage, lineage));
  }

  /** Stores the other side's save. */
  async put(name: Segments, { lineage, isEdited }: Good, bytes: Uint8Array, over: Over): Promise<Good> {
    const revision = await this.write(name, bytes, lineage, over);
    // A list may know the save by another revision than the write gave.
    const start = bytes.length > LISTED_BYTES && (await this.shelf.read(name, LISTED_BYTES));
    const listed = start && isStartOf(bytes, start) ? start.revision : revision;
    return { listed, revision, lineage, isEdited, isShared: true };
  }

  /** Carries out a delete or rename from elsewhere. It takes no kept save: those stay, or move to the new name. */
  async remove(name: Segments, held: Good, keeps: boolean, movedTo: Segments | undefined): Promise<void> {
    const { shelf } = this;
    const { storage } = shelf;
    await shelf.assertUnowned(name);
    await shelf.keepDisplaced(name, held.lineage);
    if (keeps) await shelf.keep(name, await this.bytesOf(name, held), 'fork');
    const backups = await shelf.backups(name);
    await storage.delete(shelf.key(name), held.revision);
    try {
      for (const backup of backups.reverse()) {
        const key = shelf.backupKey(name, backup.id);
        if (backup.kind === 'unreadable' || (isKept(backup) && !movedTo)) continue;
        const kept = isKept(backup) && (await storage.read(key));
        if (kept) await shelf.keep(movedTo!, kept.bytes, backup.kind as 'replaced' | 'fork');
        await storage.delete(key, kept ? kept.revision : undefined);
      }
    } finally {
      audienceOf(storage).tell(name);
    }
  }

  protected examine(save: StoredSave): Promise<{ header: SaveHeader; isEdited: boolean }> {
    return this.shelf.examine(save);
  }

  protected async write(
    name: Segments,
    bytes: Uint8Array,
    lineage: Lineage,
    { old, keepsOld, keep }: Over,
  ): Promise<string> {
    const { shelf } = this;
    const oldBecomes = keepsOld ? 'fork' : 'earlier';
    const version = await shelf.put(
      name,
      old && { revision: old.revision, lineage: old.error ? undefined : old.lineage },
      async (_, conflict) => {
        if (conflict) throw changedMeanwhile();
        return { bytes, lineage, extension: shelf.extensionOf(bytes), oldBecomes };
      },
      keep,
    );
    return version!.revision;
  }

  async #read(name: Segments): Promise<StoredSave | undefined> {
    const { bytes: most } = this.shelf.formats.limits;
    const save = await this.shelf.read(name, most);
    if (save && save.bytes.length < Math.min(save.size, most))
      throw new SaveError('unavailable', 'Only a part of the save arrived. Try again.');
    return save;
  }
}

/** The other side. Its saves may be another build's, its room is limited, and each call is slow. */
export class RemoteSide extends Side {
  readonly #migrations: number;

  constructor(shelf: SaveShelf, migrations: number) {
    super(shelf);
    this.#migrations = migrations;
  }

  /** Frees the room of kept saves that the player has deleted on a device. */
  async dropKept(name: Segments, deleted: readonly Lineage[]): Promise<void> {
    const { shelf } = this;
    for (const { key, lineage } of await shelf.keptLineages(name))
      if (deleted.some((each) => includes(each, lineage))) await shelf.storage.delete(key);
  }

  /** A download is decoded in full, so that it never replaces a save that this build can load by one that it cannot. */
  protected override async examine({
    bytes,
    size,
  }: StoredSave): Promise<{ header: SaveHeader; isEdited: boolean }> {
    const { formats } = this.shelf;
    formats.checkSize(size);
    const snapshot = await formats.decodeInBackground(bytes);
    checkMigrations(snapshot, this.#migrations);
    return { header: snapshot.header, isEdited: !!editedHeader(snapshot) };
  }

  /** The devices have the earlier saves, so here an ordinary upload is one write. */
  protected override async write(
    name: Segments,
    bytes: Uint8Array,
    lineage: Lineage,
    over: Over,
  ): Promise<string> {
    const { old, keepsOld } = over;
    if (old && keepsOld) return super.write(name, bytes, lineage, over);
    const { shelf } = this;
    const options = { extension: shelf.extensionOf(bytes), replaces: old?.revision };
    return shelf.storage.write(shelf.key(name), bytes, options);
  }
}
