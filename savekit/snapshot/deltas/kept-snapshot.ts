import type { Records } from '../records.ts';
import type { Level, Snapshot } from '../snapshot.ts';
import type { Precedent } from '../value-output.ts';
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

/** A snapshot that stays in memory. It costs about what has changed between it and the next. */
export class KeptSnapshot {
  readonly #records: KeptRecords;
  readonly #levels: Version<unknown[]>;
  readonly #rest: Omit<Snapshot, 'records' | 'levels'>;

  constructor(capture: (precedent: Precedent) => Snapshot, last: KeptSnapshot | undefined) {
    const keeper = new RecordsKeeper(last && last.#records);
    const { records, levels, ...rest } = capture(keeper);
    this.#records = keeper.keep(records);
    this.#levels = follow(last && last.#levels, LISTS, levels.map(known));
    this.#rest = rest;
  }

  read(): Snapshot {
    return { ...this.#rest, records: readRecords(this.#records), levels: this.#levels.read() as Level[] };
  }
}
