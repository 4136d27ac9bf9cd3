import { Node, Node3D, Signal } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';
import { inEachWay } from './ways.ts';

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

describe('what boot code had given to a hero that play has freed', () => {
  const story = { before() {}, since: (game: Game) => game.at('Hero').free() };
  /** `give` runs before the hero is added, and `later` after. */
  function booting(Hero, give = (_hero: any) => {}, later = (_hero: any, _game: Game) => {}, classes = {}) {
    return () => {
      const game = launch(projectWith({ Hero, ...classes }));
      const hero = new Hero();
      give(hero);
      later(spawn(game.root, hero, 'Hero'), game);
      return game;
    };
  }
  const keyboard = { layout: 'wasd' };

  for (const [name, usual] of Object.entries({ null: null, 'an object': {}, 'a function': () => {} }))
    inEachWay(`is there for _ready, in a field whose default is ${name}`, [true, true], {
      ...story,
      boot: booting(
        class extends Node {
          _input = usual && typeof usual === 'object' ? { layout: 'none' } : usual;
          _ready() {
            this._input ??= { layout: 'none' };
            this._first = this._input;
          }
        },
        (hero) => (hero._input = keyboard),
      ),
      after: (game) => [game.at('Hero')._input === keyboard, game.at('Hero')._first === keyboard],
    });

  inEachWay('is there for _ready, if it is a number', [2, 20], {
    ...story,
    boot: booting(
      class extends Node {
        _player = 1;
        _ready() {
          this._port = this._player * 10;
        }
      },
      (hero) => (hero._player = 2),
    ),
    after: (game) => [game.at('Hero')._player, game.at('Hero')._port],
  });

  inEachWay('replaces what _ready sets, if it came after that', 'wasd', {
    ...story,
    boot: booting(
      class extends Node {
        _ready() {
          this._input = { layout: 'none' };
        }
      },
      undefined,
      (hero) => (hero._input = keyboard),
    ),
    after: (game) => game.at('Hero')._input.layout,
  });

  inEachWay('may be a callback in a public field', 'game over', {
    ...story,
    boot: booting(
      class extends Node {
        onDeath = () => 'nothing';
      },
      (hero) => (hero.onDeath = () => 'game over'),
    ),
    after: (game) => game.at('Hero').onDeath(),
  });

  inEachWay('does not include what he has made himself', [false, true], {
    ...story,
    boot: booting(
      class extends Node {
        _mesh = null;
        _own = { hero: this };
        _ready() {
          this.mesh();
        }
        _exitTree() {
          this._mesh.isDisposed = true;
        }
        mesh() {
          return (this._mesh ??= { isDisposed: false });
        }
      },
    ),
    after: (game) => [game.at('Hero').mesh().isDisposed, game.at('Hero')._own.hero === game.at('Hero')],
  });

  inEachWay('does not take the place of the objects in his own list', true, {
    ...story,
    boot: booting(
      class extends Node {
        _meshes = [];
        _ready() {
          this._meshes.push((this._body = {}));
        }
      },
      undefined,
      (hero) => hero._meshes.push({ isHat: true }),
    ),
    after: (game) => game.at('Hero')._meshes.includes(game.at('Hero')._body),
  });

  inEachWay('may have a getter that cannot be read yet', 'a level', {
    ...story,
    boot() {
      let level;
      const services = {
        get level() {
          return level.name;
        },
      };
      const game = booting(class extends Node {}, (hero) => (hero._services = services))();
      level = { name: 'a level' };
      return game;
    },
    after: (game) => game.at('Hero')._services.level,
  });

  class Pet extends Node {}
  inEachWay('may be a saved node that has died too', [true, true], {
    boot: booting(
      class extends Node {
        _ready() {
          this._first = this._pet;
        }
      },
      (hero) => (hero._pet = new Pet()),
      (hero, game) => spawn(game.root, hero._pet, 'Pet'),
      { Pet },
    ),
    before() {},
    since: (game) => ['Hero', 'Pet'].forEach((path) => game.at(path).free()),
    after: (game) => [game.at('Hero')._pet === game.at('Pet'), game.at('Hero')._first === game.at('Pet')],
  });

  class Motor {
    speed = 1;
    _input = null;
  }
  inEachWay('may be in his component, or in a list of his', ['wasd', ['wasd']], {
    ...story,
    boot: booting(
      class extends Node {
        motor = new Motor();
        _inputs = [];
      },
      (hero) => hero._inputs.push((hero.motor._input = keyboard)),
      undefined,
      { Motor },
    ),
    after: (game) => [
      game.at('Hero').motor._input.layout,
      game.at('Hero')._inputs.map(({ layout }) => layout),
    ],
  });

  class Arm extends Node {
    _input = null;
  }
  class Armed extends Node {
    _ready() {
      this.addChild(new Arm());
    }
  }
  class Built extends Node {
    _arm = this.addChild(new Arm());
  }
  const byScene = (give) => () => {
    const hero = { name: 'Hero', ...SAVED, children: [{ type: Arm }] };
    const game = launch(projectWith({ Arm }, { hero }));
    give(game.root.addChild(game.project.instantiate('res://hero')));
    return game;
  };
  const equip = (hero) => {
    hero.getNode('Arm')._input = keyboard;
    hero.getNode('Arm').addChild(new Node()).name = 'Camera';
  };
  for (const [how, boot] of Object.entries({
    'his scene places': byScene(equip),
    'his constructor makes': booting(Built, equip, undefined, { Arm }),
    'his _ready spawns': booting(Armed, undefined, equip, { Arm }),
  }))
    inEachWay(`may be with an untagged part that ${how}`, ['wasd', ['Arm'], ['Camera']], {
      ...story,
      boot,
      after: (game) => [
        game.at('Hero/Arm')._input?.layout,
        game.childNames('Hero'),
        game.childNames('Hero/Arm'),
      ],
    });

  inEachWay('does not include what an untagged part has put into its public fields', [['sword'], true], {
    ...story,
    boot() {
      let handles = 0;
      class Belt extends Node {
        slots = [];
        _ready() {
          this.slots.push('sword');
          this.handle = ++handles;
          this.isLatest = () => this.handle === handles;
        }
      }
      return booting(
        class extends Node {
          _belt = this.addChild(new Belt());
        },
      )();
    },
    after: (game) => [game.at('Hero/Belt').slots, game.at('Hero/Belt').isLatest()],
  });

  class Gun extends Node {
    fired = new Signal();
  }
  class Shooter extends Node {}
  inEachWay('may be a connection that he owns on his saved gun', 1, {
    ...story,
    boot: booting(
      Shooter,
      undefined,
      (hero, game) => {
        game.shots = 0;
        spawn(hero, new Gun(), 'Gun').fired.connect(() => game.shots++, { owner: hero });
      },
      { Gun },
    ),
    after(game) {
      game.at('Hero/Gun').fired.emit();
      return game.shots;
    },
  });
});

