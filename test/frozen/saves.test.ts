// Players have saves like those in v1/ and v2/, so these must load for ever. Never write them again, and never change
// what is expected of them: mend a failure in the library. A new format version gets a folder of its own.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import {
  binaryFormat,
  encrypted,
  gzip,
  instantiateBranch,
  jsonFormat,
  loadBranch,
  MissingNode,
  SavedAsset,
  SavedCoded,
  SavedObject,
} from 'savekit';
import { type Node, Node3D } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { messagePackFormat } from '../support/formats.ts';
import { bytesOf, V1, V2 } from './files.ts';
import { Bag, Dragon, type Game, type Options, PASSWORD, Rune, start, SWORD, Thing, WAND } from './game.ts';
import { everyValue, LONG_NAME, LONG_TEXT, META, THUMBNAIL } from './values.ts';

const WORLDS = Object.entries({
  'world.json': jsonFormat(),
  'world.sav': binaryFormat(),
  'world-json-gzip.sav': gzip(jsonFormat()),
  'world-gzip.sav': gzip(binaryFormat()),
  'world-encrypted.sav': encrypted(binaryFormat(), PASSWORD),
  'world-gzip-encrypted.sav': encrypted(gzip(binaryFormat()), PASSWORD),
  'world.msgpack': messagePackFormat(),
  // The same world, loaded and saved as version 2, which has to say what version 1 did not know.
  '../v2/from-v1.json': jsonFormat(),
  '../v2/from-v1.sav': binaryFormat(),
});

/** The paths below a node in tree order, each with its `count` unless that is the default. */
function outline(top: Node, from = top): string[] {
  return top.getChildren().flatMap((node) => {
    const count = node instanceof Thing && node.count !== 1 ? `=${node.count}` : '';
    return [from.getPathTo(node) + count, ...outline(node, from)];
  });
}

const words = (text: string) => text.trim().split(/\s+/);

function load(name: string, options?: Options) {
  const game = start(options);
  return { ...game, report: game.saves.loadSceneTreeFromMemory(bytesOf(name)) };
}

/** The player broke the first egg, and gave the others names that mislead. Only `origin` tells them apart. */
function expectSameEggs(nest: Game['nest']) {
  expect(nest._eggs.map((egg) => (egg.isFreed() ? 'freed' : `${egg.name}=${egg.count}`))).toEqual([
    'freed',
    'Egg3=21',
    'Egg=22',
  ]);
}

test.each(Object.entries({ v1: V1, v2: V2 }))(
  'the files of %s are those that were frozen',
  (version, folder) => {
    const hashes = readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => statSync(folder + name).isFile())
      .map((name) => [
        name.replaceAll(sep, '/').normalize(),
        createHash('sha256').update(bytesOf(name, folder)).digest('hex'),
      ]);
    expect(Object.fromEntries(hashes)).toEqual(
      JSON.parse(readFileSync(new URL(`${version}-hashes.json`, import.meta.url), 'utf8')),
    );
  },
);

