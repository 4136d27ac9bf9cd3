import { Node, Node3D, SceneTree, Signal } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { failureOf, spawn } from '../support/world.ts';
import { inEveryWay, startWith } from './ways.ts';

function gunWith(filledIn: string) {
  return (project) => {
    class Bullet extends Node3D {
      hit = new Signal();
      readies = 0;
      _isSetUp = false;
      override _ready() {
        this.readies++;
        this._isSetUp = true;
      }
    }
    class Subject extends Node {
      hits = 0;
      spares: Bullet[] = [];
      constructor() {
        super();
        if (filledIn === 'the constructor') this.fill();
      }
      override _ready() {
        if (filledIn === '_ready') this.fill();
      }
      fill() {
        for (let i = 0; i < 3; i++)
          this.spares[this.spares.push(new Bullet()) - 1].hit.connect(() => this.hits++);
      }
      fire() {
        const bullet = this.addChild(this.spares.shift()!);
        bullet.addToGroup('saveable');
        return bullet;
      }
      recycle(bullet: Bullet) {
        this.removeChild(bullet);
        this.spares.push(bullet);
      }
    }
    project.register(Bullet, 'Bullet');
    return { Subject, Bullet };
  };
}

describe.each(['the constructor', '_ready', 'play'])('a pool that %s fills', (filledIn) => {
  inEveryWay('works on as if nothing had happened', gunWith(filledIn), {
    play(gun) {
      if (filledIn === 'play') gun.fill();
      gun.spares.forEach((bullet, i) => (bullet.position.x = i + 1));
      gun.fire();
      gun.recycle(gun.fire());
    },
    spoil(gun) {
      gun.recycle(gun.getChildren()[0]);
      gun.fire();
      gun.fire();
    },
    check(gun) {
      const places = (bullets) => bullets.map(({ position }) => position.x);
      expect([places(gun.getChildren()), places(gun.spares)]).toEqual([[1], [3, 2]]);
      expect(gun.spares.map((bullet) => [bullet.isInsideTree(), bullet.readies])).toEqual([
        [false, 0],
        [false, 1],
      ]);
      gun.fire();
      gun.fire();
      for (const bullet of gun.getChildren()) {
        expect([bullet.readies, bullet._isSetUp]).toEqual([1, true]);
        bullet.hit.emit();
      }
      if (filledIn !== 'play') expect(gun.hits).toBe(3);
    },
  });
});

test('a load frees a pooled node that the save lacks, and leaving frees those of the level', () => {
  const game = startWith(gunWith('play'));
  const bytes = game.save();
  const gun = game.subject();
  const spend = () => {
    gun.spares.push(new game.own.Bullet());
    gun.recycle(gun.fire());
    game.save();
    return gun.spares[0];
  };
  const first = spend();
  game.load(bytes);
  const second = spend();
  game.enter('town');
  expect([first.isFreed(), second.isFreed()]).toEqual([true, true]);
});

test('a pooled node that the world holds too stays one node', () => {
  const game = startWith(gunWith('_ready'));
  game.saves.globals.last = game.subject().spares[0];
  game.enter('town');
  const next = startWith(gunWith('_ready'));
  next.load(game.save());
  for (const each of [game, next]) {
    each.enter('farm');
    expect([each.subject().spares.length, each.subject().spares[0] === each.saves.globals.last]).toEqual([
      3,
      true,
    ]);
  }
});

test('a node that boot code holds and has yet to add outlives a load, and a new game puts it back', () => {
  const [first, second] = [0, 1].map(() => {
    const game = startWith(gunWith('play'));
    const bullet = (game.saves.globals.spare = new game.own.Bullet());
    game.saves.markStart();
    return { ...game, bullet };
  });
  spawn(first.root, first.bullet).position.x = 4;
  second.load(first.save());
  expect(second.at('Bullet')).toBe(second.bullet);
  first.saves.newGame();
  const { spare } = first.saves.globals;
  expect([spare.isInsideTree(), spare.position.x, first.root.addChild(spare).readies]).toEqual([false, 0, 1]);
});

test('a node of another tree fails the save', () => {
  const game = startWith(gunWith('play'));
  game.subject().spares.push(new SceneTree(game.project).root.addChild(new Node()));
  expect(failureOf(game.save).message).toMatch(/Subject\.spares\[0\] .*another tree/);
});

inEveryWay(
  'a freed node is left out as a key or a member',
  () => ({
    Subject: class extends Node {
      threat = new Map();
      seen = new Set();
    },
  }),
  {
    play(subject) {
      const [freed, queued, alive] = ['A', 'B', 'C'].map((name) => spawn(subject, new Node(), name));
      for (const node of [freed, queued, spawn(queued, new Node()), alive]) {
        subject.threat.set(node, 1);
        subject.seen.add(node);
      }
      freed.free();
      queued.queueFree();
    },
    check({ threat, seen }) {
      expect([...threat.keys(), ...seen].map(({ name }) => name)).toEqual(['C', 'C']);
    },
  },
);

test('the _ready of a pooled node without the tag counts once', () => {
  const start = () => startWith(gunWith('the constructor'));
  const [game, next] = [start(), start()];
  const gun = game.subject();
  gun.recycle(gun.addChild(gun.spares.pop()));
  next.load(game.save());
  const bullet = next.subject().addChild(next.subject().spares.pop());
  expect([bullet.readies, bullet._isSetUp, bullet.getGroups()]).toEqual([1, true, []]);
});
