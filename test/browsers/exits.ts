import { expect, test } from 'vitest';
import type { Profile } from '../support/browsers/index.ts';
import { type Entry, goldIn, openGame } from './support.ts';

declare const entry: Entry;

export function exitTests(profile: () => Profile) {
  test('progress outlives a reload before the first save, after a load and after a new game', async () => {
    const { tab } = await openGame(profile());
    async function playAndReload(start: 'nothing' | 'load' | 'new game', gold: number) {
      await tab.navigate(
        async (how, earned) => {
          const { saves, player } = entry.game;
          entry.startAutosave();
          if (how === 'load') await saves.loadGame('a');
          if (how === 'new game') saves.newGame('res://level');
          Object.assign(player, { gold: earned, cargo: entry.noise(50_000) });
          location.reload();
        },
        start,
        gold,
      );
      return goldIn(tab);
    }
    expect(await playAndReload('nothing', 1)).toEqual([1]);
    expect(await playAndReload('load', 2)).toEqual([2, 1]);
    expect(await playAndReload('load', 3)).toEqual([3, 2]);
    // A page that has chosen no game replaces nothing.
    expect(await playAndReload('nothing', 4)).toEqual([3, 2]);
    expect(await playAndReload('new game', 5)).toEqual([5, 3]);
    const state = await tab.evaluate(async () => [await entry.game.slots.backups('a'), await entry.parked()]);
    expect(state).toMatchObject([[{ isKept: true }], 0]);
  });

  test('it outlives a navigation while a write is under way, and a closed tab destroys nothing', async () => {
    const { site, tab } = await openGame(profile());
    await tab.navigate(async () => {
      const { game } = entry;
      await game.save('a', 1);
      entry.startAutosave();
      void game.save('a', 2);
      game.player.gold = 3;
      location.replace(`${location.href}&elsewhere`);
    });
    // A list, which is what a title screen starts with.
    expect(await tab.evaluate(() => entry.game.slots.list())).toMatchObject([{ name: ['a'], meta: 3 }]);

    await tab.navigate(async () => {
      await entry.game.saves.loadGame('a');
      addEventListener('pagehide', () => void auto.stop());
      const auto = entry.startAutosave();
      entry.game.player.gold = 4;
      location.reload();
    });
    await tab.evaluate(async () => {
      await entry.game.saves.loadGame('a');
      entry.startAutosave();
      entry.game.player.gold++;
    });
    await tab.close();
    // WebKitGTK tells a page nothing as its tab closes.
    const [gold] = await goldIn(await profile().open(site));
    expect([4, 5]).toContain(gold);
  });

  test('a page that is left in the middle of its reads and writes does not hold up the next, and can come back', async () => {
    const { tab } = await openGame(profile());
    await tab.navigate(async () => {
      const { game } = entry;
      await game.save('a', 1);
      addEventListener('pagehide', () => entry.written.push(entry.codeOf(game.slots.has('a'))), {
        once: true,
      });
      addEventListener('pagehide', () => entry.written.push(entry.codeOf(game.storage.list(['saves'], 0))), {
        capture: true,
        once: true,
      });
      location.assign(`${location.href}&elsewhere`);
    });
    expect(await tab.evaluate(() => entry.codeOf(entry.game.save('a', 2)))).toBe('done');
    await tab.navigate(() => history.back());
    // Firefox loads the page anew.
    expect([[], ['done', 'done']]).toContainEqual(await tab.evaluate(() => Promise.all(entry.written)));
  });

  test('a save that fits localStorage lands, so does a larger one whose changes fit, and any other destroys nothing', async () => {
    const { tab } = await openGame(profile());
    await tab.evaluate(() => entry.game.save('a', 1));
    const grow = (gold: number, isAllNew: boolean) =>
      tab.navigate(
        async (size, replaces) => {
          const { saves, player } = entry.game;
          await saves.loadGame('a');
          entry.startAutosave();
          const kept = replaces ? '' : player.cargo;
          Object.assign(player, { gold: size, cargo: entry.noise(size - kept.length) + kept });
          location.reload();
        },
        gold,
        isAllNew,
      );
    await grow(1_950_000, true);
    await grow(3_000_000, false);
    expect(await goldIn(tab)).toEqual([3_000_000, 1_950_000]);
    await grow(2_100_000, true);
    expect([
      [3_000_000, 1_950_000],
      [2_100_000, 3_000_000],
    ]).toContainEqual(await goldIn(tab));
  });
}
