import fc from 'fast-check';
import { test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { checkWalk, walks } from './walk.ts';

test.each(FORMATS.slice(0, 2))('1,500 more random walks end as they should, in %s', (name, make) => {
  fc.assert(
    fc.property(walks, (steps) => checkWalk(steps, make)),
    { seed: name.length * 1000, numRuns: 1500 },
  );
});
