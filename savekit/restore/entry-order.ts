import { Cursor } from '../snapshot/cursor.ts';
import { REFERENCE } from '../snapshot/tags.ts';
import type { Arranger } from './arrange.ts';
import { type RowNodes, TAKEN_OVER, UNCHANGED } from './row-nodes.ts';

/**
 * Brings the nodes of the rows into the tree. As a rule all enter at once, so that every `_ready` finds every
 * node. But where start-up code will spawn saved nodes again, the order of the original game counts:
 * the nodes that were added later wait for that code, and so meet the nodes that stay. `enter` lets all that is
 * placed enter the tree, and runs its start-up code.
 */
export function enterInOrder(bound: RowNodes, arranger: Arranger, enter: () => void): void {
  const { resolved, nodes, how } = bound;
  const count = nodes.length;
  const spawners = bound.hasSpawnedRows
    ? bound.rowsWhere((row) => awaitsSpawner(bound, row)).map((row) => spawnerOf(bound, row))
    : [];
  const waits = spawners.length > 0 ? findLate(bound) : null;
  for (let row = 1; row < count; row++) if (how[row] !== UNCHANGED && !waits?.[row]) arranger.place(row);
  if (!waits) return enter();

  // For each row, the late row that it enters with; 0 if it does not wait.
  const leaders = new Int32Array(count);
  for (let row = 1; row < count; row++)
    leaders[row] = waits[row] ? row : (leaders[resolved.parentOf(row)] ?? 0);
  const spawning = new Set(spawners.map((row) => leaders[row]));
  const postponed: number[] = [];
  let isSpawnerPlaced = spawning.has(0);
  for (let row = 1; row < count; row++) {
    if (!waits[row]) continue;
    if (isSpawnerPlaced) enter();
    if (how[row] !== TAKEN_OVER && awaitsSpawner(bound, row) && !nodes[spawnerOf(bound, row)]!.tree)
      postponed.push(row);
    else arranger.place(row);
    isSpawnerPlaced = spawning.has(row);
  }
  enter();
  for (const row of postponed) arranger.place(row);
  enter();
  bound.disordered.fill(1);
}

/** A node that boot code made is most likely added by its parent. */
function spawnerOf(bound: RowNodes, row: number): number {
  return bound.resolved.index.origins[row]?.arrival === 'booted'
    ? bound.resolved.parentOf(row)
    : bound.spawnerOf(row);
}

/** Whether the row's spawner is new, so that its start-up code runs in this restore, and counts. */
function awaitsSpawner(bound: RowNodes, row: number): boolean {
  const spawner = spawnerOf(bound, row);
  return spawner >= 0 && !!bound.nodes[spawner] && bound.isNew(spawner) && !bound.waited.has(spawner);
}

/** The rows that were added late and are outside the tree, less those that a field of their parent holds: its `_ready` may use them. */
function findLate(bound: RowNodes): Uint8Array {
  const { resolved, nodes } = bound;
  const { specs, index } = resolved;
  const cursor = new Cursor(index.records);
  const isCopyOfBooted = (row: number): boolean =>
    index.origins[row]?.arrival === 'booted' && !!nodes[row] && !bound.ledger.booted.has(nodes[row]);
  // Whether a waiting node is built anew depends on a restart, so that must not decide when it enters.
  const isSpawnedAgain = (row: number): boolean =>
    !bound.waited.has(resolved.parentOf(row)) && bound.spawnerOf(row) >= 0 && awaitsSpawner(bound, row);
  const isLate = (row: number): boolean =>
    !!specs[row]?.kind.late &&
    !nodes[row]?.parent &&
    (isCopyOfBooted(row) || (bound.waited.has(row) ? isSpawnedAgain(row) : bound.isNew(row)));
  const waits = Uint8Array.from(specs, (_, row) => Number(row > 0 && isLate(row)));
  for (const row of bound.rowsWhere((each) => bound.isNew(each) && !!specs[each]!.binding)) {
    index.eachValue(row, cursor, (tag) => {
      if (tag === REFERENCE && cursor.target > 0 && resolved.parentOf(cursor.target) === row)
        waits[cursor.target] = 0;
    });
  }
  return waits;
}
