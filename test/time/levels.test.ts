import { callable, Node, Timer } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { failureOf, type Game, spawn } from '../support/world.ts';
import {
  catchWarnings,
  type Door,
  EACH_WAY,
  edited,
  gameWith,
  Hero,
  heroWith,
  payLater,
  run,
  timerOf,
  WAYS,
} from './support.ts';

catchWarnings();

/** Who refers to what decides which nodes wait outside the tree, and that must not show. */
const HOLDS: Record<string, (game: Game) => unknown> = {
  nothing: () => null,
  'the node': ({ at }) => at('Hall/Guest'),
  'the level': ({ at }) => at('Hall'),
  "the node's tween": ({ at }) => at('Hall/Guest').held,
};

describe.each(EACH_WAY)('with %s while a level is left', (_, goOn) => {
  function away(game: Game, Guest?, meanwhile = (_game: Game) => {}) {
    game.enter('yard');
    run(game, 30);
    meanwhile((game = goOn(game, () => gameWith(Guest))));
    game.enter('hall');
    return game;
  }

  test.each(Object.entries(HOLDS))('its tweens and timers wait, if the hero holds %s', (_, hold) => {
    const Guest = heroWith((self) => {
      payLater(self, 0.5, 1000);
      self.held = self._call = self.callLater(2, () => (self.gold += 100));
      timerOf(self).start(2);
    });
    let game = gameWith(Guest);
    payLater(game.at('Hall/Guest'), 2, 10);
    game.at('Hero').held = hold(game);
    run(game, 1);
    const guest = (game = away(game, Guest)).at('Hall/Guest');
    expect(guest._call).toBe(guest.held);
    run(game, 0.75);
    expect([guest.gold, guest._call.timeLeft]).toEqual([1000, 0.25]);
    run(game, 9);
    expect(guest.gold).toBe(1111);
  });

  test.each(Object.entries(HOLDS))(
    'what its start-up code connected outside is there once, or spent, if the hero holds %s',
    (_, hold) => {
      const Guest = heroWith((self) => {
        const { rang } = self.getNode<Hero>('/root/Hero');
        rang.connect(callable(self, 'note', 'each'));
        rang.connect(callable(self, 'pay', 1), { once: true });
      });
      let game = gameWith(Guest);
      game.at('Hero').held = hold(game);
      game.at('Hero').rang.emit('');
      (game = away(away(game, Guest), Guest)).at('Hero').rang.emit('');
      expect([game.at('Hall/Guest').log, game.at('Hall/Guest').gold]).toEqual([['each', 'each'], 1]);
    },
  );

  test("what a waiting node's first _ready begins elsewhere is not begun twice", () => {
    const Guest = heroWith((self) => payLater(self.getNode('/root/Hero'), 1));
    let game = gameWith(Guest);
    game.at('Hero').held = game.at('Hall/Guest');
    run((game = away(game, Guest)), 9);
    expect(game.at('Hero').gold).toBe(1);
  });

  test('a wire that play laid into it or out of it holds', () => {
    let game = gameWith();
    game.at('Hero').rang.connect(callable(game.at('Hall/Door') as Door, 'toggle'));
    game.at('Hall/Lever').pulled.connect(callable(game.at('Hero') as Hero, 'pay', 1));
    game = away(game, undefined, ({ at }) => at('Hero').rang.emit(''));
    game.at('Hall/Lever').pulled.emit();
    game.at('Hero').rang.emit('');
    expect([game.at('Hall/Door').toggles, game.at('Hero').gold]).toEqual([2, 1]);
  });

  test.each(Object.entries(HOLDS))(
    'afterReturn gets the time away, once, if the hero holds %s',
    (_, hold) => {
      class Crop extends Hero {
        _ready() {
          this.gold = 0;
        }
        afterReturn(secondsAway: number) {
          this.gold += secondsAway;
          this.log.push('afterReturn');
        }
        afterLoad() {
          this._seen = this.gold;
        }
        _seen = -1;
      }
      let game = gameWith(Crop);
      game.at('Hero').held = hold(game);
      expect((game = away(game, Crop)).at('Hall/Guest')).toMatchObject({
        gold: 30,
        _seen: 30,
        log: ['afterReturn'],
      });
      game = goOn(game, () => gameWith(Crop));
      expect(game.at('Hall/Guest')).toMatchObject({ gold: 30, log: ['afterReturn'] });
    },
  );
});

test('a tween goes on with a level whose root is built anew again and again', () => {
  const make = () =>
    gameWith(undefined, (project) =>
      project.defineScene('res://den', { name: 'Den', type: Hero, groups: ['saveable'] }),
    );
  let game = make();
  game.enter('den');
  const tween = game.at('Hero').createTween();
  tween.tweenAwait(game.at('Den'), 'rang');
  tween.tweenProperty(game.at('Den'), 'gold', 8, 2);
  tween.tweenCallback(callable(game.at('Den') as Hero, 'note', 'done'));
  run(game, 1);
  for (const scene of ['yard', 'den', 'yard', 'den']) game.enter(scene);
  game.at('Den').rang.emit('');
  run(game, 1);
  run((game = WAYS['a restart'](game, make)), 2);
  expect([game.at('Den').gold, game.at('Den').log]).toEqual([8, ['done']]);
});

test('a level that is started afresh connects again what had been spent', () => {
  const Guest = heroWith((self) =>
    self.getNode<Hero>('/root/Hero').rang.connect(callable(self, 'pay', 1), { once: true }),
  );
  const game = gameWith(Guest);
  game.at('Hero').rang.emit('');
  game.enter('yard');
  game.saves.levels.forget('res://hall');
  for (const scene of ['hall', 'yard', 'hall']) game.enter(scene);
  game.at('Hero').rang.emit('');
  expect(game.at('Hall/Guest').gold).toBe(1);
});

