import { cellOf, OBJECT } from '../snapshot/cells.ts';
import type { RecordsBuilder } from '../snapshot/records-builder.ts';
import { TYPED, VIEW } from '../snapshot/records.ts';
import { type TypedArray, typeOfArray } from '../snapshot/typed-arrays.ts';

/** Copies typed arrays, given with their object numbers. One that lies within another stays a view of it. */
export function writeTypedArrays(
  out: RecordsBuilder,
  arrays: ReadonlyMap<TypedArray, number>,
  refuse: (index: number, problem: string) => never,
): void {
  const widestFirst = [...arrays.keys()].sort(
    (a, b) => a.byteOffset - b.byteOffset || b.byteLength - a.byteLength,
  );
  const lastCopied = new Map<ArrayBufferLike, TypedArray>();
  const copies: TypedArray[] = [];
  for (const array of widestFirst) {
    const index = arrays.get(array)!;
    const outer = lastCopied.get(array.buffer);
    const offset = array.byteOffset - (outer?.byteOffset ?? 0);
    if (!outer || offset >= outer.byteLength) {
      lastCopied.set(array.buffer, array);
      copies.push(array);
      continue;
    }
    if (offset + array.byteLength > outer.byteLength || offset % array.BYTES_PER_ELEMENT !== 0) {
      refuse(index, 'partly overlaps another saved typed array. Save one array that covers both as well.');
    }
    const first = out.shapeObject(index, VIEW, 3, typeOfArray(array));
    out.cells.set(
      [cellOf(OBJECT, arrays.get(outer)!), out.numberCell(offset), out.numberCell(array.length)],
      first,
    );
  }
  for (const array of copies)
    out.shapeObject(arrays.get(array)!, TYPED, 0, out.arrays.push(array.slice()) - 1);
}
