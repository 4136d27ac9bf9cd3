import { test } from 'vitest';
import { fuzz, READERS } from './fuzz.ts';

test.each(READERS)('the %s reader gives a typed error or a whole world for any input', (...reader) => {
  fuzz(reader, 1, 1500);
});
