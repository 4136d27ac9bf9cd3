import { Failures } from '../base/failures.ts';
import { extrasOf, isWithin, type NodeState, SETTLED } from './node-state.ts';
import { Node, stateOf } from './node.ts';
import { misuse } from './paths.ts';
import type { Project } from './project.ts';
import type { Random } from './random.ts';
import { swapScene } from './scene-swap.ts';
import { canProcess, resolveProcessMode } from './settings.ts';
import { Signal } from './signal.ts';
import { noteGroupListing, noteLookUp } from './start-up.ts';
import { TreeRandom } from './start-up-rolls.ts';
import { TreeCore, wantsProcess } from './tree-core.ts';
import type { TweenProcessMode } from './tween.ts';
import { wiring } from './wiring.ts';

export interface SceneTreeOptions {
  /** Seeds `random`. The default is 0. */
  seed?: number;
  /** The default is 60. */
  physicsStepsPerSecond?: number;
}

// Sixty steps of 1/60 must give sixty physics steps, whatever the rounding.
const PHYSICS_SLACK = 1e-9;

export function coreOf(tree: SceneTree): TreeCore {
  return stateOf(tree.root).tree!;
}

/** A world of nodes and its frame loop. It reads no clock: the game calls `step`. */
export class SceneTree {
  readonly project: Project;
  readonly root: Node = new Node();
  readonly random: Random;
  readonly physicsDelta: number;
  /** Seconds of game time. It stands still while the tree is paused. */
  time = 0;
  readonly nodeAdded: Signal<[node: Node]> = new Signal();
  readonly nodeRemoved: Signal<[node: Node]> = new Signal();
  /** Just before `changeScene` or `reloadCurrentScene` takes effect, with the path that comes next. */
  readonly sceneChanging: Signal<[path: string]> = new Signal();
  /** Once the new scene is ready. */
  readonly sceneChanged: Signal<[scene: Node]> = new Signal();
  /** At the very end of every step. */
  readonly stepped: Signal<[delta: number]> = new Signal();
  readonly #core: TreeCore;
  #paused = false;

  constructor(project: Project, { seed = 0, physicsStepsPerSecond = 60 }: SceneTreeOptions = {}) {
    if (!(physicsStepsPerSecond > 0 && Number.isFinite(physicsStepsPerSecond))) {
      throw new RangeError(`physicsStepsPerSecond must be more than 0, not ${physicsStepsPerSecond}.`);
    }
    this.project = project;
    this.random = new TreeRandom(seed);
    this.physicsDelta = 1 / physicsStepsPerSecond;
    const root = stateOf(this.root);
    this.#core = root.tree = new TreeCore(this, root);
    root.name = 'root';
    root.flags = SETTLED;
    root.birth = 1;
    extrasOf(root).processMode = 'pausable';
    resolveProcessMode(root);
  }

  get paused(): boolean {
    return this.#paused;
  }

