import { callable, type Node, Timer } from 'savekit/engine';
import type { Phase, Step } from '../game.ts';
import type { Maker } from '../maker.ts';
import { isSaved, tweensOf } from '../world/nodes.ts';
import type { Scope, StepKind } from './kind.ts';
import { find, isFirm } from './targets.ts';

const PHASES: readonly Phase[] = ['construct', 'ready', 'play'];

/** A load leaves alone what start-up code makes for the first time, so that code must make the same each time. */
function weightOf(maker: Maker, ofStartUp: number, ofPlay: number): number {
  return maker.isPlay ? ofPlay : maker.depth === 0 ? ofStartUp : 0;
}

/** Play names any saved node. Start-up code names its own, which may be unsaved, and then so are its beats. */
function beaters(scope: Scope, step: Step, option: string): any[] {
  const nodes = scope.phase === 'play' ? find(scope, step, option).filter(isSaved) : [scope.self];
  return nodes.filter((node) => 'beats' in node).slice(0, 3);
}

export const TIME_STEPS: Record<string, StepKind> = {
  tween: {
    phases: PHASES,
    weight: (maker) => maker.has('tweens') * weightOf(maker, 8, 7),
    make: (maker) => ({
      on: maker.isPlay ? maker.target() : undefined,
      quarters: maker.below(5),
      loops: maker.chance(0.3) && maker.pick([0, 2]),
      glides: maker.chance(0.5),
      awaits: maker.chance(0.25),
      isHeld: maker.chance(0.3),
      hasFunction: maker.chance(Number(!maker.isPlay) * 0.4),
      tellsEnd: maker.chance(0.3),
    }),
    run(scope, step) {
      const self: any = scope.self;
      if (scope.phase === 'play' && !(isSaved(self) && self.isInsideTree())) return;
      for (const target of beaters(scope, step, 'on')) {
        const seconds = (step.quarters || 1) / 4;
        const beat =
          step.hasFunction && scope.phase !== 'play'
            ? () => target.beats++
            : callable(target, scope.world.release.beat);
        const tween = self.createTween().setLoops(step.loops ?? 1);
        tween.tweenCallback(beat).setDelay(seconds);
        if (step.glides)
          tween
            .parallel()
            .tweenProperty(target, 'glide', 1, 2 * seconds)
            .asRelative();
        if (step.awaits) tween.tweenAwait(target, 'fired').setTimeout(2);
        if (step.tellsEnd) tween.finished.connect(beat);
        if (step.isHeld) target.motion = tween;
      }
    },
  },
  /** Kills or pauses the node's first tween, or the one that it holds. */
  halt: {
    phases: ['play'],
    weight: (maker) => maker.has('tweens') * 2,
    make: (maker) => ({ on: maker.target(), isHeld: maker.chance(0.4), pauses: maker.chance(0.4) }),
    run(scope, step) {
      for (const node of find(scope, step).filter(isSaved)) {
        const tween = step.isHeld ? (node as any).motion : tweensOf(node)[0];
        if (tween?.isValid() && isSaved(tween.node)) tween[step.pauses ? 'pause' : 'kill']();
      }
    },
  },
  /** Connects a callable of the node to a signal of another, or its own. */
  wire: {
    phases: PHASES,
    weight: (maker) => maker.has('callables') * weightOf(maker, 8, 7),
    make: (maker) => ({
      on: maker.target(3),
      once: maker.chance(0.3),
      deferred: maker.chance(maker.has('deferring') * 0.15),
    }),
    run(scope, step) {
      const { self, phase } = scope;
      const isPlay = phase === 'play';
      if (!('beats' in self) || (isPlay ? !isSaved(self) : !isFirm(scope, step.on))) return;
      for (const node of find(scope, step).slice(0, 3) as (Node & Record<string, any>)[]) {
        // In a load, start-up code also finds a child that had another name the first time.
        if (
          isPlay
            ? !isSaved(node)
            : node !== self && !(isSaved(node) && isSaved(self) && `./${node.name}` === step.on)
        )
          continue;
        const signal = node instanceof Timer ? node.timeout : node.fired;
        const beat = callable(self as any, scope.world.release.beat, scope.world.runner.nameOf(step));
        if (signal && !(isPlay && signal.isConnected(beat)))
          signal.connect(beat, { once: step.once, deferred: step.deferred });
      }
    },
  },
  unwire: {
    phases: ['play'],
    weight: (maker) => maker.has('callables') * 2,
    make: (maker) => ({ on: maker.target() }),
    run(scope, step) {
      for (const { fired } of find(scope, step).filter(isSaved) as any[]) {
        const first = fired?.getCallables().find(({ target }) => isSaved(target));
        if (first) fired.disconnect(first);
      }
    },
  },
};
