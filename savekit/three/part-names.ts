import type { Object3D } from 'three';

let indexes = new WeakMap<Object3D, Map<string, Object3D>>();

/** For the start of a save or load, as the game may have changed its scene in any way. */
export function forgetPartNames(): void {
  indexes = new WeakMap();
}

/** `getObjectByName`, with one walk of `top` for all the names that a save or load asks for. */
export function partNamed(top: Object3D, name: string): Object3D | undefined {
  if (!indexes.has(top)) indexes.set(top, indexOf(top));
  const known = indexes.get(top)!.get(name);
  return known?.name === name && isWithin(known, top) ? known : top.getObjectByName(name);
}

function indexOf(top: Object3D): Map<string, Object3D> {
  const index = new Map<string, Object3D>();
  top.traverse((object) => {
    if (!index.has(object.name)) index.set(object.name, object);
  });
  return index;
}

function isWithin(object: Object3D | null, top: Object3D): boolean {
  while (object && object !== top) object = object.parent;
  return object !== null;
}
