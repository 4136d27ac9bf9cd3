import { isObject } from '../../base/protocol.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';

/** Whether two values have the same content at any depth. `itemsOf` lists an object's, or gives null for one that only equals itself. */
export function areAlike(
  a: unknown,
  b: unknown,
  itemsOf: (object: object) => readonly unknown[] | null,
): boolean {
  const seen = new Set<unknown>();
  const pairs = [[a, b]];
  for (const [one, other] of pairs) {
    if (Object.is(one, other) || (isObject(one) && !isFirstSight(seen, one))) continue;
    if (!isObject(one) || !isObject(other) || one.constructor !== other.constructor) return false;
    const [ours, theirs] = [itemsOf(one), itemsOf(other)];
    if (!ours || ours.length !== theirs?.length) return false;
    ours.forEach((item, i) => Object.is(item, theirs[i]) || pairs.push([item, theirs[i]]));
  }
  return true;
}
