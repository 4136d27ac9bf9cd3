import { copyFileSync, mkdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { autosave, binaryFormat, fileStorage, openSettings, type SaveStorage } from '../../savekit/index.ts';
import { faultyStorage } from '../../savekit/testing/index.ts';
import { filesIn, temporaryFolder } from '../storage/support.ts';
import { goldInBackups, makeGame } from './game.ts';

function setUp() {
  const folder = temporaryFolder();
  return {
    folder,
    game: makeGame({ storage: fileStorage(folder) }),
    at: (file: string) => join(folder, file),
  };
}

test("a player's own files are no slots, and no call moves or deletes them", async () => {
  const { folder, game, at } = setUp();
  const slot = ['Ann', 'Slot 1'];
  for (const gold of [1, 2]) await game.save(slot, gold);
  await (await openSettings(game.storage, { volume: 1 })).set({ volume: 0.5 });
  const own = [
    'Ann/Slot 1.old',
    'Ann/Slot 1.rar',
    'Ann/Slot 1.json.orig',
    'Ann/keys.cfg',
    '.settings/settings.old',
  ];
  own.push('.saves-backups/Ann/Slot 1/1-keep-1.mine');
  for (const file of own) {
    copyFileSync(at('Ann/Slot 1.json'), at(file));
    utimesSync(at(file), 4e9, 4e9);
  }
  const content = readFileSync(at(own[0]!));

  for (const gold of [3, 4, 5]) await game.save(slot, gold);
  expect([await game.goldIn(slot), await goldInBackups(game, slot)]).toEqual([5, [4]]);
  expect((await openSettings(game.storage, { volume: 1 })).values).toEqual({ volume: 0.5 });
  await game.slots.rename(slot, ['Ann', 'keys']);
  expect([await game.slots.has(slot), await game.slots.list()]).toMatchObject([
    false,
    [{ name: ['Ann', 'keys'] }],
  ]);
  await game.slots.delete(slot);
  await game.slots.deleteAll('Ann');
  expect(filesIn(folder)).toEqual([...own, '.settings/settings.json'].sort());
  for (const file of own) expect(readFileSync(at(file))).toEqual(content);
});

test("a file under the game's own extension is a slot, whole or damaged, also behind a wrapper", async () => {
  const { folder, at } = setUp();
  const format = binaryFormat({ extension: '.hero' });
  const friend = makeGame({ format });
  await friend.save('a', 7);
  writeFileSync(at('Gift.hero'), await friend.slots.export('a'));
  writeFileSync(at('Broken.hero'), 'Rar!');
  const inner = fileStorage(folder);
  const storage: SaveStorage = {
    read: (key, length) => inner.read(key, length),
    list: (prefix, length) => inner.list(prefix, length),
    write: (key, bytes, { replaces, keepAs, extension }) =>
      inner.write(key, bytes, { replaces, keepAs, extension }),
    delete: (key, revision) => inner.delete(key, revision),
  };
  const game = makeGame({ format, storage });
  expect(await game.slots.list()).toMatchObject([
    { name: ['Gift'] },
    { name: ['Broken'], damaged: { code: 'unknown-format' } },
  ]);
  await game.earn('Gift', 2);
  expect([await game.goldIn('Gift'), await goldInBackups(game, 'Gift')]).toEqual([9, [8]]);
});

test('a folder or a broken link that is named like a save is in nobody’s way', async () => {
  const { game, at } = setUp();
  mkdirSync(at('a.json'));
  mkdirSync(at('.order'));
  symlinkSync(at('nowhere'), at('b.json'), 'junction');
  for (const name of ['a', 'b']) for (const gold of [1, 2]) await game.save(name, gold);
  expect([await game.goldIn('a'), await game.goldIn('b')]).toEqual([2, 2]);
});

test.each([10, 100_000])(
  'a tool that changes only the date of a save of %i bytes stops no autosave',
  async (size) => {
    const { game, at } = setUp();
    game.player.cargo = 'x'.repeat(size);
    for (const gold of [1, 2]) await game.save('a', gold);
    const auto = autosave(game.saves, 'a');
    for (const [time, backup] of [undefined, true].entries()) {
      await game.saves.loadGame('a', { backup });
      for (let round = 0; round < 2; round++) {
        utimesSync(at('a.json'), 1000 + time + round, 1000 + time + round);
        expect(await auto.saveNow()).toBe(true);
      }
    }
  },
);

test("a test's rival that writes the same bytes again is still a conflict", async () => {
  const storage = faultyStorage(fileStorage(temporaryFolder()));
  const game = makeGame({ storage });
  await game.save('a', 1);
  storage.rival();
  await expect(game.save('a', 2)).rejects.toMatchObject({ code: 'conflict' });
  storage.fail('conflict');
  await expect(game.save('a', 2)).rejects.toThrow('The test made this write fail');
});
