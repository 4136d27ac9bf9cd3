#!/usr/bin/env node
import { run } from './program.ts';

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave early.
    if (error.code !== 'EPIPE') throw error;
  });
}
const exitCode = await run(process.argv);
// A game that `check` has started may hold timers, so the process ends once its output is out.
process.stdout.write('', () => process.stderr.write('', () => process.exit(exitCode)));
