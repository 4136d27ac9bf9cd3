import { SaveError } from '../errors.ts';
import type { FormatSet } from '../formats/format-set.ts';
import type { Lineage, SaveHeader } from '../snapshot/header.ts';
import { saveExtensions } from '../storage/extensions.ts';
import { OwnedConflict } from '../storage/owners.ts';
import { MOST_CONFLICTS } from '../storage/retry.ts';
import { hasCode, ignore } from '../storage/storage-errors.ts';
import { HEAD_BYTES, type SaveStorage, type StoredSave } from '../storage/storage.ts';
import { type Backup, backupId, type BackupKind, isKept, nextSerial } from './backups.ts';
import { audienceOf } from './changes.ts';
import { alone, Decisions } from './decisions.ts';
import { includes, lineageOf } from './lineage.ts';
import { noteOrder } from './order.ts';
import { Shelf } from './shelf.ts';
import { idOf, type Segments } from './slot-name.ts';

/** What a writer needs to know of a save. Both are undefined if it cannot be read. */
export interface Facts {
  readonly lineage?: Lineage | undefined;
  readonly createdAt?: number | undefined;
}

/** The save that a slot holds. */
export interface Version extends Facts {
  readonly revision: string;
}

export interface NewSave extends Facts {
  readonly bytes: Uint8Array;
  readonly extension: string;
  /** What sort of backup the replaced save becomes, if it is good and of the same playthrough. */
  readonly oldBecomes: 'earlier' | 'exit' | 'fork';
}

/**
 * Says what to write, given what the slot holds, and the `conflict` of the attempt before, if any. It can throw,
 * or give undefined to leave the slot as it is.
 */
export type Plan = (old: Version | undefined, conflict?: unknown) => Promise<NewSave | undefined>;

/** How many kept saves a slot can have. */
const MOST_KEPT = 5;

export function factsOf(header: SaveHeader, bytes: Uint8Array): Facts {
  return { lineage: lineageOf(header, bytes), createdAt: header.createdAt };
}

/** The slots of a storage. It reads their headers to decide on backups, and knows nothing of a running game. */
export class SaveShelf extends Shelf {
  readonly decisions: Decisions;
  #formats!: FormatSet;
  /** Saves that failed to load as `corrupt`, which `verify` alone may not see. */
  readonly #corrupt = new Set<string>();
  /** By slot, a revision that is known to go on from the newest backup. */
  readonly #written = new Map<string, string>();

  constructor(storage: SaveStorage, formats: FormatSet) {
    super(storage, 'saves');
    this.formats = formats;
    this.decisions = new Decisions(storage);
  }

  get formats(): FormatSet {
    return this.#formats;
  }

  set formats(formats: FormatSet) {
    this.#formats = formats;
    for (const { extension } of formats.reads) saveExtensions.add(extension.toLowerCase());
  }

  extensionOf(bytes: Uint8Array): string {
    const { reads, writes } = this.formats;
    return (reads.find((format) => format.recognizes?.(bytes)) ?? writes).extension;
  }

  /** Reads more of the save if the header needs it. */
  async headerOf({ key, bytes, size }: Omit<StoredSave, 'revision'>): Promise<SaveHeader> {
    for (let isRead = false; ; isRead = true) {
      // A list gives no bytes of a save that it cannot open.
      const header = (bytes.length > 0 || isRead) && this.formats.readHeader(bytes, size);
      if (header) return header;
      const more = await this.storage.read(key, Math.max(bytes.length * 16, HEAD_BYTES));
      if (!more || (isRead && more.size === size && more.bytes.length <= bytes.length))
        throw new SaveError('corrupt', 'The save is cut short.');
      ({ bytes, size } = more);
    }
  }

  /** Reads and checks what a slot holds. */
  async inspect(name: Segments): Promise<Version | undefined> {
    const save = await this.read(name, this.formats.limits.bytes);
    return save && { revision: save.revision, ...(await this.check(save)) };
  }

  async check(save: StoredSave): Promise<Facts> {
    const header = (await this.examine(save).catch(ignore))?.header;
    return header ? factsOf(header, save.bytes) : {};
  }

