import { Node, Node3D, Signal } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, SAVED, spawn } from '../support/world.ts';
import { inEachWay, inEachWayAndAtReturn } from './ways.ts';

class Wolf extends Node {
  died = new Signal();
  kill() {
    this.died.emit();
    this.free();
  }
}

class Level extends Node {
  kills = 0;
  add(wolf = new Wolf()) {
    spawn(this.getNode('Wolves'), wolf).died.connect(() => this.kills++);
  }
}

const roll = (node: Node, sides: number) => Math.floor(node.getTree().random.next() * sides);
const wolvesOf = ({ at }: Game): Wolf[] => at('Level/Wolves').getChildren();
const killOne = (game: Game) => wolvesOf(game)[0].kill();

function bootWith(classes: Record<string, any>, children: object[], type = Level) {
  const level = { name: 'Level', type, ...SAVED, children: [{ name: 'Wolves' }, ...children] };
  return () => launch(projectWith({ Wolf, Level: type, ...classes }, { level, town: {} }));
}

/** True if there are wolves, and the level counts each one's death once. */
function countsEach(game: Game) {
  const { length } = wolvesOf(game);
  for (const wolf of wolvesOf(game)) wolf.kill();
  return length > 0 && game.at('Level').kills === length;
}

describe('an untagged spawner that rolls how many wolves it adds elsewhere has wired them all', () => {
  class Den extends Node {
    _ready() {
      for (let count = 2 + roll(this, 500); count > 0; count--) this.getNode<Level>('/root/Level').add();
    }
  }
  class Hill extends Node {
    _ready() {
      // Its class is not registered.
      this.addChild(new (class extends Den {})()).name = 'Den';
    }
  }
  class Marker extends Den {
    _ready() {
      this.callDeferred(() => (super._ready(), this.queueFree()));
    }
  }
  const spawners = { 'if it is placed': Den, 'if another spawns it': Hill, 'if it frees itself': Marker };
  for (const [name, type] of Object.entries(spawners))
    inEachWayAndAtReturn(name, true, {
      boot: bootWith({ Spawner: type }, [{ type }]),
      since: killOne,
      after: countsEach,
    });
});

describe('an untagged generator', () => {
  class Maze extends Node {
    _ready() {
      for (let i = 0; i < 3; i++) this.addChild(new Node3D()).position.x = roll(this, 100);
    }
  }
  const wallsOf = (maze: Node) => maze.getChildren<Node3D>().map(({ position }) => position.x);
  const boots = {
    'in the level': bootWith({ Maze }, [{ type: Maze }]),
    'that is the level': () => launch(projectWith({ Maze }, { level: { type: Maze }, town: {} })),
  };

  for (const [where, boot] of Object.entries(boots)) {
    const after = ({ tree }: Game) => wallsOf(tree.currentScene!.getNodeOrNull('Maze') ?? tree.currentScene!);
    const first = boot();
    first.enter('level');
    inEachWayAndAtReturn(`${where} builds the same walls`, after(first), { boot, after });

    test(`${where} builds them again if the running game has rolled others`, () => {
      const other = boot();
      other.tree.random.seed(99);
      other.enter('level');
      expect(after(other)).not.toEqual(after(first));
      other.load(first.save());
      expect(after(other)).toEqual(after(first));
    });
  }
});

describe('tagged markers', () => {
  class Hunt extends Level {
    _ready() {
      for (const marker of this.getNode('Markers').getChildren()) {
        this.add();
        marker.free();
      }
    }
  }
  const markers = { name: 'Markers', children: ['A', 'B'].map((name) => ({ name, ...SAVED })) };
  inEachWayAndAtReturn('are there for the _ready that uses them up', [true, []], {
    boot: bootWith({}, [markers], Hunt),
    since: killOne,
    after: (game) => [countsEach(game), game.childNames('Level/Markers')],
  });

  class Culler extends Level {
    hasCulled = false;
    _ready() {
      if (!this.hasCulled) this.getNode('Markers/A').free();
      this.hasCulled = true;
      for (const { name } of this.getNode('Markers').getChildren())
        this.addChild(new Node()).name = `Icon${name}`;
    }
  }
  inEachWayAndAtReturn('that are freed for nothing stay away', ['Wolves', 'Markers', 'IconB'], {
    boot: bootWith({}, [markers], Culler),
    after: (game) => game.childNames('Level'),
  });

  let greetings = 0;
  class Greeter extends Node {
    _ready() {
      greetings++;
      this.queueFree();
    }
  }
  class Lister extends Level {
    _ready() {
      this.getChildren();
    }
  }
  inEachWayAndAtReturn('that free themselves never run again', 1, {
    boot: bootWith({ Greeter }, [{ type: Greeter, ...SAVED }], Lister),
    before(game) {
      greetings = 0;
      game.enter('level');
    },
    after: () => greetings,
  });
});

describe('a spawn with the name of a placed sibling', () => {
  const storyOf = (clears: boolean) => {
    class Den extends Node {
      _isAvenged = false;
      _ready() {
        if (clears) this.getNodeOrNull('Wolf')?.free();
        spawn(this, new Wolf(), 'Wolf');
        this.getNode<Wolf>('Wolf').died.connect(() => (this._isAvenged = true));
      }
    }
    const level = { name: 'Level', type: Den, children: [{ name: 'Wolf', type: Wolf, ...SAVED }] };
    return {
      boot: () => launch(projectWith({ Den, Wolf }, { level })),
      before(game: Game) {
        game.enter('level');
        if (!clears) game.at('Level/Wolf').free();
      },
      after({ at, childNames }: Game) {
        for (const wolf of at('Level').getChildren()) wolf.died.emit();
        return [childNames('Level'), at('Level')._isAvenged];
      },
    };
  };
  inEachWay('is not taken for that one once it is dead', [['Wolf2'], false], storyOf(false));
  inEachWay('has the name if start-up code had freed that one', [['Wolf'], true], storyOf(true));
});

describe('a level that wires a group and listens for new nodes', () => {
  class Foe extends Wolf {
    _ready() {
      this.addToGroup('foes');
    }
  }
  class Arena extends Level {
    _ready() {
      const wire = (node: Node) => node instanceof Foe && node.died.connect(() => this.kills++);
      this.getTree().getNodesInGroup('foes').forEach(wire);
      this.getTree().nodeAdded.connect(wire, { owner: this });
    }
  }
  const scenes = {
    level: { type: Arena, ...SAVED },
    pack: { name: 'Pack', ...SAVED, children: [{ type: Foe, ...SAVED }] },
    town: {},
  };
  inEachWayAndAtReturn('wires once the foe in a scene that play has added', 1, {
    boot: () => launch(projectWith({ Arena, Foe }, scenes)),
    before(game) {
      game.enter('level');
      game.at('Arena').addChild(game.project.instantiate('res://pack'));
    },
    after: ({ at }) => (at('Arena/Pack/Foe').kill(), at('Arena').kills),
  });
});
