export type { FieldName, MethodName, RegisterOptions } from '../base/class-info.ts';
export type { AssetOptions, AssetTableOptions } from '../base/registry.ts';
export { Callable, callable, type Listener } from './callable.ts';
export { Node2D } from './node-2d.ts';
export { Node3D } from './node-3d.ts';
export type { ProcessMode } from './node-state.ts';
export { Node, type NodeClass } from './node.ts';
export { Project, type ProjectOptions, type SceneOptions } from './project.ts';
export type { Random, RandomState } from './random.ts';
export { SceneTree, type SceneTreeOptions } from './scene-tree.ts';
export type { NodeDefinition } from './scene.ts';
export { type ConnectOptions, Signal } from './signal.ts';
export { Timer } from './timer.ts';
export type { Ease, Transition } from './tween/easing.ts';
export { DelayedCall, Tween, type TweenPauseMode, type TweenProcessMode } from './tween/tween.ts';
export type {
  AwaitTweener,
  CallbackTweener,
  MethodTweener,
  PropertyTweener,
  Tweener,
} from './tween/tweeners.ts';
