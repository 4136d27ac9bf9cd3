import { type IDBPDatabase, type IDBPObjectStore, openDB } from 'idb';
import { describeError } from '../../../base/failures.ts';
import { SaveError } from '../../errors.ts';
import { ignore, storageError } from '../storage-errors.ts';
import { revisionConflict, type StoredSave } from '../storage.ts';
import { abortOnLeaving, pauseForLeaving } from './leaving.ts';
import { databaseLost, type Job, Watchdog } from './watchdog.ts';

// A head holds the first bytes of a save. A longer save also has a body, under its revision, so that
// neither a list nor a move to the backups touches more than the head.
interface Schema {
  heads: { key: HeadKey; value: StoredSave; indexes: { key: string[] } };
  bodies: { key: string; value: Uint8Array };
}
export type HeadKey = [key: string[], revision: string];
type Store<Name extends keyof Schema> = IDBPObjectStore<Schema, (keyof Schema)[], Name, 'readwrite'>;
export type Work<T> = (heads: Store<'heads'>, bodies: Store<'bodies'>, job: Job) => Promise<T>;

/** An urgent transaction is one that writes, and does not wait for answers. */
type Mode = 'readonly' | 'readwrite' | 'urgent';

const RETRIES = 2;

/** A connection that opens at first use, and again after a failure. Every failure is a `SaveError`. */
export class Database {
  readonly #name: string;
  readonly #watchdog: Watchdog;
  #connection: Promise<IDBPDatabase<Schema>> | undefined;

  constructor(name: string, timeout: number) {
    this.#name = name;
    this.#watchdog = new Watchdog(timeout);
  }

  /** Runs `work` as one transaction, and resolves once that is durable. */
  async transact<T>(mode: Mode, work: Work<T>, size = 0): Promise<T> {
    for (let retries = 0; ; retries++) {
      const job: Job = { size };
      try {
        return await this.#watchdog.watch(job, () => this.#attempt(mode, work, job));
      } catch (error) {
        const kind = (error as Error | null)?.name;
        if (kind === 'ConstraintError') throw revisionConflict();
        if (kind === 'QuotaExceededError') throw storageError(error, true);
        // Browsers drop the connections of pages in the background.
        if (job.isOver || !(error instanceof SaveError)) this.#disconnect();
        if (error instanceof SaveError) throw error;
        if (retries === RETRIES) throw databaseLost(`keeps failing (${describeError(error)})`, error);
      }
    }
  }

  async #attempt<T>(mode: Mode, work: Work<T>, job: Job): Promise<T> {
    const database = await (this.#connection ??= this.#open());
    if (mode !== 'urgent' && pauseForLeaving()) await pauseForLeaving();
    if (job.isOver) throw new Error('The database opened too late.');
    const transaction = database.transaction(
      ['heads', 'bodies'],
      (mode === 'readonly' ? mode : 'readwrite') as 'readwrite',
      {
        durability: 'strict',
      },
    );
    const errors: unknown[] = [];
    const abort = (job.abort = () => {
      try {
        transaction.abort();
      } catch {
        // It has ended already.
      }
    });
    transaction.done.catch(ignore);
    transaction.onerror = ({ target }) => errors.push((target as IDBRequest).error);
    const result = work(transaction.objectStore('heads'), transaction.objectStore('bodies'), job);
    result.catch((error: unknown) => {
      errors.push(error);
      abort();
    });
    // When a commit exceeds the quota, Chromium may never answer the requests in it.
    const ended = new Promise<Event>((end) => (transaction.oncomplete = transaction.onabort = end));
    const { type } = await abortOnLeaving(abort, ended);
    if (type === 'complete') return result;
    // Browsers differ in whether the transaction or a request has the cause. The others have an `AbortError`.
    const cause = [transaction.error, ...errors].find(
      (error) => error && (error as Error).name !== 'AbortError',
    );
    throw cause ?? new Error('The browser aborted the transaction.');
  }

  #open(): Promise<IDBPDatabase<Schema>> {
    return openDB<Schema>(this.#name, 1, {
      upgrade(created) {
        const heads = created.createObjectStore('heads', { keyPath: ['key', 'revision'] });
        heads.createIndex('key', 'key', { unique: true });
        created.createObjectStore('bodies');
      },
      blocking: () => this.#disconnect(),
    });
  }

  #disconnect(): void {
    this.#connection?.then((database) => database.close(), ignore);
    this.#connection = undefined;
  }
}
