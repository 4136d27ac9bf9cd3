import type { Failures } from '../base/failures.ts';
import type { NodeState } from './node-state.ts';
import type { SceneChange } from './tree-core.ts';
import type { Tween } from './tween.ts';

/** How a layer above the engine follows a tree, and steers it while it restores one. */
export interface TreeObserver {
  /** For a node that is added to a parent inside the tree. It calls `enter`, with that node or one in its place. */
  admit(
    child: NodeState,
    parent: NodeState,
    isFirstEntry: boolean,
    enter: (state: NodeState) => void,
    failures: Failures,
  ): void;
  /** Whether a waiting node is about to enter without `admit`, as it was added to a branch that was still entering. */
  isUnannounced(state: NodeState): boolean;
  /** A node that has not been ready yet is entering, and none of its code has run. */
  noteEntry(state: NodeState): void;
  /** Game code is about to run. `starter` is the node whose `_ready` it is, or that deferred it in its start-up. */
  noteGameCall(starter: NodeState | null): void;
  /** A node's `_enterTree` or `_ready` has returned a promise. */
  noteAwait(state: NodeState, result: Promise<unknown>): void;
  /** A tween of a node inside the tree has been given a step, or a handler for one of its signals. */
  noteTween(tween: Tween): void;
  /** A timer inside the tree has been given a handler. */
  noteTimer(state: NodeState): void;
  /** For a branch that was under `parent`. The nodes below its top still have their parents. */
  noteFreed(states: readonly NodeState[], parent: NodeState | null): void;
  /** Whether a running restore has a record of the node, which therefore cannot be freed. */
  protects(state: NodeState): boolean;
  /** Asked for a child that `getNode` does not find, before that throws. */
  findAbsent(parent: NodeState, name: string): NodeState | undefined;
  /** Asked for each step up a path that `getNode` cannot follow, before that throws. */
  firstParentOf(state: NodeState): NodeState | null;
  /** Start-up code needs a placed node where its scene has it. A running restore puts it there for now. */
  putInPlace(state: NodeState): void;
  /** Whether a running restore gives this branch, which was added late, its `_ready` later than its parent. */
  postpones(state: NodeState, enteredAt: number): boolean;
  /** Game code has looked up a node that is not ready, in a restore. */
  noteUnready(state: NodeState): void;
  /** The game code that asked for a node goes on, and what that does counts. */
  noteResumed(): void;
  /** Start-up code needs a node that is outside the tree. A running restore that has yet to let it enter does so now. */
  bringIn(parent: NodeState): void;
  /** Some nodes have run their start-up code, in a restore. `takesOver` is asked of each node that they have made for later. */
  finishStartUp(hasStarted: (state: NodeState) => boolean, takesOver: (state: NodeState) => boolean): void;
  /** A capture is about to run, perhaps within start-up code or a deferred call. */
  noteCapture(): void;
  /** For a node whose object stands for another from now on. */
  noteSuccessor(old: NodeState, next: NodeState): void;
  /** No branch is entering or exiting the tree, and no deferred call is running. */
  settle(failures: Failures): void;
}

/** Lets a layer above the engine keep a scene's state while another scene is current. */
export interface SceneKeeper {
  has(path: string): boolean;
  /** Replaces the current scene, and returns the new one. If it throws, the old one stays. */
  swap(change: SceneChange, fresh: NodeState | null, failures: Failures): NodeState | null;
}
