import { Node, Signal, Timer } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';
import { inEachWay, inEachWayAndAtReturn } from './ways.ts';

class Boss extends Node {
  hp = 9;
  died = new Signal();
}

function boss() {
  const node = new Boss();
  node.addToGroup('saveable');
  return node;
}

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
  class ByReady extends Node {
    _ready() {
      this._next = boss();
      this._queue = [boss(), boss()];
    }
  }
  class ByConstructor extends Node {
    _next = boss();
    _queue = [boss(), boss()];
  }

  describe.each(Object.entries({ 'in _ready': ByReady, 'in its constructor': ByConstructor }))(
    '%s',
    (__, Keeper) => {
      const boot = () => {
        const isLevel = path === 'Lair';
        const level = { name: 'Lair', type: isLevel ? Keeper : Node, ...(isTagged && SAVED) };
        const game = launch(projectWith({ Boss, Keeper }, { level }));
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
          (game) => (game.at(path)._next = boss()),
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

describe('a boss that a level has made for later', () => {
  class Stock {
    _boss = boss();
  }
  /** Each runs in `_ready`, and returns what gives the node later. */
  const KEPT: Record<string, (lair: any) => () => Node> = {
    'in a table': (lair) => ((lair._waves = { last: boss() }), () => lair._waves.last),
    'in a map': (lair) => ((lair._waves = new Map([['last', boss()]])), () => lair._waves.get('last')),
    'in a closure'() {
      const node = boss();
      return () => node;
    },
    'in an object of a class': (lair) => ((lair._stock = new Stock()), () => lair._stock._boss),
    'by taking him out of its scene'(lair) {
      lair.removeChild((lair._boss = lair.getNode('Placed')));
      return () => lair._boss;
    },
  };
  const bootWith = (keep) => () => {
    class Lair extends Node {
      _ready() {
        this._get = keep(this);
      }
    }
    const placed =
      keep === KEPT['by taking him out of its scene'] ? [{ name: 'Placed', type: Boss, ...SAVED }] : [];
    const scenes = {
      level: { type: Lair, ...SAVED, children: placed },
      wave: { children: [{ type: Boss, ...SAVED }] },
    };
    return launch(projectWith({ Boss, Lair }, scenes));
  };
  const summon = (game: Game) => game.at('Lair').addChild(game.at('Lair')._get());
  const fates = Object.entries({ hurt: (node) => node.hp--, killed: (node) => node.free() });

  for (const [where, keep] of Object.entries(KEPT))
    for (const [fate, end] of fates)
      inEachWay(`${where} is new again, if play has since added and ${fate} him`, [9, 1], {
        boot: bootWith(keep),
        since: (game) => end(summon(game)),
        after: (game) => [summon(game).hp, game.at('Lair').getChildCount()],
      });

  for (const where of ['in a table', 'in a map', 'by taking him out of its scene'])
    inEachWay(`${where} is the one in the tree, if play had added him`, [8, true, 1], {
      boot: bootWith(KEPT[where]),
      before(game) {
        game.enter('level');
        summon(game).hp--;
      },
      after(game) {
        const node = game.at('Lair')._get();
        return [node.hp, node === game.at('Lair').getChildren()[0], game.at('Lair').getChildCount()];
      },
    });

  for (const [fate, end] of fates)
    inEachWay(`in an untagged scene is new again, if play has since added and ${fate} him`, [9], {
      boot: bootWith(
        (lair) => ((lair._wave = lair.getTree().project.instantiate('res://wave')), () => lair._wave),
      ),
      since: (game) => end(summon(game).getChildren()[0]),
      after: (game) =>
        summon(game)
          .getChildren()
          .map(({ hp }) => hp),
    });
});

describe('a wave that a level takes out of its scene', () => {
  class Arena extends Node {
    hasRetreated = false;
    _ready() {
      this._wave = this.getChildren<Boss>();
      for (const each of this.hasRetreated ? [] : this._wave) {
        each.hp *= 2;
        this.removeChild(each);
      }
    }
  }
  const placed = (name: string) => ({ name, type: Boss, ...SAVED, children: [{ name: 'Pet', ...SAVED }] });
  const scenes = { level: { type: Arena, ...SAVED, children: ['A', 'B'].map(placed) }, town: {} };
  const boot = () => launch(projectWith({ Arena, Boss }, scenes));
  const release = ({ at }: Game) => at('Arena')._wave.map((each) => at('Arena').addChild(each));
  const look = (game: Game) => [
    game.childNames('Arena'),
    release(game).map((each) => `${each.name} ${each.hp} ${each.getChildCount()}`),
  ];
  const right = [[], ['A 18 1', 'B 18 1']];

  inEachWay('is found there again by getChildren', right, {
    boot,
    since: (game) => release(game)[0].free(),
    after: look,
  });

  inEachWay('is found again at a return', right, {
    boot,
    after: (game) => (['town', 'level'].forEach(game.enter), look(game)),
  });

  inEachWayAndAtReturn('lacks the one that play had added and killed', ['B'], {
    boot,
    before(game) {
      game.enter('level');
      game.at('Arena').addChild(game.at('Arena')._wave[0]).free();
    },
    after: ({ at }) => at('Arena')._wave.flatMap((each) => (each.isFreed() ? [] : each.name)),
  });

  inEachWay('stays away if play had added it and removed it again', [], {
    boot,
    before(game) {
      game.enter('level');
      for (const each of release(game)) game.at('Arena').removeChild(each);
      game.at('Arena').hasRetreated = true;
    },
    after: (game) => game.childNames('Arena'),
  });
});

describe('a boss whose death is counted by the node that has made him', () => {
  const keeperWith = (field: string) =>
    class Keeper extends Node {
      kills = 0;
      boss = null;
      _ready() {
        this[field] = boss();
        this[field].died.connect(() => this.kills++);
      }
    };
  const stories = {
    'in a saved field': ['boss', 'Lair'],
    'in an unsaved field': ['_boss', 'Lair'],
    'beside the level': ['_boss', 'Director'],
  };
  for (const [where, [field, path]] of Object.entries(stories)) {
    const Keeper = keeperWith(field);
    const summon = ({ at }: Game) => at('Lair').addChild(at(path)[field]);
    const kill = (node) => (node.died.emit(), node.free());
    const boot = () => {
      const level = { name: 'Lair', type: path === 'Lair' ? Keeper : Node, ...SAVED };
      const game = launch(projectWith({ Boss, Keeper }, { level, town: {} }), { globals: { target: null } });
      if (path !== 'Lair') spawn(game.root, new Keeper(), path);
      return game;
    };
    inEachWayAndAtReturn(`${where}, before he is added`, 1, {
      boot,
      since: (game) => kill(summon(game)),
      after: (game) => (kill(summon(game)), game.at(path).kills),
    });
    for (const isTarget of [false, true])
      inEachWayAndAtReturn(`${where}, once he is added${isTarget ? ' and a global holds him' : ''}`, 1, {
        boot,
        before(game) {
          game.enter('level');
          game.saves.globals.target = [null, summon(game)][Number(isTarget)];
        },
        since: (game) => kill(game.at('Lair/Boss')),
        after: (game) => (kill(game.at('Lair/Boss')), game.at(path).kills),
      });
  }
});

describe.each([true, false])('a hero who adds and removes his hitbox (tagged: %s)', (isTagged) => {
  class Hero extends Node {
    _box = boss();
    swing() {
      this.addChild(this._box).hp--;
      this.removeChild(this._box);
    }
  }
  const boot = () => {
    const game = launch(projectWith({ Boss, Hero }, { level: {} }));
    const hero = isTagged ? spawn(game.root, new Hero()) : game.root.addChild(new Hero());
    return Object.assign(game, { hero });
  };

  inEachWay('stays the same hero, and the hitbox is as new', [true, 9], {
    boot,
    since: (game) => game.at('Hero').swing(),
    after: (game: any) => [game.at('Hero') === game.hero, game.hero._box.hp],
  });

  inEachWay('has it back in the tree if play has removed it', true, {
    boot,
    before: ({ at }) => at('Hero').addChild(at('Hero')._box),
    since: ({ at }) => at('Hero').removeChild(at('Hero')._box),
    after: ({ at }) => at('Hero')._box === at('Hero/Boss'),
  });
});

describe.each(['Lair', 'Director'])('the waves of %s', (path) => {
  class Shouter extends Boss {
    _ready() {
      this.hp++;
    }
  }
  const bootWith = (waves: () => unknown[]) => () => {
    class Keeper extends Node {
      _waves = waves();
    }
    const level = { name: 'Lair', type: path === 'Lair' ? Keeper : Node, ...SAVED };
    const game = launch(projectWith({ Boss, Keeper, Shouter }, { level }));
    if (path !== 'Lair') spawn(game.root, new Keeper(), path);
    return game;
  };
  const next = ({ at }: Game) => at('Lair').addChild(at(path)._waves.shift());

  for (const [Type, hp] of [
    [Boss, 9],
    [Shouter, 10],
  ] as const)
    inEachWay(`are new again in a queue of ${Type.name}`, [hp, 1], {
      boot: bootWith(() => [new Type(), new Type()].map((each) => (each.addToGroup('saveable'), each))),
      since: (game) => (next(game).hp = 1),
      after: (game) => [next(game).hp, game.at(path)._waves.length],
    });

  inEachWay('keep their slots', [false, true, false, true], {
    boot: bootWith(() => [null, boss(), null, boss()]),
    since: ({ at }) => at('Lair').addChild(at(path)._waves.splice(1, 1, null)[0]),
    after: ({ at }) => at(path)._waves.map(Boolean),
  });
});

inEachWay('a spent bullet of a pool leaves alone the saved state that it refers to', [7, 30], {
  boot() {
    class Stats {
      kills = 0;
    }
    class Bullet extends Node {
      speed = 0;
      _ready() {
        this.speed = 30;
      }
    }
    class Gun extends Node {
      stats = new Stats();
      _ready() {
        this._pool = [new Bullet(), new Bullet()];
        for (const bullet of this._pool) Object.assign(bullet, { stats: this.stats }).addToGroup('saveable');
      }
    }
    return launch(projectWith({ Bullet, Gun, Stats }, { level: { type: Gun, ...SAVED } }));
  },
  before(game) {
    game.enter('level');
    const gun = game.at('Gun');
    gun.removeChild(gun.addChild(gun._pool[0]));
    gun.stats.kills = 7;
  },
  after: (game) => [game.at('Gun').stats.kills, game.at('Gun').addChild(game.at('Gun')._pool[0]).speed],
});

inEachWay('a node that boot code has made for later can be added again', [false, ['Pet']], {
  boot() {
    class Pet extends Node {}
    const pet = Object.assign(new Pet(), { name: 'Pet' });
    pet.addToGroup('saveable');
    return Object.assign(launch(projectWith({ Pet })), { pet });
  },
  before() {},
  since: (game) => game.root.addChild(game.pet),
  after: (game) => [game.root.addChild(game.pet).isFreed(), game.childNames()],
});

inEachWay('a bullet that a load takes out of the tree keeps its parts', ['Fuse', 'Charge'], {
  boot() {
    class Gun extends Node {
      _ready() {
        this._pool = [this.getTree().project.instantiate('res://bullet')];
      }
    }
    const bullet = {
      ...SAVED,
      children: [
        { name: 'Fuse', type: Timer },
        { name: 'Charge', ...SAVED },
      ],
    };
    return launch(projectWith({ Gun }, { bullet, level: { type: Gun, ...SAVED } }));
  },
  since: (game) => game.at('Gun').addChild(game.at('Gun')._pool[0]),
  after: (game) =>
    game
      .at('Gun')
      ._pool[0].getChildren()
      .map(({ name }) => name),
});

test('a node that boot code makes before the manager and adds after it is freed like any other', () => {
  const boot = () => {
    const rat = new Node();
    const game = launch(projectWith());
    return Object.assign(game, { rat: spawn(game.root, rat, 'Rat') });
  };
  const [first, second] = [boot(), boot()];
  first.tree.step(0);
  first.rat.free();
  second.load(first.save());
  expect(second.rat.isFreed()).toBe(true);
});
