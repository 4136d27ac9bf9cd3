import { describe } from 'vitest';

/** A suite that is skipped and says so while something is `missing`, unless CI is true. */
export function describeUnless(missing: string | undefined, title: string, suite: () => void) {
  const skips = missing !== undefined && process.env.CI !== 'true';
  // Vitest hides the console output of a file whose tests are all skipped.
  if (skips) process.stderr.write(`Skipped "${title}". ${missing}\n`);
  describe.skipIf(skips)(title, suite);
}
