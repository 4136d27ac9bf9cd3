import { Node, Node3D } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { FORMATS } from '../support/formats.ts';
import { describeWorld, failureOf, launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Crate extends Node3D {
  weight = 1;
  link: unknown = null;
  _readies = 0;
  _ready() {
    this._readies++;
  }
}

class Barrel extends Crate {}

const named = <T extends Node>(node: T, name: string) => Object.assign(node, { name });
const crate = (name: string, more = {}) => ({ name, type: Crate, ...SAVED, ...more });
const NOTHING = { created: [], removed: [], leftOver: [], unresolved: [], edited: false };

describe.each(FORMATS)('%s', (_, format) => {
  function start(children = [crate('A'), { name: 'Shed' }, crate('B')], classes = {}) {
    const scenes = {
      level: { name: 'Level', children },
      cart: crate('Cart', {
        children: [{ name: 'Wheel', type: Crate, props: { weight: 3 } }, crate('Load')],
      }),
    };
    const game = launch(projectWith({ Crate, Barrel, ...classes }, scenes), { format: format() });
    game.enter('level');
    return game;
  }

  describe('only differences are stored', () => {
    test('a class default that a patch changes does not alter saved state', () => {
      const version = (hp: number) => {
        class Wolf extends Node {
          hp = hp;
        }
        return start([crate('Wolf', { type: Wolf })], { Wolf });
      };
      const patched = version(99);
      patched.load(version(10).save());
      expect(patched.at('Level/Wolf').hp).toBe(10);
    });

    test('a placement that a patch changes reaches only untouched fields', () => {
      const version = (weight: number) => start(['A', 'B'].map((name) => crate(name, { props: { weight } })));
      const [old, patched] = [version(2), version(3)];
      old.at('Level/B').weight = 7;
      patched.load(old.save());
      expect([patched.at('Level/A').weight, patched.at('Level/B').weight]).toEqual([3, 7]);
    });
  });

  describe('identity', () => {
    test('a renamed and moved node is reused, with no second _ready', () => {
      const game = start();
      const nodes = [game.at('Level/A'), spawn(game.at('Level/A'), new Crate(), 'C')];
      const bytes = game.save();
      for (const node of nodes) named(node, 'Other').reparent(game.at('Level/Shed'));
      expect(game.load(bytes)).toEqual(NOTHING);
      expect(nodes.map((node) => [node.getPath(), node._readies])).toEqual([
        ['/root/Level/A', 1],
        ['/root/Level/A/C', 1],
      ]);
    });

    test('nodes that start-up code built are reused, in whatever order it built them', () => {
      const [first, second] = [start(), start()];
      spawn(first.root, new Crate(), 'X', { weight: 2 });
      spawn(first.root, new Crate(), 'Y', { weight: 3 });
      const [y, x] = ['Y', 'X'].map((name) => spawn(second.root, new Crate(), name));
      second.save();
      expect(second.load(first.save())).toEqual(NOTHING);
      expect([x.name, x.weight, y.name, y.weight]).toEqual(['X', 2, 'Y', 3]);
    });

    test('a node of another class or scene under the same name is replaced', () => {
      const [first, second] = [start(), start()];
      spawn(first.root, new Crate(), 'X');
      spawn(first.root, new Crate(), 'Cart');
      const others = [
        spawn(second.root, new Barrel(), 'X'),
        second.root.addChild(second.project.instantiate('res://cart')),
      ];
      second.load(first.save());
      expect(others.map((node) => node.isFreed())).toEqual([true, true]);
      expect(describeWorld(second.tree)).toEqual(describeWorld(first.tree));
    });

    test('a node that was taken out of the tree after the save is back in it', () => {
      const game = start();
      const bytes = game.save();
      game.at('Level').removeChild(game.at('Level/A'));
      game.load(bytes);
      expect(game.childNames('Level')).toEqual(['A', 'Shed', 'B']);
    });

    test('slots do not mix', async () => {
      const [first, game] = [start([]), start([])];
      const add = (to, count) => Array.from({ length: count }, () => spawn(to.at('Level'), new Crate()));
      add(first, 3).forEach((node, i) => (node.weight = i));
      game.load(first.save());
      await game.saves.saveGame('1');
      add(game, 2).forEach((node, i) => (node.weight = 3 + i));
      await game.saves.saveGame('2');
      for (const [slot, weights] of [
        ['1', [0, 1, 2]],
        ['2', [0, 1, 2, 3, 4]],
      ] as const) {
        await game.saves.loadGame(slot);
        expect(game.tree.getNodesInGroup('saveable').map((node: any) => node.weight)).toEqual(weights);
      }
    });
  });

  describe('missing nodes', () => {
    test('unsaved children are as the scene defines them', () => {
      const game = start();
      const cart = game.root.addChild(game.project.instantiate('res://cart'));
      game.at('Cart/Wheel').weight = 8;
      const bytes = game.save();
      cart.free();
      expect(game.load(bytes).created).toEqual(['/root/Cart', '/root/Cart/Load']);
      expect([game.at('Cart').sceneFilePath, game.at('Cart/Wheel').weight]).toEqual(['res://cart', 3]);
    });

    test('a scene that lists its nodes flat loads a save of the nested one', () => {
      const nested = start([
        { name: 'World', children: [crate('A', { children: [crate('B')] }), crate('C')] },
      ]);
      nested.at('Level/World/A/B').weight = 4;
      nested.at('Level/World/C').free();
      const flat = start([
        { name: 'World' },
        crate('A', { parent: 'World' }),
        crate('B', { parent: 'World/A' }),
        crate('C', { parent: 'World' }),
      ]);
      expect(flat.load(nested.save())).toEqual({ ...NOTHING, removed: ['/root/Level/World/C'] });
      expect(describeWorld(flat.tree)).toEqual(describeWorld(nested.tree));
    });

    test('a saved node of an unregistered class fails the save', () => {
      class Secret extends Crate {}
      const game = start();
      spawn(game.at('Level'), new Secret(), 'Hidden');
      expect(failureOf(game.save)).toMatchObject({
        code: 'unsaveable',
        message: expect.stringMatching(/\/root\/Level\/Hidden.*Secret.*register/is),
      });
    });

    test('so does an unregistered ancestor', () => {
      class Secret extends Node {}
      const game = start();
      spawn(game.root.addChild(named(new Secret(), 'Hidden')), new Crate());
      expect(failureOf(game.save)).toMatchObject({
        code: 'unsaveable',
        message: expect.stringMatching(/\/root\/Hidden.*Secret/s),
      });
    });
  });

  describe('absent nodes', () => {
    test('a branch that is queued for deletion is not saved, and links to it are null', () => {
      const [first, second] = [start(), start()];
      first.at('Level/B').link = [first.at('Level/A'), spawn(first.at('Level/A'), new Crate())];
      first.at('Level/A').queueFree();
      second.load(first.save());
      expect([second.childNames('Level'), second.at('Level/B').link]).toEqual([
        ['Shed', 'B'],
        [null, null],
      ]);
    });

    test('a placed node that a patch added starts as in a new game', () => {
      const old = start([crate('A'), crate('B')]);
      old.at('Level/A').free();
      const bytes = old.save();
      for (const meddle of [(node) => (node.weight = 0), (node) => node.free(), (node) => named(node, 'X')]) {
        const game = start([crate('A'), crate('New', { props: { weight: 5 } }), crate('B')]);
        meddle(game.at('Level/New'));
        game.load(bytes);
        expect([game.childNames('Level'), game.at('Level/New').weight]).toEqual([['New', 'B'], 5]);
      }
    });

    test('a saved child is rescued from a parent that goes', () => {
      const game = start();
      const a = game.at('Level/A');
      const bytes = game.save();
      a.reparent(spawn(game.root, new Crate(), 'Thief'));
      expect(game.load(bytes).removed).toEqual(['/root/Thief']);
      expect(a.getPath()).toBe('/root/Level/A');
    });

    test('a placed node that left the group before the save is left alone', () => {
      const game = start();
      const a = game.at('Level/A');
      a.removeFromGroup('saveable');
      const bytes = game.save();
      a.weight = 6;
      game.load(bytes);
      expect([a.isFreed(), a.weight]).toEqual([false, 6]);
    });
  });

  describe('unsaved nodes', () => {
    test('keep their fields, groups and children, also as ancestors', () => {
      const game = start();
      const holder = game.root.addChild(named(new Crate(), 'Holder'));
      spawn(holder, new Crate(), 'Held');
      const bytes = game.save();
      holder.weight = holder.position.x = 9;
      holder.addToGroup('lit');
      game.at('Holder/Held').addChild(named(new Node(), 'Spark'));
      expect(game.load(bytes)).toEqual(NOTHING);
      expect([holder.weight, holder.position.x, holder.isInGroup('lit')]).toEqual([9, 9, true]);
      expect(game.childNames('Holder/Held')).toEqual(['Spark']);
    });

    test('one that has taken the name of a saved node survives', () => {
      const game = start();
      const bytes = game.save();
      game.at('Level/A').free();
      const squatter = game.at('Level').addChild(named(new Node(), 'A'));
      game.load(bytes);
      expect(game.at('Level/A')).toBeInstanceOf(Crate);
      expect(squatter.getParent()).toBe(game.at('Level'));
    });

    test('a reference to one that is gone is null, and reported', () => {
      const [first, second] = [start(), start()];
      first.at('Level/A').link = { to: [first.root.addChild(named(new Node(), 'Hud'))] };
      expect(second.load(first.save()).unresolved).toEqual([
        expect.stringContaining('/root/Level/A.link.to[0]'),
      ]);
      expect(second.at('Level/A').link).toEqual({ to: [null] });
    });

    test('a node outside the tree is saved with its holder, and stays outside', () => {
      const game = start();
      game.at('Level/A').link = [new Crate()];
      const second = start();
      second.load(game.save());
      const [crate] = second.at('Level/A').link;
      expect([crate instanceof Crate, crate.isInsideTree()]).toEqual([true, false]);
    });
  });

  describe('start-up code', () => {
    test('sees links to other nodes and their fields in _enterTree', () => {
      const seen: unknown[] = [];
      class Dog extends Crate {
        _enterTree() {
          seen.push((this.link as Crate | null)?.weight);
        }
      }
      const [first, second] = [start([], { Dog }), start([], { Dog })];
      spawn(first.root, new Dog()).link = spawn(first.root, new Crate(), 'Master', { weight: 70 });
      second.load(first.save());
      expect(seen).toEqual([undefined, 70]);
    });

    test.each(['queueFree', 'free'])('that calls %s on a saved node is overruled', (method) => {
      class Trap extends Crate {
        _ready() {
          if (this.weight === 0) (this.link as Node)[method]();
        }
      }
      const [first, second] = [start([], { Trap }), start([], { Trap })];
      const prey = spawn(first.root, new Crate(), 'Prey');
      Object.assign(spawn(spawn(first.root, new Node(), 'Pit'), new Trap()), { weight: 0, link: prey });
      second.load(first.save());
      second.tree.step(0);
      expect(second.childNames()).toEqual(['Level', 'Prey', 'Pit']);
      second.load(second.save());
      expect(second.at('Pit/Trap').link).toBe(second.at('Prey'));
    });

    test('that changes a reused node or the globals is overruled', () => {
      let game = start();
      class Recruit extends Node {
        _ready() {
          game.at('Level/A').weight++;
          game.saves.globals.recruits = (game.saves.globals.recruits ?? 0) + 1;
        }
      }
      game = start(undefined, { Recruit });
      const recruit = spawn(game.root, new Recruit());
      const bytes = game.save();
      recruit.free();
      game.load(bytes);
      expect([game.at('Level/A').weight, game.saves.globals]).toEqual([2, { recruits: 1 }]);
    });

    test('keeps the connections that it makes to a saved list', () => {
      class Bag extends Node {
        items: string[] = [];
        _view: string[] = [];
        _ready() {
          this._view = this.items;
        }
      }
      const [first, second] = [start([], { Bag }), start([], { Bag })];
      spawn(first.root, new Bag()).items.push('map');
      second.load(first.save());
      expect(second.at('Bag')._view).toBe(second.at('Bag').items);
    });
  });

  test('the report lists what happened, and a preview the same without doing it', async () => {
    const game = start();
    const hud = game.root.addChild(named(new Node(), 'Hud'));
    game.at('Level/B').link = hud;
    await game.saves.saveGame('slot');
    hud.free();
    game.at('Level/A').free();
    spawn(spawn(game.at('Level/Shed'), new Crate(), 'X'), new Crate(), 'Y');
    const before = describeWorld(game.tree);
    const preview = await game.saves.previewLoad('slot');
    expect(describeWorld(game.tree)).toEqual(before);

    const announced: unknown[] = [];
    game.saves.afterLoad.connect((report) => announced.push(report));
    const report = await game.saves.loadGame('slot');
    expect(report).toEqual({
      ...NOTHING,
      created: ['/root/Level/A'],
      removed: ['/root/Level/Shed/X', '/root/Level/Shed/X/Y'],
      unresolved: [expect.stringContaining('/root/Level/B.link')],
    });
    expect([preview, ...announced]).toEqual([report, report]);
  });
});
