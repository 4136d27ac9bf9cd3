import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('two thousand saves, loads and level changes leave the heap where it was', () => {
  const flags = ['--expose-gc', '--import', 'tsx', '--conditions=savekit-source'];
  const output = execFileSync(process.execPath, [...flags, 'test/levels/leak-process.ts'], {
    encoding: 'utf8',
  });
  const [before, after] = JSON.parse(output);
  // One node left behind in each round would take three times as much.
  expect(after - before).toBeLessThan(400_000);
});
