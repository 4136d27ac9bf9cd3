import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build, defaultServerConditions } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { describeWorld } from '../support/world.ts';
import { begin } from './cases/case.ts';
import { CASES } from './cases/index.ts';

const script = fileURLToPath(new URL('second-process.ts', import.meta.url));
const saved: Record<string, object> = {};
let folder: string;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'savekit-world-'));
  for (const [format, [name, makeFormat]] of FORMATS.slice(0, 2).entries()) {
    for (const [index, [title, make]] of CASES.entries()) {
      const { story, game } = begin(make, makeFormat());
      story.play?.(game);
      await writeFile(join(folder, `${format}-${index}`), game.save());
      saved[`${name}: ${title}`] = { format, index, world: describeWorld(game.tree) };
    }
  }
  await writeFile(join(folder, 'worlds.json'), JSON.stringify(saved));
});

afterAll(() => rm(folder, { recursive: true }));

async function restoreIn(...nodeArguments: string[]) {
  const { stdout } = await promisify(execFile)(process.execPath, [...nodeArguments, folder]);
  const { outcomes, classNames } = JSON.parse(stdout);
  expect(outcomes).toEqual(Object.fromEntries(Object.keys(saved).map((title) => [title, 'restored'])));
  return classNames;
}

test('a second process restores every case', async () => {
  expect(await restoreIn('--import', 'tsx', '--conditions=savekit-source', script)).toEqual(['Gate']);
});

test('a minified build restores what a development build saved', async () => {
  const outDir = join(folder, 'build');
  await build({
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true, resolve: { conditions: ['savekit-source', ...defaultServerConditions] } },
    build: { ssr: script, outDir, minify: true, rolldownOptions: { output: { entryFileNames: 'game.mjs' } } },
  });
  expect(await restoreIn(join(outDir, 'game.mjs'))).not.toContain('Gate');
});
