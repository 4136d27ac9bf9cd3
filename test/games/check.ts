import { memoryStorage } from 'savekit';
import { unsettled } from '../support/settled.ts';
import { everyStep, type Game, scriptsOf, type Step } from './game.ts';
import { Fault, Runaway } from './oracle/fault.ts';
import { INTERRUPTIONS } from './oracle/interruptions.ts';
import { type Judge, Match } from './oracle/match.ts';
import { nameSteps } from './world/runner.ts';
import type { Shared } from './world/world.ts';

export interface Verdict {
  fault?: Fault;
  /** The game was given up before its end. */
  hasRunAway?: boolean;
  judges: Judge[];
}

/** Shows what is remembered: each level, with each chunk that the game uses, and what its signals set off. */
function tourOf(game: Game): Step[] {
  const steps = scriptsOf(game).flatMap(([, script]) => everyStep(script));
  const chunks = [
    ...new Map(steps.filter((step) => step.do === 'loadChunk').map((step) => [step.key, step])).values(),
  ];
  const look: Step[] = [...chunks];
  if (steps.some((step) => step.do === 'connect' || step.do === 'wire' || step.awaits))
    look.push({ do: 'emit', on: 'everyone' }, { do: 'emit', on: 'everyone', signal: 'part' });
  if (steps.some((step) => step.signal === 'bus')) look.push({ do: 'emit', signal: 'bus' });
  if (steps.some((step) => step.signal === 'stepped' || step.do === 'startTimer' || step.do === 'tween'))
    look.push({ do: 'wait' });
  const goals = steps.filter((step) => step.do.startsWith('go')).map((step) => step.to);
  const visited = Object.keys(game.levels ?? {}).filter((level, index) =>
    index === 0 ? goals.length > 0 : goals.includes(level),
  );
  return [...look, ...visited.flatMap((to) => [{ do: 'go', to }, ...look])];
}

function faultFrom(error: unknown): Fault {
  if (error instanceof Fault) return error;
  const { message, stack } = error as Error;
  const gist = message.replace(/"[^"]*"|\S*[/.]\w\S*|\d+/g, '_').slice(0, 70);
  return new Fault('throws', gist, stack!.split('\n').slice(0, 6).join('\n'));
}

/** Plays a game with and without saving, and gives the first rule that the library breaks. */
export async function checkGame(game: Game, watchers: Pick<Shared, 'log' | 'onFind'> = {}): Promise<Verdict> {
  const names = nameSteps(game);
  const hasPatch = [...names.keys()].some((step) => step.patched);
  const hasNewGame = game.play?.some((step) => step.do === 'newGame') ?? false;
  const match = new Match({ game, names, hasPatch, hasNewGame, storage: memoryStorage(), ...watchers });
  try {
    match.begin();
    for (const action of [...(game.play ?? []), ...tourOf(game)])
      await (action.do in INTERRUPTIONS ? INTERRUPTIONS[action.do].run(match, action) : match.play(action));
    await match.compare();
    if (unsettled.length > 0) throw new Fault('records', 'unsettled', unsettled[0]);
    return { judges: match.judges };
  } catch (error) {
    const cause = match.stop() ?? error;
    return {
      judges: match.judges,
      ...(cause instanceof Runaway ? { hasRunAway: true } : { fault: faultFrom(cause) }),
    };
  } finally {
    unsettled.length = 0;
  }
}
