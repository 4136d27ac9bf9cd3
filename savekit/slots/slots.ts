import { SaveError } from '../errors.ts';
import type { FormatSet } from '../formats/format-set.ts';
import { storageError } from '../storage/storage-errors.ts';
import { HEAD_BYTES, type StorageKey, type StoredSave } from '../storage/storage.ts';
import { type BackupInfo, headerOf, type SaveInfo } from './save-info.ts';
import { backupId } from './shelf.ts';
import { type Segments, segmentsOf, type SlotName, startsWith } from './slot-name.ts';
import type { Seen, SlotReadOptions, SlotSession, SlotWriteOptions } from './slot-session.ts';

// Deletes that run side by side share their reads of a folder. This many stay below any limit on open files.
const DELETES_AT_ONCE = 64;

/** A manager's saves as a whole. Each method sees the saves that were called before it. */
export class Slots {
  readonly #session: SlotSession;

  /** @internal */
  constructor(session: SlotSession) {
    this.#session = session;
  }

  /** The slots whose names start with these segments, newest first. Damaged ones come last. */
  async list(prefix: SlotName = []): Promise<SaveInfo[]> {
    const key = this.#session.shelf.key(segmentsOf(prefix, 0));
    const formats = this.#session.formats();
    let saves = await this.#under(key, HEAD_BYTES);
    // With many large thumbnails, one more list is cheaper than a read for each slot.
    const short = saves.filter((save) => save.bytes.length < save.size && !headerOf(save, formats));
    if (short.length > 50) saves = await this.#under(key, 4 * HEAD_BYTES);
    const infos: SaveInfo[] = [];
    for (const save of saves) infos.push(await this.#describe(save.key.slice(1), save));
    return infos.sort((a, b) => b.savedAt - a.savedAt || (String(a.name) < String(b.name) ? -1 : 1));
  }

  /** The earlier versions of a slot, and the saves that were set aside, newest first. */
  async backups(slot: SlotName): Promise<BackupInfo[]> {
    const name = segmentsOf(slot);
    const session = this.#session;
    const backups = await session.inTurn([name], () => session.shelf.listBackups(name, HEAD_BYTES));
    return Promise.all(
      backups.map(async (save) => ({
        ...(await this.#describe(name, save)),
        id: save.id,
        isSetAside: !save.keep,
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
    this.#session.deleting.emit((other) => other.length === name.length && startsWith(other, name));
    await this.#removeInTurn(name);
  }

  /** Deletes what `list(prefix)` lists. The prefix cannot be empty. */
  async deleteAll(prefix: SlotName): Promise<void> {
    const start = segmentsOf(prefix);
    const { shelf, deleting } = this.#session;
    deleting.emit((name) => startsWith(name, start));
    await forEachSave(await this.#under(shelf.key(start), 0), (key) => this.#removeInTurn(key.slice(1)));
    // Backups outlive a file that the player deleted.
    await forEachSave(await this.#under(shelf.backupKey(start), 0), async (key) => {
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
      const { bytes, revision } = await session.read(source, {});
      if (session.stateOf(source) === session.stateOf(target)) return;
      await shelf.assertUnowned(source);
      // The old name goes last, so an interruption leaves two slots rather than none.
      const moved = await this.#put(target, bytes, options);
      // The guard against rivals goes along, and so does a conflict that one has caused.
      const { seen } = session.stateOf(source);
      if (seen) session.stateOf(target).seen = seen.revision === revision ? moved : seen;
      let serial = (await shelf.backups(target))[0]?.serial ?? 0;
      for (const { id, keep } of (await shelf.backups(source)).reverse()) {
        const backup = (await shelf.storage.read(shelf.backupKey(source, id)))?.bytes;
        if (!backup) continue;
        const extension = extensionOf(backup, session.formats());
        await shelf.storage.write(shelf.backupKey(target, backupId(++serial, keep)), backup, { extension });
      }
      await this.#remove(source, revision);
    });
  }

  /** The slot's file as it is, even if it is damaged. */
  export(slot: SlotName, options: SlotReadOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
    return this.#session.peek(slot, options, async (bytes) => bytes as Uint8Array<ArrayBuffer>);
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
      this.#session.formats().checkSize(blob.size);
      return this.#receive(name, new Uint8Array(await blob.arrayBuffer()), options);
    });
  }

  async #under(prefix: StorageKey, length: number): Promise<StoredSave[]> {
    const session = this.#session;
    await session.queue.settled();
    return session.inTurn([], () => session.shelf.storage.list(prefix, length));
  }

  #removeInTurn(name: Segments): Promise<void> {
    return this.#session.inTurn([name], () => this.#remove(name));
  }

  async #remove(name: Segments, revision?: string): Promise<void> {
    await this.#session.shelf.remove(name, revision);
    this.#session.stateOf(name).seen = undefined;
  }

  async #receive(name: string[], bytes: Uint8Array, options: SlotWriteOptions): Promise<SaveInfo> {
    await this.#session.formats().verify(bytes);
    await this.#put(name, bytes, options);
    return this.#describe(name, { key: this.#session.shelf.key(name), bytes, size: bytes.length });
  }

  async #put(name: Segments, bytes: Uint8Array, { overwrite = false }: SlotWriteOptions): Promise<Seen> {
    const session = this.#session;
    const formats = session.formats();
    const revision = await session.write(
      name,
      formats,
      extensionOf(bytes, formats),
      { overwrite },
      async () => bytes,
    );
    // A manager is not its own rival.
    const seen = { revision, isGood: false, createdAt: undefined };
    session.stateOf(name).seen &&= seen;
    return seen;
  }

  async #describe(name: string[], { key, bytes, size }: Omit<StoredSave, 'revision'>): Promise<SaveInfo> {
    const formats = this.#session.formats();
    try {
      for (;;) {
        const header = (bytes.length > 0 || size === 0) && formats.readHeader(bytes, size);
        if (header) return { ...header, name, size };
        const more = await this.#session.shelf.storage.read(key, Math.max(bytes.length * 16, HEAD_BYTES));
        if (!more || (more.size === size && more.bytes.length <= bytes.length)) {
          throw new SaveError('corrupt', 'The save is cut short.');
        }
        ({ bytes, size } = more);
      }
    } catch (error) {
      const blank = {
        savedAt: 0,
        createdAt: 0,
        playTime: 0,
        gameVersion: '',
        meta: undefined,
        thumbnail: undefined,
      };
      return { ...blank, name, size, damaged: storageError(error) };
    }
  }
}

/** A failure is thrown once nothing is running any more. */
async function forEachSave(saves: StoredSave[], work: (key: StorageKey) => Promise<void>): Promise<void> {
  for (let at = 0; at < saves.length; at += DELETES_AT_ONCE) {
    const tasks = saves.slice(at, at + DELETES_AT_ONCE).map(({ key }) => work(key));
    await Promise.allSettled(tasks);
    await Promise.all(tasks);
  }
}

function extensionOf(bytes: Uint8Array, { reads, writes }: FormatSet): string {
  return (reads.find((format) => format.recognizes?.(bytes)) ?? writes).extension;
}