  set paused(paused: boolean) {
    if (!this.#core.isStepped) for (const listener of this.#core.beforePause) listener();
    this.#paused = paused;
  }

  /** The root of the current level: a child of `root`. */
  get currentScene(): Node | null {
    return noteLookUp(this.#core.currentScene)?.node ?? null;
  }

  set currentScene(scene: Node | null) {
    const state = scene && stateOf(scene);
    if (state && state.parent !== this.#core.root)
      throw misuse(state, 'the current scene must be a child of the root.');
    this.#core.currentScene = state;
  }

  /**
   * Runs the fixed physics steps that are due, then one process step. If game code throws, the step
   * runs to its end and then throws.
   */
  step(delta: number): void {
    if (!(delta >= 0 && Number.isFinite(delta))) throw new RangeError(`step needs seconds, not ${delta}.`);
    const core = this.#core;
    if (core.isInStep) throw new Error('step cannot be called during a step.');
    if (core.walks > 0) throw new Error('step cannot be called while nodes enter or exit the tree.');
    const failures = new Failures();
    while (core.beforeNextStep.length > 0) failures.attempt(core.beforeNextStep.shift()!);
    core.isInStep = true;
    core.isBooting = false;
    core.isStepped ||= delta > 0;
    wiring.steps++;
    wiring.entries++;
    // It comes from a save that was made at the end of a step, just before the change.
    if (core.nextScene?.isAnnounced) this.#changeScene(failures);
    core.hasLoaded = false;
    if (!this.paused) this.time += delta;
    core.physicsLag += delta;
    while (!core.hasLoaded && core.physicsLag >= this.physicsDelta - PHYSICS_SLACK) {
      core.physicsLag -= this.physicsDelta;
      core.isInPass = true;
      core.pass(core.physics.list(core.orderVersion), this.#physicsProcess, failures);
      this.#endPass('physics', this.physicsDelta, failures);
    }
    core.flush(failures);
    this.#processPass(delta, failures);
    this.#endPass('idle', delta, failures);
    this.#changeScene(failures);
    core.isInStep = false;
    failures.attempt(() => this.stepped.emit(delta));
    failures.rethrow();
  }

  /** The members that are inside the tree, in tree order. */
  getNodesInGroup<T extends Node = Node>(group: string): T[] {
    return this.#membersOf(group).map((state) => state.node as T);
  }

  /** Calls `action` at once on each member, skipping those that exit the tree meanwhile. */
  callGroup<T extends Node = Node>(
    group: string,
    action: (node: T) => unknown,
    { reverse = false }: { reverse?: boolean } = {},
  ): void {
    const members = this.#membersOf(group);
    const failures = new Failures();
    this.#core.pass(reverse ? members.toReversed() : members, (state) => action(state.node as T), failures);
    failures.rethrow();
  }

  /** Replaces the current scene at the end of the running or next step. The last call wins. */
  changeScene(path: string): void {
    this.#core.nextScene = { path: this.project.sceneAt(path).path, isReload: false, isAnnounced: false };
  }

  /** Like `changeScene`, to a fresh instance of the current scene. */
  reloadCurrentScene(): void {
    const path = this.currentScene?.sceneFilePath;
    if (!path) throw new Error('There is no current scene to reload. Call changeScene first.');
    this.#core.nextScene = { path, isReload: true, isAnnounced: false };
  }

  #membersOf(group: string): readonly NodeState[] {
    const members = this.#core.membersOf(group);
    noteGroupListing(group, members);
    return members;
  }

  #changeScene(failures: Failures): void {
    const core = this.#core;
    const change = core.nextScene;
    core.nextScene = null;
    if (change) failures.attempt(() => swapScene(core, change, failures));
    core.isSwapping = false;
    core.settle(failures);
  }

  readonly #physicsProcess = (state: NodeState): void => {
    if (canProcess(state) && !this.#isOfLoad(state)) state.node._physicsProcess?.(this.physicsDelta);
  };

  /** Whether a load in this step has brought the node to the end of a step. A camera beside the level goes on. */
  #isOfLoad(state: NodeState): boolean {
    const { hasLoaded, currentScene } = this.#core;
    return hasLoaded && (state.attachment !== null || (!!currentScene && isWithin(state, currentScene)));
  }

  #processPass(delta: number, failures: Failures): void {
    const core = this.#core;
    core.isInPass = core.inProcessPass = true;
    core.pass(
      core.processing.list(core.orderVersion),
      (state) => this.#isOfLoad(state) || processNode(state, delta),
      failures,
    );
    core.inProcessPass = false;
    if (core.timersAtPassStart.size > 0) core.timersAtPassStart.clear();
  }

  #endPass(mode: TweenProcessMode, delta: number, failures: Failures): void {
    const core = this.#core;
    core.isInPass = false;
    core.flush(failures);
    if (core.tweens.size > 0) {
      core.isInPass = true;
      core.tweens.run(core, mode, delta, failures);
      core.isInPass = false;
      core.flush(failures);
    }
    core.deletions.flush(failures, core);
    core.flush(failures);
    core.settle(failures);
  }
}

function processNode(state: NodeState, delta: number): void {
  if (!canProcess(state)) return;
  state.extras?.tick?.(delta);
  if (state.tree && wantsProcess(state)) state.node._process?.(delta);
}
