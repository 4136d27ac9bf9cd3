import { checkpoint } from 'savekit';
import { callable, Node, Node3D } from 'savekit/engine';
import { Color, Object3D, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { failureOf, launch, projectWith, spawn } from '../support/world.ts';
import { catchWarnings, EACH_WAY, gameWith, Hero, heroWith, payLater, run, WAYS } from './support.ts';

const warnings = catchWarnings();

describe.each(EACH_WAY)('after %s', (_, goOn) => {
  test('a delayed call is made once, when it was due', () => {
    let game = gameWith();
    payLater(game.at('Hero'), 2, 100);
    run(game, 1);
    run((game = goOn(game, gameWith)), 0.75);
    expect(game.at('Hero').gold).toBe(0);
    run(game, 0.25);
    expect(game.at('Hero').gold).toBe(100);
    run(game, 9);
    expect(game.at('Hero').gold).toBe(100);
  });

  test('a saved field holds the running tween, which can be paused and cancelled', () => {
    let game = gameWith();
    game.at('Hero').held = [
      payLater(game.at('Hero'), 2),
      payLater(game.at('Hall/Door').getNode('/root/Hero'), 2, 10),
    ];
    game.at('Hero').held[1].pause();
    run(game, 1);
    const hero = (game = goOn(game, gameWith)).at('Hero');
    expect(hero.held.map((call) => [call.timeLeft, call.isRunning()])).toEqual([
      [1, true],
      [2, false],
    ]);
    hero.held[0].cancel();
    hero.held[1].play();
    run(game, 9);
    expect([hero.gold, hero.held.map((call) => call.isValid())]).toEqual([10, [false, false]]);
    expect(goOn(game, gameWith).at('Hero').held[1].isValid()).toBe(false);
  });

  test('tweens of several nodes run in the order of their making', () => {
    let game = gameWith();
    for (const name of ['Hall/Door', 'Hero', 'Hall/Lever', 'Hall/Door'])
      game.at(name).callLater(1, callable(game.at('Hero'), 'note', name));
    run((game = goOn(game, gameWith)), 1);
    expect(game.at('Hero').log).toEqual(['Hall/Door', 'Hero', 'Hall/Lever', 'Hall/Door']);
  });

  test('a callable in a field calls the loaded node, and one whose target was freed nothing', () => {
    let game = gameWith();
    const hero = game.at('Hero');
    const gone = spawn(game.root, new Hero());
    hero.held = { open: callable(game.at('Hall/Door'), 'toggle'), gone: callable(gone, 'pay', 1) };
    gone.free();
    const { open, gone: loaded } = (game = goOn(game, gameWith)).at('Hero').held;
    [open, loaded].forEach((each) => each.call());
    expect([game.at('Hall/Door').toggles, open.isValid(), loaded.isValid()]).toEqual([1, true, false]);
  });

  test('a tween goes on changing plain data, a colour, a part of a transform and an unsaved node', () => {
    const Guest = heroWith((self) =>
      self.addChild(Object.assign(new (class extends Node3D {})(), { name: 'Sprite' })),
    );
    const make = () => gameWith(Guest);
    let game = make();
    let guest = game.at('Hall/Guest');
    guest.held = { mana: 0, tint: new Color(0, 0, 0) };
    const tween = guest.createTween().setParallel();
    tween.tweenProperty(guest.held, 'mana', 8, 2);
    tween.tweenProperty(guest, 'held.tint.r', 1, 2);
    tween.tweenProperty(guest.position, 'x', 4, 2);
    tween.tweenProperty(guest.getNode('Sprite'), 'position.y', 4, 2);
    run(game, 1);
    run((game = goOn(game, make)), 0.5);
    guest = game.at('Hall/Guest');
    expect([
      guest.held.mana,
      guest.held.tint.r,
      guest.position.x,
      guest.getNode('Sprite').position.y,
    ]).toEqual([6, 0.75, 3, 3]);
  });

  test('a save from within a callback does not make that call again', () => {
    let bytes!: Uint8Array;
    let game = gameWith();
    class Saver extends Hero {
      save() {
        this.gold++;
        bytes = game.save();
      }
    }
    const make = () => gameWith(Saver);
    const guest = (game = make()).at('Hall/Guest');
    const tween = guest.createTween();
    tween.tweenCallback(callable(guest, 'save'));
    tween.tweenCallback(callable(guest, 'pay', 10)).setDelay(1);
    run(game, 5);
    run((game = goOn({ ...game, save: () => bytes }, make)), 5);
    expect(game.at('Hall/Guest').gold).toBe(11);
  });

  describe('what start-up code makes', () => {
    /** The guest's gold in the end, for a save at each of these times. */
    function golds(Guest, times: number[], before = (_guest) => {}) {
      return times.map((seconds) => {
        let game = gameWith(Guest);
        run(game, seconds);
        before(game.at('Hall/Guest'));
        run((game = goOn(game, () => gameWith(Guest))), 5 - seconds);
        return game.at('Hall/Guest').gold;
      });
    }

    test('exists once, and is not played again once it has ended', () => {
      const Guest = heroWith((self) =>
        [1, 2, 3].forEach((seconds) => payLater(self, seconds, 10 ** seconds)),
      );
      expect(golds(Guest, [0, 1.5, 2.5, 4])).toEqual([1110, 1110, 1110, 1110]);
    });

    test('is known again although its times and values are rolled', () => {
      const Guest = heroWith((self) => payLater(self, 1 + Math.random(), 1));
      expect(golds(Guest, [0, 0.5, 3])).toEqual([1, 1, 1]);
    });

    test('stays cancelled', () => {
      const Guest = heroWith((self) => (self._call = payLater(self, 2)));
      expect(golds(Guest, [1], (guest) => guest._call.cancel())).toEqual([0]);
    });

    test('goes on if start-up code no longer makes it, and exists once if that takes up what play began', () => {
      const Once = heroWith((self) => self.held || ((self.held = true), payLater(self, 2)));
      const Resumer = heroWith((self) => self.held && payLater(self, 2));
      expect(golds(Once, [1, 3])).toEqual([1, 1]);
      expect(golds(Resumer, [1], (guest) => ((guest.held = true), payLater(guest, 1)))).toEqual([1]);
    });

    test('can start itself again and again', () => {
      class Guest extends Hero {
        _ready() {
          this.beat();
        }
        beat() {
          this.gold++;
          this.callLater(1, callable(this, 'beat'));
        }
      }
      expect(golds(Guest, [0.5, 2.5])).toEqual([6, 6]);
    });

    test('may come from a constructor, a deferred call or another node', () => {
      class Built extends Hero {
        _call = this.callLater(2, () => this.gold++);
      }
      const Deferring = heroWith((self) => self.callDeferred(() => payLater(self, 2)));
      const Host = heroWith((self) => self.getNode('/root/Hero').callLater(2, callable(self, 'pay', 1)));
      for (const Guest of [Built, Deferring, Host]) expect(golds(Guest, [1, 3])).toEqual([1, 1]);
    });

    test('may hold plain functions', () => {
      const Guest = heroWith((self) => {
        const tween = self.createTween();
        tween.tweenCallback(() => self.gold++).setDelay(1);
        tween.tweenCallback(() => (self.gold += 10)).setDelay(1);
        tween.finished.connect(() => (self.gold += 100), { once: true });
      });
      expect(golds(Guest, [0.5, 1.5, 3])).toEqual([111, 111, 111]);
    });

    test('stays the tween that unsaved and saved fields hold, and goes on moving what is unsaved', () => {
      const Guest = heroWith((self) => {
        self._mesh = new Object3D();
        self._glow = { value: 0 };
        self.held = self._tween = self.createTween().setParallel();
        self._tween.tweenProperty(self._mesh, 'scale.x', 5, 4);
        self._tween.tweenProperty(self._mesh.position, 'y', 4, 4);
        self._tween.tweenProperty(self._glow, 'value', 4, 4);
      });
      let game = gameWith(Guest);
      run(game, 1);
      run((game = goOn(game, () => gameWith(Guest))), 1);
      const { held, _tween, _mesh, _glow } = game.at('Hall/Guest');
      expect(held).toBe(_tween);
      expect([_tween.isRunning(), _mesh.scale.x, _mesh.position.y, _glow.value]).toEqual([true, 3, 2, 2]);
    });

    test('belongs to the spawned node that takes over, and not to its placeholder', () => {
      const Imp = heroWith((self) => payLater(self, 2));
      const Guest = heroWith((self) => (self.held = spawn(self, new Imp(), 'Imp')));
      const make = () =>
        gameWith(Guest, (project) => (project.register(Guest, 'Guest'), project.register(Imp, 'Imp')));
      let game = make();
      game
        .at('Hero')
        .createTween()
        .tweenProperty(game.at('Hall/Guest/Imp'), 'position', new Vector3(4, 0, 0), 4);
      run(game, 1);
      run((game = goOn(game, make)), 2);
      expect([game.at('Hall/Guest/Imp').gold, game.at('Hall/Guest/Imp').position.x]).toEqual([1, 3]);
    });
  });
});

describe('what began after the save ends with the load', () => {
  const after = (act: (game) => void, Guest?) => {
    const game = WAYS['a quickload'](gameWith(Guest), gameWith, act);
    run(game, 9);
    return game.at('Hero').gold;
  };

  test('if play began it', () => expect(after((game) => payLater(game.at('Hero'), 1))).toBe(0));

  test('if the start-up code of a later node did, saved or not', () => {
    const Imp = heroWith((self) => payLater(self.getNode('/root/Hero'), 1));
    expect(after((game) => game.root.addChild(new Imp()))).toBe(0);
    expect(after((game) => spawn(game.root, new Imp()))).toBe(0);
  });

  test('if it came with a second entry into the tree', () => {
    class Guest extends Hero {
      _enterTree() {
        this.callLater(1, callable(this.getNode<Hero>('/root/Hero'), 'pay', 1));
      }
    }
    expect(after((game) => game.at('Hall/Guest').reparent(game.root), Guest)).toBe(1);
  });

  test('also in a new game, which plays what boot code began', () => {
    const game = launch(projectWith({ Hero }));
    const hero = spawn(game.root, new Hero());
    payLater(hero, 1);
    run(game, 2);
    payLater(hero, 1, 10);
    game.saves.newGame();
    run(game, 9);
    expect(hero.gold).toBe(1);
  });

  test('also if a callback of a tween loads', () => {
    let point;
    class Guest extends Hero {
      die() {
        point.restore();
      }
    }
    const game = gameWith(Guest);
    const guest = game.at('Hall/Guest');
    const earlier = payLater(guest, 5);
    point = checkpoint(game.saves);
    const tween = guest.createTween();
    tween.tweenCallback(callable(guest, 'die')).setDelay(1);
    tween.tweenCallback(callable(guest, 'pay', 10));
    game.tree.step(2);
    expect([guest.gold, tween.isValid(), earlier.getTotalElapsedTime()]).toEqual([0, false, 0]);
  });
});

describe('what cannot be saved', () => {
  test.each([
    ['calls a plain function', (tween, hero) => tween.tweenCallback(() => hero.gold++)],
    ['is connected to a plain function', (tween, hero) => tween.finished.connect(() => hero.gold++)],
    [
      'cannot name a hook or a method that starts with _',
      (tween, hero) =>
        tween.tweenCallback(callable(Object.assign(hero, { _pay: () => hero.gold++ }), '_pay')),
    ],
    [
      'passes a Function to "note"',
      (tween, hero) => (
        tween.tweenCallback(callable(hero, 'note', (() => {}) as any)),
        tween.tweenCallback(callable(hero, 'pay', 1))
      ),
    ],
    [
      'changes "scale.x" of a Object3D',
      (tween, hero) => (
        tween.tweenProperty(new Object3D(), 'scale.x', 2, 1),
        tween.tweenCallback(callable(hero, 'pay', 1))
      ),
    ],
  ] as const)('runs, warns at once that it %s, and is left out whole', (problem, add) => {
    const game = gameWith();
    const hero = game.at('Hero');
    const tween = hero.createTween();
    tween.tweenProperty(hero, 'position.x', 4, 4);
    add(tween, hero);
    expect(warnings()).toEqual([
      expect.stringMatching(`^savekit: A tween of /root/Hero cannot be saved. It .*${problem}`),
    ]);
    run(game, 1);
    const bytes = game.save();
    run(game, 9);
    expect(hero.gold).toBe(1);
    game.load(bytes);
    run(game, 9);
    expect([hero.gold, hero.position.x]).toEqual([0, 1]);
  });

  test('warns too if play made the tween before it added the node', () => {
    const hero = new Hero();
    hero.callLater(1, () => {});
    spawn(gameWith().root, hero, 'Late');
    expect(warnings()).toEqual([expect.stringContaining('A delayed call of /root/Late cannot be saved')]);
  });

  test('is no concern on an unsaved node, whose tweens a load leaves alone, or in an unsaved listener', () => {
    const game = gameWith();
    const hud = game.root.addChild(new Node());
    const heard: string[] = [];
    payLater(game.at('Hero'), 1).finished.connect(() => heard.push('listener'), { owner: hud });
    const bytes = game.save();
    hud.callLater(2, () => heard.push('own'));
    game.load(bytes);
    run(game, 3);
    expect(heard).toEqual(['listener', 'own']);
  });

  test('is reported if start-up code does not give its functions again', () => {
    const Guest = heroWith((self) => self.held || ((self.held = true), self.callLater(1, () => self.gold++)));
    const next = gameWith(Guest);
    next.enter('yard');
    expect(next.load(gameWith(Guest).save()).leftOver).toEqual(['/root/Hall/Guest.(ongoing).tweens[0]']);
  });

  test('fails the save if a field holds it', () => {
    const game = gameWith();
    game.at('Hero').held = callable(game.at('Hero'), 'free');
    expect(failureOf(game.save).message).toMatch(
      /^\/root\/Hero.held calls "free".*Add "free" to the methods option/,
    );
  });
});
