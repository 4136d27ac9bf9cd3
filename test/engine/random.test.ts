import type { Random } from 'savekit/engine';
import { expect, test } from 'vitest';
import { newTree } from './support.ts';

const draw = (random: Random, count = 5) => Array.from({ length: count }, () => random.next());

test('a seed gives one sequence, and the default seed is 0', () => {
  expect(draw(newTree({ seed: 7 }).random)).toEqual(draw(newTree({ seed: 7 }).random));
  expect(draw(newTree().random)).toEqual(draw(newTree({ seed: 0 }).random));
});

test('the sequence is fixed, since saved games go on with it', () => {
  expect(draw(newTree({ seed: 1 }).random, 2)).toMatchInlineSnapshot(`
    [
      0.3133835461865825,
      0.32229898687631753,
    ]
  `);
});

test('seeds that are close, fractional or large give different sequences', () => {
  const seeds = [0, 1, 2, -1, 0.5, 2 ** 32, 2 ** 32 + 1];
  expect(new Set(seeds.map((seed) => newTree({ seed }).random.next())).size).toBe(seeds.length);
});

test('numbers spread evenly from 0 up to 1', () => {
  const tenths = Array.from({ length: 10 }, () => 0);
  for (const number of draw(newTree().random, 50_000)) tenths[Math.floor(number * 10)]++;
  expect(Object.values(tenths).map((count) => Math.round(count / 1000))).toEqual(Array(10).fill(5));
});

test('the state is a copy from which another generator goes on', () => {
  const [original, other] = [newTree({ seed: 3 }).random, newTree().random];
  const { state } = original;
  const expected = draw(original);
  other.state = state;
  expect(draw(other)).toEqual(expected);
});
