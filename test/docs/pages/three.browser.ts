import { SaveManager } from 'savekit';
import { Node3D } from 'savekit/engine';
import {
  AmbientLight,
  BoxGeometry,
  DefaultLoadingManager,
  Mesh,
  MeshStandardMaterial,
  PerspectiveCamera,
  Scene,
  WebGLRenderer,
} from 'three';
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { example } from '../example.ts';
import { addSaveable, newTree } from '../game.ts';

/** The bright primary colour in the middle of the canvas: at first, after a change, and after a load. */
export async function drawCrate() {
  const { project, tree } = newTree();
  const renderer = new WebGLRenderer({ preserveDrawingBuffer: true });
  const scene = new Scene().add(new AmbientLight('white', Math.PI));
  const camera = new PerspectiveCamera().translateZ(3);
  renderer.setSize(9, 9);
  const { Crate } = await example('Showing a tree');

  async function nextColor() {
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    const gl = renderer.getContext();
    const pixel = new Uint8Array(4);
    gl.readPixels(4, 4, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return ['red', 'green', 'blue'].find((_, index) => pixel[index]! > 180);
  }
  project.register(Crate, 'Crate');
  const crate = addSaveable(tree.root, new Crate());
  const saves = new SaveManager(tree);
  const bytes = saves.saveSceneTreeInMemory();
  const colors = [await nextColor()];
  crate.color = 'blue';
  colors.push(await nextColor());
  saves.loadSceneTreeFromMemory(bytes);
  colors.push(await nextColor());
  renderer.setAnimationLoop(null);
  return colors;
}

async function glbUrl(userDataByName: Record<string, object>) {
  const meshes = Object.entries(userDataByName).map(([name, userData]) =>
    Object.assign(new Mesh(new BoxGeometry(), new MeshStandardMaterial()), { name, userData }),
  );
  const file = await new GLTFExporter().parseAsync(new Scene().add(...meshes), { binary: true });
  return URL.createObjectURL(new Blob([file as ArrayBuffer]));
}

/** The village's nodes, with one more coin from the coin's own scene. */
export async function openVillage() {
  const files: Record<string, string> = {
    'coin.glb': await glbUrl({ Disc: {} }),
    'village.glb': await glbUrl({ Well: {}, Coin1: {}, Coin2: { worth: 5 } }),
  };
  DefaultLoadingManager.setURLModifier((url) => files[url] ?? url);
  const { project, tree } = newTree();
  const saves = new SaveManager(tree);
  const { Coin, Model } = await example('Models');

  tree.currentScene!.addChild(project.instantiate('res://coin'));
  saves.loadSceneTreeFromMemory(saves.saveSceneTreeInMemory());
  return tree.currentScene!.getChildren<InstanceType<typeof Coin>>().map((node) => ({
    name: node.name,
    isModel: node instanceof Model && node.model !== null,
    isSaveable: node.isInGroup('saveable'),
    worth: node.worth,
  }));
}
