import type { SaveHooks } from '../base/hooks.ts';
import { branchOf, type NodeState } from './node-state.ts';
import { inTreeOrder } from './roster.ts';

/** The hooks that a save or load looks for in every node, saved or not. */
const HOOKS = ['beforeSave', 'afterSave', 'beforeLoad', 'afterLoad', 'branchNeedsSave'] as const;

/** How often a hook has been assigned to a node or a class that had none of that name. */
let assignments = 0;
/** How often a hook has been read from a node that has nothing of that name. */
let misses = 0;

/** Makes such an assignment leave a trace, as the node may be inside a tree already. */
export function watchHooks(prototype: object): void {
  for (const hook of HOOKS)
    Object.defineProperty(prototype, hook, {
      configurable: true,
      get() {
        misses++;
        return undefined;
      },
      set(value: unknown) {
        assignments++;
        Object.defineProperty(this, hook, { value, writable: true, enumerable: true, configurable: true });
      },
    });
}

/** A field of such a name hides the setter, so it counts even while it is undefined. */
function mayHaveHooks(node: Record<(typeof HOOKS)[number], unknown>): boolean {
  misses = 0;
  const hook = node.beforeSave ?? node.afterSave ?? node.beforeLoad ?? node.afterLoad ?? node.branchNeedsSave;
  return hook !== undefined || misses < HOOKS.length;
}

/** The nodes of a tree that have any of those hooks, so that a save or load need not look at all the others. */
export class HookedNodes {
  readonly #members = new Set<NodeState>();
  #assignments = assignments;

  noteEntry(state: NodeState): void {
    if (state.tree && mayHaveHooks(state.node as Required<SaveHooks>)) this.#members.add(state);
  }

  noteExit(state: NodeState): void {
    if (this.#members.size > 0) this.#members.delete(state);
  }

  /** In tree order. */
  list(root: NodeState): NodeState[] {
    if (this.#assignments !== assignments) for (const state of branchOf(root)) this.noteEntry(state);
    this.#assignments = assignments;
    return inTreeOrder([...this.#members]);
  }
}
