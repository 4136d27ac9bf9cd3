import { prototypeOf } from '../../../base/built-ins.ts';
import { keyStep } from '../../snapshot/places.ts';
import { type TypedArray, typeOfArray } from '../../snapshot/typed-arrays.ts';
import { addedToMath, anyAddedToArray } from '../../values/added-properties.ts';
import type { Catalogue } from '../../values/catalogue.ts';
import { kitItems } from '../../values/kit.ts';
import { FOR_ADDED, OF_ADDED } from '../../values/remedies.ts';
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
    found.push(...addedToNumbers(held, catalogue), ...deletedFields(held, catalogue));
  }
  return found;
}

function addedToNumbers(held: HeldObject, { project, math }: Catalogue): Suspicion[] {
  const { value } = held;
  if (project.asContent(value)) return [];
  const type = math.of(value);
  const key =
    typeOfArray(value) >= 0 ? anyAddedToArray(value as TypedArray) : type && addedToMath(value, type);
  return key === undefined ? [] : [{ ...placeOf(held, key), problem: `It ${OF_ADDED}`, remedy: FOR_ADDED }];
}

/** Only of a shared default can a save say that a field of its class is gone. */
function deletedFields(held: HeldObject, catalogue: Catalogue): Suspicion[] {
  const { value } = held;
  const plan = catalogue.planOf(value.constructor);
  if (!plan || 'saveToDict' in value || catalogue.project.asContent(value)) return [];
  if (catalogue.constants.byObject.has(value)) return [];
  return plan.keys
    .slice(plan.engineCount, plan.accessorStart)
    .filter((key) => !(key in value))
    .map((key) => ({
      ...placeOf(held, key),
      problem: `It is a field of ${plan.info.name} that has been deleted. A load brings it back.`,
      remedy: 'Set it to undefined or null instead.',
      isGuess: true,
    }));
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
