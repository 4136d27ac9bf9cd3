import type { BrowserContext } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { menuOn, soon } from '../ui/support.ts';
import { type startDemo, takeOverFrames } from './site.ts';

export type Demo = Awaited<ReturnType<typeof startDemo>>;

export const nodesOf = (json) => JSON.parse(json).nodes;
export const named = (json, name) => nodesOf(json).find((node) => (node.name ?? node.placed) === name);
// Ids are never given out twice, so the next one depends on what was played before a load.
export const comparable = (json) => json.replace(/"checksum": "\w+"|"nextId": \d+/g, '');

/** A browser profile with a phone's window, for the running test. */
export async function newProfile({ browser }: Demo, options = {}) {
  const profile = await browser.newContext({
    viewport: { width: 360, height: 640 },
    deviceScaleFactor: 0.5,
    hasTouch: true,
    ...options,
  });
  onTestFinished(() => profile.close());
  return profile;
}

/** A tab of the demo. Any error or policy violation in it fails the test. */
export async function openDemo(
  demo: Demo,
  { profile, query = '', draws = false }: { profile?: BrowserContext; query?: string; draws?: boolean } = {},
) {
  const page = await (profile ?? (await newProfile(demo))).newPage();
  const problems: string[] = [];
  page.on('pageerror', ({ message }) => problems.push(message));
  page.on('console', (message) => {
    // The browser logs the sync server's answer that it has no such save.
    const isNoSave = message.location().url.includes('/sync') && message.text().includes('404');
    if (message.type() === 'error' && !isNoSave) problems.push(message.text());
  });
  onTestFinished(() => {
    expect(problems).toEqual([]);
  });
  await page.addInitScript(takeOverFrames, draws);

  // Playwright's own clicks wait for frames that the test has taken over.
  const click = (name) => page.getByRole('button', { name, exact: true }).last().dispatchEvent('click');
  const menu = menuOn(page);
  const editor = page.getByRole('textbox', { name: 'The save as JSON' });
  const run = (frames, ms = 100) => page.evaluate(`runFrames(${frames}, ${ms})`);
  async function visit() {
    const response = await page.goto(demo.url + query);
    expect(response!.headers()['content-security-policy']).toMatch(/^default-src 'self';(?!.*unsafe)/);
    await soon(() => page.evaluate("document.querySelector('#formats label') !== null")).toBe(true);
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
  /** Clicks the game at a fraction of its width and height. */
  async function pointAt(across, down) {
    await page.evaluate('scrollTo(0, 0)');
    const { x, y, width, height } = (await page.locator('#scene').boundingBox())!;
    await page.mouse.move(x + across * width, y + down * height);
  }
  async function selectAll() {
    await editor.focus();
    await page.keyboard.press('Control+a');
  }
  /** What the editor holds. Going into it pauses the game. */
  async function world(): Promise<string> {
    await selectAll();
    const json = await editor.evaluate((element) => {
      const clipboardData = new DataTransfer();
      element.dispatchEvent(new ClipboardEvent('copy', { clipboardData, bubbles: true }));
      return clipboardData.getData('text/plain');
    });
    await page.keyboard.press('Escape');
    return json;
  }
  async function edit(json) {
    await selectAll();
    await editor.evaluate((element, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', text);
      element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    }, json);
  }
  async function save(name) {
    await click('Saves');
    await menu.type(name);
    await page.keyboard.press('Enter');
    await menu.says(`Saved “${name}”`);
    await page.keyboard.press('Escape');
  }
  /** Presses a button of the menu, and then one of the question that follows. */
  async function choose(name, answer) {
    if (!(await menu.dialog.count())) await click('Saves');
    await click(name);
    await menu.button(answer, menu.question).dispatchEvent('click');
  }
  async function load(name) {
    await choose(`Load: ${name}`, 'Load');
    await menu.says(`Loaded “${name}”`);
  }
  await visit();
  const text = (selector) => page.textContent(selector);
  return { page, menu, run, text, click, visit, walk, press, pointAt, world, edit, save, choose, load };
}
