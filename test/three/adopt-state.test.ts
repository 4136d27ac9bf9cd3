import { Project } from 'savekit/engine';
import { adopt, adoptedNodeOf, defineFactory } from 'savekit/three';
import { BoxGeometry, Mesh, MeshBasicMaterial, Object3D, PerspectiveCamera } from 'three';
import { expect, test } from 'vitest';
import { start } from './support.ts';

class Knight extends Mesh {
  health = 100;
  foe: unknown = null;
  paint = new MeshBasicMaterial();
  shield = new Mesh();
}

function game(names = ['hero', 'rival']) {
  const { project, tree, scene, saves } = start(new Project('adopt'));
  const add = (name: string, object: any = new Knight()) => {
    scene.add(object);
    adopt(tree, object, { name });
    return object;
  };
  const disposed: Mesh[] = [];
  const box = (size: number) =>
    scene.add(new Mesh(new BoxGeometry(size))).children.at(-1) as Mesh<BoxGeometry>;
  const factory = defineFactory(project, 'res://box', box, { dispose: (mesh) => disposed.push(mesh) });
  const spawn = (size) => adopt(tree, factory.create(size), { factory }).object!;
  const [hero, rival] = names.map((name) => add(name));
  const load = (other) => saves.loadFromMemory(other.saves?.saveInMemory() ?? other);
  return { project, tree, scene, saves, add, spawn, disposed, hero, rival, load };
}

test('fields come back, parts stay, and references lead to the adopted objects', () => {
  const [a, b] = [game(), game()];
  const { paint, shield } = b.hero;
  Object.assign(a.hero, { health: 7, foe: a.rival });
  a.rival.userData.aims = [a.hero.userData, a.spawn(3)];
  b.load(a);
  expect([b.hero.health, b.hero.paint === paint, b.hero.shield === shield]).toEqual([7, true, true]);
  expect(b.hero.foe).toBe(b.rival);
  expect(b.rival.userData.aims[0]).toBe(b.hero.userData);
  expect(b.rival.userData.aims[1]).toBe(b.scene.children[2]);
  expect(b.scene.children).toHaveLength(3);
});

test('a reference waits, through a later save, for a model that arrives after the load', () => {
  const [a, b, c] = [game(), game(['hero']), game(['hero'])];
  a.hero.foe = a.rival;
  b.load(a);
  c.load(b);
  const rival = c.add('rival');
  expect(c.hero.foe).toBe(rival);
});

test('a factory gets its arguments, and tears down only what a load drops', () => {
  const [a, b] = [game(), game()];
  a.spawn(3);
  const other = b.spawn(5);
  b.load(a);
  b.load(a);
  expect(b.scene.children.slice(2)).toMatchObject([{ geometry: { parameters: { width: 3 } } }]);
  expect(b.disposed.map(({ id }) => id)).toEqual([other.id]);
});

test('a camera keeps its lens', () => {
  const [a, b] = [game(), game()];
  const [first, second] = [a, b].map(({ add }) => add('camera', new PerspectiveCamera()));
  Object.assign(first, { fov: 20 }).updateProjectionMatrix();
  b.load(a);
  expect(second.projectionMatrix).toEqual(first.projectionMatrix);
});

test("a patch's object and key survive an old save, and what play destroyed or deleted does not", () => {
  const [a, b] = [game(), game()];
  const withData = (userData) => Object.assign(new Mesh(), { userData });
  delete a.add('chest', withData({ key: 1 })).userData.key;
  adoptedNodeOf(a.rival)!.free();
  const [chest, merchant] = [b.add('chest', withData({ key: 1, gold: 5 })), b.add('merchant')];
  merchant.position.x = 9;
  b.load(a);
  expect([chest.userData, merchant.parent === b.scene, merchant.position.x, b.rival.parent]).toEqual([
    { gold: 5 },
    true,
    0,
    null,
  ]);
  adoptedNodeOf(merchant)!.free();
  b.load(b);
  expect(merchant.parent).toBe(null);
});

test('an object that play destroyed stays gone when its model arrives after the load', () => {
  const [a, b] = [game(), game(['hero'])];
  adoptedNodeOf(a.rival)!.free();
  b.load(a);
  expect(b.add('rival').parent).toBe(null);
});

test('a remounted object takes the place and state of the one that a load brought back', () => {
  const { saves, scene, hero, add, load } = game(['hero']);
  hero.health = 4;
  const bytes = saves.saveInMemory();
  adoptedNodeOf(hero)!.free();
  load(bytes);
  const next = add('hero');
  expect([next.health, scene.children.map(({ id }) => id)]).toEqual([4, [next.id]]);
});

test('a read-only vector of a registered class is loaded in place', () => {
  const { project, saves, load } = game([]);
  project.register(Object3D, 'Object3D', { only: ['position'] });
  const state: { marker?: Object3D } = {};
  saves.track('state', state);
  state.marker = new Object3D().translateX(3);
  load({ saves });
  expect(state.marker.position.x).toBe(3);
});

test('a global and an entry get a model that arrives after the load', () => {
  const [a, b] = [game(), game(['hero'])];
  const [quest, loaded] = [{ foe: null as unknown }, { foe: null as unknown }];
  a.saves.track('quest', quest);
  b.saves.track('quest', loaded);
  quest.foe = a.saves.globals.boss = a.rival;
  b.load(a);
  const rival = b.add('rival');
  expect([loaded.foe === rival, b.saves.globals.boss === rival]).toEqual([true, true]);
});

test('a field that holds a material is saved if that is an asset, as with threeObjects', () => {
  const [a, b] = [game(), game()];
  const [, red] = [a, b].map(({ project, hero }) => {
    const paints = { blue: new MeshBasicMaterial(), red: new MeshBasicMaterial() };
    hero.paint = project.defineAssets('res://paints', paints).blue;
    return paints.red;
  });
  a.hero.paint = a.project.assetAt('res://paints/red');
  b.load(a);
  expect(b.hero.paint).toBe(red);
});
