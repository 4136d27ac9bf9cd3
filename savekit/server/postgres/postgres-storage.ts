import { fromBase64 } from '#platform';
import { OwnedConflict } from '../../storage/owners.ts';
import {
  checkRevision,
  revisionConflict,
  type SaveStorage,
  type StorageKey,
  type StoredSave,
} from '../../storage/storage.ts';
import type { Leases } from '../leases.ts';
import { during, retrying } from '../../storage/retry.ts';
import { checkSeconds } from '../../storage/time.ts';
import { Database, type PostgresOptions, type PostgresPool } from './database.ts';
import { postgresLeases } from './postgres-leases.ts';
import { type PlainWrite, sharedLists, sharedWrites } from './shared-statements.ts';
import { asciiOf, checkStorable, DURABLE, idOf, INDEXED_LENGTH, LEASED, textOf } from './table.ts';

export interface PostgresStorage extends SaveStorage {
  /** Shared by every server on the table. Player sessions use them. */
  readonly leases: Leases;
}

interface SaveRow {
  key: string;
  base64: string;
  size: number;
  revision: string;
}

interface OldRow {
  revision: string | null;
  leased: boolean;
}

const MOST_INTEGER = 2 ** 31 - 2;
/** Copying a larger save into a shared statement and out again costs more than a statement of its own. */
const MOST_SHARED_BYTES = 250_000;

function saveOf({ key, base64, size, revision }: SaveRow): StoredSave {
  return { key: JSON.parse(key) as string[], bytes: fromBase64(base64), size, revision };
}

/** Keeps saves in a table, which its first call creates. The pool stays the game's to end. */
export function postgresStorage(pool: PostgresPool, options: PostgresOptions = {}): PostgresStorage {
  const database = new Database(pool, options);
  const retryFor = checkSeconds('retryFor', options.retryFor ?? 10, true);
  const table = database.table.name;
  const persistently = <T>(attempt: () => Promise<T>): Promise<T> => retrying(attempt, during(retryFor));
  const query = <Row>(text: string, values: unknown[]): Promise<Row[]> =>
    persistently(() => database.query<Row>(text, values));
  const writeWithOthers = sharedWrites(database);
  const listWithOthers = sharedLists(database);

  async function select(where: string, value: unknown, length: number): Promise<StoredSave[]> {
    // As text, since pg garbles `bytea` on a `binary` pool, and a game may have its own parser for it.
    const rows = await query<SaveRow>(
      `select key, encode(substring(bytes for $2::int), 'base64') as base64, length(bytes) as size, revision
       from ${table} where bytes is not null and ${where}`,
      [value, Math.min(Math.ceil(length), MOST_INTEGER)],
    );
    return rows.map(saveOf);
  }

  async function writeAlone(
    { id, key, bytes, revision, replaces }: PlainWrite,
    keepAs?: StorageKey,
  ): Promise<void> {
    const [result] = await database.query<{ stored: boolean; leased: boolean }>(
      `with old as materialized (
         select bytes, revision, ${LEASED} as leased from ${table} t where id = $1 for update
       ), written as (
         insert into ${table} as t (id, key, bytes, revision)
         select $1, $2, $3, $4 from (select count(*) from old) as after_locking
         on conflict (id) do update
         set bytes = excluded.bytes, revision = excluded.revision, claim = null, token = null
         where (t.revision is null or t.revision in ($4, $5)) and not ${LEASED}
         returning ${DURABLE}
       ), kept as (
         insert into ${table} (id, key, bytes, revision)
         select $6, $7, bytes, revision from old, written where $6::bytea is not null and revision = $5
         on conflict (id) do update set bytes = excluded.bytes, revision = excluded.revision
       )
       select exists (select from written) or exists (select from old where revision = $4) as stored,
         exists (select from old where leased) as leased`,
      [id, key, bytes, revision, replaces, keepAs && idOf(keepAs), keepAs && textOf(keepAs)],
    );
    if (!result!.stored) throw result!.leased ? new OwnedConflict() : revisionConflict();
  }

  return {
    leases: postgresLeases(database),
    read: async (key, length = Infinity) => (await select('id = $1', idOf(key), length))[0],
    list(prefix, length) {
      // Without its bracket, the text ends in the quote that closes a whole segment.
      const start = textOf(prefix).slice(0, -1);
      if (length === 0) return persistently(() => listWithOthers(start));
      const where = `starts_with(left(key, ${INDEXED_LENGTH}), left($1, ${INDEXED_LENGTH})) and starts_with(key, $1)`;
      return select(where, start, length);
    },

    async write(key, bytes, { replaces, keepAs }) {
      checkStorable(bytes);
      // Chosen here, so that a retry knows its own write. Clearing the token fences a lease that ran out.
      const revision = crypto.randomUUID();
      const write = {
        id: idOf(key),
        key: textOf(key),
        bytes,
        revision,
        replaces: replaces && asciiOf(replaces),
      };
      const canShare = !keepAs && bytes.length <= MOST_SHARED_BYTES;
      await persistently(
        async () => (canShare && (await writeWithOthers(write))) || writeAlone(write, keepAs),
      );
      return revision;
    },

    async assertUnowned(key) {
      const leases = await query(`select 1 from ${table} t where id = $1 and ${LEASED}`, [idOf(key)]);
      if (leases.length > 0) throw new OwnedConflict();
    },

    async delete(key, revision) {
      const [old] = await query<OldRow>(
        `with old as materialized (
           select revision, ${LEASED} as leased from ${table} t where id = $1 for update
         ), deleted as (
           delete from ${table} using old
           where id = $1 and not old.leased and coalesce(old.revision = $2, true)
           returning ${DURABLE}
         )
         select * from old`,
        [idOf(key), revision && asciiOf(revision)],
      );
      if (old?.leased) throw new OwnedConflict();
      if (revision !== undefined) checkRevision(old?.revision ?? undefined, revision);
    },
  };
}
