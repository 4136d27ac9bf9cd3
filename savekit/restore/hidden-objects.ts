import { OBJECT, TAG_BITS, TAG_MASK } from '../snapshot/cells.ts';
import * as R from '../snapshot/records.ts';
import type { Binding } from './binding.ts';
import type { Resolved } from './resolve.ts';

/** By object: 1 if only left-over fields and nodes hold it, so that the game never sees it. */
export function hiddenObjects({ records, specs, objectBindings }: Resolved): Uint8Array {
  const { rows, objects, cells, looseStart, looseCount } = records;
  const hidden = new Uint8Array(objects.length / R.OBJECT_SIZE).fill(1);
  const shown: number[] = [];
  const show = (cell: number): void => {
    if ((cell & TAG_MASK) !== OBJECT || !hidden[cell >> TAG_BITS]) return;
    hidden[cell >> TAG_BITS] = 0;
    shown.push((cell >> TAG_BITS) * R.OBJECT_SIZE);
  };
  const showRecord = (binding: Binding, start: number): void => {
    const slots = new Int32Array(binding.plan.keys.length);
    binding.gather(start, slots);
    [...slots, binding.dictCell(start)].forEach(show);
  };
  // The globals come first. Of each level's list of links, the game sees only the items.
  cells.subarray(looseStart, looseStart + looseCount).forEach((cell, position) => {
    if (position === 0) show(cell);
    else if ((cell & TAG_MASK) === OBJECT) shown.push((cell >> TAG_BITS) * R.OBJECT_SIZE);
  });
  specs.forEach((spec, row) => spec?.binding && showRecord(spec.binding, rows[row * R.ROW_SIZE + R.START]!));
  for (const at of shown) {
    const first = objects[at + R.FIRST]!;
    const binding = objects[at + R.SHAPE] === R.INSTANCE && objectBindings[objects[at + R.DETAIL]!];
    if (binding) showRecord(binding, first);
    else cells.subarray(first, first + objects[at + R.LENGTH]!).forEach(show);
  }
  return hidden;
}
