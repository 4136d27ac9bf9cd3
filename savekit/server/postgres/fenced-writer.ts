import { SaveError } from '../../errors.ts';
import type { FencedWrite, Lease } from '../leases.ts';
import type { Database } from './database.ts';
import { checkStorable, DURABLE } from './table.ts';

export interface PostgresLease extends Lease {
  /** Of its row. */
  readonly id: Uint8Array;
}

/** Writes that are stored together or not at all. */
interface Request {
  readonly writes: readonly FencedWrite[];
  resolve(lost: Lease[]): void;
  reject(error: unknown): void;
}

/** Why a write was not made: an earlier try made it, its row is locked, or its token is stale. */
type Obstacle = 'stored' | 'busy' | 'lost';

// Few enough statements at once to leave connections for renewals and for the game.
const MOST_STATEMENTS = 4;
const MOST_WRITES = 64;
const MOST_BYTES = 1 << 20;

/** Writes under leases. Requests that wait at the same time share a statement, and so a disk flush. */
export class FencedWriter {
  readonly #database: Database;
  readonly #statement: string;
  readonly #waiting = new Set<Request>();
  #running = 0;

  constructor(database: Database) {
    const table = database.table.name;
    this.#database = database;
    // It skips locked rows, so that it never deadlocks and one player never holds up the others.
    this.#statement = `
      with asked as (
        select *, token || '-' || serial as revision
        from unnest($1::bytea[], $2::bigint[], $3::bigint[], $4::int[], $5::int[], $6::int[])
          with ordinality as asked (id, token, serial, request, start, size, at)
      ), locked as materialized (
        select id, token, serial from ${table} where id = any($1) for update skip locked
      ), refused as materialized (
        select a.* from asked a left join locked l using (id)
        where (l.token = a.token and l.serial < a.serial) is not true
      ), written as (
        update ${table} t
        set bytes = substring($7::bytea from a.start for a.size), revision = a.revision, serial = a.serial,
          expires_at = clock_timestamp() + t.term
        from asked a
        where t.id = any($1) and t.id = a.id and a.request not in (select request from refused)
        returning ${DURABLE}
      )
      select at::int - 1 as at, coalesce((
        select case when t.revision = r.revision then 'stored' when t.token = r.token then 'busy' end
        from ${table} t where t.id = r.id
      ), 'lost') as obstacle
      from refused r`;
  }

  write(writes: readonly FencedWrite[]): Promise<Lease[]> {
    return new Promise((resolve, reject) => {
      for (const { bytes } of writes) checkStorable(bytes);
      this.#waiting.add({ writes, resolve, reject });
      if (this.#running < MOST_STATEMENTS) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#running++;
    // The saves of one frame get the chance to join.
    await new Promise((resolve) => setImmediate(resolve));
    while (this.#waiting.size > 0) {
      const batch = this.#takeBatch();
      await this.#send(batch).catch((error: unknown) => {
        for (const request of batch) request.reject(error);
      });
    }
    this.#running--;
  }

  #takeBatch(): Request[] {
    const batch: Request[] = [];
    const leases = new Set<Lease>();
    let size = 0;
    for (const request of this.#waiting) {
      const { writes } = request;
      for (const { bytes } of writes) size += bytes.length;
      // A statement can update a row only once.
      const isFull =
        size > MOST_BYTES || leases.size >= MOST_WRITES || writes.some(({ lease }) => leases.has(lease));
      if (isFull && batch.length > 0) break;
      for (const { lease } of writes) leases.add(lease);
      batch.push(request);
      this.#waiting.delete(request);
    }
    return batch;
  }

  async #send(batch: readonly Request[]): Promise<void> {
    const all = batch.flatMap(({ writes }) => writes);
    let end = 1;
    const rows = await this.#database.query<{ at: number; obstacle: Obstacle }>(this.#statement, [
      all.map(({ lease }) => (lease as PostgresLease).id),
      all.map(({ lease }) => lease.token),
      all.map(({ serial }) => serial),
      batch.flatMap(({ writes }, request) => writes.map(() => request)),
      all.map(({ bytes }) => (end += bytes.length) - bytes.length),
      all.map(({ bytes }) => bytes.length),
      // One value travels as it is, where an array of them would travel as hexadecimal text.
      Buffer.concat(all.map(({ bytes }) => bytes)),
    ]);
    const obstacles = new Map(rows.map(({ at, obstacle }) => [all[at]!, obstacle]));
    for (const request of batch) settle(request, obstacles);
  }
}

function settle(request: Request, obstacles: ReadonlyMap<FencedWrite, Obstacle>): void {
  const blocked = request.writes.filter((write) => obstacles.has(write));
  const lost = blocked.filter((write) => obstacles.get(write) === 'lost').map(({ lease }) => lease);
  if (blocked.length === 0 || blocked.some((write) => obstacles.get(write) === 'stored')) request.resolve([]);
  else if (lost.length > 0) request.resolve(lost);
  else request.reject(new SaveError('unavailable', 'Another transaction has its row locked. Try again.'));
}
