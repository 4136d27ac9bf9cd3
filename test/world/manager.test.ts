import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { memoryStorage, SaveManager } from 'savekit';
import { Node, Node3D, Timer } from 'savekit/engine';
import { describe, expect, onTestFinished, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { describeWorld, failureOf, launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Counter extends Node {
  count = 0;
}

class Drop extends Node3D {
  speed = 0;
  _ready() {
    this.speed = this.getTree().random.next();
  }
  _physicsProcess(delta) {
    this.position.y -= this.speed * delta;
    this.rotation.y += delta * 9;
    if (this.position.y < -0.7) this.queueFree();
  }
}

class Cloud extends Node {
  rolls: number[] = [];
  _ready() {
    const { random } = this.getTree();
    const timer = spawn(this, new Timer(), 'Rain', { waitTime: 0.3, autostart: true });
    timer.timeout.connect(() => {
      spawn(this, new Drop());
      timer.waitTime = 0.1 + random.next() / 3;
    });
  }
  _process() {
    this.rolls = [this.getTree().random.next(), this.getTree().time];
  }
  beforeLoad = () => this.getTree().random.next();
  afterLoad = () => this.getTree().random.next();
  afterSave = () => this.getTree().random.next();
}

const project = projectWith(
  { Counter, Drop, Cloud },
  {
    sky: { name: 'Sky', children: [0, 1].map((i) => ({ name: `Cloud${i}`, type: Cloud, ...SAVED })) },
    cave: { name: 'Cave', children: [{ type: Counter, ...SAVED }] },
  },
);

describe.each(FORMATS)('%s', (_, format) => {
  const start = (options = {}) => launch(project, { format: format(), ...options });

  describe('time', () => {
    test.each([0, 1, 40, 97])('a game saved after %i frames goes on exactly as the original', (frames) => {
      const play = ({ tree }, count) =>
        Array.from({ length: count }, (_, i) => (tree.step(0.011 + (i % 7) / 100), describeWorld(tree)));
      const [original, restarted] = [start(), start()];
      original.enter('sky');
      play(original, frames);
      const bytes = original.save();
      const future = play(original, 40);
      for (const game of [restarted, original]) {
        game.load(bytes);
        expect(play(game, 40)).toEqual(future);
      }
    });

    test.each([
      ['running', () => {}, [7]],
      ['repeating', (timer) => (timer.oneShot = false), [7, 17]],
      ['stopped', (timer) => timer.stop(), []],
      ['paused', (timer) => (timer.paused = true), []],
    ])('a %s autostart timer', (_title, edit, expected) => {
      const [first, second] = [start(), start()];
      const timer = spawn(first.root, new Timer(), 'T', { waitTime: 10, oneShot: true, autostart: true });
      first.tree.step(3.5);
      edit(timer);
      const bytes = first.save();
      timer.start(1);
      for (const game of [first, second]) {
        game.load(bytes);
        const fired: number[] = [];
        game.at('T').timeout.connect(() => fired.push(game.tree.time - 3.5));
        for (let i = 0; i < 20; i++) game.tree.step(1);
        expect(fired).toEqual(expected);
      }
    });

    test('a load cancels a pending change of scene, and leaves the pause to the game', () => {
      const game = start();
      game.enter('cave');
      const bytes = game.save();
      game.tree.changeScene('res://sky');
      game.tree.paused = true;
      game.load(bytes);
      game.tree.step(0);
      expect([game.childNames(), game.tree.paused]).toEqual([['Cave'], true]);
    });

    test('a save made with no level open closes the level', () => {
      const game = start();
      const bytes = game.save();
      game.enter('cave');
      game.load(bytes);
      expect([game.childNames(), game.tree.currentScene]).toEqual([[], null]);
    });

    test.each(['_process', '_physicsProcess'])('a quick save and a quick load from %s', (callback) => {
      const game = start();
      game.enter('cave');
      const input = game.root.addChild(
        new (class extends Node {
          act = () => {};
          [callback] = () => this.act();
        })(),
      );
      const during = (act) => {
        input.act = act;
        game.tree.step(0.02);
        input.act = () => {};
      };
      let bytes;
      game.at('Cave/Counter').count = 3;
      during(() => (bytes = game.save()));
      game.at('Cave/Counter').count = 4;
      game.enter('sky');
      during(() => game.load(bytes));
      expect([game.tree.currentScene?.name, game.at('Cave/Counter').count]).toEqual(['Cave', 3]);
    });
  });

  test('the group can be any', () => {
    const game = start({ group: 'persist' });
    const [mine, other] = [game.root.addChild(new Counter()), spawn(game.root, new Counter())];
    mine.addToGroup('persist');
    const bytes = game.save();
    mine.count = other.count = 5;
    const late = spawn(game.root, new Counter());
    game.load(bytes);
    expect([mine.count, other.count, late.isFreed()]).toEqual([0, 5, false]);
  });

  describe('a second manager', () => {
    function startWithProfile() {
      const game = start();
      const options = { storage: memoryStorage(), format: format(), group: 'profile', world: false };
      const profile = new SaveManager(game.tree, options);
      const trophies = game.root.addChild(Object.assign(new Counter(), { name: 'Trophies' }));
      trophies.addToGroup('profile');
      game.enter('cave');
      return { ...game, profile, trophies };
    }

    test('leaves level, clock, generator and the first group alone', () => {
      const game = startWithProfile();
      game.trophies.count = 2;
      const bytes = game.profile.saveSceneTreeInMemory();
      game.enter('sky');
      game.tree.step(1);
      // Any manager runs the hooks of every node, and these roll.
      for (const cloud of game.at('Sky').getChildren()) cloud.beforeLoad = cloud.afterLoad = undefined;
      game.trophies.free();
      const world = describeWorld(game.tree);
      game.profile.loadSceneTreeFromMemory(bytes);
      expect(describeWorld(game.tree)).toEqual(world);
      expect(game.at('Trophies').count).toBe(2);
    });

    test('is left alone by the first', () => {
      const game = startWithProfile();
      const bytes = game.save();
      game.trophies.count = 2;
      game.load(bytes);
      game.saves.newGame('res://sky');
      expect([game.trophies.isInsideTree(), game.trophies.count]).toEqual([true, 2]);
    });

    test('has to say world: false', () => {
      expect(() => new SaveManager(start().tree, { storage: memoryStorage(), group: 'b' })).toThrow(
        'world: false',
      );
    });
  });

  test('saveGame captures at the call', async () => {
    const { saves, root } = start();
    const counter = spawn(root, new Counter(), 'C', { count: 1 });
    const writing = saves.saveGame(['Game', 'Slot 1']);
    counter.count = 2;
    expect(await writing).toMatchObject({ name: ['Game', 'Slot 1'] });
    expect([await saves.slots.has(['Game', 'Slot 1']), await saves.slots.has('Game')]).toEqual([true, false]);
    await saves.loadGame(['Game', 'Slot 1']);
    expect(counter.count).toBe(1);
    await expect(saves.loadGame('Slot 9')).rejects.toMatchObject({
      code: 'not-found',
      message: expect.stringContaining('Slot 9'),
    });
  });

  test('bytes can be a view into a larger buffer, and are not kept', () => {
    const game = start({ globals: { map: new Uint8Array([1, 2]) } });
    const bytes = game.save();
    const view = new Uint8Array(bytes.length + 9).subarray(3, -6);
    view.set(bytes);
    game.load(view);
    view.fill(0);
    expect([...game.saves.globals.map]).toEqual([1, 2]);
  });

  test('saving to and loading from any path', async () => {
    const folder = await mkdtemp(join(tmpdir(), 'savekit-path-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const path = join(folder, 'new folder', 'world.any');
    const [first, second] = [start(), start()];
    const counter = spawn(first.root, new Counter(), 'C');
    await Promise.all(
      [1, 2].map((count) => ((counter.count = count), first.saves.saveSceneTreeToDisk(path))),
    );
    expect((await second.saves.loadSceneTreeFromFile(path)).created).toEqual(['/root/C']);
    expect([second.at('C').count, await readdir(join(path, '..'))]).toEqual([2, ['world.any']]);
    await expect(second.saves.loadSceneTreeFromFile(join(folder, 'absent'))).rejects.toMatchObject({
      code: 'not-found',
      message: expect.stringContaining('absent'),
    });
  });

  test('globals are loaded in place, and lose the keys that the save lacks', () => {
    const initial = { gold: 5, flags: ['a'] };
    const game = start({ globals: initial });
    const { globals } = game.saves;
    globals.flags.push('b');
    globals.hero = spawn(game.root, new Counter());
    const bytes = game.save();
    globals.hero.free();
    Object.assign(globals, { gold: 0, extra: 1 });
    game.load(bytes);
    expect({ ...globals, hero: globals.hero.getPath() }).toEqual({
      gold: 5,
      flags: ['a', 'b'],
      hero: '/root/Counter',
    });
    expect(initial).toEqual({ gold: 5, flags: ['a'] });
  });

  test('limits hold for saving and for loading', () => {
    const big = start();
    for (let i = 0; i < 20; i++) spawn(big.root, new Counter());
    for (const limits of [{ nodes: 10 }, { bytes: 50 }]) {
      const game = start({ limits });
      expect(failureOf(() => game.load(big.save())).code).toBe('too-large');
      for (let i = 0; i < 20; i++) spawn(game.root, new Counter());
      expect(failureOf(game.save).code).toBe('too-large');
    }
  });
});
