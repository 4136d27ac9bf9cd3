import { build } from '../../engine/build-scene.ts';
import type { Failures } from '../../engine/failures.ts';
import { destroy, linkAs } from '../../engine/hierarchy.ts';
import { settleName } from '../../engine/lifecycle.ts';
import { birthUnder } from '../../engine/names.ts';
import { branchOf, FREED, isWithin, type NodeState } from '../../engine/node-state.ts';
import { stateOf } from '../../engine/node.ts';
import type { Project } from '../../engine/project.ts';
import type { Scene, Template } from '../../engine/scene.ts';
import { holdsSaveable } from '../capture/census.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import * as R from '../snapshot/records.ts';
import { type Cast, CREATED, HELD } from './cast.ts';
import { BirthIndex, findByName, findPlaced } from './match.ts';
import type { Placements } from './placements.ts';

/** Bytes of memory: a guess at what a node's constructor takes, and what the node adds as it enters the tree. */
const NODE_SIZE = 1000;
const LINKED_SIZE = 64;

/** The nodes below `top`, which has its birth, with the names and births that entering a tree gives. */
export function bornBelow(top: NodeState, project: Project): NodeState[] {
  const below = top.family ? branchOf(top).slice(1) : [];
  for (const state of below) {
    settleName(state, project);
    state.birth ||= birthUnder(state.parent!.birth, state.name, state.template);
  }
  return below;
}

/** Makes the nodes that no live node could stand for. They stay outside the tree. */
export class Creator {
  /** What came along with the new nodes, from their scenes and constructors. */
  readonly #extras: NodeState[] = [];
  readonly #built = new Set<NodeState>();
  readonly #discarded = new Set<NodeState>();
  readonly #byBirth = new BirthIndex();
  /** How many of `extras` are in `built` and `byBirth`. A level's own nodes need neither. */
  #indexed = 0;
  readonly #cast: Cast;
  readonly #placements: Placements;
  readonly #failures: Failures;
  readonly #project: Project;

  constructor(cast: Cast, placements: Placements, failures: Failures) {
    this.#cast = cast;
    this.#placements = placements;
    this.#failures = failures;
    this.#project = cast.resolved.catalogue.project;
  }

  get hasExtras(): boolean {
    return this.#extras.length > 0;
  }

