import { expect, test } from 'vitest';
import { program } from '../example.ts';
import { outputOf } from '../support.ts';

test('the ball has its class’s name, and moves in a step', async () => {
  expect(await outputOf(program('Engine'))).toBe('/root/Ball 1');
});
