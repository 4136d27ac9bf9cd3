import { readFileSync } from 'node:fs';
import { autosave, openSettings, SaveError } from 'savekit';
import { expect, onTestFinished, test, vi } from 'vitest';
import { describeInBrowser, startSite } from '../../support/browser.ts';
import { example } from '../example.ts';
import { newGame } from '../game.ts';
import { captureLog, gameWithDamagedSlot } from '../support.ts';

test('a profile’s slots are listed with their dates and meta', async () => {
  const { saves } = newGame();
  await saves.saveGame(['Bob', 'Slot 1']);
  const log = captureLog();
  await example('Slots and storage');
  expect(log).toEqual([[['Alice', 'Slot 1'], expect.any(Number), { place: 'Crypt' }]]);
});

test('Continue falls back to a backup, and says so', async () => {
  const { saves, player } = await gameWithDamagedSlot('end');
  const showMessage = vi.fn();
  await example('Continue');
  expect([player.health, showMessage.mock.calls.length]).toEqual([70, 1]);
});

test.each([true, false])('an autosave recovers from a conflict (playing on: %s)', async (playsOn) => {
  const { saves, player } = newGame();
  const auto = autosave(saves, 'Auto');
  auto.failed.connect(() => {});
  const ask = async (_: string) => playsOn;
  await example('When the autosave cannot write');
  await auto.saveNow();
  const rival = newGame({ storage: saves.storage });
  rival.player.health = 5;
  await rival.saves.saveGame('Auto');
  expect(await auto.saveNow()).toBe(false);
  await vi.waitFor(() => expect(auto.status).toBe('on'));
  expect([await auto.stop(), player.health]).toEqual([true, playsOn ? 100 : 5]);
});

test('a menu follows the slots', async () => {
  const { saves } = newGame();
  const showSlots = vi.fn();
  await example('Slots');
  await saves.saveGame('Slot 1');
  await vi.waitFor(() => expect(showSlots.mock.calls).toMatchObject([[[{ name: ['Slot 1'] }]]]));
});

test('the game from before a new one is loaded', async () => {
  const { saves, player } = newGame();
  const slot = 'Slot 1';
  player.health = 7;
  await saves.saveGame(slot);
  saves.newGame();
  for (let count = 0; count < 3; count++) await saves.saveGame(slot);
  await example('Kept saves');
  expect(player.health).toBe(7);
});

test('a profile is a prefix of whole segments', async () => {
  const { saves } = newGame();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  for (const name of ['Alice/A', 'Alice/C', 'Alice/B', 'Alice Smith/A']) {
    vi.advanceTimersByTime(1000);
    await saves.saveGame(name.split('/'));
  }
  const { profiles, latest } = await example('Names and profiles');
  expect([profiles, latest?.name]).toEqual([new Set(['Alice', 'Alice Smith']), ['Alice', 'B']]);
  expect(await saves.slots.list()).toMatchObject([{ name: ['Alice Smith', 'A'] }]);
});

test('a damaged slot gives way to its backup, and another failure is passed on', async () => {
  const { saves, slot, player } = await gameWithDamagedSlot('end');
  async function load(slot: string) {
    await example('Backups and damage');
  }
  await load(slot);
  expect(player.health).toBe(70);
  await expect(load('Nowhere')).rejects.toMatchObject({ code: 'not-found' });
});

test('an earlier autosave is loaded, and stop writes once more unless the player is dead', async () => {
  async function healthInSlotAfter(earlierHealth: number) {
    const { saves, player } = newGame();
    for (const health of [earlierHealth, 40]) {
      player.health = health;
      await saves.saveGame(['Alice', 'Auto']);
    }
    const showWarning = (code: string) => expect.unreachable(code);
    await example('Autosave');
    expect(player.health).toBe(earlierHealth);
    await saves.loadGame(['Alice', 'Auto']);
    return player.health;
  }
  expect([await healthInSlotAfter(70), await healthInSlotAfter(0)]).toEqual([70, 40]);
});

test('settings are stored outside the slots', async () => {
  const { saves } = newGame();
  const log = captureLog();
  await example('Settings and unlocks');
  expect(log).toEqual([[0.5]]);
  const reopened = await openSettings(saves.storage, { volume: 1, endings: [] });
  expect(reopened.values).toEqual({ volume: 0.5, endings: ['true'] });
  expect(await saves.slots.list()).toEqual([]);
});

describeInBrowser('the manual’s export and import', () => {
  test('downloads the slot, and replaces it with the chosen file', async () => {
    const site = await startSite(new URL('slots-and-storage.browser.ts', import.meta.url));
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
