import type { StoredSave } from '../../storage/storage.ts';
import { Batches, packedSaves } from './batches.ts';
import type { Database } from './database.ts';
import { DURABLE, INDEXED_LENGTH, LEASED } from './table.ts';

export interface PlainWrite {
  readonly id: Uint8Array;
  readonly key: string;
  readonly bytes: Uint8Array;
  readonly revision: string;
  readonly replaces: string | undefined;
}

/** Gives the function that tries a write along with others. It resolves to false for one that meets any obstacle. */
export function sharedWrites(database: Database): (write: PlainWrite) => Promise<boolean> {
  const table = database.table.name;
  // It skips locked rows, so that one player never holds up the others.
  const statement = `
    with asked as (
      select * from unnest($1::bytea[], $2::text[], $3::text[], $4::text[], $5::int[], $6::int[])
        as asked (id, key, revision, replaces, start, size)
    ), locked as materialized (
      select id, revision, ${LEASED} as leased from ${table} t where id = any($1) for update skip locked
    ), replaced as (
      update ${table} t
      set bytes = substring($7::bytea from a.start for a.size), revision = a.revision, claim = null, token = null
      from asked a join locked l using (id)
      where t.id = any($1) and t.id = a.id and l.revision = a.replaces and not l.leased
      returning t.revision, ${DURABLE}
    ), created as (
      insert into ${table} (id, key, bytes, revision)
      select id, key, substring($7::bytea from start for size), revision from asked
      where id not in (select id from ${table} where id = any($1)) order by id
      on conflict do nothing
      returning revision, ${DURABLE}
    )
    select revision from replaced union all select revision from created`;
  const batches = new Batches<PlainWrite, boolean>(async (writes) => {
    const columns = (['id', 'key', 'revision', 'replaces'] as const).map((name) =>
      writes.map((each) => each[name]),
    );
    const rows = await database.query<{ revision: string }>(statement, [...columns, ...packedSaves(writes)]);
    const stored = new Set(rows.map(({ revision }) => revision));
    return writes.map(({ revision }) => stored.has(revision));
  });
  return (write) => batches.add(write, { rows: [write.key], bytes: write.bytes.length });
}

/** Gives the function that lists, without their bytes, the saves whose key starts with a text. */
export function sharedLists(database: Database): (start: string) => Promise<StoredSave[]> {
  const indexed = (text: string): string => `left(${text}, ${INDEXED_LENGTH})`;
  // Keys are ASCII below 127. The offset keeps the planner from reading the table once for all.
  const statement = `
    select at::int - 1 as at, found.* from unnest($1::text[]) with ordinality as asked (start, at), lateral (
      select key, length(bytes) as size, revision from ${database.table.name}
      where ${indexed('key')} >= ${indexed('start')} and ${indexed('key')} < ${indexed('start')} || chr(127)
        and starts_with(key, start) and bytes is not null
      offset 0
    ) as found`;
  const batches = new Batches<string, StoredSave[]>(async (starts) => {
    const lists = starts.map((): StoredSave[] => []);
    const rows = await database.query<{ at: number; key: string; size: number; revision: string }>(
      statement,
      [starts],
    );
    for (const { at, key, size, revision } of rows)
      lists[at]!.push({ key: JSON.parse(key) as string[], bytes: new Uint8Array(), size, revision });
    return lists;
  });
  return (start) => batches.add(start, { rows: [{}], bytes: 0 });
}
