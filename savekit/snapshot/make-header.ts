import { SaveError } from '../errors.ts';
import { type JsonValue, MAX_META_DEPTH, type SaveHeader } from './header.ts';
import { keyStep } from './places.ts';
import { isPlainObject } from './plain-object.ts';

export interface HeaderOptions {
  /** Plain JSON data for the save menu, such as the place and the hero's name. */
  meta?: JsonValue | undefined;
  /** An image, in any encoding. */
  thumbnail?: Uint8Array | undefined;
}

function copyMeta(value: unknown, place: string, depth: number): JsonValue {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value))
    return value as JsonValue;
  if (depth === MAX_META_DEPTH && typeof value === 'object')
    throw new SaveError(
      'unsaveable',
      `meta contains itself, or is nested more than ${MAX_META_DEPTH} deep, at ${place}.`,
    );
  if (typeof value === 'object' && Object.getPrototypeOf(value) === Array.prototype)
    return Array.from(value as unknown[], (item, i) => copyMeta(item, `${place}[${i}]`, depth + 1));
  if (!isPlainObject(value)) {
    throw new SaveError('unsaveable', `${place} is not plain JSON data, which is all that meta can hold.`);
  }
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(
    entries.map(([key, item]) => [key, copyMeta(item, place + keyStep(key), depth + 1)]),
  );
}

/** A slot sets `createdAt` to that of the save that it replaces. */
export function headerWith(
  { meta, thumbnail }: HeaderOptions,
  now: number,
  playTime: number,
  gameVersion: string,
): SaveHeader {
  if (thumbnail !== undefined && !(thumbnail instanceof Uint8Array)) {
    throw new SaveError('unsaveable', 'thumbnail must be a Uint8Array, such as the bytes of a PNG.');
  }
  return {
    savedAt: now,
    createdAt: now,
    playTime,
    gameVersion: String(gameVersion),
    meta: meta === undefined ? undefined : copyMeta(meta, 'meta', 0),
    thumbnail: thumbnail && new Uint8Array(thumbnail),
  };
}
