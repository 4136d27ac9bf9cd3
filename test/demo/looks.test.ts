import { memoryStorage } from 'savekit';
import { ThreeView } from 'savekit/three';
import { type Points, Scene } from 'three';
import { expect, test } from 'vitest';
import { createGame, Sign, type Swarm, swarmOf, Wizard } from '../../demo/game/index.ts';
import { defineLooks } from '../../demo/view/looks.ts';

test('a load gives the fireflies their saved colours, also in a swarm of the same size', () => {
  const saves = createGame({ storage: memoryStorage() });
  const { tree } = saves;
  const view = new ThreeView(tree, new Scene());
  defineLooks(view);
  view.define(Sign, () => null).define(Wizard, () => null); // Their looks need a canvas.
  function colors() {
    view.sync();
    return [...(view.objectOf(swarmOf(tree)!) as Points).geometry.getAttribute('color').array];
  }
  function newSwarm() {
    swarmOf(tree)?.free();
    tree.root.addChild(tree.project.instantiate<Swarm>('res://swarm')).release(3);
  }
  newSwarm();
  const bytes = saves.saveSceneTreeInMemory();
  const saved = colors();
  newSwarm();
  expect(colors()).not.toEqual(saved);
  saves.loadSceneTreeFromMemory(bytes);
  expect(colors()).toEqual(saved.map((value) => expect.closeTo(value, 1)));
});
