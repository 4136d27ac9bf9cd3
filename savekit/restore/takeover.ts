import type { Failures } from '../../engine/failures.ts';
import { destroy, detach, linkAs } from '../../engine/hierarchy.ts';
import { Lifecycle } from '../../engine/lifecycle.ts';
import { nameStem } from '../../engine/names.ts';
import { childrenOf, FREED, isWithin, type NodeState } from '../../engine/node-state.ts';
import { groupBy } from '../snapshot/group-by.ts';
import * as R from '../snapshot/records.ts';
import { vacate } from './arrange.ts';
import { type Cast, CREATED, HELD, TAKEN_OVER } from './cast.ts';
import { bornBelow } from './create.ts';
import type { Pair } from './heirs.ts';
import { SEARCHED_SPAWNS } from './match.ts';

/** Told of each row whose node has just been replaced. */
type OnReplaced = (row: number, old: NodeState) => void;

/**
 * Lets the nodes that start-up code spawns during a load take over their records. The game has
 * connected to those nodes, so they stay, and the ones that stood in for them go.
 */
export class Takeover {
  readonly #cast: Cast;
  readonly #failures: Failures;
  readonly #onReplaced: OnReplaced;
  readonly #pinned: ReadonlySet<NodeState> | undefined;
  readonly #doubles: Pair[] = [];
  readonly #doubled = new Set<number>();
  #byBirth: Map<number, number[]> | undefined;
  #byPlace: Map<string, number[]> | undefined;

  constructor(cast: Cast, failures: Failures, onReplaced: OnReplaced, pinned?: ReadonlySet<NodeState>) {
    this.#pinned = pinned;
    this.#cast = cast;
    this.#failures = failures;
    this.#onReplaced = onReplaced;
  }

  /** A node is about to enter the tree. If the same code spawned a saved one, it is filled before it does. */
  meet(state: NodeState, parent: NodeState): boolean {
    return this.#settle(this.#withBirth(state, parent), state);
  }

  /** Matches a newcomer by parent and name, now that the code that set it up has run. */
  meetByName(state: NodeState, wantedName: string): boolean {
    const stem = nameStem(wantedName);
    const row =
      this.#withName(state, state.name) ??
      this.#withName(state, wantedName) ??
      this.#firstOpen(`${this.#cast.rowOf(state.parent)}:${stem}`, state);
    return this.#settle(row, state);
  }

  /** The last resort, for code that names its nodes differently each time. */
  meetBySpawner(state: NodeState): boolean {
    return this.#settle(this.#firstOpen(`>${this.#cast.spawnerRowOf(state)}`, state), state);
  }

  rowsBorn(birth: number): number[] | undefined {
    return (this.#byBirth ??= groupBy(this.#rows(), (row) => this.#cast.birthOf(row))).get(birth);
  }

  /** The newcomers whose rows had to keep their nodes, each with that node. */
  takeDoubles(): Pair[] {
    return this.#doubles.splice(0).filter(([double, kept]) => !((double.flags | kept.flags) & FREED));
  }

  #settle(row: number | undefined, state: NodeState): boolean {
    if (row === undefined) return false;
    if (this.#isPinned(row)) this.#noteDouble(row, state);
    else this.#takeOver(row, state);
    return true;
  }

  #noteDouble(row: number, state: NodeState): void {
    this.#doubled.add(row);
    this.#doubles.push([state, this.#cast.nodes[row]!]);
  }

