import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Random } from '../../engine/random.ts';
import { describeInEachBrowser, temporarySite } from '../support/browsers/index.ts';
import { type Entry, goldIn, openGame, PAGE } from './support.ts';
import { syncTests } from './sync.ts';

declare const entry: Entry;

const SIZES = [100, 100_000, 3_000_000];

describeInEachBrowser('saves', (profile) => {
  describe('sync', () => syncTests(profile));

  test('a page that saves in a loop leaves at any moment, and loses no confirmed save', async () => {
    const { tab } = await openGame(profile());
    const random = new Random(1);
    const landed = { small: 0, large: 0 };
    await tab.evaluate(async () => {
      for (const gold of [1, 2]) await entry.game.save('a', gold);
    });
    for (let round = 0; round < 72; round++) {
      const [size, hasAutosave, isReload] = [SIZES[round % 3]!, round % 2 === 0, round % 4 < 2];
      await tab.navigate(
        async (how) => {
          const { game } = entry;
          await game.saves.loadGame('a');
          game.player.cargo = entry.noise(how.size);
          sessionStorage.confirmed = game.player.gold;
          addEventListener('pagehide', () => (sessionStorage.last = game.player.gold += 0.5));
          if (how.hasAutosave) entry.startAutosave();
          const leave = () => (how.isReload ? location.reload() : location.assign(`${location.href}&on`));
          setTimeout(leave, how.delay);
          void (async () => {
            for (;;)
              sessionStorage.confirmed = (
                await game.save('a', Math.floor(game.player.gold) + 1, {
                  meta: Math.floor(game.player.gold) + 1,
                })
              ).meta;
          })();
        },
        { size, hasAutosave, isReload, delay: random.next() * (size > 1e6 ? 300 : 60) },
      );
      const { confirmed, last } = await tab.evaluate(() => ({
        confirmed: +sessionStorage.confirmed,
        last: +sessionStorage.last,
      }));
      const found = await goldIn(tab);
      const about = JSON.stringify({ round, confirmed, last, found });
      expect(
        found.map((gold) => typeof gold),
        about,
      ).toEqual(found.map(() => 'number'));
      expect(found.length, about).toBeGreaterThan(1);
      expect(found[0], about).toBeGreaterThanOrEqual(confirmed);
      if (hasAutosave && size < 1e6) expect(found[0], about).toBe(last);
      if (hasAutosave && found[0] === last) landed[size < 1e6 ? 'small' : 'large']++;
    }
    expect(
      await tab.evaluate(async () => [await entry.game.slots.backups('a'), await entry.parked()]),
    ).toEqual([expect.not.arrayContaining([expect.objectContaining({ isKept: true })]), 0]);
    console.log(profile().engine.name, landed);
  });

  test('a browser that is killed while it saves loses no confirmed save', async () => {
    let confirmed = 0;
    const site = await temporarySite(PAGE, {
      handle({ url }, response) {
        confirmed = Number(/gold=(\d+)/.exec(url!)?.[1] ?? confirmed);
        response.end();
      },
    });
    const random = new Random(2);
    let tab = await profile().open(site);
    await tab.evaluate(() => entry.game.save('a', 0));
    for (let round = 0; round < 9; round++) {
      const before = confirmed;
      await tab.evaluate(
        async (size) => {
          const { game } = entry;
          await game.saves.loadGame('a');
          game.player.cargo = entry.noise(size);
          void (async () => {
            for (;;) {
              await game.save('a', game.player.gold + 1);
              void fetch(`/confirmed?gold=${game.player.gold}`);
            }
          })();
        },
        SIZES[round % 3]!,
      );
      await expect.poll(() => confirmed, { timeout: 30_000 }).toBeGreaterThan(before + 1);
      await sleep(random.next() * 200);
      await profile().crash();
      tab = await profile().open(site);
      const [gold, backup] = await goldIn(tab);
      expect(gold).toBeGreaterThanOrEqual(confirmed);
      expect(backup).toBe(Number(gold) - 1);
      confirmed = Number(gold);
    }
  });

  test('a save of 30 MB at exit destroys nothing', async () => {
    const { tab } = await openGame(profile());
    await tab.navigate(async () => {
      await entry.game.save('a', 1);
      entry.startAutosave();
      Object.assign(entry.game.player, { gold: 2, cargo: entry.noise(30_000_000) });
      location.reload();
    });
    const found = await goldIn(tab);
    expect([[1], [2, 1]]).toContainEqual(found);
    console.log(profile().engine.name, found);
  });

  test('two tabs that race on one slot lose nothing', async () => {
    const { site, tab } = await openGame(profile());
    await tab.evaluate(() => entry.game.save('a', 0));
    const tabs = [tab, await profile().open(site)];
    const conflicts = await Promise.all(tabs.map((each) => each.evaluate(() => entry.game.earn('a', 100))));
    expect(await goldIn(tab)).toEqual([200, 199]);
    console.log(profile().engine.name, { conflicts });
  });

  test('a page that is busy for longer than the timeout does not take that for silence', async () => {
    const { tab } = await openGame(profile());
    const code = await tab.evaluate(async () => {
      const saving = entry.codeOf(entry.game.slots.has('a'));
      await entry.sleep(0);
      for (const end = performance.now() + 8000; performance.now() < end;);
      return saving;
    });
    expect(code).toBe('done');
  });
});
