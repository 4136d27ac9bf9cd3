import { Node } from 'savekit/engine';
import { expect, test } from 'vitest';
import { collect } from '../support/bytes-in-use.ts';
import { launch, projectWith, spawn } from '../support/world.ts';

test('a variable that holds the first hero keeps none of those alive who have died after him', async () => {
  class Hero extends Node {}
  const game = launch(projectWith({ Hero }));
  const first = spawn(game.root, new Hero());
  const bytes = game.save();
  const heroes = Array.from({ length: 50 }, () => {
    game.at('Hero').free();
    game.load(bytes);
    return new WeakRef(game.at('Hero'));
  });
  await new Promise((resolve) => setTimeout(resolve));
  collect();
  expect(heroes.filter((hero) => hero.deref()).length).toBeLessThan(5);
  expect(first.getPath()).toBe('/root/Hero');
});
