import { memoryStorage, SaveManager } from 'savekit';
import { type Project, SceneTree } from 'savekit/engine';
import { ThreeView } from 'savekit/three';
import { Scene } from 'three';

export function start(project: Project) {
  const tree = new SceneTree(project);
  const scene = new Scene();
  return {
    project,
    tree,
    scene,
    view: new ThreeView(tree, scene),
    saves: new SaveManager(tree, { storage: memoryStorage() }),
  };
}

/** A list that grows by each of these resources when it is disposed. */
export function watchDisposal(...resources) {
  const disposed: unknown[] = [];
  for (const resource of resources) resource.addEventListener('dispose', () => disposed.push(resource));
  return disposed;
}

export const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
