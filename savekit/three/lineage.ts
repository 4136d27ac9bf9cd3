import type { Object3D } from 'three';

/** The object and its ancestors, nearest first. */
export function lineageOf(object: Object3D): Object3D[] {
  const lineage = [object];
  object.traverseAncestors((ancestor) => lineage.push(ancestor));
  return lineage;
}
