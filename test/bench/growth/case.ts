/** Builds an input of size `n`, and gives the work that is timed. */
export type Prepare = (n: number) => (() => unknown) | Promise<() => unknown>;

/** `constant` marks work that should not follow `n` at all. */
export type Case = readonly [name: string, n: number, prepare: Prepare, growth?: 'constant'];

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export async function inTurn(count: number, work: (index: number) => unknown): Promise<void> {
  for (let index = 0; index < count; index++) await work(index);
}
