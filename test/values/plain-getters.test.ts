import { memoryStorage, SaveManager } from 'savekit';
import { Node, Project, SceneTree } from 'savekit/engine';
import { createSaves } from 'savekit/state';
import { describe, expect, test } from 'vitest';
import { inEveryWay } from './ways.ts';

const newStats = () => ({
  get damage() {
    return this.strength * 2;
  },
  strength: 1,
  get might() {
    return this.strength;
  },
  set might(might) {
    this.strength = might;
  },
  luck: 0,
});

function sharedDefault() {
  const stats = newStats();
  class Goblin extends Node {
    stats = stats;
  }
  const project = new Project('getters');
  project.register(Goblin, 'Goblin');
  const tree = new SceneTree(project);
  tree.root.addChild(new Goblin()).addToGroup('saveable');
  const saves = new SaveManager(tree, { storage: memoryStorage() });
  tree.step(0);
  return { stats, saves };
}

function tracked() {
  const stats = newStats();
  const saves = createSaves('getters', { storage: memoryStorage() });
  saves.track('game', { stats });
  return { stats, saves };
}

describe.each([sharedDefault, tracked])(
  'a plain object that is loaded in place keeps its getters: %o',
  (start) => {
    test.each([{}, { strength: 3 }, { luck: 1 }])('after play has changed %o', async (change) => {
      const first = start();
      const saved = { ...Object.assign(first.stats, change) };
      const file = await first.saves.saveGame('Slot').then(() => first.saves.slots.export('Slot'));
      first.stats.strength = 9;
      for (const { stats, saves } of [first, start()]) {
        await saves.slots.import('Copy', file);
        await saves.loadGame('Copy');
        expect({ ...stats }).toEqual(saved);
        stats.strength = 5;
        expect([stats.damage, stats.might]).toEqual([10, 5]);
        saves.newGame();
        expect({ ...stats }).toEqual({ ...newStats() });
      }
    });
  },
);

inEveryWay(
  'a plain object that a constructor makes keeps its getters',
  () => ({
    Subject: class extends Node {
      stats = newStats();
      gear = { arms: [newStats()] };
    },
  }),
  {
    play: ({ stats, gear }) => ((stats.strength = gear.arms[0].strength = 3), delete stats.luck),
    spoil: (it) => (it.stats = { strength: 9 }),
    check({ stats, gear }) {
      expect(Object.keys(stats)).toEqual(['damage', 'strength', 'might']);
      for (const each of [stats, gear.arms[0]]) {
        each.might++;
        expect([each.strength, each.damage]).toEqual([4, 8]);
        each.might--;
      }
    },
  },
);
