import { type Phase, START_UP } from '../game.ts';
import type { Maker } from '../maker.ts';
import { signalOf } from '../world/wires.ts';
import { IN_GAME, type StepKind } from './kind.ts';
import { find, isFirm } from './targets.ts';

const WIRING_PHASES: readonly Phase[] = [...START_UP, 'afterLoad', 'play'];

function wiringWeight(maker: Maker, ofStartUp: number, ofPlay: number): number {
  return (
    maker.has('wiring') * (START_UP.includes(maker.phase) ? ofStartUp : maker.has('playWiring') * ofPlay)
  );
}

export const WIRING_STEPS: Record<string, StepKind> = {
  connect: {
    phases: WIRING_PHASES,
    weight: (maker) => wiringWeight(maker, maker.hasMade ? 20 : 10, 4),
    make(maker) {
      const signal = maker.weighted([
        [6, undefined],
        [maker.has('bus') * 5, 'bus'],
        [maker.has('parts') * 5, 'part'],
        [maker.isPlay ? 4 : 1, 'stepped'],
        [0.5, 'treeExiting'],
      ]);
      return {
        on: maker.phase === 'enter' ? maker.pick([undefined, 'parent']) : maker.target(2),
        signal,
        once: maker.chance(signal === 'bus' ? 0.6 : 0.15),
        // Such a connection of `sceneChanged` would be made again for each level, and last for good.
        noOwner: maker.chance(maker.phase === 'sceneChanged' ? 0 : 0.25),
        deferred: maker.chance(maker.has('deferring') * 0.15),
      };
    },
    leavesUnsaved: () => true,
    run(scope, step) {
      const { world, phase } = scope;
      if (step.signal === 'bus' && !START_UP.includes(phase)) return;
      if (step.signal === 'stepped' || step.signal === 'bus')
        return phase === 'construct' ? undefined : world.wires.connect(scope, step, null);
      // `_exitTree` undoes what `_enterTree` connects, so it must know where that is.
      if (phase === 'enter' && step.on !== undefined && step.on !== 'parent') return;
      for (const node of find(scope, step)) world.wires.connect(scope, step, node);
    },
  },
  /** Disconnects all that the node has connected. */
  cut: {
    phases: ['play'],
    weight: (maker) => wiringWeight(maker, 0, 2),
    make: () => ({}),
    run: ({ world, self }) => self.isInsideTree() && world.wires.cut(self),
  },
  emit: {
    phases: IN_GAME,
    weight: (maker) => (maker.has('wiring') || maker.has('callables')) * (maker.isPlay ? 3 : 0.7),
    make: (maker) => ({
      on: maker.target(),
      signal: maker.chance(maker.has('bus') * 0.5) ? 'bus' : maker.chance(maker.has('parts') * 0.4) && 'part',
    }),
    run(scope, step) {
      if (step.signal === 'bus') return scope.world.bus.emit();
      for (const node of find(scope, step)) if (node.isInsideTree()) signalOf(node, step.signal)?.emit();
    },
  },
  /** Holds on to nodes in an unsaved field or a closure. */
  keep: {
    phases: WIRING_PHASES,
    weight: (maker) => wiringWeight(maker, maker.hasMade ? 12 : 6 + 8 * maker.has('statics'), 0.3),
    make: (maker) => ({
      on: maker.chance(maker.phase === 'ready' ? maker.has('statics') * 0.7 : 0)
        ? 'current'
        : maker.target(0),
      inClosure: maker.chance(0.3),
      piece: maker.chance(maker.has('statics') * 0.4) && maker.pick(['part', 'position']),
    }),
    leavesUnsaved: () => true,
    run(scope, step) {
      const { world, phase } = scope;
      const self: any = scope.self;
      if (!('_list' in self)) return;
      const nodes = find(scope, step);
      if (step.inClosure) {
        if (phase === 'ready' && isFirm(scope, step.on)) world.closures.keep(self, step, nodes);
        return;
      }
      if (!START_UP.includes(phase)) world.changes.noteLasting('an unsaved field was set');
      // Each entry runs `_enterTree` again, which must not overwrite what `_ready` has kept.
      if (phase === 'enter') self._atEntry = nodes[0] ?? null;
      else if (step.piece) self._piece = nodes[0]?.[step.piece] ?? null;
      else if (step.on === 'made' ? scope.made.length > 1 : step.on === 'children') self._list = nodes;
      else self._node = nodes[0] ?? null;
    },
  },
};
