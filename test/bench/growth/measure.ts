// The process that runs the cases, so that one which hangs or runs out of memory can be ended.
import { setImmediate } from 'node:timers/promises';
import { GCProfiler, getHeapStatistics } from 'node:v8';
import type { Prepare } from './case.ts';
import { CASES } from './cases.ts';

export interface Cost {
  readonly ms: number;
  /** The most that the heap and buffers grew, garbage included. */
  readonly megabytes: number;
}

export type Result = readonly [small: Cost, large: Cost] | string;

function memoryNow(): number {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers;
}

async function costOf(prepare: Prepare, n: number): Promise<Cost> {
  const work = await prepare(n);
  // Buffers are given back a turn after they are collected, which would hide the work's own.
  gc!();
  await setImmediate();
  gc!();
  const profiler = new GCProfiler();
  profiler.start();
  const [memory, cpu, clock] = [memoryNow(), process.cpuUsage(), performance.now()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  // The lesser of the two counts neither waiting nor the compiler's threads.
  const ms = Math.min(performance.now() - clock, (user + system) / 1000);
  const peaks = profiler
    .stop()
    .statistics.map(({ beforeGC: { heapStatistics: at } }) => at.usedHeapSize + at.externalMemory);
  return { ms, megabytes: (Math.max(memory, memoryNow(), ...peaks) - memory) / 1e6 };
}

async function measure(index: number, n: number): Promise<Result> {
  const [, , prepare] = CASES[index]!;
  const warmUp = await prepare(n);
  await warmUp();
  return [await costOf(prepare, n), await costOf(prepare, n * 10)];
}

process.on(
  'message',
  ([index, n]: [number, number]) =>
    void measure(index, n)
      .catch(String)
      .then((result) => process.send!(result)),
);
