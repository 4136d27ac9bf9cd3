import { Node3D, Project } from 'savekit/engine';
import { cloneModel, defineModelScene, Model, registerModel } from 'savekit/three';
import { Group, Mesh, SpotLight, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { loadGltf, MESH } from './gltf.ts';
import { start, textOf, watchDisposal } from './support.ts';

class Coin extends Model {
  worth = 1;
}

const YARD = [
  {
    name: 'Tower',
    mesh: MESH.twoMaterials,
    translation: [5, 0, 0],
    rotation: [0, 0.6, 0, 0.8],
    children: [1, 2, 3],
  },
  { name: 'Coin.001', mesh: MESH.plain, translation: [0, 2, 1], extras: { worth: 5 } },
  { mesh: MESH.plain, translation: [0, 9, 0] },
  { scale: [2, 2, 2], children: [4] },
  { name: 'Flag', mesh: MESH.plain, translation: [1, 1, 1] },
  { name: 'Rock', mesh: MESH.plain },
  { name: 'Rock', mesh: MESH.plain, translation: [1, 0, 0] },
  { name: 'Rock2', mesh: MESH.plain, translation: [2, 0, 0] },
];
const loadYard = () => loadGltf(YARD, [0, 5, 6, 7]);

function play(gltf, options = {}, path = 'res://yard') {
  const project = new Project('models');
  project.register(Coin, 'Coin');
  defineModelScene(project, path, gltf, {
    place: ({ userData: { worth } }) => (worth ? { type: Coin, props: { worth } } : undefined),
    ...options,
  });
  const game = start(project);
  game.saves.newGame(path);
  game.view.sync();
  return game;
}

function picture(top) {
  top.updateMatrixWorld();
  const describe = ({ material, matrixWorld }) =>
    `${material.name} ${matrixWorld.elements.map((n) => n.toFixed(5))}`;
  return top.getObjectsByProperty('isMesh', true).map(describe).sort();
}

const pathsUnder = (node) => node.getChildren().flatMap((child) => [child.getPath(), ...pathsUnder(child)]);

test('named objects become placed nodes, and the level looks as the file does', async () => {
  const gltf = await loadYard();
  const before = picture(gltf.scene);
  const { tree, scene } = play(gltf);
  expect(pathsUnder(tree.currentScene).map((path) => path.replace('/root/Yard/', ''))).toEqual([
    'Tower',
    'Tower/Coin_001',
    'Tower/Unnamed',
    'Tower/Unnamed/Flag',
    'Rock',
    'Rock3',
    'Rock2',
  ]);
  expect(tree.root.getNode('Yard/Tower/Coin_001')).toMatchObject({ worth: 5 });
  expect(before).toHaveLength(8);
  expect(picture(scene)).toEqual(before);
  expect(picture(gltf.scene)).toEqual(before);
});

test('a changed level comes back in another game, and the model is never disposed', async () => {
  const first = play(await loadYard());
  first.tree.root.getNode('Yard/Tower/Coin_001').free();
  first.tree.root.getNode<Model>('Yard/Rock').position.y = 4;
  first.tree.root.getNode<Model>('Yard/Rock2').visible = false;
  first.tree.root.getNode('Yard/Tower/Unnamed/Flag').reparent(first.tree.root);
  first.view.sync();
  const bytes = first.saves.saveSceneTreeInMemory();

  const gltf = await loadYard();
  const disposed = watchDisposal(
    ...gltf.scene.getObjectsByProperty('isMesh', true).flatMap((m) => [m.geometry, m.material]),
  );
  const second = play(gltf);
  second.saves.loadSceneTreeFromMemory(bytes);
  second.view.sync();
  expect(picture(second.scene)).toHaveLength(7);
  expect(picture(second.scene)).toEqual(picture(first.scene));
  expect(second.view.objectOf(second.tree.root.getNode('Yard/Rock2'))!.visible).toBe(false);
  second.view.dispose();
  expect(disposed).toEqual([]);
});

test('a save outlives a new export that adds and moves objects, under a new path', async () => {
  const first = play(await loadYard());
  first.tree.root.getNode('Yard/Rock').free();
  const nodes = [...YARD.with(0, { ...YARD[0], translation: [7, 0, 0] }), { name: 'Well', mesh: MESH.plain }];
  const second = play(await loadGltf(nodes, [8, 0, 5, 6, 7]), { formerly: ['res://yard'] }, 'res://court');
  second.saves.loadSceneTreeFromMemory(first.saves.saveSceneTreeInMemory());
  const level = second.tree.currentScene!;
  expect(
    level
      .getChildren()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['Rock2', 'Rock3', 'Tower', 'Well']);
  expect(level.getNode<Model>('Tower').position.x).toBe(7);
});

test('place can leave an object out, or put another class in its place', async () => {
  const place = (_, name) => (name === 'Tower' ? null : name === 'Rock2' ? { type: Node3D } : undefined);
  const { tree, scene } = play(await loadYard(), { place, root: { name: 'Level' } });
  expect(picture(scene)).toHaveLength(2);
  expect(tree.root.getNode<Node3D>('Level/Rock2').position.x).toBe(2);
});

test('place can keep an object whole', async () => {
  const gltf = await loadYard();
  const { tree, scene } = play(gltf, { place: () => ({ whole: true }) });
  expect(tree.root.getNode('Yard/Tower').getChildCount()).toBe(0);
  expect(picture(scene)).toEqual(picture(gltf.scene));
});

test('a rig stays in one piece, and a light keeps its aim', async () => {
  const nodes = [
    { name: 'Guard', children: [1, 2] },
    { name: 'Body', mesh: MESH.skinned, skin: 0 },
    { name: 'Hip' },
    { name: 'Sun', rotation: [0, 1, 0, 0], extensions: { KHR_lights_punctual: { light: 0 } } },
  ];
  const { tree, scene } = play(
    await loadGltf(nodes, [0, 3], {
      skins: [{ joints: [2] }],
      extensionsUsed: ['KHR_lights_punctual'],
      extensions: { KHR_lights_punctual: { lights: [{ type: 'directional' }] } },
    }),
  );
  expect(pathsUnder(tree.currentScene)).toEqual(['/root/Yard/Guard', '/root/Yard/Sun']);
  expect(scene.getObjectByName('Body').skeleton.bones[0]).toBe(scene.getObjectByName('Hip'));
  expect(scene.getObjectByName('Sun').target.getWorldPosition(new Vector3()).z).toBeCloseTo(1);
});

test('a model is saved as its path, and a load swaps what is shown', async () => {
  const project = new Project('models');
  registerModel(project);
  const yard = project.defineAsset('res://yard.glb', await loadYard());
  const big = project.defineAsset('res://big', new Mesh());
  big.scale.setScalar(3);
  const { tree, view, saves, scene } = start(project);
  const node = tree.root.addChild(Object.assign(new Model(), { model: big }));
  node.addToGroup('saveable');
  const bytes = saves.saveSceneTreeInMemory();
  expect(textOf(bytes)).toContain('res://big');

  node.model = yard;
  view.sync();
  expect(picture(scene)).toEqual(picture(yard.scene));
  saves.loadSceneTreeFromMemory(bytes);
  view.sync();
  expect(picture(scene)).toEqual(picture(big));

  node.model = new Group();
  expect(() => saves.saveSceneTreeInMemory()).toThrow('/root/Model.model');
  expect(() => cloneModel({})).toThrow('must be an Object3D');
});

test('an object whose matrix is set by hand keeps its place, in a model and in a scene', () => {
  const mesh = Object.assign(new Mesh(), {
    name: 'Wall',
    matrixAutoUpdate: false,
    matrixWorldNeedsUpdate: true,
  });
  mesh.matrix.makeRotationY(1).setPosition(1, 2, 3);
  const expected = picture(mesh);
  const { tree, view, scene } = start(new Project('models'));
  tree.root.addChild(new Model()).model = mesh;
  view.sync();
  expect(picture(scene)).toEqual(expected);
  expect(picture(play(new Group().add(mesh)).scene)).toEqual(expected);
});

test.runIf('pivot' in new Group())('the node of an object with a pivot lies at that pivot', () => {
  const door = Object.assign(new Mesh(), { name: 'Door', pivot: new Vector3(1, 0, 0) });
  const knob = Object.assign(new Mesh(), { name: 'Knob' });
  door.add(knob, new Mesh()).rotation.y = 1;
  door.position.z = knob.position.y = 2;
  const level = new Group().add(door);
  const { tree, scene } = play(level);
  expect(picture(scene)).toEqual(picture(level));
  const nodeAt = (path) => tree.currentScene!.getNode<Model>(path);
  expect(nodeAt('Door/Knob').globalPosition.distanceTo(knob.getWorldPosition(new Vector3()))).toBeCloseTo(0);
  expect(nodeAt('Door').position.toArray()).toEqual([1, 0, 2]);
});

test('the scene of a glTF result gives the same nodes as the result', async () => {
  const gltf = await loadYard();
  expect(pathsUnder(play(gltf.scene).tree.currentScene)).toEqual(pathsUnder(play(gltf).tree.currentScene));
});

test('a custom property called name does not rename a node', async () => {
  const { tree } = play(await loadGltf([{ name: 'Guard', extras: { name: 'Bob' } }], [0]));
  expect(pathsUnder(tree.currentScene)).toEqual(['/root/Yard/Guard']);
});

test('id also leads older saves to the model of a renamed object', async () => {
  const first = play(await loadYard());
  const { model } = first.tree.root.getNode<Model>('Yard/Rock2');
  first.tree.root.addChild(Object.assign(new Model(), { model })).addToGroup('saveable');
  const { tree, saves } = play(await loadGltf(YARD.with(7, { ...YARD[7], name: 'Stone' }), [0, 5, 7]), {
    place: (_, name) => (name === 'Stone' ? { id: 'Rock2' } : undefined),
  });
  saves.loadSceneTreeFromMemory(first.saves.saveSceneTreeInMemory());
  expect(tree.root.getNode<Model>('Model').model).toBe(tree.root.getNode<Model>('Yard/Stone').model);
});

test('visible shows a hidden model, also one with a transform of its own', () => {
  const { tree, view, scene } = start(new Project('models'));
  tree.root.addChild(new Model()).model = Object.assign(new Mesh(), { visible: false }).translateX(1);
  view.sync();
  expect(scene.getObjectByProperty('isMesh', true)!.visible).toBe(true);
});

test('a copied light aims at the copy of its target, wherever in the model that is', () => {
  const lamp = new SpotLight();
  const [light, target] = cloneModel(new Group().add(lamp, lamp.target)).children;
  expect((light as SpotLight).target.id).toBe(target.id);
});

test('a model that is none, such as a promise of one, is reported with its node', () => {
  const { tree, view } = start(new Project('models'));
  tree.root.addChild(new Model()).model = loadYard();
  expect(() => view.sync()).toThrow(/^\/root\/Model: .*must be an Object3D/);
});
