import { autosave, checkpoint, history, SaveManager } from 'savekit';
import { Node, Signal } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { failureOf, launch, projectWith, SAVED, spawn } from '../support/world.ts';
import { Actor, scripted } from './scripted.ts';

const fail = () => JSON.parse('{');
const outcome = (write: Promise<unknown>) => write.catch((error) => error.code);

describe('to a handler of sceneChanging the change is still pending', () => {
  function changingWith(handler: (game: any) => unknown) {
    const game = scripted();
    game.enter('town');
    game.tree.sceneChanging.connect(() => handler(game), { once: true });
    game.enter('house');
    return game;
  }

  test('so a save has it', () => {
    let bytes!: Uint8Array;
    changingWith((game) => (bytes = game.save()));
    const game = scripted();
    game.load(bytes);
    game.tree.step(0);
    expect([game.childNames(), game.levels.list()]).toEqual([['Hero', 'House'], ['res://town']]);
  });

  test('so a new game cancels it', () => {
    const game = changingWith(({ saves }) => saves.newGame('res://market'));
    game.tree.step(0);
    expect([game.childNames(), game.levels.list()]).toEqual([['Hero', 'Market'], []]);
  });

  test('so another change replaces it', () => {
    const game = changingWith(({ tree }) => tree.changeScene('res://market'));
    game.tree.step(0);
    expect([game.childNames(), game.levels.list()]).toEqual([['Hero', 'Market'], ['res://town']]);
  });
});

test.each([1, 2])('a restore that _ready defers works on visit %i', (visit) => {
  const game = scripted();
  game.enter('town');
  if (visit === 2) for (const level of ['house', 'town']) game.enter(level);
  const taken = checkpoint(game.saves);
  let report;
  game.script = { ready: { House: (house) => house.callDeferred(() => (report = taken.restore())) } };
  game.enter('house');
  expect([game.restart().childNames(), report.removed]).toEqual([['Hero', 'Town'], ['/root/House']]);
});

describe('what game code has broken is not saved', () => {
  test.each(['sceneChanged', 'afterLoad'])("from a load's %s", async (signal) => {
    const first = scripted();
    first.enter('town');
    const game = scripted({ afterLoad: { Boss: fail } });
    let write!: Promise<unknown>;
    (game.tree[signal] ?? game.saves[signal]).connect(() => (write = outcome(game.saves.saveGame('a'))));
    expect(failureOf(() => game.load(first.save())).code).toBe('hook-failed');
    expect(await write).toBe('hook-failed');
  });

  test("from a return's afterLoad", async () => {
    const game = scripted();
    for (const level of ['town', 'house']) game.enter(level);
    let write!: Promise<unknown>;
    game.script = {
      ready: { Boss: fail },
      afterLoad: { Town: () => (write = outcome(game.saves.saveGame('a'))) },
    };
    expect(failureOf(() => game.enter('town')).code).toBe('hook-failed');
    expect(await write).toBe('hook-failed');
  });
});

test('a save to memory from _ready is refused only while other nodes are not ready', () => {
  const sizes: number[] = [];
  const save = (_, game) => sizes.push(game.save().length);
  expect(failureOf(() => scripted({ ready: { Chest: save } }).enter('town')).code).toBe('conflict');
  scripted({ ready: { Town: save } }).enter('town');
  expect(sizes).toHaveLength(1);
});

test('an autosave keeps its period while the player goes back to checkpoints', async () => {
  const { tree, saves } = scripted();
  saves.newGame('res://town');
  const auto = autosave(saves, 'Auto', { every: 60 });
  const taken = checkpoint(saves);
  tree.step(45);
  taken.restore();
  tree.step(45);
  await auto.stop({ save: false });
  expect(await saves.slots.has('Auto')).toBe(true);
});

describe('a further manager', () => {
  function withProfile() {
    const game = scripted();
    const options = { group: 'profile', world: false, storage: game.saves.storage };
    return { game, profile: new SaveManager(game.tree, options) };
  }

  test('leaves its nodes alone in a level that its save does not have', () => {
    const { game, profile } = withProfile();
    game.enter('house');
    const bytes = profile.saveSceneTreeInMemory();
    game.enter('vault');
    game.at('Vault/Secret').value = 1;
    expect([profile.loadSceneTreeFromMemory(bytes).removed, game.below('Vault')]).toEqual([[], ['Secret=1']]);
  });

  test('frees them in the level that it was saved in', () => {
    const { game, profile } = withProfile();
    game.enter('house');
    const bytes = profile.saveSceneTreeInMemory();
    game.at('House').addChild(new Actor()).addToGroup('profile');
    expect(profile.loadSceneTreeFromMemory(bytes).removed).toEqual(['/root/House/Actor']);
  });

  test('autosaves in a menu', async () => {
    const { game, profile } = withProfile();
    game.enter('title');
    expect(await autosave(profile, 'Profile').stop()).toBe(true);
  });
});

