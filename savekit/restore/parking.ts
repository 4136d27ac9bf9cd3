import type { NodeState } from '../../engine/node-state.ts';
import type { SaveHooks } from '../model/hooks.ts';
import type { Ledger, Reading } from '../model/ledger.ts';
import type { Plan } from '../model/plan.ts';
import { loadDict } from './field-loader.ts';

/**
 * Keeps the dictionary of a node that waits outside the tree, where its dictionary methods cannot run.
 * Its level hands it over on returning; so does this, if the game brings the node back by itself.
 */
export function park(ledger: Ledger, state: NodeState, plan: Plan, reading: Reading): void {
  const { node } = state;
  ledger.notesOf(state).parked = reading;
  const handOver = (): void => {
    const { notes } = ledger.tag(state);
    if (notes?.parked !== reading || ledger.busy) return;
    notes.parked = undefined;
    loadDict(node as SaveHooks, plan, reading);
  };
  node.treeEntered.connect(handOver, { owner: node, once: true, deferred: true });
}
