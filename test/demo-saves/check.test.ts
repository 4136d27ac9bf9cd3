import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fromSources, ROOT } from '../cli/support.ts';

test('the demo keeps the saves of all its releases', async () => {
  const releases = readdirSync(join(ROOT, 'demo/releases')).filter((name) => name.endsWith('.json'));
  const result = await fromSources([
    'check',
    'demo/game/index.ts',
    ...releases.flatMap((name) => ['--release', `demo/releases/${name}`]),
    '--saves',
    'demo/releases/saves',
    '--json',
  ]);
  expect(result.err).toBe('');
  const { results } = result.json;
  expect(results.flatMap(({ problems }) => problems)).toEqual([]);
  expect(results).toContainEqual(expect.objectContaining({ about: 'release 1.0', notes: [] }));
  expect(results.map(({ visited }) => visited)).toContainEqual(['res://cavern', 'res://meadow']);
  expect(result.code).toBe(0);
});
