/// <reference types="vite/client" />
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { chromium } from 'playwright-core';
import { createSaves, memoryStorage, type Saves } from 'savekit/state';
import { SaveManager } from 'savekit';
import { Node, Project, SceneTree } from 'savekit/engine';
import { snapshot, subscribe } from 'valtio';
import { createServer, defaultClientConditions } from 'vite';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { chromiumPath, describeInBrowser, type Site, startSite } from '../../support/browser.ts';
import { example, program } from '../example.ts';
import { examplesIn } from '../markdown.ts';

const newSaves = () => createSaves('recipes', { storage: memoryStorage() });

test('a zustand store is saved without its actions, and its subscribers hear of a load', async () => {
  async function game() {
    const saves = newSaves();
    const { store } = await example('zustand');
    return { saves, store };
  }
  const [first, { saves, store }] = [await game(), await game()];
  const listener = vi.fn();
  store.subscribe(listener);
  first.store.getState().earn();
  saves.loadFromMemory(first.saves.saveInMemory());
  expect(listener).toHaveBeenCalledTimes(1);
  store.getState().earn();
  expect(store.getState().coins).toBe(2);
  saves.newGame();
  expect(store.getState().coins).toBe(0);
});

/** Its start-up code makes a load fill everything twice. */
class Greeter extends Node {
  _ready() {}
}

function withTree() {
  const project = new Project('recipes');
  project.register(Greeter, 'Greeter');
  return new SaveManager(new SceneTree(project), { storage: memoryStorage() });
}

test.each([newSaves, withTree])(
  'a valtio proxy stays one, also in what a load adds (%#)',
  async (makeSaves) => {
    async function game() {
      const saves: Saves = makeSaves();
      const { state } = await example('valtio');
      return { saves, state };
    }
    const [first, { saves, state }] = [await game(), await game()];
    if (first.saves instanceof SaveManager)
      first.saves.tree.root.addChild(new Greeter()).addToGroup('saveable');
    const [rope] = state.bag;
    const listener = vi.fn();
    subscribe(state, listener, true);
    first.state.bag[0]!.uses--;
    first.state.bag.push({ name: 'wand', uses: 9, spell: { power: 1 } } as never);
    saves.loadFromMemory(first.saves.saveInMemory());
    expect([snapshot(state), state.bag[0] === rope]).toEqual([snapshot(first.state), true]);
    expect(listener).toHaveBeenCalled();
    listener.mockClear();
    (state.bag[1] as any).spell.power++;
    expect(listener).toHaveBeenCalledTimes(1);
  },
);

test("miniplex's queries follow a load, and entities keep their references", async () => {
  async function game() {
    const saves = newSaves();
    const { world } = await example('miniplex');
    return { saves, world };
  }
  const [first, { saves, world }] = [await game(), await game()];
  const hunters = world.with('target');
  first.world.add({ target: first.world.add({ health: 3 }) });
  for (const health of [1, 2, 3]) world.add({ health, target: {} });
  saves.loadFromMemory(first.saves.saveInMemory());
  expect([world.size, hunters.size, hunters.first!.target === world.with('health').first]).toEqual([
    2,
    1,
    true,
  ]);
});

test("koota's entities come back with their traits and relations", async () => {
  async function game() {
    const saves = newSaves();
    const { world, Position, IsEnemy, Chasing } = await example('koota');
    onTestFinished(() => world.destroy());
    return { saves, world, Position, IsEnemy, Chasing };
  }
  const [first, { saves, world, Position, IsEnemy, Chasing }] = [await game(), await game()];
  const prey = first.world.spawn(first.Position({ x: 1 }));
  first.world.spawn(first.Position({ x: 2 }), first.IsEnemy, first.Chasing(prey, { since: 5 }));
  first.saves.saveInMemory();
  first.world.spawn(first.IsEnemy).destroy();
  first.world.add(first.Position({ y: 4 }));
  for (const x of [7, 8, 9]) world.spawn(Position({ x }), IsEnemy);
  saves.loadFromMemory(first.saves.saveInMemory());
  expect(world.query(Position).map((entity) => [entity.get(Position)!.x, entity.has(IsEnemy)])).toEqual([
    [1, false],
    [2, true],
  ]);
  expect(world.query().filter((entity) => entity.isAlive())).toHaveLength(2);
  const [hunted, hunter] = world.query(Position);
  expect([hunter!.get(Chasing(hunted!)), world.get(Position)]).toEqual([{ since: 5 }, { x: 0, y: 4 }]);
});

