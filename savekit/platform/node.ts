import { setImmediate } from 'node:timers/promises';
import zlib from 'node:zlib';

export { collectGarbage, freeMemory } from './node-memory.ts';

/** Continues the checksum `previous` over more bytes. */
export function crc32(bytes: Uint8Array, previous = 0): number {
  return zlib.crc32(bytes, previous);
}

export function toBase64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64');
}

export function fromBase64(text: string): Uint8Array {
  return new Uint8Array(Buffer.from(text, 'base64'));
}

/** Resolves after the timers, input and output that are waiting. */
export function nextTask(): Promise<void> {
  return setImmediate();
}

/** Runs generated code with these variables. Undefined where that is forbidden. */
export function compile<T>(variables: Record<string, unknown>, body: string): T | undefined {
  try {
    // oxlint-disable-next-line typescript/no-implied-eval -- The text is never from a save.
    return new Function(...Object.keys(variables), `'use strict'; ${body}`)(...Object.values(variables)) as T;
  } catch (error) {
    if (error instanceof EvalError) return undefined;
    throw error;
  }
}
