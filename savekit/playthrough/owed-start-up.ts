import { destroy } from '../../engine/hierarchy.ts';
import { branchOf, FREED, isWithin, type NodeState, RETIRED } from '../../engine/node-state.ts';
import { startUp } from '../../engine/start-up.ts';
import { noteOngoing } from '../model/ongoing/note-ongoing.ts';
import { isSaved } from '../model/ongoing/timers.ts';
import { Reach } from '../model/reach.ts';
import type { Restoration } from '../restore/restoration.ts';
import { journal } from '../values/journal.ts';
import type { Context } from './context.ts';
import { noteWiringBy } from './starting-nodes.ts';

/**
 * A node that has waited for its level had its `_ready` long ago, and the world shows what that did. After a
 * restart it runs again all the same, so whatever it does to saved state is undone.
 */
export class OwedStartUp {
  readonly #context: Context;
  readonly #hasWaited: (state: NodeState) => boolean;
  /** The nodes that such code has added, with all below them. */
  readonly #spawned = new Set<NodeState>();
  readonly #starters: NodeState[] = [];
  #undo: (() => void) | null = null;
  #depth = 0;

  constructor(context: Context, hasWaited: (state: NodeState) => boolean) {
    this.#context = context;
    this.#hasWaited = hasWaited;
  }

  noteGameCall(starter: NodeState | null): void {
    // What that code sets off is part of it.
    if (this.#undo && startUp.depth > this.#depth) return;
    if (!starter || !(this.#hasWaited(starter) || this.#spawned.has(starter))) return this.undo();
    this.#starters.push(starter);
    if (this.#undo) return;
    const { ledger, outside, tree } = this.#context;
    const { nodes, objects } = new Reach(ledger, [], false).searchWorld(outside(), [], false);
    // The nodes that have waited get their dictionaries from the restore.
    const dicts = [...nodes.flatMap((state) => (this.#hasWaited(state) ? [] : state.node)), ...objects];
    const putBack = journal([...nodes.map(({ node }) => node), ...objects], ledger.tables.catalogue, dicts);
    // The restore sees to the tweens of the nodes that have waited.
    const putBackTweens = noteOngoing(nodes.filter((state) => !this.#hasWaited(state)));
    const { state: rolls } = tree.random;
    this.#undo = () => {
      // Their closures are all that stays, behind the stand-ins that a load has left.
      noteWiringBy(this.#starters.splice(0), ledger.tables.catalogue);
      putBackTweens();
      putBack();
      tree.random.state = rolls;
    };
    this.#depth = startUp.depth;
  }

  noteArrival(top: NodeState): void {
    if (this.#undo && startUp.depth > this.#depth && top.birth !== 0 && top.origin?.arrival === 'spawned')
      for (const state of branchOf(top)) this.#spawned.add(state);
  }

  undoIfOver(): void {
    if (startUp.depth <= this.#depth) this.undo();
  }

  undo(): void {
    const undo = this.#undo;
    this.#undo = null;
    undo?.();
  }

  /** Frees the saveable nodes that it has added outside the branches that came back. Those have no records to go by. */
  freeStrays(tops: readonly (NodeState | null)[], { bound, failures }: Restoration): void {
    const { ledger, core } = this.#context;
    for (const state of this.#spawned) {
      const isStray =
        isSaved(state, ledger) && bound.rowOf(state) < 0 && !tops.some((top) => top && isWithin(state, top));
      if (isStray && !(state.flags & FREED)) destroy(state, failures, RETIRED, core);
    }
  }
}
