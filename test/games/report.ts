import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { checkGame } from './check.ts';
import { everyStep, type Feature, type Game, scriptsOf } from './game.ts';
import { generate } from './generate.ts';
import type { Fault } from './oracle/fault.ts';
import { shrink } from './shrink.ts';

export function print(game: Game): string {
  return inspect(game, { depth: null, breakLength: 110, compact: 6 });
}

/** What a shrunk game is made of. Games with the same ingredients mostly show the same fault. */
export function ingredientsOf(game: Game): string {
  const words = scriptsOf(game).flatMap(([name, script]) =>
    everyStep(script).map((step) => (name === 'play' ? step.do : `${name.split('.').at(-1)}:${step.do}`)),
  );
  return [...new Set([...words, ...(game.hero ? ['hero'] : [])])].sort().join(' ');
}

/** The fault, a line for `pinned.ts`, and what happened in order. */
export async function explain(game: Game, fault: Fault): Promise<string> {
  const lines: string[] = [];
  await checkGame(game, { log: (line) => lines.push(line) });
  return `${fault.message}\n\n${print(game)}\n\n${lines.slice(-60).join('\n')}\n`;
}

export interface Survey {
  faults: Map<number, Fault>;
  runaways: number;
  /** How many loads each judge has passed. */
  judged: Record<string, number>;
}

/** Checks the games of the seeds from `first` on. */
export async function survey(first: number, count: number, features?: readonly Feature[]): Promise<Survey> {
  const result: Survey = { faults: new Map(), runaways: 0, judged: {} };
  for (let seed = first; seed < first + count; seed++) {
    const { fault, hasRunAway, judges } = await checkGame(generate(seed, features));
    if (fault) result.faults.set(seed, fault);
    if (hasRunAway) result.runaways++;
    for (const judge of judges) result.judged[judge] = (result.judged[judge] ?? 0) + 1;
  }
  return result;
}

/** Fails with the first bad game, shrunk. It also fails if too few games come to a verdict. */
export async function assertGames(first: number, count: number): Promise<void> {
  const { faults, runaways, judged } = await survey(first, count);
  for (const [seed, found] of faults) {
    const { game, fault } = await shrink(generate(seed), found);
    const seeds = [...faults.keys()].slice(0, 10).join(', ');
    assert.fail(`${faults.size} of ${count} games fail, first ${seeds}.\n${await explain(game, fault)}`);
  }
  assert.ok(runaways < count * 0.02, `${runaways} of ${count} games ran away`);
  assert.ok(
    judged['playing on'] > 2 * (judged['its save alone'] ?? 0),
    `Too many loads are excused: ${inspect(judged)}`,
  );
}
