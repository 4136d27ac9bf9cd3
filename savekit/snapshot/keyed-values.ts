import type { Cursor } from './cursor.ts';
import { holderOfObject, type RecordsIndex } from './records-index.ts';
import * as R from './records.ts';
import * as T from './tags.ts';

/** Tells of each value of an object that a key or position leads to, with the cursor at it. */
export function eachKeyedValue(
  index: RecordsIndex,
  object: number,
  cursor: Cursor,
  visit: (tag: number, key: string) => void,
): void {
  const holder = holderOfObject(object);
  const shape = index.shapeOf(object);
  const keys = shape <= R.BARE ? index.keyLists[index.detailOf(object)] : index.layoutOf(holder)?.fields;
  let mapKey: string | undefined;
  let extras = -1;
  if (shape > R.SET && !keys) return;
  index.eachValue(holder, cursor, (tag, position) => {
    const key = keys ? keys[position] : shape === R.MAP ? mapKey : String(position);
    mapKey = shape === R.MAP && position % 2 === 0 && T.isPrimitive(tag) ? String(cursor.value) : undefined;
    if (key !== undefined) visit(tag, key);
    else if (keys && tag === T.OBJECT && position === keys.length + R.EXTRA) extras = cursor.target;
  });
  if (extras >= 0 && index.shapeOf(extras) <= R.BARE) eachKeyedValue(index, extras, cursor, visit);
}
