import { build } from '../../engine/build-scene.ts';
import type { Failures } from '../../base/failures.ts';
import { destroy, linkAs } from '../../engine/hierarchy.ts';
import { settleName } from '../../engine/lifecycle.ts';
import { birthUnder } from '../../engine/names.ts';
import * as S from '../../engine/node-state.ts';
import type { NodeState } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import type { Project } from '../../engine/project.ts';
import type { Template } from '../../engine/scene.ts';
import { MemoryBudget } from '../snapshot/memory-budget.ts';
import { OWNER } from '../snapshot/records-index.ts';
import { baselineOf } from '../model/baselines.ts';
import type { CreateArguments } from '../values/create-arguments.ts';
import { noteComponents } from '../values/components.ts';
import type { Absences } from './absent.ts';
import { BY_NAME, BY_ORIGIN, Matcher } from './matcher.ts';
import { CREATED, type RowNodes } from './row-nodes.ts';
import type { Succession } from './succession.ts';

/** Bytes of memory: a guess at what a node's constructor takes, and what the node adds as it enters the tree. */
const NODE_SIZE = 1000;
const LINKED_SIZE = 64;

/** The nodes below `top`, which has its birth, with the names and births that entering a tree gives. */
export function bornBelow(top: NodeState, project: Project): NodeState[] {
  const below = top.family ? S.branchOf(top).slice(1) : [];
  for (const state of below) {
    settleName(state, project);
    state.birth ||= birthUnder(state.parent!.birth, state.name, state.template);
  }
  return below;
}

/** Makes the nodes of the rows that no live node stands for. They stay outside the tree. */
export class Creator {
  /** What came along with the new nodes, from their scenes and constructors. */
  readonly extras: NodeState[] = [];
  /** What constructors have made for rows that have older nodes, each with that node. */
  readonly duplicates: Succession[] = [];
  /** Nodes that were made for rows which then turned out to have one among the extras. */
  readonly #discarded: NodeState[] = [];
  readonly #bound: RowNodes;
  readonly #absences: Absences;
  readonly #failures: Failures;
  readonly #project: Project;
  /** By row: whether its node has been asked for. */
  readonly #tried: Uint8Array;
  readonly #waiting: number[] = [];
  #open: number[] = [];
  #matcher: Matcher | undefined;

  constructor(bound: RowNodes, absences: Absences, failures: Failures) {
    this.#bound = bound;
    this.#absences = absences;
    this.#failures = failures;
    this.#project = bound.resolved.catalogue.project;
    this.#tried = new Uint8Array(bound.nodes.length);
  }

