import { decodeInBackground, encodeInBackground } from '../formats/format.ts';
import { childNames } from '../storage/child-names.ts';
import { randomId } from '../storage/random-id.ts';
import { hasCode, ignore } from '../storage/storage-errors.ts';
import { type StorageKey, type StoredSave, URGENT_BYTES } from '../storage/storage.ts';
import { audienceOf } from './changes.ts';
import { type differenceOf, withDifference } from './difference.ts';
import { descend, includes } from './lineage.ts';
import type { Plan, SaveShelf } from './save-shelf.ts';
import { idOf, type Segments } from './slot-name.ts';

/**
 * What a save may replace.
 * - `next`: only the save that its game goes on from. `guarded`: only the one that its manager last saw.
 * - `free`: any that is not newer. `cautious`: none.
 */
export type Claim = 'next' | 'guarded' | 'free' | 'cautious';

const AREA = 'saves-parked';
/** Ends the id of a parked save that holds only its difference from an earlier save of the slot. */
const DIFFERENCE = '-difference';

/**
 * A closing page can read nothing and check nothing, so its save is parked beside the slot, under a key of its
 * own. Whoever uses the slot next takes the save up, under the rules that its page would have followed.
 * A browser may drop a large save from a closing page, so that is parked twice: whole, and as what has changed.
 */
export class Parking {
  /** An autosave sets this, so that a game without one does not bundle it. */
  differenceOf: typeof differenceOf | undefined;
  readonly #shelf: SaveShelf;
  /** The ids of the saves that this page is still going to write itself. */
  readonly #own = new Set<string>();
  /** The large save that this page last loaded or wrote: for each autosave's slot, and under `''` for any other. */
  readonly #large = new Map<string, Uint8Array>();

  constructor(shelf: SaveShelf) {
    this.#shelf = shelf;
  }

  get isNeeded(): boolean {
    return this.#shelf.storage.needsUrgentWrites ?? false;
  }

  /** For a save that the page has loaded or written. An autosave can start after its slot was loaded. */
  noteStored(name: Segments, bytes: Uint8Array, hasAutosave: boolean): void {
    if (!this.isNeeded || bytes.length < URGENT_BYTES / 2) return;
    this.#large.set(hasAutosave ? idOf(name) : '', bytes);
  }

