import { branchOf, childrenOf, FREED, type NodeState, transformPartsOf } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { ongoing } from '../../engine/ongoing.ts';
import { contentOf } from '../values/content.ts';
import type { Plan } from '../values/plan.ts';
import { isResource, resources } from '../values/object-state.ts';
import { ValueSearch } from '../values/value-search.ts';
import { catalogueOf, type ProjectCatalogue } from './catalogue.ts';
import type { Ledger } from './ledger.ts';
import { MissingNode } from './missing-node.ts';
import { OngoingReader } from './ongoing/read-ongoing.ts';
import { isSaved } from './ongoing/timers.ts';
import { isPooled } from './pools.ts';
import { peekDict } from './read-node.ts';
import type { RememberedLevel } from './remembered-levels.ts';
import { wiredHolderOf } from './signals.ts';
import { canSleep } from './sleep/sleepers.ts';
import { SleepingHoldings } from './sleep/sleeping-holdings.ts';

/**
 * What some nodes and values hold and refer to. An assignment leaves no trace, so only a search can tell.
 * It changes nothing that a save reads.
 */
export class Reach {
  /** The nodes outside the tree, or in the branches that are left out, that something refers to. */
  readonly referred: Set<NodeState> = new Set();
  /** The tops of the branches outside the tree that it has gone into. */
  readonly outside: Set<NodeState> = new Set();
  /** The saved nodes that it has read. */
  readonly nodes: NodeState[] = [];
  readonly #shown: Set<object> = new Set();
  readonly #ledger: Ledger;
  readonly #ledgers: readonly Ledger[];
  readonly #catalogue: ProjectCatalogue;
  readonly #values: ValueSearch;
  /** The nodes that are left out, each with whether it has been read after all. */
  readonly #without: Map<NodeState, boolean>;
  readonly #ongoing: OngoingReader | undefined;
  readonly #follows: boolean;
  readonly #tops: NodeState[] = [];
  readonly #sleeping: SleepingHoldings | undefined;
  #passesSleepers = false;
  #parts: Set<unknown> | undefined;

  /** If it `follows`, a node that is left out is read after all once something refers to it. */
  constructor(ledger: Ledger, without: readonly NodeState[], follows: boolean) {
    this.#ledger = ledger;
    this.#ledgers = ledger.ofTree;
    this.#catalogue = catalogueOf(ledger.core.tree.project);
    this.#values = new ValueSearch(
      this.#catalogue,
      (node) => this.#refer(stateOf(node as Node)),
      (instance) => {
        this.#values.add(wiredHolderOf(instance, this.#catalogue));
        if (this.#ongoing) this.#readOngoing(instance, this.#catalogue.planOf(instance.constructor));
      },
    );
    const isLeaving = (maker: NodeState): boolean => !maker.tree || this.#without.has(maker);
    if (ongoing.isInUse) this.#ongoing = new OngoingReader(ledger, { top: null, isLeaving });
    this.#without = new Map(without.flatMap(branchOf).map((state) => [state, false]));
    this.#follows = follows;
    this.#sleeping = SleepingHoldings.of(ledger, without);
  }

  get objects(): ReadonlySet<object> {
    return this.#values.objects;
  }

  /** The pooled nodes that it has met. */
  get pooled(): NodeState[] {
    return [...this.outside].filter(isPooled);
  }

