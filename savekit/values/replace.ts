import { isMap, isSet } from '../../base/built-ins.ts';
import { isData, isNode, isObject } from '../../base/protocol.ts';
import type { SaveHooks } from '../../base/hooks.ts';
import type { Catalogue } from './catalogue.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { walkObjects } from './content.ts';
import { eachHeld } from './held-objects.ts';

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
  let present: object;
  const look = (value: object, key: string, isSaved: boolean): void => {
    if (isSaved || !isData(value)) return;
    if (successors.has(value)) Reflect.set(present, key, successors.get(value));
    else if (!isNode(value) && catalogue.isGameData(value)) inner.add(value);
  };
  for (const holder of holders) {
    const plan = catalogue.planOf(holder.constructor);
    if (!plan?.hasOnlyData || (holder as SaveHooks).saveToDict) {
      inner.add(holder);
      continue;
    }
    eachHeld((present = holder), plan, look);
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
  const mayHold = Array.isArray(holder) ? Object.values(holder).some(isObject) : !ArrayBuffer.isView(holder);
  if (!mayHold) return;
  eachHeld(holder, undefined, (value, key) => successors.has(value) && Reflect.set(holder, key, next(value)));
}
