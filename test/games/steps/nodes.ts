import { SaveError } from 'savekit';
import type { Node } from 'savekit/engine';
import { present } from '../../../engine/callable.ts';
import {
  ADDED_LATE,
  isWithin as isStateWithin,
  type NodeState,
  OWED_READY,
} from '../../../engine/node-state.ts';
import { stateOf } from '../../../engine/node.ts';
import { ALONE, START_UP, type Step } from '../game.ts';
import { type Maker, NAMES } from '../maker.ts';
import { chunkKeyOf, isSaved, isWithin, markLatecomer } from '../world/nodes.ts';
import { ANYWHERE, IN_GAME, type Scope, type StepKind } from './kind.ts';
import { find, isFirm } from './targets.ts';

/** False if the engine refuses the edit, as the nodes concerned are entering or exiting. */
export function attempt(edit: () => unknown): boolean {
  try {
    edit();
    return true;
  } catch (error) {
    if (error instanceof SaveError || !/Use callDeferred\.$|is being freed\.$/.test(String(error)))
      throw error;
    return false;
  }
}

/** The nodes that a step edits. An unsaved one takes `unsaved: true`, as no load undoes the edit. */
export function edited(scope: Scope, step: Step): Node[] {
  const { tree, hero } = scope.world;
  const isLevel = (node: Node): boolean =>
    // A node that edits itself or an ancestor has no need to look up its level.
    isStateWithin(stateOf(scope.self), stateOf(node))
      ? stateOf(node) === stateOf(tree.root).tree!.currentScene
      : node === tree.currentScene;
  // After a restart, a waiting hero is not the module's until a level takes him in.
  const isFixed = (node: Node): boolean =>
    node === tree.root || isLevel(node) || node.isInGroup('hero') || isWithin(hero, node);
  return find(scope, step).filter((node) => !isFixed(node) && (isSaved(node) || step.unsaved));
}

/** Whether play would have locked a placed node, as it or its parent is entering the tree around the running code. */
function isLockedInPlay({ self, phase }: Scope, node: Node): boolean {
  const state = stateOf(node);
  const isEntering = (each: NodeState | null): boolean =>
    !!each && !!(each.flags & OWED_READY) && isStateWithin(stateOf(self).parent, each);
  // Its parent is adding it, however late a restore or a spare runs its start-up code.
  const isOwnStart =
    isStateWithin(stateOf(self), state) && !!state.owner && !stateOf(self).extras?.readyRequest;
  return (
    START_UP.includes(phase) &&
    !(state.flags & ADDED_LATE) &&
    (isOwnStart || [state, state.parent].some(isEntering))
  );
}

/** Frees or moves a node, and tells those that keep track. */
function takeAway({ world, phase }: Scope, node: Node, edit: () => unknown): void {
  world.changes.noteEdit(node);
  if (!attempt(edit)) return;
  world.changes.noteDeparture(node, phase);
  world.returns?.noteDeparture(node);
}

function makeEdit(maker: Maker): object {
  return {
    on: maker.chance(0.15)
      ? maker.pick(maker.isPlay ? ['kin', 'parent', 'children'] : ['children'])
      : maker.target(maker.isPlay ? 30 : 1),
    unsaved: maker.chance(maker.has('unsaved') * (maker.isPlay ? 0.7 : 0.3)),
  };
}

function nameFor({ world, phase }: Scope, step: Step, turn: number): string | undefined {
  if (step.unsaved) return `Unsaved ${world.runner.nameOf(step)}`;
  // A name that a restore rolls again by chance means that very node, so each spawn has names of its own.
  if (step.name === 'random')
    return ALONE.includes(phase) ? 'A' : `R${world.roll()} ${world.runner.nameOf(step)} ${turn}x`;
  // An unnamed node is called after its class, which a patch renames.
  return step.name ?? (world.shared.hasPatch ? (step.type ?? 'Node') : undefined);
}

