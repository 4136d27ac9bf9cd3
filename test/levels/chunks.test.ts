import { checkpoint } from 'savekit';
import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { start, Thing } from './game.ts';
import { type Game, spawn, thrownBy, waysOf } from './support.ts';

function loadChunk(game: Game, key: string): any {
  const chunk = game.saves.levels.load('res://chunk', { key });
  chunk.name = key;
  return chunk;
}

describe.each(waysOf(start))('%s', (_, { start, resume }) => {
  test('chunks of one scene are remembered apart, loaded or not', () => {
    let game = start().go('overworld');
    ['west', 'middle', 'east'].forEach((key, i) => (loadChunk(game, key).getNode('Oak').count = i + 1));
    game.at('west/Ore').free();
    game.saves.levels.unload(game.at('west'), 'west');
    game.saves.levels.unload(game.at('east'), 'east');
    game = resume(game);
    expect([game.names(), game.saves.levels.list()]).toEqual([['middle'], ['west', 'east']]);
    for (const key of ['west', 'east', 'north']) loadChunk(game, key);
    expect(game.names().map((key) => game.at(`${key}/Oak`).count)).toEqual([2, 1, 3, 0]);
    expect([game.names('west'), game.names('east')]).toEqual([['Oak'], ['Oak', 'Ore']]);
  });

  test('loaded and unloaded chunks outlast a visit to another level', () => {
    let game = start().go('overworld');
    loadChunk(game, 'west').getNode('Oak').count = 1;
    loadChunk(game, 'east').getNode('Oak').link = game.at('west/Oak');
    game.saves.levels.unload(game.at('east'), 'east');
    game = resume(game.go('a')).go('overworld');
    expect(loadChunk(game, 'east').getNode('Oak').link).toBe(game.at('west/Oak'));
    expect(game.at('west/Oak').count).toBe(1);
  });

  test('a node that crosses into the next chunk is only there', () => {
    let game = start().go('overworld');
    const ore = loadChunk(game, 'west').getNode('Ore');
    ore.count = 5;
    ore.reparent(loadChunk(game, 'east'));
    for (const key of ['west', 'east']) game.saves.levels.unload(game.at(key), key);
    game = resume(game);
    for (const key of ['east', 'west']) loadChunk(game, key);
    expect([game.names('west'), game.names('east')]).toEqual([['Oak'], ['Oak', 'Ore', 'Ore2']]);
    expect([game.at('east/Ore').count, game.at('east/Ore2').count]).toEqual([0, 5]);
  });

  test("a chunk that a level's _ready loads is there once, with its state", () => {
    let game = start().go('overworld');
    game.at('.').link = 'home';
    game.saves.levels.load('res://chunk', { key: 'home' }).getNode<Thing>('Oak').count = 4;
    game = resume(game);
    expect([game.names(), game.at('Chunk/Oak').count]).toEqual([['Chunk'], 4]);
    game = resume(game.go('a')).go('overworld');
    expect([game.names(), game.at('Chunk/Oak').count]).toEqual([['Chunk'], 4]);
  });

  test("an unloaded chunk that a level's _ready loads keeps its state", () => {
    let game = start().go('overworld');
    game.at('.').link = 'home';
    loadChunk(game, 'home').getNode('Oak').count = 4;
    game.saves.levels.unload(game.at('home'), 'home');
    game = resume(game.go('a')).go('overworld');
    expect([game.names(), game.at('home/Oak').count]).toEqual([['home'], 4]);
  });

  test('a chunk that the player has stripped stays loaded and empty', () => {
    const game = start().go('overworld');
    for (const child of loadChunk(game, 'west').getChildren()) child.free();
    expect(resume(game).names('west')).toEqual([]);
  });

  test('a generated chunk needs no scene, and a manager may hold its root', () => {
    let game = start().go('overworld');
    const cave = spawn(game.at('.'), new Thing(), 'Cave');
    spawn(cave, new Thing(), 'Bat', { count: 3 });
    game.at('/root/Quest').link = cave;
    game.saves.levels.unload(cave, 'cave');
    game = resume(game);
    expect(game.names()).toEqual([]);
    expect(game.saves.levels.load('cave')).toBe(game.at('/root/Quest').link);
    expect(game.at('Cave/Bat').count).toBe(3);
  });
});

test('a chunk that was loaded after the save is gone after the load, and whole when it is next loaded', () => {
  const game = start().go('overworld');
  const bytes = game.save();
  loadChunk(game, 'west');
  expect(game.load(bytes).names()).toEqual([]);
  expect(loadChunk(game, 'west').getChildCount()).toBe(2);
});

test('an unload that would lose a chunk is refused', () => {
  const game = start().go('overworld');
  const { levels } = game.saves;
  const [first, second] = [levels.load('res://chunk'), levels.load('res://chunk')];
  const keyless = game.at('.').addChild(new Node());
  levels.unload(first, 'res://chunk');
  expect(thrownBy(() => levels.unload(second, 'res://chunk')).message).toContain('its own key');
  expect(thrownBy(() => levels.unload(keyless)).message).toContain('needs a key');
  expect(thrownBy(() => levels.unload(game.tree.root, 'all')).code).toBe('conflict');
  expect([first, second, keyless].map((node) => node.isFreed())).toEqual([true, false, false]);
});

test('a checkpoint puts chunks back as loaded or unloaded', () => {
  const game = start().go('overworld');
  loadChunk(game, 'west').getNode('Oak').count = 1;
  loadChunk(game, 'east').getNode('Oak').count = 2;
  game.saves.levels.unload(game.at('east'), 'east');
  const taken = checkpoint(game.saves);
  game.saves.levels.unload(game.at('west'), 'west');
  loadChunk(game, 'east').getNode('Oak').count = 9;
  taken.restore();
  expect([game.names(), game.saves.levels.list()]).toEqual([['west'], ['east']]);
  expect([game.at('west/Oak').count, loadChunk(game, 'east').getNode('Oak').count]).toEqual([1, 2]);
});
