import type { NodeState } from '../../../engine/node-state.ts';
import type { Ledger } from '../ledger.ts';
import { Outlook } from './outlook.ts';
import { ownerOfPart } from './part-owners.ts';
import type { PieceStore } from './piece-store.ts';
import { type Piece, piecesIn } from './piece.ts';
import { type Sleepers, sleepersOf } from './sleepers.ts';

/** Tells a search what sleeping branches hold, so that it need not visit them. */
export class SleepingHoldings {
  readonly #sleepers: Sleepers;
  readonly #outlook: Outlook;
  readonly #stores: readonly PieceStore[];
  /** The nodes above those that the search leaves out, and these. */
  readonly #around = new Set<NodeState>();
  readonly #passed = new Map<NodeState, Piece>();

  private constructor(sleepers: Sleepers, ledger: Ledger, without: readonly NodeState[]) {
    this.#sleepers = sleepers;
    this.#outlook = new Outlook(ledger);
    // A piece says nothing of what another group's nodes hold.
    this.#stores = ledger.ofTree.length > 1 ? [] : sleepers.stores.filter((store) => store.isCurrent);
    for (const top of without)
      for (let each: NodeState | null = top; each && !this.#around.has(each); each = each.parent)
        this.#around.add(each);
  }

  static of(ledger: Ledger, without: readonly NodeState[]): SleepingHoldings | undefined {
    const sleepers = sleepersOf(ledger.core);
    return sleepers ? new SleepingHoldings(sleepers, ledger, without) : undefined;
  }

  ask(top: NodeState): void {
    try {
      this.#sleepers.ask(top);
    } catch {
      // That is for a save to report.
    }
  }

  /**
   * Returns the objects that the branch shares, which others may have changed. Undefined means that it has to be
   * visited: it is awake, or has to do with a node that is left out of the search or is outside the tree.
   */
  pass(top: NodeState, leftOut: ReadonlyMap<NodeState, unknown>): unknown[] | undefined {
    const piece = this.#stores.find(({ pieces }) => pieces.has(top))?.pieces.get(top);
    if (!piece || this.#around.has(top) || this.#outlook.outdatedIn([piece]).length > 0) return undefined;
    const pieces = piecesIn([piece]);
    if (pieces.some(({ neighbours }) => neighbours.some(({ state }) => !state.tree || leftOut.has(state))))
      return undefined;
    for (const each of pieces) this.#passed.set(each.top, each);
    return pieces.flatMap(({ links, shared }) => [...links, ...shared.keys()]);
  }

  shows(resource: object): boolean {
    for (const { shown } of this.#passed.values()) if (shown.has(resource)) return true;
    return false;
  }

  /** Whether a branch that has been passed holds the object, as a value or as a part of a transform. */
  has(object: object): boolean {
    const owner = ownerOfPart(object);
    return this.#stores.some((store) =>
      [store.pieceAround(owner), store.holders.get(object)].some(
        (piece) => piece && this.#passed.has(piece.top),
      ),
    );
  }
}
