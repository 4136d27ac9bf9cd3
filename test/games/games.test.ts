import { expect, test } from 'vitest';
import { checkGame } from './check.ts';
import { everyStep, FEATURES, scriptsOf } from './game.ts';
import { generate } from './generate.ts';
import { INTERRUPTIONS } from './oracle/interruptions.ts';
import { PINNED } from './pinned.ts';
import { assertGames, explain } from './report.ts';
import { STEPS } from './steps/index.ts';

test('generated games cannot tell whether they were saved', () => assertGames(0, 80));

test.each(Object.entries(PINNED))('%s', async (_, game) => {
  const { fault, hasRunAway } = await checkGame(game);
  if (fault) expect.fail(await explain(game, fault));
  expect(hasRunAway).toBeUndefined();
});

test('a seed always gives the same game, and the first 1,200 use every kind of step', () => {
  const used = new Set<string>();
  for (let seed = 0; seed < 1200; seed++)
    for (const [, script] of scriptsOf(generate(seed)))
      for (const step of everyStep(script)) used.add(step.do);
  expect([...used]).toEqual(expect.arrayContaining(Object.keys({ ...STEPS, ...INTERRUPTIONS })));
  expect(generate(5)).toEqual(generate(5, FEATURES));
});
