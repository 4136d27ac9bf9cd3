import type { SaveHooks } from '../base/hooks.ts';
import { ENGINE_FIELDS } from '../base/protocol.ts';
import { defer } from './call-queue.ts';
import { noteRedirect } from './callable-index.ts';
import { invoke, isListener, type Listener } from './callable.ts';
import { Failures } from '../base/failures.ts';
import * as hierarchy from './hierarchy.ts';
import { watchHooks } from './hooked-nodes.ts';
import {
  access,
  childrenOf,
  extrasOf,
  FREED,
  newState,
  type NodeState,
  OWED_READY,
  PROCESS_OFF,
  type ProcessMode,
  QUEUED,
} from './node-state.ts';
import { noteChange } from './ongoing.ts';
import { followPath, misuse, pathOf, relativePath } from './paths.ts';
import type { SceneTree } from './scene-tree.ts';
import { canProcess, setGroups, setProcessing, setProcessMode, setProcessPriority } from './settings.ts';
import { lateSignal, type Signal } from './signal.ts';
import { noteListing, noteLookUp, startUp } from './start-up.ts';
import { begin, DelayedCall, Tween } from './tween.ts';
import { needSeconds } from './tweeners.ts';
import { wiring } from './wiring.ts';

export type NodeClass<T extends Node = Node> = new (...args: never[]) => T;

/** The key of the method by which a spatial node stays in place under a new parent. */
export const KEEP_PLACE: unique symbol = Symbol('keepPlace');

export const NODE_FIELDS: readonly string[] = ['processMode', 'processPriority', 'isProcessing'];

let readState: (node: Node) => NodeState;
let writeState: (node: Node, state: NodeState) => void;

export function stateOf(node: Node): NodeState {
  return readState(node);
}

/** Unlike `getParent`, this does not count as a look-up by start-up code. */
export function parentOf(node: Node): Node | null {
  return readState(node).parent?.node ?? null;
}

/** From now on the engine takes `node`, which has been freed, to mean another. */
export function redirectNode(node: Node, to: NodeState): void {
  writeState(node, to);
  noteRedirect(node);
}

/* oxlint-disable typescript/no-unsafe-declaration-merging -- All the hooks are optional. */
export interface Node extends SaveHooks {}

/** A member of a scene tree, with Godot 4's behaviour. A misuse throws and names the node. */
export class Node {
  #state: NodeState;

