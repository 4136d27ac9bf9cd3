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

describe('with a hero whom levels hand on', () => {
  const handing: Script = {
    ready: { Town: takeHero, House: takeHero },
    exit: { Town: dropHero, House: dropHero },
  };

  test("a load and a new game let the old level's exit code find him", () => {
    const game = scripted(handing);
    game.enter('town');
    const bytes = game.save();
    game.enter('house');
    game.load(bytes);
    expect(game.at('Town/Hero')).toBe(game.hero);
    game.saves.newGame('res://house');
    expect(game.below('.')).toEqual(['House', 'House/Hero']);
  });

  test('a global keeps him waiting in a level that does not take him in', () => {
    const first = scripted(handing);
    Object.assign((first.globals.quest = first.hero), { value: 3 });
    for (const level of ['town', 'ruin']) first.enter(level);
    expect(first.restart().globals.quest.value).toBe(3);
  });

  test('he may join the next level inside another node', () => {
    const board = (house, { hero }) => house.addChild(new Actor().addChild(hero).getParent());
    const leave = (_, { hero }) => hero.getParent().removeChild(hero);
    const game = scripted({ ready: { Town: takeHero, House: board }, exit: { Town: leave, House: leave } });
    for (const level of ['town', 'house', 'town']) game.enter(level);
    expect(game.below('Town')).toEqual(['Chest', 'Boss', 'Hero']);
  });
});

describe.each(['exit code', 'afterSave'])('what %s hands to the world as the level leaves', (when) => {
  function leaveTown(handOver: (chest: any, globals: any) => unknown) {
    const game = scripted();
    game.enter('town');
    const chest = Object.assign(game.at('Town/Chest'), { value: 3, link: { gems: 1 } });
    if (when === 'afterSave') chest.afterSave = () => handOver(chest, game.globals);
    else chest.treeExiting.connect(() => handOver(chest, game.globals), { once: true });
    game.enter('house');
    delete chest.afterSave;
    return game;
  }

  test.each([false, true])('a node waits (restart: %s)', (restarts) => {
    let game = leaveTown((chest, globals) => (globals.quest = chest));
    if (restarts) game = game.restart();
    game.globals.quest.value++;
    game.enter('town');
    expect(game.globals.quest).toBe(game.at('Town/Chest'));
    expect(game.below('Town')).toEqual(['Chest=4', 'Boss']);
  });

  test.each([false, true])('an object stays one (restart: %s)', (restarts) => {
    let game = leaveTown((chest, globals) => (globals.quest = chest.link));
    if (restarts) game = game.restart();
    game.globals.quest.gems++;
    game.enter('town');
    expect(game.at('Town/Chest').link).toBe(game.globals.quest);
    expect(game.globals.quest).toEqual({ gems: 2 });
  });
});
