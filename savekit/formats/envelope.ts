import { fromBase64, toBase64 } from '#platform';
import { DEFAULT_GROUP } from '../../base/tree-terms.ts';
import { quote, SaveError } from '../errors.ts';
import {
  type Counter,
  type JsonValue,
  type Lineage,
  MAX_META_DEPTH,
  type SaveHeader,
} from '../snapshot/header.ts';
import { MAX_ID } from '../snapshot/id-set.ts';
import { FORMAT_VERSION, type Level, type Snapshot, type TreeState } from '../snapshot/snapshot.ts';
import { corrupt } from '../snapshot/verify.ts';

/** The small parts of a save are JSON in every format. This file writes and checks them. */
export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

export function isText(value: unknown): value is string {
  return typeof value === 'string';
}

export function isTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isText);
}

export function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) <= MAX_ID;
}

export function isBoolean(value: unknown): value is boolean {
  return typeof value === 'boolean';
}

function isNumber(value: unknown): value is number {
  return Number.isFinite(value);
}

function isMeta(value: unknown, depth = 0): value is JsonValue | undefined {
  if (typeof value !== 'object' || value === null) return true;
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return depth < MAX_META_DEPTH && items.every((item) => isMeta(item, depth + 1));
}

export function need<T>(
  value: unknown,
  test: (value: unknown) => value is T,
  place: string,
  what: string,
): T {
  if (test(value)) return value;
  throw corrupt(`${place} must be ${what}.`);
}

export function listOf<T>(value: unknown, test: (item: unknown) => item is T, place: string): T[] {
  if (isList(value) && value.every((item) => test(item))) return value as T[];
  throw corrupt(`${place} must be well formed.`);
}

export function checkKeys(fields: Fields, known: readonly string[], place: string): void {
  const stray = Object.keys(fields).find((key) => !known.includes(key));
  if (stray !== undefined)
    throw corrupt(`${place} has the key ${quote(stray)}, which is not one of ${known.join(', ')}.`);
}

export function checkVersion(version: unknown): number {
  if (!isCount(version) || version < 1)
    throw corrupt(`its format version must be from 1 to ${FORMAT_VERSION}.`);
  if (version <= FORMAT_VERSION) return version;
  throw new SaveError(
    'too-new',
    `The save has format version ${version}, and this build reads up to ${FORMAT_VERSION}. Update the game.`,
  );
}

export function decodeBase64(text: string): Uint8Array | undefined {
  return text.length % 4 === 0 && !/[^A-Za-z\d+/]/.test(text.replace(/==?$/, ''))
    ? fromBase64(text)
    : undefined;
}

/** `hash` is the checksum of all but the header. Only a header with a lineage needs it. */
export function headerToFields(
  { savedAt, createdAt, playTime, gameVersion, lineage, meta, thumbnail }: SaveHeader,
  hash: number | undefined,
): Fields {
  const date = (time: number): string => new Date(time).toISOString();
  return {
    savedAt: date(savedAt),
    createdAt: date(createdAt),
    playTime,
    gameVersion,
    lineage: lineage && {
      playthrough: lineage.playthrough,
      order: lineage.order,
      counters: lineage.counters,
      hash,
    },
    meta,
    thumbnail: thumbnail && toBase64(thumbnail),
  };
}

/** The last millisecond that a `Date` can hold. Far more orders than saves lie between it and an inexact number. */
const MAX_ORDER = 8.64e15;

/** A lineage that an edit has broken counts as none: the game is still there. */
export function lineageFromFields(value: unknown): Lineage | undefined {
  const { playthrough, order, counters, hash } = isFields(value) ? value : ({} as Fields);
  const isId = (id: unknown): id is string => isText(id) && /^[\w-]{1,32}$/.test(id);
  const isCounter = (counter: unknown): counter is Counter =>
    Array.isArray(counter) && counter.length === 2 && isId(counter[0]) && Number.isSafeInteger(counter[1]);
  const hasCounters = Array.isArray(counters) && counters.length > 0 && counters.every(isCounter);
  const hasOrder = isNumber(order) && Number.isInteger(order) && Math.abs(order) <= MAX_ORDER;
  return isId(playthrough) && hasOrder && hasCounters && isNumber(hash)
    ? { playthrough, order, counters, hash }
    : undefined;
}

