import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { spawn } from '../support/world.ts';
import { Actor, type Script, scripted } from './scripted.ts';

const takeHero = (level, { hero }) => (hero.getParent() ? hero.reparent(level) : level.addChild(hero));
const dropHero = (level, { hero }) => level.removeChild(hero);

describe.each(FORMATS)('in %s', (_, format) => {
  test.each([false, true])(
    'a hero whom levels hand on in _exitTree exists once (restart: %s)',
    (restarts) => {
      const script: Script = {
        ready: { Town: takeHero, House: takeHero },
        exit: { Town: dropHero, House: dropHero },
      };
      let game = scripted(script, { format: format() });
      game.enter('town');
      game.hero.link = { bag: ['rope'], goal: new Vector3(1, 2, 3) };
      spawn(game.hero, new Actor(), 'Hat');
      game.at('Town/Chest').link = game.hero.link.bag;
      game.at('Town/Boss').link = [game.hero, game.at('Town/Hero/Hat')];
      game.at('Town/Boss').value = 7;
      game.enter('house');
      game.hero.value = 2;
      game.hero.link.bag.push('lamp');
      if (restarts) game = game.restart();
      game.enter('town');
      expect(game.below('Town')).toEqual(['Chest', 'Boss=7', 'Hero=2', 'Hero/Hat']);
      expect(game.at('Town/Chest').link).toBe(game.hero.link.bag);
      expect(game.hero.link.bag).toEqual(['rope', 'lamp']);
      expect(game.at('Town/Boss').link.map((node) => node.getPath())).toEqual([
        '/root/Town/Hero',
        '/root/Town/Hero/Hat',
      ]);
    },
  );
});

test('a placed node that exit code moves beside the level is not created there again', () => {
  const game = scripted({ exit: { Town: (town, { hero }) => town.getNodeOrNull('Boss')?.reparent(hero) } });
  for (const level of ['town', 'house', 'town']) game.enter(level);
  expect([game.below('Town'), game.below('Hero')]).toEqual([['Chest'], ['Boss']]);
});

test('exit code that only removes its children leaves the level as it was', () => {
  const game = scripted({
    exit: { Town: (town) => town.getChildren().map((child) => town.removeChild(child)) },
  });
  game.enter('town');
  game.at('Town/Chest').value = 5;
  for (const level of ['house', 'town']) game.enter(level);
  expect(game.below('Town')).toEqual(['Chest=5', 'Boss']);
});
