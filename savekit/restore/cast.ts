import { birthUnder } from '../../engine/names.ts';
import { FREED, type NodeState } from '../../engine/node-state.ts';
import type { Template } from '../../engine/scene.ts';
import type { Ledger } from '../model/ledger.ts';
import * as R from '../snapshot/records.ts';
import type { Resolved } from './resolve.ts';

/** How a row came by its node. The first needs nothing but its values. */
export const UNCHANGED = 1;
export const REUSED = 2;
export const CREATED = 3;
/** Start-up code made it during the load. */
export const TAKEN_OVER = 4;
/** It waited outside the tree for its level, and the load leaves it as it is. */
export const HELD = 5;

/** Which node plays which row. */
export class Cast {
  readonly resolved: Resolved;
  readonly ledger: Ledger;
  readonly nodes: (NodeState | null)[];
  readonly how: Uint8Array;
  /** By row: whether its children may not be in their saved order. */
  readonly disordered: Uint8Array;
  /** These also have a row in a cast of their own, so their tags cannot say. */
  readonly held: Map<NodeState, number> = new Map();
  /** Told of each node that is given a row. */
  onClaim: ((state: NodeState) => unknown) | null = null;
  #births: Int32Array | null = null;
  readonly #lacking: number[] = [];
  #unindexed: readonly NodeState[] | null = null;
  readonly #placed = new Map<NodeState, (NodeState | undefined)[]>();

  constructor(resolved: Resolved, ledger: Ledger) {
    this.resolved = resolved;
    this.ledger = ledger;
    this.nodes = Array<NodeState | null>(resolved.specs.length).fill(null);
    this.how = new Uint8Array(resolved.specs.length);
    this.disordered = new Uint8Array(resolved.specs.length);
  }

  get isWorld(): boolean {
    return this.nodes[0] === this.ledger.core.root;
  }

  /** Worked out only for the rows that need it, and their ancestors. */
  birthOf(row: number): number {
    const { specs, names, records } = this.resolved;
    const births = (this.#births ??= new Int32Array(specs.length));
    const lacking = this.#lacking;
    for (let each = row; births[each] === 0;) {
      const parent = records.rows[each * R.ROW_SIZE + R.PARENT]!;
      births[each] = records.rows[each * R.ROW_SIZE + R.ORIGIN] || (parent < 0 ? 1 : 0);
      if (births[each] !== 0) break;
      lacking.push(each);
      each = parent;
    }
    for (let each = lacking.pop(); each !== undefined; each = lacking.pop()) {
      births[each] = birthUnder(
        births[records.rows[each * R.ROW_SIZE + R.PARENT]!]!,
        names[each]!,
        specs[each]?.template,
      );
    }
    return births[row]!;
  }

  claim(row: number, state: NodeState, how: number): void {
    this.nodes[row] = state;
    this.how[row] = how;
    if (how === HELD) this.held.set(state, row);
    else this.ledger.tag(state).row = row;
    this.onClaim?.(state);
  }

  rowOf(state: NodeState | null): number {
    const row = this.ledger.rowOf(state, this.nodes);
    return row < 0 && this.held.size > 0 ? (this.held.get(state!) ?? -1) : row;
  }

  /** The node of the row that a column names. */
  nodeIn(row: number, column: number): NodeState | null {
    const other = this.resolved.column(row, column);
    return other < 0 ? null : this.nodes[other]!;
  }

  /** The row of the node whose start-up code added this one, or of its nearest ancestor that has one. */
  spawnerRowOf(state: NodeState): number {
    let spawner = state.extras?.spawner ?? null;
    while (spawner && this.rowOf(spawner) < 0) spawner = spawner.parent;
    return this.rowOf(spawner);
  }

  /** Whether the node has the row's class and scene. */
  fits(row: number, state: NodeState): boolean {
    // The row of a waiting node says only where it belongs, and not what it is.
    const { type, template } = (this.how[row] === HELD && this.nodes[row]) || this.resolved.specs[row]!;
    return state.type === type && (state.template?.instanceOf ?? null) === (template?.instanceOf ?? null);
  }

  isFree(row: number, state: NodeState | undefined): state is NodeState {
    return state !== undefined && !(state.flags & FREED) && this.fits(row, state) && this.rowOf(state) < 0;
  }

  /** Live nodes are indexed only if a placed node is ever looked for. */
  notePlacements(states: readonly NodeState[]): void {
    this.#unindexed = states;
  }

  /** Notes a placed node, unless its instance has that one already. */
  notePlaced(state: NodeState, replaces = false): void {
    const { owner, template } = state;
    if (!owner || !template || (!replaces && this.placedIn(owner, template))) return;
    let byIndex = this.#placed.get(owner);
    if (!byIndex) this.#placed.set(owner, (byIndex = Array<undefined>(template.home.placed.length)));
    byIndex[template.index] = state;
  }

  /** The node that a template stands for in an instance. */
  placedIn(owner: NodeState | null, template: Template | null): NodeState | undefined {
    if (!owner || !template) return undefined;
    if (!template.parent) return owner;
    const unindexed = this.#unindexed;
    this.#unindexed = null;
    for (const state of unindexed ?? []) this.notePlaced(state);
    const state = this.#placed.get(owner)?.[template.index];
    return state?.template === template && state.owner === owner ? state : undefined;
  }
}

export function isNew(how: number): boolean {
  return how === CREATED || how === TAKEN_OVER;
}
