import type { Template } from '../../engine/scene.ts';
import { FixedMath } from '../values/math.ts';
import type { Baseline, Plan } from '../values/plan.ts';
import {
  MODE,
  NODE_3D,
  POSITION,
  PRIORITY,
  PROCESSING,
  QUATERNION_3D,
  ROTATION_3D,
  SCALE_3D,
} from './engine-fields.ts';

/** A node's baseline is its class's, under the values that its scene gives. */
export interface NodeBaseline extends Baseline {
  /** The class's. */
  readonly base: Baseline;
  /** Position, quaternion and scale, if it is a `Node3D` that saves all the engine's values and has only these set. */
  readonly transform: Float64Array | null;
}

export const POSITION_AT = 0;
export const QUATERNION_AT = 3;
export const SCALE_AT = 7;

/** `base` is the plan's baseline, or that under the class defaults of a save. */
export function baselineOf(
  plan: Plan,
  template: Template | null,
  base: Baseline = plan.baseline,
): NodeBaseline {
  const known = (template ?? base).memo as NodeBaseline | null | undefined;
  if (known?.base === base) return known;
  if (template?.props.size === 0) return (template.memo = baselineOf(plan, null, base));
  const values = [...base.values];
  template?.props.forEach((value, key) => {
    const slot = plan.keys.indexOf(key);
    if (slot >= 0) values[slot] = plan.catalogue.fix(value);
  });
  const baseline = { values, props: template?.props ?? null, base, transform: transformIn(values, plan) };
  return ((template ?? base).memo = baseline);
}

function transformIn(values: readonly unknown[], plan: Plan): Float64Array | null {
  const parts = [values[POSITION], values[QUATERNION_3D], values[SCALE_3D]];
  const isPlain = values[MODE] === 'inherit' && values[PRIORITY] === 0 && values[PROCESSING] === true;
  if (plan.engineSlotCount !== NODE_3D || !isPlain || values[ROTATION_3D] !== null) return null;
  if (
    !parts.every(
      (part, i): part is FixedMath => part instanceof FixedMath && part.type.size === (i === 1 ? 4 : 3),
    )
  )
    return null;
  const transform = new Float64Array(10);
  transform.set(parts[0]!.floats, POSITION_AT);
  transform.set(parts[1]!.floats, QUATERNION_AT);
  transform.set(parts[2]!.floats, SCALE_AT);
  return transform;
}
