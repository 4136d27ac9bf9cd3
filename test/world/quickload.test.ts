import { Node, Node3D, Signal } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';
import { inEachWay } from './ways.ts';

class Boss extends Node {
  died = new Signal();
}

describe('a connection of start-up code that play has ended', () => {
  const bootWith =
    (wire: (room: Node, signal: Signal, count: () => void) => void, tag = {}) =>
    () => {
      const bus = new Signal();
      class Room extends Node {
        _ready() {
          const count = () => this.getNode<Tally>('Tally').count++;
          for (const signal of [bus, this.getNode<Boss>('Trigger').died]) wire(this, signal, count);
        }
      }
      class Tally extends Node {
        count = 0;
      }
      const children = [
        { name: 'Trigger', type: Boss },
        { type: Tally, ...SAVED },
      ];
      const game = launch(projectWith({ Room, Tally }, { level: { type: Room, ...tag, children } }));
      return Object.assign(game, { bus });
    };
  const fire = (game) => {
    game.bus.emit();
    game.at('Room/Trigger').died.emit();
    return game.at('Room/Tally').count;
  };

  inEachWay('is back on an unsaved node and on a bus', 2, {
    boot: bootWith((room, signal, count) => signal.connect(count, { once: true, owner: room }), SAVED),
    since: fire,
    after: fire,
  });

  inEachWay('is back with no owner, in a level that is not saved itself', 2, {
    boot: bootWith((_, signal, count) => signal.connect(count, { once: true })),
    since: fire,
    after: fire,
  });

  const arm = (room: Node, signal: Signal, count: () => void): void =>
    signal.connect(() => (count(), arm(room, signal, count)), { once: true, owner: room });
  inEachWay('is there once, if play has armed it again', 2, {
    boot: bootWith(arm, SAVED),
    since: fire,
    after: fire,
  });

  test('stays ended for an unsaved node beside the level', () => {
    const anyKey = new Signal();
    let presses = 0;
    class Splash extends Node {
      _ready() {
        anyKey.connect(() => presses++, { once: true, owner: this });
      }
    }
    const game = launch(projectWith());
    game.root.addChild(new Splash());
    const bytes = game.save();
    anyKey.emit();
    game.load(bytes);
    anyKey.emit();
    expect(presses).toBe(1);
  });
});

describe('a handler of sceneChanged', () => {
  class Hero extends Node3D {
    kills = 0;
    hurt = new Signal();
  }
  const bootWith = (handler: (hero: Hero, level: Node) => unknown) => () => {
    const level = { name: 'Level', ...SAVED, children: [{ type: Boss, ...SAVED }] };
    const game = launch(projectWith({ Hero, Boss }, { level, other: SAVED }));
    const hero = spawn(game.root, new Hero());
    game.tree.sceneChanged.connect((scene) => handler(hero, scene));
    return game;
  };
  const countKills = bootWith((hero, level) =>
    level.getNodeOrNull<Boss>('Boss')?.died.connect(() => hero.kills++, { owner: hero }),
  );
  const kill = (game: Game) => (game.at('Level/Boss').died.emit(), game.at('Hero').kills);

  inEachWay('keeps what it has connected', 1, { boot: countKills, after: kill });

  inEachWay('connects once to a boss who is back', 1, {
    boot: countKills,
    since: (game) => game.at('Level/Boss').free(),
    after: kill,
  });

  inEachWay('does not overrule the save', [50, ['Boss', 'Guard']], {
    boot: bootWith((hero, level) => {
      hero.position.x = 1;
      spawn(level, new Boss(), 'Guard');
    }),
    before(game) {
      game.enter('level');
      game.at('Hero').position.x = 50;
    },
    since: (game) => game.enter('other'),
    after: (game) => [game.at('Hero').position.x, game.childNames('Level')],
  });

  test('has its say in a new game and at a return', () => {
    const game = bootWith((hero) => hero.position.x++)();
    game.saves.newGame('res://level');
    game.enter('other');
    game.enter('level');
    expect(game.at('Hero').position.x).toBe(3);
  });

  test('can wire the game for good', () => {
    let heard = 0;
    const game = bootWith(() => {})();
    game.tree.sceneChanged.connect(() => game.at('Hero').hurt.connect(() => heard++), { once: true });
    game.enter('level');
    const bytes = game.save();
    game.enter('other');
    game.at('Hero').hurt.connect(() => {}, { owner: game.at('Hero') });
    game.load(bytes);
    game.at('Hero').hurt.emit();
    expect(heard).toBe(1);
  });
});

