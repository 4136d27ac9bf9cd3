import type { Mark } from './marks.ts';
import { type Outline, type Shape, shapeAt } from './outline.ts';
import { keysOfPath, Place } from './places.ts';

/** Tells of each object that a holder has under a key. */
export type EachChild<T> = (holder: T, visit: (child: T, key: string) => void) => void;

/**
 * Finds which of an entry's saved objects it had from its start. Returns their places, parents first, each with
 * the shape that it had then.
 */
export function findPlaces<T>(
  top: T,
  outline: Outline,
  marks: readonly Mark<T>[],
  eachChild: EachChild<T>,
): Map<Place, Shape | undefined> {
  const root = new Place(top, null, '');
  const shapes = new Map<Place, Shape | undefined>([[root, outline.at(-1)]]);
  const taken = new Set([top]);
  const found = [root];
  const placeAt = (parent: Place, key: string): Place => {
    const place = parent.held?.get(key) ?? new Place(undefined, parent, key);
    shapes.set(place, shapeAt(outline, shapes.get(parent), key));
    return place;
  };
  const put = (object: T, place: Place): void => {
    if (taken.has(object) || place.object !== undefined) return;
    place.object = object;
    taken.add(object);
    found.push(place);
  };
  for (const [object, , path] of marks) {
    put(object, keysOfPath(path).reduce(placeAt, root));
    taken.add(object);
  }
  for (const place of found) {
    const shape = shapes.get(place);
    eachChild(
      place.object as T,
      (child, key) => shapeAt(outline, shape, key) && put(child, placeAt(place, key)),
    );
  }
  return shapes;
}
