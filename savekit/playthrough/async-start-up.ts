import { isWithin, type NodeState } from '../../engine/node-state.ts';
import type { Ledger } from '../model/ledger.ts';
import { warn } from '../model/ongoing/left-out.ts';
import { isSaved } from '../model/ongoing/timers.ts';

const PROBLEM =
  'is added after an await, when the load is over, so it comes on top of the saved one. ' +
  'Add it before the first await, or only while a saved field says that it has not been added.';

/** Start-up code that awaits goes on after the restore that ran it. What it spawns then cannot take over a record. */
export class AsyncStartUp {
  /** By node: what has been added near it, outside any step, while its start-up code awaits. */
  readonly #pending = new Map<NodeState, NodeState[]>();

  watch(state: NodeState, result: Promise<unknown>, ledger: Ledger): void {
    const added: NodeState[] = [];
    this.#pending.set(state, added);
    void result.finally(() => {
      this.#pending.delete(state);
      if (added.some((each) => each.tree && isSaved(each, ledger))) warn(ledger, state, 'A spawn', PROBLEM);
    });
  }

  /** Its promise may never settle. */
  noteFreed(state: NodeState): void {
    this.#pending.delete(state);
  }

  noteArrival(child: NodeState, parent: NodeState): void {
    for (const [state, added] of this.#pending)
      if (parent === state.parent || isWithin(parent, state)) added.push(child);
  }
}
