import { Matrix3, Vector2 } from 'three';
import { ENGINE_FIELDS } from '../base/protocol.ts';
import { extrasOf } from './node-state.ts';
import { KEEP_PLACE, Node, NODE_FIELDS, parentOf, stateOf } from './node.ts';
import { misuse } from './paths.ts';
import { madePart } from './sleepers.ts';
import { notePartUse } from './start-up.ts';

const FIELDS = [...NODE_FIELDS, 'position', 'rotation', 'scale'];

function globalTransformOf(node: Node | null): Matrix3 {
  const result = new Matrix3();
  const local = new Matrix3();
  for (; node instanceof Node2D; node = parentOf(node)) {
    const { position, scale } = node;
    const cos = Math.cos(node.rotation);
    const sin = Math.sin(node.rotation);
    local.set(cos * scale.x, -sin * scale.y, position.x, sin * scale.x, cos * scale.y, position.y, 0, 0, 1);
    result.premultiply(local);
  }
  return result;
}

function setLocalTransform(node: Node2D, transform: Matrix3): void {
  const [xx, xy, , yx, yy, , x, y] = transform.elements;
  node.position.set(x, y);
  node.rotation = Math.atan2(xy, xx);
  node.scale.set(Math.hypot(xx, xy), Math.hypot(yx, yy) * (transform.determinant() < 0 ? -1 : 1));
}

function globalToLocal(node: Node): Matrix3 {
  const space = globalTransformOf(parentOf(node));
  if (space.determinant() !== 0) return space.invert();
  throw misuse(stateOf(node), 'a global transform cannot be set under a parent whose scale is 0.');
}

/**
 * A node with a place in 2D, relative to its parent if that is a `Node2D`. `position` and `scale` are
 * edited in place, and assigning to one copies the value in.
 */
export class Node2D extends Node {
  /** @internal */
  override get [ENGINE_FIELDS](): readonly string[] {
    return FIELDS;
  }

  get position(): Vector2 {
    const state = notePartUse(stateOf(this));
    return (state.position ??= madePart(state, new Vector2())) as Vector2;
  }

  set position(value: Vector2) {
    this.position.copy(value);
  }

  /** In radians. */
  get rotation(): number {
    return stateOf(this).extras?.angle ?? 0;
  }

  set rotation(value: number) {
    if (!Object.is(value, this.rotation)) extrasOf(stateOf(this)).angle = value;
  }

  get scale(): Vector2 {
    const state = notePartUse(stateOf(this));
    return (state.scale ??= madePart(state, new Vector2(1, 1))) as Vector2;
  }

  set scale(value: Vector2) {
    this.scale.copy(value);
  }

  /** A copy: assign to change it. */
  get globalTransform(): Matrix3 {
    return globalTransformOf(this);
  }

  set globalTransform(value: Matrix3) {
    setLocalTransform(this, globalToLocal(this).multiply(value));
  }

  /** A copy: assign to change it. */
  get globalPosition(): Vector2 {
    return new Vector2().applyMatrix3(globalTransformOf(this));
  }

  set globalPosition(value: Vector2) {
    const toLocal = globalToLocal(this);
    this.position.copy(value).applyMatrix3(toLocal);
  }

  /** @internal */
  protected override [KEEP_PLACE](parent: Node): (() => void) | undefined {
    const space = globalTransformOf(parent);
    if (space.equals(globalTransformOf(parentOf(this))) || space.determinant() === 0) return undefined;
    const local = space.invert().multiply(this.globalTransform);
    return () => setLocalTransform(this, local);
  }
}
