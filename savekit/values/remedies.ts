import { isOpenData } from '../../base/asset-members.ts';
import { isData, isPublic } from '../../base/protocol.ts';
import { hidesState } from '../../base/throughout.ts';

/** What to say of a value that no save can hold. Doing what a remedy says must never lose state. */

export const IF_REBUILT = 'If start-up code sets it again, keep it in a field whose name starts with _.';

export const OF_FUNCTION: string =
  'is a function, which cannot be saved. Use a method of a registered class, or a callable. ' +
  'If it or its object is in a table of your module, name that table with defineAssets. ' +
  `If it listens to another node, connect it to a Signal. ${IF_REBUILT}`;

export const OF_STRAY_CLOSURE: string =
  'is or holds a closure that came with a node or component which is not saved with it. ' +
  'Keep the key of the state instead, or use a callable.';

export const OF_SPARE: string =
  'is the instance that savekit built to learn the fields of its class, and that its constructor has put there. ' +
  'Register the class with dispose, and none is built.';

export const OF_CALLBACK =
  'is a function that neither a constructor nor _ready has put there, so a restart loses it.';

export const FOR_CALLBACK: string =
  'Keep the choices in a table that the constructor makes, and start the field as one of them. ' +
  'If your code sets it again after a restart, start its name with _.';

export const OF_ADDED = 'is a property of a built-in object, which saves only its content.';

export const FOR_ADDED = 'Hold the two side by side in a plain object.';

export const OF_LEFT_OUT = 'is a property that a save cannot hold, so a load loses it.';

export const OF_SYMBOL = 'is a symbol that only this process has. Use Symbol.for, or a string.';

export const OF_CLASS = 'is a class that is not registered. Register it.';

export function problemOfInstance(value: object): string {
  const type: Function | undefined = value.constructor;
  if (!isData(value)) return `is a ${type!.name}, which is not state. Keep it in a field that starts as one.`;
  if (typeof type !== 'function' || type.prototype !== Object.getPrototypeOf(value))
    return 'inherits from another object, or comes from no class. Put what it holds in a plain object.';
  const start = `is a ${type.name || 'nameless class'}, which is not registered`;
  const asAsset = 'If it never changes, define it as an asset.';
  if ('isObject3D' in value || ('mask' in value && 'enableAll' in value))
    return `${start}. For three's objects use threeObjects from savekit/three, and register the game's subclasses. ${asAsset} ${IF_REBUILT}`;
  if (hidesState(type) || !isOpenData(value))
    return `${start}, and whose content is not all in its fields. Give it a codec with registerCodec. ${asAsset} ${IF_REBUILT}`;
  const unsaved = Object.entries(value).flatMap(([key, item]) => (isPublic(key) || !isData(item) ? [] : key));
  const also = unsaved.length > 0 ? `, with also for those of ${unsaved.join(', ')} that hold state` : '';
  return `${start}. Register the class${also}. ${asAsset}`;
}
