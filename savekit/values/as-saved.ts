import { prototypeOf } from '../../base/built-ins.ts';
import { isObject } from '../../base/protocol.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import * as R from '../snapshot/records.ts';
import * as T from '../snapshot/tags.ts';
import { savedAddedTo } from './added-properties.ts';
import type { Binding } from './binding.ts';
import { peek } from './content.ts';
import { extraKeysOf } from './extra-fields.ts';
import { FixedMath, isMath } from './math.ts';
import type { ResolvedValues } from './resolved-values.ts';
import type { ValueReader } from './value-reader.ts';

/** By shape. */
const PROTOTYPES = [Object.prototype, null, Map.prototype, Array.prototype, Set.prototype, Date.prototype];

/** The values of a built-in object, in the order in which a save has them. */
function itemsOf(shape: number, live: object): unknown[] {
  if (shape === R.DATE) return [(live as Date).getTime()];
  if (shape === R.MAP) return [...(live as Map<unknown, unknown>)].flat();
  return shape < R.MAP ? Object.values(live) : [...(live as Iterable<unknown>)];
}

/**
 * If a live object holds exactly what the save has for it: that object and those within it, by their
 * numbers in the save. Null if it does not, or if only a load could tell.
 */
export function matchSaved(
  resolved: ResolvedValues,
  reader: ValueReader,
  top: number,
  live: object,
): Map<number, object> | null {
  const { index, catalogue } = resolved;
  const cursor = new Cursor(index.records);
  const pairs = new Map([[top, live]]);
  const met = new Set([live]);
  const isBare = (math: unknown): boolean => savedAddedTo(math as object, catalogue).length === 0;
  const isNext = (tag: number, value: unknown): boolean => {
    if (tag >= T.MATH) return isMath(value, catalogue.math.ofTag(tag), cursor.numbers) && isBare(value);
    if (tag !== T.OBJECT) return Object.is(reader.value(cursor, tag), value);
    if (!pairs.has(cursor.target) && isObject(value) && isFirstSight(met, value))
      pairs.set(cursor.target, value);
    return pairs.has(cursor.target) && pairs.get(cursor.target) === value;
  };
  const isRecord = ({ plan, slots, baseline }: Binding, object: object): boolean => {
    if (plan.info.type !== object.constructor || slots.length !== plan.slots.length) return false;
    const record = cursor.openRecord(slots.length);
    if (
      extraKeysOf(object, plan) ||
      [R.DICT, R.KEPT, R.ONGOING, R.EXTRA].some((tail) => cursor.has(record, slots.length + tail))
    )
      return false;
    return slots.every((slot, position) => {
      const tag = cursor.field(record, position);
      const [base, value] = [baseline.values[slot], peek(object, plan.keys[slot]!)];
      if (slot < 0 || tag !== T.OMITTED) return slot >= 0 && isNext(tag, value);
      return base instanceof FixedMath ? base.matches(value) && isBare(value) : Object.is(base, value);
    });
  };
  const isBuiltIn = (number: number, shape: number, object: object): boolean => {
    if (prototypeOf(object) !== PROTOTYPES[shape]) return false;
    const keys = shape <= R.BARE ? Object.keys(object) : [];
    const items = itemsOf(shape, object);
    return (
      items.length === index.lengthOf(number) &&
      keys.every((key, i) => key === index.keyLists[index.detailOf(number)]![i]) &&
      items.every((item) => isNext(cursor.next(), item))
    );
  };
  for (const [number, object] of pairs) {
    const binding = resolved.bindingOf(number);
    index.open(holderOfObject(number), cursor);
    if (catalogue.project.pathOfAsset(object) !== undefined) return null;
    if (!(binding ? isRecord(binding, object) : isBuiltIn(number, index.shapeOf(number), object)))
      return null;
  }
  return pairs;
}
