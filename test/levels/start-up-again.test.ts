import { checkpoint } from 'savekit';
import { Node, Node3D, Signal } from 'savekit/engine';
import { describe, expect, test, vi } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

function restarted(game: Game, start: () => Game) {
  const next = start();
  next.load(game.save());
  return next;
}

function awayAndBack(game: Game, level: string) {
  game.enter('road');
  game.enter(level);
  return game;
}

describe.each([true, false])('start-up code that rolls what it spawns (saved: %s)', (isSaved) => {
  class Wolf extends Node {
    died = new Signal();
    size = 0;
    override _ready() {
      this.size ||= this.getTree().random.next();
    }
  }
  class Den extends Node {
    _kills = 0;
    override _ready() {
      const { random } = this.getTree();
      do spawn(this, new Wolf()).died.connect(() => this._kills++);
      while (random.next() < 0.7);
    }
  }
  const project = projectWith({ Wolf, Den }, { den: { type: Den, ...(isSaved && SAVED) }, road: {} });
  const start = () => launch(project);

  test.each([
    ['a restart', (game: Game) => restarted(game, start)],
    ['a return', (game: Game) => awayAndBack(game, 'den')],
    [
      'two of each',
      (game: Game) => awayAndBack(restarted(restarted(awayAndBack(game, 'den'), start), start), 'den'),
    ],
  ])('wires all of it again after %s', (_, resume) => {
    for (let seed = 0; seed < 8; seed++) {
      const first = start();
      first.saves.newGame('res://den', { seed });
      const [count, { state }] = [first.at('Den').getChildCount(), first.tree.random];
      const game = resume(first);
      for (const wolf of game.at('Den').getChildren()) wolf.died.emit();
      expect([game.at('Den')._kills, game.tree.random.state]).toEqual([count, state]);
    }
  });
});

describe('a _ready that the game has requested counts', () => {
  class Hero extends Node3D {
    arrivals = 0;
    override _ready() {
      this.position.x = this.getParent<any>().door;
      this.arrivals++;
    }
    override _exitTree() {
      this.requestReady();
    }
  }
  function start() {
    const hero = new Hero();
    hero.addToGroup('saveable');
    class Stage extends Node {
      door = 0;
      override _ready() {
        this.addChild(hero);
      }
      override _exitTree() {
        this.removeChild(hero);
      }
    }
    const stage = (door: number) => ({ type: Stage, props: { door } });
    return launch(projectWith({ Hero, Stage }, { a: stage(1), b: stage(2), road: {} }));
  }

  test.each([
    ['a', false],
    ['b', false],
    ['a', true],
    ['b', true],
  ])('as the hero comes to %s (restart: %s)', (level, restarts) => {
    let game = start();
    game.enter('a');
    game.at('Stage/Hero').position.x = 9;
    game.enter('road');
    if (restarts) game = restarted(game, start);
    game.enter(level);
    const { position, arrivals } = game.at('Stage/Hero');
    expect([position.x, arrivals]).toEqual([level === 'a' ? 1 : 2, 2]);
  });
});

describe('a checkpoint in _process', () => {
  class Racer extends Node3D {
    override _process() {
      this.position.x++;
    }
  }
  class Judge extends Node {
    _job: (() => unknown) | null = null;
    override _process() {
      this._job?.();
      this._job = null;
    }
  }
  function start() {
    const game = launch(projectWith({ Racer }));
    const nodes = [
      spawn(game.root, new Racer()),
      game.root.addChild(new Judge()),
      spawn(game.root, new Racer()),
    ];
    return {
      ...game,
      judge: nodes[1] as Judge,
      places: () => [nodes[0], nodes[2]].map((each: any) => each.position.x),
    };
  }

  test('is taken when all nodes have had their turn', () => {
    const { saves, tree, judge, places } = start();
    let taken;
    judge._job = () => (taken = checkpoint(saves));
    for (let i = 0; i < 2; i++) tree.step(1);
    taken.restore();
    expect(places()).toEqual([1, 1]);
  });

  test('that is restored there ends the pass', () => {
    const { saves, tree, judge, places } = start();
    const taken = checkpoint(saves);
    judge._job = () => taken.restore();
    tree.step(1);
    expect(places()).toEqual([0, 0]);
    tree.step(1);
    expect(places()).toEqual([1, 1]);
  });
});

test.each([false, true])(
  'a _ready that spawns after an await warns at a return, unless it is guarded (%s)',
  async (isGuarded) => {
    class Den extends Node {
      hasSpawned = false;
      // oxlint-disable-next-line typescript/no-misused-promises -- Games write it so.
      override async _ready() {
        await Promise.resolve();
        if (!this.hasSpawned) spawn(this, new Node());
        this.hasSpawned = isGuarded;
      }
    }
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    const game = launch(projectWith({ Den }, { den: { type: Den, ...SAVED }, road: {} }));
    for (const level of ['den', 'road', 'den']) {
      game.enter(level);
      await new Promise(setImmediate);
    }
    expect(warn.mock.calls.flat()).toEqual(
      isGuarded ? [] : [expect.stringMatching(/\/root\/Den.*before the first await/)],
    );
    warn.mockRestore();
  },
);
