import { type Euler, type Quaternion, Vector2, type Vector3 } from 'three';
import type { Node2D } from '../../engine/node-2d.ts';
import { FULL_SIZE, type Node3D, ORIGIN, UPRIGHT } from '../../engine/node-3d.ts';
import { EULER_LEADS, type NodeState, PROCESS_OFF, type ProcessMode } from '../../engine/node-state.ts';
import { setProcessing, setProcessMode, setProcessPriority } from '../../engine/settings.ts';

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

/** In place of a value: there is none, so leave the field as it is. */
export const NOTHING: unique symbol = Symbol('nothing');
/** In place of a quaternion that follows from `rotation`. */
export const DERIVED: unique symbol = Symbol('derived');

const ORIGIN_2D = new Vector2();
const FULL_SIZE_2D = new Vector2(1, 1);

/** By slot, what stands for the parts of a transform that a node has not made. */
export function unmadeParts(engineCount: number): unknown[] {
  if (engineCount === NODE_3D) return [null, null, null, ORIGIN, UPRIGHT, null, FULL_SIZE];
  return engineCount === NODE_2D ? [null, null, null, ORIGIN_2D, null, FULL_SIZE_2D] : [];
}

/** By slot, the settings and angles of a `Node3D` that has no extras and is processing. */
export const PLAIN_3D: readonly unknown[] = ['inherit', 0, true, NOTHING, NOTHING, null, NOTHING];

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
