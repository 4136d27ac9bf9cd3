import type { SaveHeader } from '../snapshot/header.ts';
import type { SaveStorage } from '../storage/storage.ts';

// A save's order is its date, unless the clock is behind a save that the storage has had: then it is just
// above that one's. So "newest first" holds when a clock is set back.

/** The highest that this process has met in each storage. */
const highest = new WeakMap<SaveStorage, number>();

/** Makes sure that later saves come after this order, and returns it. */
export function noteOrder(storage: SaveStorage, order: number): number {
  highest.set(storage, Math.max(order, highest.get(storage) ?? 0));
  return order;
}

export function orderOf({ lineage, savedAt }: SaveHeader): number {
  return lineage?.order ?? savedAt;
}

/** For a save that is made now. Calls get their orders in turn, awaited or not. */
export function nextOrder(storage: SaveStorage, now: number): number | Promise<number> {
  const least = noteOrder(storage, Math.max(now, (highest.get(storage) ?? 0) + 1));
  return storage.nextOrder?.(least) ?? least;
}
