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
