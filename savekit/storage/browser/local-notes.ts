import { fromBase64, toBase64 } from '#platform';
import { type StorageKey, type StoredSave, URGENT_BYTES } from '../storage.ts';

/** localStorage is missing in a worker, forbidden in some frames, and may be full. Nothing depends on it. */
function attempt<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/**
 * What a database keeps in localStorage, which answers at once and so also in a closing page: the order of
 * its last save, and a copy of each urgent write until its page hears how it went. WebKit lands none from a closing page.
 */
export class LocalNotes {
  readonly #start: string;

  constructor(database: string) {
    this.#start = `savekit ${JSON.stringify(database)} `;
  }

  nextOrder(least: number): number {
    const item = `${this.#start}order`;
    const last = Number(attempt((storage) => storage.getItem(item)));
    const order = Number.isSafeInteger(last) ? Math.max(least, last + 1) : least;
    attempt((storage) => storage.setItem(item, String(order)));
    return order;
  }

  write({ key, bytes, revision }: StoredSave): void {
    const size = this.list(key.slice(0, 1)).reduce((sum, save) => sum + save.size, bytes.length);
    if (size > URGENT_BYTES) return;
    attempt((storage) => storage.setItem(this.#itemOf(key), `${revision} ${toBase64(bytes)}`));
  }

  read(key: StorageKey): StoredSave | undefined {
    return attempt((storage) => {
      const [revision, text] = storage.getItem(this.#itemOf(key))?.split(' ') ?? [];
      const bytes = text === undefined ? undefined : fromBase64(text);
      return bytes && { key, bytes, size: bytes.length, revision: revision! };
    });
  }

  /** The copies whose keys start with or equal `prefix`. There are none but for a moment after an exit. */
  list(prefix: StorageKey): StoredSave[] {
    // Without its bracket, the text ends in the quote that closes a whole segment.
    const start = this.#itemOf(prefix).slice(0, -1);
    const keys = attempt((storage) =>
      Object.keys(storage)
        .filter((item) => item.startsWith(start))
        .map((item) => JSON.parse(item.slice(this.#start.length)) as StorageKey),
    );
    return keys?.flatMap((key) => this.read(key) ?? []) ?? [];
  }

  delete(key: StorageKey): void {
    attempt((storage) => storage.removeItem(this.#itemOf(key)));
  }

  #itemOf(key: StorageKey): string {
    return this.#start + JSON.stringify(key);
  }
}
