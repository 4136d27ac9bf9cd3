import { type Checkpoint, checkpoint, history } from 'savekit';
import { Node3D } from 'savekit/engine';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newGame, newTree, restarted } from '../game.ts';

test('a plot loads into another, and a house is copied', async () => {
  class House extends Node3D {
    floors = 1;
  }
  const { project, tree, saves } = newGame();
  project.register(House, 'House');
  const plot = addSaveable(tree.root, new Node3D());
  const otherPlot = addSaveable(tree.root, new Node3D());
  otherPlot.position.x = 100;
  const house = addSaveable(plot, new House());
  house.floors = 3;
  house.position.x = 1;
  await example('Branches');

  const houseAt = (x: number) => ({ floors: 3, globalPosition: { x } });
  expect(otherPlot.getChildren()).toMatchObject([houseAt(101)]);
  expect(plot.getChildren()).toMatchObject([houseAt(1), houseAt(11)]);
});

test('precision rounds what is saved, and not the live values', async () => {
  class Pebble extends Node3D {
    weight = 1;
  }
  const { project, tree } = newTree();
  await example('Precision');
  const pebble = addSaveable(tree.root, new Pebble());
  pebble.position.x = pebble.weight = 2.3456;
  expect(restarted(tree).root.getNode('Pebble')).toMatchObject({ position: { x: 2.35 }, weight: 2.5 });
  expect(pebble).toMatchObject({ position: { x: 2.3456 }, weight: 2.3456 });
});

test('each death goes back to the checkpoint', async () => {
  const { saves, player } = newGame();
  player.health = 70;
  await example('Checkpoints');
  for (let death = 0; death < 2; death++) {
    player.health = 0;
    player.died.emit();
    expect(player.health).toBe(70);
  }
});

test('a history keeps 20 checkpoints half a second apart, and rewinds', async () => {
  const { tree, saves } = newGame();
  const input = { rewind: true };
  const { past } = await example('History');
  for (let step = 0; step < 62; step++) tree.step(0.25);
  const times = past.checkpoints.map(({ time }: Checkpoint) => time);
  expect(times).toEqual(Array.from({ length: 20 }, (_, index) => 5.75 + index / 2));
  expect([past.rewind(), tree.time]).toEqual([true, 15.25]);
});

test('each rewind undoes one more turn, also after play has gone on from an earlier one', () => {
  const { saves } = newGame();
  const game = { moves: '' };
  saves.track('game', game);
  const past = history(saves);
  const undo = () => past.rewind() && game.moves;
  for (const move of 'abc') {
    past.record();
    game.moves += move;
  }
  expect([undo(), undo()]).toEqual(['ab', 'a']);
  game.moves += 'x';
  past.record();
  game.moves += 'y';
  expect([undo(), undo(), undo(), undo()]).toEqual(['ax', 'a', '', false]);
});
