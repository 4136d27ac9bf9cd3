import * as C from '../snapshot/cells.ts';
import * as R from '../snapshot/records.ts';
import type { Arranger } from './arrange.ts';
import { type Cast, CREATED } from './cast.ts';

interface Stage {
  readonly arranger: Arranger;
  order(): void;
  /** Lets everything that is linked enter the tree, and runs its start-up code. */
  commit(): void;
}

/**
 * Brings a cast into the tree. As a rule all of it enters at once, so that every `_ready` finds every
 * node. But where start-up code will spawn saved nodes again, the order of the original game counts:
 * the nodes that were added later wait for that code, and so meet the nodes that stay.
 */
export function attachInWaves(cast: Cast, stage: Stage): void {
  const { resolved, nodes, how } = cast;
  const count = nodes.length;
  const spawners = newSpawners(cast);
  const waits = spawners.length > 0 ? findWaiting(cast) : null;
  stage.arranger.placeChanged(waits);
  stage.order();
  if (!waits) return stage.commit();

  // For each row, the waiting row that it enters with; 0 if it does not wait.
  const leaders = new Int32Array(count);
  for (let row = 1; row < count; row++)
    leaders[row] = waits[row] ? row : (leaders[resolved.column(row, R.PARENT)] ?? 0);
  const spawning = new Set(spawners.map((row) => leaders[row]));
  const postponed: number[] = [];
  let isSpawnerLinked = spawning.has(0);
  for (let row = 1; row < count; row++) {
    if (!waits[row]) continue;
    if (isSpawnerLinked) stage.commit();
    const spawner = cast.nodeIn(row, R.SPAWNER);
    if (how[row] === CREATED && spawner && !spawner.tree) postponed.push(row);
    else stage.arranger.place(row);
    isSpawnerLinked = spawning.has(row);
  }
  stage.commit();
  for (const row of postponed) stage.arranger.place(row);
  cast.disordered.fill(1);
  stage.order();
  stage.commit();
}

function newSpawners({ resolved, how }: Cast): number[] {
  const spawners: number[] = [];
  for (let row = 1; row < how.length; row++) {
    const spawner = resolved.column(row, R.SPAWNER);
    if (spawner >= 0 && how[spawner] === CREATED) spawners.push(spawner);
  }
  return spawners;
}

/** The new rows that were added late, less those that a field of their parent holds: its `_ready` may use them. */
function findWaiting({ resolved, how }: Cast): Uint8Array {
  const { specs, records } = resolved;
  const waits = Uint8Array.from(specs, (spec, row) => (how[row] === CREATED && spec!.kind.late ? 1 : 0));
  specs.forEach((spec, row) => {
    if (!spec?.binding || how[row] !== CREATED) return;
    const start = resolved.column(row, R.START);
    for (const cell of records.cells.subarray(start, start + spec.binding.layout.fields.length)) {
      const child = cell >> C.TAG_BITS;
      if ((cell & C.TAG_MASK) === C.NODE && resolved.column(child, R.PARENT) === row) waits[child] = 0;
    }
  });
  return waits;
}
