import type { Records } from '../records.ts';
import { bytesOf, type TypedArray } from '../typed-arrays.ts';
import type { Precedent } from '../value-output.ts';
import { BYTES } from './byte-diff.ts';
import { ArrayKeeper, type KeptArrays, readArrays } from './kept-arrays.ts';
import { LISTS } from './list-diff.ts';
import { StringPlaces } from './string-places.ts';
import { follow, type Version } from './version.ts';

type Bulk = 'bytes' | 'references' | 'moved' | 'strings' | 'arrays' | 'immutables';

/** Records that stay in memory, and share with those before and after them what has not changed. */
export interface KeptRecords {
  readonly bytes: Version<Uint8Array>;
  readonly references: Version<Uint8Array>;
  readonly moved: Version<Uint8Array>;
  readonly strings: Version<unknown[]>;
  readonly arrays: KeptArrays;
  readonly immutables:
    | { readonly numbers: Version<Uint8Array>; readonly objects: Version<unknown[]> }
    | undefined;
  readonly rest: Omit<Records, Bulk>;
}

/** Serves one capture: it has the records written as like the last as they can be, and then keeps them. */
export class RecordsKeeper implements Precedent {
  readonly #last: KeptRecords | undefined;
  readonly #arrays: ArrayKeeper;
  #strings: StringPlaces | undefined;

  constructor(last: KeptRecords | undefined) {
    this.#last = last;
    this.#arrays = new ArrayKeeper(last?.arrays);
  }

  place(text: string, strings: string[]): number {
    this.#strings ??= new StringPlaces((this.#last?.strings.read() ?? []) as string[]);
    return this.#strings.place(text, strings);
  }

  copyOf(array: TypedArray): TypedArray {
    return this.#arrays.copyOf(array);
  }

  keep({ bytes, references, moved, strings, arrays, immutables, ...rest }: Records): KeptRecords {
    const last = this.#last;
    return {
      bytes: follow(last?.bytes, BYTES, bytes),
      references: follow(last?.references, BYTES, bytesOf(references)),
      moved: follow(last?.moved, BYTES, differences(moved, 3)),
      strings: follow(last?.strings, LISTS, strings as string[]),
      arrays: this.#arrays.keep(arrays),
      immutables: immutables && {
        numbers: follow(last?.immutables?.numbers, BYTES, differences(Int32Array.from(immutables.keys()), 1)),
        objects: follow(last?.immutables?.objects, LISTS, [...immutables.values()]),
      },
      rest,
    };
  }
}

export function readRecords(kept: KeptRecords): Records {
  const numbers = kept.immutables && sums(kept.immutables.numbers.read(), 1);
  return {
    ...kept.rest,
    bytes: kept.bytes.read(),
    references: new Int32Array(kept.references.read().buffer),
    moved: sums(kept.moved.read(), 3),
    strings: kept.strings.read() as string[],
    arrays: readArrays(kept.arrays),
    immutables:
      numbers && new Map(kept.immutables.objects.read().map((each, i) => [numbers[i]!, each as object])),
  };
}

/** Each number less that of the row before. When all positions after some point shift, only one of these changes. */
function differences(numbers: Int32Array, columns: number): Uint8Array {
  return bytesOf(numbers.map((number, i) => number - (i < columns ? 0 : numbers[i - columns]!)));
}

function sums(bytes: Uint8Array, columns: number): Int32Array {
  const numbers = new Int32Array(bytes.slice().buffer);
  for (let i = columns; i < numbers.length; i++) numbers[i]! += numbers[i - columns]!;
  return numbers;
}
