import { callable, Node3D, Signal } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, spawn } from '../support/world.ts';
import { catchWarnings, gameWith, Hero, heroWith, payLater, run, timerOf } from './support.ts';

catchWarnings();

/** The patched game after a load of the old one's save, in the same level and from another. */
function patched(old: Game, make: () => Game) {
  return [make(), make()].map((game, i) => {
    if (i === 1) game.enter('yard');
    return Object.assign(game, { report: game.load(old.save()) });
  });
}

const goldsAfter = (games: Game[], seconds: number) =>
  games.map((game) => (run(game, seconds), game.at('Hall/Guest').gold));

test('what a patch adds to start-up code runs, beside what the save has', () => {
  const old = gameWith(heroWith((self) => self.callLater(1, callable(self, 'note', 'old'))));
  run(old, 2);
  const Guest = heroWith((self) => {
    payLater(self, 1, 10);
    self.callLater(1, callable(self, 'note', 'old'));
    self.rang.connect(callable(self, 'pay', 100));
    timerOf(self).start(1);
  });
  const games = patched(old, () => gameWith(Guest));
  for (const game of games) game.at('Hall/Guest').rang.emit('');
  expect(goldsAfter(games, 2)).toEqual([111, 111]);
  expect(games.map((game) => game.at('Hall/Guest').log)).toEqual([['old'], ['old']]);
});

test.each([0.5, 5])(
  'a cutscene whose steps a patch has changed pays once, if it was saved after %d s',
  (seconds) => {
    const old = gameWith(
      heroWith((self) =>
        self
          .createTween()
          .tweenCallback(callable(self, 'pay', 1))
          .setDelay(1),
      ),
    );
    run(old, seconds);
    const Guest = heroWith((self) => {
      const tween = self.createTween();
      tween.tweenProperty(self, 'position.x', 1, 2);
      tween.tweenCallback(callable(self, 'pay', 1));
    });
    expect(
      goldsAfter(
        patched(old, () => gameWith(Guest)),
        9,
      ),
    ).toEqual([1, 1]);
  },
);

describe('methods, signals and fields', () => {
  class Before extends Node3D {
    readonly rang = new Signal();
    gold = 0;
    heat = 0;
    held: any = null;
    _ready() {
      this.callLater(0.5, callable(this, 'pay', 1000));
    }
    pay(amount: number) {
      this.gold += amount;
    }
  }

  function oldGame() {
    const game = gameWith(Before);
    const guest: Before = game.at('Hall/Guest');
    guest.held = callable(guest, 'pay', 1);
    guest.rang.connect(callable(guest, 'pay', 10));
    const tween = guest.createTween();
    tween.tweenProperty(guest, 'heat', 4, 2);
    tween.tweenAwait(guest, 'rang');
    tween.tweenCallback(callable(guest, 'pay', 100));
    tween.tweenCallback(callable(game.at('Hero') as Hero, 'note', 'the end'));
    run(game, 1);
    return game;
  }

  class After extends Node3D {
    readonly chimed = new Signal();
    gold = 0;
    warmth = 0;
    held: any = null;
    _ready() {
      this.callLater(0.5, callable(this, 'reward', 1000));
    }
    reward(amount: number) {
      this.gold += amount;
    }
  }

  function playOut(game: Game, signal: string) {
    const guest = game.at('Hall/Guest');
    guest.held.call();
    run(game, 2);
    guest[signal].emit();
    run(game, 1);
    return [guest.gold, guest.warmth ?? guest.heat, game.at('Hero').log];
  }

  test('follow renamed', () => {
    const renamed = { rang: 'chimed', pay: 'reward', heat: 'warmth' };
    for (const game of patched(oldGame(), () =>
      gameWith(After, (project) => project.register(After, 'Guest', { renamed })),
    ))
      expect([game.report.leftOver, playOut(game, 'chimed')]).toEqual([[], [1111, 4, ['the end']]]);
  });

  test('that are gone are left over, and the rest of a tween goes on', () => {
    class Bare extends After {
      _ready() {}
    }
    for (const game of patched(oldGame(), () => gameWith(Bare))) {
      expect(game.report.leftOver).toEqual(
        expect.arrayContaining([
          '/root/Hall/Guest.held',
          '/root/Hall/Guest.rang',
          '/root/Hall/Guest.(ongoing).tweens[0]',
        ]),
      );
      const [, back] = patched(game, () => gameWith(Before));
      expect(playOut(game, 'chimed')).toEqual([1000, 0, ['the end']]);
      expect(playOut(back, 'rang')).toEqual([1111, 4, ['the end']]);
    }
  });

  test('can be changed by a migration', () => {
    const migrations = [
      (save) =>
        save.records('engine.Callable').forEach(({ props }) => props.method === 'pay' && (props.args = [2])),
    ];
    const [game] = patched(oldGame(), () => gameWith(Before, undefined, { migrations }));
    expect(playOut(game, 'rang')).toEqual([1006, 4, ['the end']]);
  });
});

test("a mod's node keeps its tweens and wires while the mod is away", () => {
  class Modded extends Hero {}
  const withMod = () => gameWith(undefined, (project) => project.register(Modded, 'Modded'));
  const game = withMod();
  const modded = spawn(game.root, new Modded(), 'Modded');
  payLater(modded, 2, 10);
  game.at('Hero').rang.connect(callable(modded, 'pay', 1));
  run(game, 1);
  const [without] = patched(game, () => gameWith(undefined, undefined, { allowMissing: true }));
  without.at('Hero').rang.emit('');
  run(without, 9);
  const [back] = patched(without, withMod);
  back.at('Hero').rang.emit('');
  run(back, 1);
  expect(back.at('Modded').gold).toBe(11);
});
