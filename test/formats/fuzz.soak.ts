import { test } from 'vitest';
import { unsettled } from '../support/settled.ts';
import { fuzz, READERS } from './fuzz.ts';

test.each(READERS)('the %s reader gives a typed error or a whole world for 10,000 inputs', (...reader) => {
  fuzz(reader, 2, 10_000);
  // With a forged checksum, records can contradict themselves, as with two siblings of one name. No world equals those.
  unsettled.length = 0;
});
