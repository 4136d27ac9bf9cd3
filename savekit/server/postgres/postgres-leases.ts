import type { Leases, LeaseStatus } from '../leases.ts';
import type { Database } from './database.ts';
import { FencedWriter, type PostgresLease } from './fenced-writer.ts';
import { DURABLE, idOf, LEASED, textOf } from './table.ts';

/** Leases that the database's clock times, so the clocks of the servers do not matter. */
export function postgresLeases(database: Database): Leases {
  const { name: table, tokens } = database.table;
  const writer = new FencedWriter(database);

  return {
    canTrade: true,

    async acquire(key, claim, seconds): Promise<PostgresLease | undefined> {
      const id = idOf(key);
      // Those who wait for a key lock its row as seldom as they can, as that delays the owner's writes.
      const [row] = await database.query<{ token: string }>(
        `insert into ${table} as t (id, key, claim, token, serial, term, expires_at)
         select $1, $2, $3, nextval($5), 0, term, clock_timestamp() + term
         from make_interval(secs => $4) as term
         where not exists (select from ${table} t where id = $1 and claim <> $3 and ${LEASED})
         on conflict (id) do update
         set token = case when t.claim = $3 then t.token else nextval($5) end,
           serial = case when t.claim = $3 then t.serial else 0 end,
           claim = $3, term = excluded.term, expires_at = clock_timestamp() + excluded.term,
           wanted_until = null
         where t.claim = $3 or not ${LEASED}
         returning token::text, ${DURABLE}`,
        [id, textOf(key), claim, seconds, tokens],
      );
      return row && { key, token: BigInt(row.token), id };
    },

    async ask(key, seconds) {
      await database.query(
        `update ${table} set wanted_until = clock_timestamp() + make_interval(secs => $2::float8 + 1)
         where id = $1 and (wanted_until > clock_timestamp() + make_interval(secs => $2)) is not true`,
        [idOf(key), seconds],
      );
    },

    async renew(leases: readonly PostgresLease[]) {
      // A row that is locked is being written, which renews it too.
      const rows = await database.query<{ at: number; status: LeaseStatus }>(
        `with mine as (
           select * from unnest($1::bytea[], $2::bigint[]) with ordinality as mine (id, token, at)
         ), due as materialized (
           select id from ${table} t join mine using (id, token)
           where t.expires_at < clock_timestamp() + t.term * 2 / 3
           for update of t skip locked
         ), renewed as (
           update ${table} set expires_at = clock_timestamp() + term where id in (select id from due)
         )
         select at::int - 1 as at, case when t.id is null then 'lost' else 'wanted' end as status
         from mine left join ${table} t using (id, token)
         where t.id is null or t.wanted_until > clock_timestamp()`,
        [leases.map(({ id }) => id), leases.map(({ token }) => token)],
      );
      const statuses = leases.map((): LeaseStatus => 'held');
      for (const { at, status } of rows) statuses[at] = status;
      return statuses;
    },

    write: (writes) => writer.write(writes),

    async release({ id, token }: PostgresLease) {
      await database.query(
        `with old as materialized (
           select bytes is null as is_blank from ${table} where id = $1 and token = $2 for update
         ), deleted as (
           delete from ${table} using old where id = $1 and is_blank
         )
         update ${table} set claim = null, token = null, expires_at = null, wanted_until = null
         from old where id = $1 and not is_blank`,
        [id, token],
      );
    },
  };
}
