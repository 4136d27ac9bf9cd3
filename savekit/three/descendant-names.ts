import type { Object3D } from 'three';
import { lineageOf } from './lineage.ts';
import { type IsForeign, objectsIn } from './objects-in.ts';

let indexes = new WeakMap<Object3D, Map<string, Object3D>>();

/** For the start of a save or load, as the game may have changed its scene in any way. */
export function forgetDescendantNames(): void {
  indexes = new WeakMap();
}

/**
 * `getObjectByName`, with one walk of `top` for all the names that a save or load asks for. It does not
 * look into foreign objects, which come and go with descendants of the same names.
 */
export function descendantNamed(top: Object3D, name: string, isForeign: IsForeign): Object3D | undefined {
  const known = indexes.get(top)?.get(name);
  if (known?.name === name && lineageOf(known).includes(top)) return known;
  const index = new Map<string, Object3D>();
  for (const object of objectsIn(top, isForeign)) if (!index.has(object.name)) index.set(object.name, object);
  indexes.set(top, index);
  return index.get(name);
}
