import { isNode } from '../../../base/protocol.ts';
import type { NodeState } from '../../../engine/node-state.ts';
import { type Node, stateOf } from '../../../engine/node.ts';
import type { SleepWatcher } from '../../../engine/sleepers.ts';
import type { TreeCore } from '../../../engine/tree-core.ts';
import { derived } from '../../snapshot/derived.ts';
import type { SaveHooks } from '../../values/hooks.ts';
import type { ProjectCatalogue } from '../catalogue.ts';
import type { Ledger } from '../ledger.ts';
import { notePartOwner, ownerOfPart } from './part-owners.ts';
import { PieceStore } from './piece-store.ts';

const usesPrecision = derived((catalogue: ProjectCatalogue) =>
  catalogue.project.contents.class.some(
    (name) => catalogue.planOrNone(catalogue.project.classNamed(name)!.type)?.choice.precision.size,
  ),
);

export function canSleep({ node, parent }: NodeState): boolean {
  return typeof (node as SaveHooks).branchNeedsSave === 'function' && parent !== null;
}

/** A tree has none until a save meets a branch that can sleep. */
export function sleepersOf(core: TreeCore): Sleepers | null {
  return core.sleepers as Sleepers | null;
}

/** The pieces that all the managers of one tree have. To wake a branch is to drop its pieces. */
export class Sleepers implements SleepWatcher {
  stores: PieceStore[] = [];
  /** While a capture runs: the nodes that are woken after it, as it counts on the pieces that it has found. */
  #postponed: Set<NodeState> | null = null;

  /** Saves and checkpoints have the same pieces, unless the game has any `precision`. */
  find(ledger: Ledger, rounds: boolean): PieceStore | undefined {
    if (this.stores.some((store) => !store.isCurrent))
      this.stores = this.stores.filter((store) => store.isCurrent);
    return this.stores.find(
      (store) =>
        store.ledger === ledger && (store.rounds === rounds || !usesPrecision(ledger.tables.catalogue)),
    );
  }

  storeFor(ledger: Ledger, rounds: boolean): PieceStore {
    return this.find(ledger, rounds) ?? this.stores[this.stores.push(new PieceStore(ledger, rounds)) - 1]!;
  }

  /** Asks a branch that has a piece whether it has changed. An error counts as a yes. */
  ask(top: NodeState): void {
    if (!this.stores.some(({ pieces }) => pieces.has(top))) return;
    let isChanged = true;
    try {
      isChanged = (top.node as SaveHooks).branchNeedsSave?.() !== false;
    } finally {
      if (isChanged) this.wake(top);
    }
  }

  wake(state: NodeState): void {
    if (this.#postponed) return void this.#postponed.add(state);
    for (const store of this.stores)
      for (let each: NodeState | null = state; each && store.pieces.size > 0; each = each.parent)
        store.drop(each);
  }

  /** For the nodes of a restoration, of which the first is the top. */
  wakeAll(states: readonly (NodeState | null)[]): void {
    if (states[0] && states[0] === states[0].tree?.root) this.stores = [];
    if (this.stores.length === 0) return;
    if (states[0]?.tree) this.wake(states[0]);
    for (const state of states) if (state?.tree) this.noteExit(state);
  }

  noteWrite(target: object): void {
    if (isNode(target)) return this.wake(stateOf(target as Node));
    for (const { holders } of this.stores) {
      const state = ownerOfPart(target) ?? holders.get(target)?.top;
      if (state) this.wake(state);
    }
  }

  noteExit(state: NodeState): void {
    if (this.#postponed) this.#postponed.add(state);
    else for (const store of this.stores) store.drop(state);
  }

  noteTransformPart(state: NodeState, part: object): void {
    if (this.stores.some((store) => store.pieceAround(state))) notePartOwner(part, state);
  }

  duringCapture<T>(work: () => T): T {
    const postponed = (this.#postponed = new Set());
    try {
      return work();
    } finally {
      this.#postponed = null;
      for (const state of postponed) this.wake(state);
    }
  }
}