  static {
    // The node that it has come to stand for may have been replaced in turn.
    readState = access.stateOf = (node) => {
      let state = node.#state;
      if (state.node === node) return state;
      while (state.node.#state !== state) state = state.node.#state;
      return (node.#state = state);
    };
    writeState = (node, state) => void (node.#state = state);
    watchHooks(this.prototype);
  }

  /** @internal */
  get [ENGINE_FIELDS](): readonly string[] {
    return NODE_FIELDS;
  }

  constructor() {
    this.#state = newState(this, new.target);
  }

  /** Runs on entering the tree, before the children enter. */
  _enterTree?(): void;
  /** Runs once, when the node and its children are inside the tree. */
  _ready?(): void;
  /** Runs in every step, with that step's seconds. */
  _process?(delta: number): void;
  /** Runs in every fixed physics step. */
  _physicsProcess?(delta: number): void;
  /** Runs on exiting the tree, after the children have exited. */
  _exitTree?(): void;

  get treeEntered(): Signal {
    return (extrasOf(this.#state).treeEntered ??= signalFor(this.#state));
  }

  get ready(): Signal {
    return (extrasOf(this.#state).ready ??= signalFor(this.#state));
  }

  get treeExiting(): Signal {
    return (extrasOf(this.#state).treeExiting ??= signalFor(this.#state));
  }

  get treeExited(): Signal {
    return (extrasOf(this.#state).treeExited ??= signalFor(this.#state));
  }

  get childEnteredTree(): Signal<[child: Node]> {
    return (extrasOf(this.#state).childEnteredTree ??= signalFor(this.#state));
  }

  get childExitingTree(): Signal<[child: Node]> {
    return (extrasOf(this.#state).childExitingTree ??= signalFor(this.#state));
  }

  /** Unique among siblings: a name that is taken gets a number. Each of `. : @ / " %` becomes `_`. */
  get name(): string {
    return this.#state.name;
  }

  set name(name: string) {
    hierarchy.rename(this.#state, name);
  }

  /** The scene that this node is the root of an instance of, or `''`. */
  get sceneFilePath(): string {
    return this.#state.template?.instanceOf?.path ?? '';
  }

  /** Lower values process first. */
  get processPriority(): number {
    return this.#state.extras?.processPriority ?? 0;
  }

  set processPriority(priority: number) {
    setProcessPriority(this.#state, priority);
  }

  /** Whether the node processes while the tree is paused, while it is not, always or never. */
  get processMode(): ProcessMode {
    return this.#state.extras?.processMode ?? 'inherit';
  }

  set processMode(mode: ProcessMode) {
    setProcessMode(this.#state, mode);
  }

  addChild<T extends Node>(child: T): T {
    hierarchy.addChild(this.#state, this.#given(child));
    return child;
  }

  removeChild(child: Node): void {
    if (this.#state.tree) this.#state.tree.hasLooseNodes = true;
    hierarchy.removeChild(this.#state, this.#given(child));
  }

  /** A negative index counts from the end. */
  moveChild(child: Node, index: number): void {
    hierarchy.moveChild(this.#state, this.#given(child), index);
  }

  /** Moves the node to another parent. It exits and enters the tree, but gets no second `_ready`. */
  reparent(parent: Node, keepGlobalTransform = true): void {
    const state = this.#state;
    const from = state.parent ?? hierarchy.inPlace(state).parent;
    const to = this.#given(parent);
    if (!from) throw misuse(state, 'only a node that has a parent can be reparented. Use addChild.');
    if (from === to) return;
    hierarchy.assertCanAdopt(to, state);
    const putBack = keepGlobalTransform ? this[KEEP_PLACE]?.(parent) : undefined;
    const failures = new Failures();
    failures.attempt(() => hierarchy.removeChild(from, state));
    if (!state.parent) {
      putBack?.();
      failures.attempt(() => hierarchy.addChild(to, state));
    }
    failures.rethrow();
  }

  /** @internal */
  protected [KEEP_PLACE]?(parent: Node): (() => void) | undefined;

  getParent<T extends Node = Node>(): T | null {
    return (noteLookUp(this.#state.parent)?.node ?? null) as T | null;
  }

  /** A new array. */
  getChildren<T extends Node = Node>(): T[] {
    noteListing(this.#state);
    // In a restore a look-up can run a `_ready`, which may change the list.
    const children = childrenOf(this.#state);
    return (startUp.restoring ? [...children] : children).map((child) => noteLookUp(child).node as T);
  }

  getChildCount(): number {
    return this.#state.family?.size ?? 0;
  }

  /** Follows a path such as `Arm/Hand`, `../Door` or `/root/Player`, and throws if nothing is there. */
  getNode<T extends Node = Node>(path: string): T {
    const state = this.#state;
    const observer = state.tree?.observer;
    const findAbsent = (parent: NodeState, name: string): NodeState | undefined =>
      observer?.findAbsent(parent, name);
    const found =
      followPath(state, path, findAbsent) ??
      (observer && followPath(state, path, findAbsent, (each) => observer.firstParentOf(each)));
    if (!found) throw misuse(this.#state, `there is no node at "${path}".`);
    return noteLookUp(found).node as T;
  }

  getNodeOrNull<T extends Node = Node>(path: string): T | null {
    return (noteLookUp(followPath(this.#state, path, noteListing))?.node ?? null) as T | null;
  }

  getPath(): string {
    if (!(this.#state.tree ?? hierarchy.inPlace(this.#state).tree))
      throw misuse(this.#state, 'a node outside the tree has no path.');
    return pathOf(this.#state);
  }

  getPathTo(other: Node): string {
    return relativePath(this.#state, this.#given(other));
  }

  /** Throws outside the tree. */
  getTree(): SceneTree {
    const core = this.#state.tree ?? hierarchy.inPlace(this.#state).tree;
    if (!core) throw misuse(this.#state, 'the node is not inside a tree.');
    return core.tree;
  }

  isInsideTree(): boolean {
    return this.#state.tree !== null;
  }

  addToGroup(group: string): void {
    const state = this.#state;
    if (typeof group !== 'string' || group === '') throw misuse(state, 'a group needs a name.');
    if (state.groups.has(group)) return;
    setGroups(state, state.groups.with(group));
    if (state.owner && state.tree && !startUp.running)
      extrasOf(state).laterGroups = extrasOf(state).laterGroups.with(group);
  }

  removeFromGroup(group: string): void {
    const state = this.#state;
    if (state.groups.has(group)) setGroups(state, state.groups.without(group));
  }

  isInGroup(group: string): boolean {
    return this.#state.groups.has(group);
  }

  /** In alphabetical order. */
  getGroups(): string[] {
    return [...this.#state.groups.names];
  }

  /** Frees the node at the end of the running or next step. */
  queueFree(): void {
    hierarchy.queueFree(this.#state);
  }

  /** Removes the node from its parent, and ends it and its descendants. */
  free(): void {
    hierarchy.free(this.#state);
  }

  isQueuedForDeletion(): boolean {
    return (this.#state.flags & QUEUED) !== 0;
  }

  isFreed(): boolean {
    return (this.#state.flags & FREED) !== 0;
  }

  /** Makes `_ready` run again when the node next enters the tree. */
  requestReady(): void {
    const state = this.#state;
    state.flags |= OWED_READY;
    extrasOf(state).readyRequest = startUp.running ? 'start-up' : 'play';
    noteChange(state);
  }

  /** Switches `_process` on or off. Just before `_ready` it is switched on. */
  setProcess(on: boolean): void {
    setProcessing(this.#state, on);
  }

  isProcessing(): boolean {
    return this._process !== undefined && !(this.#state.flags & PROCESS_OFF);
  }

  /** Whether the node is inside a tree whose pause state its process mode allows. */
  canProcess(): boolean {
    return this.isInsideTree() && canProcess(this.#state);
  }

  /** Runs `action` at the next flush, unless the node is freed first. */
  callDeferred(action: Listener): void {
    if (!isListener(action)) throw misuse(this.#state, 'callDeferred needs a function.');
    defer(this.#state, typeof action === 'function' ? action : () => invoke(action, []));
  }

  /** Runs `action` after some seconds in which the node may process, unless it is freed first. */
  callLater(seconds: number, action: Listener): DelayedCall {
    needSeconds(seconds, 'A delay');
    if (!isListener(action)) throw misuse(this.#state, 'callLater needs a callable or a function.');
    const call = begin(new DelayedCall(), this.#state);
    call.tweenCallback(action).setDelay(seconds);
    return call;
  }

  /** A tween that starts by itself, runs while the node may process, and ends when the node is freed. */
  createTween(): Tween {
    return begin(new Tween(), this.#state);
  }

  #given(node: Node): NodeState {
    if (node instanceof Node) return node.#state;
    throw misuse(this.#state, `expected a node, but got ${node === null ? 'null' : typeof node}.`);
  }
}

/** Until a node enters a tree, its constructor may be what connects to it. */
function signalFor<Args extends unknown[]>(state: NodeState): Signal<Args> {
  const signal = lateSignal<Args>(state.birth === 0 ? wiring.entries : -1);
  signal.sleeper = state;
  return signal;
}
