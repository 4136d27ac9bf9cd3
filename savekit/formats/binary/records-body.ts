import { TYPED_ARRAY } from '../../snapshot/heap-sizes.ts';
import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import type { Records, View } from '../../snapshot/records.ts';
import { bytesOf, TYPED_ARRAYS, type TypedArray, typeOfArray, viewOf } from '../../snapshot/typed-arrays.ts';
import { corrupt } from '../../snapshot/verify.ts';
import type { Steps } from '../steps.ts';
import { FrameInput, FrameOutput } from './frames.ts';
import { readTexts, writeTexts } from './text-stream.ts';

/** The parts of records that point into none of the file's tables, so that their bytes are the same in any file. */
export type Body = Pick<Records, 'strings' | 'references' | 'moved' | 'arrays' | 'bytes'>;

/** Added to the type of a typed array that lies in another. */
const IS_VIEW = 128;

export function* writeBody({ strings, references, moved, arrays, bytes }: Body): Steps<Uint8Array[]> {
  const out = new FrameOutput(1024);
  out.frame(yield* writeTexts(strings));
  for (const list of [references, moved]) {
    out.count(list.length);
    out.reserve(list.length * 5);
    for (let i = 0; i < list.length; i++) out.int(list[i]!);
    yield;
  }
  out.count(arrays.length);
  for (const array of arrays) {
    out.code('outer' in array ? IS_VIEW + array.type : typeOfArray(array));
    if ('outer' in array)
      for (const number of [array.outer, array.byteOffset, array.length]) out.uint(number);
    else out.frame([bytesOf(array)]);
  }
  out.frame([bytes]);
  return out.chunks();
}

/** It keeps no part of `source`, which its owner may use again. `Scanner` checks what it gives. */
export function* readBody(source: Uint8Array, budget: MemoryBudget): Steps<Body> {
  const input = new FrameInput(source);
  const strings = yield* readTexts(input.frame(), budget);
  const references = readInts(input, budget);
  const moved = readInts(input, budget);
  const arrays: (TypedArray | View)[] = [];
  for (let count = input.count(); count > 0; count--) arrays.push(readArray(input, budget));
  const bytes = input.frame();
  input.finish();
  budget.charge(0, bytes.length);
  return { strings, references, moved, arrays, bytes: new Uint8Array(bytes) };
}

function readInts(input: FrameInput, budget: MemoryBudget): Int32Array {
  const count = input.count();
  budget.charge(0, count * 4);
  const list = new Int32Array(count);
  for (let i = 0; i < count; i++) list[i] = input.int();
  return list;
}

function readArray(input: FrameInput, budget: MemoryBudget): TypedArray | View {
  const type = input.byte();
  budget.charge(TYPED_ARRAY);
  if (type >= IS_VIEW)
    return {
      type: type - IS_VIEW,
      outer: input.uint(),
      byteOffset: input.uint() >>> 0,
      length: input.uint() >>> 0,
    };
  const bytes = input.frame();
  if (bytes.length % (TYPED_ARRAYS[type]?.BYTES_PER_ELEMENT ?? NaN) !== 0)
    throw corrupt('a typed array is wrong.');
  budget.charge(0, bytes.length);
  return viewOf(type, new Uint8Array(bytes).buffer);
}
