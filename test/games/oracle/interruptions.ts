import type { Step } from '../game.ts';
import type { Maker, Recipe } from '../maker.ts';
import { STEPS } from '../steps/index.ts';
import { PATCHED_RELEASE } from '../world/release.ts';
import type { Match } from './match.ts';
import { failAt, goDespiteTrouble, SABOTAGES } from './sabotage.ts';
import { MOMENTS, Save } from './saving.ts';

/** Something that only the subject does. */
interface Interruption extends Recipe {
  run(match: Match, action: Step): Promise<unknown> | void;
}

const THROWING_HOOKS = ['construct', 'enter', 'ready', 'exit', 'beforeLoad', 'afterLoad', 'loadFromDict'];

/** What the subject can do between a save and its load, besides play. */
const DETOURS: Record<string, Interruption> = {
  restart: {
    weight: () => 3,
    make: (maker) => ({ patched: maker.chance(maker.has('patches') * 0.5) }),
    run(match, { patched }) {
      if (patched) match.release = PATCHED_RELEASE;
      match.subject = match.boot('subject');
    },
  },
  newGame: {
    weight: (maker) => maker.has('newGames') * 2,
    make: () => ({}),
    run({ subject }) {
      subject.beginRestore();
      subject.saves.newGame(subject.firstLevel);
    },
  },
  save: { weight: () => 2, make: () => ({}), run: (match, step) => match.save(match.subject, step) },
  /** 0 is the save that will be loaded in the end. Others are older, or of play that was undone. */
  loadOther: {
    weight: () => 3,
    make: (maker) => ({ back: maker.below(3) }),
    run: ({ saves, subject }, { back = 0 }) => saves[Math.max(saves.length - 1 - back, 0)].load(subject),
  },
};

function makeSave(maker: Maker): object {
  const at = maker.chance(maker.has('moments') * 0.7) && maker.pick(Object.keys(MOMENTS));
  const play = maker.with({ depth: 0 });
  const { go, spawn, loadChunk, unloadChunk, defer, free } = STEPS;
  const last: Record<string, Recipe> = [
    'betweenSteps',
    'process',
    'earlyInPass',
    'deferred',
    undefined,
  ].includes(at)
    ? { defer, free, go }
    : { spawn, go, loadChunk, unloadChunk };
  return {
    at,
    by: maker.pick([undefined, undefined, 'slot', maker.has('quickloads') ? 'checkpoint' : undefined]),
    binary: maker.chance(0.5),
    during: maker.chance(at ? 1 : 0.3) && [
      ...play.list(0, 2, () => play.step()),
      play.step({ add: STEPS.add, ...last }),
    ],
  };
}

function makeDetour(maker: Maker): Step[] {
  const play = maker.with({ depth: 0 });
  if (!maker.chance(maker.has('quickloads') * 0.65)) return [maker.step({ restart: DETOURS.restart })];
  // A load has the most to undo where play has freed nodes or spent their wiring.
  const { free, emit, go } = STEPS;
  const losses = { free, emit, go, add: STEPS.add };
  return maker.list(0, 5, () =>
    maker.chance(0.15) ? maker.step(DETOURS) : play.step(maker.chance(0.3) && losses),
  );
}

export const INTERRUPTIONS: Record<string, Interruption> = {
  /** Saves, and plays on. */
  save: {
    weight: () => 2,
    make: makeSave,
    async run(match, action) {
      const save = await match.save(match.subject, action);
      match.subject.settle();
      // What the game's own hooks do at a save, they must do in the twin too.
      if (save.wasTold) await match.save(match.twin, action);
      else Save.skip(match.twin, action);
      match.twin.settle();
      await match.compare('playing on');
    },
  },
  /** Saves, does what comes `after`, and loads that save. */
  load: {
    weight: () => 10,
    make: (maker) => ({
      ...makeSave(maker),
      after: makeDetour(maker),
      loadsInPass: maker.chance(maker.has('process') * 0.6),
      failsFirstIn: maker.chance(maker.has('failures') * 0.2) && maker.pick(THROWING_HOOKS),
    }),
    async run(match, action) {
      const { after = [], failsFirstIn } = action;
      Save.skip(match.twin, action);
      const save = await match.save(match.subject, action);
      match.saves.push(save);
      for (const step of after as Step[]) {
        // A process that has just booted loads at once, as from a launcher.
        if (match.subject.tree.currentScene || step.do !== 'loadOther') match.subject.settle();
        if (step.do in DETOURS) await DETOURS[step.do].run(match, step);
        else match.subject.playOnDetour(step);
      }
      if (failsFirstIn) await save.loadBadly(match.subject, failsFirstIn);
      await match.resume(save, after.at(-1)?.do === 'restart' && !failsFirstIn);
    },
  },
  newGame: {
    weight: (maker) => maker.has('newGames') * 2,
    make: () => ({}),
    run: (match) => match.newGame(),
  },
  /** Tries something that fails. */
  fail: {
    weight: (maker) => maker.has('failures') * 7,
    make(maker) {
      const { go, unloadChunk } = STEPS;
      const trying = maker.chance(0.75) && [maker.with({ depth: 0 }).step({ go, unloadChunk })];
      return { cause: maker.chance(0.7) && maker.pick(Object.keys(SABOTAGES)), trying };
    },
    run(match, action) {
      failAt(match.subject, action);
      return match.compare('never tried');
    },
  },
  /** Changes the level while a global cannot be saved, or exit code throws. Neither may stop the change. */
  goAnyway: {
    weight: (maker) => maker.has('failures') * maker.has('levels'),
    make: (maker) => ({ to: maker.pick(maker.levels), exitThrows: maker.chance(0.6) }),
    async run(match, { to, exitThrows }) {
      match.twin.play({ do: 'go', to });
      match.twin.settle();
      goDespiteTrouble(match.subject, to, exitThrows);
      await match.compare('playing on');
    },
  },
};
