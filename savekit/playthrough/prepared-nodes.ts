import { isNode } from '../../base/protocol.ts';
import { dataAt } from '../../base/built-ins.ts';
import { DISPLACED, extrasOf, FREED, type NodeState } from '../../engine/node-state.ts';
import { nameAtBirth, originOf } from '../../engine/origin.ts';
import { noteEdit } from '../../engine/start-up.ts';
import { hasPoolOrigin, poolOrigin } from '../model/pools.ts';
import type { RowNodes } from '../restore/row-nodes.ts';
import { instancesIn } from '../values/components.ts';

/** A node that start-up code has made for later, as in `this._boss = new Boss()`. Its _keeper_ has it in an unsaved field. */
export interface Prepared {
  readonly state: NodeState;
  readonly field: string;
  /** Whether it is one of a list. Such a one is as good as any other, and needs no identity. */
  readonly isListed: boolean;
}

/** No save holds a prepared node until play adds it, so a load must see to it that its keeper has the right one. */
export class PreparedNodes {
  readonly #byKeeper = new Map<NodeState, Prepared[]>();
  /** The single ones that play has added, each with its field. */
  readonly #added = new Map<NodeState, string>();

  note(keeper: NodeState, prepared: Prepared): void {
    if (prepared.state.extras?.keeper) return;
    extrasOf(prepared.state).keeper = keeper;
    if (!this.#byKeeper.has(keeper)) this.#byKeeper.set(keeper, []);
    this.#byKeeper.get(keeper)!.push(prepared);
  }

  /** For a node that enters a tree for the first time. */
  noteEntry(state: NodeState): void {
    const single = this.#byKeeper
      .get(state.extras!.keeper!)
      ?.find((each) => !each.isListed && each.state === state);
    if (single) this.#added.set(state, single.field);
  }

  noteFreed(state: NodeState): void {
    if (this.#byKeeper.size > 0) this.#byKeeper.delete(state);
    if (this.#added.size > 0) this.#added.delete(state);
  }

  /** Before a capture. While its keeper still holds a single one, the save says so, and a restart's takes over from it. */
  nameAdded(group: string): void {
    for (const [state, field] of this.#added) {
      const keeper = state.extras!.keeper!;
      const isHeld =
        !(keeper.flags & FREED) && state.groups.has(group) && dataAt(keeper.node, field) === state.node;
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
      for (const { state, field, isListed } of hasStarted(keeper) ? prepared : []) {
        if (isListed || state.origin || state.birth !== 0) continue;
        state.origin = { node: state, ...poolOrigin(keeper, field, 0) };
        if (!takesOver(state)) state.origin = null;
      }
    }
  }

  /** The keepers that a load reuses, and that lack a node which a restart would give them. */
  spentKeepers(bound: RowNodes): NodeState[] {
    const isUsed = ({ state }: Prepared): boolean =>
      state.birth !== 0 && state.groups.has(bound.ledger.group) && bound.rowOf(state) < 0;
    return [...this.#byKeeper].flatMap(([keeper, prepared]) => {
      const used = keeper.tree ? prepared.filter(isUsed) : [];
      if (used.length === 0) return [];
      const held = new Set(instancesIn(keeper.node, new WeakSet(), isNode).map(({ value }) => value));
      return used.some(({ state, isListed }) => !isListed || state.flags & FREED || !held.has(state.node))
        ? keeper
        : [];
    });
  }
}
