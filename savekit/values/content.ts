import { isMap, isSet } from '../../base/built-ins.ts';
import { isNode, isObject } from '../../base/protocol.ts';

/** The values in an object's own data fields, and the items of a map or set. No getter runs. */
export function contentOf(holder: object): unknown[] {
  if (ArrayBuffer.isView(holder)) return [];
  if (isMap(holder)) return [...holder.keys(), ...holder.values()];
  if (Array.isArray(holder) || isSet(holder)) return [...holder];
  return Object.keys(holder).map((key) => Object.getOwnPropertyDescriptor(holder, key)!.value);
}

/**
 * Offers `enters` each object that `start` leads to, as often as it is held, and goes into those that it
 * accepts. It must accept each at most once. Nodes are not offered.
 */
export function walkObjects(start: object, enters: (object: object) => boolean): void {
  for (const stack = [start]; stack.length > 0;) {
    for (const value of contentOf(stack.pop()!))
      if (isObject(value) && !isNode(value) && enters(value)) stack.push(value);
  }
}

/** Reads a field, whose getter may need more than the node has before it enters the tree. */
export function peek(holder: object, key: string): unknown {
  try {
    return Reflect.get(holder, key);
  } catch {
    return undefined;
  }
}
