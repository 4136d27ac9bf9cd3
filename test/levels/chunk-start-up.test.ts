import { describe, expect, test } from 'vitest';
import { fingerprint } from '../../base/fingerprint.ts';
import { failureOf, spawn } from '../support/world.ts';
import { Actor, type Script, scripted } from './scripted.ts';

const loadsMarket: Script = {
  ready: { Town: (town, { levels }) => (town._market = levels.load('res://market', { parent: town })) },
};

/** The town has changed, and Mira waits for the unloaded market with a pet. */
function withMiraWaiting() {
  const game = scripted();
  game.enter('town');
  game.at('Town/Chest').value = 5;
  game.at('Town/Boss').free();
  const market = game.levels.load('res://market');
  spawn((game.globals.quest = market.getNode('Mira')), new Actor(), 'Pet', { value: 2 });
  game.levels.unload(market, 'res://market');
  return game;
}

describe('start-up code that brings in a waiting node', () => {
  const summons: Script = { ready: { Town: (town, { globals }) => town.addChild(globals.quest) } };

  test.each<[string, Script, string[]]>([
    ['with its chunk', loadsMarket, ['Chest=5', 'Market', 'Market/Mira', 'Market/Mira/Pet=2']],
    ['by itself', summons, ['Chest=5', 'Mira', 'Mira/Pet=2']],
  ])('%s leaves a returning level whole after a restart', (_, script, expected) => {
    const first = withMiraWaiting();
    first.enter('house');
    first.script = script;
    const game = first.restart();
    game.enter('town');
    expect(game.below('Town')).toEqual(expected);
    expect(game.globals.quest.isInsideTree()).toBe(true);
  });

  test('is undone by a load, in which the chunk stays unloaded and keeps her', () => {
    const first = withMiraWaiting();
    first.script = loadsMarket;
    const game = first.restart();
    expect([game.below('Town'), game.levels.list()]).toEqual([['Chest=5'], ['res://market']]);
    expect(game.levels.load('res://market').getNode('Mira')).toBe(game.globals.quest);
    expect(game.below('Town/Market')).toEqual(['Mira', 'Mira/Pet=2']);
  });
});

test.each(['nothing', 'Bat', '.'])('a load leaves a generated chunk unloaded, with %s waiting', (path) => {
  const first = scripted();
  first.enter('town');
  const cave = spawn(first.at('Town'), new Actor(), 'Cave');
  spawn(cave, new Actor(), 'Bat', { value: 3 });
  first.globals.quest = cave.getNodeOrNull(path);
  first.levels.unload(cave, 'cave');
  const names: string[] = [];
  first.script = { ready: { Town: (_, { levels }) => names.push(levels.load('cave').name) } };
  const game = first.restart();
  expect([names, game.below('Town'), game.levels.list()]).toEqual([['Cave'], ['Chest', 'Boss'], ['cave']]);
  expect(game.levels.load('cave').getNodeOrNull(path)).toBe(game.globals.quest);
  expect(game.below('Town/Cave')).toEqual(['Bat=3']);
});

describe('a chunk is known by its key', () => {
  function streaming(keys: string[]) {
    const ready = (town, { levels }) => {
      town._chunks = Object.fromEntries(keys.map((key) => [key, levels.load('res://market', { key })]));
    };
    const game = scripted({ ready: { Town: ready } });
    game.enter('town');
    keys.forEach((key, i) => (game.at('Town')._chunks[key].getNode('Mira').value = i + 1));
    return game;
  }
  const values = (game) =>
    Object.entries<any>(game.at('Town')._chunks).map(
      ([key, chunk]) => `${key}=${chunk.getNode('Mira').value}`,
    );

  test('when a return asks for another', () => {
    const keys = ['west'];
    const game = streaming(keys);
    game.enter('house');
    keys[0] = 'east';
    game.enter('town');
    expect(values(game)).toEqual(['east=0']);
    expect(game.levels.load('res://market', { key: 'west' }).getNode<Actor>('Mira').value).toBe(1);
    expect(game.childNames('Town')).toHaveLength(4);
  });

  test('when a load asks in another order', () => {
    const keys = ['west', 'east'];
    const game = streaming(keys);
    keys.reverse();
    expect(values(game.restart())).toEqual(['east=2', 'west=1']);
  });

  test('once it has come back under that key', () => {
    const game = scripted();
    game.enter('town');
    const market = game.levels.load('res://market');
    market.getNode<Actor>('Mira').value = 4;
    game.levels.unload(market, 'west');
    game.script = { ready: { Town: (_, { levels }) => levels.load('res://market', { key: 'west' }) } };
    for (const level of ['house', 'town', 'house', 'town']) game.enter(level);
    expect(game.below('Town')).toEqual(['Chest', 'Boss', 'Market', 'Market/Mira=4']);
  });

  test('and one that the save lacks takes nothing from a waiting one', () => {
    const keys = ['west'];
    const first = streaming(keys);
    first.levels.unload((first.globals.quest = first.at('Town/Market')), 'west');
    keys[0] = 'east';
    const game = first.restart();
    expect(game.below('Town')).toEqual(['Chest', 'Boss']);
    expect(game.globals.quest).not.toBe(game.at('Town')._chunks.east);
    expect(game.levels.load('res://market', { key: 'west' }).getNode<Actor>('Mira').value).toBe(1);
  });
});

