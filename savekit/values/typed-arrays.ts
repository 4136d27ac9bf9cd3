import type { RecordsWriter } from '../snapshot/records-writer.ts';
import { type TypedArray, typeOfArray } from '../snapshot/typed-arrays.ts';

/** Copies the typed arrays that `out` has been given. One that lies within another stays a view of it. */
export function copyTypedArrays(
  out: RecordsWriter,
  numberOf: (array: TypedArray) => number,
  refuse: (array: TypedArray, problem: string) => void,
): void {
  const live = [...out.arrays] as TypedArray[];
  const widestFirst = [...live.keys()].sort(
    (a, b) => live[a]!.byteOffset - live[b]!.byteOffset || live[b]!.byteLength - live[a]!.byteLength,
  );
  const lastCopied = new Map<ArrayBufferLike, TypedArray>();
  for (const position of widestFirst) {
    const array = live[position]!;
    const outer = lastCopied.get(array.buffer);
    const byteOffset = array.byteOffset - (outer?.byteOffset ?? 0);
    if (!outer || byteOffset >= outer.byteLength) {
      lastCopied.set(array.buffer, array);
      out.arrays[position] = out.precedent?.copyOf(array) ?? array.slice();
    } else if (byteOffset + array.byteLength > outer.byteLength || byteOffset % array.BYTES_PER_ELEMENT !== 0)
      refuse(array, 'partly overlaps another saved typed array. Save one array that covers both as well.');
    else
      out.arrays[position] = {
        type: typeOfArray(array),
        outer: numberOf(outer),
        byteOffset,
        length: array.length,
      };
  }
}
