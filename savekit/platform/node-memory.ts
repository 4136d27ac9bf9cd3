import { totalmem } from 'node:os';
import { setTimeout } from 'node:timers';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { resourceLimits } from 'node:worker_threads';
import type { FreeMemory, MemoryUse } from './free-memory.ts';

/** V8 gives up a little before its heap is full, and the game needs room to show the error. */
const USABLE = 0.96;
const MARGIN = 4 << 20;

let sizes: { heap: number; machine: number } | undefined;
let patience: NodeJS.Timeout | undefined;
let collect: (() => unknown) | undefined;

/** V8's own figure includes the space for young objects, which is much of a small heap and keeps nothing. */
function heapSize(): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const flag = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  const megabytes = Number(flag) || resourceLimits.maxOldGenerationSizeMb || Infinity;
  return Math.min(megabytes * 2 ** 20, getHeapStatistics().heap_size_limit * 0.97);
}

/**
 * With four fifths of its heap in use, V8 takes a few collections in a row for a leak and ends the process.
 * A large load looks just the same, so that guess is switched off until the load is over.
 */
function bePatient(): void {
  if (patience) return void patience.refresh();
  setFlagsFromString('--no-detect-ineffective-gcs-near-heap-limit');
  patience = setTimeout(() => {
    patience = undefined;
    setFlagsFromString('--detect-ineffective-gcs-near-heap-limit');
  }, 5000).unref();
}

/** Asking the system is slow, and little memory can be filled within this many milliseconds. */
const FRESH_FOR = 4;
let resident = { size: 0, at: -Infinity };

function residentSize(): number {
  const at = Date.now();
  if (Math.abs(at - resident.at) > FRESH_FOR) resident = { size: process.memoryUsage.rss(), at };
  return resident.size;
}

/** It is measured, so what has been charged plays no part. Garbage counts as used. */
export function freeMemory({ heapWanted }: MemoryUse): FreeMemory {
  const { bun, deno } = process.versions;
  sizes ??= {
    // Bun's heap has no limit of its own, and Deno would ask the player for leave to look at the machine.
    heap: bun ? Infinity : heapSize() * USABLE - MARGIN,
    machine: deno ? Infinity : Math.min(process.constrainedMemory() || Infinity, totalmem()) * USABLE,
  };
  const heap = bun ? Infinity : sizes.heap - getHeapStatistics().used_heap_size;
  if (heapWanted > 0 && heap - heapWanted < sizes.heap / 4) bePatient();
  return {
    heap,
    machine: deno ? Infinity : sizes.machine - residentSize(),
  };
}

/** A flag is the only way to a collection that ends before the call does. */
export function collectGarbage(): void {
  collect ??= globalThis.gc;
  if (!collect) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('globalThis.gc') as (() => void) | undefined;
    setFlagsFromString('--no-expose-gc');
  }
  collect?.();
  resident.at = -Infinity;
}
