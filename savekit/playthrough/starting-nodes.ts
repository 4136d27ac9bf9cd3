import { isData, isNode, serials } from '../../base/protocol.ts';
import {
  branchOf,
  FREED,
  hasStartUpCode,
  type NodeState,
  RETIRED,
  transformPartsOf,
} from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { noteReach } from '../../engine/start-up.ts';
import type { TreeCore } from '../../engine/tree-core.ts';
import { catalogueOf, type ProjectCatalogue } from '../model/catalogue.ts';
import { Ledger } from '../model/ledger.ts';
import { noteStartingPool } from '../model/pools.ts';
import { notePartOwner } from '../model/sleep/part-owners.ts';
import { noteTrace } from '../model/traces.ts';
import { derived } from '../snapshot/derived.ts';
import type { Plan } from '../values/plan.ts';
import {
  componentsOf,
  instancesIn,
  mayHoldClosures,
  noteComponents,
  noteWiring,
} from '../values/components.ts';
import { someHeld } from '../values/held-objects.ts';
import { mayMakeClosures } from '../values/closure-source.ts';
import { noteHeldNodes } from './held-nodes.ts';
import { PreparedNodes } from './prepared-nodes.ts';

type Test = (state: NodeState) => boolean;

const ALL: Test = () => true;

/** Whether a value may be or hold a component, or a node for a pool. */
function mayBeNew(value: object): boolean {
  return isData(value) && !(isNode(value) && stateOf(value as Node).birth !== 0);
}

/** Whether a new instance holds a node that is not its child. */
const preparesNodes = derived(({ info: { spare } }: Plan): boolean =>
  instancesIn(spare, new WeakSet(), isNode).some(
    ({ value }) => value !== spare && !stateOf(value as Node).parent,
  ),
);

/** Notes what each node comes with: as it first enters a tree, and again when its start-up code has run. */
export class StartingNodes {
  readonly prepared: PreparedNodes = new PreparedNodes();
  readonly #core: TreeCore;
  #starting: NodeState[] = [];
  /** Those whose start-up code may hand closures to their branches. */
  #wirers: NodeState[] = [];
  /** Those whose start-up code may have put nodes into their fields. */
  #holders: NodeState[] = [];
  /** The serial number when the first of those entered, or -1 if a constructor has given one of them nodes. */
  #firstSerial = 0;
  #catalogue!: ProjectCatalogue;
  #classCount = 0;

  constructor(core: TreeCore) {
    this.#core = core;
  }

  noteEntry(state: NodeState): void {
    const { node } = state;
    const { project } = this.#core.tree;
    // A game may define assets all the time, and they make no difference here.
    if (this.#classCount !== project.classCount) this.#catalogue = catalogueOf(project);
    this.#classCount = project.classCount;
    const catalogue = this.#catalogue;
    const plan = catalogue.planOrNone(state.type);
    noteComponents(node, state.serial, catalogue, 'met');
    const hasStartUp = hasStartUpCode(state);
    if (hasStartUp && mayMakeClosures(state.type)) this.#wirers.push(state);
    if (hasStartUp || (plan && preparesNodes(plan))) this.#holders.push(state);
    if (!plan) return;
    plan.info.noteNew(node);
    const hasNodes = plan.orphanSlots.length > 0;
    if (!(hasNodes || hasStartUp || (catalogue.hasWiredClasses && plan.makesComponents))) return;
    if (this.#starting.push(state) === 1) this.#firstSerial = serials.next;
    if (hasNodes) this.#firstSerial = -1;
  }

  /** For a call that a node's start-up code has deferred. */
  noteDeferred(starter: NodeState): void {
    if (this.#holders.at(-1) === starter) return;
    this.#holders.push(starter);
    if (this.#starting.push(starter) === 1) this.#firstSerial = serials.next;
  }

  /** For those that have run their start-up code. In a restore, a node that they have been given for later may take over a row. */
  finish(hasStarted: Test = ALL, takesOver?: Test): void {
    if (this.#wirers.length > 0) this.#noteWiring(hasStarted);
    if (this.#holders.length + this.#core.crowd.size > 0) this.#noteHeld(hasStarted);
    if (takesOver) this.prepared.offer(hasStarted, takesOver);
    const starting = this.#starting;
    if (starting.length === 0) return;
    this.#starting = starting.filter((state) => !hasStarted(state));
    const catalogue = this.#catalogue;
    const mayHavePools = this.#firstSerial < serials.next;
    const pooled: NodeState[] = [];
    for (const state of starting) {
      if (state.flags & FREED || !hasStarted(state)) continue;
      const plan = catalogue.planOrNone(state.type);
      if (!someHeld(state.node, plan, mayBeNew) && !componentsOf(state.node)) continue;
      if (catalogue.hasWiredClasses || plan?.makesComponents)
        noteComponents(state.node, state.serial, catalogue, 'started');
      if (mayHavePools)
        for (const each of noteStartingPool(state.node, state, plan)) {
          pooled.push(each);
          noteReach(each, state);
        }
    }
    this.#core.hasLooseNodes ||= pooled.length > 0;
    if (takesOver) pooled.forEach(takesOver);
  }

  /** For start-up code that is still running. */
  noteClosuresSoFar(): void {
    noteWiringBy(this.#wirers, this.#catalogue);
  }

  #noteHeld(hasStarted: Test): void {
    const ledgers = Ledger.allOf(this.#core);
    const { crowd } = this.#core;
    for (const state of crowd) for (const part of transformPartsOf(state)) notePartOwner(part, state);
    for (const state of this.#holders.splice(0)) {
      if (!hasStarted(state)) this.#holders.push(state);
      else if (!(state.flags & RETIRED)) {
        const plan = ledgers.some(({ group }) => state.groups.has(group))
          ? this.#catalogue.planOrNone(state.type)
          : undefined;
        if (!(state.flags & FREED)) noteHeldNodes(state, plan, this.prepared);
        noteTrace(state, ledgers);
      }
    }
    if (this.#holders.length === 0) crowd.clear();
  }

  #noteWiring(hasStarted: Test): void {
    const wirers = this.#wirers;
    this.#wirers = wirers.filter((state) => !hasStarted(state));
    noteWiringBy(wirers.filter(hasStarted), this.#catalogue);
  }
}

/** Notes the closures that the start-up code of each of these nodes has given its branch. */
export function noteWiringBy(makers: readonly NodeState[], catalogue: ProjectCatalogue): void {
  const holdersBy = new Map<NodeState, NodeState[]>();
  // Branches lie within one another, and few nodes hold closures, so each node gets one quick look.
  const unsearched = new Set(makers.filter(({ flags }) => !(flags & FREED)));
  for (const top of unsearched) {
    for (const state of branchOf(top)) {
      unsearched.delete(state);
      const plan = catalogue.planOrNone(state.type);
      if (!plan || !mayHoldClosures(state.node, plan)) continue;
      // Where a node and its ancestor have the same code, the closure counts as the nearer one's.
      if (holdersBy.size === 0) for (const maker of makers.toReversed()) holdersBy.set(maker, []);
      for (let maker = state; ; maker = maker.parent!) {
        holdersBy.get(maker)?.push(state);
        if (maker === top) break;
      }
    }
  }
  for (const [maker, holders] of holdersBy)
    for (const { node, type } of holders) noteWiring(node, catalogue.planOf(type)!, maker.node);
}