test('a waiting node keeps its name in a scene that start-up code spawns again', () => {
  const game = scripted({
    ready: { Town: (town, { project }) => town.addChild(project.instantiate('res://market')) },
  });
  game.enter('town');
  const mira = (game.globals.quest = game.at('Town/Market/Mira'));
  for (const level of ['house', 'town']) game.enter(level);
  expect(game.at('Town/Market').getChildren()).toEqual([mira]);
  expect(mira.name).toBe('Mira');
});

test("a waiting node still refers to another's spawned child after a restart", () => {
  const first = scripted({ ready: { Boss: (boss) => spawn(boss, new Actor(), 'Imp') } });
  first.enter('town');
  first.at('Town/Chest').link = first.at('Town/Boss/Imp');
  first.globals.quest = first.at('Town').getChildren();
  first.enter('house');
  const game = first.restart();
  game.enter('town');
  expect(game.at('Town/Chest').link).toBe(game.at('Town/Boss/Imp'));
});

test('a new game frees an unsaved node that was waiting', () => {
  const tick = new Signal();
  const game = scripted({ ready: { Ruin: (ruin) => tick.connect(fail, { owner: ruin }) } });
  game.enter('ruin');
  const ruin = (game.globals.quest = game.at('Ruin'));
  game.enter('house');
  game.saves.newGame('res://town');
  tick.emit();
  expect(ruin.isFreed()).toBe(true);
});

test('markStart in start-up code that a return runs again keeps the first start', () => {
  const game = scripted({ ready: { Town: (_, { saves }) => saves.markStart() } });
  game.enter('town');
  game.hero.value = 9;
  for (const level of ['house', 'town']) game.enter(level);
  game.saves.newGame('res://house');
  expect(game.hero.value).toBe(0);
});

test('a waiting node that refers to one outside the tree comes back with it', () => {
  const game = scripted();
  game.enter('town');
  const boss = (game.globals.quest = game.at('Town/Boss'));
  game.enter('title');
  const pet = (boss.link = new Actor());
  game.enter('town');
  expect(game.at('Town/Boss').link).toBe(pet);
});

test('a rewind that a return puts off keeps the history, and announces one scene', () => {
  const game = scripted();
  for (const level of ['house', 'town']) game.enter(level);
  const past = history(game.saves);
  past.record();
  past.record();
  const heard: string[] = [];
  game.tree.sceneChanged.connect(({ name }) => heard.push(name));
  game.script = { ready: { House: (house) => house.callDeferred(() => past.rewind()) } };
  game.enter('house');
  expect([heard, past.checkpoints.length]).toEqual([['Town'], 2]);
});

describe.each<[string, (game: any) => any]>([
  ['a load', (game) => game.restart()],
  ['a return', (game) => (game.enter('house'), game.enter('town'), game)],
])('in %s, getNode in start-up code', (_, resume) => {
  function after(play: (game: any) => unknown) {
    const game = scripted({
      ready: { Town: (town) => (town._found = [town.getNodeOrNull('Boss'), town.getNode('Boss')]) },
    });
    game.enter('town');
    play(game);
    return resume(game);
  }

  test('gets a spare for a placed node that was destroyed', () => {
    const game = after(({ at }) => at('Town/Boss').free());
    const [orNull, spare] = game.at('Town')._found;
    expect([orNull, spare.isFreed(), game.below('Town')]).toEqual([null, true, ['Chest']]);
    expect(() => game.at('Town/Boss')).toThrow('there is no node');
  });

  test('gets one that was renamed and moved', () => {
    const game = after(({ at }) =>
      Object.assign(at('Town/Boss'), { name: 'Ally' }).reparent(at('Town/Chest')),
    );
    expect(game.at('Town')._found[1]).toBe(game.at('Town/Chest/Ally'));
  });

  test('still fails for a node that the scene never had', () => {
    const game = after(() => {});
    game.script = { ready: { Town: (town) => town.getNode('Bos') } };
    expect(failureOf(() => resume(game)).message).toContain('there is no node at "Bos"');
  });
});

test('nodes that start-up code puts into a spare outlive it', () => {
  const game = scripted();
  game.enter('town');
  game.at('Town/Boss').free();
  game.enter('house');
  const seat = (town) =>
    [game.hero, town.getNode('Chest')].map((node) => node.reparent(town.getNode('Boss')));
  game.script = { ready: { Town: (town) => town.callDeferred(() => seat(town)) } };
  game.enter('town');
  expect(game.below('Town')).toEqual(['Chest', 'Hero']);
});

test('a path through a spare leads to the child that lives elsewhere', () => {
  class Lair extends Node {
    _sword: unknown;
    _ready() {
      this._sword = this.getNode('Boss/Sword');
    }
  }
  const children = [{ name: 'Boss', ...SAVED, children: [{ name: 'Sword', ...SAVED }] }];
  const project = projectWith({ Lair }, { lair: { type: Lair, children } });
  const [first, game] = [launch(project), launch(project)];
  first.enter('lair');
  first.at('Lair/Boss/Sword').reparent(first.at('Lair'));
  first.at('Lair/Boss').free();
  game.load(first.save());
  expect(game.at('Lair')._sword).toBe(game.at('Lair/Sword'));
});
