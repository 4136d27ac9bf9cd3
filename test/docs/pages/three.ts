import { SaveManager } from 'savekit';
import { Node3D, Project, SceneTree } from 'savekit/engine';
import { ThreeView } from 'savekit/three';
import {
  AnimationClip,
  ConeGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  NumberKeyframeTrack,
  PerspectiveCamera,
  Scene,
  Vector3,
} from 'three';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeInBrowser, type Site, startSite } from '../../support/browser.ts';
import { example, program } from '../example.ts';
import { addSaveable, newTree, restarted } from '../game.ts';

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

test('a robot that had died lies in its last pose after a restart', async () => {
  const { project, tree } = newTree();
  const { Robot } = await example('Animation');
  const clip = (name: string, end: number) =>
    new AnimationClip(name, 1, [new NumberKeyframeTrack('Body.position[y]', [0, 1], [1, end])]);
  const scene = new Group().add(Object.assign(new Group(), { name: 'Body' }));
  const model = project.defineAsset('res://robot', {
    scene,
    animations: [clip('Idle', 2), clip('Death', -3)],
  });
  addSaveable(tree.root, Object.assign(new Robot(), { model })).die();
  tree.step(2);
  const view = new ThreeView(restarted(tree), new Scene());
  view.tree.step(0.5);
  view.sync();
  expect(view.container.getObjectByName('Body')!.position.y).toBe(-3);
});

test('a camera goes on with its zoom after a restart', async () => {
  const { project, tree: first } = newTree();
  const [scene, canvas, cameras] = [new Scene(), { width: 200, height: 100 }, [] as PerspectiveCamera[]];
  const renderer = { render: (_: Scene, camera: PerspectiveCamera) => cameras.push(camera) };
  const tree = new SceneTree(project);
  const view = new ThreeView(tree, scene);
  const { CameraRig, draw } = await example('A camera');
  project.register(CameraRig, 'CameraRig');
  const rig = addSaveable(first.root, new CameraRig());
  rig.position.z = 9;
  rig.createTween().tweenProperty(rig, 'fov', 10, 4);
  first.step(1);
  new SaveManager(tree).loadSceneTreeFromMemory(new SaveManager(first).saveSceneTreeInMemory());
  tree.step(1);
  draw();
  expect(cameras).toMatchObject([{ fov: 30, aspect: 2, position: { z: 9 } }]);
});

test('an instanced forest shows the trees of the save, whether play has moved or felled some', async () => {
  const { project, tree } = newTree();
  const { Forest } = await example('An InstancedMesh');
  project.register(Forest, 'Forest');
  const forest = addSaveable(tree.root, new Forest());
  const [saves, view] = [new SaveManager(tree), new ThreeView(tree, new Scene())];
  function shown() {
    view.sync();
    const mesh = view.objectOf(forest) as InstancedMesh;
    return Array.from({ length: mesh.count }, (_, i) => mesh.instanceMatrix.array[i * 16 + 12]);
  }
  forest.trees.push(new Vector3(1, 0, 0), new Vector3(2, 0, 0));
  const bytes = saves.saveSceneTreeInMemory();
  for (const change of [() => forest.trees.pop(), () => forest.trees[0]!.setX(7)]) {
    change();
    expect(shown()).not.toEqual([1, 2]);
    saves.loadSceneTreeFromMemory(bytes);
    expect(shown()).toEqual([1, 2]);
  }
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
