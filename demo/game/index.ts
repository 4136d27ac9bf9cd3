import { SaveManager, type SaveManagerOptions } from 'savekit';
import { SceneTree } from 'savekit/engine';
import { Controls, type InputSource } from './controls.ts';
import { Player } from './player.ts';
import { createProject, FIRST_LEVEL } from './project.ts';

export { autopilot } from './autopilot.ts';
export { Ball } from './ball.ts';
export type { Action, Input, InputSource } from './controls.ts';
export { Door } from './door.ts';
export { Firefly, Swarm, swarmOf } from './fireflies.ts';
export { Fox } from './fox.ts';
export { Inventory } from './inventory.ts';
export { ISLAND, Level, levelOf } from './level.ts';
export { Lamp, Lever } from './lever.ts';
export { Player, playerOf } from './player.ts';
export { createProject, FIRST_LEVEL, LEVELS, PROJECT_ID } from './project.ts';
export { nextStop } from './route.ts';
export { Crate, Pickup, Plate, Portal, Scenery, Sign } from './things.ts';
export { Gift, Wizard } from './wizard.ts';

export interface GameOptions extends SaveManagerOptions {
  /** Asked once per physics step. Without it the player stands still. */
  input?: InputSource;
  seed?: number;
}

/** Starts a new game. The same seed and input give the same run, with or without a screen. */
export function createGame({ input = () => ({}), seed = 1, ...options }: GameOptions = {}): SaveManager {
  const tree = new SceneTree(createProject(), { seed });
  tree.root.addChild(new Controls(input));
  tree.root.addChild(new Player()).addToGroup('saveable');

  const saves = new SaveManager(tree, options);
  saves.newGame(FIRST_LEVEL);
  return saves;
}
