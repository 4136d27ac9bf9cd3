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
  if (createdRows.length <= MAX_EAGER_PATHS) return { created: list(), ...rest };
  let created: string[] | undefined;
  return {
    get created() {
      return (created ??= list());
    },
    set created(paths) {
      created = paths;
    },
    ...rest,
  };
}
