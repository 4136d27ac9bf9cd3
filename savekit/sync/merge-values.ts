import stringify from 'fast-json-stable-stringify';
import { groupBy } from '../snapshot/group-by.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';

export function isEqual(one: unknown, other: unknown): boolean {
  return stringify(one) === stringify(other);
}

const own = (object: Record<string, unknown>, key: string): unknown =>
  Object.hasOwn(object, key) ? object[key] : undefined;

/** Merges two JSON values that have both come from `base`. Undefined stands for a value that is absent. */
export function mergeValues(base: unknown, local: unknown, remote: unknown): unknown {
  if (isEqual(local, base) || isEqual(local, remote)) return remote;
  if (isEqual(remote, base)) return local;
  if (isPlainObject(local) && isPlainObject(remote)) {
    const from = isPlainObject(base) ? base : {};
    const entries = [...new Set([...Object.keys(remote), ...Object.keys(local)])].map(
      (key) => [key, mergeValues(own(from, key), own(local, key), own(remote, key))] as const,
    );
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  if (Array.isArray(local) && Array.isArray(remote))
    return mergeLists(Array.isArray(base) ? base : undefined, local, remote);
  // Either will do for a preference, so a clash is settled as progress needs it.
  if (typeof local === 'number' && typeof remote === 'number') {
    const haveFallen = typeof base === 'number' && local < base && remote < base;
    return haveFallen ? Math.min(local, remote) : Math.max(local, remote);
  }
  if (typeof local === 'boolean' && typeof remote === 'boolean') return true;
  return local === undefined ? remote : local;
}

/** Whether the lists have an entry for each level or item, such as its stars, rather than being collections. */
function goByPlace(base: unknown[] | undefined, local: unknown[], remote: unknown[]): boolean {
  const items = [...(base ?? []), ...local, ...remote];
  if (items.every((item) => typeof item === 'boolean')) return true;
  if (local.length !== remote.length || !items.every((item) => typeof item === 'number')) return false;
  return base
    ? base.length === local.length
    : [local, remote].some((list) => new Set(list).size < list.length);
}

function countsOf(list: unknown[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of list.map((item) => stringify(item))) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

/** What tells an object from the others in a list, if anything does. */
function identityOf(item: unknown): string | undefined {
  const key = isPlainObject(item) && ['id', 'key', 'name'].find((each) => Object.hasOwn(item, each));
  return key ? stringify([key, item[key]]) : undefined;
}

/** Merges each object that the base and both sides have once, so that two changes to it do not make two items. */
function withMergedItems(lists: unknown[][]): unknown[][] {
  const groups = lists.map((list) => groupBy(list, identityOf));
  const merged = (item: unknown): unknown => {
    const identity = identityOf(item);
    const versions = groups.map((group) => group.get(identity) ?? []);
    if (identity === undefined || versions.some(({ length }) => length !== 1)) return item;
    const [base, local, remote] = versions.flat();
    return mergeValues(base, local, remote);
  };
  return lists.map((list) => list.map(merged));
}

/** What either side has added is there, and what either has removed is not. */
function mergeLists(base: unknown[] | undefined, local: unknown[], remote: unknown[]): unknown[] {
  if (goByPlace(base, local, remote)) {
    const length = Math.max(local.length, remote.length);
    return Array.from({ length }, (_, at) => mergeValues(base?.[at], local[at], remote[at]) ?? false);
  }
  [base, local, remote] = withMergedItems([base ?? [], local, remote]) as [unknown[], unknown[], unknown[]];
  const counts = [base, local, remote].map(countsOf);
  const taken = new Map<string, number>();
  return [...remote, ...local].filter((item) => {
    const text = stringify(item);
    const [before, here, there] = counts.map((each) => each.get(text) ?? 0);
    taken.set(text, (taken.get(text) ?? 0) + 1);
    return taken.get(text)! <= (mergeValues(before, here, there) as number);
  });
}
