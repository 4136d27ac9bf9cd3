import { Node } from 'savekit/engine';
import { assertLoadsFourWays } from 'savekit/testing';
import { expect, test } from 'vitest';
import { adventure, at, playThrough, travel } from './adventure.ts';
import { gameOf, heroOf, Holder } from './support.ts';

test('each way loads in its own situation, and is checked', async () => {
  const situations = new Map();
  const seen = [];
  const makeGame = () => {
    const saves = adventure();
    situations.set(saves, []);
    saves.beforeLoad.connect(() =>
      situations.get(saves).push(`${saves.tree.currentScene.name} ${at(saves, 'Party').gold}`),
    );
    return saves;
  };
  await assertLoadsFourWays(makeGame, {
    arrange: playThrough,
    disturb: (saves) => (at(saves, 'Party').gold = 99),
    check(saves, way, report) {
      seen.push([way, ...situations.get(saves)]);
      expect(report.unresolved).toEqual([]);
      travel(saves, 'res://village');
      expect(at(saves, 'Party').friend).toBe(at(saves, 'Village/Mira'));
    },
  });
  expect(seen).toEqual([
    ['in the same session', 'Forest 99'],
    ['in a fresh game', 'Village 10'],
    ['from another level', 'Elsewhere 99'],
    ['twice', 'Village 10', 'Forest 0'],
  ]);
});

test('the other level can be one of the game, but not the current one', async () => {
  await assertLoadsFourWays(adventure, { arrange: playThrough, otherLevel: 'res://village' });
  await expect(assertLoadsFourWays(adventure, { otherLevel: 'res://village' })).rejects.toThrow(
    /must not be the saved scene/,
  );
});

/** Its list is private, and `load` gets the live one and the saved one. */
const keeper = (load) =>
  gameOf(
    class extends Node {
      _items = [];
      _loads = 0;
      saveToDict() {
        return { items: [...this._items] };
      }
      loadFromDict(_, { items }) {
        this._items = load(this._items, items, this);
      }
    },
  );

test.each([
  ['in the same session', (live, saved) => [...live, ...saved]],
  ['in a fresh game', (live) => live],
  ['from another level', (_, saved, hero) => (hero._wasAway ? [] : saved)],
  ['twice', (_, saved, hero) => (hero._loads++ > 0 ? [] : saved)],
])('a mistake that shows only %s is found', async (way, load) => {
  const arrange = (saves) => {
    heroOf(saves)._items.push('key');
    saves.tree.sceneChanging.connect(() => (heroOf(saves)._wasAway = true));
  };
  await expect(assertLoadsFourWays(keeper(load), { arrange })).rejects.toMatchObject({
    way,
    node: '/root/Hero',
    message: expect.stringContaining(`Loaded ${way}: /root/Hero.saveToDict().items[`),
  });
  await assertLoadsFourWays(keeper(load), { arrange, ignore: ['Hero.items'] });
});

test("a failure of the test's own check names the way", async () => {
  const check = (_, way) => expect(way).not.toBe('twice');
  await expect(assertLoadsFourWays(adventure, { check })).rejects.toThrow(/^Loaded twice: expected/);
});

test('a misspelt option is refused, as its check would never run', async () => {
  await expect(assertLoadsFourWays(adventure, { checks() {} })).rejects.toThrow('"checks" is not an option');
});

test('the other level is judged against the saved one, wherever disturb has gone', async () => {
  const disturb = (saves) => travel(saves, 'res://forest');
  await assertLoadsFourWays(adventure, { disturb, otherLevel: 'res://forest' });
  await expect(assertLoadsFourWays(adventure, { disturb, otherLevel: 'res://village' })).rejects.toThrow(
    /^otherLevel must not be/,
  );
});

test('an error from before the load is not laid to the load', async () => {
  function disturb() {
    throw new Error('No gate.');
  }
  await expect(assertLoadsFourWays(adventure, { disturb })).rejects.toThrow(
    /^Before loading in the same session: No gate/,
  );
});

test('ignore hides a saved reference to an unsaved node by the class of that', async () => {
  class Spark extends Node {}
  const game = gameOf(Holder);
  const arrange = (saves) => (heroOf(saves).value = saves.tree.root.addChild(new Spark()));
  await expect(assertLoadsFourWays(game, { arrange })).rejects.toMatchObject({ field: 'value' });
  await assertLoadsFourWays(game, { arrange, ignore: ['Spark'] });
});
