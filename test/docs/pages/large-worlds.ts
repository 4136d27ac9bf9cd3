import { Node3D } from 'savekit/engine';
import { audit } from 'savekit/testing';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newGame } from '../game.ts';

class Oak extends Node3D {
  wood = 5;
  bag: string[] = [];
  openBag: string[] = [];
}

async function start() {
  const { Chunk } = await example('Letting a branch sleep');
  const { project, tree, saves } = newGame();
  project.register(Chunk, 'Chunk');
  project.register(Oak, 'Oak');
  const chunk = addSaveable(tree.root, new Chunk());
  const oak = addSaveable(chunk, new Oak());
  saves.saveSceneTreeInMemory();
  return { tree, saves, chunk, oak };
}

test('a flagged change is saved, and audit names one that is not', async () => {
  const { saves, chunk, oak } = await start();
  oak.wood--;
  expect(audit(saves).map(({ path, problem }) => `${path}: ${problem}`)).toEqual([
    '/root/Chunk/Oak.wood: has changed from 5 to 4, but branchNeedsSave of /root/Chunk returns false. A save holds the old value.',
  ]);
  chunk.chop(oak);
  saves.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
  expect(oak.wood).toBe(3);
});

test('an object that a sleeping branch has come to share is saved as it is', async () => {
  const { tree, saves, oak: chest } = await start();
  const player = addSaveable(tree.root, new Oak());
  await example('What you need not flag');
  chest.bag = [];
  await saves.loadGame('Slot 1');
  expect(chest.bag).toEqual(['key']);
  expect(chest.bag).toBe(player.openBag);
});
