/** An empty array for objects. V8 takes `[]` to be for numbers, and drops compiled code when it learns better. */
export function objectList<Item>(): Item[] {
  const list: unknown[] = [null];
  list.pop();
  return list as Item[];
}
