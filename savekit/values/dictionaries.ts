import { setOwn } from '../../base/built-ins.ts';
import { hookFailed, SaveError } from '../errors.ts';
import { keyStep } from '../snapshot/places.ts';
import { isPlainObject } from '../snapshot/plain-object.ts';
import { NOTHING } from '../snapshot/records.ts';
import { extraKeysOf, readExtras } from './extra-fields.ts';
import type { SaveDict, SaveHooks } from './hooks.ts';
import type { Plan } from './plan.ts';
import { Refusal } from './problems.ts';

/** The values of a record, outside the bytes. */
export interface Reading {
  /** By slot. `NOTHING` is a field that is not saved. */
  readonly values: unknown[];
  readonly dict: SaveDict | undefined;
  /** The fields that play has added. */
  readonly extras?: SaveDict | undefined;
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
  for (let slot = engineCount; slot < keys.length; slot++) values[slot] = plan.read(target, keys[slot]!);
  return values;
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
    if (Object.hasOwn(data, keys[slot]!)) plan.write(target, keys[slot]!, data[keys[slot]!]);
  for (const key of extraKeysOf(target, plan) ?? [])
    if (Object.hasOwn(data, key)) (target as SaveDict)[key] = data[key];
}

/**
 * Calls `saveToDict`. The automatic fields that it passes on unchanged go back into their slots, so
 * that they are stored as differences and are filled before start-up code, like any others.
 */
export function readWithDict(target: SaveHooks, plan: Plan): Reading {
  const values: unknown[] = plan.keys.map(() => NOTHING);
  let offered: SaveDict | undefined;
  let extras: SaveDict | undefined;
  const given: unknown = target.saveToDict!({
    defaultSaveToDict(fields) {
      const all = {
        ...toDict(target, plan, readValues(target, plan, values)),
        ...(extras = readExtras(target, plan)),
      };
      const picked = fields ? pick(all, fields, plan) : all;
      offered = { ...offered, ...picked };
      return picked;
    },
  });
  if (!isPlainObject(given))
    throw new Refusal('has a saveToDict that does not return a plain object. Return one.');
  const dict: SaveDict = { ...given };
  if (!offered && target.loadFromDict) return { values, dict, extras };
  const takesBack = (key: string): boolean =>
    !!offered &&
    Object.hasOwn(offered, key) &&
    Object.hasOwn(dict, key) &&
    Object.is(dict[key], offered[key]) &&
    delete dict[key];
  if (offered) for (const [key, slot] of plan.slotOf) if (!takesBack(key)) values[slot] = NOTHING;
  for (const key in extras) if (!takesBack(key)) delete extras[key];
  const stray = target.loadFromDict ? undefined : Object.keys(dict).find((key) => !plan.slotOf.has(key));
  if (stray !== undefined)
    throw new Refusal(
      'comes from saveToDict, but there is no loadFromDict to read it. Add one.',
      keyStep(stray),
    );
  return { values, dict, extras };
}

function pick(all: SaveDict, fields: readonly string[], plan: Plan): SaveDict {
  const unknown = fields.find((key) => !Object.hasOwn(all, key));
  if (unknown !== undefined)
    throw new Refusal(
      `is listed for defaultSaveToDict, but is not a saved field. List only these: ${Object.keys(all).join(', ')}.`,
      keyStep(unknown),
    );
  // These are two views of one turn.
  const isTurn = (key: string): boolean =>
    plan.engineCount > 0 && (key === 'rotation' || key === 'quaternion');
  return Object.fromEntries(
    Object.entries(all).filter(([key]) => fields.includes(key) || (isTurn(key) && fields.some(isTurn))),
  );
}

/** The present values of the fields that a reading has. */
export function refreshed(target: object, plan: Plan, { values }: Reading): unknown[] {
  if (values.every((value) => value === NOTHING)) return values;
  return readValues(target, plan).map((value, slot) => (values[slot] === NOTHING ? NOTHING : value));
}

/** Calls `loadFromDict` with the dictionary of a reading, and the automatic fields that it has. */
export function loadDict(target: SaveHooks, plan: Plan, reading: Reading): void {
  const data = toDict(target, plan, refreshed(target, plan, reading));
  // The load has deleted these, as play had.
  for (const key of plan.ownKeys) if (!(key in target)) delete data[key];
  for (const more of [readExtras(target, plan), reading.dict])
    for (const key in more) setOwn(data, key, more[key]);
  target.loadFromDict?.({ defaultLoadFromDict: (given) => applyDict(target, plan, given) }, data);
}

/** Outside a save, `saveToDict` may throw for want of its `beforeSave`. That gives nothing. */
export function peekReading(target: SaveHooks, plan: Plan): Reading | undefined {
  try {
    return readWithDict(target, plan);
  } catch {
    return undefined;
  }
}
