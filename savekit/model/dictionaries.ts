import { setOwn } from '../../engine/copy-value.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import type { Node3D } from '../../engine/node-3d.ts';
import {
  DERIVED,
  NOTHING,
  part,
  POSITION,
  QUATERNION_3D,
  readEngineValues,
  ROTATION_3D,
  writeEngineValue,
} from './engine-fields.ts';
import type { SaveDict } from './hooks.ts';
import type { Plan } from './plan.ts';

/** Reads every slot. */
export function readValues(target: object, plan: Plan, values: unknown[]): void {
  const { keys, engineCount } = plan;
  if (engineCount > 0) readEngineValues(stateOf(target as Node), engineCount, values);
  for (let slot = engineCount; slot < keys.length; slot++) values[slot] = (target as SaveDict)[keys[slot]!];
}

/** Values by name, as games see them: the parts of a transform are the node's own. */
export function toDict(target: object, plan: Plan, values: readonly unknown[]): SaveDict {
  const dict: SaveDict = {};
  for (const slot of plan.slots) {
    const value = values[slot];
    if (value === NOTHING) continue;
    const isPart =
      slot >= POSITION && slot < plan.engineCount && (value === DERIVED || Object(value) === value);
    setOwn(dict, plan.keys[slot]!, isPart ? part(stateOf(target as Node), plan.engineCount, slot) : value);
  }
  return dict;
}

/** Sets the automatic fields that `data` has. */
export function applyDict(target: object, plan: Plan, data: SaveDict): void {
  const { keys, engineCount } = plan;
  const has = (slot: number): boolean => plan.slotOf.has(keys[slot]!) && Object.hasOwn(data, keys[slot]!);
  // Clearing the angles changes the quaternion, which may be the very object in `data`.
  const quaternion =
    plan.is3D && has(QUATERNION_3D) ? (data.quaternion as Node3D['quaternion']).clone() : null;
  for (const slot of plan.slots) {
    if (!has(slot) || (quaternion && slot === QUATERNION_3D)) continue;
    const value: unknown = data[keys[slot]!];
    if (slot >= engineCount) (target as SaveDict)[keys[slot]!] = value;
    else writeEngineValue(stateOf(target as Node), engineCount, slot, value);
  }
  const anglesLead = plan.is3D && has(ROTATION_3D) && data.rotation !== null;
  if (quaternion && !(anglesLead && quaternion.equals((target as Node3D).quaternion))) {
    (target as Node3D).quaternion = quaternion;
  }
}