describe.each(WORLDS)('%s', (name, format) => {
  test('has its header', async () => {
    const { saves } = start({ format });
    await saves.slots.import('slot', bytesOf(name));
    expect(await saves.slots.list()).toMatchObject([
      {
        savedAt: Date.UTC(2027, 0, 2, 11),
        createdAt: Date.UTC(2027, 0, 2, 10),
        playTime: 1.2578125,
        gameVersion: '1.2.3',
        meta: META,
        thumbnail: THUMBNAIL,
      },
    ]);
    expect(await saves.loadGame('slot')).toMatchObject({ edited: false, leftOver: [], unresolved: [] });
  });

  test('has its tree', () => {
    const { tree, at } = load(name, { format });
    expect(outline(tree.root)).toEqual(
      words(`
        Hud Player Player/Cooldown Player/Dog Player/TentA=11 Camp Camp/TentA=12
        Nest Nest/Egg=22 Nest/Egg3=21 Trophies
        Level Level/Fence Level/Coin3 Level/House Level/House/Chest Level/Lucky Level/Cart Level/Cart/Wheel=3
        Level/Nest Level/Nest/Egg=22 Level/Nest/Egg3=21
        Level/Wagon Level/Wagon/Wheel=4 Level/Wagon/Load=6 Level/Well
        Shed Shed/Box9 Shed/Box10 Shed/Box2 Shed/Box Shed/Box007 Shed/42 Shed/Box1234567890 Shed/é😀\ud800
        Shed/${LONG_NAME}1 Shed/${LONG_NAME}2 Board Diary Dragon Lair Lair/Hoard=1000`),
    );
    expect(tree.currentScene).toBe(at('Level'));
    expect(['Level', 'Level/Wagon', 'Lair'].map((path) => at(path).sceneFilePath)).toEqual([
      'res://village',
      'res://cart',
      'res://lair',
    ]);
    expect(['Level/Coin3', 'Level/Lucky', 'Shed/Box', 'Shed'].map((path) => at(path).getGroups())).toEqual([
      ['saveable', 'shiny'],
      ['saveable'],
      ['saveable'],
      [],
    ]);
    expect(at('Shed').constructor).toBe(Node3D);
  });

  test('has its fields and references', () => {
    const { at, player, saves } = load(name, { format });
    expect(player).toMatchObject({
      health: 62.5,
      aim: [1, 2, 3],
      rules: null,
      processMode: 'always',
      processPriority: -2,
    });
    expect([player.position, player.rotation, player.scale].map((part) => part.toArray())).toEqual([
      [1, 2.5, -3],
      [0, 7, 0, 'YXZ'],
      [2, 2, 2],
    ]);
    expect(player.cooldown).toMatchObject({ waitTime: 4, timeLeft: 3.7421875, oneShot: true, paused: false });
    expect(at('Player/TentA').quaternion.toArray()).toEqual([0, 0.6, 0, 0.8]);
    expect(at('Player/TentA').isProcessing()).toBe(false);
    expect(at('Board')._cells).toEqual(new Map([['a1', 'rook']]));
    expect(at('Diary')).toMatchObject({
      page: 8,
      draft: '',
      _ink: 'red',
      rotation: 4,
      position: { x: 3, y: 4 },
    });
    expect(at('Level/House/Chest')).toMatchObject({ gold: 50, curse: 'frogs' });
    expect(at('Level/Well').gold).toBe(77);
    expect(saves.globals.key).toMatchObject({ teeth: 5, metal: 'gold' });
    const { hud, follows, dog } = at('Camp/TentA').holds;
    expect(hud).toBe(at('Hud'));
    expect(follows).toBe(player.position);
    expect(dog).toBe(at('Player/Dog'));
  });

  test('has every value', () => {
    const { values } = load(name, { format }).saves.globals;
    const expected = everyValue();
    for (const key in expected) expect(values[key], key).toStrictEqual(expected[key]);
    expect(Object.keys(values.keys)).toEqual([
      'z',
      '$a',
      '$$b',
      '__proto__',
      'toJSON',
      '',
      '\udc00',
      '$class',
    ]);
    expect([...values.map.keys(), ...values.set]).toEqual(['b', { key: true }, NaN, 3, 'a', 1]);
    expect(Object.getPrototypeOf(values.bare)).toBe(null);
    expect(values.cycle.self).toBe(values.cycle);
    expect(values.twice[0]).toBe(values.twice[1]);
    expect(values.views[1].buffer).toBe(values.views[0].buffer);
    expect(values.asset).toBe(SWORD);
  });

  test('has its globals, clock, generator and count of migrations', () => {
    const { tree, saves, migrated } = load(name, { format, migrations: 3 });
    expect(migrated).toEqual([2]);
    expect(Object.keys(saves.globals)).toEqual(words('day hermit shared rules mod key values'));
    expect(saves.globals.day).toBe(12);
    expect(tree.time).toBe(1.2578125);
    expect(tree.random.state).toEqual([1, 2, 3, 4294967295]);
    expect([tree.random.next(), tree.random.next(), tree.random.next()]).toEqual([
      0.0, 0.013183601364529896, 0.7549070578400784,
    ]);
    // The save is 1/128 of a second into a physics step, so this completes one.
    let physicsSteps = 0;
    tree.root.addChild(Object.assign(new Node3D(), { _physicsProcess: () => physicsSteps++ }));
    tree.step(0.009);
    expect(physicsSteps).toBe(1);
  });

  test('finds the nodes and resources that start-up code has made', () => {
    const { saves, at, player, tents, nest, rules } = start({ format });
    const { stock, cooldown } = player;
    saves.loadSceneTreeFromMemory(bytesOf(name));
    expect(at('Player')).toBe(player);
    expect(at('Player/Cooldown')).toBe(cooldown);
    expect(player.cooldown).toBe(cooldown);
    expect(tents.map((tent) => tent.getPath())).toEqual(['/root/Player/TentA', '/root/Camp/TentA']);
    expectSameEggs(nest);
    expectSameEggs(at('Level/Nest'));
    expect(player.stock).toBe(stock);
    expect(stock.items).toEqual(['rope']);
    // Start-up code puts nothing in this global, so only the resource's id leads to it.
    expect(saves.globals.rules).toBe(rules);
    expect(rules.items).toEqual(['no magic']);
  });

  test('goes on to a remembered level, and has its chunks', () => {
    const { tree, saves, at, player } = load(name, { format });
    const { hermit, shared } = saves.globals;
    expect(saves.levels.list().toSorted()).toEqual(['3,-1', 'cave', 'res://forest']);
    expect([hermit.isInsideTree(), hermit.count, outline(hermit)]).toEqual([false, 70, ['Hat=2']]);
    tree.step(0);
    expect(outline(at('Level'))).toEqual(
      words('Hermit=70 Hermit/Hat=2 Owl Owl/Stump Nest Nest/Egg=22 Nest/Egg3=21'),
    );
    expect(at('Level/Hermit')).toBe(hermit);
    expectSameEggs(at('Level/Nest'));
    const { holds } = at('Level/Owl');
    expect([holds.shared, holds.big, holds.stump.position.toArray()]).toEqual([{ wishes: 3 }, 5n, [4, 0, 4]]);
    expect(holds.shared).toBe(shared);
    expect(holds.player).toBe(player);
    expect(holds.stump).toBe(at('Level/Owl/Stump'));
    expect(holds.asset).toBe(SWORD);
    expect(holds.bags).toStrictEqual([new Bag(), Object.assign(new Bag(), { size: 9 })]);
    expect(outline(saves.levels.load('res://meadow', { key: '3,-1' }))).toEqual(['Flower=9']);
    expect(outline(saves.levels.load('cave'))).toEqual(['Bat=30']);
  });

  test('has the content of a mod, with the mod and without', () => {
    const { saves, at } = load(name, { format });
    const { dragon, rune, wand, url } = saves.globals.mod;
    expect(dragon).toBe(at('Dragon'));
    expect([dragon.constructor, dragon.fire, rune.constructor, rune.power]).toEqual([Dragon, 99, Rune, 5]);
    expect(wand).toBe(WAND);
    expect(url.href).toBe('game:lair');
    const lean = load(name, { format, isLean: true });
    expect(Object.values<object>(lean.saves.globals.mod).map((value) => value.constructor)).toEqual([
      MissingNode,
      SavedObject,
      SavedAsset,
      SavedCoded,
    ]);
    expect(lean.report.leftOver).toEqual(
      expect.arrayContaining([
        '/root/Dragon',
        '/root/Lair',
        '/root/Level/Well',
        '/root/Level/House/Chest.curse',
      ]),
    );
  });
});

