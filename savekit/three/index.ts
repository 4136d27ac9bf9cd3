export { adopt, type AdoptedObject, adoptedNodeOf, defineFactory, type ObjectFactory } from './adopt.ts';
export type { Look, Shown } from './look.ts';
export { defineModelScene, type Placement } from './model-scene.ts';
export { cloneModel, Model, type ModelAsset, registerModel } from './model.ts';
export { ThreeView } from './three-view.ts';
