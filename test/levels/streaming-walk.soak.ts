import fc from 'fast-check';
import { test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { checkStreamingWalk, streamingWalks } from './streaming-walk.ts';

test.each(FORMATS.slice(0, 2))('more streaming walks end as they should, in %s', (name, make) =>
  fc.assert(
    fc.asyncProperty(streamingWalks, (walk) => checkStreamingWalk(walk, make)),
    { seed: name.length * 1000, numRuns: 350 },
  ),
);
