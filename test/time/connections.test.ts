import { SaveKitResource } from 'savekit';
import { callable, Node, Signal } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, spawn } from '../support/world.ts';
import { catchWarnings, Door, EACH_WAY, gameWith, Hero, heroWith, Lever, WAYS } from './support.ts';

catchWarnings();

const wireOf = ({ at }: Game) => callable(at('Hall/Door') as Door, 'toggle');

/** How often the door moves when the lever is pulled twice. */
function toggles({ at, tree }: Game) {
  const before = at('Hall/Door').toggles;
  for (let i = 0; i < 2; i++) at('Hall/Lever').pulled.emit();
  tree.step(0);
  return at('Hall/Door').toggles - before;
}

const Electrician = (options = {}) =>
  heroWith((self) =>
    self
      .getNode<Lever>('../Lever')
      .pulled.connect(callable(self.getNode<Door>('../Door'), 'toggle'), options),
  );

describe.each(EACH_WAY)('after %s', (_, goOn) => {
  test.each([
    [{}, 2],
    [{ once: true }, 1],
    [{ deferred: true }, 2],
  ])('a wire that play laid with %j is there', (options, count) => {
    const game = gameWith();
    game.at('Hall/Lever').pulled.connect(wireOf(game), options);
    expect(toggles(goOn(game, gameWith, (it) => it.at('Hall/Lever').pulled.disconnect(wireOf(it))))).toBe(
      count,
    );
  });

  test('a wire is there although one of its ends had to be made again', () => {
    for (const end of ['Hall/Lever', 'Hall/Door']) {
      let game = gameWith();
      game.at('Hall/Lever').pulled.connect(wireOf(game));
      expect(toggles((game = goOn(game, gameWith, (it) => it.at(end).free())))).toBe(2);
      game.at('Hall/Lever').pulled.disconnect(wireOf(game));
      expect(toggles(game)).toBe(0);
    }
  });

  test('a wire that play laid later is gone', () => {
    expect(toggles(goOn(gameWith(), gameWith, (it) => it.at('Hall/Lever').pulled.connect(wireOf(it))))).toBe(
      0,
    );
  });

  test("start-up code's wire exists once, and stays cut or spent once it is", () => {
    const [Plain, Once] = [Electrician(), Electrician({ once: true })];
    const cut = (it: Game) => it.at('Hall/Lever').pulled.disconnect(wireOf(it));
    const again = (game: Game, Guest, meanwhile?) => goOn(game, () => gameWith(Guest), meanwhile);
    const plain = again(gameWith(Plain), Plain, cut);
    expect(toggles(plain)).toBe(2);
    cut(plain);
    expect(toggles(again(again(plain, Plain), Plain))).toBe(0);
    const once = again(gameWith(Once), Once, toggles);
    expect(toggles(once)).toBe(1);
    expect(toggles(again(once, Once))).toBe(0);
  });

  test('a wire outlives the node whose start-up code laid it', () => {
    const Guest = Electrician();
    const game = gameWith(Guest);
    game.at('Hall/Guest').free();
    expect(toggles(goOn(game, () => gameWith(Guest)))).toBe(2);
  });

  test('callables keep their order, and their bound arguments', () => {
    const Guest = heroWith((self) => {
      for (const text of ['first', 'second']) self.rang.connect(callable(self, 'note', text));
      self.rang.connect(callable(self, 'pay', Math.random()));
    });
    let game = gameWith(Guest);
    let guest = game.at('Hall/Guest');
    const [, , { args }] = guest.rang.getCallables();
    guest.rang.connect(callable(guest, 'note', 'third'));
    guest.rang.disconnect(callable(guest, 'note', 'first'));
    guest.rang.connect(callable(guest, 'note', 'first'));
    guest = (game = goOn(game, () => gameWith(Guest))).at('Hall/Guest');
    guest.rang.emit('');
    expect([guest.log, guest.gold]).toEqual([['second', 'third', 'first'], args[0]]);
  });

  test("the signals and methods of objects count too, and so do the engine's", () => {
    class Purse extends SaveKitResource {
      coins = 0;
      add() {
        this.coins++;
      }
    }
    class Bell {
      readonly struck = new Signal();
      size = 1;
    }
    const make = () =>
      gameWith(undefined, (project) => (project.register(Purse, 'Purse'), project.register(Bell, 'Bell')));
    let game = make();
    const [purse, bell] = (game.at('Hero').held = [new Purse(), new Bell()] as const);
    bell.struck.connect(callable(purse, 'add'));
    purse.changed.connect(callable(game.at('Hall/Lever'), 'setProcess', false));
    game.at('Hall/Door').treeExiting.connect(callable(game.at('Hero'), 'pay', 5));
    const hero = (game = goOn(game, make)).at('Hero');
    hero.held[1].struck.emit();
    game.at('Hall/Door').free();
    expect([hero.held[0].coins, hero.gold, hero.held[0].changed.getCallables().length]).toEqual([1, 5, 1]);
  });

  test('a hook may connect what the load has brought back', () => {
    class Guest extends Hero {
      _ready() {
        this.afterLoad();
      }
      afterLoad() {
        this.rang.connect(callable(this, 'pay', 1));
      }
    }
    const guest = goOn(gameWith(Guest), () => gameWith(Guest)).at('Hall/Guest');
    guest.rang.emit('');
    expect(guest.gold).toBe(1);
  });

  test("boot code's wire exists once, and stays cut", () => {
    const make = () => {
      const game = launch(projectWith({ Hero, Lever }, { yard: {} }));
      spawn(game.root, new Lever()).pulled.connect(callable(spawn(game.root, new Hero()), 'pay', 1));
      return game;
    };
    let game = goOn(make(), make, (it) => it.at('Lever').free());
    game.at('Lever').pulled.emit();
    game.at('Lever').pulled.disconnect(callable(game.at('Hero'), 'pay', 1));
    (game = goOn(game, make)).at('Lever').pulled.emit();
    expect(game.at('Hero').gold).toBe(1);
  });
});

