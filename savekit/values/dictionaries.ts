import { setOwn } from '../../base/built-ins.ts';
import { isData } from '../../base/protocol.ts';
import { hookFailed, SaveError } from '../errors.ts';
import { keyStep } from '../snapshot/places.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import { NOTHING } from '../snapshot/records.ts';
import type { SaveDict, SaveHooks } from './hooks.ts';
import type { Plan } from './plan.ts';
import { isPublic } from '../../base/protocol.ts';

/** The values of a record, outside the bytes. */
export interface Reading {
  /** By slot. `NOTHING` is a field that is not saved. */
  readonly values: unknown[];
  readonly dict: SaveDict | undefined;
}

/** Something wrong with a node or object as a whole. The writer adds the place. */
export class Refusal extends Error {
  readonly step: string;

  constructor(problem: string, step = '') {
    super(problem);
    this.step = step;
  }
}

/** What to throw for an error that came while the node or object at `place` was read. */
export function explain(error: unknown, place: string): SaveError {
  if (error instanceof SaveError) return error;
  if (error instanceof Refusal) return new SaveError('unsaveable', `${place}${error.step} ${error.message}`);
  return hookFailed(`while ${place} was saved`, error);
}

/** Saved fields that the class of a node or object no longer has. Later saves write them back. */
export const kept: { byHolder: WeakMap<object, SaveDict> | null } = { byHolder: null };

/** Reads every slot. */
export function readValues(target: object, plan: Plan, values: unknown[] = []): unknown[] {
  const { keys, engineCount } = plan;
  if (engineCount > 0) plan.catalogue.nodes.read(target, plan, values);
  for (let slot = engineCount; slot < keys.length; slot++) values[slot] = (target as SaveDict)[keys[slot]!];
  return values;
}

export function checkKeys(target: object, plan: Plan): void {
  if (plan.info.options.only) return;
  for (const key of Object.keys(target)) {
    if (plan.choice.saved.has(key) || !isPublic(key) || !isData((target as SaveDict)[key])) continue;
    throw new Refusal(
      `is not a field of a new ${plan.info.name}, so a load could not reset it. ` +
        'Give it an initial value in the class, or start its name with _.',
      keyStep(key),
    );
  }
}

/** Values by name, as games see them: the parts of a transform are the node's own. */
export function toDict(target: object, plan: Plan, values: readonly unknown[]): SaveDict {
  const dict: SaveDict = {};
  for (const slot of plan.slots) {
    const value = values[slot];
    if (value === NOTHING) continue;
    setOwn(
      dict,
      plan.keys[slot]!,
      slot < plan.engineCount ? plan.catalogue.nodes.show(target, plan, slot, value) : value,
    );
  }
  return dict;
}

/** Sets the automatic fields that `data` has. */
export function applyDict(target: object, plan: Plan, data: SaveDict): void {
  const { keys, engineCount } = plan;
  if (engineCount > 0) plan.catalogue.nodes.apply(target, plan, data);
  for (let slot = engineCount; slot < keys.length; slot++)
    if (Object.hasOwn(data, keys[slot]!)) (target as SaveDict)[keys[slot]!] = data[keys[slot]!];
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
      checkKeys(target, plan);
      return { ...(offered = toDict(target, plan, readValues(target, plan, values))) };
    },
  });
  if (!isPlainObject(given)) throw new Refusal('has a saveToDict that does not return a plain object.');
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

/** The present values of the fields that a reading has. */
export function refreshed(target: object, plan: Plan, { values }: Reading): unknown[] {
  if (values.every((value) => value === NOTHING)) return values;
  return readValues(target, plan).map((value, slot) => (values[slot] === NOTHING ? NOTHING : value));
}

/** Calls `loadFromDict` with the dictionary of a reading, and the automatic fields that it has. */
export function loadDict(target: SaveHooks, plan: Plan, reading: Reading): void {
  const data = { ...toDict(target, plan, refreshed(target, plan, reading)), ...reading.dict };
  target.loadFromDict?.({ defaultLoadFromDict: (given) => applyDict(target, plan, given) }, data);
}
