import { test } from 'vitest';
import { fuzz, READERS } from './fuzz.ts';

test.each(READERS)('the %s reader gives a typed error or a whole world for 30,000 inputs', (...reader) => {
  for (const seed of [2, 3, 4]) fuzz(reader, seed, 10_000);
});
