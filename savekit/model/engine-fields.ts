import { type Euler, type Quaternion, Vector2, type Vector3 } from 'three';
import type { Node2D } from '../../engine/node-2d.ts';
import { FULL_SIZE, type Node3D, ORIGIN, UPRIGHT } from '../../engine/node-3d.ts';
import { EULER_LEADS, type NodeState, PROCESS_OFF, type ProcessMode } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { setProcessing, setProcessMode, setProcessPriority } from '../../engine/settings.ts';
import type { NodeAccess } from '../values/catalogue.ts';
import type { SaveDict } from '../values/hooks.ts';
import type { Plan } from '../values/plan.ts';

/** A node's values start with the engine's own, in the order of `engineFieldsOf`. */
export const MODE = 0;
export const PRIORITY = 1;
export const PROCESSING = 2;
export const POSITION = 3;
export const QUATERNION_3D = 4;
export const ROTATION_3D = 5;
export const SCALE_3D = 6;
const ROTATION_2D = 4;
const SCALE_2D = 5;

/** How many engine values a node with a transform has. */
export const NODE_2D = 6;
export const NODE_3D = 7;

/** In place of a quaternion that follows from `rotation`. */
export const DERIVED: unique symbol = Symbol('derived');

const ORIGIN_2D = new Vector2();
const FULL_SIZE_2D = new Vector2(1, 1);

/** The part of the transform that stands for an unmade one. */
export function unmadePart(engineCount: number, slot: number): object {
  if (engineCount === NODE_2D) return slot === POSITION ? ORIGIN_2D : FULL_SIZE_2D;
  return slot === POSITION ? ORIGIN : slot === QUATERNION_3D ? UPRIGHT : FULL_SIZE;
}

/** Whether a node has set none of the engine's values but its position, quaternion and scale. */
export function hasPlainSettings({ extras, flags }: NodeState): boolean {
  if (flags & PROCESS_OFF) return false;
  return !extras || (extras.processMode === 'inherit' && extras.processPriority === 0 && !extras.euler);
}

/** Reads without making the parts of the transform that the node has not used. */
export function readEngineValues(state: NodeState, engineCount: number, values: unknown[]): void {
  const { extras } = state;
  values[MODE] = extras ? extras.processMode : 'inherit';
  values[PRIORITY] = extras ? extras.processPriority : 0;
  values[PROCESSING] = !(state.flags & PROCESS_OFF);
  if (engineCount === NODE_3D) {
    const euler = extras?.euler;
    const eulerLeads = state.flags & EULER_LEADS;
    values[POSITION] = state.position ?? ORIGIN;
    values[QUATERNION_3D] = eulerLeads ? DERIVED : (state.quaternion ?? UPRIGHT);
    // Many sets of angles make the same turn, so a game that counts on from its own needs those back.
    values[ROTATION_3D] = euler && (eulerLeads || euler.order !== 'XYZ') ? euler : null;
    values[SCALE_3D] = state.scale ?? FULL_SIZE;
  } else if (engineCount === NODE_2D) {
    values[POSITION] = state.position ?? ORIGIN_2D;
    values[ROTATION_2D] = extras ? extras.angle : 0;
    values[SCALE_2D] = state.scale ?? FULL_SIZE_2D;
  }
}

/** The part of the transform in a slot, or null if the node has not made it. */
export function madePart(state: NodeState, engineCount: number, slot: number): object | null {
  if (slot === POSITION) return state.position;
  if (slot === engineCount - 1) return state.scale;
  if (engineCount !== NODE_3D) return null;
  return slot === QUATERNION_3D ? state.quaternion : (state.extras?.euler ?? null);
}

/** The part of the transform in a slot. */
export function part(
  state: NodeState,
  engineCount: number,
  slot: number,
): Vector2 | Vector3 | Quaternion | Euler {
  const node = state.node as Node3D;
  if (slot === POSITION) return node.position;
  if (slot === engineCount - 1) return node.scale;
  return slot === QUATERNION_3D ? node.quaternion : node.rotation;
}

export function writeEngineValue(state: NodeState, engineCount: number, slot: number, value: unknown): void {
  if (slot === MODE) setProcessMode(state, value as ProcessMode);
  else if (slot === PRIORITY) setProcessPriority(state, value as number);
  else if (slot === PROCESSING) setProcessing(state, value as boolean);
  else if (engineCount === NODE_2D && slot === ROTATION_2D) (state.node as Node2D).rotation = value as number;
  else if (value !== null) part(state, engineCount, slot).copy(value as never);
  else if (state.extras?.euler && state.extras.euler.order !== 'XYZ') state.extras.euler.reorder('XYZ');
}

function applyEngineValues(node: object, { keys, engineCount, slotOf }: Plan, data: SaveDict): void {
  const state = stateOf(node as Node);
  const has = (slot: number): boolean => slotOf.has(keys[slot]!) && Object.hasOwn(data, keys[slot]!);
  const is3D = engineCount === NODE_3D;
  // Clearing the angles changes the quaternion, which may be the very object in `data`.
  const quaternion = is3D && has(QUATERNION_3D) ? (data.quaternion as Quaternion).clone() : null;
  for (let slot = 0; slot < engineCount; slot++) {
    if (!has(slot) || (quaternion && slot === QUATERNION_3D)) continue;
    const value: unknown = data[keys[slot]!];
    // The root has nothing to inherit from.
    if (slot === MODE && value === 'inherit' && state === state.tree?.root) continue;
    if (!isUnmade(state, engineCount, slot, value)) writeEngineValue(state, engineCount, slot, value);
  }
  if (!quaternion || isUnmade(state, engineCount, QUATERNION_3D, quaternion)) return;
  const anglesLead = has(ROTATION_3D) && data.rotation !== null;
  if (!(anglesLead && quaternion.equals((node as Node3D).quaternion)))
    (node as Node3D).quaternion = quaternion;
}

/** Whether setting a part of the transform would only make the part that it stands for. */
function isUnmade(state: NodeState, engineCount: number, slot: number, value: unknown): boolean {
  const isPart =
    slot === POSITION || slot === engineCount - 1 || (engineCount === NODE_3D && slot === QUATERNION_3D);
  if (slot < POSITION || !isPart || madePart(state, engineCount, slot)) return false;
  const [unmade, given] = [unmadePart(engineCount, slot), value] as Record<string, number>[];
  return ['x', 'y', 'z', 'w'].every((key) => Object.is(unmade![key], given![key]));
}

export const NODE_ACCESS: NodeAccess = {
  read: (node, plan, values) => readEngineValues(stateOf(node as Node), plan.engineCount, values),
  show: (node, plan, slot, value) =>
    slot >= POSITION && (value === DERIVED || Object(value) === value)
      ? part(stateOf(node as Node), plan.engineCount, slot)
      : value,
  apply: applyEngineValues,
  partsOf: (node, { engineCount }) =>
    Array.from({ length: engineCount }, (_, slot) =>
      slot < POSITION ? null : madePart(stateOf(node as Node), engineCount, slot),
    ),
  isUnborn: (node) => stateOf(node as Node).birth === 0 && !stateOf(node as Node).parent,
};
