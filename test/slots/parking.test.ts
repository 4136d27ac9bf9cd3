// The rules by which a parked save is taken up. test/browsers has the same in real pages.
import { setImmediate as turn } from 'node:timers/promises';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Random } from '../../engine/random.ts';
import {
  autosave,
  binaryFormat,
  encrypted,
  jsonFormat,
  memoryStorage,
  type SaveStorage,
} from '../../savekit/index.ts';
import { faultyStorage } from '../../savekit/testing/index.ts';
import { type GameOptions, goldInBackups, makeGame } from './game.ts';

afterEach(() => void vi.unstubAllGlobals());

/** A database that tabs share, and the way to open a tab on it. */
function site(options: GameOptions = {}, mostUrgentBytes = Infinity) {
  const memory = memoryStorage();
  const database: SaveStorage = {
    ...memory,
    needsUrgentWrites: true,
    write: (key, bytes, how) =>
      how.isUrgent && bytes.length > mostUrgentBytes ? new Promise(() => {}) : memory.write(key, bytes, how),
  };
  const visitor = () => makeGame({ ...options, storage: database });
  function openTab() {
    const storage = faultyStorage(database);
    const game = makeGame({ ...options, storage });
    const page = Object.assign(new EventTarget(), { visibilityState: 'hidden' });
    vi.stubGlobal('document', page);
    const auto = autosave(game.saves, 'a');
    const hide = (gold: number) => {
      game.player.gold = gold;
      page.dispatchEvent(new Event('visibilitychange'));
    };
    async function close(gold: number) {
      hide(gold);
      // What was sent within the event lands, and nothing after it.
      storage.hold({ times: Infinity });
      await turn();
    }
    return { ...game, storage, auto, hide, close };
  }
  const parked = async () => (await database.list(['saves-parked'], 0)).length;
  const found = async () => [await visitor().goldIn('a'), ...(await goldInBackups(visitor(), 'a'))];
  return { database, openTab, visitor, parked, found };
}

async function siteWithClosedTab(options?: GameOptions) {
  const made = site(options);
  const tab = made.openTab();
  await tab.save('a', 1);
  await tab.close(2);
  expect(await made.parked()).toBe(1);
  return made;
}

test.each<[string, (game: ReturnType<typeof makeGame>) => Promise<unknown>]>([
  ['list', ({ slots }) => slots.list()],
  ['has', ({ slots }) => slots.has('a')],
  ['export', ({ slots }) => slots.export('a')],
  ['copy', ({ slots }) => slots.copy('a', 'b')],
  ['previewLoad', ({ saves }) => saves.previewLoad('a')],
])('%s takes it up, also from two tabs at once', async (_, use) => {
  const { visitor, parked, found } = await siteWithClosedTab();
  await Promise.all([use(visitor()), visitor().slots.backups('a')]);
  expect([await parked(), await found()]).toEqual([0, [2, 1]]);
});

test('a take-up that is cut off at any step is finished by the next', async () => {
  for (let steps = 0, isDone = false; !isDone; steps++) {
    const { database, parked, found } = await siteWithClosedTab();
    const storage = faultyStorage(database);
    const { reached } = storage.hold({ skip: steps });
    isDone = await Promise.race([makeGame({ storage }).slots.has('a'), reached.then(() => false)]);
    expect([await found(), await parked()]).toEqual([[2, 1], 0]);
  }
});

describe.each([
  ['drops it', 2_000_000],
  ['stores it', Infinity],
])('a save of 3 MB, in a browser that %s as the page closes,', (_, mostUrgentBytes) => {
  const random = new Random(1);
  const cargo = Array.from({ length: 170_000 }, () => random.next()).join();

  async function playedTab(format = jsonFormat(), isLoaded = false) {
    const made = site({ format }, mostUrgentBytes);
    const tab = made.openTab();
    const first = isLoaded ? made.visitor() : tab;
    first.player.cargo = cargo;
    await first.save('a', 1);
    if (isLoaded) await tab.saves.loadGame('a');
    tab.player.cargo = `new${cargo.slice(0, 1000)}${cargo.slice(5000)}`;
    return { ...made, tab };
  }

  test.each([
    ['as JSON after a save', jsonFormat(), false],
    ['as binary after a load', binaryFormat(), true],
  ])('outlives the page %s', async (_, format, isLoaded) => {
    const { tab, visitor, found, parked } = await playedTab(format, isLoaded);
    await tab.close(2);
    expect([await found(), await parked()]).toEqual([[2, 1], 0]);
    const next = visitor();
    await next.saves.loadGame('a');
    expect(next.player.cargo === tab.player.cargo).toBe(true);
  });

  test('lands as the last of several that the page had no time to write', async () => {
    const { tab, found, parked } = await playedTab();
    for (const gold of [2, 3]) {
      tab.hide(gold);
      tab.tree.step(0);
    }
    await tab.close(4);
    expect([(await found())[0], await parked()]).toEqual([4, 0]);
  });

  test('is kept, once, if another tab has written the slot', async () => {
    const { tab, visitor, found, parked } = await playedTab();
    const other = visitor();
    await other.saves.loadGame('a');
    await other.save('a', 5);
    await tab.close(2);
    expect([await found(), await parked()]).toEqual([[5, 2, 1], 0]);
  });
});