function spawnOne(scope: Scope, step: Step, parent: Node, turn: number): Node[] {
  const { world } = scope;
  const node: any = world.content.create(step.type);
  const name = nameFor(scope, step, turn);
  if (name) node.name = name;

  const isLate = scope.phase === 'play' && !step.unsaved && parent.isInsideTree();
  if (isLate && '_gear' in node) markLatecomer(node);
  if (step.isElite && 'isElite' in node) node.isElite = true;
  if (!step.unsaved && !step.tagsLate) node.addToGroup('saveable');
  world.runner.run(step.first, { ...scope, made: [node] });
  const isAllItDoes = !step.count && !step.steps && !step.tagsLate;
  if (!attempt(() => world.runner.finishWith(isAllItDoes && step, () => parent.addChild(node)))) {
    node.free();
    return [];
  }
  if (!step.unsaved) node.addToGroup('saveable');
  if (!parent.isInsideTree() && !ALONE.includes(scope.phase)) world.returns?.noteUnborn(node);
  return [node];
}

export const NODE_STEPS: Record<string, StepKind> = {
  /** Its script `first` runs before each node is added, and its `steps` after all are. */
  spawn: {
    phases: ANYWHERE,
    weight: (maker) => (maker.depth > 1 ? 1 : maker.phase === 'ready' ? 14 : maker.isPlay ? 7 : 3),
    make(maker) {
      const isCrowd = maker.leaves.length > 0 && maker.chance(maker.has('crowds') * 0.015);
      const type = maker.weighted([
        [0.3, undefined],
        [maker.types.length && 6, maker.pick(isCrowd ? maker.leaves : maker.types)],
        // The last one is the likeliest to spawn others in turn.
        [isCrowd ? 0 : maker.types.length && 2, maker.types.at(-1)],
        [maker.has('timers') * 1.5, 'Timer'],
      ]);
      const unsaved = maker.chance(maker.has('unsaved') * (maker.phase === 'ready' ? 0.25 : 0.04));
      return {
        type,
        under: unsaved || maker.phase === 'boot' ? undefined : maker.target(25),
        name: maker.chance(0.65) && (maker.chance(maker.isPlay ? 0.15 : 0.4) ? 'random' : maker.pick(NAMES)),
        count: isCrowd ? 64 + maker.below(8) : maker.chance(0.1) && 2 + maker.below(2),
        rollsCount: maker.chance(
          maker.phase === 'ready' && !unsaved && !isCrowd ? maker.has('rolls') * 0.6 : 0,
        ),
        unsaved,
        tagsLate: maker.chance(0.15),
        isElite: maker.chance(maker.has('conditions') * 0.3),
        steps:
          maker.chance(isCrowd || maker.isPlay ? 0.15 : 0.75) &&
          maker.nested(maker.depth > 0 ? 1 : 3, { hasMade: true }),
      };
    },
    leavesUnsaved: (step) => step.unsaved,
    run(scope, step) {
      const { world, phase, self } = scope;
      const [parent] = find(scope, step, 'under');
      if (!parent) return;
      // Start-up code makes its own unsaved children again, and boot code any. Nothing makes others again.
      const isMadeAgain =
        phase === 'boot' || (START_UP.includes(phase) && phase !== 'enter' && parent === self);
      if (step.unsaved && !isMadeAgain) world.changes.noteUnsavedNode();
      const made: Node[] = [];
      const rolls = world.sights.rollsOf(self);
      const count = step.rollsCount ? 1 + (world.roll() % 3) : step.count || 1;
      for (let i = 0; i < count && !parent.isFreed() && world.runner.spend(); i++)
        made.push(...spawnOne(scope, step, parent, i));
      if (START_UP.includes(phase)) world.sights.noteSpawn(scope, step, made, rolls);
      world.runner.run(step.steps, { ...scope, made });
    },
  },
  free: {
    phases: IN_GAME,
    weight: (maker) => maker.has('edits') * (maker.isPlay ? 9 : 3),
    make: (maker) => ({ ...makeEdit(maker), queued: maker.chance(maker.has('deferring') * 0.4) }),
    run(scope, step) {
      for (const node of edited(scope, step)) {
        // In play the engine refuses this, so no game has it. A restore locks no parents, and would not.
        if (node.isFreed() || (!step.queued && isLockedInPlay(scope, node))) continue;
        scope.world.wires.noteEnd(node, START_UP.includes(scope.phase));
        takeAway(scope, node, () => (step.queued ? node.queueFree() : node.free()));
      }
    },
  },
  move: {
    phases: IN_GAME,
    weight: (maker) => maker.has('edits') * (maker.isPlay ? 6 : maker.phase === 'ready' ? 3 : 1.5),
    make: (maker) => ({ ...makeEdit(maker), under: maker.target() }),
    run(scope, step) {
      // A spawn that has given way to a waiting node acts as that one, but is not `===` to it.
      const [parent] = find(scope, step, 'under').map(present);
      for (const node of parent ? edited(scope, step).map(present) : []) {
        const from = node.getParent();
        if (
          node.isFreed() ||
          parent.isFreed() ||
          from === parent ||
          isWithin(parent, node) ||
          chunkKeyOf(node)
        )
          continue;
        // The library refuses to take in a waiting node during a save.
        if (!node.isInsideTree() && scope.world.runner.isIn(['beforeSave', 'afterSave'])) continue;
        scope.world.closures.dropAround(node);
        // Start-up code takes a placed child to be there, though it may be a spare.
        const hasParent = from ?? (step.on !== 'made' && node !== scope.self && isFirm(scope, step.on));
        try {
          takeAway(scope, node, () => (hasParent ? node.reparent(parent, false) : parent.addChild(node)));
        } catch (error) {
          // The node's own start-up has freed the parent, so a new game never came this far.
          if (!parent.isFreed() || !String(error).endsWith('the node has been freed.')) throw error;
        }
      }
    },
  },
  /** Calls a method that needs the `_ready` of a placed child, or looks up a sibling. */
  rouse: {
    phases: ['ready'],
    weight: (maker) => maker.has('setUp') * (maker.depth > 0 ? 0 : 12),
    make: (maker) => ({ on: maker.pick(['./A', './A', './B', '../A', '../B']) }),
    run(scope, step) {
      const nodes: any[] = find(scope, step);
      if (isFirm(scope, step.on)) for (const node of nodes) node.rouse?.();
    },
  },
  rename: {
    phases: IN_GAME,
    weight: (maker) => maker.has('edits') * (maker.isPlay ? 2 : 1),
    make: (maker) => ({ ...makeEdit(maker), name: maker.pick(NAMES) }),
    run(scope, step) {
      for (const node of edited(scope, step)) {
        scope.world.changes.noteEdit(node);
        // Its old siblings are not there to keep its name apart from theirs.
        if (!node.getParent()) scope.world.returns?.giveUpOn(node);
        node.name = step.name ?? 'A';
      }
    },
  },
  raise: {
    phases: IN_GAME,
    weight: (maker) => maker.has('edits'),
    make: makeEdit,
    run(scope, step) {
      for (const node of edited(scope, step)) {
        scope.world.changes.noteEdit(node);
        attempt(() => node.getParent()?.moveChild(node, 0));
      }
    },
  },
  /** Joins or leaves a group. */
  regroup: {
    phases: IN_GAME,
    weight: (maker) => maker.has('edits'),
    make: (maker) => ({
      ...makeEdit(maker),
      group: maker.chance(maker.has('unsaved') * Number(maker.isPlay) * 0.4) && 'saveable',
    }),
    run(scope, step) {
      const { group = 'red' } = step;
      for (const node of edited(scope, step)) {
        if (group === 'saveable' && !(node.isInsideTree() && scope.phase === 'play' && !chunkKeyOf(node)))
          continue;
        // Untagged it is unsaved, so its start-up code would tag it again.
        if (group === 'saveable' && scope.world.game.classes?.[scope.world.content.typeOf(node)]?.tagsItself)
          continue;
        if (group === 'saveable') scope.world.changes.noteUnsavedNode();
        scope.world.changes.noteEdit(node);
        if (node.isInGroup(group)) node.removeFromGroup(group);
        else node.addToGroup(group);
      }
    },
  },
};
