import type { Places } from '../snapshot/places.ts';

/** What a load did. The entries are node paths, with the field after them where one is meant. */
export interface LoadReport {
  created: string[];
  /** By the paths that they had before the load. */
  removed: string[];
  /** What the save holds and this build has no place for. Later saves write it back. */
  leftOver: string[];
  /** References whose node was not found, and that are null now. */
  unresolved: string[];
  /** Whether someone has changed the file since it was written. */
  edited: boolean;
  /** Set if the level was built anew, because its start-up code was wired to a node that had to be made again. */
  rebuilt?: true;
}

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
