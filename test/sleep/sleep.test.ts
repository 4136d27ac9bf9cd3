import { binaryFormat, checkpoint, jsonFormat, loadBranch, saveBranch, SaveManager } from 'savekit';
import { callable, Node, Timer } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { describeWorld, failureOf, SAVED, spawn } from '../support/world.ts';
import { Bag, Chunk, Rock, start, startAsleep } from './game.ts';

type Asleep = ReturnType<typeof startAsleep>;

describe('a branch whose branchNeedsSave returns false', () => {
  test('is not visited, and its last records serve again', () => {
    const game = startAsleep();
    const announced: string[] = [];
    game.saves.nodeSaved.connect((node) => announced.push(node.getPath().slice(6)));
    game.rockA.hp = game.rockB.hp = game.a.hp = 1;
    game.b._isDirty = true;
    expect(game.visits()).toBe('B');
    expect(announced).toEqual(['First', 'B', 'B/Rock', 'Hero']);
    const { at } = game.restart();
    expect([at('A').hp, at('A/Rock').hp, at('B/Rock').hp]).toEqual([10, 5, 1]);
  });

  test.each([jsonFormat(), binaryFormat()])(
    'is in a saveGame as it was at the call: $extension',
    async (format) => {
      const game = startAsleep({ format });
      const expected = describeWorld(game.tree);
      const written = game.saves.saveGame('slot');
      game.edit(game.a, () => game.rockA.free());
      await written;
      await game.saves.loadGame('slot');
      expect(describeWorld(game.tree)).toEqual(expected);
    },
  );

  test('gives the same file as a game without the hook', () => {
    const tower = { type: Chunk, ...SAVED, children: [{ name: 'Top', type: Rock, ...SAVED }] };
    const level = { children: [{ name: 'Sky' }, { name: 'A', ...tower }, { name: 'B', ...tower }] };
    const [asleep, plain] = [true, false].map((sleeps) => {
      const game = start({ scenes: { level } });
      game.enter('level');
      const [, a, b] = game.tree.currentScene!.getChildren<Chunk>();
      if (!sleeps) for (const chunk of [a, b]) Object.defineProperty(chunk, 'branchNeedsSave', {});
      a.getNode<Rock>('Top').held = spawn(b, new Rock(), 'New', { held: { list: [1n, 'two', new Date(3)] } });
      game.save();
      return new TextDecoder().decode(game.save());
    });
    expect(asleep).toBe(plain);
  });

  test('can lie within another, which is asked first', () => {
    const game = startAsleep();
    const [c, d] = ['C', 'D'].map((name) => spawn(game.rockA, new Chunk(), name));
    game.hero.held = c.held = spawn(d, new Rock(), 'Deep', { held: game.a });
    expect(game.saveExactly()).toBe('ACD');
    game.a._isDirty = true;
    expect(game.saveExactly()).toBe('A');
    spawn(d, new Rock());
    expect(game.saveExactly()).toBe('AD');
    c._isDirty = true;
    expect(game.saveExactly()).toBe('');
  });

  test('can lie within hundreds of others', () => {
    const game = startAsleep();
    let last: Node = game.a;
    for (let i = 0; i < 3000; i++) last = spawn(last, new Chunk(), 'Link');
    game.save();
    expect(game.visits()).toBe('');
    expect(game.restart().tree.getNodesInGroup('saveable')).toHaveLength(3006);
  });

  test('may be unsaved itself, and gets no row if nothing in it is saved', () => {
    const game = startAsleep();
    game.a.removeFromGroup('saveable');
    game.root.addChild(new (class extends Chunk {})());
    game.save();
    expect(game.saveExactly()).toBe('');
  });

  test('sleeps for checkpoints too, each of which stays as it was', () => {
    const game = startAsleep();
    const moments = [1, 2, 3].map((hp) => {
      game.rockB.held = new Float32Array(5000).fill(hp);
      game.b._isDirty = true;
      let taken;
      expect(game.visits(() => (taken = checkpoint(game.saves)))).toBe('B');
      return { taken, world: describeWorld(game.tree) };
    });
    for (const { taken, world } of [...moments, moments[0]]) {
      taken.restore();
      expect(describeWorld(game.tree)).toEqual(world);
    }
  });

  test('is rounded in saves, and not in checkpoints', () => {
    class Pebble extends Rock {}
    const game = startAsleep({
      define: (project) => project.register(Pebble, 'Pebble', { precision: { hp: 1 } }),
    });
    const pebble = spawn(game.a, new Pebble(), 'Pebble', { hp: 1.25 });
    game.save();
    checkpoint(game.saves);
    const taken = checkpoint(game.saves);
    expect(game.visits()).toBe('');
    expect(game.restart().at('A/Pebble').hp).toBe(1);
    pebble.hp = 0;
    taken.restore();
    expect(pebble.hp).toBe(1.25);
  });

  test('is woken by a beforeSave that runs after its turn, and then gets its hooks', () => {
    const game = startAsleep();
    game.hero.beforeSave = () => void Object.assign(game.a, { hp: 2, _isDirty: true });
    expect(game.saveExactly()).toBe('A');
    expect(game.a._isDirty).toBe(false);
  });

  test('fails a save by its name if the hook throws, and is then visited', () => {
    const game = startAsleep();
    game.a.branchNeedsSave = () => {
      throw new Error('no');
    };
    expect(failureOf(game.save).message).toContain('in branchNeedsSave of /root/A');
    game.a.branchNeedsSave = () => false;
    expect(game.saveExactly()).toBe('A');
  });

  test('leaves it to one error to name all that cannot be saved', () => {
    const game = startAsleep();
    game.rockA.held = game.rockB.held = game.hero.held = Symbol();
    game.a._isDirty = game.b._isDirty = true;
    const paths = failureOf(game.save).problems!.map(({ path }) => path);
    expect(paths).toEqual(['/root/A/Rock.held', '/root/B/Rock.held', '/root/Hero.held']);
    expect(failureOf(game.save).problems).toHaveLength(3);
  });
});

