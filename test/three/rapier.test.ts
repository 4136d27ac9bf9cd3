import { readFileSync } from 'node:fs';
import { binaryFormat, jsonFormat, memoryStorage, SaveManager } from 'savekit';
import { Project, SceneTree } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { ExactCube, ExactPhysics, Physics, SavedCube } from './rapier-recipe.ts';

function game(physics, cube, format) {
  const project = new Project('rapier');
  project.register(physics, 'Physics');
  project.register(cube, 'Cube', { also: cube === ExactCube ? ['_handle'] : [] });
  const placed = (name, position) => ({ name, type: cube, groups: ['saveable'], props: { position } });
  project.defineScene('res://away', {});
  project.defineScene('res://yard', {
    children: [{ type: physics, groups: ['saveable'] }, placed('A', [-2, 2, 0]), placed('B', [2, 2.3, 0.4])],
  });
  const tree = new SceneTree(project);
  const saves = new SaveManager(tree, { storage: memoryStorage(), format });
  saves.newGame('res://yard');
  const cubes = () => tree.currentScene!.getChildren().slice(1) as SavedCube[];
  const run = (steps) => Array.from({ length: steps }, () => tree.step(1 / 60));
  const go = (path) => {
    tree.changeScene(path);
    tree.step(0);
  };
  const motion = () =>
    cubes().flatMap(({ body }) =>
      [body.translation(), body.rotation(), body.linvel(), body.angvel()].flatMap(Object.values),
    );
  return { tree, saves, cubes, run, go, motion };
}

function areTouching(a, b) {
  let touches = false;
  a.world.contactPair(a.body.collider(0), b.body.collider(0), (manifold) => {
    touches ||= manifold.numContacts() > 0 && manifold.contactImpulse(0) > 0;
  });
  return touches;
}

/** Throws two cubes at each other, spawns a third, and stops in the step of the impact. */
function crash(original, cube) {
  const [a, b] = original.cubes();
  a.body.setLinvel({ x: 6, y: 0, z: 0 }, true);
  b.body.setLinvel({ x: -5, y: 0, z: 0 }, true);
  const spawned = new cube();
  spawned.position.set(0, 4, 0);
  original.tree.currentScene.addChild(spawned).addToGroup('saveable');
  for (let step = 0; step < 60 && !areTouching(a, b); step++) original.run(1);
  expect(areTouching(a, b)).toBe(true);
  expect(Math.abs(a.body.angvel().y)).toBeGreaterThan(0.1);
}

describe.each([
  ['JSON', jsonFormat],
  ['binary', binaryFormat],
])('a save in mid-collision, in %s,', (_, format) => {
  test.each([
    ['gives back each body’s pose and velocity', Physics, SavedCube, 10, 0.005],
    ['with Rapier’s snapshot, goes on exactly as it would have', ExactPhysics, ExactCube, 120, 0],
  ])('%s', (_, physics, cube, steps, tolerance) => {
    const original = game(physics, cube, format());
    crash(original, cube);
    const bytes = original.saves.saveSceneTreeInMemory();
    const atSave = original.motion();
    original.run(steps);
    const later = original.motion();
    original.cubes()[0].free();

    const [fresh, elsewhere, returning] = [1, 2, 3].map(() => game(physics, cube, format()));
    elsewhere.go('res://away');
    for (const each of [original, fresh, elsewhere, returning]) {
      each.saves.loadSceneTreeFromMemory(bytes);
      if (each === returning) ['res://away', 'res://yard'].forEach(each.go);
      const distanceTo = (expected) =>
        Math.max(...each.motion().map((value, i) => Math.abs(value - expected[i])));
      expect(each.cubes()[0].world.bodies.len()).toBe(3);
      // Rapier normalises a rotation that it is given, which can change its last bit.
      expect(distanceTo(atSave)).toBeLessThanOrEqual(tolerance && 1e-6);
      each.run(steps);
      expect(distanceTo(later)).toBeLessThanOrEqual(tolerance);
    }
  });
});

test('the manual has this very recipe', () => {
  const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
  expect(read('../../docs/three.md')).toContain(read('rapier-recipe.ts'));
});
