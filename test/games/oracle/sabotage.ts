import { SaveError } from 'savekit';
import { Node } from 'savekit/engine';
import type { Step } from '../game.ts';
import { loadedChunk } from '../steps/levels.ts';
import { branchOf, isSaved } from '../world/nodes.ts';
import type { World } from '../world/world.ts';
import { Runaway } from './fault.ts';

/** Makes a capture of the branch fail. Gives a function that takes the cause away, or nothing if it cannot. */
type Sabotage = (world: World, top: Node) => (() => void) | undefined;

function throwingHook(hook: string): Sabotage {
  return (_, top) => {
    const saboteur = top.addChild(new Node());
    saboteur[hook] = () => {
      throw new Error(`${hook} throws on purpose`);
    };
    return () => saboteur.free();
  };
}

export const SABOTAGES: Record<string, Sabotage> = {
  beforeSave: throwingHook('beforeSave'),
  afterSave: throwingHook('afterSave'),
  saveToDict(world, top) {
    if (!branchOf(top).some((node: any) => isSaved(node) && node.confide)) return undefined;
    world.runner.throwsIn = 'saveToDict';
    return () => (world.runner.throwsIn = null);
  },
  value(_, top) {
    const node: any = branchOf(top).findLast((each) => isSaved(each) && 'isElite' in each);
    if (!node) return undefined;
    const { isElite } = node;
    node.isElite = Symbol('unsaveable');
    return () => (node.isElite = isElite);
  },
};

function branchFor(world: World, step: Step | undefined): Node | null | undefined {
  const { root, currentScene } = world.tree;
  if (step?.do === 'unloadChunk') return loadedChunk(world.scope(root, 'play'), step);
  if (step?.do === 'go') return world.game.levels?.[step.to] && !world.isInMenu ? currentScene : null;
  return root;
}

/** Tries a level change, an unload or else a save, which fails. No script runs, so the game must be as before. */
export function failAt(world: World, { cause = 'afterSave', trying: [step] = [] }: Step): void {
  const top = branchFor(world, step);
  const mend = top && SABOTAGES[cause](world, top);
  if (!mend) return;
  let failure: unknown;
  world.runner.say(`tries to ${step?.do ?? 'save'}, with a bad ${cause}`);
  world.runner.muted = ['beforeSave', 'afterSave', 'sceneChanging'];
  try {
    if (top === world.tree.root) world.saves.saveSceneTreeInMemory();
    else world.play({ ...step, pending: false });
  } catch (error) {
    failure = error;
  }
  world.runner.muted = [];
  // An old root acts as the new one.
  const hasLeft = !top.isInsideTree() || (step?.do === 'go' && top !== world.tree.currentScene);
  // The bad node may have been one that waits, which fails the next save instead.
  if (hasLeft && (cause === 'value' || cause === 'saveToDict')) throw new Runaway();
  if (failure !== undefined && !(failure instanceof SaveError)) throw failure;
  if (hasLeft) world.runner.fail('never tried', 'left', `the level has left, though ${cause} threw`);
  else mend();
  world.settle();
}

export function goDespiteTrouble(world: World, to: string, exitThrows: boolean): void {
  const level = world.tree.currentScene;
  const { globals } = world;
  const fail = (): void => {
    throw new Error('exit code throws on purpose');
  };
  if (exitThrows) level?.treeExiting.connect(fail);
  else globals.bad = Symbol('unsaveable');
  try {
    world.play({ do: 'go', to });
  } catch (error) {
    if (!String(error).includes('exit code throws on purpose')) throw error;
  }
  if (level?.treeExiting.isConnected(fail)) level.treeExiting.disconnect(fail);
  delete globals.bad;
  world.settle();
}
