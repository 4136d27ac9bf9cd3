import { deepStrictEqual as same, strictEqual as is } from 'node:assert';
import { Node, Timer } from 'savekit/engine';
import { SAVED, spawn } from '../../support/world.ts';
import type { Cases, Story } from './case.ts';
import { Ball } from './machines.ts';

function shelfStory(how: string): Story {
  class Shelf extends Node {
    _ready() {
      for (const child of this.getChildren()) child[how]();
    }
  }
  return {
    classes: { Shelf, Ball },
    level: [{ name: 'Shelf', type: Shelf, ...SAVED, children: [{ name: 'Placeholder' }] }],
    play: ({ at }) => void spawn(at('Level/Shelf'), new Ball(), 'Prize', { bounces: 2 }),
    check({ tree, childNames }) {
      tree.step(0);
      same(childNames('Level/Shelf'), ['Prize']);
    },
  };
}

export const START_UP_CASES: Cases = {
  ...Object.fromEntries(
    ['free', 'queueFree'].map((how) => [
      `a shelf clears its placeholders with ${how}`,
      () => shelfStory(how),
    ]),
  ),

  "a farm's timer keeps its time and its connection": () => {
    class Farm extends Node {
      crops = 0;
      _ready() {
        const timer = spawn(this, new Timer());
        timer.timeout.connect(() => this.crops++);
        timer.start(10);
      }
    }
    return {
      classes: { Farm },
      level: [{ name: 'Farm', type: Farm, ...SAVED }],
      play: ({ tree }) => tree.step(3),
      playOn: ({ tree }) => tree.step(8),
      check({ at, tree, childNames }) {
        same([childNames('Level/Farm'), at('Level/Farm/Timer').timeLeft], [['Timer'], 7]);
        tree.step(6.9);
        is(at('Level/Farm').crops, 0);
        tree.step(0.2);
        is(at('Level/Farm').crops, 1);
      },
    };
  },

  '_ready sees the saved fields, runs once, and is overruled': () => {
    class Troll extends Node {
      colour = 'green';
      maxHealth = 50;
      health = 0;
      tricks: string[] = [];
      stats = { rage: 0 };
      _looks: string[] = [];
      _ready() {
        this._looks.push(this.colour);
        this.health = this.maxHealth;
        this.tricks.push('roar');
        this.addToGroup('asleep');
        this.callDeferred(() => (this.stats.rage = 100));
      }
    }
    return {
      classes: { Troll },
      play({ at, tree }) {
        const troll = spawn(at('Level'), new Troll(), 'Troll', { colour: 'red' });
        tree.step(0);
        troll.health = troll.stats.rage = 0;
        troll.removeFromGroup('asleep');
      },
      playOn: ({ at }) => at('Level/Troll').free(),
      check({ at, tree }) {
        tree.step(0);
        const { _looks, health, tricks, stats } = at('Level/Troll');
        same([_looks, health, tricks, stats], [['red'], 0, ['roar'], { rage: 0 }]);
        same(tree.getNodesInGroup('asleep'), []);
      },
    };
  },

  'a nest lists the eggs that it spawns, and one is eaten': () => {
    class Nest extends Node {
      eggs: Ball[] = [];
      _eggs: Ball[] = [];
      _ready() {
        for (let i = 0; i < 3; i++) this._eggs.push(spawn(this, new Ball(), 'Egg', { bounces: i }));
        this.eggs.push(...this._eggs);
      }
    }
    return {
      classes: { Nest, Ball },
      level: [{ name: 'Nest', type: Nest, ...SAVED }],
      play({ at }) {
        at('Level/Nest').eggs.shift().free();
        spawn(at('Level/Nest'), new Ball(), 'Egg', { bounces: 9 });
      },
      check({ at }) {
        const nest = at('Level/Nest');
        const bounces = (eggs: Ball[]) => eggs.map((egg) => (egg.isFreed() ? null : egg.bounces));
        same(bounces(nest.getChildren()), [1, 2, 9]);
        same(bounces(nest.eggs), [1, 2]);
        same(bounces(nest._eggs.slice(1)), [1, 2]);
      },
    };
  },

  'spawners spawn spawners': () => {
    class Branch extends Node {
      depth = 0;
      leaves = 0;
      _ready() {
        for (let i = 0; i < 2 && this.depth < 3; i++)
          spawn(this, new Branch(), 'B', { depth: this.depth + 1 });
      }
    }
    return {
      classes: { Branch },
      level: [{ name: 'B', type: Branch, ...SAVED }],
      play({ at, tree }) {
        at('Level/B/B2/B').free();
        tree.getNodesInGroup('saveable').forEach((node: any, i) => (node.leaves = i));
      },
      playOn: ({ at }) => at('Level/B/B').free(),
      check: ({ tree }) =>
        same(
          tree.getNodesInGroup('saveable').map((node: any) => node.leaves),
          [...Array(12).keys()],
        ),
    };
  },

  'a spawner that remembers having spawned': () => {
    class Den extends Node {
      isFilled = false;
      _ready() {
        if (!this.isFilled) spawn(this, new Ball(), 'Cub');
        this.isFilled = true;
      }
    }
    return {
      classes: { Den, Ball },
      level: [{ name: 'Den', type: Den, ...SAVED }],
      play: ({ at }) => void (at('Level/Den/Cub').bounces = 2),
      playOn: ({ at }) => at('Level/Den').free(),
      check: ({ at, childNames }) =>
        same([childNames('Level/Den'), at('Level/Den/Cub').bounces], [['Cub'], 2]),
    };
  },

  'start-up code that moves, renames and reorders saved nodes is overruled': () => {
    class Tidier extends Node {
      _ready() {
        this.callDeferred(() => {
          for (const ball of this.getTree().getNodesInGroup('ball')) {
            ball.name = 'Tidy';
            if (ball.getParent() !== this) ball.reparent(this);
            this.moveChild(ball, 0);
          }
        });
      }
    }
    return {
      classes: { Tidier, Ball },
      level: [
        { name: 'Tidier', type: Tidier },
        ...['A', 'B'].map((name) => ({ name, type: Ball, groups: ['saveable', 'ball'] })),
      ],
      play({ at }) {
        Object.assign(at('Level/Tidier/Tidy'), { name: 'Wild' }).reparent(at('Level'));
      },
      check: ({ childNames }) =>
        same([childNames('Level'), childNames('Level/Tidier')], [['Tidier', 'Wild'], ['Tidy2']]),
    };
  },

  'a marker that replaces itself with a ball': () => {
    class Marker extends Node {
      _ready() {
        const parent = this.getParent()!;
        parent.callDeferred(() => spawn(parent, new Ball(), 'Ball'));
        this.queueFree();
      }
    }
    return {
      classes: { Marker, Ball },
      level: [{ name: 'Marker', type: Marker }],
      play({ at, tree }) {
        tree.step(0);
        at('Level/Ball').bounces = 3;
      },
      check({ at, tree, childNames }) {
        tree.step(0);
        same([childNames('Level'), at('Level/Ball').bounces], [['Ball'], 3]);
      },
    };
  },

  'a reference to an unsaved node that _ready makes': () => {
    class Lamp extends Node {
      glow: Node | null = null;
      _ready() {
        this.callDeferred(() => this.addChild(Object.assign(new Node(), { name: 'Glow' })));
      }
    }
    return {
      classes: { Lamp },
      level: [{ name: 'Lamp', type: Lamp, ...SAVED }],
      play: ({ at }) => void (at('Level/Lamp').glow = at('Level/Lamp/Glow')),
      playOn: ({ at }) => at('Level/Lamp').free(),
      check({ at, childNames }) {
        same(childNames('Level/Lamp'), ['Glow']);
        is(at('Level/Lamp').glow, at('Level/Lamp/Glow'));
      },
    };
  },
};
