import { beforeAll, describe } from 'vitest';

/** A suite that needs a program. Without it the suite is skipped and says so, unless CI is true: then it fails. */
export function describeWith(program: string | undefined, missing: string, title: string, suite: () => void) {
  const skips = !program && process.env.CI !== 'true';
  // Vitest hides the console output of a file whose tests are all skipped.
  if (skips) process.stderr.write(`Skipped "${title}". ${missing}\n`);
  describe.skipIf(skips)(title, () => {
    beforeAll(() => {
      if (!program) throw new Error(missing);
    });
    suite();
  });
}
