import { Node, Node3D, Signal, Timer } from 'savekit/engine';
import { Vector3 } from 'three';
import { expect, test, vi } from 'vitest';
import { example, program } from '../example.ts';
import { newTree } from '../game.ts';
import { captureLog, outputOf } from '../support.ts';

test('the ball has its class’s name, and moves in a step', async () => {
  expect(await outputOf(program('Engine'))).toBe('/root/Ball 1');
});

test('a level has a placed ball and a spawned one', async () => {
  class Ball extends Node3D {
    speed = 2;
  }
  const { project, tree } = newTree();
  project.register(Ball, 'Ball');
  await example('Scenes');
  const balls = tree.getNodesInGroup('saveable') as Ball[];
  expect(balls.map(({ speed, position }) => [speed, position.z])).toEqual([
    [9, 2],
    [2, 0],
  ]);
});

test('a rocket climbs until its fuel is gone', async () => {
  const { tree } = newTree();
  const { Rocket } = await example('Nodes');
  const rocket = tree.root.addChild<Node3D>(new Rocket());
  tree.step(0.5);
  expect([rocket.position.y, tree.getNodesInGroup('projectiles').length]).toEqual([5, 1]);
  tree.step(0.5);
  expect(rocket.isFreed()).toBe(true);
});

test('a global position becomes a local one', async () => {
  const ship = newTree().tree.root.addChild(new Node3D());
  const { turret } = await example('Node2D and Node3D');
  expect(turret.position.x).toBe(2);
});

test('a connection ends with its owner', async () => {
  const { tree } = newTree();
  const hud = tree.root.addChild(new Node());
  const log = captureLog();
  const { chest } = await example('Signals');
  hud.free();
  chest.opened.emit(1);
  expect(log).toEqual([['Found 25 gold']]);
});

test('a timer repeats', async () => {
  const { tree } = newTree();
  const spawnWave = vi.fn();
  await example('Timer');
  for (let second = 0; second < 65; second++) tree.step(1);
  expect(spawnWave).toHaveBeenCalledTimes(2);
});

test('only the menu runs in a pause', async () => {
  const { tree } = newTree();
  const menu = tree.root.addChild(new Node());
  await example('Pause');
  expect([menu.canProcess(), tree.root.canProcess()]).toEqual([true, false]);
});

test('a sibling is added by a deferred call', async () => {
  const { tree } = newTree();
  const { Twin } = await example('Lifecycle');
  const parent = new Node();
  parent.addChild(new Twin());
  tree.root.addChild(parent);
  tree.step(0);
  expect(parent.getChildCount()).toBe(2);
});
