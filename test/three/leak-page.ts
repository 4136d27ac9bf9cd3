import { Node3D, Project } from 'savekit/engine';
import { Model } from 'savekit/three';
import * as THREE from 'three';
import { start } from './support.ts';

function newMesh() {
  const map = new THREE.DataTexture(new Uint8Array(4), 1, 1);
  map.needsUpdate = true;
  return new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({ map }));
}

class Crate extends Node3D {
  createObject3D() {
    return newMesh();
  }
}

/** Loads two saves of different levels in turn, draws each, and gives three's counts after each load. */
export function countsOverLoads(loads: number) {
  const project = new Project('leak');
  project.register(Crate, 'Crate');
  project.register(Model, 'Model');
  const model = project.defineAsset('res://statue', newMesh());
  let assetDisposals = 0;
  for (const part of [model.geometry, model.material.map!])
    part.addEventListener('dispose', () => assetDisposals++);
  project.defineScene('res://hall', { type: Model, props: { model }, children: [{ type: Crate }] });
  project.defineScene('res://cellar', { type: Crate });

  const { tree, scene, view, saves } = start(project);
  const files = ['res://hall', 'res://cellar'].map((path, i) => {
    saves.newGame(path);
    for (let n = 0; n < 2 + 3 * i; n++) tree.currentScene!.addChild(new Crate()).addToGroup('saveable');
    return saves.saveSceneTreeInMemory();
  });
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(16, 16);
  const camera = new THREE.PerspectiveCamera().translateZ(5);
  const counts = Array.from({ length: loads }, (_, i) => {
    saves.loadSceneTreeFromMemory(files[i % 2]);
    view.sync();
    renderer.render(scene, camera);
    return { ...renderer.info.memory };
  });
  view.dispose();
  return { counts, atEnd: { ...renderer.info.memory }, assetDisposals };
}
