import { decodeInBackground, encodeInBackground } from '../formats/format.ts';
import { childNames } from '../storage/child-names.ts';
import { randomId } from '../storage/random-id.ts';
import { hasCode, ignore } from '../storage/storage-errors.ts';
import type { StorageKey } from '../storage/storage.ts';
import { audienceOf } from './changes.ts';
import { descend, includes } from './lineage.ts';
import type { Plan, SaveShelf } from './save-shelf.ts';
import type { Segments } from './slot-name.ts';

/**
 * What a save may replace.
 * - `next`: only the save that its game goes on from. `guarded`: only the one that its manager last saw.
 * - `free`: any that is not newer. `cautious`: none.
 */
export type Claim = 'next' | 'guarded' | 'free' | 'cautious';

const AREA = 'saves-parked';

/**
 * A closing page can read nothing and check nothing, so its save is parked beside the slot, under a key of its
 * own. Whoever uses the slot next takes the save up, under the rules that its page would have followed.
 */
export class Parking {
  readonly #shelf: SaveShelf;
  /** The ids of the saves that this page is still going to write itself. */
  readonly #own = new Set<string>();

  constructor(shelf: SaveShelf) {
    this.#shelf = shelf;
  }

  get isNeeded(): boolean {
    return this.#shelf.storage.needsUrgentWrites ?? false;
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
    const key = [AREA, ...name, id];
    this.#own.add(id);
    const parking = storage.write(key, bytes, { extension: this.#shelf.extensionOf(bytes), isUrgent: true });
    audienceOf(storage).tellOtherTabs(name);
    try {
      await parking.catch(ignore);
      return await this.#thenDrop(key, write);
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
    for (const id of await this.#idsOf(name).catch(() => []))
      if (!this.#own.has(id)) await this.#takeUp(name, id, keep).catch(ignore);
  }

  async drop(name: Segments): Promise<void> {
    for (const id of await this.#idsOf(name))
      if (!this.#own.has(id)) await this.#shelf.storage.delete([AREA, ...name, id]);
  }

  /** Oldest first. */
  async #idsOf(name: Segments): Promise<string[]> {
    const ids = this.isNeeded ? await childNames(this.#shelf.storage, [AREA, ...name]) : [];
    return ids.sort((a, b) => Number.parseInt(a) - Number.parseInt(b));
  }

  async #takeUp(name: Segments, id: string, keep: number | undefined): Promise<void> {
    const shelf = this.#shelf;
    const { limits } = shelf.formats;
    const parked = await shelf.storage.read([AREA, ...name, id], limits.bytes);
    // One that this manager cannot read is another's.
    const { lineage, createdAt } = parked ? await shelf.check(parked) : {};
    if (!parked || !lineage) return;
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
    await this.#thenDrop(parked.key, async () => shelf.put(name, await shelf.inspect(name), plan, keep));
  }

  /** The parked copy outlasts only an outage. If it takes the room that the write needs, it goes first. */
  async #thenDrop<T>(key: StorageKey, write: () => Promise<T>): Promise<T> {
    const drop = (): Promise<void> => this.#shelf.storage.delete(key).catch(ignore);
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
