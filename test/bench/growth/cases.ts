import type { Case } from './case.ts';
import { COMMAND_CASES } from './command-cases.ts';
import { LOCAL_STORAGE_CASES, POSTGRES_CASES } from './node-storages.ts';
import { INDEXED_DB_CASES } from './page.ts';
import { SLEEP_CASES } from './sleep-cases.ts';
import { THREE_CASES } from './three-cases.ts';
import { WORLD_CASES } from './world-cases.ts';

/** By what they need to run. */
export const CASES: Record<'node' | 'postgres' | 'chromium', Case[]> = {
  node: [...WORLD_CASES, ...SLEEP_CASES, ...COMMAND_CASES, ...THREE_CASES, ...LOCAL_STORAGE_CASES],
  postgres: POSTGRES_CASES,
  chromium: INDEXED_DB_CASES,
};
