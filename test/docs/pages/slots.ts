import { SaveError } from 'savekit';
import { expect, onTestFinished, test, vi } from 'vitest';
import { example } from '../example.ts';
import { newGame } from '../game.ts';
import { captureLog, gameWithDamagedSlot } from '../support.ts';

test('a profile’s slots are listed with their dates and meta', async () => {
  const { saves } = newGame();
  await saves.saveGame(['Bob', 'Slot 1']);
  const log = captureLog();
  await example('Save slots');
  expect(log).toEqual([[['Alice', 'Slot 1'], expect.any(Number), { place: 'Crypt' }]]);
});

test('Continue falls back to a backup, and says so', async () => {
  const { saves, player } = await gameWithDamagedSlot('end');
  const showMessage = vi.fn();
  await example('Continue');
  expect([player.health, showMessage.mock.calls.length]).toEqual([70, 1]);
});

test('a menu follows the slots', async () => {
  const { saves } = newGame();
  const showSlots = vi.fn();
  await example('List the slots');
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

test('a copy is renamed over another slot, and outlives its original', async () => {
  const { saves, player } = newGame();
  await saves.saveGame('Slot 2');
  player.health = 7;
  await saves.saveGame('Auto');
  await example('Copy, rename and delete');
  player.health = 0;
  await saves.loadGame('Slot 2');
  expect([player.health, await saves.slots.list()]).toMatchObject([7, [{ name: ['Slot 2'] }]]);
});

test.each([true, false])('the player settles a conflict (replacing: %s)', async (replaces) => {
  const { saves, player } = newGame();
  const slot = 'Slot 1';
  await saves.saveGame(slot);
  const rival = newGame({ storage: saves.storage });
  await rival.saves.loadGame(slot);
  rival.player.health = 5;
  await rival.saves.saveGame(slot);
  const ask = async (_: string) => replaces;
  await example('Conflicts');
  await rival.saves.loadGame(slot);
  expect([player.health, rival.player.health]).toEqual(replaces ? [100, 100] : [5, 5]);
  expect((await saves.slots.backups(slot)).some(({ isKept }) => isKept)).toBe(replaces);
});
