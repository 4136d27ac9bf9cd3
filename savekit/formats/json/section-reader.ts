import { quote } from '../../errors.ts';
import { mapSize } from '../../snapshot/heap-sizes.ts';
import { Places } from '../../snapshot/places.ts';
import { LOOSE_HOLDER, type RecordsIndex } from '../../snapshot/records-index.ts';
import { RecordsWriter } from '../../snapshot/records-writer.ts';
import { linkReference, MAX_LINK } from '../../snapshot/records.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { type Fields, isFields, isTexts, need } from '../envelope.ts';
import { scan } from '../scan.ts';
import { scaled, type Steps } from '../steps.ts';
import { tablesByPath } from '../tables/scenes.ts';
import type { DocumentTables } from './document-tables.ts';
import { PROPS_AT } from './node-table.ts';
import { type Counts, NodeTree } from './node-tree.ts';
import type { Lines } from './split-lines.ts';
import { unescapeKey } from './tags.ts';
import { giveUp } from './text-input.ts';
import { ValueReader } from './value-reader.ts';

export const SECTION_KEYS: string[] = ['nodes', 'objects', 'destroyedByScene', 'tables', 'classes'];
export const LEVEL_KEYS: string[] = ['key', 'within', 'leftAt', ...SECTION_KEYS];
const PER_STEP = 512;
/** Bytes of memory. */
const SECTION_SIZE = 6000;
const BYTES_PER_LINE = 64;

/** Reads the world, or one level, from a document into records. */
export class SectionReader {
  readonly tree: NodeTree;
  readonly #section: Fields;
  readonly #topPath: string;
  readonly #out: RecordsWriter;
  readonly #values: ValueReader;
  readonly #tableCount: number;
  readonly #isIntact: boolean;
  /** The rows that have an origin, a trace, or a list of destroyed nodes. */
  readonly #noted: number[] = [];

  constructor(
    section: Fields,
    topPath: string,
    tables: DocumentTables,
    version: number,
    isIntact: boolean,
    lines?: Lines,
  ) {
    this.#isIntact = isIntact;
    const items = section.nodes as unknown[];
    const size = (lines?.nodes.count ?? items.length) * BYTES_PER_LINE;
    const scenes = tablesByPath(
      need(section.tables ?? [], isTexts, 'tables', 'a list of scenes').map((key) => tables.sceneOf(key)),
    );
    const objects = need(section.objects ?? {}, isFields, 'objects', 'an object');
    tables.budget.charge(SECTION_SIZE, size);
    this.#section = section;
    this.#topPath = topPath;
    this.#tableCount = scenes.size;
    this.#out = new RecordsWriter((path) => scenes.get(path), size);
    this.#out.budget = tables.budget;
    this.tree = new NodeTree(items, lines, section.key as string | undefined, tables, this.#out);
    this.#values = new ValueReader(this.#out, objects, this.tree, tables, version === 1, lines?.input);
  }

  *read(counts: Counts, loose?: readonly unknown[]): Steps<RecordsIndex> {
    const out = this.#out;
    const values = this.#values;
    const { order } = this.tree;
    yield* this.tree.build(counts, this.#tableCount);
    if (!this.#isIntact) this.tree.checkNames();
    if (loose) {
      out.startLoose(loose.length);
      values.items(LOOSE_HOLDER, loose);
    }
    for (let row = 0; row < order.length || values.drain(PER_STEP); yield row / order.length)
      row = this.#writeSome(row);
    values.finishViews();
    this.#writeNotes();
    const index = yield* scaled(scan(out.build(this.#section.key !== undefined), out.budget), () => 1);
    const { problem } = values;
    if (!problem) return index;
    throw corrupt(new Places(index, this.#topPath).ofValue(problem.holder, problem.position) + problem.text);
  }

  /** Returns the next row. It stops early where many objects are waiting. */
  #writeSome(row: number): number {
    const { order } = this.tree;
    for (
      const end = Math.min(row + PER_STEP, order.length);
      row < end && !this.#values.drain(PER_STEP);
      row++
    )
      this.#writeRow(row, order[row]!);
    // The table of strings grows in one step.
    this.#out.budget!.keepFree(mapSize(this.#out.strings.length));
    return row;
  }

  #writeRow(row: number, node: number): void {
    const { tree } = this;
    const out = this.#out;
    const line = tree.lineOf(node);
    const propsAt = tree.nodes.get(node, PROPS_AT);
    const { layout, role } = tree.slotOf(node).kind;
    tree.startRow(node);
    if (layout) this.#values.record(row, layout, line, propsAt);
    else if (propsAt >= 0) giveUp();
    else if (role === 'held') {
      if (line.link === undefined) this.#values.refuse(row, ' needs the number of a link.');
      out.claims.push((line.link as number | undefined) ?? 0);
      out.reference(linkReference(Math.min(out.claims.at(-1)!, MAX_LINK)));
    } else if (line.props) this.#values.refuse(row, ' is only structure, so it cannot have props.');
    out.endRow();
    if (line.origin || line.destroyed || line.maybeDestroyed || line.leftAtStart || line.rolls)
      this.#noted.push(row);
  }

  #writeNotes(): void {
    const out = this.#out;
    for (const row of this.#noted) {
      const { origin, destroyed, maybeDestroyed, leftAtStart, rolls } = this.tree.lineOf(
        this.tree.order[row]!,
      );
      if (leftAtStart || rolls)
        out.trace(row, { left: new Set(leftAtStart), rolls: new Map(Object.entries(rolls ?? {})) });
      if (destroyed || maybeDestroyed)
        out.destroyed(row, {
          ids: [...(destroyed ?? []), ...(maybeDestroyed ?? [])],
          isExact: !maybeDestroyed,
        });
      if (!origin) continue;
      const { how, by, as = '', nthOfName = 0, nthOfClass = 0, fingerprint } = origin;
      // A maker only helps to find a node again, so a player may delete it.
      const maker = this.tree.rowOf(by);
      out.origin(row, { birth: fingerprint, arrival: how, maker, name: as, nthOfName, nthOfClass });
    }
    const byScene = need(this.#section.destroyedByScene ?? {}, isFields, 'destroyedByScene', 'an object');
    for (const [scene, ids] of Object.entries(byScene))
      out.destroyedByScene(
        unescapeKey(scene) ?? scene,
        need(ids, isTexts, `what is destroyed in ${quote(scene)}`, 'a list of ids'),
      );
  }
}
