import { derived } from '../../snapshot/derived.ts';
import type { SceneTable } from '../../snapshot/records.ts';

const NONE: readonly number[] = [];

const listsOf = derived(({ parents }: SceneTable) => {
  const lists = Array<number[] | undefined>(parents.length + 1).fill(undefined);
  parents.forEach((parent, entry) => (lists[parent + 1] ??= []).push(entry));
  return lists;
});

/** The entries that a scene places below an entry, or below its root for -1. */
export function childrenIn(table: SceneTable | undefined, entry: number): readonly number[] {
  return (table && listsOf(table)[entry + 1]) ?? NONE;
}
