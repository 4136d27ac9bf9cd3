import type { Failures } from '../../base/failures.ts';
import { destroy, detach, linkAs } from '../../engine/hierarchy.ts';
import { nameStem } from '../../engine/names.ts';
import * as S from '../../engine/node-state.ts';
import type { NodeState } from '../../engine/node-state.ts';
import { isSaved } from '../model/ongoing/timers.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { noteComponents } from '../values/components.ts';
import { bornBelow } from './create.ts';
import * as M from './matcher.ts';
import { CREATED, type RowNodes, TAKEN_OVER } from './row-nodes.ts';
import { placedUnder } from './spares.ts';
import {
  forward,
  handOverConnections,
  handOverFields,
  type Succession,
  withNamesakes,
} from './succession.ts';

export interface SpawnHost {
  /** A row has a new node, which needs its identity and its values. */
  adopt(row: number): void;
  /** Lets branches enter whose parents are inside the tree. */
  enter(tops: readonly NodeState[]): void;
}

const LOOSER = [M.BY_ORIGIN, M.BY_NAME, M.BY_TURN, M.BY_STEM, M.BY_SPAWNER];

/**
 * Lets the nodes that start-up code spawns during a restore take over their rows. The game has
 * wired those nodes, so they stay, and the placeholders go.
 */
export class Spawns {
  /** The nodes that have been replaced, and that anything may still hold. */
  readonly successions: Succession[] = [];
  /** Placeholders that the world has come to hold, as they have replaced other nodes. */
  readonly known: Set<NodeState> = new Set();
  readonly #bound: RowNodes;
  readonly #host: SpawnHost;
  readonly #failures: Failures;
  /** Those that have found no row yet, with the names that they asked for. */
  readonly #unmatched = new Map<NodeState, string>();
  /** The pinned rows whose nodes have been spawned again. */
  readonly #duplicated = new Set<number>();
  #matcher: M.Matcher | undefined;
  #referred: Set<number> | undefined;

  constructor(bound: RowNodes, host: SpawnHost, failures: Failures) {
    this.#bound = bound;
    this.#host = host;
    this.#failures = failures;
  }

  /** For a node that is about to enter the tree for the first time. Returns the node that is to enter, if any is. */
  meet(state: NodeState, parent: NodeState): NodeState | null {
    const row = this.#find(state, parent, M.EXACT);
    if (row < 0) {
      this.#unmatched.set(state, state.name);
      return state;
    }
    const node = this.#settle(row, state);
    if (node.parent === parent) return null;
    if (node.parent) detach(node, this.#failures);
    else if (this.#wasNumbered(row, parent, node.name)) node.name = this.#bound.resolved.nameOf(row);
    return node;
  }

  /** Whether a placed node had the name when the spawn first asked for it. `getNode` then means that one, alive or not. */
  #wasNumbered(row: number, parent: NodeState, name: string): boolean {
    const { resolved } = this.#bound;
    return (
      resolved.parentOf(row) === this.#bound.rowOf(parent) &&
      nameStem(resolved.nameOf(row)) === nameStem(name) &&
      !!placedUnder(parent, name)
    );
  }

  /** For a node that start-up code has made for a pool. Returns whether it has taken over a row. */
  meetPooled(state: NodeState): boolean {
    const mayMatch = this.#bound.hasSpawnedRows && !state.parent && this.#bound.rowOf(state) < 0;
    const row = mayMatch ? this.#find(state, null, [M.BY_ORIGIN]) : -1;
    if (row >= 0) this.#settle(row, state);
    return row >= 0;
  }

  /** For one that a setter has added, or that was added to a row's node just before that entered the tree. */
  meetLate(state: NodeState): void {
    this.#unmatched.set(state, state.name);
  }

  /** Tries the looser rules, now that the code that set the nodes up has run. Returns whether there were any such nodes. */
  matchTheRest(): boolean {
    const unmatched = [...this.#unmatched];
    this.#unmatched.clear();
    // Once its spawner has a row a node can be known exactly, so it waits for that.
    const depths = new Map<NodeState | null | undefined, number>();
    for (const [state] of unmatched) depths.set(state, (depths.get(state.origin?.maker?.node) ?? 0) + 1);
    for (const generation of groupBy(unmatched, ([state]) => depths.get(state)).values()) {
      for (const rule of LOOSER) {
        for (const [state, name] of generation) {
          const isSettled = state.flags & S.FREED || this.#bound.rowOf(state) >= 0;
          const row = isSettled ? -1 : this.#find(state, state.parent, [rule], name);
          if (row >= 0) this.#settle(row, state);
        }
      }
    }
    return unmatched.length > 0;
  }

  #find(state: NodeState, parent: NodeState | null, rules: readonly M.Rule[], wantedName?: string): number {
    const bound = this.#bound;
    const { nodes, how } = bound;
    const isExact = rules.includes(M.BY_ORIGIN);
    const isOpen = (row: number): boolean =>
      how[row] !== TAKEN_OVER &&
      !this.#duplicated.has(row) &&
      (isExact || how[row] === CREATED || bound.spawnerOf(row) >= 0 || bound.pinned.has(row));
    const accepts = (row: number): boolean => {
      // It cannot take the place of its own parent or spawner.
      if (S.isWithin(parent, nodes[row]!) || state.origin?.maker?.node === nodes[row]) return false;
      if (isExact) return true;
      // A likeness is no reason to replace what a scene or constructor has just made again.
      if (
        state.flags & S.ADDED_LATE &&
        how[row] === CREATED &&
        !bound.isAlone[row] &&
        bound.spawnerOf(row) < 0
      )
        return false;
      const isSameSort = !state.tree || bound.isOfSameSort(row, state);
      return isSameSort && [-1, M.spawnerOf(state, bound)].includes(bound.spawnerOf(row));
    };
    this.#matcher ??= new M.Matcher(
      bound,
      bound.rowsWhere((row) => row > 0),
    );
    const row = this.#matcher.find(state, rules, isOpen, accepts, wantedName);
    if (row < 0 || bound.isNew(row) || bound.pinned.has(row)) return row;
    // Each `_enterTree` spawns with the same origins. A row that has its node from an earlier entry comes last.
    const lacksNode = (each: number): boolean =>
      how[each] === CREATED && bound.birthOf(each) === bound.birthOf(row) && accepts(each);
    const other = this.#matcher.find(state, rules, isOpen, lacksNode, wantedName);
    return other < 0 ? row : other;
  }

