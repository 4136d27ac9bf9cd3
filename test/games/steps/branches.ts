import type { Node } from 'savekit/engine';
import type { Maker } from '../maker.ts';
import { BranchSave } from '../oracle/branch-save.ts';
import { branchOf, chunkKeyOf, isSaved } from '../world/nodes.ts';
import type { Scope, StepKind } from './kind.ts';
import { find } from './targets.ts';

/** Runs what is pending first. Levels, chunks and the hero are left out, as a copy would share their keys and variables. */
function isReady({ world, self }: Scope): boolean {
  if (world.isStepping) return false;
  world.settle();
  const isSpecial = (node: Node): boolean =>
    node === world.tree.currentScene || node === world.hero || Boolean(chunkKeyOf(node));
  return self.isInsideTree() && isSaved(self) && !branchOf(self).some(isSpecial);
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
      if (!isReady(scope)) return;
      const save = new BranchSave(scope.world, scope.self);
      scope.world.settle();
      const [parent] = find(scope, step, 'under');
      if (parent?.isInsideTree()) save.instantiate(parent);
    },
  },
  /** Saves the branch, plays on, and loads it. */
  rewindBranch: {
    phases: ['play'],
    weight: branchWeight,
    make: (maker) => ({ steps: maker.nested(3) }),
    run(scope, step) {
      if (!isReady(scope)) return;
      const save = new BranchSave(scope.world, scope.self);
      scope.world.runner.run(step.steps, scope);
      if (isReady(scope)) save.load();
    },
  },
};
