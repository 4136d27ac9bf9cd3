import { describeError } from '../../base/failures.ts';
import { quote, SaveError } from '../errors.ts';
import { roomToIndent } from '../formats/json/json-meter.ts';
import { textIn } from '../formats/json/parse-json.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import type { Replaced, Shelf } from './shelf.ts';
import type { Segments } from './slot-name.ts';

export type SettingsValues = Record<string, unknown>;

/** Under this key, a synced file says which uploads it goes on from. It is no setting. */
export const SYNC_KEY = '$sync';

export interface StoredSettings {
  /** Those of the backup, if the file is damaged. */
  readonly stored: SettingsValues;
  readonly damaged?: SaveError | undefined;
  /** Undefined if there is no file. */
  readonly old: Replaced | undefined;
}

function kindOf(value: unknown): string {
  return Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
}

function isJson(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  return ['string', 'boolean', 'null', 'array'].includes(kindOf(value)) || isPlainObject(value);
}

/** Whether a stored value can stand in for its default. A default of null takes anything. */
export function fits(value: unknown, initial: unknown): boolean {
  return initial === null || initial === undefined || kindOf(value) === kindOf(initial);
}

/** Refuses whatever JSON would change or drop. */
export function encodeSettings(values: SettingsValues): Uint8Array {
  function check(this: SettingsValues, key: string): unknown {
    // The replacer's own argument has already been through `toJSON`.
    const value = this[key];
    if (isJson(value)) return value;
    throw new TypeError(`${quote(key)} holds something else.`);
  }
  try {
    return new TextEncoder().encode(`${JSON.stringify(values, check, 2)}\n`);
  } catch (cause) {
    throw new SaveError(
      'unsaveable',
      `Settings are strings, finite numbers, booleans, null, arrays and plain objects. ${describeError(cause)}`,
      { cause },
    );
  }
}

export function decodeSettings(bytes: Uint8Array): SettingsValues {
  try {
    const values: unknown = JSON.parse(textIn(roomToIndent(bytes)));
    if (!isPlainObject(values)) throw new TypeError('It holds no object.');
    // JSON.parse also yields what cannot be written back, such as 1e999.
    encodeSettings(values);
    return values;
  } catch (cause) {
    if (cause instanceof SaveError && cause.code !== 'unsaveable') throw cause;
    throw new SaveError('corrupt', `The file is damaged: ${quote(describeError(cause))}`, { cause });
  }
}

export async function readSettings(shelf: Shelf, name: Segments): Promise<StoredSettings> {
  const file = await shelf.read(name);
  if (!file) return { stored: {}, old: undefined };
  const { revision } = file;
  try {
    return { stored: decodeSettings(file.bytes), old: { revision, becomes: 'earlier' } };
  } catch (error) {
    const backup = await shelf.firstGood(name, await shelf.backups(name), async (bytes) =>
      decodeSettings(bytes),
    );
    return {
      stored: backup ? decodeSettings(backup.bytes) : {},
      damaged: new SaveError('corrupt', (error as SaveError).message, { cause: error, hasBackup: !!backup }),
      old: { revision, becomes: 'unreadable' },
    };
  }
}

export function describeSettings(name: Segments): string {
  return `Settings ${name.map(quote).join(', ')}`;
}
