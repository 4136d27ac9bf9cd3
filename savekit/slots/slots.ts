import type { Emitter } from '../../base/emitter.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import { sideBySide } from '../storage/side-by-side.ts';
import { storageError } from '../storage/storage-errors.ts';
import { HEAD_BYTES, revisionConflict, type StorageKey, type StoredSave } from '../storage/storage.ts';
import { backupId, isKept, nextSerial } from './backups.ts';
import { audienceOf } from './changes.ts';
import { relate } from './lineage.ts';
import { noteOrder, orderOf } from './order.ts';
import { type BackupInfo, damagedInfo, infoOf, type SaveInfo } from './save-info.ts';
import { type Facts, factsOf, type Version } from './save-shelf.ts';
import { type Segments, segmentsOf, type SlotName } from './slot-name.ts';
import type { SlotReadOptions, SlotSession, SlotWriteOptions } from './slot-session.ts';

// Deletes that run side by side share their reads of a folder. This many stay below any limit on open files.
const DELETES_AT_ONCE = 64;

/** `Uint8Array<ArrayBuffer>`, which a `Blob` takes, in a form that TypeScript before 5.7 reads too. */
type OwnBytes = ReturnType<Uint8Array['slice']>;

/** A manager's saves as a whole. Each method sees the saves that were called before it. */
export class Slots {
  readonly #session: SlotSession;
  readonly #changed: Emitter<[name: string[]]>;
  #isListening = false;

  /** @internal The signal is handed in, as a scene tree has its own kind. */
  constructor(session: SlotSession, changed: Emitter<[name: string[]]>) {
    this.#session = session;
    this.#changed = changed;
  }

  /** After each write and delete of a slot: by any manager with this storage, and in a browser by any tab. */
  get changed(): Emitter<[name: string[]]> {
    if (!this.#isListening) audienceOf(this.#session.shelf.storage).add(this.#changed);
    this.#isListening = true;
    return this.#changed;
  }

  /** The slots whose names start with these segments, newest first. Damaged ones come last. */
  async list(prefix: SlotName = []): Promise<SaveInfo[]> {
    const start = segmentsOf(prefix, 0);
    const session = this.#session;
    const key = session.shelf.key(start);
    await session.settled(start);
    let saves = await this.#under(key, HEAD_BYTES);
    let headers = saves.map((save) => this.#headerAtHand(save));
    // With many large thumbnails, one more list is cheaper than a read for each slot.
    if (saves.filter(({ bytes, size }, at) => bytes.length < size && !headers[at]).length > 50) {
      saves = await this.#under(key, 4 * HEAD_BYTES);
      headers = [];
    }
    const found: { info: SaveInfo; order: number }[] = [];
    for (const [at, save] of saves.entries())
      found.push(await this.#describe(save.key.slice(1), save, headers[at]));
    found.sort((a, b) => b.order - a.order || (String(a.info.name) < String(b.info.name) ? -1 : 1));
    return found.map(({ info }) => info);
  }

  /** The earlier versions of a slot, and the saves that were kept or set aside, newest first. */
  async backups(slot: SlotName): Promise<BackupInfo[]> {
    const name = segmentsOf(slot);
    const session = this.#session;
    const { shelf } = session;
    const { backups, displaced } = await session.inTurn([name], async () => {
      const all = await shelf.listBackups(name, HEAD_BYTES);
      const current = all.length > 0 && (await shelf.lineageAt(shelf.key(name)));
      return { backups: all, displaced: current && (await shelf.displaced(name, current, all)) };
    });
    return Promise.all(
      backups.map(async (backup) => ({
        ...(await this.#describe(name, backup)).info,
        id: backup.id,
        isKept: isKept(backup) || backup === displaced,
        isSetAside: backup.kind === 'unreadable',
      })),
    );
  }

  /** True for a damaged slot too. */
  async has(slot: SlotName): Promise<boolean> {
    const name = segmentsOf(slot);
    return !!(await this.#session.inTurn([name], () => this.#session.shelf.read(name, 0)));
  }

  /** Deletes a slot with its backups. A missing slot is no failure. Its autosave waits for a load, save or new game. */
  async delete(slot: SlotName): Promise<void> {
    const name = segmentsOf(slot);
    this.#session.noteDeleting(name, false);
    await this.#removeInTurn(name);
  }

  /** Deletes what `list(prefix)` lists. The prefix cannot be empty. */
  async deleteAll(prefix: SlotName): Promise<void> {
    const start = segmentsOf(prefix);
    const { shelf } = this.#session;
    this.#session.noteDeleting(start, true);
    await this.#session.settled(start);
    await sideBySide(await this.#under(shelf.key(start), 0), DELETES_AT_ONCE, ({ key }) =>
      this.#removeInTurn(key.slice(1)),
    );
    // Backups outlive a file that the player deleted.
    await sideBySide(await this.#under(shelf.backupKey(start), 0), DELETES_AT_ONCE, async ({ key }) => {
      const name = key.slice(1, -1);
      if (name.length >= start.length && !(await this.has(name))) await this.#removeInTurn(name);
    });
  }

  /** Copies a good save, without its backups. Only `overwrite: true` replaces a slot. */
  async copy(
    from: SlotName,
    to: SlotName,
    options: SlotReadOptions & SlotWriteOptions = {},
  ): Promise<SaveInfo> {
    const [source, target] = [segmentsOf(from), segmentsOf(to)];
    return this.#session.inTurn([source, target], async () =>
      this.#receive(target, (await this.#session.read(source, options)).bytes, options),
    );
  }

  /** Moves a slot with its backups. Only `overwrite: true` replaces a slot. */
  async rename(from: SlotName, to: SlotName, options: SlotWriteOptions = {}): Promise<void> {
    const [source, target] = [segmentsOf(from), segmentsOf(to)];
    const session = this.#session;
    const { shelf } = session;
    await session.inTurn([source, target], async () => {
      const save = await session.read(source, {});
      if (session.writerOf(source) === session.writerOf(target)) return;
      await shelf.assertUnowned(source);
      // The old name goes last, so an interruption leaves two slots rather than none.
      const moved = await this.#put(target, save.bytes, await shelf.check(save), options);
      // What the manager last saw moves to the new name, so that conflicts are noticed there.
      const { seen } = session.writerOf(source);
      if (seen) session.writerOf(target).seen = seen.revision === save.revision ? moved : seen;
      let serial = nextSerial(await shelf.backups(target));
      for (const { id, kind, keep } of (await shelf.backups(source)).reverse()) {
        const bytes = (await shelf.storage.read(shelf.backupKey(source, id)))?.bytes;
        const key = shelf.backupKey(target, backupId(kind, serial++, keep));
        if (bytes) await shelf.storage.write(key, bytes, { extension: shelf.extensionOf(bytes) });
      }
      await this.#remove(source, save.revision, target);
    });
  }

  /** The slot's file as it is, even if it is damaged. */
  export(slot: SlotName, options: SlotReadOptions = {}): Promise<OwnBytes> {
    return this.#session.peek(slot, options, async (bytes) => bytes as OwnBytes);
  }

  /** Stores a player's file, if it is a good save. Only `overwrite: true` replaces a slot. */
  async import(
    slot: SlotName,
    file: Uint8Array | ArrayBuffer | Blob,
    options: SlotWriteOptions = {},
  ): Promise<SaveInfo> {
    const name = segmentsOf(slot);
    const blob = new Blob([file as BlobPart]);
    return this.#session.inTurn([name], async () => {
      this.#session.shelf.formats.checkSize(blob.size);
      return this.#receive(name, new Uint8Array(await blob.arrayBuffer()), options);
    });
  }

  #under(prefix: StorageKey, length: number): Promise<StoredSave[]> {
    return this.#session.inTurn([], () => this.#session.shelf.storage.list(prefix, length));
  }

