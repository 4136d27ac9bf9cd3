import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { bundle } from '../bench/bundle.ts';
import { examplesIn } from '../docs/markdown.ts';

/** The aim is 35 kB, and is not met. This only keeps the bundle from growing. */
const CEILING = 97_000;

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
  expect(files.reduce((sum, file) => sum + gzipSync(file).length, 0)).toBeLessThan(CEILING);
});
