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

describe('a node of boot code that play has freed', () => {
  class Health {
    hp = 10;
  }
  class Hero extends Node3D {
    health = new Health();
    _input = null;
    _sensitivity = 1;
    _hasStarted = false;
    _layout = '';
    _ready() {
      if (this._hasStarted) return;
      this._hasStarted = true;
      this._layout = this._input.layout;
      this.addChild(new Node()).name = 'Shadow';
    }
  }
  const boot = (more = (_game: Game, _hero: Hero) => {}) => {
    const game = launch(projectWith({ Health, Hero }));
    const hero = spawn(game.root, new Hero(), 'Hero', { _input: { layout: 'wasd' } });
    hero._sensitivity = 3;
    more(game, hero);
    return game;
  };
  const story = { before() {}, since: (game: Game) => game.at('Hero').free() };

  inEachWay('has what boot code had put into its unsaved fields', ['wasd', 'wasd', 3, ['Shadow']], {
    ...story,
    boot,
    after(game) {
      const { _input, _layout, _sensitivity } = game.at('Hero');
      return [_input.layout, _layout, _sensitivity, game.childNames('Hero')];
    },
  });

  inEachWay('is followed through its component and its position', [9, 4], {
    ...story,
    boot: () =>
      boot((game, { health, position }) =>
        game.root.addChild(Object.assign(new Node(), { name: 'Hud', health, parts: [position] })),
      ),
    after(game) {
      game.at('Hero').health.hp--;
      game.at('Hero').position.x = 4;
      return [game.at('Hud').health.hp, game.at('Hud').parts[0].x];
    },
  });

  inEachWay('has the unsaved branch that boot code had added', [['Camera', 'Shadow'], ['Lens'], true, 1, 1], {
    ...story,
    boot: () =>
      boot((game, hero) => {
        class Camera extends Node {
          shakes = 0;
          constructor(readonly fov: number) {
            super();
          }
          _ready() {
            this._target = this.getParent();
            this.addChild(new Node()).name = 'Lens';
            this.getTree().stepped.connect(() => this.shakes++, { owner: this });
          }
        }
        hero.addChild(Object.assign(new Camera(1), { name: 'Camera' }));
      }),
    since(game) {
      game.at('Hero').free();
      game.tree.step(0);
    },
    after(game) {
      const camera = game.at('Hero/Camera');
      camera.shakes = 0;
      game.tree.step(0);
      const names = [game.childNames('Hero').sort(), game.childNames('Hero/Camera')];
      return [...names, camera._target === game.at('Hero'), camera.fov, camera.shakes];
    },
  });

  describe.each(['before', 'after'])('to whom boot code had tied connections, %s it added him,', (moment) => {
    let heard: string[];
    let jump: Signal;
    inEachWay('has each of them once', ['built', 'boot', 'own'], {
      boot() {
        const bus = (jump = new Signal());
        class Runner extends Node {
          fell = new Signal();
          constructor() {
            super();
            bus.connect(() => this.isInsideTree() && heard.push('built'), { owner: this });
          }
        }
        const game = launch(projectWith({ Runner }));
        const hero = new Runner();
        if (moment === 'after') spawn(game.root, hero, 'Hero');
        bus.connect(() => heard.push('boot') && hero.fell.emit(), { owner: hero });
        hero.fell.connect(() => heard.push('own'), { owner: hero });
        if (moment === 'before') spawn(game.root, hero, 'Hero');
        return game;
      },
      before() {},
      since(game) {
        game.at('Hero').free();
        jump.emit();
      },
      after() {
        heard = [];
        jump.emit();
        return heard.sort(
          (a, b) => ['built', 'boot', 'own'].indexOf(a) - ['built', 'boot', 'own'].indexOf(b),
        );
      },
    });
  });
});

inEachWay('a pool in an unsaved field keeps the node that a load takes out', [true, 1], {
  boot() {
    class Bullet extends Node {}
    class Gun extends Node {
      _pool = [];
      _ready() {
        this._pool = [new Bullet()];
        this._pool[0].addToGroup('saveable');
      }
      fire() {
        return this.addChild(this._pool.find((bullet) => !bullet.isInsideTree()));
      }
    }
    return launch(
      projectWith({ Bullet, Gun }, { level: { name: 'Range', children: [{ type: Gun, ...SAVED }] } }),
    );
  },
  since: (game) => game.at('Range/Gun').fire(),
  after: (game) => [game.at('Range/Gun').fire().isInsideTree(), game.at('Range/Gun').getChildCount()],
});

describe.each([
  ['a level', 'Lair', true],
  ['a level without the tag', 'Lair', false],
  ['a node beside the level', 'Summoner', true],
])('a node that %s has made for later', (_, path, isTagged) => {
  class Dragon extends Node {
    hp = 9;
  }
  const dragon = () => {
    const node = new Dragon();
    node.addToGroup('saveable');
    return node;
  };
  class ByReady extends Node {
    _ready() {
      this._next = dragon();
      this._queue = [dragon(), dragon()];
    }
  }
  class ByConstructor extends Node {
    _next = dragon();
    _queue = [dragon(), dragon()];
  }

  describe.each(Object.entries({ 'in _ready': ByReady, 'in its constructor': ByConstructor }))(
    '%s',
    (__, Keeper) => {
      const boot = () => {
        const isLevel = path === 'Lair';
        const level = { name: 'Lair', type: isLevel ? Keeper : Node, ...(isTagged && SAVED) };
        const game = launch(projectWith({ Dragon, Keeper }, { level }));
        if (!isLevel) spawn(game.root, new Keeper(), path);
        return game;
      };
      const summon = (game: Game) => game.at(path).addChild(game.at(path)._next);
      const after =
        (...steps: ((game: Game) => unknown)[]) =>
        (game: Game) => {
          game.enter('level');
          for (const step of steps) step(game);
        };

      for (const [fate, end] of Object.entries({ hurt: (node) => node.hp--, killed: (node) => node.free() }))
        inEachWay(`is new again, if play has since added and ${fate} it`, [9, 1], {
          boot,
          since: (game) => end(summon(game)),
          after: (game) => [summon(game).hp, game.at(path).getChildCount()],
        });

      inEachWay('is the one in the tree, if play had added it', [8, true, 1], {
        boot,
        before: after((game) => summon(game).hp--),
        since: (game) => game.at(path)._next.free(),
        after(game) {
          const { _next } = game.at(path);
          return [_next.hp, _next === game.at(path).getChildren()[0], game.at(path).getChildCount()];
        },
      });

      inEachWay('is another, if play had put one in its place', [9, 2], {
        boot,
        before: after(
          (game) => summon(game).hp--,
          (game) => game.save(),
          (game) => (game.at(path)._next = dragon()),
        ),
        after: (game) => [summon(game).hp, game.at(path).getChildCount()],
      });

      inEachWay('is back in the list that play has since taken it off', [2, 0], {
        boot,
        since: (game) => game.at(path).addChild(game.at(path)._queue.pop()),
        after: (game) => [game.at(path)._queue.length, game.at(path).getChildCount()],
      });
    },
  );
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
