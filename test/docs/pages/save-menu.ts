import { expect, onTestFinished, test } from 'vitest';
import { describeInBrowser, startSite } from '../../support/browser.ts';

describeInBrowser('the manual’s menu', () => {
  test('continues, has keys and pictures, and speaks German', async () => {
    const site = await startSite(new URL('save-menu.browser.ts', import.meta.url));
    onTestFinished(() => site.close());
    const page = await site.open();
    expect(await page.evaluate('entry.continuedHealth()')).toBe(40);

    await page.evaluate('entry.startWithKeys()');
    for (const [key, result] of Object.entries({ k: 'Saved', l: 'Loaded' })) {
      await page.keyboard.press(key);
      await page.getByRole('status').filter({ hasText: result }).waitFor();
    }
    await page.keyboard.press('Escape');
    await page.getByRole('listitem').filter({ hasText: 'Crypt' }).locator('canvas').waitFor();

    await page.evaluate('entry.startInGerman()');
    expect(await page.getByRole('button').textContent()).toBe('Spielstände');
  });
});
