// The process that runs the cases, so that one which hangs or runs out of memory can be ended.
import { setImmediate } from 'node:timers/promises';
import { GCProfiler, getHeapStatistics } from 'node:v8';
import { CASES } from './cases.ts';
import { compareSizes, type Cost } from './cost.ts';

function memoryNow(): number {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers;
}

const venue = process.argv[2] as keyof typeof CASES;

async function costOf(work: () => unknown): Promise<Cost> {
  // Buffers are given back a turn after they are collected, which would hide the work's own.
  gc!();
  await setImmediate();
  gc!();
  const profiler = new GCProfiler();
  profiler.start();
  const [memory, cpu, clock] = [memoryNow(), process.cpuUsage(), performance.now()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  const elapsed = performance.now() - clock;
  // The lesser of the two counts neither waiting nor the compiler's threads, but a server's work is waiting.
  const ms = venue === 'postgres' ? elapsed : Math.min(elapsed, (user + system) / 1000);
  const peaks = profiler
    .stop()
    .statistics.map(({ beforeGC: { heapStatistics: at } }) => at.usedHeapSize + at.externalMemory);
  return { ms, megabytes: (Math.max(memory, memoryNow(), ...peaks) - memory) / 1e6 };
}

process.on(
  'message',
  ([index, n]: [number, number]) =>
    void compareSizes(CASES[venue][index]!, n, costOf).then((result) => process.send!(result)),
);
