import { isObject } from '../../base/protocol.ts';
import { BY_ENTRY } from '../snapshot/records.ts';
import { peek } from '../values/content.ts';
import type { SaveHooks } from '../values/hooks.ts';
import { SavedObject } from '../values/stand-ins.ts';
import type { Identity } from '../values/value-reader.ts';
import type { ValueWriter } from '../values/value-writer.ts';
import { eachHeld, type Place } from './places.ts';

/**
 * An object that stands at a place of an entry is taken for the one that started there, unless a mark says otherwise.
 * `path` is the place that the object started at, or `''` if it had none.
 */
export type Mark<T = object> = readonly [object: T, entry: string, path: string];

export function marksIn(identities: readonly Identity[]): Mark<number>[] {
  return identities.flatMap(({ object, how, first, second }) =>
    how === BY_ENTRY ? [[object, first as string, second as string] as const] : [],
  );
}

/** Call it when all else is written. It passes over the objects that the records do not hold. */
export function writeMarks(values: ValueWriter, marks: Iterable<Mark>): void {
  for (const [object, entry, path] of marks) {
    if (!values.has(object)) continue;
    const number = values.numberMath(object);
    values.drain();
    values.out.startIdentity(number, BY_ENTRY);
    values.write(entry);
    values.write(path);
  }
}

/** The marks that an entry needs in what `values` has written. `present` gives the object that is written for another. */
export function marksFor(
  entry: string,
  places: readonly Place[],
  values: ValueWriter,
  present: (value: unknown) => unknown,
): Mark[] {
  const moved = new Set<Place>();
  const intruders = new Set<unknown>();
  for (const place of places) {
    if (!place.held) continue;
    const holder = present(place.object) as SaveHooks | undefined;
    const valueAt = holder && values.has(holder) ? readerOf(holder, values) : undefined;
    const plan = holder && values.catalogue.planOf(holder.constructor);
    const isExtra = (key: string): boolean => plan?.slotOf.has(key) === false;
    for (const [key, child] of place.held) {
      if (!child.isAt(place, key)) continue;
      const value = present(valueAt?.(key));
      const isThere = value === present(child.object);
      // A dictionary can hold the object under any key, and a record has no field for an extra one.
      if (!isThere || holder?.saveToDict || isExtra(key)) moved.add(child);
      if (!isThere && isObject(value)) intruders.add(value);
    }
  }
  if (moved.size + intruders.size === 0) return [];
  const marks: Mark[] = [];
  for (const place of places) {
    const object = present(place.object) as object;
    if ((intruders.delete(object) || moved.has(place)) && place.parent && values.has(object))
      marks.push([object, entry, place.path]);
  }
  for (const object of intruders) marks.push([object as object, entry, '']);
  return marks;
}

function readerOf(holder: object, { catalogue }: ValueWriter): (key: string) => unknown {
  const plan = catalogue.planOf(holder.constructor);
  if (!(holder instanceof Map || holder instanceof Set || holder instanceof SavedObject))
    return (key) => (plan ? plan.peek(holder, key) : peek(holder, key));
  const held = new Map<string, unknown>();
  eachHeld(holder, catalogue, (value, key) => held.set(String(key), value));
  return (key) => held.get(key);
}
