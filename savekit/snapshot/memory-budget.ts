import { collectGarbage, freeMemory } from '#platform';
import { SaveError } from '../errors.ts';
import type { FreeMemory } from '../platform/free-memory.ts';

/** How much may be charged between two looks at the memory. Small jobs share it, as many can add up. */
const STRIDE = 1 << 20;
let unchecked = 0;

export function outOfMemory(cause?: unknown): SaveError {
  return new SaveError(
    'too-large',
    'The save needs more memory than is free. In Node, --max-old-space-size gives the heap more.',
    { cause },
  );
}

/**
 * The memory for one job on a save, such as decoding it. An engine ends the process when its heap is
 * full, so whatever allocates in proportion to a file charges the budget first, and gets `too-large`.
 *
 * Where memory can be measured, charges only say when to look and how much must be free then. So a small
 * charge may be rough, and only a large one need be close. In a browser they add up.
 */
export class MemoryBudget {
  #heapCharged = 0;
  #allCharged = 0;
  #kept = 0;

  /** Throws unless there is room for `heap` bytes of objects and strings, and `buffers` of typed arrays. */
  charge(heap: number, buffers = 0): void {
    if ((unchecked += heap + buffers) > STRIDE) {
      unchecked = 0;
      if (!this.#hasRoom(heap, buffers)) {
        collectGarbage();
        // With less to spare, the next collection would follow at once.
        if (!this.#hasRoom(heap + Math.min(this.#heapCharged / 64, 32 * STRIDE), buffers))
          throw outOfMemory();
      }
    }
    this.#heapCharged += heap;
    this.#allCharged += heap + buffers;
  }

  /** For each call of the game's code, which may take any amount. Every hundredth or so looks at the memory. */
  watch(): void {
    unchecked += STRIDE >> 7;
  }

  /** Later charges must leave this much of the heap free, as for a large table that will grow in one step. */
  keepFree(heap: number): void {
    if (heap > this.#kept) this.#kept = heap;
  }

  /** Whether this much is plainly free. It lets a reader skip a closer estimate. */
  hasPlenty(heap: number): boolean {
    if (heap < STRIDE) return true;
    const free = this.#free(0);
    return heap < Math.min(free.heap, free.machine);
  }

  /** The most that buffers could take now. */
  get roomForBuffers(): number {
    return Math.max(this.#free(0).machine, 0);
  }

  #hasRoom(heap: number, buffers: number): boolean {
    const wanted = heap + this.#kept;
    const free = this.#free(wanted);
    return wanted < free.heap && wanted + buffers < free.machine;
  }

  #free(heapWanted: number): FreeMemory {
    return freeMemory({ heapCharged: this.#heapCharged, allCharged: this.#allCharged, heapWanted });
  }
}
