import { textSize } from '../snapshot/heap-sizes.ts';
import type { MemoryBudget } from '../snapshot/memory-budget.ts';

// These are made at their first use, as jsdom has them only once `savekit/testing` is imported.
let encoder: TextEncoder | undefined;
let decoder: TextDecoder | undefined;

export function utf8(text: string): Uint8Array {
  return (encoder ??= new TextEncoder()).encode(text);
}

/** Returns how many bytes it wrote. */
export function writeUtf8(text: string, target: Uint8Array): number {
  return (encoder ??= new TextEncoder()).encodeInto(text, target).written;
}

export function textOf(bytes: Uint8Array): string {
  return (decoder ??= new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })).decode(bytes);
}

/** The same, once there is known to be room for it. */
export function textWithin(bytes: Uint8Array, budget: MemoryBudget): string {
  budget.charge(budget.hasPlenty(bytes.length * 2) ? bytes.length : textSize(bytes));
  return textOf(bytes);
}

export function dataViewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
