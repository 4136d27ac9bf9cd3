import { isNode } from '../../base/protocol.ts';
import {
  branchOf,
  DISPLACED,
  extrasOf,
  FREED,
  hasStartUpCode,
  isWithin,
  type NodeState,
  WAITING,
} from '../../engine/node-state.ts';
import { nameAtBirth, originOf } from '../../engine/origin.ts';
import { noteEdit } from '../../engine/start-up.ts';
import { hasPoolOrigin, poolName, poolOrigin } from '../model/pools.ts';
import type { RowNodes } from '../restore/row-nodes.ts';
import { derived } from '../snapshot/derived.ts';
import { instancesIn } from '../values/components.ts';
import { KeeperLists } from './keeper-lists.ts';

/** A node that start-up code has made for later, as in `this._boss = new Boss()`. Its _keeper_ has it in an unsaved field. */
interface Prepared {
  readonly state: NodeState;
  /** The keys that lead to it. Null if no search finds it there, or if its scene gives it an identity. */
  readonly field: string | null;
  /** Null unless it is one of a list: the paths of the lists that it started in. */
  readonly homes: readonly string[] | null;
  /** Once play has added it: the nodes that its branch had then. */
  parts?: NodeState[] | undefined;
  /** Gives those the values that they had then. */
  putBack?: (() => void) | undefined;
}

/** The count in its origin has a bit for each home that it has left, and a restore tries each count. */
const MAX_HOMES = 3;

/** Each node that a keeper holds, with the keys that lead to it. */
function placesIn({ node }: NodeState): Map<object, string> {
  return new Map(instancesIn(node, new WeakSet(), isNode).map(({ key, value }) => [value, key]));
}

const listsIn = (keeper: NodeState): KeeperLists => new KeeperLists(keeper);

/** That count, or -1 if its origin does not name its field. */
function leftHomesOf({ state, field }: Prepared): number {
  const isOwn = field !== null && hasPoolOrigin(state) && state.origin!.name.endsWith(poolName(field));
  return isOwn ? state.origin!.nthOfName : -1;
}

const isWhole = ({ state, parts = [state] }: Prepared): boolean => !parts.some(({ flags }) => flags & FREED);

/** A load can build a level anew at little cost. A keeper beside it, such as the hero, has more to lose. */
const isInLevel = (keeper: NodeState): boolean =>
  !!keeper.tree?.currentScene && isWithin(keeper, keeper.tree.currentScene);

/** No save holds a prepared node until play adds it, so a load must see to it that its keeper has the right one. */
export class PreparedNodes {
  readonly #byKeeper = new Map<NodeState, Map<NodeState, Prepared>>();
  /** The keepers whose lists have shown themselves to be pools. A node in a pool keeps its values. */
  readonly #recyclers = new WeakSet<NodeState>();

