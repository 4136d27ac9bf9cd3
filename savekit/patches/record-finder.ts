import type { FindRecords, SavedRecord } from './save-data.ts';
import type { PatchCatalogue } from './thaw.ts';

/** Finds those of the records that have not been removed. The list may grow. */
export function recordFinder(records: readonly SavedRecord[], { project }: PatchCatalogue): FindRecords {
  const present = (name: string): string => project.presentName('class', name);
  const classNamed = (name: string): Function | undefined => project.classNamed(present(name))?.type;
  return (type?: string | Function) => {
    if (type === undefined) return records.filter(({ isRemoved }) => !isRemoved);
    if (typeof type !== 'string' && typeof type !== 'function')
      throw new TypeError('records needs a class, or the name of one.');
    const wanted = typeof type === 'string' ? classNamed(type) : type;
    const isWanted = (name: string): boolean => {
      const own = classNamed(name);
      return wanted
        ? own === wanted || own?.prototype instanceof wanted
        : present(name) === present(type as string);
    };
    const verdicts = new Map<string, boolean>();
    return records.filter(({ type: name, bases, isRemoved }) => {
      // Where this build lacks either class, only the save knows that one extends the other.
      if (!isRemoved && !verdicts.has(name))
        verdicts.set(name, isWanted(name) || (!(wanted && classNamed(name)) && !!bases?.some(isWanted)));
      return !isRemoved && verdicts.get(name);
    });
  };
}
