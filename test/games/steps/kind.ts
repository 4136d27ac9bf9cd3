import type { Node } from 'savekit/engine';
import { ALONE, type Phase, type Step } from '../game.ts';
import type { Recipe } from '../maker.ts';
import type { World } from '../world/world.ts';

/** What a running script knows. */
export interface Scope {
  readonly world: World;
  readonly self: Node;
  readonly phase: Phase;
  /** The nodes of the spawn that the script follows. */
  readonly made: readonly Node[];
}

export interface StepKind extends Recipe {
  /** Where it may stand. Anywhere else it does nothing, so that no shrunk game is a misuse. */
  phases: readonly Phase[];
  /** Whether a save lacks what it makes, so that start-up code must make that again. */
  leavesUnsaved?(step: Step): boolean;
  run(scope: Scope, step: Step): void;
}

/** The phases in which a node is inside the tree, or has been. */
export const IN_GAME: readonly Phase[] = [
  'boot',
  'enter',
  'ready',
  'exit',
  'process',
  'beforeSave',
  'afterSave',
  'beforeLoad',
  'afterLoad',
  'sceneChanging',
  'sceneChanged',
  'play',
];

export const ANYWHERE: readonly Phase[] = [...IN_GAME, ...ALONE];
