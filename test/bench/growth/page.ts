// The cases that run in Chromium.
import { indexedDbStorage } from 'savekit';
import type { Case } from './case.ts';
import { compareSizes, type Result } from './cost.ts';
import { slotCases } from './slot-cases.ts';

export const INDEXED_DB_CASES: Case[] = slotCases({
  name: 'indexeddb',
  many: 100,
  create: () => indexedDbStorage(crypto.randomUUID()),
});

export function measure(index: number, n: number): Promise<Result> {
  return compareSizes(INDEXED_DB_CASES[index]!, n, async (work) => {
    const start = performance.now();
    await work();
    return { ms: performance.now() - start };
  });
}
