import fc from 'fast-check';
import { test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { checkStreamingWalk, streamingWalks } from './streaming-walk.ts';

test.each(FORMATS.slice(0, 2))('saves never change a walk through streamed chunks, in %s', (_, make) =>
  fc.assert(
    fc.asyncProperty(streamingWalks, (walk) => checkStreamingWalk(walk, make)),
    { seed: 1, numRuns: 15 },
  ),
);
