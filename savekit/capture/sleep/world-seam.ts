import { isNode } from '../../../base/protocol.ts';
import { type NodeState, transformPartsOf } from '../../../engine/node-state.ts';
import { ownerOfPart } from '../../model/sleep/part-owners.ts';
import type { PieceStore } from '../../model/sleep/piece-store.ts';
import { type Piece, piecesIn, rowIn, share } from '../../model/sleep/piece.ts';
import { linkKey } from '../../snapshot/assembly/assembly.ts';
import { BY_TRANSFORM } from '../../snapshot/records.ts';
import { findState } from '../../values/object-state.ts';
import { PartSeam, type SeamHost } from './part-seam.ts';

/** Has the world's records hold all that a branch shares with the rest, as it is now. */
export class WorldSeam extends PartSeam {
  /** As an assembly has it. */
  readonly shared: number[] = [];
  /** Each with the position that its part has in the assembly. */
  readonly pieces: Map<Piece, number> = new Map();
  /** The nodes in pieces whose position, or another part of whose transform, is held outside. */
  readonly exposed: NodeState[] = [];
  readonly #store: PieceStore;
  /** The objects of the world's records that it has yet to look at. */
  #unseen: Iterator<object> | undefined;
  #seenCount = 0;
  #rowCount = 0;

  constructor(host: SeamHost, store: PieceStore) {
    super(host, host.ledger.core.root);
    this.#store = store;
  }

  override hasRow(state: NodeState): boolean {
    return state.tree ? this.host.outlook.hasRow(state) : !!this.locate(state);
  }

  /** The piece that has a row for a node, and that row. */
  locate(state: NodeState): [Piece, number] | undefined {
    const piece = this.#store.pieceAround(state);
    const row = !piece ? -1 : piece.top === state ? 0 : rowIn(piece, state);
    return row < 0 ? undefined : [piece!, row];
  }

  writeShared(): boolean {
    const { values, states } = this;
    const { holders } = this.#store;
    const { at } = values.out;
    if (!this.#unseen) this.#writeKnown();
    for (; this.#rowCount < states.length; this.#rowCount++) {
      const state = states[this.#rowCount]!;
      if (holders.size > 0 && !this.#store.pieces.has(state))
        for (const part of transformPartsOf(state)) this.#take(part);
    }
    // An iterator that has not reached its end also gives what is added later.
    this.#unseen ??= values.written.keys();
    for (; this.#seenCount < values.written.size; this.#seenCount++) this.#look(this.#unseen.next().value);
    return values.out.at > at;
  }

  #writeKnown(): void {
    for (const piece of piecesIn(this.inner)) {
      this.pieces.set(piece, this.pieces.size + 1);
      piece.links.forEach((target, link) => this.#write(piece, linkKey(link), target as object));
      piece.shared.forEach((key, object) => this.#write(piece, key, object));
    }
  }

  /** For an object of the world's records. */
  #look(object: object): void {
    const store = this.#store;
    const owner = ownerOfPart(object);
    this.#take(object);
    if (owner && this.locate(owner)) this.#writeAlias(object, owner);
    if (ArrayBuffer.isView(object)) for (const view of store.overlapping(object)) this.#take(view);
    // A load finds a component by its holder.
    const holder = Object.getPrototypeOf(object) !== Object.prototype && findState(object)?.holder;
    if (holder && !isNode(holder)) this.#take(holder);
  }

  /** If a piece holds the object, the world's records do from now on. */
  #take(object: object): void {
    const piece = this.#store.holders.get(object);
    if (piece && share(piece, object)) this.#write(piece, piece.shared.get(object)!, object);
  }

  #write(piece: Piece, key: number, value: object): void {
    const { values } = this;
    const { out } = values;
    values.top = piece.top.node;
    out.startLoose(1);
    this.shared.push(out.at, out.objectCount, out.references.length, this.pieces.get(piece)!, key);
    values.write(value);
    // A math value that is written in place could not be pointed at.
    if (values.has(value)) values.numberMath(value);
    values.drain();
  }

  #writeAlias(part: object, state: NodeState): void {
    const { values } = this;
    const plan = values.catalogue.planOrNone(state.type);
    const slot = plan ? values.catalogue.nodes.partsOf(state.node, plan).indexOf(part) : -1;
    if (slot < 0) return;
    const object = values.numberMath(part);
    values.drain();
    values.out.startIdentity(object, BY_TRANSFORM);
    values.write(state.node);
    values.out.string(plan!.keys[slot]!);
    this.exposed.push(state);
  }
}