  /** Whether something outside the load refers to the row's node, which therefore has to stay. */
  #isPinned(row: number): boolean {
    return this.#cast.how[row] === HELD || this.#pinned?.has(this.#cast.nodes[row]!) === true;
  }

  #isOpen(row: number, state: NodeState, parent: NodeState | null): boolean {
    const cast = this.#cast;
    const old = cast.nodes[row];
    return (
      Boolean(old) &&
      cast.how[row] !== TAKEN_OVER &&
      !this.#doubled.has(row) &&
      cast.fits(row, state) &&
      !isWithin(parent, old!) &&
      state.extras?.spawner !== old
    );
  }

  /** Copies of a branch share their births, so the spawner, or else the parent, tells them apart. */
  #withBirth(state: NodeState, parent: NodeState): number | undefined {
    const cast = this.#cast;
    const spawner = cast.spawnerRowOf(state);
    const rows = this.rowsBorn(state.birth)?.filter((row) => this.#isOpen(row, state, parent));
    if (spawner >= 0) return rows?.find((row) => cast.resolved.column(row, R.SPAWNER) === spawner);
    return (
      rows?.find((row) => cast.nodeIn(row, R.PARENT) === parent) ?? (state.parent ? rows?.[0] : undefined)
    );
  }

  #withName(state: NodeState, name: string): number | undefined {
    const key = `${this.#cast.rowOf(state.parent)}/${name}`;
    return this.#places()
      .get(key)
      ?.find((row) => this.#mayTake(row, state));
  }

  #firstOpen(key: string, state: NodeState): number | undefined {
    const rows = this.#places().get(key);
    while (rows?.length && this.#cast.how[rows.at(-1)!] !== CREATED) rows.pop();
    return rows?.slice(-SEARCHED_SPAWNS).findLast((row) => this.#mayTake(row, state));
  }

  #mayTake(row: number, state: NodeState): boolean {
    const cast = this.#cast;
    const spawner = cast.resolved.column(row, R.SPAWNER);
    const isSaved = cast.resolved.specs[row]!.kind.role === 'saved';
    return (
      cast.how[row] === CREATED &&
      this.#isOpen(row, state, state.parent) &&
      (spawner < 0 || spawner === cast.spawnerRowOf(state)) &&
      (!state.tree || isSaved === state.groups.has(cast.ledger.group))
    );
  }

  /** Rows, last first, by parent and name, by parent and the name's stem, and by spawner. */
  #places(): Map<string, number[]> {
    const { resolved } = this.#cast;
    const { names } = resolved;
    const parent = (row: number): number => resolved.column(row, R.PARENT);
    if (this.#byPlace) return this.#byPlace;
    const rows = this.#rows().reverse();
    return (this.#byPlace = new Map([
      ...groupBy(rows, (row) => `${parent(row)}/${names[row]}`),
      ...groupBy(rows, (row) => `${parent(row)}:${nameStem(names[row]!)}`),
      ...groupBy(
        rows.filter((row) => resolved.column(row, R.SPAWNER) >= 0),
        (row) => `>${resolved.column(row, R.SPAWNER)}`,
      ),
    ]));
  }

  #rows(): number[] {
    const { specs } = this.#cast.resolved;
    return [...specs.keys()].filter((row) => row > 0 && specs[row]);
  }

  #takeOver(topRow: number, top: NodeState): void {
    const cast = this.#cast;
    const failures = this.#failures;
    const replaced: [row: number, old: NodeState][] = [];
    const replace = (row: number, state: NodeState): void => {
      replaced.push([row, cast.nodes[row]!]);
      cast.claim(row, state, TAKEN_OVER);
      state.birth = cast.birthOf(row);
    };
    replace(topRow, top);
    for (const state of bornBelow(top, cast.resolved.catalogue.project)) {
      if (cast.rowOf(state) >= 0) continue;
      const row = this.#withBirth(state, state.parent!) ?? this.#withName(state, state.name);
      if (row === undefined) continue;
      if (this.#isPinned(row)) this.#noteDouble(row, state);
      else replace(row, state);
    }

    const entering: NodeState[] = [];
    for (const [row, old] of replaced) {
      const heir = cast.nodes[row]!;
      for (const child of childrenOf(old).filter((each) => cast.rowOf(each) >= 0)) {
        detach(child, failures);
        // The last word gives a waiting node no name, so it must keep the one that it has.
        if (cast.held.has(child)) vacate(cast, heir, child.name, child);
        linkAs(heir, child, child.name);
        if (heir.tree) entering.push(child);
      }
    }
    for (const [, old] of replaced) if (!(old.flags & FREED)) destroy(old, failures);
    for (const [row, old] of replaced) this.#onReplaced(row, old);
    new Lifecycle(cast.ledger.core, failures, false).attach(entering);
  }
}
