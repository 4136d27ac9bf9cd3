import { instantiateBranch, loadBranch, saveBranch } from 'savekit';
import type { Node } from 'savekit/engine';
import type { Maker } from '../maker.ts';
import { Runaway } from '../oracle/fault.ts';
import { ANYTHING, assertHolds, type Facts, pictureOf, reachedFrom } from '../oracle/picture.ts';
import { branchOf, chunkKeyOf, isSaved, isWithin } from '../world/nodes.ts';
import type { World } from '../world/world.ts';
import type { Scope, StepKind } from './kind.ts';
import { find } from './targets.ts';

/** Levels, chunks and the hero have keys and variables of their own, which a copy would share. */
function isBranch({ world, self }: Scope): boolean {
  const isSpecial = (node: Node): boolean =>
    node === world.tree.currentScene || node === world.hero || Boolean(chunkKeyOf(node));
  return self.isInsideTree() && isSaved(self) && !world.isStepping && !branchOf(self).some(isSpecial);
}

/** What the branch shares with the rest is not its own to restore, and nor is its root's transform. */
function pictureOfBranch(world: World, top: Node): Facts {
  const shared = reachedFrom(world, [world.tree.root, world.globals], (thing) => thing === top);
  const isOutside = (thing: any): boolean =>
    thing.isFreed
      ? !isWithin(thing, top)
      : shared.has(thing) || (world.saves.levels.list().length > 0 && world.content.isResource(thing));
  const facts = pictureOf(world, top, { outside: (thing) => (isOutside(thing) ? ANYTHING : undefined) });
  facts.delete('top.transform');
  return facts;
}

/** Saves the branch, and gives a function that checks a load of those bytes. */
function save({
  world,
  self,
}: Scope): (load: (bytes: Uint8Array) => Node, loaded: () => Node | undefined) => void {
  let expected!: Facts;
  const bytes = world.runner.watch(
    'afterSave',
    () => (expected = pictureOfBranch(world, self)),
    () => saveBranch(world.saves, self),
  );
  return (load, loaded) => {
    let top: Node | undefined;
    const check = (): void => {
      top ??= loaded();
      if (top && !world.changes.hasFought) assertHolds(world, 'branch', expected, pictureOf(world, top, {}));
    };
    world.beginRestore();
    try {
      world.runner.watch('afterLoad', check, () => (top = load(bytes)));
    } catch (error) {
      // A root that cannot be kept in the tree leaves nothing to give back.
      throw world.changes.hasFought ? new Runaway() : error;
    }
  };
}

function branchWeight(maker: Maker): number {
  return maker.depth > 0 ? 0 : maker.has('branches') * 3;
}

export const BRANCH_STEPS: Record<string, StepKind> = {
  copyBranch: {
    phases: ['play'],
    weight: branchWeight,
    make: (maker) => ({ under: maker.anyNode() }),
    run(scope, step) {
      const { world } = scope;
      world.settle();
      const [parent] = find(scope, step, 'under');
      if (!parent?.isInsideTree() || !isBranch(scope)) return;
      const check = save(scope);
      if (!parent.isInsideTree()) return;
      world.returns?.noteCopy();
      check(
        (bytes) => instantiateBranch(world.saves, bytes, parent).node,
        () => undefined,
      );
    },
  },
  /** Saves the branch, plays on, and loads it. */
  rewindBranch: {
    phases: ['play'],
    weight: branchWeight,
    make: (maker) => ({ steps: maker.nested(3) }),
    run(scope, step) {
      const { world, self } = scope;
      world.settle();
      if (!isBranch(scope)) return;
      const check = save(scope);
      world.runner.run(step.steps, scope);
      world.settle();
      if (!isBranch(scope)) return;
      world.returns?.noteCopy();
      check(
        (bytes) => (loadBranch(world.saves, bytes, self), self),
        () => self,
      );
    },
  },
};
