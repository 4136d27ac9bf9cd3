import { isObject } from '../../base/protocol.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import { resources, resourceStateOf, SaveKitResource } from './resource.ts';

/** A component is an object that is loaded in place, and that came with its holder. This says whose, and where: `health`, or `slots/0`. */
export interface Home {
  readonly holder: object;
  readonly key: string;
}

const homes = new WeakMap<object, Home>();
/** Many holders can share one large table. */
const searched = new WeakSet<object>();
const components = new WeakMap<object, Map<string, object>>();

export function homeOf(object: object): Home | undefined {
  return homes.get(object);
}

/** The component that a holder came with, whatever its field holds now. */
export function componentOf(holder: object, key: string): object | undefined {
  return components.get(holder)?.get(key);
}

/** The components of a holder, by their keys. */
export function componentsOf(holder: object): ReadonlyMap<string, object> | undefined {
  return components.get(holder);
}

/** Call it before play can have changed the fields of a holder, whose serial number is `serial`. */
export function noteComponents(holder: object, serial: number): void {
  if (resources.lastSerial < serial || components.has(holder)) return;
  const places: [prefix: string, container: object][] = [['', holder]];
  for (const [prefix, container] of places) {
    for (const [step, value] of entriesOf(container)) {
      if (!isObject(value) || !(typeof step === 'string' || typeof step === 'number')) continue;
      if (isContainer(value) && !searched.has(value)) {
        searched.add(value);
        places.push([`${prefix}${step}/`, value]);
      }
      if (!(value instanceof SaveKitResource) || resourceStateOf(value).serial < serial || homes.has(value))
        continue;
      const key = prefix + step;
      homes.set(value, { holder, key });
      components.set(holder, (components.get(holder) ?? new Map<string, object>()).set(key, value));
      noteComponents(value, resourceStateOf(value).serial);
    }
  }
}

function isContainer(value: object): boolean {
  return Array.isArray(value) || value instanceof Map || isPlainObject(value);
}

/** No getter runs. */
function entriesOf(container: object): Iterable<[unknown, unknown]> {
  if (container instanceof Map || Array.isArray(container)) return container.entries();
  return Object.keys(container).map((key) => [key, Object.getOwnPropertyDescriptor(container, key)!.value]);
}
