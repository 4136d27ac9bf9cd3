// Game code that a load runs again must have the effects that it has after a restart, and no others.
import { Node, Node3D, Signal } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

function restarted(boot: () => Game, play: (game: Game) => void) {
  const first = boot();
  first.enter('a');
  play(first);
  const second = boot();
  second.load(first.save());
  return second;
}

describe('a handler of sceneChanged in a load', () => {
  class Nest extends Node {
    eggs = 0;
    _ready() {
      this.eggs = 3;
    }
  }
  const bootWith = (handler: (game: Game) => unknown) => () => {
    const game = launch(projectWith({ Nest }, { a: { type: Nest, name: 'A', ...SAVED } }));
    game.tree.sceneChanged.connect(() => handler(game));
    return game;
  };
  const takeEggs = (game: Game) => (game.at('A').eggs = 1);

  test('sees the saved values', () => {
    const seen = [];
    restarted(
      bootWith((game) => seen.push(game.at('A').eggs)),
      takeEggs,
    );
    expect(seen).toEqual([3, 1]);
  });

  test('can save at once, and gets the loaded world', () => {
    let retry;
    const game = restarted(
      bootWith((each) => (retry = each.save())),
      takeEggs,
    );
    game.at('A').eggs = 0;
    game.load(retry);
    expect(game.at('A').eggs).toBe(1);
  });
});

test('nodes that play has added get ready one after another, also if each lists them all', () => {
  class Unit extends Node {
    _slot = -1;
    _ready() {
      this.addToGroup('units');
      this._slot = this.getTree()
        .getNodesInGroup<Unit>('units')
        .filter(({ _slot }) => _slot >= 0).length;
    }
  }
  const game = restarted(
    () => launch(projectWith({ Unit }, { a: { name: 'A' } })),
    (first) => Array.from({ length: 600 }, () => spawn(first.at('A'), new Unit())),
  );
  expect(
    game
      .at('A')
      .getChildren()
      .map(({ _slot }) => _slot),
  ).toEqual([...Array(600).keys()]);
});

describe('rolls', () => {
  test('follow a seed that start-up code sets', () => {
    class Dungeon extends Node {
      floor = 1;
      _walls = 0;
      _ready() {
        this.addChild(new Node());
        this.build();
      }
      build() {
        this.getTree().random.seed(this.floor);
        this._walls = this.getTree().random.next();
      }
    }
    let walls;
    const game = restarted(
      () => launch(projectWith({ Dungeon }, { a: { type: Dungeon, name: 'A', ...SAVED } })),
      (first) => {
        Object.assign(first.at('A'), { floor: 2 }).build();
        walls = first.at('A')._walls;
      },
    );
    expect(game.at('A')._walls).toBe(walls);
  });

  test('for what lies outside the level are new at each return', () => {
    const gifts = new Set();
    class Shrine extends Node {
      _ready() {
        this.getNode('/root/Hero');
        gifts.add(this.getTree().random.next());
      }
    }
    const game = launch(projectWith({ Shrine }, { a: { type: Shrine, ...SAVED } }));
    spawn(game.root, new Node(), 'Hero');
    for (let visit = 0; visit < 3; visit++) {
      game.enter('a');
      game.tree.random.next();
    }
    expect(gifts.size).toBe(3);
  });
});

test('an afterLoad that wires only new nodes keeps its other connections', () => {
  const night = new Signal();
  class Wolf extends Node {
    _howls = 0;
  }
  class Director extends Node {
    _seen = new WeakSet();
    afterLoad() {
      for (const wolf of this.getChildren<Wolf>().filter((each) => !this._seen.has(each))) {
        this._seen.add(wolf);
        night.connect(() => wolf._howls++);
      }
    }
  }
  const game = launch(projectWith({ Wolf, Director }));
  const director = spawn(game.root, new Director());
  game.tree.step(0);
  for (const name of 'AB') spawn(director, new Wolf(), name);
  const bytes = game.save();
  game.load(bytes);
  director.getNode('B').free();
  game.load(bytes);
  night.emit();
  expect(director.getChildren<Wolf>().map(({ _howls }) => _howls)).toEqual([1, 1]);
});

test('a hero that a load makes again builds his own body', () => {
  const bodies = new Set();
  class Hero extends Node3D {
    _body = null;
    _enterTree() {
      if (!this._body) bodies.add((this._body = {}));
    }
    _exitTree() {
      bodies.delete(this._body);
    }
  }
  const game = launch(projectWith({ Hero }));
  spawn(game.root, new Hero(), 'Hero');
  const bytes = game.save();
  game.at('Hero').free();
  game.load(bytes);
  expect([...bodies]).toEqual([game.at('Hero')._body]);
});

test('a deferred spawn that play has killed is freed, also if a list holds it', () => {
  const pets = [];
  class Tamer extends Node {
    _pets = [];
    _ready() {
      pets.push(...(this._pets = [new Node()]));
      this.callDeferred(() => spawn(this.getParent(), this._pets[0], 'Pet'));
    }
  }
  restarted(
    () => launch(projectWith({ Tamer }, { a: { name: 'A', children: [{ type: Tamer, ...SAVED }] } })),
    (first) => first.at('A/Pet').free(),
  );
  expect(pets.map((pet) => pet.isFreed())).toEqual([true, true]);
});

test('a load in each step leaves an unsaved camera beside the level running', () => {
  const game = launch(projectWith({}, { a: { name: 'A', ...SAVED } }));
  game.enter('a');
  const bytes = game.save();
  let frames = 0;
  game.root.addChild(Object.assign(new Node(), { _process: () => game.load(bytes) }));
  game.root.addChild(Object.assign(new Node(), { _process: () => frames++ }));
  for (let i = 0; i < 5; i++) game.tree.step(1 / 60);
  expect(frames).toBe(5);
});

describe('a placed node whose row goes to one from another instance is not doubled', () => {
  const boot = () => {
    const meadow = { name: 'Meadow', ...SAVED, children: [{ name: 'Pest', ...SAVED }] };
    const game = launch(projectWith({}, { a: { name: 'A' }, meadow }), { globals: { target: null } });
    game.enter('a');
    return game;
  };

  test('in a chunk, which keeps its key', () => {
    const game = boot();
    const { levels, globals } = game.saves;
    const chunk = levels.load('res://meadow', { key: '0' });
    const bytes = game.save();
    globals.target = chunk.getNode('Pest');
    levels.unload(chunk, '0');
    const other = levels.load('res://meadow', { key: '1' });
    game.load(bytes);
    expect([game.childNames('A/Meadow'), other.isFreed()]).toEqual([['Pest'], true]);
  });

  test('in an instance that play has added', () => {
    const game = boot();
    const add = () => game.at('A').addChild(game.project.instantiate('res://meadow'));
    const first = add();
    const bytes = game.save();
    first.getNode('Pest').reparent(game.root);
    first.free();
    add();
    game.load(bytes);
    expect([game.childNames('A/Meadow'), game.childNames()]).toEqual([['Pest'], ['A']]);
  });
});

test('a bullet that is back in its pool stays pooled through a change of level', () => {
  class Gun extends Node {
    spares = [new Node()];
  }
  const game = launch(projectWith({ Gun }, { a: { name: 'A' } }));
  const gun = spawn(game.root, new Gun());
  game.enter('a');
  const bullet = spawn(game.at('A'), gun.spares.pop());
  game.enter('a');
  const back = game.at('A').getChildren()[0];
  expect(back).not.toBe(bullet);
  game.at('A').removeChild(back);
  gun.spares.push(back);
  game.enter('a');
  expect(new TextDecoder().decode(game.save())).toContain('"pooled"');
});
