import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { dataFolderIn } from './data-folder.ts';
import { generate, GENERATED } from './generate.ts';
import { examplesIn } from './markdown.ts';

// The examples use the default storage, so the data folder moves before anything imports savekit.
const home = mkdtempSync(join(tmpdir(), 'savekit-docs-'));
for (const [name, value] of Object.entries(dataFolderIn(home))) vi.stubEnv(name, value);
afterAll(() => rmSync(home, { recursive: true, force: true }));
beforeEach(() => expect.hasAssertions());

const { suites, unmatched } = generate();

test('every example has a test, and every test its example', () => {
  expect(unmatched).toEqual([]);
});

test('examples are found under their headings, however they are fenced', () => {
  const page =
    '# A\n```sh\n# no\n```\n```ts\na\n```\n- item\n  ~~~javascript title\n  b\n  ~~~\n## B\n````js\nc\n````\n';
  expect(examplesIn('page.md', page)).toMatchObject([
    { heading: 'A', order: 1, line: 5, language: 'ts', code: 'a\n' },
    { heading: 'A', order: 2, line: 9, language: 'js', code: '  b\n' },
    { heading: 'B', order: 1, line: 13, language: 'js', code: 'c\n' },
  ]);
});

test('every example compiles strictly against the sources', () => {
  const tsc = spawnSync('node_modules/.bin/tsc', ['--project', GENERATED], { encoding: 'utf8' });
  expect(tsc.stderr).toBe('');
  // A JavaScript example has no annotations on its parameters.
  const errors = tsc.stdout.split('\n').filter((line) => line && !/\.js\(.*error TS7006/.test(line));
  expect(errors).toEqual([]);
});

for (const suite of suites) describe(suite.replace('.ts', '.md'), () => import(join(GENERATED, suite)));
