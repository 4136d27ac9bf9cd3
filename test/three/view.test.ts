import fc from 'fast-check';
import { Node, Node3D, Project } from 'savekit/engine';
import { ThreeView } from 'savekit/three';
import * as THREE from 'three';
import { describe, expect, test } from 'vitest';
import { start, textOf, watchDisposal } from './support.ts';

class Box extends Node3D {
  color = 'red';

  createObject3D() {
    return new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({ color: this.color }));
  }

  variantOfObject3D() {
    return this.color;
  }
}

function game() {
  const project = new Project('view');
  project.register(Box, 'Box');
  for (const name of ['a', 'b']) {
    project.defineScene(`res://${name}`, {
      type: Node3D,
      children: [{ type: Box, name, groups: ['saveable'] }],
    });
  }
  return start(project);
}

function meshesIn(scene) {
  return scene.getObjectsByProperty('isMesh', true);
}

function branchOf(node) {
  return [node, ...node.getChildren().flatMap(branchOf)];
}

describe('hierarchy and transforms', () => {
  test('follow any run of adds, moves, frees, level changes and loads', () => {
    const kinds = [
      'box',
      'box',
      'empty',
      'plain',
      'move',
      'turn',
      'paint',
      'free',
      'level',
      'save',
      'load',
      'sync',
    ];
    const edit = fc.tuple(fc.constantFrom(...kinds), fc.nat(50), fc.nat(50));
    const holds = fc.property(fc.array(edit, { maxLength: 60, size: 'max' }), (edits) => {
      const { tree, scene, view, saves } = game();
      const undisposed = new Set();
      view.define(Box, {
        variant: (box) => box.color,
        create(box) {
          const mesh = box.createObject3D();
          undisposed.add(mesh.geometry);
          mesh.geometry.addEventListener('dispose', () => undisposed.delete(mesh.geometry));
          return mesh;
        },
      });
      let bytes = saves.saveSceneTreeInMemory();
      for (const [kind, a, b] of [...edits, ['sync', 0, 0] as const]) {
        const nodes = branchOf(tree.root);
        const [node, other] = [nodes[a % nodes.length], nodes[b % nodes.length]];
        const isFixed = node === tree.root || node === tree.currentScene;
        const type = { box: Box, empty: Node3D, plain: Node }[kind];
        if (type) node.addChild(new type()).addToGroup('saveable');
        if (kind === 'move' && !isFixed && !branchOf(node).includes(other)) node.reparent(other, false);
        if (kind === 'turn' && node instanceof Node3D) {
          node.position.set(a, b, 1);
          node.rotation.y = b;
          node.scale.setScalar(1 + b / 50);
        }
        if (kind === 'paint' && node instanceof Box) node.color = b % 2 ? 'blue' : 'red';
        if (kind === 'free' && !isFixed) node.free();
        if (kind === 'level') tree.changeScene(a % 2 ? 'res://a' : 'res://b');
        if (kind === 'save') bytes = saves.saveSceneTreeInMemory();
        if (kind === 'load') saves.loadSceneTreeFromMemory(bytes);
        tree.step(0);
        if (kind !== 'sync') continue;

        view.sync();
        scene.updateMatrixWorld();
        const boxes = branchOf(tree.root).filter((each) => each instanceof Box);
        const meshes = meshesIn(scene);
        expect([meshes.length, undisposed.size]).toEqual([boxes.length, boxes.length]);
        for (const mesh of meshes) {
          const box = view.nodeOf(mesh) as Box;
          expect(boxes.includes(box) && undisposed.has(mesh.geometry)).toBe(true);
          expect(mesh.material.color).toEqual(new THREE.Color(box.color));
          box.globalTransform.elements.forEach((value, i) =>
            expect(mesh.matrixWorld.elements[i]).toBeCloseTo(value),
          );
        }
      }
    });
    fc.assert(holds, { seed: 7, numRuns: 150 });
  });

  test('a moved or reloaded node keeps its object, and a save has nothing of it', () => {
    const { tree, view, saves } = game();
    const box = tree.root.addChild(new Box());
    const holder = tree.root.addChild(new Node3D());
    box.addToGroup('saveable');
    const unseen = saves.saveSceneTreeInMemory();
    view.sync();
    expect(textOf(saves.saveSceneTreeInMemory())).toBe(textOf(unseen));
    const object = view.objectOf(box)!;
    expect(view.objectOf(holder)).toBeUndefined();

    box.reparent(holder);
    view.sync();
    expect(view.objectOf(holder)!.children).toEqual([object]);
    saves.loadSceneTreeFromMemory(unseen);
    view.sync();
    expect(view.objectOf(box)).toBe(object);
    expect(object.parent).toBe(view.container);
  });

  test('a new view shows what is there, and its end leaves only the scene’s own objects', () => {
    const { tree } = game();
    tree.root.addChild(new Box()).addChild(new Box());
    const light = new THREE.AmbientLight();
    const scene = new THREE.Scene().add(light);
    const view = new ThreeView(tree, scene);
    view.sync();
    const disposed = watchDisposal(...meshesIn(scene).map((mesh) => mesh.geometry));
    view.dispose();
    expect(disposed).toHaveLength(2);
    expect(scene.children).toEqual([light]);
    expect(() => view.sync()).toThrow('disposed');
  });

  test('a view needs a tree and a scene', () => {
    const { tree, saves, scene } = game();
    expect(() => new ThreeView(saves, scene)).toThrow('needs a tree');
    expect(() => new ThreeView(tree)).toThrow('needs a tree');
  });

  test('a chain of 10,000 nodes comes and goes', () => {
    const { tree, view, scene } = game();
    const top = tree.root.addChild(new Node3D());
    let last = top;
    for (let i = 0; i < 10_000; i++) last = last.addChild(new Node3D());
    const box = last.addChild(new Box());
    view.sync();
    expect(view.objectOf(box)!.parent).toBe(view.objectOf(last));
    top.free();
    view.sync();
    expect(scene.children).toEqual([]);
  });
});

