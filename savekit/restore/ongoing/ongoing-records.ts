import { Callable } from '../../../engine/callable.ts';
import type { OngoingRecord } from '../../model/ongoing/read-ongoing.ts';
import { Cursor } from '../../snapshot/cursor.ts';
import { isPlainObject } from '../../snapshot/plain-object.ts';
import { holderOfObject, type RecordsIndex } from '../../snapshot/records-index.ts';
import { ARRAY, ONGOING, PLAIN } from '../../snapshot/records.ts';
import { MATH, NUMBER, OBJECT, STRING } from '../../snapshot/tags.ts';
import type { SaveDict } from '../../values/hooks.ts';

/** An edited save can have anything in any place, so each part is read through one of these. */
export function listIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textsIn(value: unknown): string[] {
  return listIn(value).filter((item) => typeof item === 'string');
}

export function entriesIn(value: unknown): [string, unknown][] {
  return isPlainObject(value) ? Object.entries(value) : [];
}

export function hasOngoing({ fieldTags }: RecordsIndex): boolean {
  return [...fieldTags].some(([{ fields }, tags]) => tags[fields.length + ONGOING] !== 0);
}

/** The number of the object that has what is ongoing at a row or an instance, or -1. */
export function ongoingAt(index: RecordsIndex, holder: number, cursor: Cursor): number {
  const count = index.layoutOf(holder)!.fields.length;
  if (!cursor.has(index.open(holder, cursor).openRecord(count), count + ONGOING)) return -1;
  let object = -1;
  index.eachValue(holder, cursor, (_, position) => {
    if (position === count + ONGOING) object = cursor.target;
  });
  return object;
}

/** The texts or numbers of one list among what is ongoing at a row. Read from the bytes, as a load needs them before it makes any value. */
export function ongoingListAt(index: RecordsIndex, row: number, key: keyof OngoingRecord): unknown[] {
  const cursor = new Cursor(index.records);
  const ongoing = ongoingAt(index, row, cursor);
  const items: unknown[] = [];
  let list = -1;
  if (ongoing < 0 || index.shapeOf(ongoing) !== PLAIN) return items;
  const keys = index.keyLists[index.detailOf(ongoing)]!;
  index.eachValue(holderOfObject(ongoing), cursor, (tag, position) => {
    if (tag === OBJECT && keys[position] === key) list = cursor.target;
  });
  if (list >= 0 && index.shapeOf(list) === ARRAY)
    index.eachValue(
      holderOfObject(list),
      cursor,
      (tag) => (tag === STRING || tag === NUMBER) && items.push(cursor.value),
    );
  return items;
}

/** The objects that the save holds only as the targets of tweeners and callables, such as the position of a mesh. */
export function looseTargets(
  index: RecordsIndex,
  objects: readonly unknown[],
  fixed: ReadonlySet<number>,
): Set<unknown> {
  const loose = new Set(objects.filter((_, number) => !fixed.has(number)));
  index.everyValue(({ target }, tag, holder, position) => {
    const number = holderOfObject(holder);
    const by = objects[number] as SaveDict | undefined;
    const isStep = isPlainObject(by) && typeof by.do === 'string';
    const keys = isStep
      ? index.keyLists[index.detailOf(number)]
      : by instanceof Callable && index.layoutOf(holder)!.fields;
    const isTarget = keys && keys[position] === 'target';
    // A math value that nothing else holds has no number.
    if (isTarget && tag >= MATH) loose.add(by!.target);
    else if (!isTarget && tag === OBJECT) loose.delete(objects[target]);
  });
  return loose;
}
