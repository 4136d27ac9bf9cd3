import type { Node } from 'savekit/engine';
import type { Phase, Step } from '../game.ts';
import type { Maker } from '../maker.ts';
import { chunkKeyOf, markChunk } from '../world/nodes.ts';
import type { World } from '../world/world.ts';
import type { Scope, StepKind } from './kind.ts';
import { attempt } from './nodes.ts';

/** A key that is a scene's name stands for its path. A chunk with the key `beside` is a child of the root. */
const KEYS = ['west', 'east', 'beside'];
const STREAMING_PHASES: readonly Phase[] = ['ready', 'process', 'afterLoad', 'play'];

function makeChunk(maker: Maker): { scene: string; key: string } {
  const scene = maker.pick(maker.scenes);
  return {
    scene,
    key: maker.weighted([
      [5, 'west'],
      [3, maker.pick(KEYS)],
      [1, scene],
    ]),
  };
}

function chunkWeight(maker: Maker): number {
  return maker.scenes.length && maker.has('chunks') * (maker.isPlay ? 7 : 3);
}

/** Of scripts, only the level's own stream its chunks. */
function hostOf({ world, self, phase }: Scope, key: string): Node | null {
  const { root, currentScene } = world.tree;
  if (phase !== 'play' && (self !== currentScene || key === 'beside')) return null;
  return key === 'beside' ? root : world.isInMenu ? null : currentScene;
}

export function loadedChunk(scope: Scope, { key = 'west' }: Step): Node | undefined {
  return hostOf(scope, key)
    ?.getChildren()
    .find((child) => chunkKeyOf(child) === key && !child.isQueuedForDeletion());
}

function libraryKey(world: World, key: string): string {
  return KEYS.includes(key) ? key : world.release.pathOf(key);
}

/** Whether all levels share the key. */
function isShared(key: string): boolean {
  return key === 'beside' || !KEYS.includes(key);
}

function changeScene(world: World, step: Step, change: () => void): void {
  change();
  // A save on the way to a menu forgets the change, so that one cannot stay pending.
  if (!step.pending || step.to === 'menu')
    world.runner.finishWith(step.to !== 'menu' && step, () => world.step(0));
}

export const LEVEL_STEPS: Record<string, StepKind> = {
  go: {
    phases: ['play'],
    weight: (maker) => (maker.depth > 0 ? 0 : maker.has('levels') * 14 + maker.has('menus') * 3),
    make: (maker) => ({
      as: undefined,
      to: maker.chance(maker.has('menus') * 0.25) ? 'menu' : maker.pick(maker.levels),
      pending: maker.chance(maker.has('moments') * 0.2),
    }),
    run({ world }, step) {
      const exists = step.to === 'menu' ? !world.isStepping : world.game.levels?.[step.to];
      if (exists) changeScene(world, step, () => world.tree.changeScene(world.release.pathOf(step.to)));
      world.isReloading &&= !exists;
    },
  },
  reload: {
    phases: ['play'],
    weight: (maker) => (maker.depth > 0 ? 0 : maker.has('reloads') * 2),
    make: () => ({ as: undefined }),
    run({ world }, step) {
      if (!world.tree.currentScene || world.isInMenu) return;
      world.isReloading = true;
      changeScene(world, step, () => world.tree.reloadCurrentScene());
    },
  },
  forget: {
    phases: ['play'],
    weight: (maker) => maker.has('reloads') * 2,
    make: (maker) => ({ as: undefined, level: maker.pick(maker.levels) }),
    run({ world }, { level = 'a' }) {
      const path = world.release.pathOf(level);
      if (world.tree.currentScene?.sceneFilePath === path) return;
      world.saves.levels.forget(path);
      world.returns?.forget(level);
    },
  },
  loadChunk: {
    phases: STREAMING_PHASES,
    weight: chunkWeight,
    make: (maker) => ({ as: undefined, ...makeChunk(maker) }),
    run(scope, step) {
      const { world, phase } = scope;
      const { key = 'west' } = step;
      const parent = hostOf(scope, key);
      const scene = KEYS.includes(key) ? step.scene : key;
      if (!parent || !world.game.scenes?.[scene]) return;
      // With a key of its own, start-up code can leave it to the library to find the loaded chunk.
      if ((phase === 'play' || isShared(key)) && loadedChunk(scope, step)) return;
      const isLoaded = loadedChunk(scope, step) !== undefined;
      const options = KEYS.includes(key) ? { key, parent } : { parent };
      const load = (): Node => world.saves.levels.load(world.release.pathOf(scene), options);
      const isKnown = world.saves.levels.has(libraryKey(world, key));
      attempt(() => {
        const arrived = isLoaded ? undefined : world.returns?.expectChunk(key, isShared(key));
        const chunk = world.runner.finishWith(isKnown && step, load);
        arrived?.(chunk);
        markChunk(chunk, key);
      });
    },
  },
  unloadChunk: {
    phases: STREAMING_PHASES,
    weight: chunkWeight,
    make: (maker) => ({ as: undefined, key: makeChunk(maker).key }),
    run(scope, step) {
      const { world } = scope;
      const { key = 'west' } = step;
      const chunk = loadedChunk(scope, step);
      if (!chunk || (isShared(key) && world.saves.levels.has(libraryKey(world, key)))) return;
      world.closures.dropAround(chunk);
      world.returns?.leaveChunk(chunk, key, isShared(key));
      if (
        !attempt(() =>
          world.runner.finishWith(step, () => world.saves.levels.unload(chunk, libraryKey(world, key))),
        )
      )
        world.returns?.stop();
    },
  },
};
