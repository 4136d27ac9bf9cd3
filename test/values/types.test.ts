import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { tool } from '../package/support.ts';

test('types catch mistakes in hooks, in create and in a scene’s props', () => {
  const { stdout, status } = spawnSync(tool('tsc'), ['--project', 'test/values/types'], { encoding: 'utf8' });
  expect([stdout, status]).toEqual(['', 0]);
});
