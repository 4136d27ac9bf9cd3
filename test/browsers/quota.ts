import { expect, test } from 'vitest';
import { type Profile, QUOTA_BYTES, temporarySite } from '../support/browsers/index.ts';
import { type Entry, goldIn, PAGE } from './support.ts';

declare const entry: Entry;

export function quotaTests(profile: () => Profile) {
  test('is storage-full; the slot and its backup stay, also at exit, and export and delete work', async () => {
    const site = await temporarySite(PAGE);
    await profile().limitQuota(site);
    const tab = await profile().open(site);
    const outcome = await tab.evaluate(async (quota) => {
      const { game, codeOf } = entry;
      game.player.cargo = entry.noise(200_000);
      await game.save('a', 1);
      const { size } = await game.save('a', 2);
      game.player.cargo = entry.noise(quota / 8);
      let filling = 'done';
      for (let count = 0; count < 20 && filling === 'done'; count++)
        filling = await codeOf(game.save(['filler', `${count}`], 0));
      game.player.cargo = game.player.cargo.repeat(3);
      const saving = await codeOf(game.save('a', 3));
      entry.startAutosave();
      return { filling, saving, isExported: (await game.slots.export('a')).length === size };
    }, QUOTA_BYTES);
    expect(outcome).toEqual({ filling: 'storage-full', saving: 'storage-full', isExported: true });
    expect(await tab.problems()).toEqual([]);

    await tab.reload();
    expect(await goldIn(tab)).toEqual([2, 1]);
    const names = await tab.evaluate(async () => {
      await entry.game.slots.deleteAll('filler');
      return (await entry.game.slots.list()).map(({ name }) => name);
    });
    expect(names).toEqual([['a']]);
  });

  test('that is filled to the brim still lets a later page delete, and then save', async () => {
    const site = await temporarySite(PAGE);
    await profile().limitQuota(site);
    let tab = await profile().open(site);
    await tab.evaluate(async (quota) => {
      const { storage } = entry.game;
      for (let size = quota / 4, count = 0; size > 500 && count < 100; count++) {
        const bytes = new TextEncoder().encode(entry.noise(size));
        const code = await entry.codeOf(
          storage.write(['saves', 'filler', `${count}`], bytes, { extension: '.json' }),
        );
        if (code !== 'done') size >>= 2;
      }
    }, QUOTA_BYTES);
    // WebKit can let a write overshoot, and then opens the database only after a restart.
    if (profile().engine.name === 'WebKit')
      tab = await profile()
        .crash()
        .then(() => profile().open(site));
    else await tab.reload();
    await tab.evaluate(async () => {
      await entry.game.slots.deleteAll('filler');
      await entry.game.save('a', 1);
    });
    expect(await tab.evaluate(() => entry.game.slots.list())).toMatchObject([{ name: ['a'] }]);
  });
}
