import { expect, test } from 'vitest';
import { describeInEachBrowser, temporarySite } from '../support/browsers/index.ts';
import type { Entry } from './support.ts';

declare const entry: Entry;

describeInEachBrowser('the save menu', (profile) => {
  test('is styled, draws thumbnails, asks and loads, under a policy that allows no style or image', async () => {
    const tab = await profile().open(await temporarySite(new URL('page.ts', import.meta.url)));
    const seen = await tab.evaluate(async () => {
      const policy = { httpEquiv: 'Content-Security-Policy', content: "style-src 'none'; img-src 'none'" };
      document.head.append(Object.assign(document.createElement('meta'), policy));
      await entry.start({ database: 'menu' });
      const { menu, state, save } = entry.run;
      async function find(selector: string) {
        for (;;) {
          const found = menu.shadowRoot!.querySelector<HTMLElement>(selector);
          if (found) return found;
          await new Promise((done) => setTimeout(done, 20));
        }
      }
      await save('A', 5);
      state.gold = 9;
      menu.open();
      await find('[part~=card] canvas');
      const load = await find('[part~=card] [part~=primary]');
      const look = [
        load.offsetHeight,
        getComputedStyle(load).backgroundColor,
        load.getAttribute('aria-label'),
      ];
      load.click();
      (await find('[role=alertdialog] [part~=primary]')).click();
      await find('[part~=toast]:not(:empty)');
      return { look, gold: state.gold, isOpen: menu.isOpen, problems: entry.problems };
    });
    expect(seen).toEqual({
      look: [44, 'rgb(255, 200, 87)', 'Load: A'],
      gold: 5,
      isOpen: false,
      problems: [],
    });
  }, 90_000);
});
