import { OBJECT, TAG_BITS, TAG_MASK } from './cells.ts';
import { mapSize } from './heap-sizes.ts';
import type { MemoryBudget } from './memory-budget.ts';
import { CODED, FIRST, LENGTH, OBJECT_SIZE, type Records, SHAPE } from './records.ts';

const OPEN = 1;
const DONE = 2;
/** Bytes of memory for each object in the order. */
export const ORDERED_SIZE = 100;

/**
 * The objects that codecs need, each after everything that it holds. A codec builds its object from
 * finished data, so `onCycle` is told of one whose data leads back to it.
 */
export function codecOrder(
  { objects, cells }: Records,
  onCycle: (object: number) => never,
  budget?: MemoryBudget,
): number[] {
  const order: number[] = [];
  const marks = new Uint8Array(objects.length / OBJECT_SIZE);
  const depths = new Map<number, number>();
  for (let top = 0; top < marks.length; top++) {
    if (marks[top] || objects[top * OBJECT_SIZE + SHAPE] !== CODED) continue;
    const stack: { object: number; visited: number; codec: number }[] = [];
    const open = (object: number): void => {
      budget?.keepFree(mapSize(depths.size + 1));
      budget?.charge(ORDERED_SIZE);
      marks[object] = OPEN;
      depths.set(object, stack.length);
      const codec = objects[object * OBJECT_SIZE + SHAPE] === CODED ? object : stack.at(-1)!.codec;
      stack.push({ object, visited: 0, codec });
    };
    open(top);
    for (let frame = stack.at(-1); frame; frame = stack.at(-1)) {
      const at = frame.object * OBJECT_SIZE;
      if (frame.visited === objects[at + LENGTH]) {
        marks[frame.object] = DONE;
        order.push(stack.pop()!.object);
        continue;
      }
      const cell = cells[objects[at + FIRST]! + frame.visited++]!;
      if ((cell & TAG_MASK) !== OBJECT) continue;
      const next = cell >> TAG_BITS;
      if (!marks[next]) open(next);
      else if (marks[next] === OPEN && depths.get(next)! <= depths.get(frame.codec)!) onCycle(frame.codec);
    }
  }
  return order;
}
