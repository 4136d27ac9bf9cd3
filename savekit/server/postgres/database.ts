import { describeError } from '../../../base/failures.ts';
import type { SaveError } from '../../errors.ts';
import { ignore, storageError } from '../../storage/storage-errors.ts';
import { markLasting } from '../../storage/retry.ts';
import { checkSeconds, timeLimited } from '../../storage/time.ts';
import { isRefusal } from './refusals.ts';
import { type Table, tableNamed } from './table.ts';

/** What savekit uses of a `Pool` from the `pg` package. */
export interface PostgresPool {
  readonly ending?: boolean;
  query(config: { text: string; values: unknown[] }): Promise<{ rows: unknown[] }>;
  on(event: 'error', listener: () => void): unknown;
}

export interface PostgresOptions {
  /** Such as `saves` or `game.saves`. The default is `savekit_saves`. */
  table?: string;
  /** Seconds for which the storage's own calls are retried in an outage. The default is 10. */
  retryFor?: number;
  /** Seconds after which a statement without an answer counts as failed. The default is 10. */
  queryTimeout?: number;
}

const DISK_FULL = '53100';

const guarded = new WeakSet<PostgresPool>();

/** Runs single statements on one table, which it creates first. So a paused server holds no lock. */
export class Database {
  readonly table: Table;
  readonly #pool: PostgresPool;
  readonly #timeout: number;
  #ready: Promise<void> | undefined;

  constructor(pool: PostgresPool, { table = 'savekit_saves', queryTimeout = 10 }: PostgresOptions) {
    if (typeof pool?.query !== 'function') throw new TypeError('postgresStorage needs a Pool from pg.');
    this.table = tableNamed(table);
    this.#pool = pool;
    this.#timeout = checkSeconds('queryTimeout', queryTimeout);
    // Unheard, the error of an idle connection would end the process, with everyone's unsaved progress.
    if (!guarded.has(pool)) pool.on('error', ignore);
    guarded.add(pool);
  }

  /** One attempt. After a failure, the statement may or may not have taken effect, or may yet. */
  async query<Row>(text: string, values: unknown[]): Promise<Row[]> {
    try {
      await (this.#ready ??= this.#createTable());
      return await this.#send<Row>(text, values);
    } catch (error) {
      throw this.#translate(error);
    }
  }

  /** Only at the start: a table that vanishes later is a failure, not a world of new players. */
  async #createTable(): Promise<void> {
    try {
      // Looking first lets a role work that may use the table but not create one.
      const found = await this.#send('select where to_regclass($1) is not null', [this.table.name]);
      if (found.length === 0) await this.#send(this.table.create, []);
    } catch (error) {
      this.#ready = undefined;
      throw error;
    }
  }

  async #send<Row>(text: string, values: unknown[]): Promise<Row[]> {
    // pg's own limit drops a silent connection, but does not cover the wait for one.
    const config = { text, values, query_timeout: this.#timeout * 1000 };
    const { rows } = await timeLimited(this.#pool.query(config), this.#timeout, () => {
      // The pool cannot cancel that wait, and would send the statement however late, even after newer ones.
      Object.assign(config, { text: 'select', values: [] });
      throw new Error(`PostgreSQL gave no answer in ${this.#timeout} seconds.`);
    });
    return rows as Row[];
  }

  #translate(cause: unknown): SaveError {
    const { code = '' } = cause as { code?: string };
    const error = storageError(cause, code === DISK_FULL);
    // Node gives no message of its own when every address of a host refuses.
    if (!describeError(cause)) error.message += code;
    return isRefusal(cause) || this.#pool.ending ? markLasting(error) : error;
  }
}
