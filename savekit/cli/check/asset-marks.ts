import { createHash } from 'node:crypto';
import { isOpenData } from '../../../base/asset-members.ts';
import { isObject } from '../../../base/protocol.ts';
import type { Registry } from '../../../base/registry.ts';
import { groupBy } from '../../snapshot/group-by.ts';
import { contentOf, peek } from '../../values/content.ts';

/** By the path of an object that an asset holds by position: what tells it from its neighbours. */
export type AssetMarks = Record<string, string>;

const BY_POSITION = /\/(key |value )?\d+$/;
/** A patch that tunes an item's numbers leaves these alone. */
const NAMING_KEYS = ['id', 'key', 'name', 'title'];
const MOST_VALUES = 200;

const listOf = (path: string): string => path.replace(BY_POSITION, '');

/** Every path that a save can hold. */
export function assetPathsOf(project: Registry): string[] {
  return [...project.contents.asset, ...project.assetMembers().map(({ path }) => path)].sort();
}

export function assetMarksOf(project: Registry): AssetMarks {
  const lists = groupBy(
    assetPathsOf(project).filter((path) => BY_POSITION.test(path)),
    listOf,
  );
  return Object.fromEntries(
    [...lists.values()].flatMap((paths) => {
      const items = paths.map((path) => project.assetAt(path)!);
      const key = NAMING_KEYS.find((each) => {
        const names = items.map((item) => peek(item, each));
        return (
          names.every((name) => typeof name === 'string' || typeof name === 'number') &&
          new Set(names).size === names.length
        );
      });
      return paths.map((path, i) => [
        path,
        key ? `${key} ${String(peek(items[i]!, key))}` : hashOf(items[i]!),
      ]);
    }),
  );
}

function hashOf(item: object): string {
  const hash = createHash('sha256');
  const values: unknown[] = [item];
  for (const value of values) {
    hash.update(`${isObject(value) ? Object.keys(value).slice(0, MOST_VALUES).join() : String(value)}\n`);
    if (isObject(value) && isOpenData(value) && values.length < MOST_VALUES)
      values.push(...contentOf(value).slice(0, MOST_VALUES));
  }
  return hash.digest('hex').slice(0, 12);
}

/** The old paths that now lead to another item, or to none, each with its item's new path if it has one. */
export function shiftedPaths(
  old: AssetMarks,
  now: AssetMarks,
  present: (path: string) => string,
): Map<string, string | undefined> {
  const before = new Map(Object.entries(old).map(([path, mark]) => [present(path), mark]));
  const keyOf = (path: string, mark: string | undefined): string => `${listOf(path)}\n${mark}`;
  const arrivals = new Map(
    Object.entries(now).flatMap(([path, mark]) =>
      before.get(path) === mark ? [] : [[keyOf(path, mark), path]],
    ),
  );
  const departures = new Set(
    [...before].flatMap(([path, mark]) => (now[path] === mark ? [] : keyOf(path, mark))),
  );
  return new Map(
    [...before].flatMap(([path, mark]) => {
      const next = arrivals.get(keyOf(path, mark));
      return now[path] !== mark && (next || departures.has(keyOf(path, now[path]))) ? [[path, next]] : [];
    }),
  );
}