test('an edited save has its edits', () => {
  const { report, player, at } = load('edited.json');
  expect(report.edited).toBe(true);
  expect(player).toMatchObject({ health: 999, processPriority: 0 });
  expect(outline(at('Shed')).slice(0, 3)).toEqual(['Box9', 'Copy=5', 'Box2']);
});

test('other line ends and indentation are no edit', () => {
  const text = new TextDecoder().decode(bytesOf('world.json')).replaceAll('\n', '\r\n  ');
  expect(start().saves.loadSceneTreeFromMemory(new TextEncoder().encode(text)).edited).toBe(false);
});

describe.each(['json', 'sav'])('as .%s', (extension) => {
  test('a branch is copied, and loaded in place', () => {
    const { saves, tree, project, player } = start();
    const bytes = bytesOf(`branch.${extension}`);
    const copy = instantiateBranch<Thing>(saves, bytes, tree.root).node;
    const target = tree.root.addChild(project.instantiate('res://cart'));
    const wheel = target.getNode('Wheel');
    loadBranch(saves, bytes, target, { rootTransform: true });
    expect(copy.name).toBe('Wagon');
    expect(target.getNode('Wheel')).toBe(wheel);
    for (const cart of [copy, target] as any[]) {
      expect(outline(cart)).toEqual(['Wheel=4', 'Load=6']);
      expect([cart.position.x, cart.holds.wheel.position.y, cart.holds.stock.items]).toEqual([
        5,
        -1,
        ['hay'],
      ]);
      expect(cart.holds.wheel).toBe(cart.getNode('Wheel'));
      expect(cart.holds.player).toBe(player);
    }
  });

  test("a further manager's save has its group", () => {
    const { profile, trophies } = start();
    profile.loadSceneTreeFromMemory(bytesOf(`profile.${extension}`));
    expect(trophies.holds).toEqual(['first win']);
  });

  test('a pending reload happens', () => {
    const { tree, at } = load(`reload.${extension}`);
    expect(outline(at('Meadow'))).toEqual(['Flower=2']);
    tree.step(0);
    expect(outline(at('Meadow'))).toEqual(['Flower']);
  });

  test('of scenes with no rows, a destroyed node stays gone and one that a patch has added stays', () => {
    const { tree, project, saves, add } = start();
    const bush = add(tree.root, project.instantiate('res://bush'), 'Bush', null);
    const pond = add(tree.root, project.instantiate('res://pond'), 'Pond', null);
    saves.loadSceneTreeFromMemory(bytesOf(`world.${extension}`));
    expect([outline(bush), outline(pond)]).toEqual([[], ['Frog']]);
  });
});

test('an encrypted save of several chunks opens with its password in the other Unicode form', () => {
  const { profile, trophies } = start({ format: encrypted(binaryFormat(), 's\u00e9same') });
  profile.loadSceneTreeFromMemory(bytesOf('profile-long-encrypted.sav'));
  expect(trophies.holds).toBe(LONG_TEXT);
});