  #removeInTurn(name: Segments): Promise<void> {
    return this.#session.inTurn([name], () => this.#remove(name));
  }

  async #remove(name: Segments, revision?: string, movedTo?: Segments): Promise<void> {
    await this.#session.parking.drop(name);
    await this.#session.shelf.remove(name, revision, movedTo);
    this.#session.writerOf(name).seen = undefined;
  }

  async #receive(name: string[], bytes: Uint8Array, options: SlotWriteOptions): Promise<SaveInfo> {
    const { formats } = this.#session.shelf;
    const header = (await formats.verify(bytes)) || formats.readHeader(bytes, bytes.length)!;
    await this.#put(name, bytes, factsOf(header, bytes), options);
    return infoOf(header, name, bytes.length);
  }

  /** The bytes stay as they are, so the replaced save is kept unless they already descend from it. */
  async #put(
    name: Segments,
    bytes: Uint8Array,
    facts: Facts,
    { overwrite }: SlotWriteOptions,
  ): Promise<Version> {
    const { shelf } = this.#session;
    const writer = this.#session.writerOf(name);
    const isSynced = await shelf.decisions.areWanted();
    const stored = await shelf.put(
      name,
      overwrite || isSynced ? await shelf.inspect(name) : undefined,
      async (old, conflict) => {
        if (!overwrite && (conflict || old)) throw conflict ?? revisionConflict();
        // This comes first, so that a sync never takes the save for one that was deleted here before.
        if (isSynced) await shelf.decisions.add({ name, gone: old?.lineage, came: facts.lineage });
        const relation = facts.lineage && old?.lineage && relate(facts.lineage, old.lineage);
        const oldBecomes = relation === 'same' || relation === 'descendant' ? 'earlier' : 'fork';
        return { ...facts, bytes, extension: shelf.extensionOf(bytes), oldBecomes };
      },
      writer.keep,
    );
    // The manager's next save must not take this write for a rival's.
    writer.seen &&= stored;
    this.#session.game.received.add(writer);
    return stored!;
  }

  #headerAtHand({ bytes, size }: StoredSave): SaveHeader | undefined {
    try {
      return this.#session.shelf.formats.readHeader(bytes, size);
    } catch {
      return undefined;
    }
  }

  async #describe(
    name: string[],
    save: StoredSave,
    known?: SaveHeader,
  ): Promise<{ info: SaveInfo; order: number }> {
    const { shelf } = this.#session;
    try {
      const header = known ?? (await shelf.headerOf(save));
      return { info: infoOf(header, name, save.size), order: noteOrder(shelf.storage, orderOf(header)) };
    } catch (error) {
      return { info: damagedInfo(storageError(error), name, save.size), order: Number.MIN_SAFE_INTEGER };
    }
  }
}
