import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { soon } from '../ui/support.ts';
import { comparable, type Demo, named, nodesOf, openDemo } from './player.ts';
import { startDemo } from './site.ts';

describeInBrowser('the demo’s production build, under a Content Security Policy', () => {
  let demo: Demo;
  beforeAll(async () => void (demo = await startDemo()));
  afterAll(() => demo?.close());

  test('is minified, and works from any folder', async () => {
    const folder = join(demo.outDir, 'assets');
    const entry = (await readdir(folder)).find((name) => /^index.*\.js$/.test(name))!;
    const code = await readFile(join(folder, entry), 'utf8');
    expect(code).toContain('res://meadow');
    expect(code).not.toMatch(/class Player|Player ?= ?class/);
    expect(await readFile(join(demo.outDir, 'index.html'), 'utf8')).toContain(`src="./assets/${entry}"`);
  });

  test('is played by keyboard through two levels, saved, reloaded and loaded', async () => {
    const { page, menu, run, text, visit, walk, press, world, save, choose, load } = await openDemo(demo);
    const markup = '<img src=x><b>Hi</b>';
    await page.fill('#note', markup);
    await page.keyboard.press('Enter');
    await walk('d', 4);
    await walk('dw', 7);
    await walk('ds', 8);
    await walk('d', 1);
    await press('c');
    expect(await text('#door')).toContain('The door shuts in');
    await walk('w', 5);
    await walk('d', 11);
    await walk('w', 5);
    expect(await text('#place')).toBe('Crystal Cavern');

    const saved = await world();
    expect(named(saved, 'Player').props.inventory.props.coins).toBeGreaterThan(1);
    expect(named(saved, 'Fox')).toMatchObject({ parent: 0, in: 'res://meadow' });
    expect(JSON.parse(saved).levels[0].nodes).toContainEqual(
      expect.objectContaining({ props: { text: markup } }),
    );
    await save(markup);
    await choose('New game', 'New game');
    await menu.says('Started a new game.');
    expect(nodesOf(await world()).filter((node) => node.destroyed)).toEqual([]);

    await visit();
    await menu.says('Welcome back');
    expect(await text('#place')).toBe('Meadow');
    const size = async () => Number.parseFloat((await text('#formats small'))!);
    const sizeBefore = await size();
    await press('Escape');
    await soon(() => menu.texts('[part~=description]')).toEqual(['Meadow', 'Crystal Cavern']);
    await load(markup);
    expect(comparable(await world())).toBe(comparable(saved));
    await run(1);
    expect(await size()).toBeGreaterThan(sizeBefore);
    expect(await page.locator('img[src=x], [part] b, #json b').count()).toBe(0);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    const heights = await page
      .locator('button:visible, a')
      .evaluateAll((all) => all.map((each: any) => each.offsetHeight));
    expect(Math.min(...heights)).toBe(44);
  });

  test('edits, warns before a loss, undoes, walks to a click and rewinds', async () => {
    const { page, run, text, click, walk, pointAt, world, edit } = await openDemo(demo);
    const apply = () => page.keyboard.press('Control+Enter');
    await edit((await world()).replace('"gems": []', '"gems": ["<i>opal</i>"]'));
    await apply();
    await run(1);
    expect(await text('#inventory')).toBe('0 coins · <i>opal</i>');

    await pointAt(0.429, 0.42); // the third coin, by the fox
    await page.mouse.down();
    await page.mouse.up();
    await run(20);
    const played = await world();
    const [x, , z] = named(played, 'Player').props.position;
    expect(Math.hypot(x + 1, z + 0.6)).toBeLessThan(0.11);

    await edit(played.replace('"class": "Fox"', '"class": "Wolf"'));
    await apply();
    await run(3);
    expect([await text('#verdict'), await text('.cm-lintRange-error')]).toEqual([
      'The game has no “Wolf”.',
      '"class": "Wolf"',
    ]);
    await click('Revert');

    await edit(
      JSON.stringify({
        ...JSON.parse(played),
        nodes: nodesOf(played).filter(({ placed }) => placed !== 'Fox'),
      }),
    );
    await page.keyboard.press('Escape');
    await walk('s', 1);
    await page.getByRole('textbox', { name: 'The save as JSON' }).focus();
    await apply();
    expect(await text('#review')).toMatch(/Apply again.*Discards what has happened.*Removes Fox/s);
    await apply();
    expect(named(await world(), 'Fox')).toBeUndefined();
    await run(1);
    await click('Undo');
    const undone = await world();
    expect(named(undone, 'Fox')).toBeDefined();
    expect(named(undone, 'Player').props.position[2]).toBeCloseTo(z + 0.45);

    await walk('s', 5);
    await page.locator('#rewind').evaluate((slider) => slider.scrollIntoView());
    const slider = (await page.locator('#rewind').boundingBox())!;
    await page.mouse.click(slider.x + 2, slider.y + slider.height / 2);
    await soon(() => page.evaluate('document.activeElement.id')).toBe('scene');
    await walk(['ArrowRight'], 2);
    expect(named(await world(), 'Player').props.position).toEqual([
      expect.closeTo(x + 0.9),
      0,
      expect.closeTo(z + 0.9),
    ]);
  });
});