  createRows(): void {
    const cast = this.#cast;
    const tried = new Uint8Array(cast.nodes.length);
    const waiting: number[] = [];
    const budget = new MemoryBudget();
    budget.keepFree(tried.length * LINKED_SIZE);
    for (let row = 0; row < tried.length; row++) {
      // A node that has left its instance can come before it, and is taken from it all the same.
      for (
        let each = row;
        each >= 0 && !cast.nodes[each] && !tried[each];
        each = cast.resolved.column(each, R.OWNER)
      ) {
        const spec = cast.resolved.specs[each];
        tried[each] = 1;
        if (spec && spec.kind.role !== 'held') waiting.push(each);
      }
      budget.charge(waiting.length * NODE_SIZE);
      while (waiting.length > 0) this.#create(waiting.pop()!);
    }
    if (this.#extras.some((state) => !state.owner && cast.rowOf(state) < 0)) this.#preferExtras();
  }

  /** A child that a constructor makes may have moved to before its maker. The maker knows its own, so that one stays. */
  #preferExtras(): void {
    const cast = this.#cast;
    this.#index();
    cast.nodes.forEach((state, row) => {
      const extra =
        state && cast.how[row] === CREATED && !this.#built.has(state) && this.#byBirth.find(cast, row);
      if (!extra || isWithin(extra, state!)) return;
      for (const each of branchOf(state!))
        if (each === state || this.#built.delete(each)) this.#discarded.add(each);
      cast.claim(row, extra, CREATED);
    });
  }

  /** Frees what came along and has no place in the save, before any of it enters the tree. */
  dropExtras(): void {
    const cast = this.#cast;
    const extras = this.#extras.filter(
      (state) => cast.rowOf(state) < 0 && !state.tree && !(state.flags & FREED),
    );
    const unwanted = new Set(this.#placements.absentAmong(extras, () => false));
    for (const state of this.#discarded) if (!state.parent && cast.rowOf(state) < 0) unwanted.add(state);
    for (const state of extras) {
      const { owner, template } = state;
      const isTwin = owner !== null && (cast.placedIn(owner, template) ?? state) !== state;
      const isGone = this.#placements.wasDestroyed(template) && holdsSaveable(template!, cast.ledger.group);
      if (isTwin || isGone) unwanted.add(state);
    }
    for (const state of unwanted) if (!(state.flags & FREED)) destroy(state, this.#failures);
  }

  /**
   * Gives every instance the placed nodes that the saving build did not have. Those that were there
   * already go to `reset`, and the others, once linked, to `added`.
   */
  addPatchedNodes(reset: (state: NodeState) => void, added: (state: NodeState) => void): void {
    const cast = this.#cast;
    const extras = new Set(this.#extras);
    const byScene = new Map<Scene, Template[]>();
    const ensure = (owner: NodeState, template: Template): void => {
      let state = cast.placedIn(owner, template);
      if (!state) {
        const parent = cast.placedIn(owner, template.parent);
        if (!parent) return;
        state = build(this.#project, template, owner);
        for (const each of branchOf(state)) {
          extras.add(each);
          cast.notePlaced(each);
        }
        linkAs(parent, state, template.name);
        cast.disordered[cast.rowOf(parent)] = 1;
        added(state);
      } else if (!extras.has(state) && cast.rowOf(state) < 0) {
        if (template.groups.has(cast.ledger.group)) reset(state);
        for (const inner of template.instanceOf?.placed ?? [])
          if (this.#placements.isOwnConcern(inner)) ensure(state, inner);
      }
    };
    cast.nodes.forEach((state, row) => {
      const scene = state?.template?.instanceOf;
      if (!scene?.placed.length || cast.how[row] === HELD) return;
      if (!byScene.has(scene)) byScene.set(scene, this.#placements.addedTo(scene));
      for (const template of byScene.get(scene)!) this.#failures.attempt(() => ensure(state!, template));
    });
  }

  #index(): void {
    for (; this.#indexed < this.#extras.length; this.#indexed++) {
      const extra = this.#extras[this.#indexed]!;
      this.#built.add(extra);
      this.#byBirth.add(extra);
    }
  }

  /** The node for a row, if one came along with an earlier row's. */
  #extraFor(row: number): NodeState | undefined {
    const cast = this.#cast;
    const placed = findPlaced(cast, row);
    if (placed && cast.how[cast.resolved.column(row, R.OWNER)] === CREATED) return placed;
    this.#index();
    const ifBuilt = (state: NodeState | undefined): NodeState | undefined =>
      state && this.#built.has(state) ? state : undefined;
    return ifBuilt(placed) ?? ifBuilt(findByName(cast, row)) ?? ifBuilt(this.#byBirth.find(cast, row));
  }

  #create(row: number): void {
    const cast = this.#cast;
    const { type, template } = cast.resolved.specs[row]!;
    const extra = this.#extras.length > 0 && this.#extraFor(row);
    if (extra) return cast.claim(row, extra, CREATED);
    let state: NodeState;
    try {
      state = template ? build(this.#project, template, cast.nodeIn(row, R.OWNER)) : stateOf(new type());
    } catch (error) {
      this.#failures.add(error, () => `while ${cast.resolved.places.ofRow(row)} was built`);
      return;
    }
    cast.claim(row, state, CREATED);
    state.birth = cast.birthOf(row);
    if (!state.family) return;
    for (const each of bornBelow(state, this.#project)) {
      this.#extras.push(each);
      cast.notePlaced(each);
    }
  }
}
