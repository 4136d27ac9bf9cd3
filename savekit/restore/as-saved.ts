import { FixedMath } from '../model/math-types.ts';
import { peek } from '../model/reach.ts';
import * as C from '../snapshot/cells.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import * as R from '../snapshot/records.ts';
import type { Binding } from './binding.ts';
import type { Resolved } from './resolve.ts';
import { baselineValueOf } from './scalars.ts';
import type { ValueReader } from './value-reader.ts';

/** By shape. */
const PROTOTYPES = [Object.prototype, null, Map.prototype, Array.prototype, Set.prototype, Date.prototype];

/** The values of a built-in object, in the order of its cells. */
function itemsOf(shape: number, live: object): unknown[] {
  if (shape === R.DATE) return [(live as Date).getTime()];
  if (shape === R.MAP) return [...(live as Map<unknown, unknown>)].flat();
  return shape < R.MAP ? Object.entries(live).flat() : [...(live as Iterable<unknown>)];
}

/**
 * If a live object holds exactly what the save has for it: that object and those within it, by their
 * numbers in the save. Null if it does not, or if only a load could tell.
 */
export function matchSaved(
  { records, objectBindings, catalogue }: Resolved,
  reader: ValueReader,
  top: number,
  live: object,
): Map<number, object> | null {
  const pairs = new Map([[top, live]]);
  const met = new Set([live]);
  const isBase = (base: unknown, value: unknown): boolean =>
    base instanceof FixedMath ? base.matches(value) : Object.is(base, value);
  const isCell = (cell: number, value: unknown): boolean => {
    const tag = cell & C.TAG_MASK;
    const index = cell >> C.TAG_BITS;
    if (tag >= C.MATH) return isBase(baselineValueOf(records, cell, catalogue.project), value);
    if (tag !== C.OBJECT) return cell !== C.ABSENT && Object.is(reader.value(cell), value);
    if (!pairs.has(index) && typeof value === 'object' && value && isFirstSight(met, value))
      pairs.set(index, value);
    return pairs.has(index) && pairs.get(index) === value;
  };
  const isRecord = (binding: Binding | null | undefined, start: number, object: object): boolean => {
    if (binding?.plan.info.type !== object.constructor) return false;
    if (binding.dictCell(start) !== C.OMITTED || binding.mayLeaveOver(start)) return false;
    const { keys } = binding.plan;
    const { values } = binding.baselineOf(null);
    const slots = new Int32Array(keys.length);
    binding.gather(start, slots);
    return slots.every((cell, slot) => {
      const value = peek(object, keys[slot]!);
      return cell === C.OMITTED ? isBase(values[slot], value) : isCell(cell, value);
    });
  };
  for (const [index, object] of pairs) {
    const column = (which: number): number => records.objects[index * R.OBJECT_SIZE + which]!;
    const shape = column(R.SHAPE);
    if (catalogue.project.pathOfAsset(object) !== undefined) return null;
    if (shape === R.INSTANCE) {
      if (isRecord(objectBindings[column(R.DETAIL)], column(R.FIRST), object)) continue;
      return null;
    }
    if (Object.getPrototypeOf(object) !== PROTOTYPES[shape]) return null;
    const items = itemsOf(shape, object);
    if (items.length !== column(R.LENGTH)) return null;
    if (!items.every((item, i) => isCell(records.cells[column(R.FIRST) + i]!, item))) return null;
  }
  return pairs;
}
