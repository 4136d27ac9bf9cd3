import { dataAt, isPlainObject, setOwn } from './built-ins.ts';
import { keysOfPath, stepOf } from './memento.ts';

/**
 * A save lists the keys that the plain objects among the defaults had, as paths: `stock`, `stock/wood`. So a load
 * can tell a key that a patch has added, which the saved object gains, from one that play had deleted.
 */

/** `isFixed` picks objects that gain nothing. */
export function keyPathsOf(defaults: object, isFixed: (object: object) => boolean = () => false): string[] {
  const paths: string[] = [];
  const seen = new Set<unknown>();
  const isOpen = (value: unknown): value is object =>
    isPlainObject(value) && !isFixed(value) && seen.size < seen.add(value).size;
  const holders = Object.entries(defaults).flatMap(([key, value]) =>
    isOpen(value) ? [[stepOf(key), value] as const] : [],
  );
  for (const [path] of holders) paths.push(path);
  for (const [path, holder] of holders) {
    for (const key of Object.keys(holder)) {
      const [inner, value] = [`${path}/${stepOf(key)}`, dataAt(holder, key)];
      paths.push(inner);
      if (inner.length < MAX_PATH && isOpen(value)) holders.push([inner, value]);
    }
  }
  return paths;
}

const MAX_PATH = 500;

/** The keys that lead to each place that is new in an object that both lists have. */
export function addedPaths(now: readonly string[], then: readonly string[]): string[][] {
  const known = new Set(then);
  return now
    .filter(
      (path) => !known.has(path) && path.includes('/') && known.has(path.slice(0, path.lastIndexOf('/'))),
    )
    .map(keysOfPath);
}

/** What the keys lead to, through plain objects. */
export function valueAt(top: unknown, keys: readonly string[]): unknown {
  return keys.reduce((holder, key) => (isPlainObject(holder) ? dataAt(holder, key) : undefined), top);
}

/** Gives the plain object that the keys but the last lead to that last key, if it lacks it and `mayGain`. */
export function gainKey(
  top: unknown,
  keys: readonly string[],
  valueFor: (holder: object) => unknown,
  mayGain: (holder: object) => boolean = () => true,
): void {
  const holder = valueAt(top, keys.slice(0, -1));
  const key = keys.at(-1)!;
  if (isPlainObject(holder) && !Object.hasOwn(holder, key) && Object.isExtensible(holder) && mayGain(holder))
    setOwn(holder, key, valueFor(holder));
}