  /** Throws unless it is a whole save. An edited one's header has the hash of what it holds now. */
  async examine(save: StoredSave): Promise<{ header: SaveHeader; isEdited: boolean }> {
    this.formats.checkSize(save.size);
    if (this.#corrupt.has(versionId(save))) throw new SaveError('corrupt', 'The save has failed to load.');
    const edited = await this.formats.verify(save.bytes);
    if (save.bytes.length !== save.size) throw new SaveError('corrupt', 'The save is cut short.');
    return { header: edited || (await this.headerOf(save)), isEdited: !!edited };
  }

  noteCorrupt(save: StoredSave): void {
    this.#corrupt.add(versionId(save));
  }

  /** What the header of a slot or backup says, if it can be read. */
  async lineageAt(key: StoredSave['key'], start?: StoredSave): Promise<Lineage | undefined> {
    return (await this.headerOf(start ?? { key, bytes: new Uint8Array(), size: 0 }).catch(ignore))?.lineage;
  }

  async keptLineages(name: Segments): Promise<{ key: StoredSave['key']; lineage: Lineage }[]> {
    const found = [];
    for (const { id } of (await this.backups(name)).filter(isKept)) {
      const key = this.backupKey(name, id);
      const lineage = await this.lineageAt(key);
      if (lineage) found.push({ key, lineage });
    }
    return found;
  }

  /**
   * The newest backup, if the slot's save does not go on from it. Then a folder sync or a player has put another
   * file there, and that backup is all that is left of this side of the fork.
   */
  async displaced(name: Segments, current: Lineage, backups: readonly Backup[]): Promise<Backup | undefined> {
    for (const backup of backups) {
      if (backup.kind !== 'earlier' && backup.kind !== 'exit') break;
      const lineage = await this.lineageAt(this.backupKey(name, backup.id));
      if (lineage && !includes(current, lineage)) return backup;
      if (backup.kind === 'earlier') break;
    }
    return undefined;
  }

  async keepDisplaced(name: Segments, current: Lineage): Promise<void> {
    const backup = await this.displaced(name, current, await this.backups(name));
    if (!backup) return;
    // Another writer may have gone on from `current` since, and then its backups are ahead of that.
    const present = (await this.lineageAt(this.key(name))) ?? current;
    const save = (await this.displaced(name, present, [backup])) && (await this.#firstGood(name, [backup]));
    if (save) await this.#promote(name, save, 'fork');
  }

  /** The newest whole backup, and if it can be one of the slot's own playthrough. */
  async bestBackup(name: Segments): Promise<(Backup & StoredSave) | undefined> {
    const backups = await this.backups(name);
    // The backups since another playthrough last took the slot are all of the present one.
    const change = backups.findIndex(({ kind }) => kind === 'replaced');
    const own = backups.splice(0, change < 0 ? backups.length : change);
    const newest = await this.#firstGood(name, own);
    if (newest || backups.length === 0) return newest;
    const playthrough = (await this.lineageAt(this.key(name)))?.playthrough;
    const older: Backup[] = [];
    for (const backup of playthrough ? backups : [])
      if ((await this.lineageAt(this.backupKey(name, backup.id)))?.playthrough === playthrough)
        older.push(backup);
    return this.#firstGood(name, [...older, ...backups]);
  }

  /**
   * Writes what `plan` makes of the save that the slot is `expected` to hold. If it holds another, `plan` is
   * asked again. Resolves to what the slot then holds.
   */
  async put(
    name: Segments,
    expected: Version | undefined,
    plan: Plan,
    keep?: number,
  ): Promise<Version | undefined> {
    let conflict: unknown;
    for (let old = expected, retries = 0; ; old = await this.inspect(name), retries++) {
      const save = await plan(old, conflict);
      if (!save) return old;
      try {
        return {
          lineage: save.lineage,
          createdAt: save.createdAt,
          revision: await this.#write(name, save, old, keep),
        };
      } catch (error) {
        if (!hasCode(error, 'conflict') || error instanceof OwnedConflict || retries === MOST_CONFLICTS)
          throw error;
        conflict = error;
      }
    }
  }

  /** Adds a save to a slot's kept ones, and leaves the slot as it is. */
  async keep(name: Segments, bytes: Uint8Array, kind: 'replaced' | 'fork'): Promise<void> {
    const key = this.backupKey(name, backupId(kind, nextSerial(await this.backups(name))));
    await this.storage.write(key, bytes, { extension: this.extensionOf(bytes) });
    await this.#boundKept(name).catch(ignore);
  }

  /** The player's own delete or rename. It is written down afterwards, when even a full disk has room. */
  override async remove(name: Segments, revision?: string, movedTo?: Segments): Promise<void> {
    const gone = (await this.decisions.areWanted()) && (await this.inspect(name))?.lineage;
    const kept = gone && !movedTo ? (await this.keptLineages(name)).map(({ lineage }) => alone(lineage)) : [];
    await super.remove(name, revision);
    try {
      if (gone) await this.decisions.add({ name, gone, movedTo, kept });
    } finally {
      audienceOf(this.storage).tell(name);
    }
  }

  async #write(name: Segments, save: NewSave, old: Version | undefined, keep?: number): Promise<string> {
    const playthrough = save.lineage?.playthrough;
    const isSame = old?.lineage?.playthrough === playthrough;
    const becomes: BackupKind = !old?.lineage ? 'unreadable' : isSame ? save.oldBecomes : 'replaced';
    if (old && !old.lineage) await this.#keepOrphan(name, playthrough);
    const isUnchecked = old?.lineage && old.revision !== this.#written.get(idOf(name));
    // A closing page can ask nothing, and a failure here must not cost the newer save.
    if (isUnchecked && becomes !== 'exit') await this.keepDisplaced(name, old.lineage!).catch(ignore);
    const revision = await this.replace(name, save.bytes, save.extension, old && { ...old, becomes }, keep);
    if (!isUnchecked || becomes !== 'exit') this.#written.set(idOf(name), revision);
    if (save.lineage) noteOrder(this.storage, save.lineage.order);
    // Only the write has shown that the slot was empty.
    if (!old) await this.#keepOrphan(name, playthrough).catch(ignore);
    else if (becomes === 'replaced' || becomes === 'fork') await this.#boundKept(name).catch(ignore);
    audienceOf(this.storage).tell(name);
    return revision;
  }

  /** When a slot's save is damaged or gone, its newest backup is all that is left of that playthrough. */
  async #keepOrphan(name: Segments, successor: string | undefined): Promise<void> {
    const backup = await this.#firstGood(name, await this.backups(name));
    if (!backup || isKept(backup) || (await this.check(backup)).lineage?.playthrough === successor) return;
    await this.#promote(name, backup, 'replaced');
  }

