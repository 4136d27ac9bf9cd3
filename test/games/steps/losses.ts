import type { Node } from 'savekit/engine';
import { stateOf } from '../../../engine/node.ts';
import { isSaved, markRemoved, reserveOf } from '../world/nodes.ts';
import type { StepKind } from './kind.ts';
import { attempt, edited } from './nodes.ts';
import { find } from './targets.ts';

/** Only `plots.ts` writes these, as each means something only beside others. */
function plotted(phases: StepKind['phases'], run: StepKind['run']): StepKind {
  return { phases, weight: () => 0, make: () => ({}), run };
}

/** For play that a load is about to undo. No save holds what it does, so before one it has no right answer. */
function afterSave(run: StepKind['run']): StepKind {
  return plotted(['play'], (scope, step) => scope.world.isOnDetour && run(scope, step));
}

export const LOSS_STEPS: Record<string, StepKind> = {
  /** Fills an unsaved field. */
  give: plotted(['boot'], (scope, step) => {
    const { field = '_input' } = step;
    for (const node of find(scope, step) as any[]) {
      // No library can know whether `_ready` is meant to see a primitive.
      const isTooLate = field === '_slot' && node.isInsideTree();
      if (field in node && !isTooLate) node[field] = scope.world.gifts[field];
    }
  }),
  /** Keeps a node for later, in a field or a table: a new one, or a placed child that it takes out. */
  reserve: plotted(['ready'], (scope, step) => {
    const self: any = scope.self;
    if (!('_waves' in self)) return;
    const [node] = step.on ? edited(scope, step) : [scope.world.content.create(step.type)];
    // A load gives a spare for it, which no game can want that has got this far without.
    if (!node) return scope.world.changes.noteLasting('the node for later was gone');
    if (step.on) {
      scope.world.changes.noteEdit(node);
      if (!attempt(() => self.removeChild(node))) return;
    } else {
      node.name = 'Boss';
      node.addToGroup('saveable');
    }
    if (step.inTable) self._waves = { first: node };
    else self._later = node;
  }),
  /** Adds the node that was kept for later. */
  release: afterSave(({ self }) => {
    const node = reserveOf(self);
    if (node && !node.isFreed() && !node.getParent() && self.isInsideTree()) self.addChild(node);
  }),
  /** Takes a node out, and does not free it. */
  remove: afterSave((scope, step) => {
    // One that play has added is play's to free.
    const isFit = (node: Node): boolean =>
      isSaved(node) && node.isInsideTree() && stateOf(node).origin?.arrival !== 'added';
    for (const node of edited(scope, step).filter(isFit)) {
      scope.world.changes.noteEdit(node);
      scope.world.closures.dropAround(node);
      if (stateOf(node).origin?.arrival === 'spawned')
        scope.world.changes.noteLasting('a spawned node was not freed');
      node.getParent()!.removeChild(node);
      markRemoved(node, true);
      scope.world.removed.push(node);
    }
  }),
};
