import { Group, type Object3D, type Vector3 } from 'three';
import { Failures } from '../../base/failures.ts';
import { FULL_SIZE, Node3D, ORIGIN, UPRIGHT } from '../../engine/node-3d.ts';
import { branchOf, type NodeState } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { misuse } from '../../engine/paths.ts';
import { coreOf, SceneTree } from '../../engine/scene-tree.ts';
import { detachAll } from './detach-all.ts';
import { GpuOwners, type Resource } from './gpu-owners.ts';
import { type Look, OWN_LOOK } from './look.ts';

type Type<N> = abstract new (...args: never[]) => N;

interface Entry {
  readonly state: NodeState;
  readonly look: Look | undefined;
  readonly variant: unknown;
  readonly object: Object3D;
  /** Undefined for a group that only holds the objects of descendants. */
  readonly resources: readonly Resource[] | undefined;
}

/** The transform of a `Node3D` is relative to its parent only if that is one too. */
function spatialParentOf({ parent }: NodeState): NodeState | null {
  return parent?.node instanceof Node3D ? parent : null;
}

/** Shows a tree as three.js objects. It only reads the tree, so nothing of it enters a save. */
export class ThreeView {
  readonly tree: SceneTree;
  readonly container: Object3D;
  readonly #owners: GpuOwners;
  readonly #looks = new Map<unknown, Look>();
  readonly #entries = new Map<NodeState, Entry>();
  readonly #nodes = new WeakMap<Object3D, Node3D>();
  /** What has entered or exited since the last `sync`. */
  readonly #changed = new Set<NodeState>();
  readonly #stale = new Set<NodeState>();
  #isDisposed = false;