  /** `args` gives the `create` of a class its saved fields, which may ask for the node of a later row. */
  createRows(args: CreateArguments): void {
    const budget = new MemoryBudget();
    budget.keepFree(this.#bound.nodes.length * LINKED_SIZE);
    this.#open = this.#bound.openRows();
    args.needRow = (row) => this.#need(row, args);
    for (const row of this.#open) {
      budget.watch();
      budget.charge(NODE_SIZE);
      this.#need(row, args);
    }
    for (const state of this.extras) if (!state.owner && this.#bound.rowOf(state) < 0) this.#offer(state);
    this.#findDuplicates();
  }

  /** Frees what came along and has no place in the save, before any of it enters the tree. */
  dropExtras(): void {
    const bound = this.#bound;
    const duplicates = new Set(this.duplicates.flatMap(([duplicate]) => S.branchOf(duplicate)));
    const unbound = this.extras
      .splice(0)
      .filter(
        (state) =>
          bound.rowOf(state) < 0 && !state.tree && !(state.flags & S.FREED) && !duplicates.has(state),
      );
    const twins = unbound.filter(
      (state) => state.owner && S.placedIn(state.owner, state.template) !== state && !this.#takesPlace(state),
    );
    // Start-up code is to use these up again. If it does not, settling frees them.
    const isForStartUp = ({ owner, template }: NodeState): boolean =>
      !!owner?.extras?.trace?.left.has(template!.id);
    for (const state of [
      ...twins,
      ...this.#absences.judge(unbound, isForStartUp).absent,
      ...this.#discarded.splice(0),
    ])
      if (!(state.flags & S.FREED)) destroy(state, this.#failures, S.RETIRED, bound.ledger.core);
  }

  /** Gives the instances that were reused the placed nodes that a patch has added, and that play has freed since. Returns those. */
  addPatchedNodes(): NodeState[] {
    const bound = this.#bound;
    const added: NodeState[] = [];
    const complete = (instance: NodeState): void => {
      for (const template of this.#absences.lackingIn(instance, bound.rowOf(instance))) {
        const parent = S.placedIn(instance, template.parent);
        if (!parent || S.placedIn(instance, template)) continue;
        const state = build(this.#project, template, instance);
        for (const each of S.branchOf(state).slice(1)) this.extras.push(each);
        linkAs(parent, state, template.name);
        if (bound.rowOf(parent) >= 0) bound.disordered[bound.rowOf(parent)] = 1;
        added.push(state);
      }
    };
    for (const instance of this.instancesWithLosses()) this.#failures.attempt(() => complete(instance));
    return added;
  }

  instancesWithLosses(): NodeState[] {
    const bound = this.#bound;
    return bound.resolved.instances.flatMap((row) => {
      const state = bound.nodes[row];
      return state && !bound.isNew(row) && state.flags & S.LOST_PLACED ? state : [];
    });
  }

  #isOpen(row: number): boolean {
    const { nodes, resolved } = this.#bound;
    return row >= 0 && !nodes[row] && !!resolved.specs[row] && resolved.specs[row].kind.role !== 'held';
  }

  /** A node that has left its instance can come before it, and is taken from it all the same. */
  #need(row: number, args: CreateArguments): void {
    const { index } = this.#bound.resolved;
    const waiting = this.#waiting;
    const outer = waiting.length;
    for (let each = row; this.#isOpen(each) && !this.#tried[each]; each = index.column(each, OWNER))
      this.#tried[waiting[waiting.push(each) - 1]!] = 1;
    while (waiting.length > outer) {
      const next = waiting.pop()!;
      if (this.#isOpen(next)) this.#create(next, args);
    }
  }

  #findDuplicates(): void {
    const bound = this.#bound;
    const unbound = this.extras.filter((state) => !state.owner && bound.rowOf(state) < 0);
    if (unbound.length === 0) return;
    const older = new Set(bound.rowsWhere((row) => row > 0 && !bound.isNew(row)));
    const matcher = new Matcher(bound, [...older]);
    for (const state of unbound) {
      const row = matcher.find(state, [BY_ORIGIN], (each) => older.has(each));
      if (older.delete(row)) this.duplicates.push([state, bound.nodes[row]!]);
    }
  }

  /** The node that its instance has in its place may be none of this load's, as when play has taken it out of the tree. */
  #takesPlace(state: NodeState): boolean {
    const bound = this.#bound;
    const rival = S.placedIn(state.owner, state.template);
    if (
      rival &&
      (bound.rowOf(rival) >= 0 || rival.serial >= bound.firstSerial || S.isWithin(rival, bound.nodes[0]!))
    )
      return false;
    S.enlistPlaced(state);
    return true;
  }

  #construct(row: number, args: CreateArguments): Node {
    const { type, binding } = this.#bound.resolved.specs[row]!;
    const info = binding?.plan.info ?? this.#project.classOf(type);
    if (!info?.options.create) return new type();
    return info.make(() =>
      binding ? args.of(row, binding, baselineOf(binding.plan, null, binding.baseline)) : {},
    ) as Node;
  }

  #create(row: number, args: CreateArguments): void {
    const bound = this.#bound;
    const template = bound.resolved.templates[row];
    const owner = bound.nodeIn(row, OWNER);
    let state = template?.parent ? S.placedIn(owner, template) : undefined;
    if (!state || state.serial < bound.firstSerial || bound.rowOf(state) >= 0) {
      try {
        state = template ? build(this.#project, template, owner) : stateOf(this.#construct(row, args));
      } catch (error) {
        return this.#failures.add(error, () => `while ${bound.resolved.places.ofRow(row)} was built`);
      }
      bound.isAlone[row] = 1;
      if (state.family) {
        state.birth = bound.birthOf(row);
        for (const each of bornBelow(state, this.#project)) this.extras.push(each);
      }
    }
    this.#bind(row, state);
  }

  #bind(row: number, top: NodeState): void {
    this.#bound.bind(row, top, CREATED);
    noteComponents(top.node, top.serial, this.#bound.resolved.catalogue, 'made');
    // The children that a constructor makes. Those of a scene are found by their own rows.
    if (top.family) for (const child of S.childrenOf(top).filter(({ owner }) => !owner)) this.#offer(child);
  }

  /** It may have moved to a row before its maker's. The maker knows its own, so that one stays. */
  #offer(state: NodeState): void {
    const bound = this.#bound;
    const isOpen = (row: number): boolean => !bound.nodes[row] || bound.isAlone[row] === 1;
    // In a branch without its instance, a placed node has no owner to be found by, and a namesake may have its place.
    const isOtherPlaced = (template: Template | null): boolean =>
      !!template?.parent && !!state.template?.parent && template !== state.template;
    const accepts = (row: number): boolean =>
      !isOtherPlaced(bound.resolved.templates[row]!) &&
      (!bound.nodes[row] || !S.isWithin(state, bound.nodes[row]));
    const row =
      bound.rowOf(state) < 0
        ? (this.#matcher ??= new Matcher(bound, this.#open)).find(
            state,
            [BY_ORIGIN, BY_NAME],
            isOpen,
            accepts,
          )
        : -1;
    if (row < 0) return;
    const old = bound.nodes[row];
    bound.isAlone[row] = 0;
    if (old) this.#discarded.push(old);
    // What came along with the discarded node gives way too.
    for (const each of old ? S.branchOf(old) : [])
      if (bound.rowOf(each) >= 0 && each !== old) bound.isAlone[bound.rowOf(each)] = 1;
    this.#bind(row, state);
  }
}
