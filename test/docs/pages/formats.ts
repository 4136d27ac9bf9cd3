import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { unpack } from 'msgpackr';
import { binaryFormat } from 'savekit';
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
  await example('Saving without a hitch');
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
