import { Euler, Matrix4, Quaternion, Vector3 } from 'three';
import { ENGINE_FIELDS } from '../base/protocol.ts';
import { EULER_LEADS, extrasOf, type NodeState } from './node-state.ts';
import { KEEP_PLACE, Node, NODE_FIELDS, parentOf, stateOf } from './node.ts';
import { misuse } from './paths.ts';
import { madePart } from './sleepers.ts';
import { notePartUse } from './start-up.ts';

const FIELDS = [...NODE_FIELDS, 'position', 'quaternion', 'rotation', 'scale'];

export const ORIGIN: Readonly<Vector3> = new Vector3();
export const UPRIGHT: Readonly<Quaternion> = new Quaternion();
export const FULL_SIZE: Readonly<Vector3> = new Vector3(1, 1, 1);

/** three's own `Object3D` uses this hook, which its type declarations leave out. */
function onChange(turn: Euler | Quaternion, callback: () => void): void {
  (turn as unknown as { _onChange(callback: () => void): void })._onChange(callback);
}

/** Gives a node Euler angles that stay in step with its quaternion, as an `Object3D`'s do. */
function addEuler(state: NodeState, quaternion: Quaternion): Euler {
  const euler = new Euler().setFromQuaternion(quaternion);
  onChange(euler, () => {
    quaternion.setFromEuler(euler, false);
    state.flags |= EULER_LEADS;
  });
  onChange(quaternion, () => {
    euler.setFromQuaternion(quaternion, undefined, false);
    state.flags &= ~EULER_LEADS;
  });
  return (extrasOf(state).euler = madePart(state, euler));
}

function globalTransformOf(node: Node | null): Matrix4 {
  const result = new Matrix4();
  const local = new Matrix4();
  for (; node instanceof Node3D; node = parentOf(node)) {
    const { position, quaternion, scale } = stateOf(node);
    local.compose((position ?? ORIGIN) as Vector3, quaternion ?? UPRIGHT, (scale ?? FULL_SIZE) as Vector3);
    result.premultiply(local);
  }
  return result;
}

function globalToLocal(node: Node): Matrix4 {
  const space = globalTransformOf(parentOf(node));
  if (space.determinant() !== 0) return space.invert();
  throw misuse(stateOf(node), 'a global transform cannot be set under a parent whose scale is 0.');
}

function setLocalTransform(node: Node3D, transform: Matrix4): void {
  if (transform.determinant() !== 0) {
    transform.decompose(node.position, node.quaternion, node.scale);
    return;
  }
  // `decompose` cannot read a scale of 0.
  node.position.setFromMatrixPosition(transform);
  node.scale.setFromMatrixScale(transform);
}

/**
 * A node with a place in 3D, relative to its parent if that is a `Node3D`. The parts of the transform
 * are edited in place, and assigning to one copies the value in.
 */
export class Node3D extends Node {
  /** @internal */
  override get [ENGINE_FIELDS](): readonly string[] {
    return FIELDS;
  }

  get position(): Vector3 {
    const state = notePartUse(stateOf(this));
    return (state.position ??= madePart(state, new Vector3())) as Vector3;
  }

  set position(value: Vector3) {
    this.position.copy(value);
  }

  get quaternion(): Quaternion {
    const state = notePartUse(stateOf(this));
    return (state.quaternion ??= madePart(state, new Quaternion()));
  }

  set quaternion(value: Quaternion) {
    this.quaternion.copy(value);
  }

  /** The same turn as `quaternion`, in radians. */
  get rotation(): Euler {
    const state = notePartUse(stateOf(this));
    return state.extras?.euler ?? addEuler(state, this.quaternion);
  }

  set rotation(value: Euler) {
    this.rotation.copy(value);
  }

  get scale(): Vector3 {
    const state = notePartUse(stateOf(this));
    return (state.scale ??= madePart(state, new Vector3(1, 1, 1))) as Vector3;
  }

  set scale(value: Vector3) {
    this.scale.copy(value);
  }

  /** A copy: assign to change it. */
  get globalTransform(): Matrix4 {
    return globalTransformOf(this);
  }

  set globalTransform(value: Matrix4) {
    setLocalTransform(this, globalToLocal(this).multiply(value));
  }

  /** A copy: assign to change it. */
  get globalPosition(): Vector3 {
    return new Vector3().setFromMatrixPosition(globalTransformOf(this));
  }

  set globalPosition(value: Vector3) {
    const toLocal = globalToLocal(this);
    this.position.copy(value).applyMatrix4(toLocal);
  }

  /** @internal */
  protected override [KEEP_PLACE](parent: Node): (() => void) | undefined {
    const space = globalTransformOf(parent);
    if (space.equals(globalTransformOf(parentOf(this))) || space.determinant() === 0) return undefined;
    const local = space.invert().multiply(this.globalTransform);
    return () => setLocalTransform(this, local);
  }
}
