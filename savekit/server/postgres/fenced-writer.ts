import { SaveError } from '../../errors.ts';
import type { FencedWrite, Lease } from '../leases.ts';
import { Batches, packedSaves } from './batches.ts';
import type { Database } from './database.ts';
import { checkStorable, DURABLE } from './table.ts';

export interface PostgresLease extends Lease {
  /** Of its row. */
  readonly id: Uint8Array;
}

/** Writes that are stored together or not at all. */
type Request = readonly FencedWrite[];

/** Why a write was not made: an earlier try made it, its row is locked, or its token is stale. */
type Obstacle = 'stored' | 'busy' | 'lost';

/** Writes under leases. */
export class FencedWriter {
  readonly #database: Database;
  readonly #statement: string;
  readonly #batches = new Batches((batch: Request[]) => this.#send(batch));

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

  async write(writes: Request): Promise<Lease[]> {
    for (const { bytes } of writes) checkStorable(bytes);
    const bytes = writes.reduce((size, write) => size + write.bytes.length, 0);
    const obstacles = await this.#batches.add(writes, { rows: writes.map(({ lease }) => lease), bytes });
    const blocked = writes.filter((write) => obstacles.has(write));
    if (blocked.length === 0 || blocked.some((write) => obstacles.get(write) === 'stored')) return [];
    const lost = blocked.filter((write) => obstacles.get(write) === 'lost').map(({ lease }) => lease);
    if (lost.length > 0) return lost;
    throw new SaveError('unavailable', 'Another transaction has its row locked. Try again.');
  }

  async #send(batch: readonly Request[]): Promise<ReadonlyMap<FencedWrite, Obstacle>[]> {
    const all = batch.flat();
    const rows = await this.#database.query<{ at: number; obstacle: Obstacle }>(this.#statement, [
      all.map(({ lease }) => (lease as PostgresLease).id),
      all.map(({ lease }) => lease.token),
      all.map(({ serial }) => serial),
      batch.flatMap((writes, request) => writes.map(() => request)),
      ...packedSaves(all),
    ]);
    const obstacles = new Map(rows.map(({ at, obstacle }) => [all[at]!, obstacle]));
    return batch.map(() => obstacles);
  }
}
