import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeInBrowser, type Site, startSite } from '../support/browser.ts';

declare const entry: typeof import('./page.ts');

describeInBrowser('slots in Chromium', () => {
  let site: Site;
  beforeAll(async () => {
    site = await startSite(new URL('./page.ts', import.meta.url));
  });
  afterAll(() => site?.close());

  async function twoTabs() {
    const a = await site.open();
    await a.evaluate(() => entry.game.save('a', 0));
    return [a, await site.open(a.context())] as const;
  }

  test("two tabs load a slot, A saves, B autosaves: B gets a conflict and A's progress stays", async () => {
    const [a, b] = await twoTabs();
    for (const tab of [a, b]) await tab.evaluate(() => entry.game.saves.loadGame('a'));
    await a.evaluate(() => entry.game.save('a', 50));
    const failures = await b.evaluate(async () => {
      const auto = entry.startAutosave();
      entry.game.tree.step(1);
      await auto.stop({ save: false });
      entry.startAutosave();
      return entry.failures;
    });
    expect(failures).toEqual(['conflict']);
    // B's last write, as it closes, is refused too.
    await site.reload(b);
    expect(await b.evaluate(() => entry.game.goldIn('a'))).toBe(50);
  });

  test('two tabs that race on one slot lose nothing', async ({ annotate }) => {
    const tabs = await twoTabs();
    const conflicts = await Promise.all(tabs.map((tab) => tab.evaluate(() => entry.game.earn('a', 100))));
    const found = await tabs[0].evaluate(() =>
      Promise.all([entry.game.goldIn('a'), entry.goldInBackups(entry.game, 'a')]),
    );
    expect(found).toEqual([200, [199]]);
    await annotate(`${conflicts[0]! + conflicts[1]!} conflicts`);
  });

  test('a save fetches only the backup that it made, and leaves those of other slots alone', async () => {
    const tab = await site.open();
    const outcome = await tab.evaluate(async () => {
      const { game } = entry;
      const others = [['a', '1-keep-1'], ['a', 'b'], ['ab']];
      for (const gold of [1, 2]) for (const name of [...others, ['a']]) await game.save(name, gold);
      const getAll = Reflect.get(IDBIndex.prototype, 'getAll');
      let fetched = 0;
      IDBIndex.prototype.getAll = function (...args) {
        const request = getAll.apply(this, args);
        request.addEventListener('success', () => (fetched += request.result.length));
        return request;
      };
      await game.save('a', 3);
      IDBIndex.prototype.getAll = getAll;
      const backups = await Promise.all([...others, 'a'].map((name) => entry.goldInBackups(game, name)));
      return { fetched, backups };
    });
    expect(outcome).toEqual({ fetched: 1, backups: [[1], [1], [1], [2]] });
  });

  test('a reload hides the page, and the autosave has the progress', async () => {
    const tab = await site.open();
    await tab.evaluate(async () => {
      for (const gold of [-1, 0]) await entry.game.save('a', gold);
    });
    for (let round = 1; round <= 5; round++) {
      await tab.evaluate(async () => {
        await entry.game.saves.loadGame('a');
        entry.startAutosave();
        entry.game.player.cargo = entry.noise(10_000);
        entry.game.player.gold++;
      });
      await site.reload(tab);
      expect(await tab.evaluate(() => entry.game.goldIn('a'))).toBe(round);
    }
    expect(await tab.evaluate(() => entry.goldInBackups(entry.game, 'a'))).toEqual([-1]);
  });

  test('a full quota is a typed error; the old save stays, and export and delete still work', async () => {
    const tab = await site.open();
    const devTools = await tab.context().newCDPSession(tab);
    await devTools.send('Storage.overrideQuotaForOrigin', { origin: site.origin, quotaSize: 2_000_000 });
    const outcome = await tab.evaluate(async () => {
      const { game } = entry;
      const codeOf = (attempt: Promise<unknown>) =>
        attempt.then(
          () => 'done',
          (error) => error.code,
        );
      game.player.cargo = entry.noise(200_000);
      await game.save('a', 1);
      const { size } = await game.save('a', 2);
      for (let filler = 0; filler < 50 && (await codeOf(game.save(['filler', `${filler}`], 0))) === 'done';)
        filler++;
      game.player.cargo = entry.noise(600_000);
      const full = await codeOf(game.save('a', 3));
      const kept = [await game.goldIn('a'), await game.goldIn('a', true)];
      const isExported = (await game.slots.export('a')).length === size;
      await game.slots.deleteAll('filler');
      return { full, kept, isExported, names: (await game.slots.list()).map(({ name }) => name) };
    });
    expect(outcome).toEqual({ full: 'storage-full', kept: [2, 1], isExported: true, names: [['a']] });
  });
});
