import type { Accessor } from '../../base/class-info.ts';
import type { Failures } from '../../base/failures.ts';
import { Cursor } from '../snapshot/cursor.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import { NOTHING, SHARED_MATH } from '../snapshot/records.ts';
import { OBJECT, OMITTED } from '../snapshot/tags.ts';
import type { ResolvedValues } from './resolved-values.ts';
import type { ValueReader } from './value-reader.ts';

type Visit = (accessor: Accessor, object: number, cursor: Cursor, tag: number) => void;

/** Tells of each saved value that has an accessor of this sort. */
function eachSaved(
  resolved: ResolvedValues,
  reader: ValueReader,
  sort: 'isFixed' | 'isLate',
  visit: Visit,
): void {
  if (!resolved.bindings.some((binding) => binding?.plan.accessors.size)) return;
  const cursor = new Cursor(resolved.index.records);
  for (let object = 0; object < reader.objects.length; object++) {
    const binding = resolved.bindingOf(object);
    if (!binding?.plan.accessors.size || !reader.objects[object] || reader.untouched.has(object)) continue;
    const { plan, slots } = binding;
    const record = resolved.index.open(holderOfObject(object), cursor).openRecord(slots.length);
    slots.forEach((slot, position) => {
      const tag = cursor.field(record, position);
      const accessor = plan.accessors.get(plan.keys[slot]!);
      if (accessor?.[sort]) visit(accessor, object, cursor, tag);
    });
  }
}

/** After `aim = ship.position`, `aim` must be the vector that the ship has, as that cannot be given another. */
export function useFixedMath(resolved: ResolvedValues, reader: ValueReader): void {
  const { objects, index } = reader;
  eachSaved(resolved, reader, 'isFixed', (accessor, object, { target }, tag) => {
    if (tag !== OBJECT || index.shapeOf(target) !== SHARED_MATH) return;
    objects[target] = accessor.get(objects[object]);
    reader.hasContent = true;
  });
}

export function loadLate(resolved: ResolvedValues, reader: ValueReader, failures: Failures): void {
  eachSaved(resolved, reader, 'isLate', (accessor, object, cursor, tag) => {
    try {
      const value = tag === OMITTED ? null : reader.value(cursor, tag);
      if (value !== NOTHING) accessor.set(reader.objects[object], value);
    } catch (error) {
      failures.add(error, () => `while ${resolved.places.ofObject(object)} was loaded`);
    }
  });
  failures.attempt(() => resolved.catalogue.project.sceneGraph?.arrange());
}
