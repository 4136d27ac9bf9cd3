import { contentOf } from '../values/content.ts';
import { SavedObject } from '../values/stand-ins.ts';
import type { Claim } from './across-levels.ts';
import type { Thawed } from './thaw.ts';

function isRemoved(value: unknown): boolean {
  return value instanceof SavedObject && value.isRemoved;
}

/** Removes the branch of each removed node, and the row that marks a waiting one's place in its level. The world comes last in `all`. */
export function spreadRemovals(all: readonly Thawed[], claims: readonly Claim[]): void {
  for (const { nodes } of all) for (const node of nodes) node.isRemoved ||= isRemoved(node.parent);
  for (const [mark, waiting] of claims) mark.isRemoved ||= isRemoved(waiting);
}

/** A list loses what was removed, unless it `keepsPositions`. Other holders get null. */
export function dropRemovedFrom(holder: object, keepsPositions: boolean): void {
  if (holder instanceof SavedObject || !contentOf(holder).some(isRemoved)) return;
  if (holder instanceof Set || holder instanceof Map) {
    for (const [key, item] of holder.entries())
      if (isRemoved(key)) holder.delete(key);
      else if (holder instanceof Map && isRemoved(item)) holder.set(key, null);
  } else if (Array.isArray(holder) && !keepsPositions) {
    const rest = holder.filter((item) => !isRemoved(item));
    holder.length = 0;
    for (const item of rest) holder.push(item);
  } else
    for (const [key, item] of Object.entries(holder)) if (isRemoved(item)) Reflect.set(holder, key, null);
}
