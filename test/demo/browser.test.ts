import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeInBrowser } from '../support/browser.ts';
import { startDemo, takeOverFrames } from './site.ts';

const WAIT = { timeout: 30_000 };

describeInBrowser('the demo’s production build, under a Content Security Policy', () => {
  let demo: Awaited<ReturnType<typeof startDemo>>;
  beforeAll(async () => void (demo = await startDemo()));
  afterAll(() => demo?.close());

  /** A new profile in a narrow window. Any error or policy violation in it fails the test. */
  async function open() {
    const profile = await demo.browser.newContext({
      viewport: { width: 360, height: 640 },
      deviceScaleFactor: 0.5,
    });
    const page = await profile.newPage();
    const problems: string[] = [];
    page.on('pageerror', ({ message }) => problems.push(message));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    page.on('dialog', (dialog) => void dialog.accept());
    onTestFinished(async () => {
      await profile.close();
      expect(problems).toEqual([]);
    });
    await page.addInitScript(takeOverFrames);

    const run = (frames, ms = 100) => page.evaluate(`runFrames(${frames}, ${ms})`);
    const text = (selector) => page.textContent(selector);
    const click = (name) => page.getByRole('button', { name, exact: true }).dispatchEvent('click');
    const says = (start) => expect.poll(() => text('#status'), WAIT).toContain(start);
    async function visit() {
      const response = await page.goto(demo.url);
      expect(response!.headers()['content-security-policy']).toMatch(/^default-src 'self';(?!.*unsafe)/);
      await expect.poll(() => page.evaluate('isWaitingForFrame()'), WAIT).toBe(true);
      await run(1);
    }
    /** Each frame is 0.45 units. */
    async function walk(keys, frames) {
      for (const key of keys) await page.keyboard.down(key);
      await run(frames);
      for (const key of keys) await page.keyboard.up(key);
    }
    async function press(key) {
      await page.keyboard.press(key);
      await run(1);
    }
    /** Pauses, and gives what the live view then shows. */
    async function world() {
      await page.focus('#scene');
      await run(1, 0); // The button shows a pause from the next frame on.
      if ((await page.getAttribute('#pause', 'aria-pressed')) !== 'true') await page.keyboard.press('p');
      await run(1, 300);
      return page.inputValue('#json');
    }
    async function save(name) {
      await page.fill('#slot-name', name);
      await page.keyboard.press('Enter');
      await says(`Saved “${name}”`);
    }
    async function load(name) {
      await click(`Load ${name}`);
      await says(`Loaded “${name}”`);
    }
    async function apply(json) {
      await page.fill('#json', json);
      await page.keyboard.press('Control+Enter');
    }
    await visit();
    return { page, run, text, click, says, visit, walk, press, world, save, load, apply };
  }

  const nodesOf = (json) => JSON.parse(json).nodes;
  const named = (json, name) => nodesOf(json).find((node) => (node.name ?? node.placed) === name);
  // Ids are never given out twice, so the next one depends on what was played before a load.
  const comparable = (json) => json.replace(/"checksum": "\w+"|"nextId":\d+/g, '');

  test('is minified', async () => {
    const folder = join(demo.outDir, 'assets');
    const entry = (await readdir(folder)).find((name) => /^index.*\.js$/.test(name))!;
    const code = await readFile(join(folder, entry), 'utf8');
    expect(code).toContain('res://meadow');
    expect(code).not.toMatch(/class Player|Player ?= ?class/);
  });

  test('is played by keyboard through two levels, saved, reloaded and loaded', async () => {
    const { page, text, click, visit, walk, press, world, save, load } = await open();
    const markup = '<img src=x><b>Hi</b>';
    await page.fill('#note', markup);
    await page.focus('#scene');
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
    expect(named(saved, 'Ball').dict.velocity).toBeDefined();
    expect(JSON.parse(saved).levels[0].nodes).toContainEqual(
      expect.objectContaining({ props: { text: markup } }),
    );
    await save(markup);
    await click('New game');
    expect(nodesOf(await world()).filter((node) => node.destroyed)).toEqual([]);

    await visit();
    expect(comparable(await world())).not.toBe(comparable(saved));
    const card = page.locator('#slots li', { hasText: markup });
    expect(await card.locator('p').textContent()).toBe('Crystal Cavern · 0:04');
    await expect.poll(() => card.locator('img').evaluate((img: any) => img.naturalWidth), WAIT).toBe(184);
    await load(markup);
    expect(comparable(await world())).toBe(comparable(saved));
    expect(await page.locator('img[src=x], #slots b, #status b, #json-colors b').count()).toBe(0);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  });

  test('applies an edit of the JSON, and refuses a mistake with nothing changed', async () => {
    const { page, text, click, world, apply } = await open();
    await apply(
      (await world()).replace('"props":{"gems":[]}', '"props":{"coins":99,"gems":["<i>opal</i>"]}'),
    );
    const edited = await world();
    expect(await text('#inventory')).toBe('99 coins · <i>opal</i>');

    const mistakes = [
      ['"coins":99,', '"coins":5', /line \d+/i],
      ['"class":"Fox"', '"class":"Wolf"', /Wolf/],
      ['"coins":99', '"coins":"many"', /coins/],
      [/"gems":\[.*?\]/, '"gems":5', /gems/],
      [/\{"id":1,.*\n/, '', /Player/],
    ] as const;
    for (const [right, wrong, message] of mistakes) {
      await apply(edited.replace(right, wrong));
      expect(await text('#json-error')).toMatch(message);
      expect(await page.inputValue('#json')).toBe(edited.replace(right, wrong));
      await click('Revert');
      expect(await page.inputValue('#json')).toBe(edited);
    }
  });

  test('exports in every format, and another profile imports the files', async () => {
    const giver = await open();
    await giver.walk('d', 4);
    const saved = await giver.world();
    const files = [];
    for (const format of ['JSON', 'Binary', 'Gzipped']) {
      await giver.page.getByRole('radio', { name: format }).dispatchEvent('click');
      await giver.save(format);
      const [download] = await Promise.all([
        giver.page.waitForEvent('download'),
        giver.click(`Export ${format}`),
      ]);
      files.push({
        name: download.suggestedFilename(),
        mimeType: '',
        buffer: await readFile(await download.path()),
      });
    }
    expect(files.map(({ name }) => name)).toEqual(['JSON.json', 'Binary.sav', 'Gzipped.sav']);
    expect(await giver.text('#formats')).toMatch(/(kB · [\d.]+ ms.*){3}/s);
    await giver.click('Delete JSON');
    await giver.says('Deleted “JSON”');
    expect(await giver.page.locator('#slots h3').allTextContents()).toEqual(['Binary', 'Gzipped']);

    const taker = await open();
    await taker.page.setInputFiles('#file', { ...files[1], buffer: files[1].buffer.subarray(0, 900) });
    await taker.says('cut short');
    for (const file of files) {
      const name = file.name.split('.')[0];
      await taker.click('New game');
      await taker.world();
      await taker.page.setInputFiles('#file', file);
      await taker.load(name);
      expect(comparable(await taker.world())).toBe(comparable(saved));
    }
  });

  test('drags and smashes crates, rewinds, and has quick save and quick load', async () => {
    const { page, run, says, press, world } = await open();
    // The three that the scene places have no line while they are as it made them.
    const crates = (json) =>
      nodesOf(json).reduce(
        (count, node) =>
          count +
          Number(node.class === 'Crate') -
          (node.destroyed ?? []).filter((id) => id.startsWith('Crate')).length,
        3,
      );
    await press('c');
    const { x, y } = (await page.locator('#scene').boundingBox())!;
    await page.mouse.move(x + 143, y + 195); // the first crate
    await page.mouse.down();
    await page.mouse.move(x + 145, y + 147);
    await page.mouse.up();
    await run(2);
    const saved = await world();
    expect(crates(saved)).toBe(4);
    expect(named(saved, 'Crate1').props.position[2]).toBeLessThan(2);
    await page.keyboard.press('k');
    await says('Saved “Quick save”');

    await press('x');
    await run(2);
    expect(crates(await world())).toBe(3);
    await page.focus('#rewind');
    await page.keyboard.press('Home');
    const rewound = await world();
    expect(JSON.parse(rewound).state.time).toBe(0);
    expect(named(rewound, 'Crate1')).toBeUndefined();
    await page.press('#rewind', 'ArrowRight');
    expect(crates(await world())).toBe(4);

    await page.keyboard.press('l');
    await says('Loaded “Quick save”');
    expect(comparable(await world())).toBe(comparable(saved));
  });

  test('autosaves 10,000 nodes, resumes with them, and lets go of what they drew', async () => {
    const { run, text, click, says, visit } = await open();
    const gpuAtStart = await text('#gpu');
    await run(49);
    await click('Spawn 10,000 nodes');
    await run(2);
    await expect.poll(() => text('#autosave'), WAIT).toMatch(/^Autosaved at 0:05 · \d{4} kB/);
    expect(await text('#frames')).toContain('Median 100 ms');
    expect(await text('#gpu')).not.toBe(gpuAtStart);

    await visit();
    await says('Welcome back');
    await click('Free 10,000 nodes');
    await run(1);
    expect(await text('#gpu')).toBe(gpuAtStart);
  });
});
