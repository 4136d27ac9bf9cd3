import { Quaternion, Vector3 } from 'three';
import type { NodeState } from '../../engine/node-state.ts';
import { type NodeBaseline, POSITION_AT, QUATERNION_AT, SCALE_AT } from '../model/baselines.ts';
import * as E from '../model/engine-fields.ts';
import type { Cursor } from '../snapshot/cursor.ts';
import { QUATERNION, VECTOR3 } from '../snapshot/math-kinds.ts';
import { NOTHING } from '../snapshot/records.ts';
import { OMITTED as OMITTED_TAG } from '../snapshot/tags.ts';
import { OMITTED } from '../values/field-loader.ts';
import type { SaveDict } from '../values/hooks.ts';
import { FixedMath } from '../values/math.ts';
import type { Plan } from '../values/plan.ts';

const SETTINGS = (1 << E.MODE) | (1 << E.PRIORITY) | (1 << E.PROCESSING) | (1 << E.ROTATION_3D);

/** Sets the engine's values of a node from a record that has been read. `keepsPlace` leaves the transform alone. */
export function setEngineValues(
  state: NodeState,
  plan: Plan,
  baseline: NodeBaseline,
  values: readonly unknown[],
  keepsPlace: boolean,
): void {
  // A dictionary has replaced them.
  if (values[0] === NOTHING && values.every((value) => value === NOTHING)) return;
  const data: SaveDict = {};
  for (let slot = 0; slot < (keepsPlace ? E.POSITION : plan.engineCount); slot++) {
    const value = values[slot] === OMITTED ? baseline.values[slot] : values[slot];
    if (value !== NOTHING) data[plan.keys[slot]!] = value instanceof FixedMath ? value.make() : value;
  }
  // Beside angles, an omitted quaternion follows from them.
  if (plan.engineCount === E.NODE_3D && data.rotation && values[E.QUATERNION_3D] === OMITTED)
    delete data.quaternion;
  E.NODE_ACCESS.apply(state.node, plan, data);
}

/** The usual case of that, straight from the bytes: a `Node3D` with nothing but a transform. Returns false for any other. */
export function setTransform(state: NodeState, base: Float64Array, cursor: Cursor, record: number): boolean {
  if (!E.hasPlainSettings(state) || cursor.hasAny(record, 0, SETTINGS)) return false;
  const { numbers } = cursor;
  let tag = cursor.field(record, E.POSITION);
  if (tag === VECTOR3)
    ((state.position ??= new Vector3()) as Vector3).set(numbers[0]!, numbers[1]!, numbers[2]!);
  else if (tag === OMITTED_TAG)
    state.position = atBaseline(state.position as Vector3 | null, base, POSITION_AT, 0);
  else return false;

  tag = cursor.field(record, E.QUATERNION_3D);
  if (tag !== QUATERNION && tag !== OMITTED_TAG) return false;
  const from = tag === QUATERNION ? numbers : base;
  const at = tag === QUATERNION ? 0 : QUATERNION_AT;
  if (state.quaternion || from[at + 3] !== 1 || !isAll(from, at, 0))
    (state.quaternion ??= new Quaternion()).set(from[at]!, from[at + 1]!, from[at + 2]!, from[at + 3]!);

  tag = cursor.field(record, E.SCALE_3D);
  if (tag === VECTOR3)
    ((state.scale ??= new Vector3()) as Vector3).set(numbers[0]!, numbers[1]!, numbers[2]!);
  else if (tag === OMITTED_TAG) state.scale = atBaseline(state.scale as Vector3 | null, base, SCALE_AT, 1);
  else return false;
  return true;
}

/** A part that the node has not made stays so, if its baseline is what that stands for. */
function atBaseline(part: Vector3 | null, base: Float64Array, at: number, unmade: number): Vector3 | null {
  return part || !isAll(base, at, unmade)
    ? (part ?? new Vector3()).set(base[at]!, base[at + 1]!, base[at + 2]!)
    : null;
}

function isAll(numbers: Float64Array, at: number, value: number): boolean {
  return (
    Object.is(numbers[at], value) && Object.is(numbers[at + 1], value) && Object.is(numbers[at + 2], value)
  );
}
