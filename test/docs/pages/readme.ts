import { expect, test } from 'vitest';
import { program } from '../example.ts';
import { outputOf } from '../support.ts';

test('the first example prints 90, and then 80', async () => {
  const path = program('savekit');
  expect([await outputOf(path), await outputOf(path)]).toEqual(['90', '80']);
});

test('the example without the engine prints 1, and then 2', async () => {
  const path = program('savekit', 2);
  expect([await outputOf(path), await outputOf(path)]).toEqual(['1', '2']);
});
