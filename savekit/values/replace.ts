import { isMap, isSet } from '../../base/built-ins.ts';
import type { Catalogue } from './catalogue.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { walkObjects } from './content.ts';

/** Puts each successor in place of its key, in the holders and in the game's data that these lead to, `constants` aside. */
export function replaceFrom(
  holders: readonly object[],
  successors: ReadonlyMap<unknown, unknown>,
  catalogue: Catalogue,
  constants?: ReadonlySet<object>,
): void {
  // A successor's own content is right already.
  const seen = new Set<unknown>(successors.values());
  for (const holder of holders) {
    replaceIn(holder, successors);
    walkObjects(holder, (object) => {
      const isNew = !constants?.has(object) && catalogue.isGameData(object) && isFirstSight(seen, object);
      if (isNew) replaceIn(object, successors);
      return isNew;
    });
  }
}

function replaceIn(holder: object, successors: ReadonlyMap<unknown, unknown>): void {
  const next = (value: unknown): unknown => (successors.has(value) ? successors.get(value) : value);
  if (isMap(holder) || isSet(holder)) {
    const entries = [...holder.entries()];
    if (!entries.flat().some((value) => successors.has(value))) return;
    holder.clear();
    for (const [key, value] of entries) {
      if (isMap(holder)) holder.set(next(key), next(value));
      else holder.add(next(value));
    }
    return;
  }
  for (const key of Object.keys(holder)) {
    const { value } = Object.getOwnPropertyDescriptor(holder, key)!;
    if (successors.has(value)) Reflect.set(holder, key, next(value));
  }
}
