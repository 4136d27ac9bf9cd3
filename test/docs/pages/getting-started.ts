import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { program } from '../example.ts';
import { outputOf } from '../support.ts';

test('each run of the game prints what the table says', async () => {
  const rows = [...readFileSync('docs/getting-started.md', 'utf8').matchAll(/^\| \d +\| `(.*)`/gm)];
  expect(rows).toHaveLength(3);
  for (const [, line] of rows) expect(await outputOf(program('Getting started'))).toBe(line);
});
