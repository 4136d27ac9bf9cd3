import type { LoadReport } from '../snapshot/load-report.ts';
import type { Places } from '../snapshot/places.ts';

export type { LoadReport };

/** A path for each node would be a fifth of a large load's allocation, and few games read them. */
const MAX_EAGER_PATHS = 1000;

export function reportWith(
  places: Places,
  createdRows: readonly number[],
  added: string[],
  rest: Omit<LoadReport, 'created'>,
): LoadReport {
  const list = (): string[] => createdRows.map((row) => places.ofRow(row)).concat(added);
  const isEager = createdRows.length <= MAX_EAGER_PATHS;
  return isEager ? { created: list(), ...rest } : listLater({ created: [], ...rest }, 'created', list);
}

/** Leaves one of a report's lists to be made when it is first read. */
export function listLater(report: LoadReport, key: 'created' | 'leftOver', list: () => string[]): LoadReport {
  const set = (value: string[]): string[] =>
    Object.defineProperty(report, key, { value, writable: true })[key];
  return Object.defineProperty(report, key, { get: () => set(list()), set });
}
