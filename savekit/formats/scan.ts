import type { MemoryBudget } from '../snapshot/memory-budget.ts';
import type { RecordsIndex } from '../snapshot/records-index.ts';
import type { Records } from '../snapshot/records.ts';
import { keptIndexOf, Scanner } from '../snapshot/scanner.ts';
import type { Steps } from './steps.ts';

const BYTES_PER_STEP = 1 << 15;

/** The same as `indexOf`, with pauses. */
export function* scan(records: Records, budget?: MemoryBudget): Steps<RecordsIndex> {
  const kept = keptIndexOf(records);
  if (kept) return kept;
  const scanner = new Scanner(records, budget);
  for (let done; (done = scanner.scan(BYTES_PER_STEP)) < 1;) yield done;
  return scanner.finish();
}
