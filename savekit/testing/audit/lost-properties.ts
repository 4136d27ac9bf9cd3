import { prototypeOf } from '../../../base/built-ins.ts';
import { keyStep } from '../../snapshot/places.ts';
import { type TypedArray, typeOfArray } from '../../snapshot/typed-arrays.ts';
import { addedTo, allAddedToArray, savedAddedTo } from '../../values/added-properties.ts';
import type { Catalogue } from '../../values/catalogue.ts';
import { kitItems } from '../../values/kit.ts';
import { IF_REBUILT, OF_LEFT_OUT } from '../../values/remedies.ts';
import type { Suspicion } from './finding.ts';
import { fieldOf, type Held, type HeldObject, type Holdings, pathTo } from './holdings.ts';

/** Properties that a save drops or flattens. Looking for them all in each save would slow every game down. */
export function lostProperties({ saved, catalogue, world }: Holdings): Suspicion[] {
  // A load keeps these objects, and with them their getters.
  const loadedInPlace = ({ value }: HeldObject): boolean =>
    value === world.entries || catalogue.constants.has(value) || !!catalogue.project.asContent(value);
  const found: Suspicion[] = [];
  const inPlace = new Set<Held>();
  for (const held of saved.values()) {
    if (loadedInPlace(held) || inPlace.has(held.holder!)) inPlace.add(held);
    else if (held.holder && !kitItems.byValue?.has(held.value)) found.push(...gettersOfPlainObject(held));
    found.push(...addedToNumbers(held, catalogue));
  }
  return found;
}

function addedToNumbers(held: HeldObject, catalogue: Catalogue): Suspicion[] {
  const { value } = held;
  const isArray = typeOfArray(value) >= 0;
  if (catalogue.project.asContent(value) || !(isArray || catalogue.math.of(value))) return [];
  const saved = savedAddedTo(value, catalogue);
  return (isArray ? allAddedToArray(value as TypedArray) : addedTo(value, catalogue))
    .filter((key) => !saved.includes(key))
    .map((key) => ({ ...placeOf(held, key), problem: `It ${OF_LEFT_OUT}`, remedy: IF_REBUILT }));
}

function gettersOfPlainObject(held: HeldObject): Suspicion[] {
  if (prototypeOf(held.value) !== Object.prototype) return [];
  return Object.entries(Object.getOwnPropertyDescriptors(held.value))
    .filter(([, field]) => field.enumerable && field.get !== undefined)
    .map(([key]) => ({
      ...placeOf(held, key),
      problem: 'It is a getter of a plain object. After a load it is a value that no longer changes.',
      remedy: 'Make the object an instance of a registered class, which keeps its getters.',
    }));
}

function placeOf(holder: Held, key: string): Pick<Suspicion, 'held' | 'path'> {
  return { held: fieldOf(holder, key), path: pathTo(holder) + keyStep(key) };
}
