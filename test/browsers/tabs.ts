import { expect, test } from 'vitest';
import type { Profile } from '../support/browsers/index.ts';
import { type Entry, goldIn, openGame } from './support.ts';

declare const entry: Entry;

const PATIENT = { timeout: 10_000 };

export function tabTests(profile: () => Profile) {
  test('a change of tab writes the autosave, and the tab that falls behind loses nothing of either', async () => {
    const { site, tab: first } = await openGame(profile());
    await first.evaluate(async () => {
      await entry.game.save('a', 1);
      entry.startAutosave({ every: 1 });
      entry.game.player.gold = 2;
    });
    const second = await profile().open(site);
    const state = () =>
      first.evaluate(async () => [document.visibilityState, entry.written, await entry.parked()]);
    await expect.poll(state, PATIENT).toEqual(['hidden', [2], 0]);
    expect(await goldIn(second)).toEqual([2, 1]);

    await second.evaluate(async () => {
      await entry.game.saves.loadGame('a');
      await entry.game.save('a', 50);
    });
    await first.evaluate(() => {
      entry.game.player.gold = 3;
      entry.game.tree.step(1);
    });
    await expect.poll(() => first.evaluate(() => entry.failures), PATIENT).toEqual(['conflict']);

    // The game has run on while hidden. What it writes as it closes is kept beside the other tab's save.
    await first.navigate(() => {
      entry.game.player.gold = 4;
      entry.game.tree.step(0.1);
      location.reload();
    });
    expect(await goldIn(first)).toEqual([50, 4, 2]);
  });

  test('slots.changed tells of writes and deletes in another tab, and racing tabs lose nothing', async () => {
    const { site, tab: first } = await openGame(profile());
    const second = await profile().open(site);
    await first.evaluate(() => {
      const { slots } = entry.game;
      slots.changed.connect((name) => entry.written.push(name));
    });
    await second.evaluate(async () => {
      await entry.game.save(['Ann', 'b'], 0);
      await entry.game.slots.delete(['Ann', 'b']);
      await entry.game.save('a', 0);
    });
    await expect
      .poll(() => first.evaluate(() => entry.written), PATIENT)
      .toEqual([['Ann', 'b'], ['Ann', 'b'], ['a']]);

    await Promise.all([first, second].map((tab) => tab.evaluate(() => entry.game.earn('a', 15))));
    expect(await goldIn(first)).toEqual([30, 29]);
  });

  test('the newest save comes first after a reload with the clock set back', async () => {
    const { tab } = await openGame(profile());
    await tab.evaluate(() => entry.game.save('before', 1));
    await tab.reload();
    const names = await tab.evaluate(async () => {
      const past = Date.now() - 3_600_000;
      Date.now = () => past;
      await entry.game.save('later', 2);
      return (await entry.game.slots.list()).map(({ name }) => name[0]);
    });
    expect(names).toEqual(['later', 'before']);
  });
}
