import type { Comparison } from './worlds/compare.ts';
import type { Difference } from './worlds/difference.ts';

const MOST_LISTED = 5;

/** Drops what only the comparison needs, so that a test runner does not print the whole game. */
export function plain({ change, node, field, place, a, b }: Difference): Difference {
  return { change, node, field, place, a, b };
}

export function lineOf({ place, a, b }: Difference): string {
  return `  ${place}: ${a}, but loaded ${b}`;
}

/** What `assertResumes` and `assertLoadsFourWays` throw. In each difference, `a` is the original and `b` the loaded game. */
export class DifferenceError extends Error {
  override readonly name = 'DifferenceError';
  /** Those of the first difference. */
  readonly node: string;
  readonly field: string;
  readonly differences: readonly Difference[];
  /** From `assertResumes`: the step after which the copies differ, as `play` counts. */
  declare readonly step?: number;
  /** From `assertLoadsFourWays`. */
  declare readonly way?: string;

  /** @internal */
  constructor(
    when: string,
    { found, count }: Pick<Comparison, 'found' | 'count'>,
    advice: readonly string[],
    details: Pick<DifferenceError, 'step' | 'way'>,
  ) {
    const [first, ...others] = found.slice(0, MOST_LISTED + 1);
    const lines = [
      `${first!.place} differs ${when}.`,
      `  original: ${first!.a}`,
      `  loaded:   ${first!.b}`,
      ...advice,
      ...(count > 1 ? [`Other differences (${count - 1}):`] : []),
      ...others.map(lineOf),
    ];
    super(lines.join('\n'));
    this.node = first!.node;
    this.field = first!.field;
    this.differences = found.map(plain);
    Object.assign(this, details);
  }
}
