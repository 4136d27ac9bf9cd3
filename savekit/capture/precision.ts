import type { Plan } from '../model/plan.ts';
import * as C from '../snapshot/cells.ts';
import { EULER, SIZE_OF_TAG } from '../snapshot/math-kinds.ts';
import type { RecordsBuilder } from '../snapshot/records-builder.ts';

/** Applies a class's `precision` to the record that starts at `start`. */
export function roundRecord(out: RecordsBuilder, start: number, plan: Plan): void {
  const { cells, floats } = out;
  for (const [key, step] of plan.choice.precision) {
    const field = plan.slots.indexOf(plan.slotOf.get(key)!);
    if (field < 0) continue;
    const cell = cells[start + field]!;
    const tag = cell & C.TAG_MASK;
    const payload = cell >> C.TAG_BITS;
    if (tag === C.INTEGER) cells[start + field] = out.numberCell(roundTo(payload, step));
    const count = tag === C.FLOAT ? 1 : tag === EULER ? 3 : SIZE_OF_TAG[tag]!;
    for (let at = payload; at < payload + count; at++) out.floats[at] = roundTo(floats[at]!, step);
  }
}

function roundTo(value: number, step: number): number {
  if (!(Math.abs(value / step) < 2 ** 52)) return value;
  // Dividing by 100 gives 0.35, where multiplying by 0.01 gives 0.35000000000000003.
  const rounded = step < 1 ? Math.round(value / step) / (1 / step) : Math.round(value / step) * step;
  return rounded + 0;
}