  async #promote(name: Segments, backup: StoredSave, kind: 'replaced' | 'fork'): Promise<void> {
    await this.keep(name, backup.bytes, kind);
    await this.storage.delete(backup.key);
  }

  /** Drops the kept saves past the bound: first those that were played on into a later kept save, then those with the least play time. */
  async #boundKept(name: Segments): Promise<void> {
    if ((await this.backups(name)).filter(isKept).length <= MOST_KEPT) return;
    const kept: (Backup & Pick<SaveHeader, 'playTime' | 'lineage'>)[] = [];
    for (const backup of (await this.listBackups(name, HEAD_BYTES)).filter(isKept)) {
      // What this build cannot read, it cannot judge.
      const header = await this.headerOf(backup).catch(ignore);
      if (header) kept.push({ ...backup, ...header });
    }
    // The one that was just kept always stays.
    const ranked = [...kept.splice(0, 1), ...kept.sort((a, b) => b.playTime - a.playTime)];
    const overtaken = ranked.filter(({ kind, lineage: own, playTime }, at) =>
      ranked
        .slice(0, at)
        .some(
          ({ lineage, playTime: its }) =>
            own &&
            lineage?.playthrough === own.playthrough &&
            its >= playTime &&
            (kind === 'replaced' || includes(lineage, own)),
        ),
    );
    const surplus = [...ranked.filter((each) => !overtaken.includes(each)), ...overtaken].slice(MOST_KEPT);
    for (const { id } of surplus) await this.storage.delete(this.backupKey(name, id));
  }

  #firstGood(name: Segments, backups: readonly Backup[]): Promise<(Backup & StoredSave) | undefined> {
    const { formats } = this;
    return this.firstGood(name, backups, (bytes) => formats.verify(bytes), formats.limits.bytes);
  }
}

function versionId({ key, revision }: StoredSave): string {
  return JSON.stringify([key, revision]);
}
