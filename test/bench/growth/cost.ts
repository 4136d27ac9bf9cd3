import type { Case } from './case.ts';

export interface Cost {
  readonly ms: number;
  /** The most that the heap and buffers grew, garbage included. A page cannot tell. */
  readonly megabytes?: number;
}

/** Text says why there are no figures. */
export type Result = readonly [small: Cost, large: Cost] | string;

export async function compareSizes(
  [, , prepare]: Case,
  n: number,
  costOf: (work: () => unknown) => Promise<Cost>,
): Promise<Result> {
  try {
    const warmUp = await prepare(n);
    await warmUp();
    return [await costOf(await prepare(n)), await costOf(await prepare(n * 10))];
  } catch (error) {
    return String(error);
  }
}
