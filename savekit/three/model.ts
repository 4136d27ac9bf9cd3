import { type AnimationClip, type DirectionalLight, Group, Matrix4, type Object3D } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { Node3D } from '../../engine/node-3d.ts';
import { stateOf } from '../../engine/node.ts';
import { misuse } from '../../engine/paths.ts';
import type { Project } from '../../engine/project.ts';
import type { Shown } from './look.ts';
import { objectsIn } from './objects-in.ts';

/** What `GLTFLoader` gives, or any object. */
export type ModelAsset = Object3D | { readonly scene: Object3D; readonly animations?: AnimationClip[] };

const IDENTITY = new Matrix4();

const NO_MODEL = 'model must be an Object3D, or the awaited result of a GLTFLoader.';

function rootOf(model: ModelAsset): Object3D | undefined {
  return [model as Object3D, (model as { scene?: Object3D })?.scene].find((each) => each?.isObject3D);
}

/** A copy with its own skeletons, which shares the model's geometries, materials and textures. */
export function cloneModel(model: ModelAsset): Object3D {
  const source = rootOf(model);
  if (!source) throw new TypeError(`A ${NO_MODEL}`);
  const copy = clone(source);
  copy.animations = [...(model.animations ?? [])];
  // three's copy of a light aims at a stray object, even if the target is in the model, as in glTF.
  const [objects, copies] = [objectsIn(source), objectsIn(copy)];
  (objects as DirectionalLight[]).forEach(({ isLight, target }, i) => {
    const aim = isLight && target && copies[objects.indexOf(target)];
    if (aim) (copies[i] as DirectionalLight).target = aim;
  });
  return copy;
}

/** Shows a copy of a model. A save has only the path of that asset. */
export class Model extends Node3D implements Shown {
  model: ModelAsset | null = null;
  visible = true;

  createObject3D(): Object3D {
    if (!this.model) return new Group();
    if (!rootOf(this.model)) throw misuse(stateOf(this), `its ${NO_MODEL}`);
    const copy = cloneModel(this.model);
    copy.visible = true; // The node's own field decides.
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
  if (!project.classOf(Model)) project.register(Model, 'Model', { methods: [] });
}
