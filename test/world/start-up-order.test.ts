import { checkpoint } from 'savekit';
import { Node, Signal, Timer } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';

/** Ways to interrupt a game in the level `here`. Each gives the game that goes on. */
const WAYS: Record<string, (game: Game) => Game> = {
  'playing on': (game) => game,
  'a restart'(game) {
    const next = launch(game.project);
    next.load(game.save());
    return next;
  },
  'a return'(game) {
    game.enter('away');
    game.enter('here');
    return game;
  },
  'a checkpoint from another level'(game) {
    const mark = checkpoint(game.saves);
    game.enter('away');
    mark.restore();
    return game;
  },
};

function inLevel(classes, type, children: object[] = []) {
  const game = launch(projectWith(classes, { away: {}, here: { name: 'L', type, ...SAVED, children } }));
  game.enter('here');
  return game;
}

describe.each(Object.entries(WAYS))('after %s', (_, interrupt) => {
  class Arena extends Node {
    wolves: Node[] = [];
    _ready() {
      this._nav = 'mesh';
    }
  }
  class Wolf extends Node {
    died = new Signal();
    _ready() {
      this._nav = this.getParent()._nav;
    }
  }

  test('what play has added finds its parent ready, at any depth', () => {
    const game = inLevel({ Arena, Wolf }, Arena);
    game.at('L').wolves.push(spawn(game.at('L'), new Wolf()));
    spawn(game.at('L/Wolf'), new Wolf(), 'Cub');
    const { at } = interrupt(game);
    expect([at('L/Wolf')._nav, at('L/Wolf/Cub')._nav]).toEqual(['mesh', 'mesh']);
  });

  test('a chunk finds its world ready', () => {
    const game = inLevel({ Arena, Wolf }, Arena);
    game.project.defineScene('res://den', { type: Wolf, ...SAVED });
    game.saves.levels.load('res://den', { key: '0', parent: game.at('L') });
    expect(interrupt(game).at('L/Wolf')._nav).toBe('mesh');
  });

  test.each(['childEnteredTree', 'nodeAdded'])('%s wires each newcomer once', (name) => {
    class Pack extends Node {
      kills = 0;
      _ready() {
        const wire = (node) => node.died?.connect(() => this.kills++, { owner: this });
        (this[name] ?? this.getTree()[name]).connect(wire, { owner: this });
      }
    }
    const game = inLevel({ Pack, Wolf }, Pack);
    spawn(game.at('L'), new Wolf());
    spawn(game.at('L'), new Wolf());
    const { at } = interrupt(game);
    for (const wolf of at('L').getChildren()) wolf.died.emit();
    expect(at('L').kills).toBe(2);
  });

  test.each(['getChildren', 'getNodesInGroup'])('%s gives them ready, and they are wired once', (name) => {
    class Pack extends Node {
      kills = 0;
      _seen: unknown[] = [];
      _ready() {
        const wire = (wolf) => wolf.died.connect(() => this.kills++, { owner: this });
        this._nav = 'mesh';
        this.childEnteredTree.connect(wire);
        const wolves = name === 'getChildren' ? this.getChildren() : this.getTree().getNodesInGroup('wolves');
        this._seen = wolves.map((wolf) => wolf._nav);
        wolves.forEach(wire);
      }
    }
    const game = inLevel({ Pack, Wolf }, Pack);
    spawn(game.at('L'), new Wolf()).addToGroup('wolves');
    const { at } = interrupt(game);
    at('L/Wolf').died.emit();
    expect(at('L').kills).toBe(1);
    expect(at('L')._seen).not.toContain(undefined);
  });

  describe('a radar that lists the wolves before their level is ready', () => {
    const withRadar = (look: (wolf) => unknown) => {
      class Pack extends Node {
        kills = 0;
        _ready() {
          this._nav = 'mesh';
          this.childEnteredTree.connect((wolf) => wolf.died.connect(() => this.kills++, { owner: this }));
        }
      }
      class Tracked extends Wolf {
        hp = 3;
        target = undefined;
        bite = () => this._fur?.name;
        _fur = null;
        _ready() {
          super._ready();
          this._fur = this.addChild(Object.assign(new Node(), { name: 'Fur' }));
        }
        #mana = 1;
        get mana() {
          return this.#mana;
        }
        set mana(value) {
          this.#mana = value;
        }
        get coat() {
          return this._fur?.name;
        }
        brush() {
          return this._fur?.name;
        }
      }
      class Radar extends Node {
        _ready() {
          this._seen = this.getTree().getNodesInGroup('wolves').map(look);
        }
      }
      const game = inLevel({ Pack, Tracked }, Pack, [{ name: 'Radar', type: Radar }]);
      spawn(game.at('L'), new Tracked(), 'Wolf').addToGroup('wolves');
      const { at } = interrupt(game);
      at('L/Wolf').died.emit();
      expect(at('L').kills).toBe(1);
      return at;
    };

    test('leaves each to find the level ready', () => {
      const at = withRadar((wolf) => [
        wolf.hp,
        wolf.mana,
        wolf.target,
        wolf.name,
        wolf.died.connect(wolf.bite),
      ]);
      expect(at('L/Wolf')._nav).toBe('mesh');
      expect(Object.getOwnPropertyNames(at('L/Wolf'))).toEqual([
        'died',
        'hp',
        'target',
        'bite',
        '_fur',
        '_nav',
      ]);
    });

    test.each([
      ['a method', (wolf) => wolf.brush()],
      ['an arrow function', (wolf) => wolf.bite()],
      ['a getter', (wolf) => wolf.coat],
      ['an unsaved field', (wolf) => wolf._fur.name],
      ['a child', (wolf) => wolf.getNodeOrNull('Fur').name],
    ])('gets one ready if it uses %s', (_, look) => {
      expect(withRadar(look)('L/Radar')._seen.filter((name) => name !== 'Fur')).toEqual([]);
    });
  });

  describe('a dead boss', () => {
    const log: string[] = [];
    class Boss extends Node {
      died = new Signal();
      _rage;
      _ready() {
        log.push('music');
        this._rage = this.getNode('Rage');
      }
      wake() {
        this._rage.start(5);
        return 'awake';
      }
      greet() {
        return 'hello';
      }
    }
    const boss = { type: Boss, ...SAVED, children: [{ name: 'Rage', type: Timer }] };
    function afterHisDeath(use) {
      class Room extends Node {
        _ready() {
          this._result = use(this.getNode('Boss'), this);
        }
      }
      const game = inLevel({ Boss, Room }, Room, [boss, { name: 'Throne' }]);
      game.tree.getNodesInGroup('saveable').at(-1)!.free();
      log.length = 0;
      const next = interrupt(game);
      expect([next.childNames('L'), next.childNames('L/Throne')]).toEqual([['Throne'], []]);
      return next.at('L')._result;
    }

    test.each([
      ['a method that needs his _ready', (node) => node.wake(), 'awake'],
      ['a field that his _ready sets', (node) => node._rage.name, 'Rage'],
      ['his path', (node) => node.getPath(), '/root/L/Boss'],
      ['a move', (node, room) => (node.reparent(room.getNode('Throne')), node.getParent().name), 'Throne'],
    ])('serves start-up code for %s', (_use, use, result) => expect(afterHisDeath(use)).toBe(result));

    test('runs no start-up code while none is needed', () => {
      expect(afterHisDeath((node) => (node.died.connect(() => {}), node.greet()))).toBe('hello');
      expect(log).toEqual([]);
    });
  });

  describe('a placed node that _ready takes out', () => {
    class Yard extends Node {
      _ready() {
        this.removeChild((this._ghost = this.getNode('Ghost')));
      }
    }
    const yard = () =>
      inLevel({ Yard, Wolf }, Yard, [{ name: 'Ghost', type: Wolf, ...SAVED }, { name: 'Tree' }]);

    test('can be added later, and saved', () => {
      const game = interrupt(yard());
      expect(game.childNames('L')).toEqual(['Tree']);
      game.at('L').addChild(game.at('L')._ghost);
      const { at } = WAYS['a restart'](game);
      expect(at('L')._ghost).toBe(at('L/Ghost'));
    });

    test('stays where play has put it', () => {
      const game = yard();
      game.at('L/Tree').addChild(game.at('L')._ghost);
      const { at } = interrupt(game);
      expect(at('L')._ghost).toBe(at('L/Tree/Ghost'));
    });
  });

  describe('a node that play has moved finds what was beside it', () => {
    class Key extends Node {
      _ready() {
        this._door = this.getNode('../Door').name;
      }
    }
    const things = ['Door', 'Hero'].map((name) => ({ name, ...SAVED }));

    test.each([true, false])('placed: %s', (isPlaced) => {
      const game = inLevel({ Key }, Node, isPlaced ? [...things, { type: Key, ...SAVED }] : things);
      if (!isPlaced) spawn(game.at('L'), new Key());
      game.at('L/Key').reparent(game.at('L/Hero'));
      expect(interrupt(game).at('L/Hero/Key')._door).toBe('Door');
    });

    test('also if it comes from another level', () => {
      const game = inLevel({ Key }, Node);
      game.project.defineScene('res://hall', {
        name: 'Hall',
        children: [...things, { type: Key, ...SAVED }],
      });
      game.enter('hall');
      game.at('Hall/Key').reparent(game.root);
      game.enter('here');
      game.at('Key').reparent(game.at('L'));
      expect(interrupt(game).at('L/Key')._door).toBe('Door');
    });
  });

  test.each([false, true])('a setter that spawns leaves one node, if _ready resets it: %s', (resets) => {
    class Chest extends Node {
      _isOpen = false;
      _ready() {
        if (resets) this.isOpen = false;
      }
      get isOpen() {
        return this._isOpen;
      }
      set isOpen(isOpen) {
        if (isOpen && !this._isOpen) this._loot = spawn(this, new Node(), 'Loot');
        this._isOpen = isOpen;
      }
    }
    const game = inLevel({ Chest }, Chest);
    game.at('L').isOpen = true;
    const { at, childNames } = interrupt(game);
    expect(childNames('L')).toEqual(['Loot']);
    if (!resets) expect(at('L')._loot).toBe(at('L/Loot'));
  });
});
