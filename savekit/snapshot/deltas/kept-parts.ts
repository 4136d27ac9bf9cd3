import type { Part } from '../assembly/assembly.ts';
import { type KeptRecords, readRecords, RecordsKeeper } from './kept-records.ts';

const keptParts = new WeakSet<Part>();
/** By a part's key. It must not keep records that no checkpoint needs. */
const lastKept = new WeakMap<object, WeakRef<KeptRecords>>();

export function readFrom(part: Part, kept: KeptRecords): void {
  part.read = () => readRecords(kept);
}

/** Checkpoints share the part of a branch that sleeps. The parts that one branch has had share what is unchanged. */
export function keepPart(part: Part): void {
  if (keptParts.has(part)) return;
  const kept = new RecordsKeeper(lastKept.get(part.key)?.deref()).keep(part.read());
  keptParts.add(part);
  lastKept.set(part.key, new WeakRef(kept));
  readFrom(part, kept);
}
