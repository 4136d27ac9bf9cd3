import { afterEach, expect, test, vi } from 'vitest';
import { ERROR_CODES } from '../../savekit/errors.ts';
import { autosave, continueGame, playerMessage, playerMessages, SaveError } from '../../savekit/index.ts';
import { FRONTS } from '../state/support.ts';
import { damage, delayReads, type Game, makeGame } from './game.ts';

afterEach(() => vi.restoreAllMocks());

const loseStart = (bytes: Uint8Array) => bytes.subarray(20);
const loseEnd = (bytes: Uint8Array) => bytes.subarray(0, -20);

async function played(...saves: [name: string | string[], gold: number][]) {
  const game = makeGame();
  for (const [name, gold] of saves) await game.save(name, gold);
  return game;
}

async function nextRun({ storage }: Game, options = {}) {
  const { saves, player } = makeGame({ storage });
  const { info, backup, damaged } = (await continueGame(saves, options))!;
  const from = info.name.join('/') + (backup ? ' backup' : '');
  return { gold: player.gold, from, damaged: damaged.map(({ name }) => name.join('/')) };
}

test.each(FRONTS)('%s: gives undefined with no saves, and then loads the newest', async (_, makeSaves) => {
  const saves = makeSaves();
  const state = { gold: 0 };
  saves.track('state', state);
  expect(await continueGame(saves)).toBeUndefined();
  for (const name of ['b', 'c', 'a']) {
    state.gold++;
    await saves.saveGame(name);
  }
  state.gold = 0;
  expect(await continueGame(saves)).toMatchObject({ info: { name: ['a'] }, backup: undefined, damaged: [] });
  expect(state.gold).toBe(3);
});

test('stays within a prefix', async () => {
  const game = await played([['Ann', 'a'], 1], [['Bob', 'a'], 2]);
  expect(await nextRun(game, { prefix: ['Ann'] })).toEqual({ gold: 1, from: 'Ann/a', damaged: [] });
});

test.each([loseStart, loseEnd])(
  'after damage, takes the newer of a backup and another slot: %o',
  async (harm) => {
    const first = await played(['manual', 1], ['auto', 2], ['auto', 3]);
    await damage(first, 'auto', harm);
    expect(await nextRun(first)).toEqual({ gold: 2, from: 'auto backup', damaged: ['auto'] });

    const second = await played(['auto', 1], ['manual', 2], ['auto', 3]);
    await damage(second, 'auto', harm);
    expect(await nextRun(second)).toEqual({ gold: 2, from: 'manual', damaged: ['auto'] });
  },
);

test('a clock that was set back does not change which is newer', async () => {
  const game = await played(['manual', 1]);
  vi.spyOn(Date, 'now').mockReturnValue(1000);
  for (const gold of [2, 3]) await game.save('auto', gold);
  await damage(game, 'auto');
  expect(await nextRun(game)).toMatchObject({ gold: 2 });
});

test('passes over a damaged backup', async () => {
  const game = await played(['manual', 1], ['auto', 2], ['auto', 3]);
  await damage(game, 'auto');
  const [{ key, revision }] = await game.storage.list(['saves-backups'], 0);
  const { bytes } = (await game.storage.read(key))!;
  await game.storage.write(key, loseEnd(bytes), { extension: '.json', replaces: revision });
  expect(await nextRun(game)).toEqual({ gold: 1, from: 'manual', damaged: ['auto'] });
});

test('damage with nothing to fall back on is a failure, not a game without saves', async () => {
  const game = await played(['auto', 1]);
  await damage(game, 'auto');
  await expect(nextRun(game)).rejects.toMatchObject({ code: 'corrupt' });
});

test('an older save does not take the place of one from a newer build, or of one out of reach', async () => {
  const game = await played(['old', 1]);
  await makeGame({ storage: game.storage, migrations: [() => {}] }).save('new', 2);
  await expect(nextRun(game)).rejects.toMatchObject({ code: 'too-new' });
  vi.spyOn(game.storage, 'list').mockRejectedValue(new Error('offline'));
  await expect(nextRun(game)).rejects.toMatchObject({ code: 'unavailable' });
});

test('a new game that the player starts meanwhile stays', async () => {
  const game = makeGame({ storage: (await played(['auto', 5])).storage });
  const release = delayReads(game);
  const continuing = continueGame(game.saves);
  game.saves.newGame();
  release();
  await expect(continuing).rejects.toMatchObject({ code: 'conflict' });
  expect(game.player.gold).toBe(0);
});

test('the autosave of a game that boots with newGame waits for it, and holds back if it fails', async () => {
  const { storage } = await played(['auto', 5]);
  function boot() {
    const game = makeGame({ storage });
    game.saves.newGame();
    return { ...game, auto: autosave(game.saves, 'auto') };
  }

  const slow = boot();
  const continuing = continueGame(slow.saves);
  expect(await slow.auto.saveNow()).toBe(false);
  await continuing;
  expect([slow.player.gold, await slow.auto.saveNow()]).toEqual([5, true]);

  const failing = boot();
  vi.spyOn(storage, 'list').mockRejectedValueOnce(new Error('offline'));
  await expect(continueGame(failing.saves)).rejects.toMatchObject({ code: 'unavailable' });
  expect([await failing.auto.saveNow(), failing.auto.status]).toEqual([false, 'occupied']);
  expect(await failing.goldIn('auto')).toBe(5);
});

test.each(ERROR_CODES)('%s has a short message with nothing of the programmer’s in it', (code) => {
  const message = playerMessage(new SaveError(code, 'Pass overwrite: true.'));
  expect(message).toMatch(/^[A-Z][\w ,.]{10,80}\.$/);
  expect(playerMessage(new SaveError(code, ''), { [code]: 'Übersetzt' })).toBe('Übersetzt');
});

test('a player’s message mentions a backup, and falls back to English', async () => {
  const game = await played(['auto', 1], ['auto', 2]);
  await damage(game, 'auto');
  const error = await game.saves.loadGame('auto').catch((thrown) => thrown);
  expect(playerMessage(error, { corrupt: 'Kaputt' })).toBe(playerMessages['has-backup']);
  expect(playerMessage(new TypeError('x is undefined'))).toBe('Something went wrong.');
});
