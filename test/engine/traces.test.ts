import { expect, test } from 'vitest';
import { play, type Step } from './interpreter.ts';
import scenarios from './scenarios.json' with { type: 'json' };

// Each trace is the output of Godot 3.2.3, for a scenario in which Godot 4's source gives the same.
test('there are 70 recorded traces', () => {
  expect(scenarios).toHaveLength(70);
});

test.each(scenarios.map((scenario) => [scenario.name, scenario] as const))('%s', (_, { steps, expected }) => {
  expect(play(steps as Step[])).toEqual(expected);
});
