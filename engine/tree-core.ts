import type { FieldNotes } from './boot-fields.ts';
import type { SceneChange } from '../base/tree-terms.ts';
import { type CallFilter, CallQueue, strayCalls, strayDeletions } from './call-queue.ts';
import type { Failures } from '../base/failures.ts';
import type { GroupSet } from './group-set.ts';
import { HookedNodes } from './hooked-nodes.ts';
import { HAS_PHYSICS, HAS_PROCESS, type NodeState, PROCESS_OFF } from './node-state.ts';
import type { SceneKeeper, TreeObserver } from './observer.ts';
import { Roster } from './roster.ts';
import type { SceneTree } from './scene-tree.ts';
import type { SleepWatcher } from './sleepers.ts';
import { TweenList } from './tween-list.ts';
import { wiring } from './wiring.ts';

export function wantsProcess(state: NodeState): boolean {
  return (state.flags & (HAS_PROCESS | PROCESS_OFF)) === HAS_PROCESS;
}

export function isInProcessPass(state: NodeState): boolean {
  return wantsProcess(state) || Boolean(state.extras?.tick);
}

export type { SceneChange };

/** The workings of a `SceneTree`, and the seams that layers above the engine use. */
export class TreeCore {
  readonly tree: SceneTree;
  readonly root: NodeState;
  calls: CallQueue = new CallQueue(strayCalls);
  readonly deletions: CallQueue = new CallQueue(strayDeletions);
  readonly processing: Roster = new Roster(
    (state) => state.tree === this && isInProcessPass(state),
    (state) => state.extras?.processPriority ?? 0,
  );
  readonly physics: Roster = new Roster((state) => state.tree === this && (state.flags & HAS_PHYSICS) !== 0);
  readonly tweens: TweenList = new TweenList();
  readonly hooked: HookedNodes = new HookedNodes();
  readonly #groups = new Map<string, Roster>();

  currentScene: NodeState | null = null;
  nextScene: SceneChange | null = null;
  /** Seconds that no physics step has covered yet. */
  physicsLag = 0;
  /** Rises when siblings are reordered or a priority changes. */
  orderVersion = 0;
  /** Rises when a node enters, exits, moves, changes its groups or is queued for deletion. */
  shapeVersion = 0;
  /** Rises when entering, exiting, a flush or a hook runs code that may change a node's state. */
  gameCalls = 0;
  /** How many branches are entering or exiting right now. */
  walks = 0;
  /** How many deferred calls are running within one another. */
  deferredCalls = 0;
  /** The tops of the branches that are exiting right now. */
  readonly exiting: NodeState[] = [];
  isInStep = false;
  /** From the old scene's exit until the handlers of `sceneChanged` have run. */
  isSwapping = false;
  /** Whether a load has replaced the world since the step began. The rest of that step was the old world's. */
  hasLoaded = false;
  /** Whether a step is visiting its nodes, for physics or to process them. */
  isInPass = false;
  inProcessPass = false;
  /** For each timer that was started or stopped in this process pass, whether it ran when the pass began. */
  readonly timersAtPassStart: Map<NodeState, boolean> = new Map();
  /** The handlers of `sceneChanging` that have yet to hear of the pending change. */
  announcements: (() => void)[] = [];
  /** The nodes and connections with a lower serial number were made by the game's boot code. */
  bootEnd = 0;
  /** Until the first step. */
  isBooting = true;
  /** From a load before the first step until that step: the fields of each node as the game first got hold of it. */
  setUpNotes: WeakMap<NodeState, FieldNotes> | null = null;

  /** The living nodes whose start-up code has reached others. */
  readonly reachers: Set<NodeState> = new Set();
  /** The nodes whose transforms the running start-up code has used, and that it has not listed as reached. */
  readonly crowd: Set<NodeState> = new Set();

  observer: TreeObserver | null = null;
  /** Whether the game may hold nodes of this tree outside it. */
  hasLooseNodes = false;
  sceneKeeper: SceneKeeper | null = null;
  sleepers: SleepWatcher | null = null;
  /** Each is called once, at the start of the next step. */
  readonly beforeNextStep: (() => void)[] = [];
  /** Whether any step has let time pass. Until then, play time is real time. */
  isStepped = false;
  /** Until then, these are told before the tree is paused or goes on. */
  readonly beforePause: (() => void)[] = [];