describe('a true answer is not lost to the afterSave that follows', () => {
  test.each<[string, (game: Asleep) => unknown]>([
    [
      'another manager',
      ({ tree }) => new SaveManager(tree, { group: 'other', world: false }).saveSceneTreeInMemory(),
    ],
    ['saveBranch', ({ saves, a }) => saveBranch(saves, a)],
    [
      'a failed capture',
      (game) => {
        game.first.held = Symbol();
        failureOf(game.save);
        game.first.held = null;
      },
    ],
    [
      'a failed beforeSave',
      (game) => {
        game.hero.beforeSave = () => JSON.parse('');
        failureOf(game.save);
        game.hero.beforeSave = () => {};
      },
    ],
  ])('%s', (_, interrupt) => {
    const game = startAsleep();
    game.rockA.hp = 1;
    game.a._isDirty = true;
    interrupt(game);
    expect(game.a._isDirty).toBe(false);
    expect(game.saveExactly()).toBe('A');
  });
});

describe('the engine wakes a branch', () => {
  test.each<[string, (game: Asleep) => unknown, string?]>([
    ['for a node that is added', ({ rockA }) => spawn(rockA, new Rock())],
    ['freed', ({ rockA }) => rockA.free()],
    ['queued', ({ rockA }) => rockA.queueFree()],
    ['moved among its siblings', ({ a, rockA }) => a.moveChild(rockA, 0)],
    ['moved to another', ({ b, rockA }) => rockA.reparent(b), 'AB'],
    ['renamed', ({ rockA }) => (rockA.name = 'Stone')],
    ['regrouped', ({ rockA }) => rockA.addToGroup('wet')],
    ['untagged', ({ rockA }) => rockA.removeFromGroup('saveable')],
    ['given a process mode', ({ rockA }) => (rockA.processMode = 'always')],
    ['or a priority', ({ rockA }) => (rockA.processPriority = 2)],
    ['when it moves as a whole', ({ a, hero }) => a.reparent(hero)],
    ['for a delayed call', ({ rockA }) => rockA.callLater(1, callable(rockA, 'hurt'))],
    ['for a callable that is connected', ({ rockA, hero }) => rockA.hit.connect(callable(hero, 'hurt'))],
    ["also to one of the engine's signals", ({ rockA, hero }) => rockA.ready.connect(callable(hero, 'hurt'))],
    ['for a load', (game) => game.load(game.save()), 'AB'],
    [
      'for a load of a part of it',
      ({ saves, rockA, hero }) => loadBranch(saves, saveBranch(saves, hero), rockA),
    ],
    [
      'for a tween from outside that has come and gone',
      ({ tree, hero, rockA }) => {
        hero.createTween().tweenProperty(rockA, 'hp', 0, 0.5);
        tree.step(1);
      },
    ],
  ])('%s', (_, change, woken = 'A') => {
    const game = startAsleep();
    change(game);
    expect(game.saveExactly().split('').sort().join('')).toBe(woken);
    expect(game.saveExactly()).toBe('');
  });

  test('for as long as a timer or a tween runs', () => {
    const game = startAsleep();
    const timer = game.rockA.addChild(Object.assign(new Timer(), { name: 'Fuse', oneShot: true }));
    game.save();
    timer.start(1);
    game.rockB.createTween().tweenProperty(game.rockB, 'hp', 0, 1);
    for (const left of [0.75, 0.5]) {
      game.tree.step(0.25);
      expect(game.saveExactly()).toBe('AB');
      expect(game.restart().at('A/Rock/Fuse').timeLeft).toBe(left);
    }
    const later = game.restart();
    for (const { tree } of [game, later]) tree.step(1);
    expect(later.at('B/Rock').hp).toBe(0);
    expect([game.saveExactly(), game.saveExactly()]).toEqual(['AB', '']);
  });

  test("when a callable on a node's or a resource's signal ends", () => {
    const game = startAsleep();
    const call = callable(game.hero, 'hurt');
    game.edit(game.a, () => game.rockA.hit.connect(call, { once: true }));
    game.edit(game.b, () => (game.rockB.held = new Bag()));
    game.rockB.held.changed.connect(call);
    game.rockA.hit.emit();
    const { at } = game.restart();
    at('A/Rock').hit.emit();
    // Once by the emit in play, and once as the load emitted `changed`.
    expect(at('Hero').hp).toBe(8);
  });

  test('when a node that it refers to dies, or leaves the tree', () => {
    const game = startAsleep();
    game.edit(game.a, () => (game.rockA.held = new Set([game.hero, game.first])));
    game.hero.free();
    expect(game.visits()).toBe('A');
    expect(game.restart().at('A/Rock').held.size).toBe(1);
    game.root.removeChild(game.first);
    expect(game.visits()).toBe('A');
    game.first.hp = 3;
    expect([...game.restart().at('A/Rock').held][0].hp).toBe(3);
  });
});

test('references into and out of a sleeping branch follow the nodes, saved or not', () => {
  const scenery = {
    type: Chunk,
    ...SAVED,
    children: [{ name: 'Moss' }, { name: 'Rock', type: Rock, ...SAVED }],
  };
  const game = start({
    scenes: { level: { name: 'Level', children: ['A', 'B'].map((name) => ({ name, ...scenery })) } },
  });
  game.enter('level');
  const hero = spawn(game.root, new Rock(), 'Hero');
  const all = ['A', 'A/Moss', 'A/Rock', 'B', 'B/Moss', 'B/Rock'].map((path) => game.at(`Level/${path}`));
  all[2].held = [...all, hero];
  game.save();
  hero.held = all;
  game.at('Level').name = 'Valley';
  game.root.moveChild(hero, 0);
  expect(game.saveExactly()).toBe('');
});
