export { adopt, defineFactory } from './adopt.ts';
export { type AdoptedObject, adoptedNodeOf } from './adopted-object.ts';
export { AnimatedModel, type LoopMode, type PlayOptions, registerAnimatedModel } from './animated-model.ts';
export type { Look, Shown } from './look.ts';
export { defineModelScene, type Placement } from './model-scene.ts';
export { cloneModel, Model, type ModelAsset, registerModel } from './model.ts';
export type { ObjectFactory } from './object-factory.ts';
export { threeObjects } from './three-objects.ts';
export { ThreeView } from './three-view.ts';
