import { memoryStorage, SaveKitResource, SaveManager } from 'savekit';
import { Node, Node3D, Signal, Timer } from 'savekit/engine';
import { assertResumes, DifferenceError } from 'savekit/testing';
import { AnimationClip, AnimationMixer, Mesh, Shape, Skeleton, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { adventure, at } from './adventure.ts';
import { gameOf, heroOf } from './support.ts';

const STEPS = 10;
const failureOf = (makeGame, options) =>
  assertResumes(makeGame, { steps: STEPS, ...options }).then(
    () => undefined,
    (error) => error,
  );
const onStep = (when, action) => (saves, step) => step === when && action(heroOf(saves), saves);

class Cooling extends Node {
  heat = 0;
  _cooldown = 0;
  _process() {
    this._cooldown++;
  }
}

class Spark extends Node {}

describe('a planted mistake is named', () => {
  const SWORD = { damage: 3 };
  const scratch = new Vector3();
  let serial = 0;
  const mistakes = {
    'a field that starts with _': { game: gameOf(Cooling), field: '_cooldown', advice: /also/ },
    'a field in never': {
      game: gameOf(
        class extends Node {
          mana = 0;
          _process() {
            this.mana++;
          }
        },
        { register: { never: ['mana'] } },
      ),
      field: 'mana',
    },
    'a field that only leaves out': {
      game: gameOf(
        class extends Node {
          a = 0;
          b = 0;
          _process() {
            this.b++;
          }
        },
        { register: { only: ['a'] } },
      ),
      field: 'b',
    },
    'a #private field with a getter': {
      game: gameOf(
        class extends Node {
          #mana = 0;
          get mana() {
            return this.#mana;
          }
          _process() {
            this.#mana++;
          }
        },
      ),
      field: 'mana',
    },
    'a #private field whose getter fills a scratch vector': {
      game: gameOf(
        class extends Node {
          #speed = 0;
          get velocity() {
            return scratch.set(this.#speed, 0, 0);
          }
          _process() {
            this.#speed++;
          }
        },
      ),
      field: 'velocity',
    },
    'a #private field that shows later': {
      game: gameOf(
        class extends Node {
          #age = 0;
          isOld = false;
          _process() {
            this.isOld = ++this.#age > 14;
          }
        },
      ),
      field: 'isOld',
      step: 14,
      advice: /#private/,
    },
    'a field that the next step uses up': {
      game: gameOf(
        class extends Node {
          hp = 9;
          _hurt = 0;
          _process() {
            this.hp -= this._hurt;
            this._hurt = 1;
          }
        },
      ),
      field: 'hp',
      advice: /may be the cause:\n.*_hurt: 1, but loaded 0/,
    },
    'state inside an unregistered helper': {
      game: gameOf(
        class extends Node {
          _brain = new (class Brain {
            seen = new Map();
          })();
        },
      ),
      play: onStep(2, (hero) => hero._brain.seen.set('wolf', 1)),
      field: '_brain.seen.get("wolf")',
      advice: /_brain is not saved/,
    },
    'a callback that play sets': {
      game: gameOf(
        class extends Node {
          onHit = () => {};
        },
      ),
      play: onStep(2, (hero) => (hero.onHit = () => hero.free())),
      field: 'onHit',
      advice: /A function is saved only as a public method/,
    },
    'a spawned node outside the group': {
      game: gameOf(class extends Node {}),
      play: onStep(2, (hero) => hero.addChild(new Spark())),
      node: '/root/Hero/Spark',
      field: '',
      advice: /Add it to the group "saveable"/,
    },
    'a timer of an unregistered class': {
      game: gameOf(
        class extends Node {
          _ready() {
            this.addChild(Object.assign(new (class extends Timer {})(), { name: 'Timer' })).start(5);
          }
        },
      ),
      node: '/root/Hero/Timer',
      field: 'countdown',
    },
    'a connection that is made during play': {
      game: gameOf(
        class extends Node {
          rang = new Signal();
          rings = 0;
          _process() {
            this.rang.emit();
          }
        },
      ),
      play: onStep(2, (hero) => hero.rang.connect(() => hero.rings++)),
      field: 'rang',
      advice:
        /original: Signal with 1 connection: a function\n {2}loaded: {3}Signal with 0.*Connect in _ready/s,
    },
    'an afterLoad that overwrites': {
      game: gameOf(
        class extends Node {
          hp = 9;
          afterLoad() {
            this.hp = 9;
          }
        },
      ),
      play: onStep(2, (hero) => (hero.hp = 4)),
      field: 'hp',
    },
    'a loadFromDict that skips a key': {
      game: gameOf(
        class extends Node {
          #ammo = 0;
          _process() {
            this.#ammo++;
          }
          saveToDict() {
            return { ammo: this.#ammo };
          }
          loadFromDict() {}
        },
      ),
      field: 'saveToDict().ammo',
      step: 19,
    },
    'a saveToDict that forgets the transform': {
      game: gameOf(
        class extends Node3D {
          _process() {
            this.position.x++;
          }
          saveToDict() {
            return {};
          }
        },
      ),
      field: 'position',
      advice: /saveToDict/,
    },
    'an alias that a load splits': {
      game: gameOf(
        class extends Node {
          bag = new Uint8Array(1);
          _view = this.bag;
        },
      ),
      field: '_view',
      advice: /one object where the other has two/,
    },
    'a constant that is compared by identity': {
      game: gameOf(
        class extends Node {
          weapon = null;
          hits = 0;
          _process() {
            if (this.weapon === SWORD) this.hits++;
          }
        },
      ),
      play: onStep(2, (hero) => (hero.weapon = SWORD)),
      field: 'hits',
    },
    'an unsaved field of a resource': {
      game: (() => {
        class Purse extends SaveKitResource {
          _debt = 0;
        }
        return gameOf(
          class extends Node {
            purse = new Purse();
          },
          { setUp: (_, project) => project.register(Purse, 'Purse') },
        );
      })(),
      play: onStep(2, (hero) => (hero.purse._debt = -0)),
      field: 'purse._debt',
      advice: /ignore: \['Purse._debt'\]/,
    },
    'a counter in a module': {
      game: gameOf(
        class extends Node {
          ticket = 0;
          _process() {
            this.ticket = serial++;
          }
        },
      ),
      field: 'ticket',
      advice: /never load/,
    },
    'Math.random': {
      game: gameOf(
        class extends Node {
          luck = 0;
          _process() {
            this.luck = Math.random();
          }
        },
      ),
      field: 'luck',
      advice: /never load/,
    },
    'a pause that is not saved': {
      game: gameOf(class extends Node {}),
      play: onStep(2, (_, saves) => (saves.tree.paused = true)),
      node: 'tree',
      field: 'paused',
      advice: /A save does not hold tree.paused/,
    },
  };

  test.each(Object.entries(mistakes))('%s', async (_, mistake) => {
    const { game, play, node = '/root/Hero', field, step = STEPS, advice = /./ } = mistake;
    const error = await failureOf(game, { play });
    expect(error).toBeInstanceOf(DifferenceError);
    expect(error).toMatchObject({ node, field, step });
    expect(error.message).toContain(field ? `${node}.${field} differs` : `${node} differs`);
    expect(error.message).toContain(`step ${step}`);
    expect(error.message).toMatch(advice);
  });

  test('a crash of the loaded copy, with what differed', async () => {
    class Hero extends Node {
      isAiming = false;
      _target = null;
      _process() {
        if (this.isAiming) this._target.x++;
      }
    }
    const play = onStep(2, (hero) => Object.assign(hero, { isAiming: true, _target: { x: 0 } }));
    expect((await failureOf(gameOf(Hero), { play })).message).toMatch(
      /loaded copy threw, in step 10.*Hero\._target/s,
    );
  });

  test('one that only some moments show', async () => {
    const game = gameOf(
      class extends Node {
        _stun = 0;
        _process() {
          this._stun &&= this._stun - 1;
        }
      },
    );
    const play = onStep(3, (hero) => (hero._stun = 4));
    expect(await failureOf(game, { play, saveAt: [0, 20] })).toBeUndefined();
    expect(await failureOf(game, { play, saveAt: [0, 4, 20] })).toMatchObject({ field: '_stun', step: 4 });
  });

  test('at the end of a long chain', async () => {
    const game = gameOf(
      class extends Node {
        _end = { count: 0 };
        _chain = Array.from({ length: 30_000 }).reduce((link) => ({ link }), this._end);
        constructor() {
          super();
          const end = this._end;
          this._end = () => end;
        }
        _process() {
          this._end().count++;
        }
      },
    );
    expect((await failureOf(game, { steps: 1 })).field).toMatch(/^_chain\.link.*….count$/);
  });
});

describe('a correct game passes', () => {
  const STATS = { speed: 2 };
  class Bullet extends Node3D {
    stats = STATS;
    shooter = null;
    life = 7;
    _process() {
      if (--this.life === 0) this.queueFree();
    }
  }
  const games = {
    'a cache that afterLoad rebuilds': gameOf(
      class extends Node {
        n = 0;
        _double = 0;
        _process() {
          this._double += 2;
          this.n++;
        }
        afterLoad() {
          this._double = this.n * 2;
        }
      },
    ),
    'a cache that each step rebuilds': gameOf(
      class extends Node {
        n = 0;
        _label = '';
        _process() {
          this._label = `${++this.n}`;
        }
      },
    ),
    'a random default': gameOf(
      class extends Node {
        luck = Math.random();
      },
    ),
    'NaN, -0 and a cycle': gameOf(
      class extends Node {
        all = { nan: NaN, zero: -0, map: new Map([[NaN, 1n]]), self: null };
        _process() {
          this.all.self = this.all;
        }
      },
    ),
    'rounding by precision': gameOf(
      class extends Node3D {
        fuel = 1;
        _process() {
          this.position.x += 0.0137;
          this.fuel *= 1.0137;
          this.rotation.y += this.fuel;
        }
      },
      { register: { precision: { position: 0.1, fuel: 0.1, rotation: 0.1 } } },
    ),
    'meshes, signals, closures and the tree in fields': gameOf(
      class extends Node {
        died = new Signal();
        _mesh = new Mesh();
        _onHit = () => this;
        _tree = null;
        _mark = Symbol('mark');
        _ready() {
          this._tree = this.getTree();
        }
      },
    ),
    'clips, actions, skeletons and shapes, each with a uuid of its own': gameOf(
      class extends Node {
        _action = new AnimationMixer(new Mesh()).clipAction(new AnimationClip('idle', 1, []));
        _parts = [new Skeleton(), new Shape()];
      },
    ),
    'getters that throw or make objects': gameOf(
      class extends Node3D {
        get broken() {
          throw new Error('Not now.');
        }
        get twin() {
          return new this.constructor();
        }
        get ahead() {
          return new Vector3(1, 0, 0).add(this.position);
        }
      },
    ),
    'a reference to its own position': gameOf(
      class extends Node3D {
        target = this.position;
        _process() {
          this.target.x++;
        }
      },
    ),
    'a pool of nodes outside the tree': gameOf(
      class extends Node {
        _pool = [new Spark(), new Spark()];
      },
    ),
    'nodes that come and go, with a constant and dead references': gameOf(
      class extends Node {
        last = null;
        first = null;
        _process() {
          const bullet = Object.assign(this.addChild(new Bullet()), { shooter: this });
          bullet.addToGroup('saveable');
          this.first = this.getTree().time < 0.02 ? bullet : this.first;
          this.last = bullet;
        }
      },
      { setUp: (_, project) => project.register(Bullet, 'Bullet') },
    ),
  };

  test.each(Object.entries(games))('%s', async (_, game) => {
    expect(await failureOf(game, { saveAt: [0, 3, 12] })).toBeUndefined();
  });

  test('levels, a companion who waits, timers and rolls', async () => {
    const play = async (saves, step) => {
      if (step === 1) at(saves, 'Party').friend = at(saves, 'Village/Mira');
      if (step % 8 === 4) saves.tree.changeScene(step % 16 === 4 ? 'res://forest' : 'res://village');
    };
    expect(
      await failureOf(async () => adventure(), { play, steps: 30, saveAt: [0, 4, 5, 13] }),
    ).toBeUndefined();
  });

  test('a body under a physics library', async () => {
    const { default: rapier } = await import('@dimforge/rapier3d-compat');
    await rapier.init();
    class Hero extends Node3D {
      _world = new rapier.World({ x: 0, y: -9, z: 0 });
      _body = this._world.createRigidBody(rapier.RigidBodyDesc.dynamic().setAdditionalMass(1));
      _process() {
        this._world.step();
        this.position.copy(this._body.translation());
      }
      saveToDict(serializer) {
        return { ...serializer.defaultSaveToDict(), velocity: { ...this._body.linvel() } };
      }
      loadFromDict(_, { velocity }) {
        this._body.setTranslation(this.position, true);
        this._body.setLinvel(velocity, true);
      }
    }
    expect(await failureOf(gameOf(Hero))).toBeUndefined();
  });

  test('a physics world that is restored from its snapshot', async () => {
    const { ExactPhysics } = await import('../three/rapier-recipe.ts');
    expect(await failureOf(gameOf(ExactPhysics))).toBeUndefined();
  });
});

describe('ignore', () => {
  test.each(['_cooldown', 'Hero._cooldown', 'Node._cooldown', 'Hero', '/root/Hero', '/root/Hero._cooldown'])(
    '%s hides the field',
    async (rule) => {
      expect(await failureOf(gameOf(Cooling), { ignore: [rule] })).toBeUndefined();
    },
  );

  test.each(['heat', 'Wolf._cooldown', '/root/Her', '_cool'])('%s does not', async (rule) => {
    expect(await failureOf(gameOf(Cooling), { ignore: [rule] })).toMatchObject({ field: '_cooldown' });
  });

  test('a class hides its nodes, and references to them', async () => {
    const game = gameOf(
      class extends Node {
        _last = null;
        _process() {
          this._last ??= this.addChild(new Spark());
          this.addChild(new Spark());
        }
      },
    );
    expect(await failureOf(game, { ignore: ['Spark'] })).toBeUndefined();
  });

  test('a class hides its nodes in lists, sets and maps, but not what is beside them', async () => {
    class Hero extends Node {
      _list = [];
      _set = new Set();
      _ages = new Map();
      _process() {
        const spark = this.addChild(new Spark());
        this._list.unshift(spark);
        this._set.add(spark);
        this._ages.set(spark, 0);
      }
      _ready() {
        this._list.push('last');
      }
    }
    const ignore = ['Spark'];
    expect(await failureOf(gameOf(Hero), { ignore })).toBeUndefined();
    const play = onStep(2, (hero) => hero._list.push('more'));
    expect(await failureOf(gameOf(Hero), { ignore, play })).toMatchObject({
      differences: [{ a: '"more"', b: 'nothing' }],
    });
  });

  test.each(['Spark', '/root/Hero/Spark'])('%s hides a saved reference into its branch', async (rule) => {
    const game = gameOf(
      class extends Node {
        last = null;
      },
    );
    const play = onStep(2, (hero) => (hero.last = hero.addChild(new Spark()).addChild(new Node())));
    expect(await failureOf(game, { play, ignore: [rule] })).toBeUndefined();
  });
});

test('play gets each step once for each copy, counting on across the load', async () => {
  const steps = new Map();
  const play = (saves, step) => steps.set(saves, [...(steps.get(saves) ?? []), step]);
  await assertResumes(adventure, { saveAt: 2, steps: 3, play });
  const [whole, resumed] = ['01234', '234'];
  const sameSession = [whole + resumed + resumed, resumed, resumed];
  expect([...steps.values()].map((each) => each.join(''))).toEqual([
    whole,
    resumed,
    ...sameSession,
    ...sameSession,
    whole,
    whole,
  ]);
});

test('compareEvery compares at its steps and at the last', async () => {
  expect(await failureOf(gameOf(Cooling), { compareEvery: 4 })).toMatchObject({ step: 13 });
  expect(await failureOf(gameOf(Cooling), { compareEvery: 99 })).toMatchObject({ step: 19 });
});

test('a test that could not fail is refused', async () => {
  const same = adventure();
  await expect(assertResumes(() => same)).rejects.toThrow(/new SceneTree at each call/);
  await expect(assertResumes(() => same.tree)).rejects.toThrow(/must return its SaveManager/);
  await expect(assertResumes(same)).rejects.toThrow(/Pass a function/);
  await expect(assertResumes(adventure, { steps: 0 })).rejects.toThrow(/steps must be/);
  for (const ways of [[], ['quick'], 'restart'])
    await expect(assertResumes(adventure, { ways })).rejects.toThrow(/ways must be/);
  await expect(assertResumes(adventure, { saveAt: [] })).rejects.toThrow(/saveAt/);
  await expect(assertResumes(adventure, { input() {} })).rejects.toThrow(/"input" is not an option/);
  await expect(assertResumes(adventure, { ignore: 'hp' })).rejects.toThrow(/ignore must be an array/);
});

test('unsaved state behind a DataView is found', async () => {
  class Hero extends Node3D {
    _memory = new DataView(new ArrayBuffer(4), 2);
    _process() {
      this._memory.setUint8(1, this._memory.getUint8(1) + 1);
    }
  }
  await expect(assertResumes(gameOf(Hero))).rejects.toMatchObject({ field: '_memory[1]' });
});

test.each(['before', 'after'])(
  "a node that is added %s its own manager is not sent to the world's group",
  async (when) => {
    const makeGame = () => {
      const saves = gameOf(class extends Node {})();
      const manage = () =>
        new SaveManager(saves.tree, { storage: memoryStorage(), group: 'profile', world: false });
      if (when === 'after') manage();
      saves.tree.project.register(Cooling, 'Cooling');
      saves.tree.root.addChild(new Cooling()).addToGroup('profile');
      if (when === 'before') manage();
      return saves;
    };
    const { message } = await failureOf(makeGame);
    expect(message).toMatch(/The manager of "profile" saves this node.*ignore: \['Cooling'\]/);
    expect(message).not.toContain('saveable');
  },
);

test('the last hint names the order of handlers', async () => {
  class Hero extends Node {
    hp = 1;
    hit = new Signal();
    double = () => (this.hp *= 2);
    _ready() {
      this.hit.connect(this.double);
      this.hit.connect(() => this.hp++);
    }
  }
  function play(saves, step) {
    const { hit, double } = heroOf(saves);
    if (step > 0) return hit.emit();
    hit.disconnect(double);
    hit.connect(double);
  }
  expect((await failureOf(gameOf(Hero), { play })).message).toContain("the order of a signal's handlers");
});