  /** `lists` are given for a node that is one of a list. */
  note(keeper: NodeState, state: NodeState, field: string | null, lists?: KeeperLists): void {
    if (state.extras?.keeper) return;
    const homes = lists?.holding(state.node) ?? null;
    const isKnown = state.birth === 0 && (!homes || (homes.length > 0 && homes.length <= MAX_HOMES));
    extrasOf(state).keeper = keeper;
    if (!this.#byKeeper.has(keeper)) this.#byKeeper.set(keeper, new Map());
    this.#byKeeper.get(keeper)!.set(state, { state, field: isKnown ? field : null, homes });
  }

  /** For a node that no known keeper has. If it was made while the level started, some node of that level has kept it. */
  noteHidden(level: NodeState, state: NodeState): void {
    const startedAt = level.extras?.announcedAt ?? Infinity;
    if (state.serial > level.serial && state.serial < startedAt && startedAt < Infinity)
      this.note(level, state, null);
  }

  /** For a node that has entered the tree. `journalOf` notes the values of its branch. */
  noteAdded(state: NodeState, journalOf: (top: NodeState) => () => void): void {
    const keeper = state.extras!.keeper!;
    const prepared = this.#byKeeper.get(keeper)?.get(state);
    if (prepared?.parts && prepared.homes) this.#recyclers.add(keeper);
    if (!prepared || prepared.parts) return;
    prepared.parts = branchOf(state);
    // One of a queue is to be new again, and no journal can give it another `_ready`.
    const isResettable = !prepared.homes || !prepared.parts.some(hasStartUpCode);
    if (isResettable && state.tree && !isInLevel(keeper)) prepared.putBack = journalOf(state);
  }

  noteFreed(state: NodeState): void {
    if (this.#byKeeper.size > 0) this.#byKeeper.delete(state);
  }

  /** For a node that stands for another from now on, also in its keeper's field. */
  noteSuccessor(old: NodeState, next: NodeState): void {
    const keeper = old.extras!.keeper!;
    const all = this.#byKeeper.get(keeper);
    const prepared = all?.get(old);
    if (!all || !prepared || all.has(next)) return;
    extrasOf(next).keeper = keeper;
    all.delete(old);
    all.set(next, { ...prepared, state: next, parts: branchOf(next), putBack: undefined });
  }

  /** Before a capture. The save says where each one in the tree comes from, so that a restart's takes over from it. */
  nameAdded(group: string): void {
    const [placesOf, listsOf] = [derived(placesIn), derived(listsIn)];
    const countOf = (keeper: NodeState, { state: { node }, field, homes }: Prepared): number => {
      if (!homes) return placesOf(keeper).get(node) === field ? 0 : -1;
      if (!homes.every((home) => listsOf(keeper).has(home))) return -1;
      const holding = listsOf(keeper).holding(node);
      return homes.reduce((bits, home, i) => (holding.includes(home) ? bits : bits | (1 << i)), 0);
    };
    for (const [keeper, all] of this.#byKeeper) {
      for (const prepared of all.values()) {
        const { state, field, parts } = prepared;
        if (!parts || field === null || !state.parent) continue;
        // A saved field has it too, and has given it its identity.
        if (hasPoolOrigin(state) && leftHomesOf(prepared) < 0) continue;
        const count = state.groups.has(group) ? countOf(keeper, prepared) : -1;
        if (count === leftHomesOf(prepared)) continue;
        const asAdded = { ...poolOrigin(state.parent, field, 0), arrival: 'added', name: nameAtBirth(state) };
        Object.assign(originOf(state), count < 0 ? asAdded : poolOrigin(keeper, field, count));
        state.flags |= DISPLACED;
        noteEdit(state);
      }
    }
  }

  /** In a restore: offers the rows each one that is outside the tree, of the keepers that have started. */
  offer(hasStarted: (keeper: NodeState) => boolean, takesOver: (state: NodeState) => boolean): void {
    for (const [keeper, all] of this.#byKeeper) {
      for (const prepared of hasStarted(keeper) ? all.values() : []) {
        const { state, field, homes } = prepared;
        if (field === null || state.parent || state.flags & (FREED | WAITING)) continue;
        const before = state.origin && { ...state.origin };
        let hasRow = false;
        for (let count = 0; !hasRow && count < 1 << (homes?.length ?? 0); count++) {
          state.origin = Object.assign(state.origin ?? { node: state }, poolOrigin(keeper, field, count));
          hasRow = takesOver(state);
        }
        if (hasRow) prepared.parts ??= branchOf(state);
        else state.origin = before && Object.assign(state.origin!, before);
      }
    }
  }

  /** The keepers that a load reuses, and that lack a node which a restart would give them. */
  spentKeepers(bound: RowNodes): NodeState[] {
    return [...this.#byKeeper.keys()].filter((keeper) => !this.#toRenew(keeper, bound));
  }

  /** Before a load of the world fills in its values, some of which these may share. */
  putBackValues(bound: RowNodes): void {
    for (const keeper of this.#byKeeper.keys())
      for (const prepared of this.#toRenew(keeper, bound) ?? []) {
        prepared.putBack!();
        if (prepared.homes) prepared.parts = undefined;
      }
  }

  /** Of those that play has used and the save lacks, the ones that get back their values. Null if one cannot come back. */
  #toRenew(keeper: NodeState, bound: RowNodes): Prepared[] | null {
    const used = this.#usedBy(keeper, bound);
    if (used.length === 0) return used;
    const [places, lists] = [placesIn(keeper), listsIn(keeper)];
    const isHome = ({ state: { node }, homes }: Prepared): boolean =>
      homes?.length ? homes.every((home) => lists.holding(node).includes(home)) : places.has(node);
    const hasComeBack = (each: Prepared): boolean =>
      !!each.homes && !!each.parts && !each.state.parent && isHome(each);
    if (used.some(hasComeBack)) this.#recyclers.add(keeper);
    const canGoHome = (each: Prepared): boolean =>
      isWhole(each) && (each.homes?.length ? each.homes.every((home) => lists.has(home)) : isHome(each));
    const stale = used.filter((each) => !each.homes || !(isHome(each) || this.#recyclers.has(keeper)));
    return used.every(canGoHome) && stale.every(({ putBack }) => putBack) ? stale : null;
  }

  /** After a restore: one that the save has is in those of its homes that it was in then, and any other in just its homes. */
  refillLists(bound: RowNodes): void {
    for (const [keeper, all] of this.#byKeeper) {
      const unsaved = new Set(bound.isWorld ? this.#usedBy(keeper, bound) : []);
      let lists: KeeperLists | undefined;
      for (const prepared of all.values()) {
        const { state, homes } = prepared;
        const isBack = unsaved.has(prepared) && !state.parent && isWhole(prepared);
        const count = isBack
          ? 0
          : prepared.parts && bound.rowOf(state) >= 0 && state.parent
            ? leftHomesOf(prepared)
            : -1;
        if (!homes?.length || count < 0) continue;
        lists ??= listsIn(keeper);
        for (const path of isBack ? lists.holding(state.node) : [])
          if (!homes.includes(path)) lists.set(path, state.node, false);
        homes.forEach((home, i) => lists!.set(home, state.node, !(count & (1 << i))));
      }
      lists?.write(Array.from(all.keys(), ({ node }) => node));
    }
  }

  /** Those of a keeper in the tree that play has added, and that the save lacks. */
  #usedBy(keeper: NodeState, bound: RowNodes): Prepared[] {
    // A restore adds a node unseen, which a placed one shows only by having had a row.
    const hasEntered = ({ birth, owner, attachment }: NodeState): boolean =>
      owner ? !!attachment : birth !== 0;
    const isUsed = ({ state, parts = hasEntered(state) ? [state] : [] }: Prepared): boolean =>
      bound.rowOf(state) < 0 && parts.some(({ groups }) => groups.has(bound.ledger.group));
    return keeper.tree ? [...this.#byKeeper.get(keeper)!.values()].filter(isUsed) : [];
  }
}
