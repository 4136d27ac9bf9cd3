import type { NodeState } from '../../../engine/node-state.ts';
import type { Ledger } from '../ledger.ts';
import { aboveOf } from '../missing-node.ts';
import type { SceneTables } from '../scene-tables.ts';
import { ownerOfPart } from './part-owners.ts';
import { type Piece, share } from './piece.ts';

/** One manager's pieces. It knows which of them holds an object, as an assignment elsewhere leaves no trace. */
export class PieceStore {
  readonly ledger: Ledger;
  /** Whether `precision` applies in them. */
  readonly rounds: boolean;
  /** By top. With a piece it has those within that. */
  readonly pieces: Map<NodeState, Piece> = new Map();
  /** For each object that pieces hold, the first of those. The others know that they share it. */
  readonly holders: Map<object, Piece> = new Map();
  /** The typed arrays among the objects, by their buffers. */
  readonly #views = new Map<ArrayBufferLike, Set<ArrayBufferView>>();
  readonly #tables: SceneTables;
  readonly #era: number;

  constructor(ledger: Ledger, rounds: boolean) {
    this.ledger = ledger;
    this.rounds = rounds;
    this.#tables = ledger.tables;
    this.#era = ledger.era;
  }

  /** Whether classes, scenes and ids are still those that its records name. */
  get isCurrent(): boolean {
    return this.#tables === this.ledger.tables && this.#era === this.ledger.era;
  }

  add(piece: Piece): void {
    const { holders } = this;
    this.pieces.set(piece.top, piece);
    for (const object of piece.objects) {
      if (holders.has(object)) share(piece, object);
      else holders.set(object, piece);
      const owner = ownerOfPart(object);
      if (owner && this.pieceAround(owner) !== piece) share(piece, object);
      if (ArrayBuffer.isView(object)) this.#addView(piece, object);
    }
  }

  /** The piece that a node is in. */
  pieceAround(state: NodeState | null | undefined): Piece | undefined {
    while (state && !this.pieces.has(state)) state = aboveOf(state);
    return this.pieces.get(state!);
  }

  drop(top: NodeState): void {
    const piece = this.pieces.get(top);
    if (!piece) return;
    this.pieces.delete(top);
    for (const object of piece.objects) {
      if (this.holders.get(object) !== piece) continue;
      this.holders.delete(object);
      const views = ArrayBuffer.isView(object) && this.#views.get(object.buffer);
      if (views && views.delete(object) && views.size === 0) this.#views.delete(object.buffer);
    }
  }

  keepOnly(kept: ReadonlySet<Piece>): void {
    for (const [top, piece] of this.pieces) if (!kept.has(piece)) this.drop(top);
  }

  /** The other typed arrays of pieces that have bytes in common with this one. */
  overlapping(view: ArrayBufferView): ArrayBufferView[] {
    const { byteOffset: start, byteLength: size } = view;
    return [...(this.#views.get(view.buffer) ?? [])].filter(
      (each) => each !== view && each.byteOffset < start + size && start < each.byteOffset + each.byteLength,
    );
  }

  /** Only within the same records can one typed array be a view of another. */
  #addView(piece: Piece, view: ArrayBufferView): void {
    if (this.overlapping(view).some((each) => this.holders.get(each) !== piece)) share(piece, view);
    if (this.holders.get(view) === piece)
      this.#views.set(view.buffer, (this.#views.get(view.buffer) ?? new Set()).add(view));
  }
}
