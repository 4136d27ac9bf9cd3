import { readValues, toDict } from '../model/dictionaries.ts';
import { NOTHING } from '../model/engine-fields.ts';
import type { SaveDict, SaveHooks } from '../model/hooks.ts';
import type { Reading } from '../model/ledger.ts';
import type { Plan } from '../model/plan.ts';
import { isData, isPublic } from '../model/saved-fields.ts';
import { keyStep } from '../snapshot/places.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';

/** Something wrong with a node or object as a whole. The capture adds the place. */
export class Refusal extends Error {
  readonly step: string;

  constructor(problem: string, step = '') {
    super(problem);
    this.step = step;
  }
}

/** Reads the automatic fields into `values`. */
export function readFields(target: object, plan: Plan, values: unknown[]): void {
  checkKeys(target, plan);
  readValues(target, plan, values);
}

export function checkKeys(target: object, plan: Plan): void {
  if (plan.access.hasUsualKeys(target) || plan.info.options.only) return;
  for (const [key, value] of Object.entries(target)) {
    if (plan.choice.saved.has(key) || !isPublic(key) || !isData(value)) continue;
    throw new Refusal(
      `is not a field of a new ${plan.info.name}, so a load could not reset it. ` +
        'Give it an initial value in the class, or start its name with _.',
      keyStep(key),
    );
  }
}

/**
 * Calls `saveToDict`. The automatic fields that it passes on unchanged go back into their slots, so
 * that they are stored as differences and are filled before start-up code, like any others.
 */
export function readWithDict(target: SaveHooks, plan: Plan): Reading {
  const values: unknown[] = plan.keys.map(() => NOTHING);
  let offered: SaveDict | undefined;
  const given: unknown = target.saveToDict!({
    defaultSaveToDict: () => {
      readFields(target, plan, values);
      return { ...(offered = toDict(target, plan, values)) };
    },
  });
  if (!isPlainObject(given)) {
    throw new Refusal('has a saveToDict that does not return a plain object.');
  }
  const dict: SaveDict = { ...given };
  if (offered) {
    for (const [key, slot] of plan.slotOf) {
      if (Object.hasOwn(offered, key) && Object.hasOwn(dict, key) && Object.is(dict[key], offered[key]))
        delete dict[key];
      else values[slot] = NOTHING;
    }
  }
  const stray = target.loadFromDict ? undefined : Object.keys(dict).find((key) => !plan.slotOf.has(key));
  if (stray !== undefined)
    throw new Refusal('comes from saveToDict, but there is no loadFromDict to read it.', keyStep(stray));
  return { values, dict };
}
