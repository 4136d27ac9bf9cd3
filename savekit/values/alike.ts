import { isNode, isObject } from '../../base/protocol.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import { bytesOf } from '../snapshot/typed-arrays.ts';
import type { Catalogue } from './catalogue.ts';
import { contentOf } from './content.ts';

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

/** The same for what two calls of `saveToDict` gave. They may copy data, but no node or object of a registered class. */
export function areLikeCopies(a: unknown, b: unknown, catalogue: Catalogue): boolean {
  return areAlike(a, b, (object) => {
    if (isNode(object) || catalogue.planOf(object.constructor)) return null;
    if (ArrayBuffer.isView(object)) return [...bytesOf(object)];
    if (object instanceof Date) return [object.getTime()];
    return isPlainObject(object) ? Object.entries(object).flat() : contentOf(object);
  });
}
