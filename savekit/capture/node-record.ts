import type { Vector3 } from 'three';
import { FULL_SIZE, ORIGIN, UPRIGHT } from '../../engine/node-3d.ts';
import type { NodeState } from '../../engine/node-state.ts';
import { type NodeBaseline, POSITION_AT, QUATERNION_AT, SCALE_AT } from '../model/baselines.ts';
import * as E from '../model/engine-fields.ts';
import type { Tag } from '../model/ledger.ts';
import { mathTypeOf } from '../model/math-types.ts';
import { readNode } from '../model/read-node.ts';
import { QUATERNION, VECTOR3 } from '../snapshot/math-kinds.ts';
import type { RecordsWriter } from '../snapshot/records-writer.ts';
import { NOTHING } from '../snapshot/records.ts';
import type { Plan } from '../values/plan.ts';
import type { ValueWriter } from '../values/value-writer.ts';

const scratch: unknown[] = Array.from({ length: E.NODE_3D }, () => null);

/** Writes a node's record: the engine's values, and then the game's fields. */
export function writeNodeRecord(
  values: ValueWriter,
  state: NodeState,
  tag: Tag,
  plan: Plan,
  baseline: NodeBaseline,
): void {
  const { out } = values;
  const reading = readNode(state, plan, tag);
  const record = out.startRecord(plan.slots.length);
  if (reading) writeEngineValues(values, record, plan, baseline, reading.values);
  else if (baseline.transform && E.hasPlainSettings(state) && plan.choice.precision.size === 0)
    writeTransform(out, record, state, baseline.transform);
  else {
    E.readEngineValues(state, plan.engineCount, scratch);
    writeEngineValues(values, record, plan, baseline, scratch);
  }
  values.records.writeFields(record, state.node, plan, baseline, reading);
}

function writeEngineValues(
  values: ValueWriter,
  record: number,
  plan: Plan,
  baseline: NodeBaseline,
  read: readonly unknown[],
): void {
  const { out } = values;
  for (let position = 0; position < plan.engineSlotCount; position++) {
    const slot = plan.slots[position]!;
    const value = read[slot];
    // Beside angles, an omitted quaternion would mean that it follows from them.
    const isBesideAngles =
      slot === E.QUATERNION_3D && plan.engineCount === E.NODE_3D && read[E.ROTATION_3D] !== null;
    const base = isBesideAngles ? NOTHING : baseline.values[slot];
    const step = values.records.stepOf(plan, slot);
    if (value === NOTHING) out.absent();
    else if (value === E.DERIVED || Object.is(value, base)) continue;
    else if (!(value instanceof Object)) values.write(value, base, step);
    else if (!values.writeMath(mathTypeOf(value)!, value, base, step)) continue;
    out.field(record, position);
  }
}

/** The usual case of `writeEngineValues`, written out. */
function writeTransform(out: RecordsWriter, record: number, state: NodeState, base: Float64Array): void {
  writeVector(out, record, E.POSITION, (state.position ?? ORIGIN) as Vector3, base, POSITION_AT);
  const { x, y, z, w } = state.quaternion ?? UPRIGHT;
  if (!isAt(base, QUATERNION_AT, x, y, z) || !Object.is(w, base[QUATERNION_AT + 3])) {
    const { numbers } = out;
    numbers[0] = x;
    numbers[1] = y;
    numbers[2] = z;
    numbers[3] = w;
    out.field(record, E.QUATERNION_3D);
    out.math(QUATERNION, 4);
  }
  writeVector(out, record, E.SCALE_3D, (state.scale ?? FULL_SIZE) as Vector3, base, SCALE_AT);
}

function writeVector(
  out: RecordsWriter,
  record: number,
  position: number,
  { x, y, z }: Vector3,
  base: Float64Array,
  at: number,
): void {
  if (isAt(base, at, x, y, z)) return;
  const { numbers } = out;
  numbers[0] = x;
  numbers[1] = y;
  numbers[2] = z;
  out.field(record, position);
  out.math(VECTOR3, 3);
}

function isAt(base: Float64Array, at: number, x: number, y: number, z: number): boolean {
  return Object.is(x, base[at]) && Object.is(y, base[at + 1]) && Object.is(z, base[at + 2]);
}
