import { instantiateBranch, type Migration, saveBranch, SavedObject } from 'savekit';
import { Node } from 'savekit/engine';
import { expect, test } from 'vitest';
import { failureOf, launch, projectWith, spawn } from '../support/world.ts';

class Stats {
  hp = 10;
}

class Unit extends Node {
  hp = 3;
  stats: any = null;
}

class Reactor extends Unit {}

function load(bytes: Uint8Array, migrations: Migration[]) {
  const game = launch(projectWith({ Unit, Stats }), { migrations });
  game.load(bytes);
  return game;
}

test('a migration finds the objects that an earlier one made, with or without a save between', () => {
  const first = launch(projectWith({ Unit }));
  spawn(first.root, new Unit());
  const move: Migration = (save) => {
    for (const { props } of save.records('Unit'))
      props.stats = [1, 2].map((factor) => new SavedObject('Stats', { hp: props.hp * factor }));
  };
  const scale: Migration = (save) => {
    for (const stats of save.records('Stats')) if ((stats.props.hp *= 10) > 50) stats.remove();
  };
  for (const bytes of [first.save(), load(first.save(), [move]).save()])
    expect(load(bytes, [move, scale]).at('Unit').stats).toEqual([{ hp: 30 }]);
});

test('a map loses the keys that a migration removes', () => {
  const first = launch(projectWith({ Unit, Reactor }));
  const [unit, reactor] = [spawn(first.root, new Unit()), spawn(first.root, new Reactor())];
  unit.stats = new Map([
    [reactor, 1],
    [unit, 2],
  ]);
  const game = load(first.save(), [(save) => save.records('Reactor').forEach((each) => each.remove())]);
  expect([...game.at('Unit').stats.values()]).toEqual([2]);
});

test("a mod's nodes come back in their places among their siblings", () => {
  const first = launch(projectWith({ Unit, Reactor }));
  for (const type of [Reactor, Reactor, Unit, Reactor, Unit, Reactor]) spawn(first.root, new type());
  const without = launch(projectWith({ Unit }), { allowMissing: true });
  without.load(first.save());
  without.load(without.save());
  const again = launch(projectWith({ Unit, Reactor }));
  again.load(without.save());
  expect(again.childNames()).toEqual(first.childNames());
});

test('a blueprint whose root is missing names its class, also with allowMissing', () => {
  const first = launch(projectWith({ Reactor }));
  const bytes = saveBranch(first.saves, spawn(first.root, new Reactor()));
  const { saves, root } = launch(projectWith(), { allowMissing: true });
  expect(failureOf(() => instantiateBranch(saves, bytes, root)).missing?.classes).toEqual(['Reactor']);
});

test("an object that a migration makes has its class's defaults in the next", () => {
  const first = launch(projectWith({ Unit }));
  spawn(first.root, new Unit());
  const game = load(first.save(), [
    (save) => (save.records('Unit')[0].props.stats = new SavedObject('Stats')),
    (save) => (save.records('Stats')[0].props.hp *= 10),
  ]);
  expect(game.at('Unit').stats.hp).toBe(100);
});
