import { type Node, Node2D, Node3D, Timer } from 'savekit/engine';
import { ALONE, type Step } from '../game.ts';
import { isSaved } from '../world/nodes.ts';
import { ANYWHERE, IN_GAME, type Scope, type StepKind } from './kind.ts';
import { find } from './targets.ts';

/**
 * The globals, or the nodes whose automatic fields are saved. Scripts leave the fields of other nodes alone,
 * but a constructor cannot know yet.
 */
function holders(scope: Scope, step: Step, option = 'on'): any[] {
  const { world, phase } = scope;
  if (step[option] === 'globals') return world.globals && !ALONE.includes(phase) ? [world.globals] : [];
  return find(scope, step, option).filter(
    (node) => 'bag' in node && (phase === 'construct' || isSaved(node)),
  );
}

function savedNodes(scope: Scope, step: Step): any[] {
  return find(scope, step).filter(isSaved);
}

/** A node that a saved field may refer to. */
function referent(scope: Scope, step: Step): Node | null {
  const [node] = find(scope, step, 'to');
  const isFit =
    node && (isSaved(node) || (step.unsaved && node.isInsideTree()) || scope.phase === 'construct');
  return isFit && node !== scope.world.tree.root ? node : null;
}

const ITEMS: Record<string, (scope: Scope, step: Step) => unknown> = {
  number: (_, { value = 0 }) => value,
  node: referent,
  position: (scope, step) => (referent(scope, { ...step, unsaved: false }) as Node3D | null)?.position,
  bag: (scope, step) => holders(scope, step, 'to')[0]?.bag,
  part: (scope, step) => holders(scope, step, 'to')[0]?.part,
};

export const VALUE_STEPS: Record<string, StepKind> = {
  add: {
    phases: ANYWHERE,
    weight: () => 3,
    make: (maker) => ({ on: maker.holder(), toPart: maker.chance(maker.has('parts') * 0.4) }),
    run(scope, step) {
      const { release } = scope.world;
      for (const holder of holders(scope, step)) {
        (step.toPart && holder.part ? holder.part : holder)[release.count]++;
        if (holder.scribble) holder.scribble();
      }
    },
  },
  set: {
    phases: ANYWHERE,
    weight: () => 3,
    make: (maker) => ({ on: maker.holder(), value: maker.chance(0.3) ? 'roll' : maker.below(5) }),
    run(scope, step) {
      const { world, phase } = scope;

      const value = step.value !== 'roll' ? (step.value ?? 0) : ALONE.includes(phase) ? 0 : world.roll();
      for (const holder of holders(scope, step)) holder[world.release.count] = value + world.release.zero;
    },
  },
  shift: {
    phases: IN_GAME,
    weight: () => 1,
    make: (maker) => ({ on: maker.target(), value: maker.below(8) }),
    run(scope, step) {
      const { value = 0 } = step;
      for (const node of holders(scope, step)) {
        if (node instanceof Node3D) node.rotation.y = value;
        if (node instanceof Node2D) node.rotation = value;
        node.position?.setX(value % 3);
        if ('processPriority' in node) node.processPriority = value % 2;
      }
    },
  },
  link: {
    phases: ANYWHERE,
    weight: (maker) => maker.has('references') * (maker.hasMade ? 16 : maker.isPlay ? 9 : 3),
    make: (maker) => ({
      on: maker.hasMade ? undefined : maker.isPlay && maker.chance(0.4) ? 'globals' : maker.holder(),
      to: maker.chance(0.12) ? 'nothing' : maker.target(maker.isPlay ? 20 : 6),
      privately: maker.chance(maker.has('dicts') * 0.4),
      unsaved: maker.chance(maker.has('unsaved') * 0.2),
    }),
    run(scope, step) {
      const node = referent(scope, step);
      for (const holder of holders(scope, step))
        if (step.privately && holder.confide) holder.confide(node);
        else holder.friend = node;
    },
  },
  push: {
    phases: ANYWHERE,
    weight: (maker) => 2 + maker.has('objects') * 2,
    make(maker) {
      const item = maker.weighted([
        [3, 'number'],
        [maker.has('references') * 2, 'node'],
        [maker.has('references') * maker.has('objects'), 'position'],
        [maker.has('objects'), 'bag'],
        [maker.has('objects') * maker.has('parts') * 0.5, 'part'],
      ]);
      const on = maker.holder();
      return item === 'number' ? { on, value: maker.below(9) } : { on, item, to: maker.target() };
    },
    run(scope, step) {
      const item = ITEMS[step.item ?? 'number'](scope, step) ?? null;
      for (const holder of holders(scope, step)) holder.bag.items.push(item);
    },
  },
  share: {
    phases: IN_GAME,
    weight: (maker) => maker.has('objects') * 3,
    make: (maker) => ({ on: maker.holder(), from: maker.holder() }),
    run(scope, step) {
      const [from] = holders(scope, step, 'from');
      for (const holder of from ? holders(scope, step) : []) holder.bag = from.bag;
    },
  },
  newBag: {
    phases: ANYWHERE,
    weight: (maker) => maker.has('objects') * 2,
    make: (maker) => ({ on: maker.holder(), type: maker.pick([undefined, 'Pouch', 'Chest']) }),
    run(scope, step) {
      const type = scope.world.content.bags[step.type];
      for (const holder of holders(scope, step)) holder.bag = type ? new type() : { items: [] };
    },
  },
  /** Shares a resource with a module variable. */
  lend: {
    phases: ['play'],
    weight: (maker) => maker.has('objects') * maker.has('unsaved') * 0.5,
    make: () => ({}),
    run(scope, step) {
      for (const holder of holders(scope, step)) holder.bag = scope.world.chest;
      scope.world.changes.noteLasting('a module variable shares a resource');
    },
  },
  /** Changes the private state of a node with a dictionary. */
  scribble: {
    phases: IN_GAME,
    weight: (maker) => (maker.has('dicts') || maker.has('journals')) * (maker.isPlay ? 5 : 1),
    make: (maker) => ({ on: maker.target(20) }),
    run(scope, step) {
      // A journal needs its `beforeSave`, which neither the noting of the start nor a restore runs.
      for (const node of savedNodes(scope, step))
        if ('bag' in node || (node.isInsideTree() && scope.phase === 'play')) node.scribble?.();
    },
  },
  /** Flips a field whose setter spawns. */
  toggle: {
    phases: ['ready', 'play'],
    weight: (maker) => maker.has('setters') * (maker.isPlay ? 6 : 2),
    make: () => ({}),
    run(scope, step) {
      for (const node of holders(scope, step))
        if ('isOpen' in node && node.isInsideTree()) node.isOpen = !node.isOpen;
    },
  },
  startTimer: {
    phases: IN_GAME,
    weight: (maker) => maker.has('timers') * 2,
    make: (maker) => ({ on: maker.target(), quarters: 1 + maker.below(4), oneShot: maker.chance(0.3) }),
    run(scope, step) {
      for (const timer of savedNodes(scope, step)) {
        if (!(timer instanceof Timer && timer.isInsideTree())) continue;
        timer.oneShot = Boolean(step.oneShot);
        timer.start((step.quarters || 1) / 4);
      }
    },
  },
};
