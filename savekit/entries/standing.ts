import { isObject } from '../../base/protocol.ts';
import type { Catalogue } from '../values/catalogue.ts';
import { isMortal } from '../values/teardown.ts';
import type { Declared } from './entry.ts';
import { CHILD, eachHeld, type Place } from './places.ts';

/**
 * The placed objects that are still in a field or collection that held them at the start. Another list may have
 * taken the place of the first, as after `enemies = enemies.filter(isAlive)`.
 */
export function standingIn(entries: readonly Declared[], catalogue: Catalogue): Set<unknown> {
  const { sceneGraph } = catalogue.project;
  const steps = entries.map(({ places: [top] }): [Place, object] => [top!, top!.object as object]);
  const standing = new Set<unknown>(steps.map(([, top]) => top));
  const entered = new Set<Place>();
  for (const [place, live] of steps) {
    if (!place.held) continue;
    const byKey = new Map<string, unknown>();
    const keys = live === place.object ? place.keys?.filter((key) => key[0] !== CHILD) : null;
    eachHeld(live, catalogue, (value, key) => byKey.set(String(key), value), keys);
    const values = new Set(byKey.values());
    if (sceneGraph?.isObject(live)) {
      const isChild = (key: string): boolean => key[0] === CHILD;
      const placed = new Set([...place.held].flatMap(([key, { object }]) => (isChild(key) ? [object] : [])));
      if (placed.size > 0)
        for (const child of sceneGraph.childrenOf(live, (each) => placed.has(each))) values.add(child);
    }
    for (const [key, child] of place.held) {
      const other = byKey.get(key);
      if (values.has(child.object)) {
        standing.add(child.object);
        if (entered.size < entered.add(child).size) steps.push([child, child.object as object]);
      } else if (isObject(other) && child.isAt(place, key) && !isMortal(child.object as object, catalogue))
        steps.push([child, other]);
    }
  }
  return standing;
}
