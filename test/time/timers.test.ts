import { callable, Timer } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { catchWarnings, EACH_WAY, gameWith, Hero, heroWith, run, timerOf, WAYS } from './support.ts';

const warnings = catchWarnings();

class Furnace extends Hero {
  timer = new Timer();
  _ready() {
    this.addChild(this.timer).timeout.connect(() => this.gold++);
  }
}

class Built extends Hero {
  _timer = this.addChild(new Timer());
  _ready() {
    this._timer.timeout.connect(() => this.gold++);
    this._timer.start(2);
  }
}

const Spawning = heroWith((self) => (self._timer = timerOf(self, false)).start(2));

describe.each(EACH_WAY)('after %s', (_, goOn) => {
  test("a timer in a field goes on, with start-up code's function", () => {
    let game = gameWith(Furnace);
    game.at('Hall/Guest').timer.start(10);
    run(game, 4);
    const furnace = (game = goOn(game, () => gameWith(Furnace))).at('Hall/Guest');
    expect([furnace.timer.timeLeft, furnace.getChildCount(), furnace.timer.getGroups()]).toEqual([6, 1, []]);
    run(game, 7);
    expect(furnace.gold).toBe(1);
  });

  test('a timer that play added goes on, with its callable', () => {
    let game = gameWith();
    timerOf(game.at('Hero')).start(2);
    run(game, 1);
    run((game = goOn(game, gameWith, (it) => it.at('Hero/Timer').free())), 1.25);
    expect([game.at('Hero').gold, game.childNames('Hero'), game.at('Hero/Timer').getGroups()]).toEqual([
      1,
      ['Timer'],
      [],
    ]);
  });

  test.each([
    ['a constructor', Built],
    ['start-up code', Spawning],
  ])('a timer of %s goes on, or stays freed', (_, Guest) => {
    const make = () => gameWith(Guest);
    let game = make();
    run(game, 1.5);
    run((game = goOn(game, make, (it) => it.at('Hall/Guest')._timer.free())), 1);
    expect(game.at('Hall/Guest').gold).toBe(1);
    game.at('Hall/Guest')._timer.free();
    run((game = goOn(goOn(game, make), make)), 9);
    expect([game.at('Hall/Guest').gold, game.childNames('Hall/Guest')]).toEqual([1, []]);
  });

  test('a timer that a scene places goes on, or stays freed', () => {
    const make = () =>
      gameWith(undefined, (project) =>
        project.defineScene('res://bomb', {
          name: 'Bomb',
          type: Hero,
          groups: ['saveable'],
          children: [{ type: Timer, props: { autostart: true, waitTime: 4 } }],
        }),
      );
    let game = make();
    game.at('Hall').addChild(game.project.instantiate('res://bomb'));
    run(game, 1);
    expect((game = goOn(game, make)).at('Hall/Bomb/Timer').timeLeft).toBe(3);
    game.at('Hall/Bomb/Timer').free();
    expect(goOn(game, make).childNames('Hall/Bomb')).toEqual([]);
  });
});

test('a timer that play added after the save ends with the load, and one that it started stops', () => {
  const game = WAYS['a quickload'](gameWith(Furnace), gameWith, ({ at }) => {
    timerOf(at('Hero')).start(1);
    at('Hall/Guest').timer.start(1);
  });
  run(game, 9);
  expect([game.childNames('Hero'), game.at('Hero').gold, game.at('Hall/Guest').gold]).toEqual([[], 0, 0]);
});

test.each([true, false])(
  'a plain function that play connects warns, and its timer is left out (added first: %s)',
  (isAddedFirst) => {
    const game = gameWith();
    const [hero, timer] = [game.at('Hero'), new Timer()];
    if (isAddedFirst) hero.addChild(timer);
    timer.timeout.connect(() => hero.gold++);
    if (!isAddedFirst) hero.addChild(timer);
    expect(warnings()).toEqual([
      expect.stringContaining('A timer of /root/Hero cannot be saved. It is connected to a plain function'),
    ]);
    timer.start(1);
    for (const way of ['a restart', 'a quickload'])
      expect(WAYS[way](game, gameWith).childNames('Hero')).toEqual([]);
  },
);

test('a timer of an unregistered subclass, or under an unsaved node, is left alone', () => {
  const game = gameWith();
  const bytes = game.save();
  const timers = [
    game.at('Hero').addChild(new (class extends Timer {})()),
    game.at('Hall').addChild(new Timer()),
  ];
  for (const timer of timers) {
    timer.timeout.connect(() => {});
    timer.start(5);
  }
  expect(game.save()).toEqual(bytes);
  game.load(bytes);
  expect(timers.map(({ timeLeft }) => timeLeft)).toEqual([5, 5]);
});

test('a registered subclass is saved with its fields and what its constructor connects', () => {
  class Fuse extends Timer {
    sparks = 0;
    constructor() {
      super();
      this.timeout.connect(() => this.sparks++);
    }
  }
  const make = () => gameWith(undefined, (project) => project.register(Fuse, 'Fuse'));
  let game = make();
  game.at('Hero').callLater(0, callable(game.at('Hero').addChild(new Fuse()) as Fuse, 'start', 1));
  run(game, 1.75);
  run((game = WAYS['a restart'](game, make)), 1);
  expect(game.at('Hero/Fuse').sparks).toBe(2);
});
