export {
  adopt,
  AdoptedObject,
  adoptedNodeOf,
  type AdoptOptions,
  defineFactory,
  type ObjectFactory,
} from './adopt.ts';
export type { Look, Shown } from './look.ts';
export { defineModelScene, type ModelSceneOptions, type Placement } from './model-scene.ts';
export { cloneModel, Model, type ModelAsset, registerModel } from './model.ts';
export { ThreeView } from './three-view.ts';
