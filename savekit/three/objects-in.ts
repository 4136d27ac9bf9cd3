import type { Object3D } from 'three';

/** Whether to leave out an object with its descendants. */
export type IsForeign = (object: Object3D) => boolean;

/** `top` and its descendants, in the order of `traverse`. */
export function objectsIn(top: Object3D, isForeign?: IsForeign): Object3D[] {
  const objects: Object3D[] = [];
  const stack = [top];
  for (let object = stack.pop(); object; object = stack.pop()) {
    objects.push(object);
    const { children } = object;
    for (let i = children.length - 1; i >= 0; i--) if (!isForeign?.(children[i]!)) stack.push(children[i]!);
  }
  return objects;
}
