import { isWithin, type NodeState } from '../../../engine/node-state.ts';
import type { Ledger } from '../../model/ledger.ts';
import type { Outlook } from '../../model/sleep/outlook.ts';
import type { Piece } from '../../model/sleep/piece.ts';
import type { Part } from '../../snapshot/assembly/assembly.ts';
import { positionOf, type Records } from '../../snapshot/records.ts';
import type { Problems } from '../../values/problems.ts';
import type { ValueWriter } from '../../values/value-writer.ts';
import type { Seam } from '../seam.ts';

export interface SeamHost {
  readonly ledger: Ledger;
  readonly outlook: Outlook;
  /** Those of the world's records, once they are open. */
  readonly problems: Problems | undefined;
  /** Captures the branch, unless it sleeps. Undefined if it has problems. */
  pieceOf(top: NodeState): Piece | undefined;
}

/** Notes what one part of a save has to do with the others, while it is captured. */
export class PartSeam implements Seam {
  values!: ValueWriter;
  states!: readonly NodeState[];
  readonly inner: Piece[] = [];
  /** The nodes outside it that it has asked about, with the answers. */
  readonly anchors: Map<NodeState, boolean> = new Map();
  protected readonly host: SeamHost;
  readonly #top: NodeState;
  readonly #marks: number[] = [];
  readonly #ties: Record<'owners' | 'makers', number[]> = { owners: [], makers: [] };
  #linkTo!: (value: object) => number;

  constructor(host: SeamHost, top: NodeState) {
    this.host = host;
    this.#top = top;
  }

  open(values: ValueWriter, states: readonly NodeState[], linkTo: (value: object) => number): void {
    values.problems.outer = this.host.problems;
    this.values = values;
    this.states = states;
    this.#linkTo = linkTo;
  }

  enter(top: NodeState): void {
    const tag = this.host.ledger.tag(top);
    const { row } = tag;
    const piece = this.host.pieceOf(top);
    // It is row 0 of its own part.
    tag.row = row;
    if (!piece) return;
    this.inner.push(piece);
    this.#marks.push(row);
  }

  hasRow(state: NodeState): boolean {
    const hasRow = this.host.outlook.hasRow(state);
    // A waiting node may have a row only because of this link.
    if (hasRow && !state.tree) this.#linkTo(state.node);
    if (!this.anchors.has(state) && !isWithin(state, this.#top)) this.anchors.set(state, hasRow);
    return hasRow;
  }

  tie(row: number, role: 'owners' | 'makers', state: NodeState): boolean {
    const hasRow = this.hasRow(state);
    if (hasRow) this.#ties[role][row] = positionOf(this.#linkTo(state.node));
    return hasRow;
  }

  isAbove(state: NodeState): boolean {
    return isWithin(this.#top.parent, state);
  }

  partOf(records: Records): Part {
    let count = 0;
    const added = this.inner.map(({ part }) => (count += part.rowCount - 1));
    return {
      read: reading(records),
      key: this.host.ledger.tag(this.#top),
      inner: this.inner.map(({ part }) => part),
      marks: this.#marks,
      added,
      rowCount: records.rowCount + count,
      size: this.inner.reduce((size, { part }) => size + part.size, records.bytes.length),
      ...this.#ties,
    };
  }
}

/** It holds nothing but the records. */
function reading(records: Records): () => Records {
  return () => records;
}
