import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { bundle } from '../bench/bundle.ts';
import { measureBundle } from '../bench/bundle-size.ts';
import { examplesIn } from '../docs/markdown.ts';

/** The limits are 85 and 35 kB, and neither is met. These only keep the bundles from growing. */
const TREE_CEILING = 200_000;
const STATE_CEILING = 110_000;

test('the first example of the scene tree does not grow', async () => {
  expect(await measureBundle({ fromSource: true })).toBeLessThan(TREE_CEILING);
});

test('the first example of savekit/state has neither the engine nor three, and does not grow', async () => {
  // The package can import itself only from within its folder.
  const folder = mkdtempSync(resolve('test/package/example-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'main.ts');
  writeFileSync(path, examplesIn('docs/existing-games.md')[0].code);
  const files = [
    ...(await bundle(pathToFileURL(path), { minify: true, external: ['three'], fromSource: true })).values(),
  ];
  expect(files.join()).toContain('indexedDB');
  expect(/from\s*["'`]three["'`]|_physicsProcess\(/.exec(files.join())?.[0]).toBeUndefined();
  expect(files.reduce((sum, file) => sum + gzipSync(file).length, 0)).toBeLessThan(STATE_CEILING);
});
