import { Cursor } from '../snapshot/cursor.ts';
import { holderOfObject, LOOSE_HOLDER } from '../snapshot/records-index.ts';
import { KEPT } from '../snapshot/records.ts';
import { OBJECT } from '../snapshot/tags.ts';
import type { Binding } from '../values/binding.ts';
import type { Resolved } from './resolved.ts';

/** By object: 1 if only left-over fields and nodes hold it, so that the game never sees it. */
export function hiddenObjects({ index, specs, values }: Resolved): Uint8Array {
  const hidden = new Uint8Array(index.objectCount).fill(1);
  const cursor = new Cursor(index.records);
  const shown: number[] = [];
  const enter = (holder: number, binding: Binding | null): void => {
    if (!binding && index.layoutOf(holder)) return;
    index.eachValue(holder, cursor, (tag, position) => {
      const isSeen =
        !binding || (binding.slots[position] ?? (position === binding.slots.length + KEPT ? -1 : 0)) >= 0;
      if (tag !== OBJECT || !isSeen || !hidden[cursor.target]) return;
      // The globals come first. Of each level's list of links, the game sees only the items.
      if (holder !== LOOSE_HOLDER || position === 0) hidden[cursor.target] = 0;
      shown.push(cursor.target);
    });
  };
  enter(LOOSE_HOLDER, null);
  specs.forEach((spec, row) => spec?.binding && enter(row, spec.binding));
  for (const object of shown) enter(holderOfObject(object), values.bindingOf(object));
  return hidden;
}
