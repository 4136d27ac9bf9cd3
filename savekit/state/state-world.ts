import type { Emitter } from '../../base/emitter.ts';
import { Failures } from '../../base/failures.ts';
import type { Entries } from '../entries/entries.ts';
import { writeEntries } from '../entries/entry-writer.ts';
import { loadValues, resolveValues } from '../entries/load-values.ts';
import { damagedBy, firstFailure, SaveError } from '../errors.ts';
import type { Saves } from '../front/saves.ts';
import type { World } from '../front/world.ts';
import type { Migration } from '../patches/save-data.ts';
import { upgraded } from '../patches/upgrade.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import type { LoadReport } from '../snapshot/load-report.ts';
import { headerWith } from '../snapshot/make-header.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { chargeForValues } from '../snapshot/records-size.ts';
import type { RecordsWriter } from '../snapshot/records-writer.ts';
import type { Kind, Records } from '../snapshot/records.ts';
import { DEFAULT_GROUP, type Snapshot, snapshotOf } from '../snapshot/snapshot.ts';
import type { Precedent } from '../snapshot/value-output.ts';
import { restoreAssetMembers } from '../values/asset-members.ts';
import type { Catalogue } from '../values/catalogue.ts';
import { byPlace, type Constant } from '../values/constants.ts';
import type { ResolvedValues } from '../values/resolved-values.ts';
import type { Content } from './content.ts';

const ROOT: Kind = {
  role: 'structure',
  layout: null,
  type: 'Node',
  scene: '',
  home: '',
  groups: null,
  late: false,
};
const OVERHEADS = { row: 0, object: 0, instance: 32, largestTable: 1 / 3, isPlain: false };

/** A save without nodes still has a tree's root, so that a game which moves to the engine keeps its saves. */
function writeRoot(out: RecordsWriter): void {
  out.startRow(out.slotOf(ROOT), 0, -1, 0, { stem: 'root', number: -1 });
  out.endRow();
}

export interface WorldOptions {
  readonly version: string;
  readonly migrations: readonly Migration[];
  readonly allowMissing: boolean;
}

/** A game that is nothing but its entries. */
export class StateWorld implements World {
  readonly version: string;
  readonly migrations: readonly Migration[];
  isPaused = false;
  readonly #content: Content;
  readonly #saves: Saves;
  readonly #entries: Entries;
  readonly #allowMissing: boolean;
  #nextId = 1;
  /** Game code can save while a load has yet to change anything. */
  #phase: 'idle' | 'saving' | 'before a load' | 'loading' = 'idle';
  readonly #waiting: (() => void)[] = [];
  /** Why the game is not whole, after a load that its code broke. */
  #damage: SaveError | null = null;

  constructor(saves: Saves, entries: Entries, content: Content, options: WorldOptions) {
    this.#saves = saves;
    this.#entries = entries;
    this.#content = content;
    this.version = options.version;
    this.migrations = options.migrations;
    this.#allowMissing = options.allowMissing;
  }

  get migrationCount(): number {
    return this.migrations.length;
  }

  get catalogue(): Catalogue {
    return this.#content.catalogue;
  }

  get isLoading(): boolean {
    return this.#phase.includes('load');
  }

  nextId(): number {
    return this.#nextId++;
  }

  others(): object[] {
    return this.#changedDefaults().map(({ object }) => object);
  }

