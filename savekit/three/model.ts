import { type AnimationClip, type DirectionalLight, Group, Matrix4, type Object3D } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { Node3D } from '../../engine/node-3d.ts';
import type { Project } from '../../engine/project.ts';
import type { Shown } from './look.ts';

/** What `GLTFLoader` gives, or any object. */
export type ModelAsset = Object3D | { readonly scene: Object3D; readonly animations?: AnimationClip[] };

const IDENTITY = new Matrix4();

export function rootOf(model: ModelAsset): Object3D {
  const root = (model as Object3D)?.isObject3D ? (model as Object3D) : (model as { scene?: Object3D })?.scene;
  if (!root?.isObject3D) throw new TypeError('A model must be an Object3D, or the result of a GLTFLoader.');
  return root;
}

function objectsIn(top: Object3D): Object3D[] {
  const objects: Object3D[] = [];
  top.traverse((object) => objects.push(object));
  return objects;
}

/** A copy with its own skeletons, which shares the model's geometries, materials and textures. */
export function cloneModel(model: ModelAsset): Object3D {
  const source = rootOf(model);
  const copy = clone(source);
  copy.animations = [...(model.animations ?? [])];
  // A glTF light aims at a child of its own, and three's copy would aim at a stray object.
  const copies = objectsIn(copy);
  (objectsIn(source) as DirectionalLight[]).forEach(({ isLight, target, children }, i) => {
    const light = copies[i] as DirectionalLight;
    if (isLight && children.includes(target)) light.target = light.children[children.indexOf(target)]!;
  });
  return copy;
}

/** Shows a copy of a model. A save has only the path of that asset. */
export class Model extends Node3D implements Shown {
  model: ModelAsset | null = null;
  visible = true;

  createObject3D(): Object3D {
    if (!this.model) return new Group();
    const copy = cloneModel(this.model);
    // The node's transform must add to one that the model has, not replace it.
    if (copy.matrixAutoUpdate) copy.updateMatrix();
    if (copy.matrix.equals(IDENTITY) && !copy.pivot) return copy;
    return Object.assign(new Group().add(copy), { animations: copy.animations });
  }

  updateObject3D(object: Object3D): void {
    object.visible = this.visible;
  }

  variantOfObject3D(): unknown {
    return this.model;
  }
}

/** Lets a project save plain `Model` nodes. `defineModelScene` does this too. */
export function registerModel(project: Project): void {
  if (!project.classOf(Model)) project.register(Model, 'Model');
}
