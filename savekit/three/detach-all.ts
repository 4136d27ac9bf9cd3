import type { Object3D } from 'three';

/** `removeFromParent` for many objects. three's own searches the siblings each time, which is quadratic. */
export function detachAll(objects: Iterable<Object3D>): void {
  const leaving = new Map<Object3D, Object3D>();
  for (const object of objects) {
    if (object.parent) leaving.set(object, object.parent);
    object.parent = null;
  }
  for (const parent of new Set(leaving.values())) {
    const { children } = parent;
    let kept = 0;
    for (const child of children) if (child.parent) children[kept++] = child;
    children.length = kept;
  }
  for (const [child, parent] of leaving) {
    child.dispatchEvent({ type: 'removed' });
    parent.dispatchEvent({ type: 'childremoved', child });
  }
}
