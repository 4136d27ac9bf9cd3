import fc from 'fast-check';
import { test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { checkWalk, walks } from './walk.ts';

test.each(FORMATS.slice(0, 2))(
  'saves, restarts and checkpoints never change a random walk, in %s',
  (_, make) => {
    fc.assert(
      fc.property(walks, (steps) => checkWalk(steps, make)),
      { seed: 4, numRuns: 25 },
    );
  },
);
