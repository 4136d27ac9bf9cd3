import { Copier } from '../../base/copy-value.ts';
import { SavedAsset } from '../values/stand-ins.ts';
import type { SavedNode, Thawed } from './thaw.ts';

/** Whether a migration that has looked at one value picks the other, as in `if (props.isLocked) props.isLocked = false`. */
function isChoice(before: unknown, after: unknown): boolean {
  if (before === null || before === undefined) return true;
  return (typeof before === 'boolean' || typeof before === 'string') && typeof after === typeof before;
}

/**
 * A save does not hold the values that its scenes gave, so a migration sees this build's, which need no converting.
 * For the length of one migration, this keeps such a field from being changed by what is worked out from it, as in
 * `props.health *= 10`. Returns the functions that make the fields plain data again.
 */
export function guardSceneValues(thawed: Thawed, node: SavedNode): (() => void)[] {
  const keys = thawed.keysFromScene(node);
  // A migration sees a turn both as angles and as a quaternion.
  if (keys.includes('rotation')) keys.push('quaternion');
  else if (keys.includes('quaternion')) keys.push('rotation');
  return keys.flatMap((key) => (Object.hasOwn(node.props, key) ? guard(thawed, node, key) : []));
}

function guard(thawed: Thawed, node: SavedNode, key: string): () => void {
  const { unchanged } = node;
  let value: unknown = node.props[key];
  let wasRead = false;
  const get = (): unknown => {
    wasRead = true;
    return unchanged.has(key) && !(value instanceof SavedAsset)
      ? new Copier(thawed.catalogue.project).copy(value)
      : value;
  };
  const set = (next: unknown): void => {
    if (Object.is(next, value) || (unchanged.has(key) && wasRead && !isChoice(value, next))) return;
    unchanged.delete(key);
    value = next;
  };
  Object.defineProperty(node.props, key, { get, set });
  return () => {
    // The migration may have deleted the field, or replaced all of `props`.
    const now = Object.getOwnPropertyDescriptor(node.props, key);
    if (!now) return;
    if ('value' in now) set(now.value);
    Object.defineProperty(node.props, key, { value, writable: true });
  };
}
