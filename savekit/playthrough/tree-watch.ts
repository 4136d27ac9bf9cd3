import type { Failures } from '../../base/failures.ts';
import {
  branchOf,
  DISPLACED,
  extrasOf,
  FREED,
  type NodeState,
  REACHED,
  RETIRED,
} from '../../engine/node-state.ts';
import { birthUnder } from '../../engine/names.ts';
import type { Node } from '../../engine/node.ts';
import type { TreeObserver } from '../../engine/observer.ts';
import { isUnborn, renewOrigins } from '../../engine/origin.ts';
import { isMenu } from '../../engine/scene-swap.ts';
import { noteReach, startUp } from '../../engine/start-up.ts';
import type { TreeCore } from '../../engine/tree-core.ts';
import type { Tween } from '../../engine/tween.ts';
import { wiring } from '../../engine/wiring.ts';
import { Ledger } from '../model/ledger.ts';
import { checkNewcomer, checkTimer, checkTween } from '../model/ongoing/left-out.ts';
import { leavePool } from '../model/pools.ts';
import { eachSignal } from '../model/signals.ts';
import { handOnReached, noteReturned } from '../model/traces.ts';
import { Activities, type Activity } from './activity.ts';
import { AsyncStartUp } from './async-start-up.ts';
import type { Context } from './context.ts';
import type { PreparedNodes } from './prepared-nodes.ts';
import { StartingNodes } from './starting-nodes.ts';
import { journalOf, noteBooted, welcome } from './welcome.ts';

/** Follows a tree for all its managers, and passes on what happens to the restores that are running. */
export class TreeWatch implements TreeObserver {
  readonly activities: Activities;
  /** That of the manager which owns the levels. */
  world: Context | null = null;
  readonly #core: TreeCore;
  readonly #starting: StartingNodes;
  readonly #async = new AsyncStartUp();

  private constructor(core: TreeCore) {
    this.activities = new Activities(core);
    this.#core = core;
    this.#starting = new StartingNodes(core);
    for (const state of branchOf(core.root)) this.noteEntry(state);
    this.#starting.finish();
    // Boot code has made these, and nothing could warn it.
    for (const tween of core.tweens.all()) tween.isFromStartUp = true;
  }

  static of(core: TreeCore): TreeWatch {
    return (core.observer ??= new TreeWatch(core)) as TreeWatch;
  }

  get prepared(): PreparedNodes {
    return this.#starting.prepared;
  }

