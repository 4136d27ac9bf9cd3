import { isNode } from '../../base/protocol.ts';
import { branchOf, DISPLACED, extrasOf, FREED, type NodeState } from '../../engine/node-state.ts';
import { nameAtBirth, originOf } from '../../engine/origin.ts';
import { noteEdit } from '../../engine/start-up.ts';
import { hasPoolOrigin, poolOrigin } from '../model/pools.ts';
import type { RowNodes } from '../restore/row-nodes.ts';
import { derived } from '../snapshot/derived.ts';
import { instancesIn } from '../values/components.ts';

/** A node that start-up code has made for later, as in `this._boss = new Boss()`. Its _keeper_ has it in an unsaved field. */
interface Prepared {
  readonly state: NodeState;
  /** The keys that lead to it. Null if no search finds it there, or if its scene gives it an identity. */
  readonly field: string | null;
  /** Whether it is one of a list. Such a one is as good as any other, and needs no identity. */
  readonly isPooled: boolean;
  /** Once play has added it: the nodes that its branch had then. */
  parts?: NodeState[];
}

/** By their keys, the nodes that a keeper holds. */
function nodesIn({ node }: NodeState): Map<string, object> {
  return new Map(instancesIn(node, new WeakSet(), isNode).map(({ key, value }) => [key, value]));
}

/** No save holds a prepared node until play adds it, so a load must see to it that its keeper has the right one. */
export class PreparedNodes {
  readonly #byKeeper = new Map<NodeState, Map<NodeState, Prepared>>();
  /** The single ones that play has added, each with its field. */
  readonly #added = new Map<NodeState, string>();

  note(keeper: NodeState, state: NodeState, field: string | null, isPooled: boolean): void {
    if (state.extras?.keeper) return;
    extrasOf(state).keeper = keeper;
    if (!this.#byKeeper.has(keeper)) this.#byKeeper.set(keeper, new Map());
    this.#byKeeper.get(keeper)!.set(state, { state, field: state.birth === 0 ? field : null, isPooled });
  }

  /** For a node that no known keeper has. If it was made while the level started, some node of that level has kept it. */
  noteHidden(level: NodeState, state: NodeState): void {
    const startedAt = level.extras?.announcedAt ?? Infinity;
    if (state.serial > level.serial && state.serial < startedAt && startedAt < Infinity)
      this.note(level, state, null, false);
  }

  /** For a node that is about to enter the tree. */
  noteAdded(state: NodeState): void {
    const prepared = this.#byKeeper.get(state.extras!.keeper!)?.get(state);
    if (!prepared || prepared.parts) return;
    prepared.parts = branchOf(state);
    if (!prepared.isPooled && prepared.field !== null) this.#added.set(state, prepared.field);
  }

  noteFreed(state: NodeState): void {
    if (this.#byKeeper.size > 0) this.#byKeeper.delete(state);
    if (this.#added.size > 0) this.#added.delete(state);
  }

  /** Before a capture. While its keeper still holds a single one, the save says so, and a restart's takes over from it. */
  nameAdded(group: string): void {
    const heldBy = derived(nodesIn);
    for (const [state, field] of this.#added) {
      const keeper = state.extras!.keeper!;
      const isHeld =
        !(keeper.flags & FREED) && state.groups.has(group) && heldBy(keeper).get(field) === state.node;
      if (!state.parent || isHeld === hasPoolOrigin(state)) continue;
      const asAdded = { arrival: 'added', maker: originOf(state.parent), name: nameAtBirth(state) };
      Object.assign(originOf(state), isHeld ? poolOrigin(keeper, field, 0) : asAdded);
      state.flags |= DISPLACED;
      noteEdit(state);
    }
  }

  /** In a restore: offers the rows each unused single one, of the keepers that have started. */
  offer(hasStarted: (keeper: NodeState) => boolean, takesOver: (state: NodeState) => boolean): void {
    for (const [keeper, prepared] of this.#byKeeper) {
      for (const { state, field, isPooled } of hasStarted(keeper) ? prepared.values() : []) {
        if (isPooled || field === null || state.origin || state.birth !== 0) continue;
        state.origin = { node: state, ...poolOrigin(keeper, field, 0) };
        if (!takesOver(state)) state.origin = null;
      }
    }
  }

  /** The keepers that a load reuses, and that lack a node which a restart would give them. */
  spentKeepers(bound: RowNodes): NodeState[] {
    // A restore adds a node unseen, which a placed one shows only by having had a row.
    const hasEntered = ({ birth, owner, attachment }: NodeState): boolean =>
      owner ? !!attachment : birth !== 0;
    const isUsed = ({ state, parts = hasEntered(state) ? [state] : [] }: Prepared): boolean =>
      bound.rowOf(state) < 0 && parts.some(({ groups }) => groups.has(bound.ledger.group));
    return [...this.#byKeeper].flatMap(([keeper, prepared]) => {
      const used = keeper.tree ? [...prepared.values()].filter(isUsed) : [];
      if (used.length === 0) return [];
      const held = new Set(nodesIn(keeper).values());
      const isSpent = ({ state, isPooled, parts = [state] }: Prepared): boolean =>
        !isPooled || !held.has(state.node) || parts.some(({ flags }) => flags & FREED);
      return used.some(isSpent) ? keeper : [];
    });
  }
}
