import { buf } from 'crc-32';
import type { FreeMemory, MemoryUse } from './free-memory.ts';

/** Continues the checksum `previous` over more bytes. */
export function crc32(bytes: Uint8Array, previous = 0): number {
  return buf(bytes, previous) >>> 0;
}

const CHUNK = 8192;

export function toBase64(bytes: Uint8Array): string {
  let binary = '';
  for (let at = 0; at < bytes.length; at += CHUNK)
    binary += String.fromCharCode(...bytes.subarray(at, at + CHUNK));
  return btoa(binary);
}

export function fromBase64(text: string): Uint8Array {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** Resolves after the page has had a turn. Unlike a timer, a message is not slowed in a hidden tab. */
export function nextTask(): Promise<void> {
  // workerd has no channels before some compatibility date.
  if (typeof MessageChannel === 'undefined') return new Promise((resolve) => setTimeout(resolve));
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** For a browser that does not say. It is what Firefox and Chromium give a page on a desktop. */
const USUAL_HEAP = 2 ** 32;
/** Charges are reckoned with pointers of eight bytes, and Chromium's have four. */
const CHROMIUM_SAVING = 1.7;

/** No browser tells a page what it uses apart from garbage, so each job may have the whole heap. */
export function freeMemory({ heapCharged, allCharged }: MemoryUse): FreeMemory {
  const limit = (performance as { memory?: { jsHeapSizeLimit: number } }).memory?.jsHeapSizeLimit;
  return {
    heap: (limit ? limit * CHROMIUM_SAVING : USUAL_HEAP) - heapCharged,
    machine: 2 * USUAL_HEAP - allCharged,
  };
}

export function collectGarbage(): void {}