  admit(
    child: NodeState,
    parent: NodeState,
    isFirstEntry: boolean,
    enter: (state: NodeState) => void,
    failures: Failures,
  ): void {
    const { restoration, owed } = this.#settling ?? {};
    if (isFirstEntry && child.origin && !(child.flags & DISPLACED)) leavePool(child, parent);
    owed?.noteArrival(child);
    if (!restoration) noteReturned(child);
    if (isFirstEntry && !this.#core.isInStep && startUp.depth === 0) this.#async.noteArrival(child, parent);
    if (this.world) this.#noteAdded(this.world, child, isFirstEntry);
    const state = restoration ? restoration.admit(child, parent, isFirstEntry) : child;
    if (!state) return;
    const { world } = this;
    if (world) welcome(world, state, isFirstEntry && state === child, () => enter(state), failures);
    else enter(state);
    if (world && state.extras?.keeper) this.prepared.noteAdded(state, (top) => journalOf(top, world.ledger));
    this.noteResumed();
  }

  isUnannounced(state: NodeState): boolean {
    return !!this.world?.ledger.waiting.has(state) && !this.protects(state);
  }

  noteEntry(state: NodeState): void {
    if (isUnborn(state))
      renewOrigins(state, ({ parent, name, template }) => birthUnder(parent!.birth, name, template));
    this.#starting.noteEntry(state);
    if (startUp.restoring) this.#settling?.restoration!.noteEntry(state);
    if (state.extras?.ongoing || state.extras?.isTimer) checkNewcomer(state, Ledger.allOf(this.#core));
  }

  noteAwait(state: NodeState, result: Promise<unknown>): void {
    const { restoration, ledger } = this.#settling ?? {};
    if (restoration && restoration.bound.rowOf(state) >= 0) this.#async.watch(state, result, ledger!);
  }

  noteTween(tween: Tween): void {
    for (const ledger of Ledger.allOf(this.#core)) checkTween(tween, ledger);
  }

  noteTimer(state: NodeState): void {
    for (const ledger of Ledger.allOf(this.#core)) checkTimer(state, ledger);
  }

  noteGameCall(starter: NodeState | null): void {
    if (starter && this.#core.walks === 0) this.#starting.noteDeferred(starter);
    for (const { owed, phase } of this.activities.stack) if (phase === 'change') owed?.noteGameCall(starter);
  }

  noteFreed(states: readonly NodeState[], parent: NodeState | null): void {
    const own = this.world?.ledger;
    const ledgers =
      wiring.startUpConnections === 0 || isMenu(states[0], this.#core) ? [] : Ledger.allOf(this.#core);
    const top = states[0];
    if (own && top?.extras?.reached && !top.groups.has(own.group) && !(top.flags & RETIRED))
      handOnReached(top, own);
    for (const state of states) {
      this.#async.noteFreed(state);
      this.prepared.noteFreed(state);
      if (own && !own.savedTypes.has(state.type) && state.groups.has(own.group))
        own.savedTypes.add(state.type);
      if (own && (state.flags & (REACHED | RETIRED)) === REACHED && !state.groups.has(own.group))
        extrasOf(state).wasBelow = savedAround(state.parent ?? parent, parent, own.group);
      if (state.flags & DISPLACED && this.world?.ledger.chunks.size) this.world.ledger.dropChunk(state);
      if (isMadeByConstructor(state)) noteReach(state, state.origin!.maker!.node);
      if (wiring.startUpConnections === 0) continue;
      const ledger = ledgers.find(({ group }) => state.groups.has(group) || states[0]!.groups.has(group));
      if (ledger && !(state.flags & RETIRED)) extrasOf(state).wiredUntil = ledger.untilLoad;
      // Start-up code can connect to a node that it has not looked up, such as one in a saved field.
      eachSignal(state.node, (signal) => {
        for (const { maker } of signal.allConnections())
          if (maker && !(maker.flags & FREED)) noteReach(state, maker);
      });
    }
  }

  protects(state: NodeState): boolean {
    return this.activities.stack.some(({ restoration }) => restoration?.protects(state));
  }

  findAbsent(parent: NodeState, name: string): NodeState | undefined {
    const found = this.#settling?.restoration!.findAbsent(parent, name);
    this.noteResumed();
    return found;
  }

  firstParentOf(state: NodeState): NodeState | null {
    return this.#settling?.restoration!.spares.firstParentOf(state) ?? null;
  }

  putInPlace(state: NodeState): void {
    this.#settling?.restoration!.putInPlace(state);
    this.noteResumed();
  }

  postpones(state: NodeState, enteredAt: number): boolean {
    return !!this.#settling?.restoration!.readyOrder.postpones(state, enteredAt);
  }

  noteUnready(state: NodeState): void {
    for (const { restoration } of this.activities.stack) restoration?.readyOrder.noteLookUp(state);
    this.noteResumed();
  }

  noteResumed(): void {
    for (const { owed } of this.activities.stack) owed?.undoIfOver();
  }

  bringIn(parent: NodeState): void {
    this.#settling?.restoration!.bringInAround(parent);
    this.noteResumed();
  }

  finishStartUp(hasStarted: (state: NodeState) => boolean, takesOver: (state: NodeState) => boolean): void {
    this.#starting.finish(hasStarted, takesOver);
  }

  noteSuccessor(old: NodeState, next: NodeState): void {
    this.prepared.noteSuccessor(old, next);
  }

  noteCapture(): void {
    if (this.#core.walks === 0 && !this.#settling) this.#starting.finish();
    else this.#starting.noteClosuresSoFar();
    if (this.world && !this.#settling) this.prepared.nameAdded(this.world.ledger.group);
  }

  settle(failures: Failures): void {
    // A restore asks by itself.
    if (!this.#settling) this.#starting.finish();
    this.activities.drain(failures);
  }

  /** The game may keep a node that it has made earlier, and add it again after a load. */
  #noteAdded(world: Context, child: NodeState, isFirstEntry: boolean): void {
    const { bootEnd, currentScene } = this.#core;
    // No search has found it, so the game holds it in a closure or the like.
    const isUnknown = isFirstEntry && !child.origin && !child.attachment && !child.extras?.keeper;
    const { booted, group, isBooting } = world.ledger;
    const wasKeptByBoot = isUnknown && !isBooting && child.serial < bootEnd && child.groups.has(group);
    if (isFirstEntry && child.origin?.arrival === 'booted') noteBooted(world, child);
    // Like a node of any pool, it keeps its values.
    else if (wasKeptByBoot) booted.set(child, () => {});
    else if (isUnknown && currentScene) this.prepared.noteHidden(currentScene, child);
  }

  get #settling(): Activity | undefined {
    const { stack } = this.activities;
    for (let i = stack.length - 1; i >= 0; i--) if (stack[i]!.restoration?.isSettling) return stack[i];
    return undefined;
  }
}

/** The nearest saved node from this one up. `above` is where a branch that is being freed had its place. */
function savedAround(state: NodeState | null, above: NodeState | null, group: string): NodeState | null {
  while (state && !state.groups.has(group))
    state = state.flags & FREED ? (state.extras?.wasBelow ?? state.parent ?? above) : state.parent;
  return state;
}

/** Whether the constructor of a living node made it, and so may have kept or wired it. */
function isMadeByConstructor({ origin, template }: NodeState): boolean {
  const maker = origin?.arrival === 'built' && !template?.parent ? origin.maker?.node : null;
  return !!(maker?.tree?.tree.project.classOf(maker.type)?.spare as Node | undefined)?.getChildCount();
}
