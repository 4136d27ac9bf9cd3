import { expect, onTestFinished, test } from 'vitest';
import { memoryStorage } from '../../savekit/index.ts';
import { type Profile, startProfile, type Tab, temporarySite } from '../support/browsers/index.ts';
import { temporaryServer } from '../sync/support.ts';

declare const entry: typeof import('./sync-page.ts');

const PAGE = new URL('sync-page.ts', import.meta.url);
const PATIENT = { timeout: 20_000 };
const FRAME = `<!doctype html><script type="module">
  import { playEmbedded } from '/entry.js';
  onmessage = ({ ports }) => playEmbedded(ports[0]);
</script>`;

export function syncTests(profile: () => Profile) {
  test(
    'two profiles hand a game back and forth through a server of another origin',
    { timeout: 180_000 },
    async () => {
      const second = await startProfile(profile().engine);
      onTestFinished(() => second.close());
      const site = await temporarySite(PAGE);
      const { url } = await temporaryServer(memoryStorage(), { origins: [site.origin] });
      const [home, away] = [await profile().open(site), await second.open(site)];
      const start = (tab: Tab) => tab.evaluate((address) => entry.start(address), url);
      const reaches = (tab: Tab, status: string) =>
        expect.poll(() => tab.evaluate(() => entry.sync.status), PATIENT).toBe(status);
      const earn = (tab: Tab, gold: number) =>
        tab.evaluate(async (more) => {
          const { saves, slots, player, save } = entry.game;
          if (await slots.has('a')) await saves.loadGame('a');
          player.cargo = 'x'.repeat(100_000);
          await save('a', player.gold + more, { thumbnail: new Uint8Array([more]) });
          await (await entry.settings).update(({ endings }) => ({ endings: [...endings, `${more}`] }));
        }, gold);

      for (const [turn, tab] of [home, away, home, away].entries()) {
        await tab.reload();
        expect(await start(tab)).toBe('synced');
        await earn(tab, turn + 1);
        await reaches(tab, 'synced');
      }

      await home.evaluate(() => entry.sync.now().then(() => void (entry.network.isDown = true)));
      await earn(home, 100);
      await earn(away, 200);
      await Promise.all([reaches(home, 'offline'), reaches(away, 'synced')]);
      await home.evaluate(() => {
        entry.network.isDown = false;
        dispatchEvent(new Event('online'));
      });
      await reaches(home, 'forked');
      const thumbnails = await home.evaluate(async () => {
        const [fork] = entry.sync.forks;
        await fork.keep('local');
        return [fork.local.thumbnail![0], fork.remote.thumbnail![0]];
      });
      expect(thumbnails).toEqual([100, 200]);
      for (const tab of [away, home]) {
        const state = await tab.evaluate(async () => {
          const { slots, goldIn } = entry.game;
          const { status } = await entry.sync.now();
          const kept = (await slots.backups('a')).find(({ isKept }) => isKept);
          return [
            status,
            await goldIn('a'),
            await goldIn('a', kept!.id),
            (await entry.settings).values.endings.join(),
          ];
        });
        expect(state).toEqual(['synced', 110, 210, '1,2,3,4,200,100']);
      }

      await away.evaluate(() => entry.game.slots.delete('a'));
      await reaches(away, 'synced');
      expect(await home.evaluate(() => entry.sync.now().then(() => entry.game.slots.has('a')))).toBe(false);
      expect([await home.problems(), await away.problems()]).toEqual([[], []]);

      const unlisted = memoryStorage();
      const other = await temporaryServer(unlisted);
      await home.reload();
      expect(await home.evaluate((address) => entry.start(address), other.url)).toBe('offline');
      expect(await unlisted.list(['players'], 0)).toEqual([]);
    },
  );

  test('a frame keeps its saves with its host, also the one that it writes as it is left', async () => {
    const site = await temporarySite(PAGE, {
      handle: (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(FRAME),
    });
    const tab = await profile().open(site);
    expect(await tab.evaluate(() => entry.embed())).toBe(0);
    await tab.evaluate(() => void (document.querySelector('iframe')!.src = 'about:blank'));
    await expect.poll(() => tab.evaluate(() => entry.game.goldIn('a')), PATIENT).toBe(11);
    expect(await tab.evaluate(() => entry.embed())).toBe(11);
  });
}
