import { jsonFormat } from 'savekit';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeInBrowser, type Site, startSite } from '../support/browser.ts';
import { played, start, textOf } from './game.ts';
import { formats } from './page.ts';

describeInBrowser('formats in a minified page', () => {
  let site: Site;
  let page;
  beforeAll(async () => {
    site = await startSite(new URL('page.ts', import.meta.url), { minify: true });
    page = await site.open();
  });
  afterAll(() => site?.close());

  test.each(Object.entries(formats))(
    'a %s save goes from Node to the browser and back',
    async (name, format) => {
      const result = await page.evaluate(`entry.resave('${name}', [${played(format).save().join()}])`);
      expect(result.meta).toBe('from the page');
      for (const bytes of result.saves) {
        const game = start(format);
        expect(game.load(Uint8Array.from(bytes)).edited).toBe(false);
        game.saves.format = jsonFormat();
        expect(textOf(game.save())).toBe(textOf(played().save()));
      }
    },
  );

  test('a compressed save is corrupt wherever it is cut', async () => {
    expect(await page.evaluate('entry.codesOfCuts()')).toEqual(['corrupt']);
  });

  test('decompression stops at the limit', async () => {
    expect(await page.evaluate('entry.codeOverLimit()')).toBe('too-large');
  });

  test('the page goes on during a save', async () => {
    expect(await page.evaluate('entry.tasksDuringSave()')).toBeGreaterThan(20);
  });
});
