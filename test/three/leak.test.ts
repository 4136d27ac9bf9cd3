import { expect, onTestFinished, test } from 'vitest';
import { describeInBrowser, startSite } from '../support/browser.ts';

describeInBrowser('the view under WebGL', () => {
  test('a hundred loads leave the count of geometries and textures where it was', async () => {
    const site = await startSite(new URL('leak-page.ts', import.meta.url), { minify: true });
    onTestFinished(() => site.close());
    const page = await site.open();
    const { counts, atEnd, assetDisposals } = await page.evaluate<any>('entry.countsOverLoads(101)');

    // The statue, and three crates in the hall or six in the cellar.
    const expected = Array.from({ length: 101 }, (_, i) => (i % 2 ? 7 : 4));
    expect(counts).toMatchObject(expected.map((count) => ({ geometries: count, textures: count })));
    expect(atEnd).toMatchObject({ geometries: 1, textures: 1 });
    expect(assetDisposals).toBe(0);
  });
});
