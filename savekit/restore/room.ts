import { branchOf, type NodeState } from '../../engine/node-state.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { chargeForValues, type Overheads } from '../snapshot/records-size.ts';
import type { Resolved } from './resolved.ts';

/** The engine's share. What a game's constructors add shows only as they run. */
const OVERHEADS: Overheads = { row: 280, object: 0, instance: 32, largestTable: 1 / 3, isPlain: false };
/** For keeping a field that its class no longer has. */
const LEFT_OVER = 80;
/** Lists of the rows, which a load makes also for nodes that are there already. */
const ROW_LISTS = 40;

/** Throws `too-large`, before anything has changed, if what the records stand for would not fit into memory. */
export function checkRoomToRestore({ index, specs, isPartial, leftOver }: Resolved, root?: NodeState): void {
  const budget = new MemoryBudget();
  const { rowCount } = index;
  // A live node is used again, or is freed before new ones are made.
  const newShare = (): number => Math.max(1 - (root ? branchOf(root).length : 0) / rowCount, 0);
  let kept = leftOver.length;
  // A node that this build cannot make keeps all its fields so.
  for (let row = 0; isPartial && row < rowCount; row++)
    if (!specs[row]) kept += 4 + (index.kindOf(row).layout?.fields.length ?? 0);
  budget.keepFree(rowCount * ROW_LISTS + kept * LEFT_OVER);
  chargeForValues(index, OVERHEADS, budget, newShare);
}
