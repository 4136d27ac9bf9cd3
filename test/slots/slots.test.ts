import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { fileStorage, jsonFormat, memoryStorage } from '../../savekit/index.ts';
import { AWKWARD_NAMES, bytesOf, filesIn, temporaryFolder, textOf } from '../storage/support.ts';
import { damage, type Game, goldInBackups, makeGame } from './game.ts';

const namesIn = async (game: Game, prefix?: string | string[]) =>
  (await game.slots.list(prefix)).map(({ name }) => name.join('|'));

function setClock(now: number) {
  vi.useFakeTimers({ toFake: ['Date'], now });
}
afterEach(() => void vi.useRealTimers());

describe.each([
  ['memory', () => memoryStorage()],
  ['files', () => fileStorage(temporaryFolder())],
])('slots in %s', (_, create) => {
  const newGame = () => makeGame({ storage: create() });

  test('a save carries its version, dates, play time, meta and thumbnail', async () => {
    const game = newGame();
    const thumbnail = new Uint8Array(100_000).fill(7);
    setClock(1000);
    await game.save('a', 1);
    setClock(5000);
    const later = makeGame({ storage: game.storage });
    later.tree.step(2);
    const info = await later.save('a', 2, { meta: { place: 'Crypt' }, thumbnail });
    expect(info).toMatchObject({
      name: ['a'],
      createdAt: 1000,
      savedAt: 5000,
      playTime: 2,
      gameVersion: '1.2',
    });
    expect(info).toMatchObject({ meta: { place: 'Crypt' }, size: (await game.slots.export('a')).length });
    const [listed] = await game.slots.list();
    expect({ ...listed, thumbnail: 0 }).toEqual({ ...info, thumbnail: 0 });
    expect(Buffer.compare(listed!.thumbnail!, thumbnail)).toBe(0);
  });

  test('a profile is listed newest first, and deleted alone', async () => {
    const game = newGame();
    for (const [at, name] of ['Al|2', 'Alice|1', 'Al|3', 'Al|1', 'Al|2'].entries()) {
      setClock(1000 * (at + 1));
      await game.save(name.split('|'), at);
    }
    expect(await namesIn(game)).toEqual(['Al|2', 'Al|1', 'Al|3', 'Alice|1']);
    expect(await namesIn(game, 'Al')).toEqual(['Al|2', 'Al|1', 'Al|3']);
    await game.slots.deleteAll(['Al']);
    expect(await namesIn(game)).toEqual(['Alice|1']);
    expect(await game.slots.backups(['Al', '2'])).toEqual([]);
    await expect(game.slots.deleteAll([])).rejects.toMatchObject({ code: 'invalid-name' });
  });

  test('any name that a player types is listed and loads under that name', async () => {
    const game = newGame();
    for (const [at, name] of AWKWARD_NAMES.entries()) await game.save(name, at);
    expect((await namesIn(game)).sort()).toEqual(AWKWARD_NAMES.toSorted());
    for (const [at, name] of AWKWARD_NAMES.entries()) expect(await game.goldIn(name)).toBe(at);
  });

  test('has, list and load see saves that are still on their way, and the last one wins', async () => {
    const game = newGame();
    const writes = [1, 2, 3, 4].map((gold) => game.save('a', gold));
    game.player.gold = 99;
    const [has, names] = await Promise.all([
      game.slots.has('a'),
      namesIn(game),
      game.saves.loadGame('a'),
      ...writes,
    ]);
    expect([has, names, game.player.gold]).toEqual([true, ['a'], 4]);
    expect(await goldInBackups(game, 'a')).toEqual([3]);
  });

  test('a damaged slot fails as corrupt, and says whether it has a backup', async () => {
    const game = newGame();
    for (const [name, gold] of [
      ['a', 1],
      ['a', 2],
      ['b', 3],
    ] as const)
      await game.save(name, gold);
    await damage(game, 'a');
    await damage(game, 'b');
    await expect(game.saves.loadGame('a')).rejects.toMatchObject({
      code: 'corrupt',
      hasBackup: true,
      message: expect.stringMatching(/^Slot \["a"\]: .*backup: true/s),
    });
    await expect(game.saves.loadGame('b')).rejects.toMatchObject({ code: 'corrupt', hasBackup: false });
    expect(await game.goldIn('b', true)).toBe('not-found');
    await game.saves.loadGame('a', { backup: true });
    expect(game.player.gold).toBe(1);
    await game.save('a', 4);
    expect(await goldInBackups(game, 'a')).toEqual(['corrupt', 1]);
  });

  test.each([
    ['cut short', (bytes: Uint8Array) => bytes.subarray(0, -20)],
    ['empty', () => new Uint8Array()],
    ['zeroed', (bytes: Uint8Array) => new Uint8Array(bytes.length)],
    [
      'from a newer build',
      (bytes: Uint8Array) => bytesOf(textOf(bytes)!.replace(/("savekit": ?)\d+/, '$1999')),
    ],
  ])('a file that is %s is set aside for good, and never replaces the backup', async (_, change) => {
    const first = newGame();
    await first.save('a', 1);
    await first.save('a', 2);
    const damaged = await damage(first, 'a', change);
    const game = makeGame({ storage: first.storage });
    await game.saves.loadGame('a', { backup: true });
    await game.save('a', 3);
    expect(await game.goldIn('a', true)).toBe(1);
    for (const gold of [4, 5, 6]) await game.save('a', gold);
    const backups = await game.slots.backups('a');
    expect(backups.map(({ isSetAside }) => isSetAside)).toEqual([false, true]);
    expect(Buffer.compare(await game.slots.export('a', { backup: backups[1]!.id }), damaged)).toBe(0);
  });

  test('a slot whose header cannot be read is listed last, as damaged', async () => {
    const game = newGame();
    for (const name of ['empty', 'good', 'short', 'strange']) await game.save(name, 1);
    await damage(game, 'empty', () => new Uint8Array());
    await damage(game, 'short', (bytes) => bytes.subarray(0, 40));
    await damage(game, 'strange', () => bytesOf('hello'));
    expect((await game.slots.list()).map(({ name, damaged }) => [name[0], damaged?.code])).toEqual([
      ['good', undefined],
      ['empty', 'corrupt'],
      ['short', 'corrupt'],
      ['strange', 'unknown-format'],
    ]);
  });

  test('copy leaves the source, and replaces a slot only when told to', async () => {
    const game = newGame();
    await game.save('a', 1);
    await game.save('a', 2);
    expect(await game.slots.copy('a', 'b')).toMatchObject({ name: ['b'], gameVersion: '1.2' });
    await expect(game.slots.copy('a', 'b')).rejects.toMatchObject({ code: 'conflict' });
    await expect(game.slots.copy('none', 'c')).rejects.toMatchObject({ code: 'not-found' });
    await game.slots.copy('a', 'b', { backup: true, overwrite: true });
    expect([await game.goldIn('a'), await game.goldIn('b'), await game.goldIn('b', true)]).toEqual([2, 1, 2]);
  });

  test('rename takes the backups along, and replaces a slot only when told to', async () => {
    const game = newGame();
    for (const [name, gold] of [
      ['a', 1],
      ['a', 2],
      ['b', 3],
    ] as const)
      await game.save(name, gold);
    await expect(game.slots.rename('a', 'b')).rejects.toMatchObject({ code: 'conflict' });
    await game.slots.rename('a', 'a');
    await game.slots.rename('a', 'A');
    expect((await namesIn(game)).sort()).toEqual(['A', 'b']);
    expect([await game.goldIn('A'), await goldInBackups(game, 'A'), await goldInBackups(game, 'a')]).toEqual([
      2,
      [1],
      [],
    ]);
    await game.slots.rename('A', 'b', { overwrite: true });
    expect([await game.goldIn('b'), await goldInBackups(game, 'b')]).toEqual([2, [1, 3]]);
  });

  test('an exported file can be imported elsewhere, and a bad one changes nothing', async () => {
    const [home, away] = [newGame(), newGame()];
    await home.save('a', 7);
    const file = await home.slots.export('a');
    for (const [name, form] of Object.entries({
      bytes: file,
      buffer: file.slice().buffer,
      blob: new Blob([file]),
    })) {
      await away.slots.import(name, form);
      expect(await away.goldIn(name)).toBe(7);
    }
    await expect(away.slots.import('blob', file)).rejects.toMatchObject({ code: 'conflict' });
    const cut = file.subarray(0, -20);
    await expect(away.slots.import('blob', cut, { overwrite: true })).rejects.toMatchObject({
      code: 'corrupt',
    });
    expect(await away.goldIn('blob')).toBe(7);
  });

  test('a save over the size limit is refused, listed as such, and survives being replaced', async () => {
    const big = newGame();
    big.player.cargo = 'x'.repeat(9000);
    await big.save('a', 1);
    const small = makeGame({ storage: big.storage, limits: { bytes: 5000 } });
    expect(await small.goldIn('a')).toBe('too-large');
    expect((await small.slots.list())[0]!.damaged?.code).toBe('too-large');
    for (const gold of [2, 3, 4]) await small.save('a', gold);
    expect(await goldInBackups(big, 'a')).toEqual([3, 1]);
  });
});

