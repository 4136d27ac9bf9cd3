import { isFirstSight } from '../first-sight.ts';
import { IdSet, MAX_ID } from '../id-set.ts';
import * as I from '../records-index.ts';
import { RecordsWriter, type SplitName } from '../records-writer.ts';
import * as R from '../records.ts';
import { Scanner } from '../scanner.ts';
import { type Assembly, KEY, offsetOf, PART, type Part, SHARED_SIZE } from './assembly.ts';
import type { Work } from './pending-records.ts';
import { Source } from './source.ts';
import { ValueCopier } from './value-copier.ts';

const ROWS_PER_STEP = 512;
const BYTES_PER_STEP = 1 << 15;
/** In the whole, strings and objects have higher numbers, which can take more bytes. */
const GROWTH = 1.15;

/** Where a row stands in the whole. For the top of a branch, the part around it says. */
type Place = readonly [parent: number, gap: number, owner: number];

/** Makes ordinary records of a world that was captured in parts. */
export function splice(assembly: Assembly): Work<R.Records> {
  return new Splice(assembly).run();
}

class Splice {
  readonly #assembly: Assembly;
  readonly #out: RecordsWriter;
  readonly #tables = new Map<string, R.SceneTable>();
  readonly #starts = new Map<Part, number>();
  readonly #shared = new Map<Part, Map<number, number>>();
  readonly #ids: IdSet;
  readonly #resourceIds = new Set<unknown>();
  /** By the row of an instance: the placed nodes that its part lacks, and those of them that another part has. */
  readonly #destroyed = new Map<number, R.Destroyed>();
  readonly #carriedOut = new Set<string>();
  readonly #name: SplitName = { stem: '', number: -1 };
  #spareId = MAX_ID;
  #values!: ValueCopier;

  constructor(assembly: Assembly) {
    const { rowCount, size } = assembly.parts[0]!;
    this.#assembly = assembly;
    this.#out = new RecordsWriter((path) => this.#tables.get(path), size * GROWTH);
    this.#ids = new IdSet(rowCount);
  }

  *run(): Work<R.Records> {
    const { parts, shared } = this.#assembly;
    this.#noteStarts(parts[0]!, 0);
    for (let at = 0; at < shared.length; at += SHARED_SIZE) {
      const part = parts[shared[at + PART]!]!;
      this.#shared.set(part, (this.#shared.get(part) ?? new Map()).set(shared[at + KEY]!, at));
      if (at % (ROWS_PER_STEP * SHARED_SIZE) === 0) yield;
    }
    const world = yield* this.#open(parts[0]!);
    const values = (this.#values = new ValueCopier(this.#out, this.#assembly, world, this.#starts));
    // The world's own loose values are its first entry. Later entries of that sort have the shared values.
    world.cursor.seek(Int32Array.of(1, 0, 0), 0);
    const count = world.cursor.uint();
    this.#out.startLoose(count);
    for (let i = 0; i < count; i++) values.copy(world);
    yield* values.drain();
    yield* this.#copyPart(world, [-1, 0, -1]);
    values.finish();
    for (const [row, destroyed] of this.#destroyed) {
      const ids = destroyed.ids.filter((id) => !this.#carriedOut.has(`${row} ${id}`));
      if (ids.length > 0) this.#out.destroyed(row, { ...destroyed, ids });
    }
    return this.#out.build();
  }

  #noteStarts(part: Part, start: number): void {
    this.#starts.set(part, start);
    part.inner.forEach((inner, i) => this.#noteStarts(inner, start + offsetOf(part, part.marks[i]!)));
  }

  *#open(part: Part): Work<Source> {
    const scanner = new Scanner(part.read());
    while (scanner.scan(BYTES_PER_STEP) < 1) yield;
    for (const table of scanner.records.tables) this.#tables.set(table.path, table);
    return new Source(part, scanner.finish(), this.#shared.get(part), this.#starts.get(part)!);
  }

  *#copyPart(source: Source, top: Place): Work<void> {
    const { index, part } = source;
    const values = this.#values;
    for (let row = 0, inner = 0; row < index.rowCount; row++) {
      const place = row === 0 ? top : this.#placeOf(source, row);
      if (part.marks[inner] === row) yield* this.#copyPart(yield* this.#open(part.inner[inner++]!), place);
      else this.#copyRow(source, row, place);
      if (values.hasObjectsToCopy) yield* values.drain();
      if (row % ROWS_PER_STEP === 0) yield;
    }
    for (let at = 0; at < index.identities.length; at += I.IDENTITY_SIZE) {
      this.#copyIdentity(source, at);
      if (at % (ROWS_PER_STEP * I.IDENTITY_SIZE) === 0) yield;
    }
    for (let row = 1; row < index.origins.length; row++) {
      const origin = index.origins[row];
      if (!origin) continue;
      const maker = this.#rowOf(source, origin.maker, part.makers[row]);
      const [, , owner] = this.#placeOf(source, row);
      this.#out.origin(values.targetOf(source, row), { ...origin, maker }, owner);
      if (part.owners[row] !== undefined) this.#carriedOut.add(`${owner} ${index.placedIdOf(row)}`);
      if (row % ROWS_PER_STEP === 0) yield;
    }
    for (const [scene, ids] of index.destroyedByScene) this.#out.destroyedByScene(scene, ids);
    for (const [row, trace] of index.traces) this.#out.trace(values.targetOf(source, row), trace);
    for (const [row, destroyed] of index.destroyed)
      this.#destroyed.set(values.targetOf(source, row), destroyed);
  }

  #placeOf(source: Source, row: number): Place {
    const { index, part } = source;
    return [
      this.#rowOf(source, index.column(row, I.PARENT)),
      index.column(row, I.GAP),
      this.#rowOf(source, index.column(row, I.OWNER), part.owners[row]),
    ];
  }

  /** The row in the whole of a part's own row, or else of what a link leads to. -1 if there is none. */
  #rowOf(source: Source, row: number, link?: number): number {
    return Math.max(this.#values.targetOf(source, link === undefined ? row : R.linkReference(link)), -1);
  }

  #copyRow(source: Source, row: number, [parent, gap, owner]: Place): void {
    const out = this.#out;
    const { index } = source;
    const kind = index.kindOf(row);
    const stem = index.column(row, I.STEM);
    let id = index.column(row, I.ID);
    // Each part has only made sure that its own ids differ.
    while (!this.#ids.add(id)) id = this.#spareId--;
    this.#name.stem = stem < 0 ? '' : index.records.strings[stem]!;
    this.#name.number = index.column(row, I.NAME_NUMBER);
    out.startRow(
      (source.slots[index.column(row, I.KIND)] ??= out.slotOf(kind)),
      id,
      parent,
      gap,
      stem < 0 ? null : this.#name,
      owner < out.rowCount ? owner : -1,
      index.placedIdOf(row),
    );
    if (kind.layout) this.#values.copyRecord(source, row, kind.layout);
    out.endRow();
  }

  #copyIdentity(source: Source, at: number): void {
    const { cursor, index, numbers } = source;
    const { identities } = index;
    const [subject, how] = [numbers[identities[at + I.SUBJECT]!]! - 1, identities[at + I.HOW]!];
    cursor.seek(identities, at);
    if (subject < 0 || how === R.BESIDES || !this.#values.hasCopied(source, cursor)) return;
    if (R.isById(how) && !isFirstSight(this.#resourceIds, cursor.value)) return;
    this.#out.startIdentity(subject, how);
    cursor.seek(identities, at);
    this.#values.copy(source);
    this.#values.copy(source);
  }
}
