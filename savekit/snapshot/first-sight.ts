/** Adds an item to a set, and tells whether it was new. */
export function isFirstSight<Item>(seen: Set<Item>, item: Item): boolean {
  return seen.size < seen.add(item).size;
}
