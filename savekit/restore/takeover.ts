import type { Failures } from '../../engine/failures.ts';
import { destroy, detach, linkAs } from '../../engine/hierarchy.ts';
import { Lifecycle } from '../../engine/lifecycle.ts';
import { numberStart } from '../../engine/names.ts';
import { childrenOf, FREED, isWithin, type NodeState } from '../../engine/node-state.ts';
import * as R from '../snapshot/records.ts';
import { type Cast, CREATED, HELD, TAKEN_OVER } from './cast.ts';
import { bornBelow } from './create.ts';

/** Told of each row whose node has just been replaced. */
export type OnReplaced = (row: number, old: NodeState) => void;

/**
 * Lets the nodes that start-up code spawns during a load take over their records. The game has
 * connected to those nodes, so they stay, and the ones that stood in for them go.
 */
export class Takeover {
  readonly #cast: Cast;
  readonly #failures: Failures;
  readonly #onReplaced: OnReplaced;
  #unmatched: { state: NodeState; wantedName: string }[] = [];
  #byBirth: Map<number, number[]> | undefined;
  #byPlace: Map<string, number[]> | undefined;

  constructor(cast: Cast, failures: Failures, onReplaced: OnReplaced) {
    this.#cast = cast;
    this.#failures = failures;
    this.#onReplaced = onReplaced;
  }

  /** A node is about to enter the tree. If the same code spawned the saved one, it is filled before it does. */
  meet(state: NodeState, parent: NodeState, wantedName: string): boolean {
    const row = this.#withBirth(state, parent);
    if (row === undefined) this.#unmatched.push({ state, wantedName });
    else if (this.#cast.how[row] !== HELD) this.#takeOver(row, state);
    return row !== undefined;
  }

  /** Matches the other newcomers by parent and name, now that the code that set them up has run. Returns whether there were any. */
  matchByName(): boolean {
    const cast = this.#cast;
    const unmatched = this.#unmatched;
    this.#unmatched = [];
    for (const { state, wantedName } of unmatched) {
      if (state.flags & FREED || cast.rowOf(state) >= 0) continue;
      const row =
        this.#withName(state, state.name) ??
        this.#withName(state, wantedName) ??
        this.#withStem(state, wantedName);
      if (row !== undefined) this.#takeOver(row, state);
    }
    return unmatched.length > 0;
  }

  #isOpen(row: number, state: NodeState, parent: NodeState | null): boolean {
    const cast = this.#cast;
    const old = cast.nodes[row];
    return (
      Boolean(old) &&
      cast.how[row] !== TAKEN_OVER &&
      cast.fits(row, state) &&
      !isWithin(parent, old!) &&
      state.extras?.spawner !== old
    );
  }

  /** Copies of a branch share their births, so the spawner, or else the parent, tells them apart. */
  #withBirth(state: NodeState, parent: NodeState): number | undefined {
    const cast = this.#cast;
    this.#byBirth ??= this.#index((row) => cast.birthOf(row));
    const spawner = this.#spawnerRow(state);
    const rows = this.#byBirth.get(state.birth)?.filter((row) => this.#isOpen(row, state, parent));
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

  #withStem(state: NodeState, name: string): number | undefined {
    const rows = this.#places().get(`${this.#cast.rowOf(state.parent)}:${name.slice(0, numberStart(name))}`);
    while (rows?.length && this.#cast.how[rows.at(-1)!] !== CREATED) rows.pop();
    return rows?.findLast((row) => this.#mayTake(row, state));
  }

  #mayTake(row: number, state: NodeState): boolean {
    const cast = this.#cast;
    const spawner = cast.resolved.column(row, R.SPAWNER);
    const isSaved = cast.resolved.specs[row]!.kind.role === 'saved';
    return (
      cast.how[row] === CREATED &&
      this.#isOpen(row, state, state.parent) &&
      (spawner < 0 || spawner === this.#spawnerRow(state)) &&
      (!state.tree || isSaved === state.groups.has(cast.ledger.group))
    );
  }

  #places(): Map<string, number[]> {
    if (this.#byPlace) return this.#byPlace;
    const { resolved } = this.#cast;
    const stems = this.#index((row) => {
      const name = resolved.names[row]!;
      return `${resolved.column(row, R.PARENT)}:${name.slice(0, numberStart(name))}`;
    });
    for (const rows of stems.values()) rows.reverse();
    const names = this.#index((row) => `${resolved.column(row, R.PARENT)}/${resolved.names[row]}`);
    return (this.#byPlace = new Map([...stems, ...names]));
  }

  #index<Key>(keyOf: (row: number) => Key): Map<Key, number[]> {
    const index = new Map<Key, number[]>();
    this.#cast.resolved.specs.forEach((spec, row) => {
      if (!spec || row === 0) return;
      const key = keyOf(row);
      if (!index.get(key)?.push(row)) index.set(key, [row]);
    });
    return index;
  }

  #spawnerRow(state: NodeState): number {
    let spawner = state.extras?.spawner ?? null;
    while (spawner && this.#cast.rowOf(spawner) < 0) spawner = spawner.parent;
    return this.#cast.rowOf(spawner);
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
      if (row !== undefined && cast.how[row] !== HELD) replace(row, state);
    }

    const entering: NodeState[] = [];
    for (const [row, old] of replaced) {
      const heir = cast.nodes[row]!;
      for (const child of childrenOf(old).filter((each) => cast.rowOf(each) >= 0)) {
        detach(child, failures);
        linkAs(heir, child, child.name);
        if (heir.tree) entering.push(child);
      }
    }
    for (const [, old] of replaced) if (!(old.flags & FREED)) destroy(old, failures);
    for (const [row, old] of replaced) this.#onReplaced(row, old);
    new Lifecycle(cast.ledger.core, failures, false).attach(entering);
  }
}
