import { loadBranch, saveBranch, SaveKitResource } from 'savekit';
import { Node } from 'savekit/engine';
import { expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Holder extends Node {
  bag: any = null;
}

class Bag extends SaveKitResource {
  items = ['old'];
}

const project = projectWith(
  { Holder, Bag },
  { shop: { name: 'Shop', type: Holder, ...SAVED }, yard: { name: 'Yard' } },
);

function start() {
  const game = launch(project);
  const bag = new Bag();
  const plot = spawn(game.root, new Holder(), 'Plot', { bag });
  for (const name of ['Shed', 'Barn']) spawn(plot, new Holder(), name, { bag });
  spawn(game.root, new Holder(), 'Player');
  return game;
}

const sharers: Record<string, (game: Game, bag: Bag) => Game> = {
  'a global': (game, bag) => {
    game.saves.globals.bags = [bag];
    return game;
  },
  'a remembered level': (game, bag) => {
    game.enter('shop');
    game.at('Shop').bag = bag;
    game.enter('yard');
    return game;
  },
  'a node, after a save': (game, bag) => {
    game.at('Player').bag = bag;
    game.save();
    return game;
  },
  'a node, straight after a restart': (game, bag) => {
    game.at('Player').bag = { pockets: [bag] };
    const restarted = start();
    restarted.load(game.save());
    return restarted;
  },
};

test.each(Object.keys(sharers))('loadBranch leaves alone a resource that is shared with %s', (sharer) => {
  const first = start();
  const game = sharers[sharer](first, first.at('Plot').bag);
  const plot = game.at('Plot');
  const { bag } = plot;
  const bytes = saveBranch(game.saves, plot);
  bag.items.push('new');
  loadBranch(game.saves, bytes, plot);
  expect(plot.bag).toBe(bag);
  expect(bag.items).toEqual(['old', 'new']);
});

test('one that is no longer shared is loaded in place', () => {
  const game = start();
  const plot = game.at('Plot');
  const { bag } = plot;
  game.at('Player').bag = bag;
  game.save();
  game.at('Player').bag = null;
  const bytes = saveBranch(game.saves, plot);
  bag.items.push('new');
  loadBranch(game.saves, bytes, plot);
  expect(plot.bag).toBe(bag);
  expect(bag.items).toEqual(['old']);
});
