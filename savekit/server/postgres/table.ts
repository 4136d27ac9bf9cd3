import { sha256 } from '@noble/hashes/sha2.js';
import { escapeUnit, quote, SaveError } from '../../errors.ts';
import type { StorageKey } from '../../storage/storage.ts';

/** How much of a key the index for listing holds. A whole key can be too long for an index. */
export const INDEXED_LENGTH = 200;

// A read comes as one string, and V8's strings end at 2^29.
const MOST_BYTES = 250_000_000;

/** For a `returning` clause: makes the commit wait for the disk even where the connection would not. */
export const DURABLE = `case current_setting('synchronous_commit')
  when 'off' then set_config('synchronous_commit', 'on', true) end`;

/** Whether the row `t` is owned. */
export const LEASED = 'coalesce(t.expires_at > clock_timestamp(), false)';

export interface Table {
  /** Both are quoted, for use in a statement. */
  readonly name: string;
  readonly tokens: string;
  readonly create: string;
}

/**
 * A save and its lease share a row, so the lock that a write takes also holds the token still. A row
 * without bytes is the lease of a player who has no save yet.
 */
export function tableNamed(table: string): Table {
  const [, schema, own] = /^(?:([a-z_]\w{0,62})\.)?([a-z_]\w{0,49})$/i.exec(table) ?? [];
  if (!own) {
    throw new TypeError(
      `table must be up to 50 letters, digits and underscores, after an optional schema and a dot, not ${quote(String(table))}.`,
    );
  }
  const qualified = (name: string): string => `${schema ? `"${schema}".` : ''}"${name}"`;
  const name = qualified(own);
  const tokens = qualified(`${own}_tokens`);
  // "If not exists" alone fails when two servers get there together.
  const create = `
    select pg_advisory_xact_lock(hashtext('savekit'));
    create table if not exists ${name} (
      id bytea primary key,
      key text collate "C" not null,
      bytes bytea,
      revision text,
      claim uuid,
      token bigint,
      serial bigint,
      term interval,
      expires_at timestamptz,
      wanted_until timestamptz
    ) with (fillfactor = 70);
    create sequence if not exists ${tokens} owned by ${name}.token;
    create index if not exists "${own}_keys" on ${name} (left(key, ${INDEXED_LENGTH}));`;
  return { name, tokens, create };
}

/** Text that a database of any encoding can hold. Other text would fail a statement that players share. */
export function asciiOf(text: string): string {
  return text.replace(/[^ -~]/g, escapeUnit);
}

export function textOf(key: StorageKey): string {
  return asciiOf(JSON.stringify(key));
}

export function idOf(key: StorageKey): Uint8Array {
  return sha256(Buffer.from(textOf(key)));
}

/** Refuses what could be written but never read. */
export function checkStorable({ length }: Uint8Array): void {
  if (length <= MOST_BYTES) return;
  throw new SaveError(
    'too-large',
    `The save has ${length} bytes, and PostgreSQL storage takes ${MOST_BYTES}. Use gzip, or split it.`,
  );
}
