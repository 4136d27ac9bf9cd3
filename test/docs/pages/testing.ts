import { memoryStorage, SaveManager, type SaveManagerOptions } from 'savekit';
import { Node } from 'savekit/engine';
import { assertLoadsFourWays, audit, faultyStorage } from 'savekit/testing';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { example } from '../example.ts';
import { addSaveable, newGame, newTree } from '../game.ts';

test('assertResumes passes a sound game, and names a forgotten field as the page shows', async () => {
  class Player extends Node {
    _cooldown = 0;
    attack() {
      this._cooldown = 0.25;
    }
  }
  async function runPagesTest(also: '_cooldown'[]) {
    function createGame(options: SaveManagerOptions) {
      const { project, tree } = newTree('fight');
      project.register(Player, 'Player', { also });
      addSaveable(tree.root, new Player());
      return new SaveManager(tree, options);
    }
    let outcome: Promise<unknown> = Promise.resolve('no test');
    const test = (_: string, body: () => Promise<unknown>) => (outcome = body().then(() => 'passed', String));
    await example("Testing a game's saves");
    return outcome;
  }
  expect(await runPagesTest(['_cooldown'])).toBe('passed');
  const [, shown] = /^(DifferenceError: .*?)\n```/ms.exec(readFileSync('docs/testing.md', 'utf8'))!;
  expect(await runPagesTest([])).toBe(shown);
});

test('assertLoadsFourWays passes a gate that is saved, and fails one that is not', async () => {
  class Gate extends Node {
    locked = true;
  }
  const gateOf = (saves: SaveManager) => saves.tree.root.getNode<Gate>('Gate');
  const openTheGate = (saves: SaveManager) => void (gateOf(saves).locked = false);
  const lockTheGate = (saves: SaveManager) => void (gateOf(saves).locked = true);
  async function check(never: 'locked'[]) {
    function makeGame() {
      const { project, tree } = newTree('gate');
      project.register(Gate, 'Gate', { never });
      addSaveable(tree.root, new Gate());
      return new SaveManager(tree, { storage: memoryStorage() });
    }
    await example('assertLoadsFourWays');
  }
  await check([]);
  await expect(check(['locked'])).rejects.toThrow(/^Loaded in the same session/);
});

test('audit names a forgotten tag', async () => {
  class Chest extends Node {
    gold = 5;
  }
  const { project, tree, saves } = newGame();
  project.register(Chest, 'Chest');
  tree.root.addChild(new Chest()).gold = 0;
  const warnings: string[] = [];
  const console = { warn: (text: string) => warnings.push(text) };
  await example('audit');
  expect(warnings).toEqual([expect.stringMatching(/^\/root\/Chest: .*Add it to the group/)]);
});

test('a faulty storage fails the next write, and only that', async () => {
  const createGame = (options: SaveManagerOptions) => newGame(options).saves;
  const { saves } = await example('faultyStorage');
  expect(await saves.slots.has('Slot 1')).toBe(false);
  await saves.saveGame('Slot 1');
  expect(await saves.slots.has('Slot 1')).toBe(true);
});