describe('start-up code that unloads a chunk', () => {
  function leftWithMarket(ready: (town: any, game: any) => unknown) {
    const game = scripted();
    game.enter('town');
    game.levels.load('res://market', { key: 'west' }).getNode<Actor>('Mira').value = 4;
    game.script = { ready: { Town: ready } };
    return game;
  }
  const unload = (town, { levels }) => levels.unload(town.getNode('Market'), 'west');

  test('does so at the end of a return', () => {
    const game = leftWithMarket(unload);
    for (const level of ['house', 'town']) game.enter(level);
    expect(game.childNames('Town')).toEqual(['Chest', 'Boss']);
    expect(game.levels.load('res://market', { key: 'west' }).getNode<Actor>('Mira').value).toBe(4);
  });

  test('does not if it loads it again', () => {
    const game = leftWithMarket((town, running) => {
      unload(town, running);
      running.levels.load('res://market', { key: 'west' });
    });
    for (const level of ['house', 'town']) game.enter(level);
    expect(game.below('Town')).toEqual(['Chest', 'Boss', 'Market', 'Market/Mira=4']);
  });

  test('is overruled by a load', () => {
    expect(leftWithMarket(unload).restart().below('Town/Market')).toEqual(['Mira=4']);
  });
});

test("a chunk that a return's start-up code loads gets one afterLoad, while isLoading", () => {
  const game = withMiraWaiting();
  const heard: boolean[] = [];
  game.enter('house');
  game.script = { ...loadsMarket, afterLoad: { Market: () => heard.push(game.saves.isLoading) } };
  game.enter('town');
  expect([heard, game.saves.isLoading]).toEqual([[true], false]);
});

test('a chunk that is neither remembered nor defined is missing content', () => {
  expect(failureOf(() => scripted().levels.load('cave'))).toMatchObject({
    code: 'missing-content',
    message: expect.stringContaining('No chunk is remembered as "cave"'),
  });
});

test('a streamer with a saved map of its chunks comes back in another cell', () => {
  let cell = 'a';
  function stream(town, { levels }) {
    for (const [key, chunk] of (town.link ??= new Map())) {
      if (key !== cell) levels.unload(chunk, key);
      if (key !== cell) town.link.delete(key);
    }
    town.link.set(cell, Object.assign(levels.load('res://market', { key: cell }), { name: cell }));
  }
  const seen: string[][] = [];
  const game = scripted({
    ready: { Town: stream },
    afterLoad: { Town: () => seen.push(game.childNames('Town')) },
  });
  for (const level of ['town', 'house']) game.enter(level);
  cell = 'b';
  game.enter('town');
  stream(game.at('Town'), game);
  expect([seen, [...game.at('Town').link.keys()]]).toEqual([[['Chest', 'Boss', 'b']], ['b']]);
});

test.each(['at once', 'deferred'])('new chunks that returns load have rolls of their own, %s', (when) => {
  let key = 0;
  const roll = (mira, { tree }) => (mira.value ||= tree.random.next());
  const game = scripted({
    ready: {
      Town: (_, { levels }) => levels.load('res://market', { key: `${key++}` }),
      Mira: (mira, running) =>
        when === 'at once' ? roll(mira, running) : mira.callDeferred(() => roll(mira, running)),
    },
  });
  for (const level of ['town', 'house', 'town', 'house', 'town']) game.enter(level);
  const { random } = scripted().tree;
  const rolls = ['Market', 'Market2', 'Market3'].map((name) => game.at(`Town/${name}/Mira`).value);
  expect([...rolls, game.tree.random.next()]).toEqual([0, 1, 2, 3].map(() => random.next()));
});

test('a chunk that has moved within its level is found by its key', () => {
  const game = scripted({ ready: { Town: (_, { levels }) => levels.load('res://market', { key: 'camp' }) } });
  game.enter('town');
  game.at('Town/Market').reparent(game.at('Town/Chest'));
  for (const level of ['house', 'town']) game.enter(level);
  expect(game.below('Town')).toEqual(['Chest', 'Chest/Market', 'Chest/Market/Mira', 'Boss']);
});

test('two keys with one fingerprint are two chunks', () => {
  const seen = new Map<number, string>();
  let key = '';
  for (let i = 0; !seen.has(fingerprint(0, (key = `${i},${i % 7}`))); i++) seen.set(fingerprint(0, key), key);
  const { levels } = scripted();
  const first = levels.load('res://market', { key: seen.get(fingerprint(0, key)) });
  expect(levels.load('res://market', { key })).not.toBe(first);
});

test("a load undoes start-up code's forget", () => {
  const game = scripted({ ready: { Town: (_, { levels }) => levels.forget('cave') } });
  game.enter('town');
  game.levels.unload(game.levels.load('res://market'), 'cave');
  expect(game.restart().levels.list()).toEqual(['cave']);
});

test("a recreated parent gets its own chunk of a key, and not another's", () => {
  const furnish = (house, { levels }) =>
    (house._room = levels.load('res://market', { key: 'inside', parent: house }));
  const game = scripted({ ready: { A: furnish, B: furnish } });
  for (const name of ['A', 'B']) spawn(game.root, new Actor(), name);
  const bytes = game.save();
  game.at('B').free();
  game.load(bytes);
  expect(game.at('B')._room.getPath()).toBe('/root/B/Market');
});

test('a new chunk that loadFromDict loads at a return has its deferred calls run', () => {
  const game = scripted({ ready: { Mira: (mira) => mira.callDeferred(() => (mira.value = 1)) } });
  for (const level of ['town', 'house']) game.enter(level);
  game.script.ready!.Town = (town) => (town.loadFromDict = () => game.levels.load('res://market'));
  game.enter('town');
  game.tree.step(0);
  expect(game.below('Town/Market')).toEqual(['Mira=1']);
});
