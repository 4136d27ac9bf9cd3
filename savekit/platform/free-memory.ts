/** In bytes. */
export interface FreeMemory {
  /** For objects and strings. */
  readonly heap: number;
  /** For those and for buffers together. */
  readonly machine: number;
}

/** What the job that asks has taken so far by its own estimate, and is about to take, in bytes. */
export interface MemoryUse {
  readonly heapCharged: number;
  readonly allCharged: number;
  readonly heapWanted: number;
}
