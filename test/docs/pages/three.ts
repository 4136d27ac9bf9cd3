import { SaveManager } from 'savekit';
import { type Node3D, Project, SceneTree } from 'savekit/engine';
import { Mesh, Scene } from 'three';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeInBrowser, type Site, startSite } from '../../support/browser.ts';
import { example, program } from '../example.ts';
import { newTree } from '../game.ts';

describeInBrowser('the manual’s three.js examples', () => {
  let site: Site;
  beforeAll(async () => void (site = await startSite(new URL('three.browser.ts', import.meta.url))));
  afterAll(() => site?.close());

  test('a crate is drawn, and drawn anew when play or a load changes its colour', async () => {
    const page = await site.open();
    expect(await page.evaluate('entry.drawCrate()')).toEqual(['red', 'blue', 'red']);
  });

  test('a glTF file becomes a level, whose coins take their worth from it', async () => {
    const page = await site.open();
    expect(await page.evaluate('entry.openVillage()')).toEqual([
      { name: 'Well', isModel: true, isSaveable: true, worth: undefined },
      { name: 'Coin1', isModel: true, isSaveable: true, worth: 1 },
      { name: 'Coin2', isModel: true, isSaveable: true, worth: 5 },
      { name: 'Coin', isModel: true, isSaveable: true, worth: 1 },
    ]);
  });
});

test('a load puts an adopted object back, and makes a spawned one again', async () => {
  const scene = new Scene();
  function spawn(name: string) {
    const mesh = Object.assign(new Mesh(), { name });
    scene.add(mesh);
    return mesh;
  }
  const spawnEnemy = () => spawn('Enemy');
  const body = () => 'cannot be saved';
  const playerMesh = spawn('Hero');
  playerMesh.position.x = 3;
  playerMesh.userData = { score: 7, body };
  const { saves, adoptedNodeOf } = await example('Adopting an existing game');

  playerMesh.position.x = playerMesh.userData.score = 0;
  adoptedNodeOf(scene.getObjectByName('Enemy')!)!.free();
  expect(scene.children).toEqual([playerMesh]);
  await saves.loadGame('Slot 1');
  expect(scene.children.map(({ name }) => name)).toEqual(['Hero', 'Enemy']);
  expect([playerMesh.position.x, playerMesh.userData]).toEqual([3, { score: 7, body }]);
});

// test/three/rapier.test.ts has the same recipe in mid-collision.
test.each([
  ['Physics', 'SavedCube', []],
  ['ExactPhysics', 'ExactCube', ['_handle']],
])('under %s, %s goes on falling after a load', async (physics, cube, also) => {
  const path = program('Physics with Rapier');
  const recipe = await import(path);
  const { project, tree } = newTree();
  project.register(recipe[physics], 'Physics');
  project.register<any>(recipe[cube], 'Cube', { also });
  project.defineScene('res://yard', {
    children: [
      { type: recipe[physics], groups: ['saveable'] },
      { type: recipe[cube], groups: ['saveable'], props: { position: [0, 10, 0] } },
    ],
  });
  function heightAfterFall() {
    tree.step(0.5);
    return tree.currentScene!.getNode<Node3D>('Cube').position.y;
  }
  const saves = new SaveManager(tree);
  saves.newGame('res://yard');
  const atSave = heightAfterFall();
  const bytes = saves.saveSceneTreeInMemory();
  const later = heightAfterFall();
  saves.loadSceneTreeFromMemory(bytes);
  expect(later).toBeLessThan(atSave - 3);
  expect(heightAfterFall()).toBe(later);
});