  /** Whether it has met the object, as a value or as a part of the transform of a node that was read. */
  has(object: object): boolean {
    if (this.#values.has(object) || this.#catalogue.constants.has(object)) return true;
    if (this.#sleeping?.has(object)) return true;
    if (!this.#catalogue.math.of(object)) return false;
    return (this.#parts ??= new Set(this.nodes.flatMap(transformPartsOf))).has(object);
  }

  /** Whether a resource is in any field of any node that it has passed, saved or not. */
  shows(resource: object): boolean {
    return this.#shown.has(resource) || !!this.#sleeping?.shows(resource);
  }

  /**
   * Searches the tree and the globals, and what remembered levels link to, unless only `apart` do. If it
   * `passesSleepers`, then `nodes` and `objects` lack what only a sleeping branch has.
   */
  searchWorld(globals: object, apart: Iterable<RememberedLevel> = [], passesSleepers = true): this {
    this.#passesSleepers = passesSleepers;
    const own = new Map<unknown, number>();
    for (const { links } of apart) for (const target of links) own.set(target, (own.get(target) ?? 0) + 1);
    for (const [target, count] of this.#ledger.levels.linked())
      if (count > (own.get(target) ?? 0)) this.#values.add(target);
    // A level only links to a class's constant, so what play has put into one is the world's.
    for (const { object } of this.#catalogue.constants.changed()) this.#values.add(object);
    this.#tops.push(this.#ledger.core.root);
    return this.search([globals]);
  }

  /** Goes on from some values, which may be nodes outside the tree, and from the branches of `tops`. */
  search(values: Iterable<unknown>, tops: readonly NodeState[] = []): this {
    for (const value of values) this.#values.add(value);
    for (const top of tops) this.#tops.push(top);
    this.#parts = undefined;
    do {
      this.#values.drain();
      for (let top = this.#tops.pop(); top; top = this.#tops.pop()) {
        this.#readBranch(top);
        this.#values.drain();
      }
      if (this.#values.holdsMath) this.#referToOwnersOfParts();
    } while (this.#tops.length > 0);
    return this;
  }

  #refer(state: NodeState): void {
    const isLeftOut = this.#without.has(state);
    if (state.flags & FREED || (state.tree && !isLeftOut) || this.referred.has(state)) return;
    this.referred.add(state);
    if (isLeftOut && !this.#follows) return;
    let top = state;
    while (!isLeftOut && top.parent) top = top.parent;
    if (!isLeftOut && this.outside.size === this.outside.add(top).size) return;
    this.#tops.push(top);
  }

  #readBranch(top: NodeState): void {
    const without = this.#without;
    const isLeftOut = without.has(top);
    for (const stack = [top]; stack.length > 0;) {
      const state = stack.pop()!;
      if (isLeftOut ? without.get(state) : without.size > 0 && without.has(state)) continue;
      if (isLeftOut) without.set(state, true);
      if (this.#sleeping && canSleep(state) && this.#passes(state, isLeftOut)) continue;
      this.#readNode(state);
      if (state.family) for (const child of childrenOf(state)) stack.push(child);
    }
  }

  #passes(top: NodeState, isLeftOut: boolean): boolean {
    // Reading a dictionary may mark the branch as unchanged, so it is asked in any case.
    this.#sleeping!.ask(top);
    const shared = this.#passesSleepers && !isLeftOut && this.#sleeping!.pass(top, this.#without);
    for (const object of shared || []) this.#values.add(object);
    return !!shared;
  }

  #readNode(state: NodeState): void {
    const { node } = state;
    const ledger = this.#ledger;
    for (const child of (ledger.keepsMissingNodes && ledger.find(state)?.notes?.savedChildren) || [])
      if (child.node instanceof MissingNode) this.#refer(child);
    if (node instanceof MissingNode) return this.#values.add([node.props, node.dict, node.ongoing]);
    const plan =
      (this.#ledgers.some((each) => isSaved(state, each)) || isPooled(state)) && this.#planOf(state);
    if (plan) {
      this.nodes.push(state);
      this.#values.addFields(node, plan, () => peekDict(state, plan, ledger.tag(state)));
      this.#readOngoing(node, plan);
    }
    if (resources.lastSerial < 0) return;
    for (const value of contentOf(node)) if (isResource(value)) this.#shown.add(value);
  }

  #readOngoing(holder: object, plan: Plan | undefined): void {
    if (plan) this.#values.add(this.#ongoing?.read(holder, plan));
  }

  #planOf(state: NodeState): Plan | undefined {
    try {
      return this.#catalogue.planOf(state.type);
    } catch {
      // That is for a save to report.
      return undefined;
    }
  }

  /** To hold a node's position is to refer to the node. */
  #referToOwnersOfParts(): void {
    const unreached = [...this.#ledger.waiting.keys()]
      .filter((top) => !this.outside.has(top))
      .flatMap(branchOf);
    for (const state of [...this.#without.keys(), ...unreached])
      if (transformPartsOf(state).some((part) => this.#values.has(part))) this.#refer(state);
  }
}