describeInBrowser('React under StrictMode', () => {
  let site: Site;
  beforeAll(async () => void (site = await startSite(new URL('recipes.browser.ts', import.meta.url))));
  afterAll(() => site?.close());

  test('quit to the menu, then Continue, in the same page and in a new one', async () => {
    const page = await site.open();
    const status = async () => {
      await page.waitForFunction('entry.isMounted()');
      return page.evaluate('entry.status()');
    };
    await page.evaluate('entry.start()');
    await page.click('text=New game');
    expect(await status()).toEqual({ effects: 2, coins: '0', x: 0, meshes: 1 });
    for (const button of ['Earn', 'Walk', 'Earn', 'Save']) await page.click(`text=${button}`);
    // The list is in view all the time, so only the signal can update it.
    await page.waitForSelector('li >> text=Slot 1');
    for (const button of ['Earn', 'Walk', 'Quit', 'Resume']) await page.click(`text=${button}`);
    expect(await status()).toMatchObject({ coins: '3', x: 2, meshes: 1 });
    for (const button of ['Quit', 'Continue']) await page.click(`text=${button}`);
    expect(await status()).toMatchObject({ coins: '2', x: 1, meshes: 1 });

    await site.reload(page);
    await page.evaluate('entry.start()');
    await page.click('text=Continue');
    expect(await status()).toMatchObject({ coins: '2', x: 1, meshes: 1 });
    for (const button of ['Quit', 'New game']) await page.click(`text=${button}`);
    expect(await status()).toMatchObject({ coins: '0', x: 0, meshes: 1 });
  });
});

describeInBrowser('under Vite’s dev server', () => {
  /** Serves these files, of which main.js is the page's script. */
  async function open(files: Record<string, string>) {
    const root = mkdtempSync(join(tmpdir(), 'savekit-recipe-'));
    const html = '<!doctype html><script type="module" src="/main.js"></script>';
    for (const [name, text] of Object.entries({ ...files, 'index.html': html }))
      writeFileSync(join(root, name), text);
    const server = await createServer({
      root,
      configFile: false,
      logLevel: 'silent',
      resolve: {
        alias: { 'savekit/state': resolve('savekit/state/index.ts') },
        conditions: ['savekit-source', ...defaultClientConditions],
      },
      optimizeDeps: { entries: Object.keys(files) },
      server: { host: '127.0.0.1', port: 0, fs: { allow: [root, resolve('.')] } },
    });
    await server.listen();
    const browser = await chromium.launch({ executablePath: chromiumPath });
    onTestFinished(async () => {
      await browser.close();
      await server.close();
      rmSync(root, { recursive: true });
    });
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(server.httpServer!.address() as AddressInfo).port}/`);
    await page.waitForFunction('globalThis.isReady');
    return { root, page };
  }

  test('a worker saves and loads by itself, and the page hears of it', async () => {
    const { page } = await open({
      'simulation.worker.ts': readFileSync(program('A Web Worker'), 'utf8'),
      'main.js': `
        import { createSaves } from 'savekit/state';
        const worker = new Worker(new URL('./simulation.worker.ts', import.meta.url), { type: 'module' });
        const { slots } = (globalThis.saves = createSaves('my-game'));
        globalThis.changed = new Promise((resolve) => slots.changed.connect(resolve));
        globalThis.ask = (text) => new Promise((resolve) => ((worker.onmessage = ({ data }) => resolve(data)), worker.postMessage(text)));
        globalThis.isReady = true;`,
    });
    await page.evaluate("ask('step').then(() => ask('save'))");
    expect(await page.evaluate('changed')).toEqual(['Slot 1']);
    await page.reload();
    await page.waitForFunction('globalThis.isReady');
    expect(await page.evaluate("ask('load')")).toBe(1);
  });

  test('an edit to a class keeps the running game', async () => {
    // Here the block is only compiled. The page runs its text.
    const saves = newSaves();
    await example('Hot reload with Vite');
    const { code } = examplesIn('docs/recipes.md').find(({ heading }) => heading === 'Hot reload with Vite')!;
    const wolf = (sound: string, more = '') =>
      `export class Wolf { hp = 10; ${more} howl() { return '${sound}'; } }`;
    const { root, page } = await open({
      'wolf.js': wolf('woof'),
      'main.js': `
        import { createSaves } from 'savekit/state';
        import { Wolf } from './wolf.js';
        const game = (globalThis.game = { wolves: [], spawn: () => game.wolves.push(new Wolf()) });
        const saves = createSaves('hot', { classes: { Wolf } });
        saves.track('game', game);
        globalThis.isReady = true;
        ${code}`,
    });
    await page.evaluate('game.spawn(); game.wolves[0].hp = 3; globalThis.isSamePage = true');
    writeFileSync(join(root, 'wolf.js'), wolf('awoo', 'speed = 2;'));
    await page.waitForFunction("game.wolves[0]?.howl() === 'awoo'");
    expect(await page.evaluate('[game.wolves, isSamePage]')).toEqual([[{ hp: 3, speed: 2 }], true]);
  });
});
