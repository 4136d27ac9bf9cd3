import { Node, Signal } from 'savekit/engine';
import { describe } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';
import { inEachWay } from './ways.ts';

class Hit extends Node {
  touched = new Signal();
}

describe('an untagged part of a saved node that play has freed', () => {
  class Boss extends Node {}
  const boss = {
    type: Boss,
    ...SAVED,
    children: [{ name: 'Body', children: [{ type: Hit, groups: ['hits'] }] }],
  };
  class Watcher extends Node {
    touches = 0;
    watch(hit) {
      this._hit = hit;
      hit.touched.connect(() => this.touches++, { owner: this });
    }
  }
  const touch = (watcher: string, hit: string) => (game: Game) => {
    game.at(hit).touched.emit();
    return [game.at(watcher).touches, game.at(watcher)._hit === game.at(hit)];
  };

  describe.each<[string, (node: Node) => Node]>([
    ['by its path', (node) => node.getNode('/root/Room/Boss/Body/Hit')],
    ['by its group', (node) => node.getTree().getNodesInGroup('hits')[0]],
  ])('and that start-up code had found %s', (_, find) => {
    class Finder extends Watcher {
      _ready() {
        this.watch(find(this));
      }
    }
    const project = (level) => projectWith({ Boss, Finder, Hit }, { level: { name: 'Room', ...level } });
    const since = (game: Game) => game.at('Room/Boss').free();

    inEachWay('is wired to its level again', [1, true], {
      boot: () => launch(project({ type: Finder, ...SAVED, children: [boss] })),
      since,
      after: touch('Room', 'Room/Boss/Body/Hit'),
    });

    inEachWay('is wired to an untagged sibling again', [1, true], {
      boot: () => launch(project({ children: [boss, { type: Finder }] })),
      since,
      after: touch('Room/Finder', 'Room/Boss/Body/Hit'),
    });
  });

  describe('beside the level', () => {
    class Hud extends Watcher {
      _ready() {
        this.watch(this.getNode('/root/Boss/Body/Hit'));
      }
    }
    const boot = (more: (game: Game) => unknown) => () => {
      const game = launch(projectWith({ Boss, Hit }, { boss }));
      game.root.addChild(game.project.instantiate('res://boss'));
      more(game);
      return game;
    };
    const story = { before() {}, since: (game: Game) => game.at('Boss').free() };

    inEachWay('is wired to a HUD again', [1, true], {
      ...story,
      boot: boot((game) => game.root.addChild(new Hud())),
      after: touch('Hud', 'Boss/Body/Hit'),
    });

    inEachWay('has the connection of boot code again', [1, true], {
      ...story,
      boot: boot((game) => game.root.addChild(new Watcher()).watch(game.at('Boss/Body/Hit'))),
      after: touch('Watcher', 'Boss/Body/Hit'),
    });
  });
});

describe('a saved node that play has removed, and not freed', () => {
  let bus: Signal;
  let heard: number[];
  class Trap extends Node {
    charges = 3;
    sprung = new Signal();
    _ready() {
      bus.connect(() => heard.push(this.charges), { owner: this });
    }
  }
  class Room extends Node {
    springs = 0;
    _ready() {
      this._trap = this.getNodeOrNull('Trap') ?? spawn(this, new Trap(), 'Trap');
      this._trap.sprung.connect(() => this.springs++, { owner: this });
    }
  }
  const bootIn =
    (level, more = (_game: Game) => {}) =>
    () => {
      bus = new Signal();
      const game = launch(projectWith({ Room, Trap }, { level: { name: 'Room', ...level } }));
      more(game);
      return game;
    };
  const remove = (path: string) => (game: Game) => {
    const trap = game.at(path);
    trap.charges--;
    trap.getParent().removeChild(trap);
  };
  const listen = () => {
    heard = [];
    bus.emit();
    return heard;
  };
  const trap = { type: Trap, ...SAVED };

  inEachWay('listens once, if it is placed', [3], {
    boot: bootIn({ children: [trap] }),
    since: remove('Room/Trap'),
    after: listen,
  });

  inEachWay('listens once, if boot code had added it', [3], {
    boot: bootIn({}, (game) => spawn(game.root, new Trap(), 'Trap')),
    since: remove('Trap'),
    after: listen,
  });

  for (const [how, children] of Object.entries({ placed: [trap], spawned: [] }))
    inEachWay(`is the one that its level has ${how} and wired`, [[3], 1, true], {
      boot: bootIn({ type: Room, ...SAVED, children }),
      since: remove('Room/Trap'),
      after(game) {
        game.at('Room/Trap').sprung.emit();
        return [listen(), game.at('Room').springs, game.at('Room')._trap === game.at('Room/Trap')];
      },
    });

  inEachWay('is not put back while a free list of the game has it', 2, {
    boot() {
      const unused: Node[] = [];
      class Den extends Node {
        _ready() {
          this.breed();
        }
        breed() {
          spawn(this, unused.pop() ?? new Hit());
        }
        retire(node) {
          this.removeChild(node);
          unused.push(node);
        }
      }
      return launch(projectWith({ Den, Hit }, { level: { type: Den, ...SAVED } }));
    },
    since: (game) => game.at('Den').retire(game.at('Den').getChildren()[0]),
    after: (game) => (game.at('Den').breed(), game.at('Den').getChildCount()),
  });

  inEachWay('is wired to its level again, though a bag beside that has it', 1, {
    boot: bootIn({ type: Room, ...SAVED, children: [trap] }, (game) =>
      game.root.addChild(Object.assign(new Node(), { name: 'Bag', _items: [] })),
    ),
    since(game) {
      game.at('Bag')._items.push(game.at('Room/Trap'));
      remove('Room/Trap')(game);
    },
    after: (game) => (game.at('Room/Trap').sprung.emit(), game.at('Room').springs),
  });

  inEachWay("is the module's own, if its level had added it", [2, true], {
    boot() {
      const trap = new Trap();
      trap.addToGroup('saveable');
      class Stage extends Node {
        _ready() {
          this.addChild(trap);
        }
      }
      const game = Object.assign(launch(projectWith({ Stage, Trap }, { level: { type: Stage, ...SAVED } })), {
        trap,
      });
      bus = new Signal();
      game.tree.step(0);
      return game;
    },
    before(game) {
      game.enter('level');
      game.trap.charges = 2;
    },
    since: remove('Stage/Trap'),
    after: (game) => [game.trap.charges, game.at('Stage/Trap') === game.trap],
  });

  inEachWay('is silent, if its level is built anew', [3], {
    boot() {
      class Hall extends Node {
        _ready() {
          this.getNode('Vase');
        }
      }
      const game = bootIn({ type: Hall, children: [trap, { name: 'Vase', ...SAVED }] })();
      game.project.register(Hall, 'Hall');
      return game;
    },
    since(game) {
      remove('Room/Trap')(game);
      game.at('Room/Vase').free();
    },
    after: listen,
  });
});