  whenWhole(action: () => void): void {
    if (this.#phase === 'loading') this.#waiting.push(action);
    else action();
  }

  capture(header: () => SaveHeader, precedent?: Precedent): Snapshot {
    const phase = this.#phase;
    if (this.#damage) throw damagedBy(this.#damage);
    if (phase === 'saving' || phase === 'loading') throw this.#conflict();
    const failures = new Failures();
    let snapshot: Snapshot | undefined;
    this.#phase = 'saving';
    try {
      emit(this.#saves.beforeSave, failures);
      const shared = byPlace(this.#changedDefaults());
      const options = { rounds: !precedent, precedent, start: writeRoot, shared };
      if (failures.errors.length === 0)
        snapshot = this.#snapshotOf(
          header(),
          writeEntries(this.#entries.table, this.#entries.all(), options).records,
        );
    } finally {
      emit(this.#saves.afterSave, failures);
      this.#phase = phase;
    }
    if (!snapshot || failures.errors.length > 0) throw firstFailure(failures, 'during the save');
    return snapshot;
  }

  preview(saved: Snapshot): LoadReport {
    return reportOf(this.#resolve(saved), saved);
  }

  load(saved: Snapshot, onLoaded: () => void): LoadReport {
    if (this.#phase !== 'idle') throw this.#conflict();
    const resolved = this.#resolve(saved);
    const report = reportOf(resolved, saved);
    const failures = new Failures();
    this.#phase = 'before a load';
    emit(this.#saves.beforeLoad, failures);
    this.#phase = 'loading';
    this.#nextId = saved.nextId;
    failures.attempt(() => {
      restoreAssetMembers(saved.records.assets, this.catalogue);
      const load = this.#entries.plan(resolved);
      this.#entries.load(load, failures, () => {
        // The save has a word only on those that play had changed by then.
        for (const constant of this.#changedDefaults()) constant.restore();
        loadValues(resolved, load, [], failures);
      });
      load.loader.runAfterLoad(failures);
      this.#entries.runAfterLoad(failures);
    });
    this.#phase = 'idle';
    if (!(this.#damage = firstFailure(failures, 'during the load'))) onLoaded();
    failures.attempt(() => this.#saves.afterLoad.emit(report));
    const damage = (this.#damage ??= firstFailure(failures, 'in a handler of afterLoad'));
    for (const action of this.#waiting.splice(0)) action();
    if (damage) throw damage;
    return report;
  }

  markStart(): void {
    const shared = byPlace(this.#changedDefaults());
    // The spread reads `objects` now, and lets go of the writer.
    this.#entries.startOfWorld = { ...writeEntries(this.#entries.table, [], { start: writeRoot, shared }) };
  }

  /** It loads a save that has no entries. */
  newGame(onLoaded: () => void): LoadReport {
    const { records } =
      this.#entries.startOfWorld ?? writeEntries(this.#entries.table, [], { start: writeRoot });
    return this.load(this.#snapshotOf(headerWith({}, 0, 0, this.version), records), onLoaded);
  }

  /** The shared defaults that play has changed, but for those whose state is that of an entry. */
  #changedDefaults(): Constant[] {
    return this.catalogue.constants.changed().filter(({ object }) => !this.#entries.table.homes.has(object));
  }

  #snapshotOf(header: SaveHeader, records: Records): Snapshot {
    const migrations = this.migrations.length;
    return snapshotOf(records, {
      header,
      scope: 'world',
      group: DEFAULT_GROUP,
      migrations,
      nextId: this.#nextId,
    });
  }

  /** Throws for a save that this build cannot load, before anything has changed. */
  #resolve(saved: Snapshot): ResolvedValues {
    if (saved.scope !== 'world' || saved.tree || saved.records.rowCount > 1 || saved.levels.length > 0)
      throw new SaveError('unknown-format', 'This is a save of a scene tree. Load it with a SaveManager.');
    const { catalogue } = this;
    const resolved = resolveValues(upgraded(saved, this.migrations, catalogue).records, catalogue);
    resolved.check();
    if (!resolved.missing.isEmpty && !this.#allowMissing) throw resolved.missing.toError();
    chargeForValues(resolved.index, OVERHEADS, new MemoryBudget());
    this.#entries.plan(resolved);
    return resolved;
  }

  #conflict(): SaveError {
    const running = this.#phase === 'saving' ? 'save' : 'load';
    return new SaveError('conflict', `This cannot start in the middle of a ${running}. Do it afterwards.`);
  }
}

function emit(signal: Emitter, failures: Failures): void {
  failures.attempt(() => signal.emit());
}

function reportOf({ leftOver }: ResolvedValues, { edited }: Snapshot): LoadReport {
  return { created: [], removed: [], leftOver, unresolved: [], edited };
}
