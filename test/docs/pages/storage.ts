import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { defaultStorage, type SaveStorage } from 'savekit';
import { expect, onTestFinished, test } from 'vitest';
import { describeInBrowser, startSite } from '../../support/browser.ts';
import { example } from '../example.ts';
import { newGame, newTree } from '../game.ts';
import { captureLog } from '../support.ts';

test('saves go to the chosen folder', async () => {
  const { tree } = newTree();
  const folder = join(homedir(), 'chosen');
  const { saves } = await example('Where saves are stored');
  await saves.saveGame('Slot 1');
  expect(readdirSync(folder)).toContain('Slot 1.json');
});

test('a wrapper sees each write, and the inner storage gets it', async () => {
  const log = captureLog();
  const { storage } = await example('Your own storage');
  const { saves } = newGame({ storage });
  await saves.saveGame('Wrapped');
  expect(log).toEqual([['Writing', ['saves', 'Wrapped']]]);
  expect(await newGame({ storage: defaultStorage('my-game') }).saves.slots.has('Wrapped')).toBe(true);
  await saves.slots.delete('Wrapped');
});

describeInBrowser('the manual’s export and import', () => {
  test('downloads the slot, and replaces it with the chosen file', async () => {
    const site = await startSite(new URL('storage.browser.ts', import.meta.url));
    onTestFinished(() => site.close());
    const page = await site.open();
    const chosen = newGame();
    chosen.player.health = 25;
    const buffer = Buffer.from(chosen.saves.saveSceneTreeInMemory());
    await page.setInputFiles('input', { name: 'mine.json', mimeType: 'application/json', buffer });

    const [download, health] = await Promise.all([
      page.waitForEvent('download'),
      page.evaluate('entry.swap(70)'),
    ]);
    expect([download.suggestedFilename(), health]).toEqual(['save.json', 25]);
    chosen.saves.loadSceneTreeFromMemory(readFileSync(await download.path()));
    expect(chosen.player.health).toBe(70);
  });
});
