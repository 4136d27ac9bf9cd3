import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { unpack } from 'msgpackr';
import { binaryFormat, encrypted, gzip, SaveManager } from 'savekit';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newGame, newTree, Player } from '../game.ts';
import { savedFile } from '../support.ts';

test('a compressed binary save has the chosen extension, and is standard gzip', async () => {
  const { project, tree } = newTree();
  project.register(Player, 'Player');
  addSaveable(tree.root, new Player()).health = 70;
  const { saves } = await example('Formats');
  await saves.saveGame('Slot 1');

  const reader = newGame({ format: binaryFormat() });
  reader.saves.loadSceneTreeFromMemory(gunzipSync(readFileSync(savedFile(project.id, 'Slot 1.world'))));
  expect(reader.player.health).toBe(70);
});

test('a load reports its progress up to 1', async () => {
  const { saves } = newGame();
  const slot = 'Slot 1';
  await saves.saveGame(slot);
  const shown: number[] = [];
  const bar = {
    set value(fraction: number) {
      shown.push(fraction);
    },
  };
  await example('A loading bar');
  expect(shown).toEqual(shown.filter((fraction) => fraction >= 0).sort((a, b) => a - b));
  expect(shown.at(-1)).toBe(1);
});

test('a format of two functions writes MessagePack, and reads it back', async () => {
  const { messagePack } = await example('Your own format');
  const { project, saves, player } = newGame({ format: messagePack });
  player.health = 70;
  await saves.saveGame('Slot 1');
  player.health = 0;
  await saves.loadGame('Slot 1');
  expect(player.health).toBe(70);
  expect(JSON.stringify(unpack(readFileSync(savedFile(project.id, 'Slot 1.msgpack'))))).toContain(
    '"health":70',
  );
});

test('an encrypting manager reads the last release’s binary saves, and no plain JSON', async () => {
  const { tree, player, saves: earlier } = newGame({ format: binaryFormat() });
  player.health = 70;
  const bytes = earlier.saveSceneTreeInMemory();
  player.health = 0;
  const password = 'swordfish';
  const { saves } = await example('Changing the format in a patch');
  saves.loadSceneTreeFromMemory(bytes);
  expect(player.health).toBe(70);
  const json = newGame().saves.saveSceneTreeInMemory();
  expect(() => saves.loadSceneTreeFromMemory(json)).toThrow(
    expect.objectContaining({ code: 'unknown-format' }),
  );
});

test('a file past the limit is refused', async () => {
  const { tree } = newTree();
  const { saves } = await example('Limits');
  await expect(saves.slots.import('Gift', new Uint8Array(5_000_001))).rejects.toMatchObject({
    code: 'too-large',
  });
});
