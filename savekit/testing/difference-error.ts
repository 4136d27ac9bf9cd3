import type { Comparison } from './worlds/compare.ts';
import type { Difference } from './worlds/difference.ts';

const MOST_LISTED = 5;

/** Drops what only the comparison needs, so that a test runner does not print the whole game. */
export function plain({ change, node, field, place, a, b }: Difference): Difference {
  return { change, node, field, place, a, b };
}

/** What the two sides of a difference are called. */
export type Sides = readonly [a: string, b: string];

export const ORIGINAL_AND_LOADED: Sides = ['original', 'loaded'];

export function lineOf({ place, a, b }: Difference, sides: Sides): string {
  return `  ${place}: ${a}, but ${sides[1]} ${b}`;
}

/** What `assertResumes` and `assertLoadsFourWays` throw. In each difference, `a` is what was expected and `b` what the load gave. */
export class DifferenceError extends Error {
  override readonly name = 'DifferenceError';
  /** Those of the first difference. */
  readonly node: string;
  readonly field: string;
  readonly differences: readonly Difference[];
  /** From `assertResumes`: the step after which the copies differ, as `play` counts. */
  declare readonly step?: number;
  /** Which of the helper's ways of loading failed. */
  declare readonly way: string;

  /** @internal */
  constructor(
    when: string,
    { found, count }: Pick<Comparison, 'found' | 'count'>,
    advice: readonly string[],
    details: Pick<DifferenceError, 'step' | 'way'>,
    sides: Sides = ORIGINAL_AND_LOADED,
  ) {
    const width = Math.max(...sides.map(({ length }) => length)) + 1;
    const [first, ...others] = found.slice(0, MOST_LISTED + 1);
    const lines = [
      `${first!.place} differs ${when}.`,
      ...[first!.a, first!.b].map((text, i) => `  ${`${sides[i]}:`.padEnd(width)} ${text}`),
      ...advice,
      ...(count > 1 ? [`Other differences (${count - 1}):`] : []),
      ...others.map((each) => lineOf(each, sides)),
    ];
    super(lines.join('\n'));
    this.node = first!.node;
    this.field = first!.field;
    this.differences = found.map(plain);
    Object.assign(this, details);
  }
}
