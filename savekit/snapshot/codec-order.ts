import { Cursor } from './cursor.ts';
import { mapSize } from './heap-sizes.ts';
import type { MemoryBudget } from './memory-budget.ts';
import { holderOfObject, type RecordsIndex } from './records-index.ts';
import { CODED } from './records.ts';
import { OBJECT } from './tags.ts';

const OPEN = 1;
const DONE = 2;
/** Bytes of memory for each object in the order. */
export const ORDERED_SIZE = 160;

/**
 * The objects that codecs need, each after everything that it holds. A codec builds its object from
 * finished data, so `onCycle` is told of one whose data leads back to it.
 */
export function codecOrder(
  index: RecordsIndex,
  onCycle: (object: number) => void,
  budget?: MemoryBudget,
): number[] {
  const order: number[] = [];
  const marks = new Uint8Array(index.objectCount);
  const depths = new Map<number, number>();
  const cursor = new Cursor(index.records);
  const stack: { object: number; inner: number[]; codec: number }[] = [];
  const open = (object: number): void => {
    const inner: number[] = [];
    budget?.keepFree(mapSize(depths.size + 1));
    budget?.charge(ORDERED_SIZE);
    marks[object] = OPEN;
    depths.set(object, stack.length);
    index.eachValue(holderOfObject(object), cursor, (tag) => tag === OBJECT && inner.push(cursor.target));
    stack.push({
      object,
      inner: inner.reverse(),
      codec: index.shapeOf(object) === CODED ? object : stack.at(-1)!.codec,
    });
  };
  for (let top = 0; top < marks.length; top++) {
    if (!marks[top] && index.shapeOf(top) === CODED) open(top);
    for (let frame = stack.at(-1); frame; frame = stack.at(-1)) {
      const next = frame.inner.pop();
      if (next === undefined) {
        marks[frame.object] = DONE;
        order.push(stack.pop()!.object);
      } else if (!marks[next]) open(next);
      else if (marks[next] === OPEN && depths.get(next)! <= depths.get(frame.codec)!) onCycle(frame.codec);
    }
  }
  return order;
}