test('a new game takes the slot, descends from what it replaces, and keeps that', async () => {
  const { openTab, visitor, found } = site();
  const { createdAt } = await visitor().save('a', 100);
  const tab = openTab();
  tab.saves.newGame();
  await tab.close(1);
  expect(await found()).toEqual([1, 100]);
  expect(await visitor().slots.list()).toMatchObject([{ createdAt }]);
  expect(await visitor().slots.backups('a')).toMatchObject([{ isKept: true }]);
});

test('a tab that is still open gets a conflict, as after any other write', async () => {
  const { openTab, visitor, found } = site();
  const [tab, other] = [openTab(), visitor()];
  await tab.save('a', 1);
  await other.saves.loadGame('a');
  await tab.close(2);
  await expect(other.save('a', 3)).rejects.toMatchObject({ code: 'conflict' });
  expect(await found()).toEqual([2, 1]);
});

test('of two tabs that close with the same game, the first has the slot and the second is kept', async () => {
  const { openTab, visitor, found } = site();
  await visitor().save('a', 1);
  const tabs = [openTab(), openTab()];
  for (const { saves } of tabs) await saves.loadGame('a');
  for (const [at, tab] of tabs.entries()) await tab.close(2 + at);
  expect(new Set(await found())).toEqual(new Set([2, 3, 1]));
  expect(await visitor().goldIn('a')).toBe(2);
});

test('it does not bring back a slot that is deleted, even by a manager that cannot read it', async () => {
  const { database, found } = await siteWithClosedTab({ format: encrypted(jsonFormat(), 'password') });
  const stranger = makeGame({ storage: database });
  expect(await stranger.slots.list()).toHaveLength(1);
  await stranger.slots.delete('a');
  expect(await found()).toEqual(['not-found']);
});

test('if there is room only without the parked copy, that makes way', async () => {
  const { database, parked } = await siteWithClosedTab();
  const storage = faultyStorage(database);
  storage.fail('storage-full');
  expect([await makeGame({ storage }).goldIn('a'), await parked()]).toEqual([2, 0]);
});

test('one that cannot be taken up stands in the way of nothing, and later replaces no newer save', async () => {
  const { openTab, database, visitor, found } = site();
  await visitor().save('a', 100);
  const tab = openTab();
  tab.saves.newGame();
  await tab.close(1);
  const blind = makeGame({
    storage: {
      ...database,
      read: (key, length) =>
        key[0] === 'saves-parked' ? Promise.reject(new Error('lost')) : database.read(key, length),
    },
  });
  vi.spyOn(Date, 'now').mockReturnValueOnce(Date.now() + 1000);
  await blind.earn('a', 1);
  expect(await found()).toEqual([101, 1, 100]);
});

test.each(['by itself', 'by another tab'])(
  'a page that lives on has its save written once, %s',
  async (how) => {
    const { openTab, visitor, parked, found } = site();
    const tab = openTab();
    await tab.save('a', 1);
    const saved = new Promise((resolve) => tab.auto.saved.connect(resolve));
    const hold = tab.storage.hold({ on: 'write', slot: 'a' });
    tab.hide(2);
    await hold.reached;
    if (how === 'by another tab') await visitor().slots.list();
    hold.release();
    await saved;
    expect([await parked(), await found()]).toEqual([0, [2, 1]]);
    await tab.save('a', 3);
    expect(await found()).toEqual([3, 2]);
  },
);

test('whatever tabs do side by side, a new game erases no long one, and only conflicts fail', async () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = new Random(seed);
    const roll = (count: number) => Math.floor(random.next() * count);
    const { openTab, visitor, parked } = site();
    const veteran = visitor();
    veteran.tree.time = 360_000;
    const { playthrough } = await veteran.save('a', 0);
    const codes = new Set(['conflict']);
    const open = () => {
      const tab = openTab();
      tab.auto.failed.connect(({ code }) => codes.add(code));
      tab.slots.changed.connect(() => void tab.slots.list());
      return tab;
    };
    const tabs = [open(), open(), open()];
    for (let gold = 1; gold < 60; gold++) {
      const at = roll(tabs.length);
      const tab = tabs[at]!;
      tab.tree.step(1);
      const actions = [
        () => tab.save('a', gold),
        () => tab.save('a', gold, { overwrite: true }),
        () => tab.saves.loadGame('a'),
        () => tab.saves.newGame(),
        () => tab.auto.saveNow(),
        () => tab.hide(gold),
        () => ((tabs[at] = open()), tab.close(gold)),
      ];
      Promise.resolve(actions[roll(actions.length)]!()).catch(({ code }) => codes.add(code));
      for (let turns = roll(4); turns > 0; turns--) await turn();
    }
    for (const tab of tabs) await tab.slots.list();
    const saves = [...(await visitor().slots.list()), ...(await visitor().slots.backups('a'))];
    expect(
      saves.map((save) => save.playthrough),
      `seed ${seed}`,
    ).toContain(playthrough);
    expect([[...codes], await parked(), saves.length <= 10], `seed ${seed}`).toEqual([['conflict'], 0, true]);
  }
});