test.each([
  [''],
  [[]],
  [['a', '']],
  ['\ud800'],
  ['x'.repeat(256)],
  [Array(17).fill('a')],
  [undefined],
  [[1]],
])('the name %j is refused', async (name: any) => {
  const { saves, slots } = makeGame();
  for (const attempt of [saves.saveGame(name), saves.loadGame(name), slots.has(name), slots.export(name)]) {
    await expect(attempt).rejects.toMatchObject({ code: 'invalid-name' });
  }
});

test('a slot is one readable file, also after a change of format, and a copy of it is a slot', async () => {
  const folder = temporaryFolder();
  const game = makeGame({ storage: fileStorage(folder) });
  await game.save(['MyGame', 'Slot 1'], 1);
  expect(filesIn(folder)).toEqual(['MyGame/Slot 1.json']);
  copyFileSync(join(folder, 'MyGame/Slot 1.json'), join(folder, 'From a friend.json'));
  expect(await namesIn(game)).toEqual(['From a friend', 'MyGame|Slot 1']);
  expect(await game.goldIn('From a friend')).toBe(1);

  game.saves.format = jsonFormat({ extension: '.save' });
  await game.save(['MyGame', 'Slot 1'], 2);
  expect(filesIn(folder)).toEqual([
    '.extension.save',
    '.saves-backups/MyGame/Slot 1/1-keep-1.json',
    'From a friend.json',
    'MyGame/Slot 1.save',
  ]);
  expect(await game.goldIn(['MyGame', 'Slot 1'])).toBe(2);
});

