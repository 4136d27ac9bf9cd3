import { Cursor } from '../../snapshot/cursor.ts';
import * as I from '../../snapshot/records-index.ts';
import * as R from '../../snapshot/records.ts';
import * as T from '../../snapshot/tags.ts';

/** Sorts the identities of some records into those that a word can say and those that must be spelled out. */
export class Identities {
  /** By object: the field that it stands in, of the holder that made it. */
  readonly owns: Map<number, { holder: number; position: number }> = new Map();
  /** By object: where its other identities start among the index's. */
  readonly others: Map<number, number[]> = new Map();
  /** The objects that those name. */
  readonly named: Set<number> = new Set();

  constructor(index: I.RecordsIndex) {
    const { identities } = index;
    if (identities.length === 0) return;
    const cursor = new Cursor(index.records);
    const fieldsByHolder = new Map<number, Map<unknown, { object: number; position: number }>>();
    for (let at = 0; at < identities.length; at += I.IDENTITY_SIZE) {
      const object = identities[at + I.SUBJECT]!;
      cursor.seek(identities, at);
      const isObject = cursor.next() === T.OBJECT;
      const { target } = cursor;
      if (identities[at + I.HOW] === R.BY_HOLDER && target >= 0 && !this.owns.has(object)) {
        const holder = isObject ? I.holderOfObject(target) : target;
        cursor.next();
        const name = cursor.value;
        if (!fieldsByHolder.has(holder)) fieldsByHolder.set(holder, objectFieldsOf(index, holder, cursor));
        const field = fieldsByHolder.get(holder)!.get(name);
        if (field?.object === object) {
          this.owns.set(object, { holder, position: field.position });
          continue;
        }
      }
      if (isObject && identities[at + I.HOW] !== R.BESIDES) this.named.add(target);
      if (!this.others.get(object)?.push(at)) this.others.set(object, [at]);
    }
  }
}

function objectFieldsOf(
  index: I.RecordsIndex,
  holder: number,
  cursor: Cursor,
): Map<unknown, { object: number; position: number }> {
  const fields = new Map<unknown, { object: number; position: number }>();
  const object = I.holderOfObject(holder);
  const isPlain = object >= 0 && index.shapeOf(object) <= R.BARE;
  const keys = isPlain ? index.keyLists[index.detailOf(object)] : index.layoutOf(holder)?.fields;
  if (keys)
    index.eachValue(holder, cursor, (tag, position) => {
      if (tag === T.OBJECT) fields.set(keys[position], { object: cursor.target, position });
    });
  return fields;
}