  /** `container` is the scene, or any object in it. Its other children are left alone. */
  constructor(tree: SceneTree, container: Object3D) {
    if (!(tree instanceof SceneTree && container?.isObject3D))
      throw new TypeError('ThreeView needs a tree, and a three.js scene to show it in.');
    this.tree = tree;
    this.container = container;
    this.#owners = GpuOwners.of(tree.project);
    tree.nodeAdded.connect(this.#onAdded);
    tree.nodeRemoved.connect(this.#onRemoved);
    for (const { node } of branchOf(stateOf(tree.root))) this.#onAdded(node);
  }

  /** Gives a class and its subclasses a look. It goes before a `createObject3D` that the class has or inherits. */
  define<N extends Node3D, O extends Object3D>(type: Type<N>, look: Look<N, O> | Look<N, O>['create']): this {
    const whole = typeof look === 'function' ? { create: look } : look;
    if (typeof whole?.create !== 'function')
      throw new TypeError(`The look of ${type.name} needs a create function.`);
    if ((type as unknown) !== Node3D && !(type.prototype instanceof Node3D)) {
      throw new TypeError(`${type.name} cannot have a look, as it does not extend Node3D.`);
    }
    this.#looks.set(type.prototype, whole as Look);
    for (const { node } of branchOf(stateOf(this.tree.root))) if (node instanceof type) this.rebuild(node);
    return this;
  }

  /**
   * Brings the objects up to date: call it before rendering. If a look throws, the others are still
   * done, and then it throws.
   */
  sync(): void {
    if (this.#isDisposed) throw new Error('This view is disposed. Make a new one.');
    const failures = new Failures();
    for (const { state, look, variant } of this.#entries.values()) {
      try {
        if (look?.variant && state.tree && !Object.is(look.variant(state.node as Node3D), variant))
          this.#stale.add(state);
      } catch (error) {
        failures.errors.push(error);
      }
    }
    if (this.#changed.size + this.#stale.size > 0) this.#restructure(failures);
    for (const entry of this.#entries.values()) {
      try {
        refresh(entry);
      } catch (error) {
        failures.errors.push(error);
      }
    }
    failures.rethrow();
  }

  /** As of the last `sync`. A node without a look has an object only if a descendant has needed one. */
  objectOf(node: Node): Object3D | undefined {
    return this.#entries.get(stateOf(node))?.object;
  }

  /** The node that an object, such as a raycaster's hit, is part of. */
  nodeOf(object: Object3D | null | undefined): Node3D | undefined {
    while (object && !this.#nodes.has(object)) object = object.parent;
    const node = object ? this.#nodes.get(object) : undefined;
    return node?.isFreed() ? undefined : node;
  }

  /** Makes the node's object again at the next `sync`. */
  rebuild(node: Node3D): void {
    const state = stateOf(node);
    if (state.tree === coreOf(this.tree) || this.#entries.has(state)) this.#stale.add(state);
  }

  /** Removes and disposes all of its objects, and lets go of the tree. */
  dispose(): void {
    if (this.#isDisposed) return;
    this.#isDisposed = true;
    this.tree.nodeAdded.disconnect(this.#onAdded);
    this.tree.nodeRemoved.disconnect(this.#onRemoved);
    const entries = [...this.#entries.values()];
    for (const each of [this.#entries, this.#changed, this.#stale]) each.clear();
    detachAll(entries.map(({ object }) => object));
    for (const entry of entries) this.#release(entry);
  }

  readonly #onAdded = (node: Node): void => {
    if (node instanceof Node3D) this.#changed.add(stateOf(node));
  };

  readonly #onRemoved = (node: Node): void => {
    const state = stateOf(node);
    // A view that is not synced, as in a hidden tab, must not collect the nodes that come and go.
    if (this.#entries.has(state)) this.#changed.add(state);
    else for (const waiting of [this.#changed, this.#stale]) waiting.delete(state);
  };

  #restructure(failures: Failures): void {
    const core = coreOf(this.tree);
    const pending = new Set([...this.#changed, ...this.#stale]);
    const gone: Entry[] = [];
    for (const state of pending) {
      const entry = this.#entries.get(state);
      if (!entry || (state.tree === core && !this.#stale.has(state))) continue;
      gone.push(entry);
      this.#entries.delete(state);
      this.#nodes.delete(entry.object);
      for (const child of state.family?.list() ?? []) if (this.#entries.has(child)) pending.add(child);
    }
    this.#changed.clear();
    this.#stale.clear();

    // The set grows by the ancestors that turn out to need a group.
    const placing: Entry[] = [];
    const needed = new Set<NodeState>();
    for (const state of pending) {
      if (state.tree !== core) continue;
      const entry = this.#entries.get(state) ?? this.#create(state, needed.has(state), failures);
      if (!entry) continue;
      placing.push(entry);
      const parent = spatialParentOf(state);
      if (!parent || this.#entries.has(parent) || needed.has(parent)) continue;
      needed.add(parent);
      pending.delete(parent);
      pending.add(parent);
    }

    const moving = placing.filter((entry) => entry.object.parent !== this.#holderOf(entry));
    detachAll([...gone, ...moving].map(({ object }) => object));
    for (const entry of moving) this.#holderOf(entry).add(entry.object);
    // Last, so that what the new objects use as well stays on the GPU.
    for (const entry of gone) failures.attempt(() => this.#release(entry));
  }

  #holderOf({ state }: Entry): Object3D {
    return this.#entries.get(spatialParentOf(state)!)?.object ?? this.container;
  }

  #lookOf(node: Node): Look | undefined {
    for (let holder: object | null = node; holder; holder = Object.getPrototypeOf(holder)) {
      const look = this.#looks.get(holder);
      if (look) return look;
      if (Object.hasOwn(holder, 'createObject3D')) return OWN_LOOK;
    }
    return undefined;
  }

  #create(state: NodeState, isNeeded: boolean, failures: Failures): Entry | undefined {
    const node = state.node as Node3D;
    const look = this.#lookOf(node);
    if (!look && !isNeeded) return undefined;
    let variant: unknown;
    let made: Object3D | null = null;
    try {
      variant = look?.variant?.(node);
      made = look ? this.#checked(state, look.create(node)) : null;
    } catch (error) {
      failures.errors.push(error);
    }
    const object = made ?? new Group();
    object.name ||= state.name;
    const entry = { state, look, variant, object, resources: made ? this.#owners.retain(made) : undefined };
    this.#entries.set(state, entry);
    this.#nodes.set(object, node);
    return entry;
  }

  #checked(state: NodeState, object: Object3D | null): Object3D | null {
    if (object === null) return null;
    if (!object?.isObject3D) throw misuse(state, 'its look must make an Object3D, or null.');
    if (this.#nodes.has(object) || object.parent || this.tree.project.pathOfAsset(object) !== undefined) {
      throw misuse(
        state,
        'its look must make a new object, but this one is in use or an asset. Use cloneModel.',
      );
    }
    return object;
  }

  #release({ object, resources }: Entry): void {
    this.#nodes.delete(object);
    if (resources) this.#owners.release(object, resources);
  }
}

function refresh({ state, look, object, resources }: Entry): void {
  object.position.copy((state.position ?? ORIGIN) as Vector3);
  object.scale.copy((state.scale ?? FULL_SIZE) as Vector3);
  // Writing a quaternion works out Euler angles too, which costs more than the rest together.
  const turn = state.quaternion ?? UPRIGHT;
  if (!object.quaternion.equals(turn)) object.quaternion.copy(turn);
  if (resources) look?.update?.(state.node as Node3D, object);
  if (!object.matrixAutoUpdate) object.updateMatrix();
}