test('a node that connects to the hero as it starts is freed with its level', () => {
  const game = gameWith(
    heroWith((self) => self.getNode<Hero>('/root/Hero').rang.connect(callable(self, 'pay', 1))),
  );
  const guest = game.at('Hall/Guest');
  game.enter('yard');
  expect([guest.isFreed(), game.at('Hero').rang.getCallables()]).toEqual([true, []]);
});

test('a hero whom the game carries from level to level keeps his tweens and timers', () => {
  for (const [, goOn] of EACH_WAY) {
    class Guest extends Hero {
      _enterTree() {
        payLater(this, 0.5, 100);
      }
      _ready() {
        payLater(this, 2, 10);
        timerOf(this).start(2);
      }
    }
    let game = gameWith(Guest);
    game.at('Hero').held = game.at('Hall/Guest');
    run(game, 1);
    game.enter('yard');
    const guest = (game = goOn(game, () => gameWith(Guest))).at('Hero').held;
    game.at('Yard').addChild(guest);
    run(game, 1.25);
    expect([guest.gold, guest.getChildren().map((child) => child instanceof Timer)]).toEqual([211, [true]]);
  }
});

describe('afterReturn', () => {
  class Crop extends Hero {
    afterReturn(secondsAway: number) {
      this.gold += secondsAway;
      this.getNode<Hero>('/root/Hero').note(`${this.name} ${secondsAway}`);
    }
  }

  test('does not reach a node that a patch has added to the level', () => {
    const build = (...names: string[]) =>
      gameWith(undefined, (project) => {
        project.register(Crop, 'Crop');
        const children = names.map((name) => ({ name, type: Crop, groups: ['saveable'] }));
        project.defineScene('res://plot', { name: 'Plot', children });
      });
    const old = build('Old');
    for (const scene of ['plot', 'yard']) old.enter(scene);
    run(old, 2);
    const game = build('Old', 'New');
    game.load(old.save());
    game.enter('plot');
    expect([game.at('Plot/Old').gold > 0, game.at('Plot/New').gold]).toEqual([true, 0]);
  });

  test('reaches a chunk with its own time, also one that start-up code loads, and what it changes stays', () => {
    let game: Game;
    const Guest = heroWith(
      (self) => game?.saves.levels.has('plot') && game.saves.levels.load('', { key: 'plot', parent: self }),
    );
    game = gameWith(Guest, (project) => (project.register(Guest, 'Guest'), project.register(Crop, 'Crop')));
    game.saves.levels.unload(spawn(game.at('Hall/Guest'), new Crop(), 'Plot'), 'plot');
    spawn(game.at('Hall'), new Crop(), 'Field');
    run(game, 1);
    game.enter('yard');
    run(game, 2);
    game.enter('hall');
    expect([game.at('Hero').log, game.at('Hall/Guest/Plot').gold]).toEqual([['Field 2', 'Plot 3'], 3]);
  });

  test('gets 0 if the save does not say when the level was left, and a throw names its node', () => {
    const game = gameWith(Crop);
    game.enter('yard');
    run(game, 2);
    game.load(edited(game.save(), /"leftAt": ?0/, '"leftAt":null'));
    expect(game.saves.levels.peek('res://hall')!.secondsAway).toBe(null);
    game.enter('hall');
    expect(game.at('Hero').log).toEqual(['Guest 0']);
    game.enter('yard');
    game.at('Hero').free();
    expect(failureOf(() => game.enter('hall')).message).toContain('in afterReturn of /root/Hall/Guest');
  });
});

describe('a look at a remembered level', () => {
  test.each(Object.entries(HOLDS))(
    'shows its records and changes nothing, if the hero holds %s',
    (_, hold) => {
      let built = 0;
      class Guest extends Hero {
        _number = built++;
      }
      let game = gameWith(Guest);
      Object.assign(game.at('Hall/Guest'), { gold: 7, log: game.at('Hero').log }).position.x = 3;
      game.at('Hero').held = hold(game);
      expect(game.saves.levels.peek('res://hall')).toBe(null);
      game.enter('yard');
      game.at('Hero').note('shared');
      run(game, 2);
      game = WAYS['a restart'](game, () => gameWith(Guest));
      const [bytes, builtBefore] = [game.save(), built];
      const level = game.saves.levels.peek('res://hall')!;
      const [guest, ...others] = level.records('Hero');
      expect([level.secondsAway, guest.path, guest.props.position.x, others]).toEqual([
        2,
        'res://hall/Guest',
        3,
        [],
      ]);
      expect(guest.props).toMatchObject({ gold: 7, log: ['shared'] });
      expect(level.records('Node3D').map(({ type }) => type)).toEqual(['Lever', 'Door', 'Guest']);
      guest.props.log.push('changed');
      guest.props.gold = 0;
      expect([game.save(), built]).toEqual([bytes, builtBefore]);
    },
  );

  test('shows what has happened to a waiting node since, also to start-up code in a load', () => {
    let game: Game;
    const seen: number[] = [];
    class Map extends Node {
      _ready() {
        seen.push(game.saves.levels.peek('res://hall')!.records('Door')[0].props.toggles);
      }
    }
    const make = () => gameWith(undefined, (project) => project.register(Map, 'Map'));
    const door = ((game = make()).at('Hero').held = game.at('Hall/Door'));
    game.enter('yard');
    door.toggle();
    spawn(game.root, new Map());
    const bytes = game.save();
    (game = make()).load(bytes);
    game.enter('hall');
    expect([seen, game.at('Hall/Door').toggles]).toEqual([[1, 1], 1]);
  });
});
