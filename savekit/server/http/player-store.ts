import { idOf } from '../../slots/slot-name.ts';
import { checkRevision, type SaveStorage, type StorageKey, type StoredSave } from '../../storage/storage.ts';
import { TaskQueue } from '../../storage/task-queue.ts';
import { LOG_KEY } from '../../slots/decisions.ts';
import type { ServerLimits } from './limits.ts';
import { Rate } from './rate.ts';
import { Refusal } from './refusal.ts';

/** Apart from the server's own slots and sessions, which may share the storage. */
const AREA = 'players';

/** A process counts a player's saves again once it has written this share of the room that was free. */
const SHARE = 1 / 16;

/** One player's part of a storage, under the limits. Its calls run in turn. */
export class PlayerStore {
  readonly requests: Rate;
  readonly writes: Rate;
  readonly traffic: Rate;
  readonly #storage: SaveStorage;
  readonly #prefix: StorageKey;
  readonly #limits: ServerLimits;
  readonly #queue = new TaskQueue();
  /** What can be written without counting, even if each write adds a save. */
  #room = { saves: 0, bytes: 0 };

  constructor(storage: SaveStorage, player: string, limits: ServerLimits) {
    this.#storage = storage;
    this.#prefix = [AREA, player];
    this.#limits = limits;
    this.requests = new Rate(limits.requestsPerMinute, 'requests');
    this.writes = new Rate(limits.writesPerMinute, 'writes');
    this.traffic = new Rate(limits.bytesPerMinute, 'bytes');
  }

  read(key: StorageKey, length: number): Promise<StoredSave | undefined> {
    return this.#inTurn(async () => {
      this.traffic.check(0);
      const save = await this.#storage.read(this.#own(key), length);
      return save && this.#sent(save, length);
    });
  }

  list(prefix: StorageKey, length: number): Promise<StoredSave[]> {
    return this.#inTurn(async () => {
      this.traffic.check(0);
      return (await this.#storage.list(this.#own(prefix), length)).map((save) => this.#sent(save, length));
    });
  }

  write(key: StorageKey, bytes: Uint8Array, replaces?: string, keepAs?: StorageKey): Promise<string> {
    return this.#inTurn(async () => {
      const options = { replaces, keepAs: keepAs && this.#own(keepAs), extension: '.sav' };
      if (this.#room.saves < 1 || this.#room.bytes < bytes.length)
        await this.#count(key, bytes.length, replaces, !!keepAs);
      this.#room.saves--;
      this.#room.bytes -= bytes.length;
      return this.#storage.write(this.#own(key), bytes, options);
    });
  }

  delete(key: StorageKey, revision: string | undefined): Promise<void> {
    return this.#inTurn(() => this.#storage.delete(this.#own(key), revision));
  }

  /** Refuses a write that would take the player past a limit, unless it makes nothing worse. */
  async #count(
    key: StorageKey,
    size: number,
    replaces: string | undefined,
    keepsOld: boolean,
  ): Promise<void> {
    const { saves: mostSaves, totalBytes } = this.#limits;
    const stored = await this.#storage.list(this.#prefix, 0);
    const own = idOf(this.#own(key));
    const old = stored.find((save) => idOf(save.key) === own);
    if (replaces === undefined) checkRevision(old?.revision, undefined);
    const free = {
      saves: mostSaves - stored.length,
      bytes: stored.reduce((left, save) => left - save.size, totalBytes),
    };
    const needs = old && !keepsOld ? { saves: 0, bytes: size - old.size } : { saves: 1, bytes: size };
    this.#room = { saves: 0, bytes: 0 };
    // A player who is out of room must still be able to send the record of a delete.
    if (idOf(key) === idOf(LOG_KEY) && !keepsOld) return;
    if (needs.saves > Math.max(free.saves, 0)) throw full(`${mostSaves} saves`);
    if (needs.bytes > Math.max(free.bytes, 0)) throw full(`${totalBytes} bytes`);
    this.#room = { saves: free.saves * SHARE, bytes: free.bytes * SHARE };
  }

  /** A key is a list, and is never joined into a path, so no segment can lead out of the prefix. */
  #own(key: StorageKey): StorageKey {
    return [...this.#prefix, ...key];
  }

  #sent(save: StoredSave, length: number): StoredSave {
    const bytes = save.bytes.subarray(0, length);
    this.traffic.use(bytes.length);
    return { ...save, key: save.key.slice(this.#prefix.length), bytes };
  }

  #inTurn<T>(task: () => Promise<T>): Promise<T> {
    return this.#queue.run([''], task);
  }
}

function full(limit: string): Refusal {
  return new Refusal(507, 'storage-full', `The server holds up to ${limit} for a player. Delete some saves.`);
}
