import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { run } from '../package/support.ts';
import { bundle, chromiumPath, describeInBrowser } from '../support/browser.ts';
import { builtPackage } from '../support/built-package.ts';
import { edited, emptyObjects, list, mob, nodes, signed, statues, TOO_LARGE } from './files.ts';
import { formats, start } from './game.js';

const folder = builtPackage(new URL('game.js', import.meta.url), new URL('child.js', import.meta.url));
const CAP = '--max-old-space-size=48';

function write(files: Record<string, Uint8Array>) {
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return Object.keys(files);
}

/** It rejects if the process dies. */
async function capped(action: string, files: Record<string, Uint8Array>, env = {}) {
  return JSON.parse(await run('node', [CAP, 'child.js', action, ...write(files)], folder, env));
}

async function expectAll(action: string, outcome: string, files: Record<string, Uint8Array>) {
  const expected = Object.fromEntries(Object.keys(files).map((name) => [name, outcome]));
  expect((await capped(action, files)).results).toEqual(expected);
}

const record = (i: number) => ({ x: i / 7, y: i % 9, kind: 'tree' });

describe('with a heap of 48 MB', () => {
  test('a file that would not fit is too large, and changes nothing', async () => {
    const files = Object.fromEntries(Object.entries(TOO_LARGE).map(([name, make]) => [name, make()]));
    await expectAll('load', 'too-large', files);
  });

  test('a save that takes most of it opens', async () => {
    await expectAll('load', 'ok', {
      records: list(formats.gzip, 180_000, record),
      objects: list(formats.sealed, 370_000, () => ({})),
      nodes: nodes(formats.json, 35_000, mob),
      // Buffers are not part of the heap.
      voxels: list(formats.binary, 1, () => new Uint8Array(60e6)),
    });
  });

  test("garbage does not count, and the game's own objects do", async () => {
    const files = { save: list(formats.binary, 250_000, record) };
    await expectAll('reload', 'ok', files);
    await expectAll('crowded', 'too-large', files);
  });

  test('constructors that fill it fail the load', () =>
    expectAll('load', 'too-large', { save: statues(5000) }));

  test('so does the copy for a migration', () =>
    expectAll('migrate', 'too-large', { save: nodes(formats.binary, 35_000, mob) }));

  test.each(['list', 'import'])('%s refuses a header that would not fit', async (action) => {
    const json = signed(edited('"M"', `[${emptyObjects(8e5)}]`));
    const binary = start({ format: formats.binary }).saveSceneTreeInMemory({ meta: Array(8e5).fill({}) });
    await expectAll(action, 'too-large', { json, gzip: gzipSync(json), binary });
  });

  test('settings give way to their defaults', () =>
    expectAll('settings', 'too-large', {
      wide: Buffer.from(`{"a":[${emptyObjects(8e5)}]}`),
      indented: Buffer.from(`{"a":${'['.repeat(1000)}${'0,'.repeat(100_000)}0${']'.repeat(1000)}}`),
    }));

  test('the command says why it cannot go on', async () => {
    const [text, many] = write({
      text: TOO_LARGE['empty objects in gzip'](),
      many: nodes(formats.binary, 35_000, mob),
    });
    for (const args of [
      ['verify', text],
      ['inspect', many],
      ['diff', many, many],
    ]) {
      await expect(run('node', [CAP, 'dist/savekit/cli/main.js', ...args], folder)).rejects.toMatchObject({
        cause: { code: 2, stderr: expect.stringContaining('needs more memory') },
      });
    }
  });
});

test.each(['load', 'import'])('in a small container, %s stops unpacking in time', async (action) => {
  const spaces = gzipSync(Buffer.alloc(4e7, ' '));
  const file = Buffer.concat([gzipSync('{'), ...Array(10).fill(spaces)]);
  const { results, peakBytes } = await capped(action, { file }, { CONTAINER_BYTES: '300000000' });
  expect(results).toEqual({ file: 'too-large' });
  expect(peakBytes).toBeLessThan(300_000_000);
});

describeInBrowser('in a page with a heap of 64 MB', () => {
  test('a save opens, and a file that would not fit is too large', async () => {
    const code = (await bundle(new URL('game.js', import.meta.url))).get('/entry.js');
    const browser = await chromium.launch({
      executablePath: chromiumPath,
      args: ['--js-flags=--max-old-space-size=64'],
    });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.evaluate(`import(URL.createObjectURL(new Blob([${JSON.stringify(code)}], { type: 'text/javascript' })))
      .then((game) => void (globalThis.game = game))`);
    const load = (bytes: Uint8Array) =>
      page.evaluate(`try {
        game.start().loadSceneTreeFromMemory(Uint8Array.fromBase64('${Buffer.from(bytes).toString('base64')}')).edited;
      } catch (error) { error.code; }`);
    expect(await load(gzipSync(edited('"X"', emptyObjects(4e6))))).toBe('too-large');
    expect(await load(list(formats.gzip, 700_000, () => ({})))).toBe(false);
  });
});