test('a load leaves alone a callable of an unsaved node, and ends a later one on the tree', () => {
  const game = gameWith();
  const hud = game.root.addChild(new Door());
  WAYS['a quickload'](game, gameWith, ({ at, tree }) => {
    at('Hall/Lever').pulled.connect(callable(hud, 'toggle'));
    tree.stepped.connect(callable(at('Hero') as Hero, 'pay', 1));
  });
  expect([toggles(game), hud.toggles, game.at('Hero').gold]).toEqual([0, 2, 0]);
});

test('a wire that a load has brought goes with a load of an earlier save', () => {
  const Guest = heroWith((self) => self.held && self.rang.connect(callable(self, 'pay', 1)));
  const game = gameWith(Guest);
  const other = launch(game.project);
  spawn(other.root, new Hero(), 'Hero').rang.connect(callable(other.at('Hero') as Hero, 'pay', 1));
  const before = game.save();
  game.load(other.save());
  expect(game.at('Hero').rang.getCallables()).toHaveLength(1);
  game.load(before);
  expect(game.at('Hero').rang.getCallables()).toEqual([]);
});

test('a callable that no save can name is to a load what a function is', () => {
  class Guest extends Hero {
    _ready() {
      this.rang.connect(callable(this, '_onRang'));
    }
    _onRang() {
      this.gold++;
    }
  }
  const game = WAYS['a restart from another level'](gameWith(Guest), () => gameWith(Guest));
  WAYS['a quickload'](game, gameWith, ({ at }) =>
    at('Hall/Lever').pulled.connect(callable(at('Hall/Guest') as Guest, '_onRang')),
  );
  toggles(game);
  game.at('Hall/Guest').rang.emit('');
  expect(game.at('Hall/Guest').gold).toBe(1);
});

test('thousands of spawned nodes on one signal take over their connections', () => {
  const Imp = heroWith((self) => self.getNode<Hero>('/root/Hero').rang.connect(callable(self, 'pay', 1)));
  const Guest = heroWith((self) => Array.from({ length: 5000 }, () => spawn(self, new Imp())));
  const make = () =>
    gameWith(Guest, (project) => (project.register(Guest, 'Guest'), project.register(Imp, 'Imp')));
  const game = WAYS['a restart from another level'](make(), make);
  game.at('Hero').rang.emit('');
  expect(
    new Set(
      game
        .at('Hall/Guest')
        .getChildren()
        .map((imp: Node & Hero) => imp.gold),
    ),
  ).toEqual(new Set([1]));
});