  /** Parks a save for as long as `write` takes to put it in its slot, which in a closing page is for ever. */
  async during<T>(
    name: Segments,
    bytes: Uint8Array,
    order: number,
    claim: Claim,
    write: () => Promise<T>,
  ): Promise<T> {
    const { storage } = this.#shelf;
    const id = `${order}-${claim}-${randomId()}`;
    const earlier = bytes.length > URGENT_BYTES && (this.#large.get(idOf(name)) ?? this.#large.get(''));
    const difference = earlier && this.differenceOf?.(earlier, bytes, URGENT_BYTES);
    const options = { extension: this.#shelf.extensionOf(bytes), isUrgent: true };
    this.#own.add(id);
    const parking = [
      ...(difference ? [storage.write([AREA, ...name, id + DIFFERENCE], difference, options)] : []),
      storage.write([AREA, ...name, id], bytes, options),
    ];
    audienceOf(storage).tellOtherTabs(name);
    try {
      await Promise.allSettled(parking);
      return await this.#thenDrop(name, id, write);
    } finally {
      this.#own.delete(id);
    }
  }

  /** The slots under a prefix that have a parked save. */
  async slotsUnder(prefix: Segments): Promise<Segments[]> {
    const saves = this.isNeeded ? await this.#shelf.storage.list([AREA, ...prefix], 0).catch(ignore) : [];
    return saves?.map(({ key }) => key.slice(1, -1)) ?? [];
  }

  /** Never fails: a parked save was not confirmed, and must not stand between a player and one that was. */
  async takeUp(name: Segments, keep: number | undefined): Promise<void> {
    // All are read first, as taking one up may push out the save that the next is a difference from.
    const saves = new Map<string, StoredSave | undefined>();
    for (const id of await this.#idsOf(name).catch(() => []))
      if (!this.#own.has(id)) saves.set(id, await this.#read(name, id).catch(ignore));
    for (const [id, parked] of saves) if (parked) await this.#takeUp(name, id, parked, keep).catch(ignore);
  }

  async drop(name: Segments): Promise<void> {
    for (const id of await this.#idsOf(name)) if (!this.#own.has(id)) await this.#delete(name, id);
  }

  /** Oldest first. */
  async #idsOf(name: Segments): Promise<string[]> {
    const ids = this.isNeeded ? await childNames(this.#shelf.storage, [AREA, ...name]) : [];
    return [...new Set(ids.map((id) => id.replace(DIFFERENCE, '')))].sort(
      (a, b) => Number.parseInt(a) - Number.parseInt(b),
    );
  }

  async #read(name: Segments, id: string): Promise<StoredSave | undefined> {
    const shelf = this.#shelf;
    const read = (key: StorageKey): Promise<StoredSave | undefined> =>
      shelf.storage.read(key, shelf.formats.limits.bytes);
    const whole = await read([AREA, ...name, id]);
    const difference = !whole && (await read([AREA, ...name, id + DIFFERENCE]));
    if (!difference) return whole;
    const backups = (await shelf.backups(name)).map((backup) => shelf.backupKey(name, backup.id));
    for (const key of [shelf.key(name), ...backups]) {
      const earlier = await read(key);
      const bytes = earlier && withDifference(earlier.bytes, difference.bytes);
      if (bytes) return { ...difference, bytes, size: bytes.length };
    }
    // Later saves have pushed out the one that it builds on.
    await shelf.storage.delete(difference.key);
    return undefined;
  }

  async #delete(name: Segments, id: string): Promise<void> {
    await Promise.all([id, id + DIFFERENCE].map((each) => this.#shelf.storage.delete([AREA, ...name, each])));
  }

  async #takeUp(name: Segments, id: string, parked: StoredSave, keep: number | undefined): Promise<void> {
    const shelf = this.#shelf;
    const { limits } = shelf.formats;
    // A save that this manager cannot read is left for the manager that parked it.
    const { lineage, createdAt } = await shelf.check(parked);
    if (!lineage) return;
    const { bytes } = parked;
    const claim = id.split('-')[1] as Claim;
    const format = shelf.formats.formatOf(bytes);
    const save = { bytes, extension: format.extension, lineage, createdAt, oldBecomes: 'earlier' } as const;
    const plan: Plan = async (old) => {
      const theirs = old?.lineage;
      if (theirs && includes(theirs, lineage)) return undefined;
      if (theirs && includes(lineage, theirs))
        return claim === 'next' ? { ...save, oldBecomes: 'exit' } : save;
      if (old && claim === 'cautious') return undefined;
      if (!theirs) return save;
      if (claim !== 'free' || theirs.order > lineage.order) {
        await shelf.keep(name, bytes, 'fork');
        audienceOf(shelf.storage).tell(name);
        return undefined;
      }
      // Its page did not know what it would replace, so the header has yet to say so.
      const facts = { lineage: descend(lineage, theirs), createdAt: old.createdAt! };
      const snapshot = await decodeInBackground(format, bytes, limits);
      Object.assign(snapshot.header, facts);
      return { ...save, ...facts, bytes: await encodeInBackground(format, snapshot, limits) };
    };
    await this.#thenDrop(name, id, async () => shelf.put(name, await shelf.inspect(name), plan, keep));
  }

  /** The parked copy outlasts only an outage. If it takes the room that the write needs, it goes first. */
  async #thenDrop<T>(name: Segments, id: string, write: () => Promise<T>): Promise<T> {
    const drop = (): Promise<void> => this.#delete(name, id).catch(ignore);
    try {
      const result = await write();
      await drop();
      return result;
    } catch (error) {
      if (!hasCode(error, 'unavailable')) await drop();
      if (hasCode(error, 'storage-full')) return write();
      throw error;
    }
  }
}
