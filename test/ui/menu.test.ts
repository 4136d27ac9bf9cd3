import { readFile } from 'node:fs/promises';
import type { BrowserContext, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { describeInBrowser, type Site } from '../support/browser.ts';
import type { Setup } from './page.ts';
import { type Entry, menuOn, soon, startMenuSite } from './support.ts';

declare const entry: Entry;

test('savekit/ui can be imported without a page', async () => {
  expect((await import('savekit/ui')).menuTexts.title).toBe('Saves');
});

describeInBrowser('the save menu, on a phone and under the strictest policy', () => {
  let site: Site;
  let profile: BrowserContext;
  let page: Page;
  let menu: ReturnType<typeof menuOn>;
  beforeAll(async () => {
    site = await startMenuSite();
    profile = await site.newProfile({ viewport: { width: 320, height: 640 }, hasTouch: true });
    page = await site.open(profile);
    menu = menuOn(page);
  });
  afterEach(async () => expect(await page.evaluate(() => entry.problems.splice(0))).toEqual([]));
  afterAll(() => site?.close());

  /** A new run, which makes these saves. */
  const start = (setup: Setup = {}, saves: [string | string[], number][] = [], tab = page) =>
    tab.evaluate(
      async ([given, wanted]) => {
        await entry.start(given);
        for (const [name, gold] of wanted) await entry.run.save(name, gold);
      },
      [setup, saves] as const,
    );
  const open = () => page.evaluate(() => entry.run.menu.open());
  const earn = (gold: number, tab = page) => tab.evaluate((sum) => void (entry.run.state.gold = sum), gold);
  const gold = (tab = page) => tab.evaluate(() => entry.run.state.gold);
  const stored = () => page.evaluate(() => entry.stored());
  const autosaveNow = (tab = page) => tab.evaluate(() => entry.run.auto.saveNow());
  const importFile = (name: string, buffer: Buffer) =>
    page.locator('input[type=file]').setInputFiles({ name, mimeType: '', buffer });
  async function download(name: string) {
    const [file] = await Promise.all([page.waitForEvent('download'), menu.click(name)]);
    return { name: file.suggestedFilename(), buffer: await readFile(await file.path()) };
  }

  test.each([false, true])('saves and loads by touch, and pauses meanwhile (a tree: %s)', async (hasTree) => {
    await start({ hasTree });
    await earn(5);
    await menu.button('Saves').tap();
    await soon(() => menu.dialog.textContent()).toContain('No saves yet.');
    expect(await page.evaluate(() => entry.run.isPaused())).toBe(true);
    await menu.button('Save').tap();
    await menu.lists('Save 1');
    await soon(() => page.locator('[part~=thumbnail] canvas').count()).toBe(1);
    await menu.button('Close').tap();

    await earn(9);
    await open();
    await menu.button('Load: Save 1').tap();
    await menu.asks('Load “Save 1”?');
    expect(await menu.compared()).toEqual(['9 gold', '5 gold']);
    await menu.button('Load', menu.question).tap();
    await menu.says('Loaded “Save 1”.');
    expect(await gold()).toBe(5);
    expect(await page.evaluate(() => [entry.run.isPaused(), entry.run.events, entry.heard])).toEqual([
      false,
      ['open', 'close', 'open', 'close'],
      ['pointerdown'],
    ]);
  });

  test('asks before it replaces a save, again if that has changed, and can keep both', async () => {
    await start({}, [['A', 1]]);
    await earn(2);
    await open();
    await menu.type(' A ');
    await menu.click('Save');
    await menu.answer('Cancel');
    expect(await stored()).toEqual({ A: [1] });
    await menu.click('Save here: A');
    await menu.answer('Keep both');
    await menu.lists('A (2)', 'A');

    await menu.click('Save here: A');
    await menu.asks('Replace “A”?');
    await page.evaluate(() => entry.makeGame(entry.run.storage).save('A', 70));
    await menu.answer('Replace');
    await soon(menu.compared).toEqual(['2 gold', '70 gold']);
    await menu.answer('Replace');
    await menu.says('Saved “A”.');
    expect(await stored()).toEqual({ A: [2, 70, 1], 'A (2)': [2] });
  });

  test('refuses a blank name and the autosave’s, and shows any other as text that fits', async () => {
    const markup = '<img src=x onerror=f()>{name}';
    const long = 'W'.repeat(255);
    await start({}, [[markup, 1]]);
    await page.evaluate((name) => entry.run.saves.saveGame(name, { thumbnail: new Uint8Array(9) }), long);
    await open();
    for (const [name, problem] of [
      [' \u200b', 'Type a name'],
      ['AUTOSAVE', 'belongs to the autosave'],
      ['auto', 'belongs to the autosave'],
    ]) {
      await menu.type(name);
      await page.keyboard.press('Enter');
      expect(await menu.dialog.getByRole('alert').textContent()).toContain(problem);
    }
    await menu.lists(long, markup);
    await soon(() => menu.texts('[part~=thumbnail]')).toEqual(['No picture', '']);
    const misfits = () =>
      page.locator('dialog[open], dialog[open] *').evaluateAll((all) =>
        all.flatMap((each) => {
          const { left, right, height } = each.getBoundingClientRect();
          const isTooSmall = each.matches('button, input') && height > 0 && height < 44;
          return isTooSmall || left < 0 || right > innerWidth || each.matches('img') ? each.outerHTML : [];
        }),
      );
    expect(await misfits()).toEqual([]);
    await menu.click(`Save here: ${long}`);
    await menu.asks(`Replace “${'W'.repeat(16)}…${'W'.repeat(16)}”?`);
    expect(await misfits()).toEqual([]);
    await menu.answer('Cancel');
    await menu.click(`Load: ${markup}`);
    await menu.asks(`Load “${markup}”?`);
  });

  test('renames, loads an earlier version and deletes, within its prefix', async () => {
    await start({ prefix: 'Ann' }, [
      [['Bob', 'X'], 9],
      [['Ann', 'B'], 7],
      [['Ann', 'A'], 1],
      [['Ann', 'A'], 2],
    ]);
    await open();
    await menu.lists('A', 'B');
    await menu.click('More: A');
    await menu.type('B');
    await menu.click('Rename');
    await menu.says('already a save with that name');
    await menu.type('C');
    await menu.click('Rename');
    await menu.lists('C', 'B');

    await menu.click('More: B');
    await menu.click('Delete: B');
    await menu.answer('Delete');
    await menu.lists('C');
    await menu.click('More: C');
    await menu.dialog.getByRole('button', { name: 'Load: Earlier version' }).click();
    await menu.answer('Load');
    await menu.says('Loaded an earlier version of “C”.');
    expect([await gold(), await stored()]).toEqual([1, { 'Ann/C': [2], 'Bob/X': [9] }]);
  });

  test('exports, imports beside what is there, and explains a file that it refuses', async () => {
    await start({}, [['auto', 4]]);
    await open();
    await menu.click('More: Autosave');
    const { name, buffer } = await download('Export: Autosave');
    expect(name).toBe('Autosave.json');

    await start();
    await open();
    await importFile(name, buffer);
    await menu.says('Imported “Autosave (2)”.');
    await importFile('notes.txt', Buffer.from('Buy milk'));
    await menu.says('This is not a save of this game');
    await importFile(name, buffer.subarray(0, -30));
    await menu.says('This save is damaged.');
    await page.evaluate(() => void (entry.run.rules.takesImports = false));
    await importFile(name, buffer);
    await menu.says('The game cannot use this save.');
    expect(await stored()).toEqual({ 'Autosave (2)': [4] });
  });

  test('a new game asks first, and keeps all that was played', async () => {
    await start({}, [['auto', 1]]);
    await earn(8);
    await menu.button('Saves').click();
    await menu.click('New game');
    await menu.asks('Start a new game?');
    await menu.answer('New game');
    await menu.says('Started a new game.');
    await page.keyboard.press('Space');
    expect(await page.evaluate(() => entry.run.menu.isOpen)).toBe(false);
    for (const _ of [1, 2, 3]) await autosaveNow();
    expect(await stored()).toEqual({ auto: [0, 8] });
  });

  test('says that a deleted autosave is off, and turns it on again', async () => {
    await start();
    await autosaveNow();
    await menu.shows('autosave', 'Autosaved at');
    await open();
    await menu.click('More: Autosave');
    await menu.click('Delete: Autosave');
    expect(await menu.question.textContent()).toContain('Autosave will be off');
    await menu.answer('Delete');
    await menu.shows('autosave', 'Autosave is off');
    await menu.click('Turn on');
    await menu.lists('Autosave');
  });

  test('continues from a backup, offers one at a load, and opens if nothing loads', async () => {
    const continueGame = () => page.evaluate(() => entry.run.menu.continueGame());
    await start();
    expect(await continueGame()).toBe('none');
    await page.evaluate(() => entry.run.menu.quickLoad());
    await menu.says('There is no quick save yet.');

    await start({}, [
      ['auto', 1],
      ['auto', 2],
    ]);
    await page.evaluate(() => entry.damage('auto'));
    expect([await continueGame(), await gold()]).toEqual(['loaded', 1]);
    await menu.says('“Autosave” is damaged, so its earlier version from');

    await start({}, [
      ['Quick save', 3],
      ['Quick save', 4],
    ]);
    await page.evaluate(() => entry.damage('Quick save', 5).then(() => void entry.run.menu.quickLoad()));
    await menu.asks('“Quick save” is damaged');
    await menu.answer('Load');
    await soon(gold).toBe(3);

    await start({}, [['A', 1]]);
    await page.evaluate(() => entry.damage('A', 5));
    expect(await continueGame()).toBe('failed');
    await menu.says('or it is damaged');
    await soon(() => menu.texts('[part~=card] [part~=problem]')).toEqual(['Damaged']);
  });

  test('a storage that does not answer is not an empty one, and errors go when it recovers', async () => {
    await start({}, [['A', 1]]);
    await earn(6);
    const fail = await page.evaluateHandle(() => {
      const { promise, resolve } = Promise.withResolvers<void>();
      Object.assign(entry.run.troubles.local, { until: promise, code: 'unavailable' });
      return resolve;
    });
    await open();
    expect((await menu.texts('[part~=empty]')).join('')).toBe('Looking for saves…');
    await fail.evaluate((resolve) => resolve());
    await soon(async () => (await menu.texts('[part~=empty]')).join('')).toMatch(
      /^Your saves cannot be reached/,
    );
    const rescued = await download('Export this game');
    await page.evaluate(
      () => void Object.assign(entry.run.troubles.local, { code: 'storage-full', only: 'write' }),
    );
    await menu.click('Try again');
    await menu.lists('A');

    await menu.click('Close');
    await autosaveNow();
    await menu.says('Autosave failed. There is no room');
    await menu.shows('autosave', 'Autosave failed');
    await page.evaluate(() => void (entry.run.troubles.local.code = undefined));
    await autosaveNow();
    await menu.shows('autosave', 'Autosaved at');
    expect(await menu.texts('[part~=notice]')).toEqual(['', '']);
    await open();
    await importFile(rescued.name, rescued.buffer);
    await soon(stored).toMatchObject({ 'This game': [6] });
  });

  test('a click outlasts an autosave and a new save, which move no card', async () => {
    await start({}, [['A', 1]]);
    await open();
    await menu.button('More: A').hover();
    await page.mouse.down();
    await page.evaluate(() => entry.run.save('A', 2).then(() => entry.run.auto.saveNow()));
    await menu.lists('A', 'Autosave');
    await page.mouse.up();
    await menu.lists('A', 'Earlier version');
  });

  test('works by keyboard, and keeps its keys from the game', async () => {
    await start({ hasAutosave: false }, [
      ['B', 2],
      ['A', 1],
    ]);
    await menu.button('Saves').focus();
    await page.keyboard.press('Enter');
    await menu.lists('A', 'B');
    const visited = [];
    for (const key of [
      'Tab',
      'Tab',
      'Tab',
      'ArrowDown',
      'ArrowLeft',
      'ArrowDown',
      'ArrowDown',
      'ArrowRight',
      'ArrowRight',
      'Enter',
      'Escape',
      'Escape',
    ]) {
      await page.keyboard.press(key);
      visited.push(await menu.focused());
    }
    expect(visited).toEqual([
      'Close',
      'input',
      'Save',
      'New game',
      'Import',
      'Load: A',
      'Load: B',
      'Save here: B',
      'More: B',
      'B',
      'More: B',
      'Saves',
    ]);
    expect(await page.evaluate(() => entry.heard)).toEqual(['keydown']);
  });

  test('works by gamepad, and ignores the press that opened it', async () => {
    const hold = (control: number, value: boolean) =>
      page.evaluate(
        async ([index, isHeld]) => {
          const { pad } = entry;
          if (index < 0) pad.axes[1] = Number(isHeld);
          else pad.buttons[index].pressed = isHeld;
          const { polls } = pad;
          while (pad.polls < polls + 2 && entry.run.menu.isOpen)
            await new Promise((done) => setTimeout(done, 5));
        },
        [control, value] as const,
      );
    const [A, B, DOWN, STICK_DOWN] = [0, 1, 13, -1];
    async function press(...controls: number[]) {
      for (const control of controls) for (const isHeld of [true, false]) await hold(control, isHeld);
    }
    await start();
    await hold(B, true);
    await open();
    await hold(B, true);
    await hold(B, false);
    await press(DOWN, STICK_DOWN, A);
    await menu.lists('Save 1');
    await menu.button('Save here: Save 1').focus();
    await press(A);
    await menu.asks('Replace “Save 1”?');
    await press(B);
    expect([await menu.question.count(), await menu.focused()]).toEqual([0, 'Save here: Save 1']);
    await press(B);
    expect(await menu.dialog.count()).toBe(0);
  });

  test('offers no save on a title screen or in a fight, and is translated and themed', async () => {
    const german = { load: 'Laden', loaded: '„{name}“ geladen.', cannotSave: 'Nicht jetzt.' };
    await start({ texts: german, locale: 'de' }, [['A', 1]]);
    await page.evaluate(() => {
      entry.run.rules.canSave = false;
      document.body.style.setProperty('--accent', 'rgb(1, 2, 3)');
      entry.run.menu.style.setProperty('--savekit-accent', 'var(--accent)');
    });
    expect(await page.evaluate(() => entry.run.menu.quickSave())).toBe(false);
    await menu.says('Nicht jetzt.');
    await page.evaluate(() => void Object.assign(entry.run.rules, { canSave: true, isPlaying: false }));
    await open();
    await menu.lists('A');
    expect(await menu.dialog.getByRole('button', { name: 'Save' }).count()).toBe(0);
    expect((await menu.texts('[part~=facts]'))[0]).toMatch(/\d\d\.\d\d\.\d{4}/);
    expect(await menu.button('Laden: A').evaluate((each) => getComputedStyle(each).backgroundColor)).toBe(
      'rgb(1, 2, 3)',
    );
    await menu.click('Laden: A');
    await menu.says('„A“ geladen.');
  });

  test('on a title screen, it asks before a load that would set the autosave back', async () => {
    await start({}, [
      ['A', 1],
      ['auto', 2],
    ]);
    await page.evaluate(() => void (entry.run.rules.isPlaying = false));
    await open();
    await menu.click('Load: A');
    await soon(menu.compared).toEqual(['2 gold', '1 gold']);
    expect(await menu.question.textContent()).toContain('The autosave is further on');
  });

  describe('with a sync', () => {
    test.each([
      ['Use this device’s', 2, [2, 3]],
      ['Use the other device’s', 3, [3, 2]],
    ])('a fork shows both games, and “%s” keeps both', async (answer, playing, kept) => {
      await start({ hasSync: true });
      await page.evaluate(() => entry.fork('auto'));
      await menu.asks('Which “Autosave” do you want?');
      expect(await menu.compared()).toEqual(['2 gold', '3 gold']);
      await menu.answer(answer);
      await menu.says('The other game is kept');
      expect([await gold(), await autosaveNow(), await stored()]).toEqual([playing, true, { auto: kept }]);
      await page.evaluate(() => entry.run.sync.now().then(() => {}));
      await menu.shows('sync', 'Synced');
    });

    test('a fork can wait for the menu, and its question goes once it is settled elsewhere', async () => {
      await start({ hasSync: true, interrupts: false });
      await page.evaluate(() => entry.fork('A'));
      await menu.shows('sync', 'Sync needs your choice');
      await open();
      await soon(() => menu.texts('[part~=badge]')).toEqual(['Differs on another device']);
      await menu.click('Choose');
      await menu.asks('Which “A” do you want?');
      await page.evaluate(() => entry.run.sync.forks[0].keep('local'));
      await soon(() => menu.question.count()).toBe(0);
      await page.evaluate(() => {
        entry.run.troubles.remote.code = 'unavailable';
        void entry.run.sync.now();
      });
      await menu.shows('sync', 'Offline');
    });
  });

  describe('in two tabs', () => {
    let rival: Page;
    beforeAll(async () => void (rival = await site.open(profile)));

    /** Both have continued from one autosave. */
    async function startBoth() {
      const setup = { database: crypto.randomUUID() };
      await start(setup, [
        ['Quick save', 1],
        ['auto', 1],
      ]);
      for (const tab of [page, rival]) {
        await start(setup, [], tab);
        await tab.evaluate(() => entry.run.menu.continueGame());
      }
      await earn(2);
      await earn(3, rival);
    }

    test.each([
      ['Play on with this game', 2, [2, 3]],
      ['Switch to the saved game', 3, [3, 2]],
    ])('the autosave explains a conflict, and “%s” keeps both', async (answer, playing, kept) => {
      await startBoth();
      await autosaveNow(rival);
      await autosaveNow();
      await menu.asks('Which game do you want to play?');
      expect(await menu.compared()).toEqual(['2 gold', '3 gold']);
      // The player was jumping.
      await page.keyboard.press('Space');
      await menu.answer('Decide later');
      await menu.shows('autosave', 'Autosave needs your choice');
      await open();
      await menu.click('Choose');
      await menu.answer(answer);
      await menu.says('The other game is kept');
      for (const _ of [1, 2, 3]) expect(await autosaveNow()).toBe(true);
      expect([await gold(), await stored()]).toMatchObject([playing, { auto: kept }]);
    });

    test('a quick save replaces its own past at once, and asks about the other tab’s', async () => {
      await startBoth();
      await open();
      expect(await rival.evaluate(() => entry.run.menu.quickSave())).toBe(true);
      await soon(() => menu.texts('[part~=description]')).toContain('3 gold');
      await page.evaluate(() => void entry.run.menu.quickSave());
      await menu.asks('Replace “Quick save”?');
      expect(await menu.question.textContent()).toContain('another window');
      await menu.answer('Keep both');
      await soon(stored).toMatchObject({ 'Quick save': [3], 'Quick save (2)': [2] });

      await page.evaluate(() => entry.run.save('Quick save', 4));
      await rival.evaluate(() => void entry.run.menu.quickSave());
      await menuOn(rival).asks('Replace “Quick save”?');
    });
  });
});
