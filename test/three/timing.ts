// npx tsx --conditions=savekit-source test/three/timing.ts
import { Node3D, Project } from 'savekit/engine';
import { BoxGeometry, Mesh, MeshBasicMaterial } from 'three';
import { start } from './support.ts';

const COUNT = 100_000;
const [geometry, material] = [new BoxGeometry(), new MeshBasicMaterial()];

class Crate extends Node3D {
  createObject3D() {
    return new Mesh(geometry, material);
  }
}

const times = new Map<string, number[]>();
function time(what: string, action: () => unknown) {
  const begin = performance.now();
  action();
  times.set(what, [...(times.get(what) ?? []), performance.now() - begin]);
}

for (let round = 0; round < 5; round++) {
  const project = new Project('timing');
  project.register(Crate, 'Crate');
  const { tree, view, scene, saves } = start(project);
  const sync = () => view.sync();
  const crates = Array.from({ length: COUNT }, () => tree.root.addChild(new Crate()));
  for (const crate of crates) crate.addToGroup('saveable');
  const bytes = saves.saveSceneTreeInMemory();
  time('sync, all new', sync);
  time('new Mesh and add, without savekit', () =>
    crates.reduce((group, crate) => group.add(crate.createObject3D()), new Mesh()),
  );
  time('sync, nothing changed', sync);
  for (const crate of crates) crate.rotation.y = ++crate.position.x;
  time('sync, all moved and turned', sync);
  time("three's updateMatrixWorld", () => scene.updateMatrixWorld());
  saves.loadSceneTreeFromMemory(bytes);
  time('sync, after a load that reuses all', sync);
  for (const crate of crates) crate.free();
  time('sync, all freed', sync);
}
for (const [what, all] of times)
  console.log(
    `${all
      .sort((a, b) => a - b)[2]
      .toFixed(0)
      .padStart(5)} ms  ${what}`,
  );
