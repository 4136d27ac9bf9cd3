import type { SaveManager } from 'savekit';
import { adopt, defineFactory, defineModelScene, ThreeView } from 'savekit/three';
import { BoxGeometry, Mesh, MeshBasicMaterial, Scene } from 'three';
import { type Case, type Prepare, times } from './case.ts';
import { add, filled, newGame, type Shape, SHAPES, travel, Unit } from './game.ts';

const [geometry, material] = [new BoxGeometry(), new MeshBasicMaterial()];
const mesh = (name = ''): Mesh => Object.assign(new Mesh(geometry, material), { name });

function show({ tree }: SaveManager): ThreeView {
  const view = new ThreeView(tree, new Scene()).define(Unit, () => mesh());
  view.sync();
  return view;
}

const syncing =
  (shape: Shape, rounds: number, change: (saves: SaveManager) => unknown): Prepare =>
  (n) => {
    const saves = filled(shape, n);
    const view = show(saves);
    return () => times(rounds, () => [change(saves), view.sync()]);
  };

/** Saves `n` adopted objects, and loads them. Those from a factory are made again. */
const adopting =
  (isSpawned: boolean, isMoved = false): Prepare =>
  (n) => {
    const [saves, scene] = [newGame(), new Scene()];
    const spawn = (name?: string): Mesh => scene.add(mesh(name)).children.at(-1) as Mesh;
    const factory = defineFactory(saves.tree.project, 'res://box', () => spawn());
    return () => {
      const empty = saves.saveSceneTreeInMemory();
      const objects = times(n, (i) => spawn(`M${i}`));
      for (const object of objects) adopt(saves.tree, object, isSpawned ? { factory } : {});
      if (isMoved) for (const object of objects) spawn(`Hook of ${object.name}`).add(object);
      const bytes = saves.saveSceneTreeInMemory();
      if (isSpawned) saves.loadSceneTreeFromMemory(empty);
      saves.loadSceneTreeFromMemory(bytes);
    };
  };

const modelScene =
  (nameOf: (index: number) => string): Prepare =>
  (n) => {
    const model = new Scene();
    times(n, (i) => model.add(mesh(nameOf(i))));
    return () => {
      const saves = newGame((project) => defineModelScene(project, 'res://model', model));
      travel(saves, 'res://model');
      show(saves);
    };
  };

export const THREE_CASES: Case[] = [
  ...(['wide', 'deep'] as const).flatMap((name): Case[] => [
    [`three: show and dispose, ${name}`, 1000, (n) => () => show(filled(SHAPES[name], n)).dispose()],
    [`three: all go, ${name}`, 1000, syncing(SHAPES[name], 1, (saves) => saves.newGame('res://room'))],
  ]),
  ['three: 30 syncs, no change', 1000, syncing(SHAPES.wide, 30, () => {})],
  [
    'three: 30 syncs, few changes',
    1000,
    syncing(SHAPES.wide, 30, ({ tree }) => [add(tree.root), tree.root.getChildren()[0]!.free()]),
  ],
  ['three: adopt by name', 1000, adopting(false)],
  ['three: adopt from a factory', 1000, adopting(true)],
  ['three: adopt under named parts', 300, adopting(false, true)],
  ['three: model scene', 500, modelScene((i) => `M${i}`)],
  ['three: model scene of namesakes', 500, modelScene(() => 'Rock')],
];
