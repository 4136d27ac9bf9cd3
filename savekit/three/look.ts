import type { Object3D } from 'three';
import type { Node3D } from '../../engine/node-3d.ts';

/** How the nodes of a class appear, for a game that keeps that apart from its classes. */
export interface Look<N extends Node3D = Node3D, O extends Object3D = Object3D> {
  /** Makes a new object, which then takes the node's transform. Null shows nothing. */
  create(node: N): O | null;
  /** Runs in every `sync`, after the transform is copied. */
  update?(node: N, object: O): void;
  /** Read in every `sync`. When the result is no longer the same, the object is made again. */
  variant?(node: N): unknown;
}

/** The same as a `Look`, as optional methods of a `Node3D`. */
export interface Shown<O extends Object3D = Object3D> {
  createObject3D(): O | null;
  updateObject3D?(object: O): void;
  variantOfObject3D?(): unknown;
}

export const OWN_LOOK: Look<Node3D & Shown> = {
  create: (node) => node.createObject3D(),
  update: (node, object) => node.updateObject3D?.(object),
  variant: (node) => node.variantOfObject3D?.(),
};
