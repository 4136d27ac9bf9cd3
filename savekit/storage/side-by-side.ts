/** Works on up to `atOnce` items at a time, in their order. A failure is thrown once nothing is running any more. */
export async function sideBySide<T>(
  items: readonly T[],
  atOnce: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  let next = 0;
  const drain = async (): Promise<void> => {
    while (next < items.length) await work(items[next++]!);
  };
  const workers = Array.from({ length: atOnce }, drain);
  await Promise.allSettled(workers);
  await Promise.all(workers);
}
