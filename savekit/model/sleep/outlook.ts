import type { AssetMember } from '../../../base/asset-members.ts';
import { childrenOf, FREED, type NodeState, QUEUED, WAITING } from '../../../engine/node-state.ts';
import { isAsDefined } from '../../values/asset-members.ts';
import type { Ledger } from '../ledger.ts';
import { isSaved } from '../ongoing/timers.ts';
import { type Neighbour, type Piece, piecesIn } from './piece.ts';

function isAsItWas({ state, isInTree, groups }: Neighbour): boolean {
  return !(state.flags & (FREED | QUEUED)) && !!state.tree === isInTree && state.groups === groups;
}

/** What the world around the pieces is like at one moment. */
export class Outlook {
  readonly #ledger: Ledger;
  readonly #rows = new Map<NodeState, boolean>();
  readonly #verdicts = new Map<AssetMember, boolean>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** Whether a save of the world is sure to have a row for the node, at least if something refers to it. */
  hasRow(state: NodeState): boolean {
    if (state.flags & (FREED | QUEUED)) return false;
    if (state.tree && isSaved(state, this.#ledger)) return state.tree === this.#ledger.core;
    let hasRow = this.#rows.get(state);
    if (hasRow === undefined)
      this.#rows.set(state, (hasRow = this.#isOfWorld(state) && this.#holdsSaved(state)));
    return hasRow;
  }

  /** The tops of those pieces, and of those within them, that rest on something outside them which has changed. */
  outdatedIn(pieces: readonly Piece[]): NodeState[] {
    return piecesIn(pieces)
      .filter((each) => !this.#stillHolds(each))
      .map(({ top }) => top);
  }

  #stillHolds({ neighbours, anchors, assetMembers }: Piece): boolean {
    for (const [state, hadRow] of anchors) if (this.hasRow(state) !== hadRow) return false;
    for (const part of assetMembers)
      if (!isAsDefined(part, this.#ledger.tables.catalogue, this.#verdicts)) return false;
    return neighbours.every(isAsItWas);
  }

  #isOfWorld(state: NodeState): boolean {
    if (state.tree) return state.tree === this.#ledger.core;
    while (state.parent) state = state.parent;
    return !!(state.flags & WAITING) && this.#ledger.waiting.has(state);
  }

  #holdsSaved(top: NodeState): boolean {
    const ledger = this.#ledger;
    for (const families = [[top].values()]; families.length > 0;) {
      const state = families.at(-1)!.next().value;
      if (!state) families.pop();
      else if (state.flags & QUEUED) continue;
      else if (isSaved(state, ledger) || (state.template && ledger.tables.holdsSaveable(state.template)))
        return true;
      else if (state.family) families.push(childrenOf(state).values());
    }
    return top === ledger.core.root;
  }
}
