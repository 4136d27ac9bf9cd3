import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { soon } from '../ui/support.ts';
import { comparable, type Demo, named, newProfile, openDemo } from './player.ts';
import { startDemo } from './site.ts';

describeInBrowser('the demo at length', () => {
  let demo: Demo;
  beforeAll(async () => void (demo = await startDemo()));
  afterAll(() => demo?.close());

  test('exports in every format, and another profile imports the files', async () => {
    const giver = await openDemo(demo);
    await giver.walk('d', 4);
    const saved = await giver.world();
    const files = [];
    for (const format of ['JSON', 'Binary', 'Gzipped']) {
      await giver.page.getByRole('radio', { name: format }).dispatchEvent('click');
      await giver.save(format);
      await giver.click('Saves');
      await giver.click(`More: ${format}`);
      const [download] = await Promise.all([
        giver.page.waitForEvent('download'),
        giver.click(`Export: ${format}`),
      ]);
      files.push({
        name: download.suggestedFilename(),
        mimeType: '',
        buffer: await readFile(await download.path()),
      });
      await giver.click('Close');
    }
    expect(files.map(({ name }) => name)).toEqual(['JSON.json', 'Binary.sav', 'Gzipped.sav']);

    const taker = await openDemo(demo);
    for (const file of files) {
      await taker.walk('w', 2);
      await taker.world();
      await taker.click('Saves');
      await taker.page.locator('input[type=file]').setInputFiles(file);
      await taker.menu.says('Imported');
      await taker.load(file.name.split('.')[0]);
      expect(comparable(await taker.world())).toBe(comparable(saved));
    }
  });

  test('quick saves in the cutscene, and drags a crate', async () => {
    const { page, menu, run, walk, press, pointAt, world } = await openDemo(demo);
    await press('l');
    await menu.says('There is no quick save yet.');
    await pointAt(0.418, 0.587); // the first crate
    await page.mouse.down();
    await pointAt(0.43, 0.45);
    await page.mouse.up();
    await walk('aw', 2);
    await press('e');
    await run(8);
    const saved = await world();
    expect(named(saved, 'Crate1').props.position[2]).toBeLessThan(2);
    expect(named(saved, 'Player').props.isLocked).toBe(true);
    await page.keyboard.press('k');
    await menu.says('Saved “Quick save”');
    await walk('w', 25);
    expect(named(await world(), 'Wizard').props.speech).toContain('Amulet or purse?');
    await page.keyboard.press('l');
    await menu.says('Loaded “Quick save”');
    expect(comparable(await world())).toBe(comparable(saved));
  });

  test('a second tab’s progress is explained, and can be taken over', async () => {
    const profile = await newProfile(demo);
    const first = await openDemo(demo, { profile });
    await first.run(51);
    await first.menu.shows('autosave', 'Autosaved');
    const second = await openDemo(demo, { profile });
    await second.walk('d', 4);
    await second.run(47);
    await second.menu.shows('autosave', 'Autosaved');
    await first.run(51);
    await first.menu.asks('Which game do you want to play?');
    await first.click('Switch to the saved game');
    await first.menu.says('The other game is kept');
    await first.run(1);
    expect(await first.text('#inventory')).toBe('1 coin');
  });

  test('a device follows the other, and asks when both have played', async () => {
    const profile = await newProfile(demo);
    const laptop = await openDemo(demo, { profile, query: '?device=laptop' });
    const phone = await openDemo(demo, { profile, query: '?device=phone' });
    const leave = ({ page }) => page.evaluate("dispatchEvent(new Event('blur'))");
    await laptop.walk('d', 4);
    await leave(laptop);
    await soon(() => phone.run(1).then(() => phone.text('#inventory'))).toBe('1 coin');

    await phone.walk('s', 1);
    await laptop.walk('dw', 4);
    const upload = laptop.page.waitForResponse((response) => response.request().method() === 'PUT');
    await leave(laptop);
    await upload;
    await leave(phone);
    await phone.menu.question.getByRole('button', { name: /other device|saved game/ }).dispatchEvent('click');
    await phone.menu.says('The other game is kept');
    expect(comparable(await phone.world())).toBe(comparable(await laptop.world()));
  });

  test('autosaves 10,000 nodes, resumes with them, and lets go of what they drew', async () => {
    const { menu, run, text, click, visit } = await openDemo(demo, { draws: true });
    const gpuAtStart = await text('#gpu');
    await click('Spawn 10,000 nodes');
    await run(51);
    // The menu's list waits for a write that is under way.
    await click('Saves');
    await menu.lists('Autosave');
    expect(await text('#formats small')).toMatch(/^\d{4} kB/);
    expect(await text('#gpu')).not.toBe(gpuAtStart);

    await visit();
    await menu.says('Welcome back');
    await click('Free 10,000 nodes');
    await run(1);
    expect(await text('#gpu')).toBe(gpuAtStart);
  });
});
