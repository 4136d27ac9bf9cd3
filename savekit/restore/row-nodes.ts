import { serials } from '../../base/protocol.ts';
import { birthUnder } from '../../engine/names.ts';
import type { NodeState } from '../../engine/node-state.ts';
import type { Ledger } from '../model/ledger.ts';
import { nameAtBirth, type Origin, stepOf } from '../../engine/origin.ts';
import { OWNER } from '../snapshot/records-index.ts';
import { isSaved } from '../model/ongoing/timers.ts';
import type { Resolved } from './resolved.ts';

/** How a row came by its node. This one was in its place already, and needs nothing but its values. */
export const UNCHANGED = 1;
export const REUSED = 2;
/** The restore made it. It is a placeholder if start-up code spawns the node again. */
export const CREATED = 3;
/** Start-up code spawned it during the restore. */
export const TAKEN_OVER = 4;

const BIRTH_ENDING = 1023;

/** Which live node each row has. */
export class RowNodes {
  readonly resolved: Resolved;
  readonly ledger: Ledger;
  readonly nodes: (NodeState | null)[];
  readonly how: Uint8Array;
  /** By row: whether its children may not be in their saved order. */
  readonly disordered: Uint8Array;
  /** By row: whether the restore made its node on its own, as no scene or constructor had. */
  readonly isAlone: Uint8Array;
  /** The nodes that have been made since the restore began have this serial number or a higher one. */
  readonly firstSerial: number = serials.next;
  /** Whether start-up code had added any of the nodes. */
  readonly hasSpawnedRows: boolean;
  /** Whether any row but the first has no parent. */
  readonly hasWaitingRows: boolean;
  /** The rows that no spawned node can take, as their nodes have waited for the level, and something refers to them. */
  readonly pinned: Set<number> = new Set();
  /** In a return: the rows of the nodes that have waited, and whose `_ready` the world has had the effects of. */
  waited: ReadonlySet<number> = new Set();
  #births: Int32Array | null = null;
  #byName: Map<string, number> | null = null;

  constructor(resolved: Resolved, ledger: Ledger) {
    const { rowCount, origins } = resolved.index;
    this.resolved = resolved;
    this.ledger = ledger;
    this.nodes = Array<NodeState | null>(rowCount).fill(null);
    this.how = new Uint8Array(rowCount);
    this.disordered = new Uint8Array(rowCount);
    this.isAlone = new Uint8Array(rowCount);
    this.hasSpawnedRows = origins.some(
      (origin) => origin?.arrival === 'spawned' || origin?.arrival === 'booted',
    );
    this.hasWaitingRows = resolved.index.hasFurtherTops;
  }

  get isWorld(): boolean {
    return this.nodes[0] === this.ledger.core.root;
  }

  bind(row: number, state: NodeState, how: number): void {
    this.nodes[row] = state;
    this.how[row] = how;
    this.ledger.tag(state).row = row;
  }

  rowOf(state: NodeState | null | undefined): number {
    return this.ledger.rowOf(state, this.nodes);
  }

  /** The node of a row that may be -1. */
  nodeAt(row: number): NodeState | null {
    return row < 0 ? null : this.nodes[row]!;
  }

  /** The node of the row that a column names. */
  nodeIn(row: number, column: number): NodeState | null {
    return this.nodeAt(this.resolved.index.column(row, column));
  }

  /** The row of this name under a node's row, or -1. */
  childRow(parent: NodeState, name: string): number {
    const { resolved } = this;
    if (this.rowOf(parent) < 0) return -1;
    this.#byName ??= new Map(
      this.nodes.map((_, row) => [`${resolved.parentOf(row)} ${resolved.nameOf(row)}`, row]),
    );
    return this.#byName.get(`${this.rowOf(parent)} ${name}`) ?? -1;
  }

  isNew(row: number): boolean {
    return this.how[row]! >= CREATED;
  }

  /** Whether both are saved, or neither is. */
  isOfSameSort(row: number, state: NodeState): boolean {
    return !!this.resolved.specs[row]!.binding === isSaved(state, this.ledger);
  }

  newRows(): number[] {
    const { how, nodes } = this;
    const rows: number[] = [];
    for (let row = 0; row < how.length; row++) if (how[row]! >= CREATED && nodes[row]) rows.push(row);
    return rows;
  }

  /** The rows that this build can make a node for, and that have none. */
  openRows(): number[] {
    const { nodes, resolved } = this;
    const rows: number[] = [];
    for (let row = 0; row < nodes.length; row++)
      if (nodes[row] === null && resolved.specs[row] && resolved.specs[row]!.kind.role !== 'held')
        rows.push(row);
    return rows;
  }

  rowsWhere(test: (row: number) => boolean): number[] {
    const rows: number[] = [];
    for (let row = 0; row < this.nodes.length; row++)
      if (this.nodes[row] !== null && test(row)) rows.push(row);
    return rows;
  }

  /** The rows whose nodes have one of these births. */
  rowsBornAs(births: readonly number[]): number[] {
    const wanted = new Set(births);
    // This spares most rows the set.
    const endings = new Uint8Array(BIRTH_ENDING + 1);
    for (const birth of births) endings[birth & BIRTH_ENDING] = 1;
    const { nodes } = this;
    const rows: number[] = [];
    for (let row = 0; row < nodes.length; row++) {
      const birth = nodes[row]?.birth;
      if (birth !== undefined && endings[birth & BIRTH_ENDING] === 1 && wanted.has(birth)) rows.push(row);
    }
    return rows;
  }

  /** The row whose start-up code spawned this row's node, or -1. */
  spawnerOf(row: number): number {
    const origin = this.resolved.index.origins[row];
    return origin?.arrival === 'spawned' ? origin.maker : -1;
  }

  /** Whether a row's node came from there, as far as both can tell. Equal births only make that likely. */
  hasOrigin(row: number, origin: Origin | null): boolean {
    const { resolved } = this;
    for (; origin?.name && row > 0 && this.rowOf(origin.node) !== row; origin = origin.maker) {
      const saved = resolved.index.origins[row];
      const name =
        saved?.name ?? nameAtBirth({ name: resolved.nameOf(row), template: resolved.templates[row]! });
      if (name === '') return true;
      if (origin.nthOfName !== (saved?.nthOfName ?? 0)) return false;
      // A saved name has those of the makers between.
      for (let steps = origin.name; steps !== name; steps = `${stepOf((origin = origin.maker))}/${steps}`)
        if (!origin.maker) return name.endsWith(`/${steps}`);
      const owner = resolved.index.column(row, OWNER);
      row = saved?.maker ?? (owner < 0 ? resolved.parentOf(row) : owner);
    }
    return true;
  }

  /** Worked out only for the rows that need it, and their ancestors. */
  birthOf(row: number): number {
    const { resolved } = this;
    const births = (this.#births ??= new Int32Array(this.nodes.length));
    const lacking: number[] = [];
    for (let each = row; births[each] === 0; each = resolved.parentOf(each)) {
      // A branch that is loaded into a node counts from that node.
      const own = each === 0 && !this.isNew(0) ? this.nodes[0]?.birth : 0;
      births[each] = own || (resolved.index.origins[each]?.birth ?? (resolved.parentOf(each) < 0 ? 1 : 0));
      if (births[each] !== 0) break;
      lacking.push(each);
    }
    for (let each = lacking.pop(); each !== undefined; each = lacking.pop())
      births[each] = birthUnder(
        births[resolved.parentOf(each)]!,
        resolved.nameOf(each),
        resolved.templates[each],
      );
    return births[row]!;
  }
}
