import { memoryStorage, SaveManager } from 'savekit';
import { Node, Project, SceneTree } from 'savekit/engine';
import { assertLoadsFourWays, assertResumes } from 'savekit/testing';
import { expect, test } from 'vitest';

const TRIBE = { anger: 0, members: new Set() };

class Goblin extends Node {
  tribe = TRIBE;
  rage = 0;
  _grudge = 0;

  override _ready() {
    this.tribe.members.add(this);
  }
  override _process() {
    this.rage += ++this.tribe.anger + this.tribe.members.size + this._grudge;
  }
}

function makeGame() {
  const project = new Project('tribe');
  project.register(Goblin, 'Goblin');
  project.defineScene('res://camp', { name: 'Camp', type: Goblin, groups: ['saveable'] });
  const saves = new SaveManager(new SceneTree(project), { storage: memoryStorage() });
  saves.newGame('res://camp');
  return saves;
}

const step = (saves) => saves.tree.step(1);

test('each copy has its own state in a module’s shared default, and none is left behind', async () => {
  await assertResumes(makeGame, { steps: 3 });
  await assertLoadsFourWays(makeGame, { arrange: step, disturb: step });
  expect(TRIBE).toEqual({ anger: 0, members: new Set() });
});

test('a fault in such a game is still found, with its cause', async () => {
  const play = (saves) => saves.tree.currentScene._grudge++;
  await expect(assertResumes(makeGame, { steps: 3, play })).rejects.toThrow('_grudge is not saved');
});
