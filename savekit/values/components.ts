import type { SaveDict } from './hooks.ts';
import { resources, resourceStateOf, SaveKitResource } from './resource.ts';

/** A component is an object that is loaded in place, and that came with its holder. This says whose, and in which field. */
export interface Home {
  readonly holder: object;
  readonly key: string;
}

const homes = new WeakMap<object, Home>();
const components = new WeakMap<object, Map<string, object>>();

export function homeOf(object: object): Home | undefined {
  return homes.get(object);
}

/** The component that a holder came with, whatever its field holds now. */
export function componentOf(holder: object, key: string): object | undefined {
  return components.get(holder)?.get(key);
}

/** Call it before play can have changed the fields of a holder, whose serial number is `serial`. */
export function noteComponents(holder: object, serial: number): void {
  if (resources.lastSerial < serial || components.has(holder)) return;
  let found: Map<string, object> | undefined;
  for (const key in holder) {
    const value: unknown = Object.getOwnPropertyDescriptor(holder, key)?.value;
    if (!(value instanceof SaveKitResource) || resourceStateOf(value).serial < serial || homes.has(value))
      continue;
    homes.set(value, { holder, key });
    if (!found) components.set(holder, (found = new Map()));
    found.set(key, (holder as SaveDict)[key]);
    noteComponents(value, resourceStateOf(value).serial);
  }
}
