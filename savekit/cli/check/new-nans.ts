import { SIZE_OF_TAG } from '../../snapshot/math-kinds.ts';
import { Places } from '../../snapshot/places.ts';
import { indexOf } from '../../snapshot/scanner.ts';
import { type Snapshot, topPathOf } from '../../snapshot/snapshot.ts';
import { NUMBER } from '../../snapshot/tags.ts';

/** The places where migrations have put `NaN`. One that the save had, and that they have only moved, does not count. */
export function newNaNs(saved: Snapshot, migrated: Snapshot): string[] {
  const [before, after] = [nansIn(saved), nansIn(migrated)];
  const known = new Set(before);
  return after.length > before.length ? after.filter((place) => !known.has(place)) : [];
}

function nansIn({ records, levels }: Snapshot): string[] {
  const found: string[] = [];
  for (const [top, each] of [
    ['/root', records] as const,
    ...levels.map((level) => [topPathOf(level), level.records] as const),
  ]) {
    const index = indexOf(each);
    const places = new Places(index, top);
    index.everyValue(({ value, numbers }, tag, holder, position) => {
      const hasNaN =
        tag === NUMBER ? Number.isNaN(value) : numbers.subarray(0, SIZE_OF_TAG[tag]).includes(NaN);
      if (hasNaN) found.push(places.ofValue(holder, position));
    });
  }
  return found;
}