describe('looks', () => {
  test('the nearest class decides, and update runs after the transform is copied', () => {
    class Lamp extends Box {}
    const { tree, view } = game();
    const [box, lamp] = [new Box(), new Lamp()].map((node) => tree.root.addChild(node));
    view.sync();
    view.define(Node3D, () => null);
    view.define(Lamp, {
      create: () => new THREE.PointLight(),
      update: (_, light) => (light.position.y += 1),
    });
    lamp.position.y = 2;
    view.sync();
    view.sync();
    expect(view.objectOf(box)).toBeInstanceOf(THREE.Mesh);
    expect(view.objectOf(lamp)).toMatchObject({ isLight: true, position: { y: 3 } });
  });

  test('a look that throws is reported once, and the rest is shown', () => {
    class Broken extends Node3D {}
    const { tree, view, scene } = game();
    view.define(Broken, () => {
      throw new Error('no model');
    });
    tree.root.addChild(new Broken()).addChild(new Box());
    expect(() => view.sync()).toThrow('no model');
    view.sync();
    expect(meshesIn(scene)).toHaveLength(1);
  });

  test('a look must make a new object, for a Node3D', () => {
    const { tree, view, project } = game();
    const asset = project.defineAsset('res://model', new THREE.Group());
    tree.root.addChild(new Box());
    expect(() => view.define(Box, () => asset).sync()).toThrow(/^\/root\/Box: .*cloneModel/);
    expect(() => view.define(Box, () => undefined).sync()).toThrow('must make an Object3D');
    expect(() => view.define(Node, () => null)).toThrow('does not extend Node3D');
  });

  test('a picked part leads to its node', () => {
    const { tree, view, scene } = game();
    view.define(Box, (box) => new THREE.Group().add(new THREE.Group().add(box.createObject3D())));
    const child = tree.root.addChild(new Box()).addChild(new Box());
    child.position.x = 3;
    view.sync();
    scene.updateMatrixWorld();
    const [hit] = new THREE.Raycaster(new THREE.Vector3(3, 0, 5)).intersectObject(scene);
    expect(view.nodeOf(hit.object)).toBe(child);
    expect(view.nodeOf(scene)).toBeUndefined();
    child.free();
    expect(view.nodeOf(hit.object)).toBeUndefined();
  });
});

