import { type Pending, pendingOf } from '../assembly/pending-records.ts';
import type { Records } from '../records.ts';
import type { Level, Snapshot } from '../snapshot.ts';
import type { Precedent } from '../value-output.ts';
import { keepPart, readFrom } from './kept-parts.ts';
import { type KeptRecords, readRecords, RecordsKeeper } from './kept-records.ts';
import { LISTS } from './list-diff.ts';
import { follow, type Version } from './version.ts';

/** By their records. Each capture describes the levels anew. */
const knownLevels = new WeakMap<Records, Level>();

function known(level: Level): Level {
  const other = knownLevels.get(level.records);
  if (other?.key === level.key && other.within === level.within && other.leftAt === level.leftAt)
    return other;
  knownLevels.set(level.records, level);
  return level;
}

function splicing({ assembly, splice }: Pending): () => Records {
  return () => {
    for (const steps = splice(assembly); ;) {
      const step = steps.next();
      if (step.done) return step.value;
    }
  };
}

/** A snapshot that stays in memory. It costs about what has changed between it and the next. */
export class KeptSnapshot {
  readonly #records: KeptRecords;
  readonly #levels: Version<unknown[]>;
  readonly #rest: Omit<Snapshot, 'records' | 'levels'>;
  /** For a world that was captured in parts, of which `records` is the first. */
  readonly #splice: (() => Records) | undefined;

  constructor(capture: (precedent: Precedent) => Snapshot, last: KeptSnapshot | undefined) {
    const keeper = new RecordsKeeper(last && last.#records);
    const { records, levels, ...rest } = capture(keeper);
    const pending = pendingOf(records);
    const [world, ...branches] = pending?.assembly.parts ?? [];
    this.#records = keeper.keep(world?.read() ?? records);
    if (world) readFrom(world, this.#records);
    branches.forEach(keepPart);
    this.#splice = pending && splicing(pending);
    this.#levels = follow(last && last.#levels, LISTS, levels.map(known));
    this.#rest = rest;
  }

  read(): Snapshot {
    return {
      ...this.#rest,
      records: this.#splice?.() ?? readRecords(this.#records),
      levels: this.#levels.read() as Level[],
    };
  }
}