  /** Returns the node that has the row now. */
  #settle(row: number, state: NodeState): NodeState {
    if (this.#bound.pinned.has(row) && state.origin?.arrival !== 'booted') this.#giveWay(row, state);
    else this.#takeOver(row, state);
    return this.#bound.nodes[row]!;
  }

  /** Something outside refers to the row's node, so the spawned one goes, and leaves it what it was given. */
  #giveWay(row: number, duplicate: NodeState): void {
    const bound = this.#bound;
    const pairs = withNamesakes([duplicate, bound.nodes[row]!]);
    this.#duplicated.add(row);
    for (const [old, next] of pairs) {
      handOverConnections([old, next], bound, duplicate);
      handOverFields([old, next], duplicate);
    }
    this.#retire(
      pairs.filter(([old]) => bound.rowOf(old) < 0),
      () => true,
    );
  }

  #takeOver(topRow: number, top: NodeState): void {
    const bound = this.#bound;
    const replaced: [row: number, old: NodeState][] = [];
    const replace = (row: number, state: NodeState): void => {
      replaced.push([row, bound.nodes[row]!]);
      noteComponents(state.node, state.serial, bound.resolved.catalogue, 'met');
      bound.bind(row, state, TAKEN_OVER);
      state.birth = bound.birthOf(row);
    };
    replace(topRow, top);
    for (const state of bornBelow(top, bound.resolved.catalogue.project)) {
      if (state.flags & S.FREED || bound.rowOf(state) >= 0) continue;
      let row = this.#find(state, state.parent, M.EXACT);
      if (row < 0 && state.parent && !state.tree && !state.owner)
        row = this.#find(state, state.parent, [M.BY_NAME]);
      if (bound.pinned.has(row)) this.#giveWay(row, state);
      else if (row >= 0) replace(row, state);
    }

    const entering: NodeState[] = [];
    const pairs = replaced.map(([row, old]): Succession => [old, bound.nodes[row]!]);
    this.#referred ??= new Set(bound.resolved.index.records.references);
    const exposed = new Set(
      replaced.flatMap(([row, old]) =>
        this.#referred!.has(row) ||
        this.known.has(old) ||
        !(old.flags & S.OWED_READY) ||
        old.tree ||
        old.serial < bound.firstSerial
          ? old
          : [],
      ),
    );
    for (const [old, next] of pairs) {
      for (const child of S.childrenOf(old).filter((each) => bound.rowOf(each) >= 0)) {
        detach(child, this.#failures);
        linkAs(next, child, child.name);
        if (next.tree) entering.push(child);
      }
    }
    for (const pair of pairs) if (exposed.has(pair[0])) handOverConnections(pair, bound, replaced[0]![1]);
    this.#retire(pairs, (old) => exposed.has(old));
    for (const [row] of replaced) this.#host.adopt(row);
    this.#host.enter(entering);
  }

  #reopen(row: number): void {
    if (this.#bound.how[row] !== TAKEN_OVER) return;
    this.#bound.how[row] = CREATED;
    this.#matcher!.reopen(row);
  }

  /** Frees nodes that have been replaced, with what their start-up code has spawned. */
  #retire(pairs: readonly Succession[], isExposed: (old: NodeState) => boolean): void {
    const bound = this.#bound;
    const { core } = bound.ledger;
    const spawned = pairs.flatMap(
      ([old]) =>
        old.extras?.reached?.filter(
          (each) => each.origin?.arrival === 'spawned' && each.origin.maker === old.origin,
        ) ?? [],
    );
    // What it had spawned before a return, and that is saved outside the records, belongs to the world.
    const goes = (state: NodeState): boolean =>
      state.serial >= bound.firstSerial ||
      bound.isWorld ||
      bound.rowOf(state) >= 0 ||
      !isSaved(state, bound.ledger);
    for (const state of [...pairs.map(([old]) => old), ...spawned.filter(goes)]) {
      const row = bound.rowOf(state);
      if (row < 0 && !(state.flags & S.FREED)) destroy(state, this.#failures, S.RETIRED, core);
      // The successor is about to spawn it again.
      else if (row >= 0 && state.origin?.arrival !== 'booted')
        for (const each of S.branchOf(state)) this.#reopen(bound.rowOf(each));
    }
    for (const pair of pairs) if (isExposed(pair[0]) && this.successions.push(pair)) forward(pair);
  }
}
