import { dataAt, isMap, isSet } from '../../base/built-ins.ts';
import { isData, isNode, isObject } from '../../base/protocol.ts';
import type { SaveDict, SaveHooks } from '../../base/hooks.ts';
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

/** The same for holders that a load has just filled, so that only their unsaved fields can be wrong. */
export function replaceUnsaved(
  holders: readonly object[],
  successors: ReadonlyMap<unknown, unknown>,
  catalogue: Catalogue,
): void {
  const inner = new Set<object>();
  for (const holder of holders) {
    const plan = catalogue.planOf(holder.constructor);
    if (!plan?.hasOnlyData || (holder as SaveHooks).saveToDict) {
      inner.add(holder);
      continue;
    }
    let count = 0;
    for (const key in holder) {
      const isUsual = key === plan.ownKeys[count];
      if (isUsual && plan.ownSlots[count++]! >= 0) continue;
      const value: unknown = isUsual ? (holder as SaveDict)[key] : dataAt(holder, key);
      if (!isObject(value) || !isData(value)) continue;
      if (successors.has(value)) Reflect.set(holder, key, successors.get(value));
      else if (!isNode(value) && catalogue.isGameData(value)) inner.add(value);
    }
  }
  replaceFrom([...inner], successors, catalogue);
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
  for (const key of ArrayBuffer.isView(holder) ? [] : Object.keys(holder)) {
    const { value } = Object.getOwnPropertyDescriptor(holder, key)!;
    if (successors.has(value)) Reflect.set(holder, key, next(value));
  }
}