describe('disposal', () => {
  function show(make, count = 1) {
    const { tree, view, project } = game();
    view.define(Box, make);
    const boxes = Array.from({ length: count }, () => tree.root.addChild(new Box()));
    view.sync();
    const freeOne = () => {
      boxes.pop()!.free();
      view.sync();
    };
    return { project, freeOne };
  }

  test('what several nodes use goes with the last of them', () => {
    const [geometry, map] = [new THREE.BoxGeometry(), new THREE.Texture()];
    const disposed = watchDisposal(geometry, map);
    const { freeOne } = show(() => new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ map })), 2);
    freeOne();
    expect(disposed).toEqual([]);
    freeOne();
    expect(new Set(disposed)).toEqual(new Set([geometry, map]));
  });

  test('uniforms, material lists, instances and parts that came later all go, once', () => {
    const [early, late] = [new THREE.Texture(), new THREE.Texture()];
    const shader = new THREE.ShaderMaterial({ uniforms: { maps: { value: [early] } } });
    const basic = new THREE.MeshBasicMaterial();
    const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(), [shader, basic], 2);
    const [first, second] = [mesh.geometry, new THREE.BoxGeometry()];
    const all = [early, late, shader, basic, mesh, first, second];
    const disposed = watchDisposal(...all);
    const { freeOne } = show(() => mesh);
    basic.map = late;
    mesh.geometry = second;
    freeOne();
    expect(all.map((each) => disposed.filter((other) => other === each).length)).toEqual(all.map(() => 1));
  });

  test('textures within the structs of uniforms go, and the depth texture of a render target stays', () => {
    const [map, inList] = [new THREE.Texture(), new THREE.Texture()];
    const { depthTexture } = new THREE.WebGLRenderTarget(1, 1, {
      depthTexture: new THREE.DepthTexture(1, 1),
    });
    const uniforms = {
      depth: { value: depthTexture },
      one: { value: { map } },
      all: { value: [{ inList }] },
    };
    const disposed = watchDisposal(map, inList, depthTexture);
    show(() => new THREE.Mesh(undefined, new THREE.ShaderMaterial({ uniforms }))).freeOne();
    expect(disposed.map(({ id }: any) => id)).toEqual([map.id, inList.id]);
  });

  test('the texture that a light projects goes with it', () => {
    const map = new THREE.Texture();
    const disposed = watchDisposal(map);
    show(() => Object.assign(new THREE.SpotLight(), { map })).freeOne();
    expect(disposed).toHaveLength(1);
  });

  test('a texture that an asset’s material gets during play stays', () => {
    const [paint, map] = [new THREE.MeshBasicMaterial(), new THREE.Texture()];
    const { tree, view, project } = game();
    project.defineAsset('res://paint', paint);
    view.define(Box, () => new THREE.Mesh(undefined, paint));
    const disposed = watchDisposal(map);
    for (paint.map of [null, map]) {
      const box = tree.root.addChild(new Box());
      view.sync();
      box.free();
      view.sync();
    }
    expect(disposed).toHaveLength(0);
  });

  test('assets, their parts and render targets never go', () => {
    const [geometry, map, alphaMap] = [new THREE.BoxGeometry(), new THREE.Texture(), new THREE.Texture()];
    const paint = new THREE.MeshBasicMaterial({ map });
    const { texture: envMap } = new THREE.WebGLRenderTarget();
    const own = new THREE.MeshBasicMaterial({ map, alphaMap, envMap });
    const sprite = new THREE.Sprite();
    const disposed = watchDisposal(geometry, map, alphaMap, paint, envMap, own, sprite.geometry);
    const { freeOne, project } = show(() => new THREE.Mesh(geometry, [paint, own]).add(sprite));
    project.defineAsset('res://box', geometry);
    project.defineAsset('res://theme', { paints: [paint], masks: new Map([['a', alphaMap]]) });
    freeOne();
    expect(disposed).toEqual([own]);
  });
});
