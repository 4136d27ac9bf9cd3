import { createSaves, memoryStorage } from 'savekit/state';
import { threeObjects } from 'savekit/three';
import { BoxGeometry, Group, Mesh, MeshBasicMaterial, Scene } from 'three';
import { expect, test } from 'vitest';
import { example } from '../example.ts';

function newGame() {
  const [scene, saves] = [
    new Scene(),
    createSaves('three', { plugins: [threeObjects], storage: memoryStorage() }),
  ];
  saves.track('scene', scene);
  return { scene, saves };
}

test('an enemy comes back in a new game, with its turret and its target', async () => {
  async function start() {
    const scene = new Scene();
    const { saves, game, Tank } = await example('Saving a three.js game as it is');
    return { scene, saves, game, Tank };
  }
  const [first, { scene, saves, game }] = [await start(), await start()];
  const enemy = Object.assign(new first.Tank(), { target: first.game.player });
  enemy.turret.rotation.y = 2;
  first.game.enemies.push(enemy);
  first.scene.add(enemy);
  saves.loadFromMemory(first.saves.saveInMemory());
  expect(scene.children.map(({ id }) => id)).toEqual([game.player.id, game.enemies[0]!.id]);
  expect([game.enemies[0]!.turret.rotation.y, game.enemies[0]!.target?.id]).toEqual([2, game.player.id]);
});

test('a crate is made again in its colour', async () => {
  const { scene, saves } = newGame();
  await example('Factories');
  const [before] = scene.children;
  saves.loadFromMemory(saves.saveInMemory());
  expect(scene.children).toMatchObject([{ material: { color: { r: 1, g: 0 } } }]);
  expect(before!.parent).toBe(null);
});

test('a door that play removed stays gone when its model arrives', async () => {
  async function arrive({ scene, saves }: ReturnType<typeof newGame>) {
    const loadModel = async (_: string) => Object.assign(new Mesh(), { userData: { body: new WeakMap() } });
    await example('Models that arrive late');
  }
  const [first, second] = [newGame(), newGame()];
  await arrive(first);
  expect(first.scene.children).toHaveLength(1);
  first.scene.clear();
  second.saves.loadFromMemory(first.saves.saveInMemory());
  await arrive(second);
  expect(second.scene.children).toEqual([]);
});
