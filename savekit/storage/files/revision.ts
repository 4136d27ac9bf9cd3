import type { BigIntStats } from 'node:fs';
import { stat, utimes } from 'node:fs/promises';
import { ignore } from '../storage-errors.ts';

/** It comes from the file alone, so that an editor or a sync tool counts as a writer too. */
export function revisionOf({ size, mtimeNs }: BigIntStats): string {
  return `${size}-${mtimeNs}`;
}

/** Dates a new file after the one that it replaces, however coarse the clock, and gives its revision. */
export async function stampRevision(path: string, old: BigIntStats | undefined): Promise<string> {
  const now = Date.now() + (performance.now() % 1);
  const oldTime = Number(old?.mtimeMs ?? 0);
  let stats: BigIntStats | undefined;
  // FAT counts in steps of two seconds.
  for (const step of [2, 2002]) {
    const seconds = (Math.abs(now - oldTime) < step ? oldTime + step : now) / 1000;
    // Some mounts let nobody set times. Their own clock has to do.
    await utimes(path, seconds, seconds).catch(ignore);
    stats = await stat(path, { bigint: true });
    if (stats.mtimeNs !== old?.mtimeNs) break;
  }
  return revisionOf(stats!);
}