describe('a node that start-up code has found through a static field', () => {
  class Health {
    hp = 10;
  }
  const bootWith =
    (keep: (wolf: any, hero: () => any) => void, isBeside = false) =>
    () => {
      class Hero extends Node3D {
        static current: Hero;
        health = new Health();
        _enterTree() {
          Hero.current = this;
        }
      }
      class Wolf extends Node {
        _ready() {
          keep(this, () => Hero.current);
        }
      }
      const children = isBeside ? [] : [Hero, Wolf].map((type) => ({ type, ...SAVED }));
      const game = launch(projectWith({ Health, Hero, Wolf }, { level: { name: 'Wood', children } }));
      if (isBeside) {
        const wood = spawn(game.root, new Node(), 'Wood');
        spawn(wood, new Hero());
        wood.addChild(new Wolf());
      }
      return game;
    };
  const story = (healthOf: (wolf: any) => Health) => ({
    since: (game: Game) => game.at('Wood/Hero').free(),
    after: (game: Game) => (healthOf(game.at('Wood/Wolf')).hp--, game.at('Wood/Hero').health.hp),
  });

  inEachWay('is the living one', 9, {
    boot: bootWith((wolf, hero) => (wolf._prey = hero())),
    ...story((wolf) => wolf._prey.health),
  });

  inEachWay('is so in a table, by a component, and from a deferred call', 9, {
    boot: bootWith((wolf, hero) => wolf.callDeferred(() => (wolf._aims = { prey: [hero().health] }))),
    ...story((wolf) => wolf._aims.prey[0]),
  });

  inEachWay('is so by its position', 4, {
    boot: bootWith((wolf, hero) => (wolf._goal = hero().position)),
    since: (game) => game.at('Wood/Hero').free(),
    after: (game) => ((game.at('Wood/Hero').position.x = 4), game.at('Wood/Wolf')._goal.x),
  });

  inEachWay('is so in a game without levels', 9, {
    boot: bootWith((wolf, hero) => (wolf.prey = hero()), true),
    before() {},
    ...story((wolf) => wolf.prey.health),
  });
});

describe('what afterLoad connects', () => {
  const heardAfterLoads = (connect: (hero: any) => void) => {
    class Hero extends Node {
      _heard = 0;
      _hear = () => this._heard++;
      afterLoad() {
        connect(this);
      }
    }
    const game = launch(projectWith({ Hero }));
    const hero = spawn(game.root, new Hero());
    const bytes = game.save();
    for (let i = 0; i < 3; i++) game.load(bytes);
    game.tree.step(0);
    return hero._heard;
  };

  test.each<[string, (hero: any) => void, number]>([
    ['a closure', (hero) => hero.getTree().stepped.connect(() => hero._heard++), 1],
    ['the same function', (hero) => hero.getTree().stepped.connect(hero._hear, { owner: hero }), 1],
    [
      'one for each of two',
      (hero) => [1, 2].forEach(() => hero.getTree().stepped.connect(() => hero._heard++)),
      2,
    ],
    ['behind a guard', (hero) => (hero._isWired ??= !hero.getTree().stepped.connect(() => hero._heard++)), 1],
  ])('is there as after one load: %s', (_, connect, heard) => {
    expect(heardAfterLoads(connect)).toBe(heard);
  });
});
