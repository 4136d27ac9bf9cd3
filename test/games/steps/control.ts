import { START_UP } from '../game.ts';
import { isSaved } from '../world/nodes.ts';
import { ANYWHERE, IN_GAME, type Scope, type StepKind } from './kind.ts';

const CONDITIONS: Record<string, (scope: Scope) => boolean> = {
  /** Nothing changes this field once a node is made, so start-up code must always see the same. */
  elite: ({ self }: any) => self.isElite === true,
  /** The manual's guard: `if (!this.hasBegun) this.hasBegun = true`. */
  firstTime: ({ self }: any) => isSaved(self) && self.hasBegun === false && (self.hasBegun = true),
  oddCount: ({ self, world }: any) => isSaved(self) && self[world.release.count] % 2 === 1,
  oddGlobal: ({ world }) => world.globals?.[world.release.count] % 2 === 1,
  evenGlobal: ({ world }) => world.globals?.[world.release.count] % 2 === 0,
  lucky: ({ world }) => world.roll() % 2 === 0,
  childless: ({ self }) => !self.getChildren().some(isSaved),
  notLoading({ world }) {
    // Like a hook, this lets a game tell a new game from a fresh start.
    if (world.saves?.isLoading) world.runner.tellings++;
    return !world.saves?.isLoading;
  },
  firstInProcess({ world }) {
    world.changes.noteLasting('a module variable was read');
    return world.moduleCount++ === 0;
  },
};

export const CONTROL_STEPS: Record<string, StepKind> = {
  when: {
    phases: IN_GAME,
    weight: (maker) => (maker.isPlay || maker.depth > 0 ? 0 : maker.has('conditions') * 8),
    make: (maker) => ({
      is: maker.weighted([
        [1, maker.pick(Object.keys(CONDITIONS))],
        [1, maker.pick(['elite', 'firstTime', 'firstTime', 'oddGlobal'])],
      ]),
      steps: maker.nested(2),
    }),
    run(scope, step) {
      const { is = 'firstTime' } = step;
      const holds = CONDITIONS[is](scope);
      if (START_UP.includes(scope.phase) && is !== 'elite') scope.world.sights.noteValue(scope, step, holds);
      if (holds) scope.world.runner.run(step.steps, scope);
    },
  },
  defer: {
    phases: ANYWHERE,
    weight: (maker) => maker.has('deferring') * (maker.depth > 1 ? 0 : maker.phase === 'construct' ? 0.5 : 5),
    make: (maker) => ({ steps: maker.nested(2, maker.phase === 'construct' ? { phase: 'callback' } : {}) }),
    run(scope, step) {
      const { self, world } = scope;
      if (scope.phase !== 'construct') self.callDeferred(() => world.runner.run(step.steps, scope));
      // A spare instance is not saved, and must stay as it was built.
      else
        self.callDeferred(
          () => isSaved(self) && world.runner.run(step.steps, { ...scope, phase: 'callback' }),
        );
    },
  },
  /** Lets a quarter of a second pass, or several. */
  wait: {
    phases: ['play'],
    weight: (maker) =>
      maker.depth > 0 ? 0 : 2 + 3 * (maker.has('timers') || maker.has('tweens') || maker.has('process')),
    make: (maker) => ({ as: undefined, quarters: 1 + maker.below(3) }),
    run({ world }, { quarters = 1 }) {
      for (let i = 0; i < quarters; i++) world.step(0.25);
    },
  },
};
