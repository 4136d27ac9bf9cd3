import { crc32 } from '#platform';
import type { Counter, Lineage, SaveHeader } from '../snapshot/header.ts';

/** Of the writers before these, a save remembers nothing. */
const MOST_COUNTERS = 32;

/** How one save stands to another. It is `unknown` where too many writers lie between them to tell. */
export type Relation = 'same' | 'descendant' | 'ancestor' | 'fork' | 'unknown';

/** A save that has no lineage starts one, which is named after its bytes and so is the same on every device. */
export function lineageOf({ lineage, savedAt }: SaveHeader, bytes: Uint8Array): Lineage {
  if (lineage) return lineage;
  // Bytes that end in their own checksum all have the same one.
  const hash = crc32(bytes.subarray(0, -4));
  const id = `${savedAt.toString(32)}-${hash.toString(32)}`;
  return { playthrough: id, order: savedAt, hash, counters: [[id, 0]] };
}

/** The lineage of a save that takes the place of `replaced`, and so descends from that too. */
export function descend(own: Lineage, replaced: Lineage | undefined): Lineage {
  if (!replaced) return own;
  const [writer, count] = own.counters[0]!;
  const counters = new Map([[writer, count]]);
  for (const [other, its] of [replaced.counters[0]!, ...own.counters, ...replaced.counters])
    if (other !== writer) counters.set(other, Math.max(its, counters.get(other) ?? 0));
  return {
    playthrough: own.playthrough,
    order: Math.max(own.order, replaced.order + 1),
    counters: [...counters].slice(0, MOST_COUNTERS),
  };
}

/** Whether that write is the save itself or one of its ancestors. */
export function hasWrite({ counters }: Pick<Lineage, 'counters'>, [writer, count]: Counter): boolean {
  return counters.some(([other, its]) => other === writer && its >= count);
}

/** Whether `save` is `other`, or descends from it. */
export function includes(save: Lineage, other: Lineage): boolean {
  return hasWrite(save, other.counters[0]!);
}

/** What `save` is to `other`. No clock takes part. */
export function relate(save: Lineage, other: Lineage): Relation {
  const [isLater, isEarlier] = [includes(save, other), includes(other, save)];
  if (isLater && isEarlier) return save.hash === other.hash ? 'same' : 'fork';
  if (isLater || isEarlier) return isLater ? 'descendant' : 'ancestor';
  const hasCommonWriter = save.counters.some(([writer]) => hasWrite(other, [writer, 0]));
  const mayHaveForgotten = Math.max(save.counters.length, other.counters.length) >= MOST_COUNTERS;
  return mayHaveForgotten && !hasCommonWriter ? 'unknown' : 'fork';
}
