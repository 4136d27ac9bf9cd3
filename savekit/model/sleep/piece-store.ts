import type { NodeState } from '../../../engine/node-state.ts';
import type { Ledger } from '../ledger.ts';
import type { SceneTables } from '../scene-tables.ts';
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
  /** The node of each part of a transform. */
  readonly partOwners: Map<object, NodeState> = new Map();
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
    const { holders, partOwners } = this;
    this.pieces.set(piece.top, piece);
    for (const object of piece.objects) {
      if (holders.has(object) || partOwners.has(object)) share(piece, object);
      else holders.set(object, piece);
      if (ArrayBuffer.isView(object)) this.#addView(piece, object);
    }
  }

  addTransformPart(piece: Piece, state: NodeState, part: object): void {
    const holder = this.holders.get(part);
    if (holder && holder !== piece) share(holder, part);
    this.partOwners.set(part, state);
    piece.transformParts.push(part);
  }

  drop(top: NodeState): void {
    const piece = this.pieces.get(top);
    if (!piece) return;
    this.pieces.delete(top);
    for (const part of piece.transformParts) this.partOwners.delete(part);
    for (const object of piece.objects) {
      if (this.holders.get(object) !== piece) continue;
      this.holders.delete(object);
      const views = ArrayBuffer.isView(object) && this.#views.get(object.buffer);
      if (views && views.delete(object) && views.size === 0) this.#views.delete(object.buffer);
    }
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