test('deleteAll also takes the backups of a file that the player deleted', async () => {
  const folder = temporaryFolder();
  const game = makeGame({ storage: fileStorage(folder) });
  for (const gold of [1, 2]) await game.save(['Al', '1'], gold);
  rmSync(join(folder, 'Al/1.json'));
  await game.slots.deleteAll('Al');
  expect(filesIn(folder)).toEqual([]);
});

test('a file that a player edited is a good backup', async () => {
  const folder = temporaryFolder();
  const game = makeGame({ storage: fileStorage(folder) });
  await game.save('a', 4321);
  writeFileSync(
    join(folder, 'a.json'),
    textOf(await game.slots.export('a'))!.replace(/(gold": ?)4321/, '$19999'),
  );
  await game.save('a', 1, { overwrite: true });
  expect(await game.goldIn('a', true)).toBe(9999);
});

test('a list reads only headers, and a save does not read what the manager loaded or saved', async () => {
  const first = makeGame();
  first.player.cargo = 'x'.repeat(500_000);
  await first.save('a', 1);
  const game = makeGame({ storage: first.storage });
  await game.saves.loadGame('a');
  const read = vi.spyOn(game.storage, 'read');
  await game.save('a', 2);
  await game.save('a', 3);
  expect(await namesIn(game)).toEqual(['a']);
  expect(read).not.toHaveBeenCalled();
});

test("whatever a game's own storage throws becomes a SaveError that names the slot", async () => {
  const game = makeGame();
  const cause = new Error('offline');
  vi.spyOn(game.storage, 'read').mockRejectedValue(cause);
  const failure = {
    name: 'SaveError',
    code: 'unavailable',
    cause,
    message: expect.stringMatching(/"a".*offline/),
  };
  await expect(game.slots.has('a')).rejects.toMatchObject(failure);
  await expect(game.save('a', 1)).rejects.toMatchObject(failure);
});

test('many slots with large thumbnails are listed without a read for each', async () => {
  const game = makeGame();
  for (let slot = 0; slot < 60; slot++) await game.save(`${slot}`, 1, { thumbnail: new Uint8Array(50_000) });
  const read = vi.spyOn(game.storage, 'read');
  expect((await game.slots.list()).map(({ thumbnail }) => thumbnail?.length)).toEqual(Array(60).fill(50_000));
  expect(read).not.toHaveBeenCalled();
});

test('an edit that a load refused is set aside, and the backup stays', async () => {
  const game = makeGame();
  for (const gold of [1, 2]) await game.save('a', gold);
  await damage(game, 'a', (bytes) => bytesOf(textOf(bytes)!.replace(/(gold": ?)2/, '$1"lots"')));
  await expect(game.saves.loadGame('a')).rejects.toMatchObject({ code: 'corrupt', hasBackup: true });
  await game.save('a', 3, { overwrite: true });
  expect(await goldInBackups(game, 'a')).toEqual(['corrupt', 1]);
});