inEachWay('set-up after newGame reaches a hero who is made again', [true, ['Camera'], 1], {
  boot() {
    class Hero extends Node {
      _input = null;
      hurt = new Signal();
    }
    const game = Object.assign(launch(projectWith({ Hero }, { level: {} })), { input: {}, hurts: 0 });
    const hero = spawn(game.root, new Hero());
    game.saves.newGame('res://level');
    hero._input = game.input;
    hero.addChild(new Node()).name = 'Camera';
    hero.hurt.connect(() => game.hurts++, { once: true });
    return game;
  },
  before() {},
  since: ({ at }) => (at('Hero').hurt.emit(), at('Hero').free()),
  after(game: any) {
    game.hurts = 0;
    game.at('Hero').hurt.emit();
    return [game.at('Hero')._input === game.input, game.childNames('Hero'), game.hurts];
  },
});

inEachWay('a level that wires the hero loads although he is dead', ['Arena'], {
  boot() {
    class Arena extends Node {
      _ready() {
        this.getNode('/root/Hero').treeExited.connect(() => {}, { owner: this });
      }
    }
    const game = launch(projectWith({ Arena }, { level: { type: Arena }, town: {} }));
    spawn(game.root, new Node(), 'Hero');
    return game;
  },
  before: (game) => (game.enter('level'), game.at('Hero').free()),
  since: (game) => game.enter('town'),
  after: (game) => game.childNames(),
});

describe.each(['Arena/Hero', 'Arena/Boss'])(
  'set-up that looks up the nodes of the first level, when %s dies',
  (victim) => {
    class Fighter extends Node {
      _input = null;
      _isReady = false;
      hurt = new Signal();
      _ready() {
        if (!this._isReady) this.addChild(new Node()).name = 'Mesh';
        this._isReady = true;
      }
    }
    class Arena extends Node {
      _ui = null;
      _ready() {
        this.getNode<Fighter>('Boss').hurt.connect(() => {});
      }
    }
    const children = ['Hero', 'Boss'].map((name) => ({
      name,
      type: Fighter,
      ...SAVED,
      children: [{ name: 'Arm' }],
    }));

    inEachWay('reaches those that are made again', [true, true, ['Arm', 'Mesh'], ['Camera'], 1], {
      boot() {
        const project = projectWith({ Arena, Fighter }, { level: { type: Arena, children } });
        const game = Object.assign(launch(project), { input: {}, hurts: 0 });
        game.saves.newGame('res://level');
        game.at('Arena')._ui = game.at('Arena/Hero')._input = game.input;
        game.at('Arena/Hero/Arm').addChild(new Node()).name = 'Camera';
        game.at('Arena/Hero').hurt.connect(() => game.hurts++);
        return game;
      },
      before() {},
      since: ({ at }) => at(victim).free(),
      after(game: any) {
        const { at, childNames, input } = game;
        at('Arena/Hero').hurt.emit();
        return [
          at('Arena')._ui === input,
          at('Arena/Hero')._input === input,
          childNames('Arena/Hero'),
          childNames('Arena/Hero/Arm'),
          game.hurts,
        ];
      },
    });
  },
);

test('set-up counts up to a save that comes before the first step', () => {
  class Hero extends Node {
    _input = null;
  }
  const game = launch(projectWith({ Hero }, { level: {} }));
  const [hero, input] = [spawn(game.root, new Hero()), {}];
  game.saves.newGame('res://level');
  hero._input = input;
  const bytes = game.save();
  game.tree.step(0);
  hero.free();
  game.load(bytes);
  expect(game.at('Hero')._input).toBe(input);
});

inEachWay('what the first level does to the hero is no gift', 10, {
  boot() {
    class Hero extends Node {
      _speed = 10;
    }
    class Swamp extends Node {
      _ready() {
        this.getNode<Hero>('../Hero')._speed = 2;
      }
    }
    const game = launch(projectWith({ Hero, Swamp }, { level: { type: Swamp }, town: {} }));
    spawn(game.root, new Hero());
    game.saves.newGame('res://level');
    game.tree.sceneChanging.connect(() => (game.at('Hero')._speed = 10));
    game.enter('town');
    return game;
  },
  before() {},
  since: ({ at }) => at('Hero').free(),
  after: ({ at }) => at('Hero')._speed,
});
