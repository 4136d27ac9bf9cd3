import { checkpoint } from 'savekit';
import { Node, Node3D, Signal } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

interface Story {
  /** A new process, up to the end of its boot code. */
  boot(): Game;
  /** What leads to the save. The default is to enter the scene `level`. */
  before?(game: Game): void;
  /** Play that the load undoes. */
  since?(game: Game): void;
  after(game: Game): unknown;
}

/** Each gets a game at the moment of its save, and returns the one that goes on. */
const WAYS: Record<string, (game: Game, story: Story) => Game> = {
  'playing on': (game) => game,
  'a quickload'(game, { since }) {
    const bytes = game.save();
    since?.(game);
    game.load(bytes);
    return game;
  },
  'a checkpoint, twice'(game, { since }) {
    const taken = checkpoint(game.saves);
    for (let i = 0; i < 2; i++) {
      since?.(game);
      taken.restore();
    }
    return game;
  },
  'a restart'(game, { boot }) {
    const second = boot();
    second.load(game.save());
    return second;
  },
};

function inEachWay(name: string, right: unknown, story: Story): void {
  test.each(Object.keys(WAYS))(`${name}: %s`, (way) => {
    const game = story.boot();
    if (story.before) story.before(game);
    else game.enter('level');
    game.tree.step(0);
    expect(story.after(WAYS[way](game, story))).toEqual(right);
  });
}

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
      class Hero extends Node {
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

  inEachWay('is so in a game without levels', 9, {
    boot: bootWith((wolf, hero) => (wolf.prey = hero()), true),
    before() {},
    ...story((wolf) => wolf.prey.health),
  });
});
