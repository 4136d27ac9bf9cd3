import { Node } from 'savekit/engine';
import { expect, test } from 'vitest';
import { failing, named, namesOf, newTree, scripted } from './support.ts';

function setUp() {
  const log: string[] = [];
  class Level extends Node {
    _ready() {
      log.push(`ready ${this.getTree().currentScene?.sceneFilePath}`);
    }
    _exitTree() {
      log.push(`exit ${this.sceneFilePath}`);
    }
  }
  const tree = newTree();
  for (const path of 'abc') tree.project.defineScene(path, { type: Level });
  tree.root.addChild(named('Hud'));
  tree.changeScene('a');
  tree.step(0);
  log.length = 0;
  return { tree, log, first: tree.currentScene! };
}

test('a change waits for the end of the next step, and the last call wins', () => {
  const { tree, log, first } = setUp();
  tree.sceneChanging.connect((path) => log.push(`changing ${path}`));
  tree.sceneChanged.connect((scene) => log.push(`changed ${scene.sceneFilePath}`));
  tree.changeScene('b');
  tree.changeScene('c');
  expect(tree.currentScene).toBe(first);
  tree.step(0);
  expect(log).toEqual(['changing c', 'exit a', 'ready c', 'changed c']);
  expect(first.isFreed()).toBe(true);
  expect(namesOf(tree.root.getChildren())).toEqual(['Hud', 'Level']);
});

test('a change asked for during a step happens at its end, also while paused', () => {
  const { tree } = setUp();
  tree.root.addChild(scripted('door', { _process: () => tree.changeScene('b') })).processMode = 'always';
  tree.paused = true;
  tree.step(0);
  expect(tree.currentScene?.sceneFilePath).toBe('b');
});

test('a change asked for by the new scene waits for another step', () => {
  const { tree } = setUp();
  tree.sceneChanged.connect(() => tree.changeScene('c'), { once: true });
  tree.changeScene('b');
  tree.step(0);
  expect(tree.currentScene?.sceneFilePath).toBe('b');
  tree.step(0);
  expect(tree.currentScene?.sceneFilePath).toBe('c');
});

test('reloadCurrentScene builds a fresh instance', () => {
  const { tree, log, first } = setUp();
  tree.reloadCurrentScene();
  tree.step(0);
  expect(log).toEqual(['exit a', 'ready a']);
  expect(tree.currentScene).not.toBe(first);
});

test('a freed scene is no longer current, and cannot be reloaded', () => {
  const { tree, first } = setUp();
  first.free();
  expect(tree.currentScene).toBeNull();
  expect(() => tree.reloadCurrentScene()).toThrow('no current scene');
});

test('an unknown scene throws at the call', () => {
  expect(() => setUp().tree.changeScene('z')).toThrow('There is no scene "z"');
});

test('a scene that cannot be built leaves the old one in place', () => {
  const { tree, first } = setUp();
  class Broken extends Node {
    field = failing('no level')();
  }
  tree.project.defineScene('broken', { type: Broken });
  tree.changeScene('broken');
  expect(() => tree.step(0)).toThrow('no level');
  tree.step(0);
  expect(tree.currentScene).toBe(first);
});

test('only a child of the root can be made current', () => {
  const { tree } = setUp();
  expect(() => (tree.currentScene = named('a'))).toThrow('a: the current scene must be a child of the root');
  tree.currentScene = tree.root.getNode('Hud');
  expect(tree.currentScene.name).toBe('Hud');
});
