import { expect, test } from 'vitest';
import { program } from '../example.ts';
import { outputOf } from '../support.ts';

test('the first example prints 90, and then 80', async () => {
  const path = program('savekit');
  expect([await outputOf(path), await outputOf(path)]).toEqual(['90', '80']);
});
