import { RecordWriter } from '../capture/record-writer.ts';
import { type ValueHost, ValueWriter } from '../capture/value-writer.ts';
import type { Catalogue } from '../model/catalogue.ts';
import type { Ledger } from '../model/ledger.ts';
import { SavedObject } from '../model/stand-ins.ts';
import * as C from '../snapshot/cells.ts';
import { RecordsBuilder } from '../snapshot/records-builder.ts';
import * as R from '../snapshot/records.ts';
import { SavedNode, SavedPart, SavedPath, type Thawed } from './thaw.ts';

/** Turns thawed data back into records. */
export class Frozen implements ValueHost {
  readonly topPath: string;
  readonly records: R.Records;
  /** From old rows to new ones, with -1 for those that were removed. */
  readonly rows: Int32Array;
  readonly #thawed: Thawed;
  readonly #out: RecordsBuilder;
  readonly #values: ValueWriter;
  readonly #writer: RecordWriter;
  readonly #links: Map<unknown, number>;

  constructor(thawed: Thawed, loose: readonly unknown[], catalogue: Catalogue, ledger: Ledger) {
    const out = (this.#out = new RecordsBuilder(thawed.nodes.length));
    this.topPath = thawed.nodes[0]!.path;
    this.rows = new Int32Array(thawed.nodes.length).fill(-1);
    this.#thawed = thawed;
    this.#links = new Map(thawed.links.map((link, index) => [link, index]));
    this.#values = new ValueWriter(out, catalogue, this);
    this.#writer = new RecordWriter(out, this.#values, catalogue, ledger, false);
    for (const [scene, ids] of thawed.records.destroyed) out.destroyed.set(scene, [...ids]);

    for (const node of thawed.nodes) this.#addRow(node);
    out.looseCount = loose.length;
    out.looseStart = out.addCells(loose.length);
    loose.forEach((value, i) => this.#values.write(out.looseStart + i, value));
    for (const node of thawed.nodes) if (!node.isRemoved) this.#addRecord(node);
    this.#values.finish();
    this.records = out.build(true);
  }

  cellOfNode(_state: unknown, at: number): number {
    return this.#values.refuse(at, 'is a live node. A migration refers to a node by its record.');
  }

  cellOfOutsider(value: object): number {
    const out = this.#out;
    const link = this.#links.get(value);
    // One of its own nodes is linked to if it has moved away.
    const hasMoved = link !== undefined && value instanceof SavedNode && value.home === this.#thawed;
    if (value instanceof SavedObject && value.isRemoved && !hasMoved) return C.NULL;
    if (link !== undefined) return out.linkCell(link);
    if (value instanceof SavedPath) return out.textCell(C.NODE_PATH, value.path);
    const node = value instanceof SavedPart ? value.node : value;
    if (!(node instanceof SavedNode)) return 0;
    if (node.isRemoved) return C.NULL;
    if (node.home !== this.#thawed)
      throw new Error(`A migration cannot make a new reference to ${node.path} from another level.`);
    const reference = C.cellOf(C.NODE, this.rows[node.row]!);
    if (!(value instanceof SavedPart)) return reference;
    const cell = this.#values.addObject(null);
    const first = out.shapeObject(cell >> C.TAG_BITS, R.PART, 2);
    out.cells.set([reference, out.textCell(C.STRING, value.key)], first);
    return cell;
  }

  writeInstance(index: number, value: object): boolean {
    return this.#writer.writeInstance(index, value);
  }

  #addRow(node: SavedNode): void {
    const out = this.#out;
    const { records } = this.#thawed;
    const old = records.rows.subarray(node.row * R.ROW_SIZE, (node.row + 1) * R.ROW_SIZE);
    const kind = records.kinds[old[R.KIND]!]!;
    if (node.isRemoved) {
      // Otherwise it would look like a node that the patch has added.
      if (kind.home && !out.destroyed.has(kind.home)) out.destroyed.set(kind.home, []);
      (out.destroyed.get(kind.home) as string[] | undefined)?.push(node.placedId!);
      return;
    }
    const isSaved = kind.role === 'saved';
    const layout = isSaved
      ? this.#writer.layoutOfStandIn({ name: node.type, fields: Object.keys(node.props), defaults: [] })
      : -1;
    const at = out.addRow(records.names[node.row]!);
    this.rows[node.row] = at / R.ROW_SIZE;
    out.rows.set(old, at);
    out.rows[at + R.KIND] = out.addKind({
      ...kind,
      layout,
      type: isSaved ? '' : node.type,
      scene: node.scene,
    });
    out.rows[at + R.PLACED] = node.placedId === undefined ? -1 : out.stringIndex(node.placedId);
    out.rows[at + R.START] = -1;
    out.rows[at + R.PARENT] = this.rows[old[R.PARENT]!] ?? -1;
  }

  #addRecord(node: SavedNode): void {
    const out = this.#out;
    const { rows, cells } = this.#thawed.records;
    const at = this.rows[node.row]! * R.ROW_SIZE;
    const kind = out.kinds[out.rows[at + R.KIND]!]!;
    const start = (out.rows[at + R.START] = out.addCells(R.recordLength(out.layouts, kind)));
    for (const column of [R.OWNER, R.SPAWNER])
      out.rows[at + column] = this.rows[out.rows[at + column]!] ?? -1;
    if (kind.role === 'held')
      out.cells[start] = out.linkCell(cells[rows[node.row * R.ROW_SIZE + R.START]!]! >> C.TAG_BITS);
    else if (kind.role === 'saved') this.#writer.writeStandIn(start, kind.layout, node);
  }
}