  #passes = 0;
  readonly #exitedDuringPass = new Set<NodeState>();

  constructor(tree: SceneTree, root: NodeState) {
    this.tree = tree;
    this.root = root;
  }

  /** Call it once the node is inside the tree. */
  enrol(state: NodeState): void {
    this.shapeVersion++;
    wiring.entries++;
    this.hooked.noteEntry(state);
    for (const name of state.groups.names) this.#join(state, name);
    if (isInProcessPass(state)) this.processing.join(state);
    if (state.flags & HAS_PHYSICS) this.physics.join(state);
    state.extras?.ongoing?.tweens.forEach((tween) => this.tweens.add(tween));
  }

  /** Call it once the node is outside the tree. */
  withdraw(state: NodeState): void {
    this.shapeVersion++;
    this.sleepers?.noteExit(state);
    this.hooked.noteExit(state);
    for (const name of state.groups.names) this.#leave(name);
    if (isInProcessPass(state)) this.processing.noteDeparture();
    if (state.flags & HAS_PHYSICS) this.physics.noteDeparture();
    state.extras?.ongoing?.tweens.forEach((tween) => this.tweens.remove(tween));
    if (this.#passes > 0) this.#exitedDuringPass.add(state);
    if (this.currentScene === state) this.currentScene = null;
  }

  regroup(state: NodeState, before: GroupSet): void {
    this.shapeVersion++;
    this.sleepers?.wake(state);
    for (const name of before.names) if (!state.groups.has(name)) this.#leave(name);
    for (const name of state.groups.names) if (!before.has(name)) this.#join(state, name);
  }

  noteReorder(): void {
    this.orderVersion++;
    this.shapeVersion++;
  }

  membersOf(group: string): readonly NodeState[] {
    return this.#groups.get(group)?.list(this.orderVersion) ?? [];
  }

  /** Visits the nodes that are in `members` now, but none that has exited since the outermost pass began. */
  pass(members: readonly NodeState[], visit: (state: NodeState) => void, failures: Failures): void {
    const exited = this.#exitedDuringPass;
    this.#passes++;
    for (let i = 0, count = members.length; i < count; i++) {
      const state = members[i]!;
      if (exited.size > 0 && exited.has(state)) continue;
      try {
        visit(state);
      } catch (error) {
        failures.errors.push(error);
      }
    }
    if (--this.#passes === 0 && exited.size > 0) exited.clear();
  }

  /** Call it when a part of the work is over, so that what had to wait for that can go on. */
  settle(failures: Failures): void {
    if (this.walks === 0 && this.deferredCalls === 0) this.observer?.settle(failures);
  }

  /** Call it before game code runs. `starter` is the node whose `_ready` it is, or that deferred it in its start-up. */
  noteGameCall(starter: NodeState | null): void {
    this.gameCalls++;
    this.observer?.noteGameCall(starter);
  }

  /** Whether deferred calls or frees are pending. */
  get isMidMoment(): boolean {
    return !this.calls.isEmpty || !this.deletions.isEmpty;
  }

  /** Runs the pending deferred calls and frees: all, or those that `isDue` picks by their target and starter. */
  finishMoment(failures: Failures, isDue?: CallFilter): void {
    if (!isDue) while (this.announcements.length > 0) failures.attempt(this.announcements.shift()!);
    while (this.calls.flush(failures, this, isDue) + this.deletions.flush(failures, this, isDue) > 0);
  }

  flush(failures: Failures): void {
    this.calls.flush(failures, this);
  }

  #join(state: NodeState, name: string): void {
    let roster = this.#groups.get(name);
    if (!roster) {
      roster = new Roster((member) => member.tree === this && member.groups.has(name));
      this.#groups.set(name, roster);
    }
    roster.join(state);
  }

  #leave(name: string): void {
    const roster = this.#groups.get(name)!;
    roster.noteDeparture();
    if (roster.isEmpty) this.#groups.delete(name);
  }
}