export function headerFromFields(value: unknown): SaveHeader {
  const info = need(value, isFields, 'info', 'an object');
  const date = (key: string): number =>
    need(isText(info[key]) && Date.parse(info[key]), isNumber, `info.${key}`, 'a date');
  const isBytes = (bytes: unknown): bytes is Uint8Array => bytes !== undefined;
  return {
    savedAt: date('savedAt'),
    createdAt: date('createdAt'),
    playTime: need(info.playTime, isNumber, 'info.playTime', 'a number'),
    gameVersion: need(info.gameVersion, isText, 'info.gameVersion', 'text'),
    lineage: lineageFromFields(info.lineage),
    meta: need(info.meta, isMeta, 'info.meta', `nested at most ${MAX_META_DEPTH} deep`),
    thumbnail:
      info.thumbnail === undefined
        ? undefined
        : need(
            isText(info.thumbnail) ? decodeBase64(info.thumbnail) : undefined,
            isBytes,
            'info.thumbnail',
            'base64',
          ),
  };
}

type State = Pick<
  Snapshot,
  'scope' | 'group' | 'migrations' | 'nextId' | 'tree' | 'unsetGlobals' | 'globalKeys' | 'forgotten'
>;

export function stateToFields({
  scope,
  group,
  migrations,
  nextId,
  tree,
  unsetGlobals,
  globalKeys,
  forgotten,
}: State): Fields {
  const next = tree?.nextScene;
  return {
    scope,
    ...(group !== DEFAULT_GROUP && { group }),
    migrations,
    nextId,
    ...(tree && { time: tree.time, physicsLag: tree.physicsLag, random: tree.random }),
    ...(next && { [next.isReload ? 'reloadScene' : 'nextScene']: next.path }),
    ...(next?.isAnnounced && { announced: true }),
    ...(unsetGlobals.length > 0 && { unsetGlobals }),
    ...(!!globalKeys?.length && { globalKeys }),
    ...(forgotten.length > 0 && { forgotten }),
  };
}

export function stateFromFields(value: unknown): State {
  const state = need(value, isFields, 'state', 'an object');
  const isScope = (scope: unknown): scope is State['scope'] => scope === 'world' || scope === 'branch';
  return {
    scope: need(state.scope, isScope, 'state.scope', 'world or branch'),
    group: need(state.group ?? DEFAULT_GROUP, isText, 'state.group', 'a name'),
    migrations: need(state.migrations, isCount, 'state.migrations', 'a count'),
    nextId: need(state.nextId, isCount, 'state.nextId', 'a count'),
    tree: state.time === undefined ? null : treeFromFields(state),
    unsetGlobals: need(state.unsetGlobals ?? [], isTexts, 'state.unsetGlobals', 'a list of names'),
    ...(state.globalKeys !== undefined && {
      globalKeys: need(state.globalKeys, isTexts, 'state.globalKeys', 'a list of paths'),
    }),
    forgotten: need(state.forgotten ?? [], isTexts, 'state.forgotten', 'a list of keys'),
  };
}

export function levelFromFields(
  { key, within = '', leftAt = null }: Fields,
  position: number,
): Omit<Level, 'records'> {
  if (isText(key) && (within === null || isText(within)) && (leftAt === null || isNumber(leftAt)))
    return { key, within, leftAt };
  throw corrupt(
    `levels[${position}] needs text as its key, text or null as within, and a number or null as leftAt.`,
  );
}

/** More would be that many physics steps in the first frame. */
const MAX_PHYSICS_LAG = 3600;

function treeFromFields({ time, physicsLag, random, nextScene, reloadScene, announced }: Fields): TreeState {
  const isRandom = (words: unknown): words is TreeState['random'] =>
    Array.isArray(words) &&
    words.length === 4 &&
    words.every((word) => isNumber(word) && word === word >>> 0);
  const isLag = (lag: unknown): lag is number => isNumber(lag) && lag > -1 && lag < MAX_PHYSICS_LAG;
  const path = reloadScene ?? nextScene;
  return {
    time: need(time, isNumber, 'state.time', 'a number'),
    physicsLag: need(physicsLag, isLag, 'state.physicsLag', 'a few seconds at most'),
    random: need(random, isRandom, 'state.random', 'four whole numbers'),
    nextScene:
      path === undefined
        ? null
        : {
            path: need(path, isText, 'state.nextScene', 'a path'),
            isReload: reloadScene !== undefined,
            isAnnounced: need(announced ?? false, isBoolean, 'state.announced', 'true or false'),
          },
  };
}
