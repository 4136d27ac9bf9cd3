import { openSettings } from 'savekit';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { newGame } from '../game.ts';
import { captureLog } from '../support.ts';

test('settings are stored outside the slots', async () => {
  const { saves } = newGame();
  const log = captureLog();
  await example('Settings and unlocks');
  expect(log).toEqual([[0.5]]);
  const reopened = await openSettings(saves.storage, { volume: 1, endings: [] });
  expect(reopened.values).toEqual({ volume: 0.5, endings: ['true'] });
  expect(await saves.slots.list()).toEqual([]);
});

test('a second store is apart from the first', async () => {
  const { saves } = newGame();
  await example('A second store');
  const open = (name?: string) => openSettings(saves.storage, { shadows: true }, { name });
  expect([(await open('graphics')).values, (await open()).values]).toEqual([
    { shadows: false },
    { shadows: true },
  ]);
});
