import { ByteInput, ByteOutput } from '../bytes.ts';
import type { Records, View } from '../records.ts';
import { bytesOf, type TypedArray, typeOfArray, viewOf } from '../typed-arrays.ts';
import { areSameBytes, BYTES } from './byte-diff.ts';
import { LISTS } from './list-diff.ts';
import { follow, type Version } from './version.ts';

type Bytes = Version<Uint8Array>;

/** From this many bytes, an array has versions of its own. */
const LARGE = 4096;
/** What an entry of the packed arrays is, added to its type. */
const [IS_SMALL, IS_LARGE, IS_VIEW] = [0, 64, 128];

/** The typed arrays of kept records. */
export interface KeptArrays {
  /** The type of each, with the bytes of the small ones and the places of the views. */
  readonly packed: Bytes;
  readonly large: Version<unknown[]>;
}

/** By live array. It must not keep a version that no checkpoint needs. */
const lastVersions = new WeakMap<TypedArray, WeakRef<Bytes>>();

/** Keeps the typed arrays of one capture. */
export class ArrayKeeper {
  readonly #last: KeptArrays | undefined;
  /** By copy. */
  readonly #live = new Map<TypedArray | View, TypedArray>();

  constructor(last: KeptArrays | undefined) {
    this.#last = last;
  }

  /** A large array that has not changed is not copied again. */
  copyOf(array: TypedArray): TypedArray {
    if (array.byteLength < LARGE) return array.slice();
    const last = lastVersions.get(array)?.deref()?.whole;
    const isSame = last && areSameBytes(last, bytesOf(array));
    const copy = isSame ? viewOf(typeOfArray(array), last.buffer as ArrayBuffer) : array.slice();
    this.#live.set(copy, array);
    return copy;
  }

  keep(arrays: Records['arrays']): KeptArrays {
    const out = new ByteOutput(0);
    const large = arrays.filter((array) => this.#live.has(array)) as TypedArray[];
    for (const array of arrays) {
      if ('outer' in array) {
        out.code(IS_VIEW + array.type);
        for (const number of [array.outer, array.byteOffset, array.length]) out.uint(number);
      } else if (this.#live.has(array)) out.code(IS_LARGE + typeOfArray(array));
      else {
        out.code(IS_SMALL + typeOfArray(array));
        out.uint(array.byteLength);
        out.reserve(array.byteLength);
        out.bytes.set(bytesOf(array), out.at);
        out.at += array.byteLength;
      }
    }
    return {
      packed: follow(this.#last?.packed, BYTES, out.bytes.slice(0, out.at)),
      large: follow(this.#last?.large, LISTS, this.#versionsOf(large)),
    };
  }

  #versionsOf(copies: readonly TypedArray[]): Bytes[] {
    const own = copies.map((copy) => lastVersions.get(this.#live.get(copy)!)?.deref());
    const taken = new Set(own);
    // A game may replace an array with a changed copy, which then most likely has the same turn.
    const left = ((this.#last?.large.read() ?? []) as Bytes[]).filter((each) => !taken.has(each)).reverse();
    return copies.map((copy, i) => {
      const last = own[i] ?? left.pop();
      const version =
        last?.whole?.buffer === copy.buffer ? last : follow(last, BYTES, new Uint8Array(copy.buffer));
      if (version !== own[i]) lastVersions.set(this.#live.get(copy)!, new WeakRef(version));
      return version;
    });
  }
}

export function readArrays({ packed, large }: KeptArrays): Records['arrays'] {
  const input = new ByteInput(packed.read());
  const versions = (large.read() as Bytes[]).values();
  const arrays: (TypedArray | View)[] = [];
  while (input.at < input.bytes.length) {
    const head = input.bytes[input.at++]!;
    const type = head % IS_LARGE;
    if (head >= IS_VIEW)
      arrays.push({ type, outer: input.uint(), byteOffset: input.uint(), length: input.uint() });
    else if (head >= IS_LARGE) arrays.push(viewOf(type, versions.next().value!.read().buffer as ArrayBuffer));
    else {
      const size = input.uint();
      arrays.push(viewOf(type, input.bytes.slice(input.at, (input.at += size)).buffer));
    }
  }
  return arrays;
}
