import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

setFlagsFromString('--expose-gc');
export const collect: () => void = runInNewContext('gc');

/** Of the heap and of buffers, with no garbage. */
export async function bytesInUse(): Promise<number> {
  // Weak references hold until the turn ends, and buffers are given back a turn after they are collected.
  for (let round = 0; round < 3; round++) {
    await setImmediate();
    collect();
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}
