import { CallQueue, strayCalls, strayDeletions } from './call-queue.ts';
import type { Failures } from './failures.ts';
import type { GroupSet } from './group-set.ts';
import { HAS_PHYSICS, HAS_PROCESS, type NodeState, PROCESS_OFF } from './node-state.ts';
import { Roster } from './roster.ts';
import type { SceneTree } from './scene-tree.ts';

export function wantsProcess(state: NodeState): boolean {
  return (state.flags & (HAS_PROCESS | PROCESS_OFF)) === HAS_PROCESS;
}

export function isInProcessPass(state: NodeState): boolean {
  return wantsProcess(state) || Boolean(state.extras?.tick);
}

export interface SceneChange {
  readonly path: string;
  readonly isReload: boolean;
}

/** Lets a layer above the engine keep a scene's state while another scene is current. */
interface SceneKeeper {
  has(path: string): boolean;
  /** Takes the scene out of the tree. If it throws, the scene stays. */
  leave(scene: NodeState, failures: Failures): void;
  /** Brings a kept scene back as the current one, if there is one. */
  enter(path: string, failures: Failures): NodeState | null;
  /** Calls `enter`, which adds a branch that may hold nodes of a kept scene. */
  admit(child: NodeState, enter: () => void, failures: Failures): void;
}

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
  readonly #groups = new Map<string, Roster>();

  currentScene: NodeState | null = null;
  nextScene: SceneChange | null = null;
  /** Seconds that no physics step has covered yet. */
  physicsLag = 0;
  /** Rises when siblings are reordered or a priority changes. */
  orderVersion = 0;
  /** Rises when a node enters, exits, moves, changes its groups or is queued for deletion. */
  shapeVersion = 0;
  /** Rises when entering, exiting or a flush runs code that may change a node's state. */
  gameCalls = 0;
  /** How many branches are entering or exiting right now. */
  walks = 0;
  /** The tops of the branches that are exiting right now. */
  readonly exiting: NodeState[] = [];
  inProcessPass = false;
  /** For each timer that was started or stopped in this process pass, whether it ran when the pass began. */
  readonly timersAtPassStart: Map<NodeState, boolean> = new Map();
  /** Told of a node just before it is added to a parent inside the tree, and whether that is its first entry. */
  beforeArrival:
    | ((child: NodeState, parent: NodeState, wantedName: string, isFirst: boolean) => void)
    | null = null;
  /** Told of a node inside the tree just before it leaves its parent. */
  beforeDeparture: ((child: NodeState) => void) | null = null;
  /** Asked for a child that `getNode` does not find, before that throws. */
  findAbsent: ((parent: NodeState, name: string) => NodeState | undefined) | null = null;

  sceneKeeper: SceneKeeper | null = null;
  /** Each is called once, at the start of the next step. */
  readonly beforeNextStep: (() => void)[] = [];

  /** Each is called once, when no branch is entering the tree and no level is leaving it. */
  readonly whenSettled: (() => void)[] = [];
  /** While a level leaves: the path of the next one, or `''` if none follows. */
  leavingFor: string | null = null;

  #passes = 0;
  readonly #exitedDuringPass = new Set<NodeState>();

  constructor(tree: SceneTree, root: NodeState) {
    this.tree = tree;
    this.root = root;
  }

  /** Call it once the node is inside the tree. */
  enrol(state: NodeState): void {
    this.shapeVersion++;
    for (const name of state.groups.names) this.#join(state, name);
    if (isInProcessPass(state)) this.processing.join(state);
    if (state.flags & HAS_PHYSICS) this.physics.join(state);
  }

  /** Call it once the node is outside the tree. */
  withdraw(state: NodeState): void {
    this.shapeVersion++;
    for (const name of state.groups.names) this.#leave(name);
    if (isInProcessPass(state)) this.processing.noteDeparture();
    if (state.flags & HAS_PHYSICS) this.physics.noteDeparture();
    if (this.#passes > 0) this.#exitedDuringPass.add(state);
    if (this.currentScene === state) this.currentScene = null;
  }

  regroup(state: NodeState, before: GroupSet): void {
    this.shapeVersion++;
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

  /** Runs `work`, which takes a level out of the tree. */
  leave(next: string, work: () => void): void {
    const outer = this.leavingFor;
    this.leavingFor ??= next;
    try {
      work();
    } finally {
      this.leavingFor = outer;
    }
  }

  settle(failures: Failures): void {
    const { whenSettled } = this;
    while (whenSettled.length > 0 && this.walks === 0 && this.leavingFor === null)
      failures.attempt(whenSettled.shift()!);
  }

  flush(failures: Failures): void {
    const count = this.calls.flush(failures);
    this.gameCalls += count;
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
