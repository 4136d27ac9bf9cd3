import { SaveKitResource } from 'savekit';
import { Node, Node3D, type NodeDefinition, Timer } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Before extends Node3D {
  bag = ['rope'];
}

function oldSave() {
  const game = launch(projectWith({ Hero: Before }));
  spawn(game.root, new Before(), 'Hero').bag.push('lamp');
  return game.save();
}

class Brain {
  mood = 0;
  constructor(
    public owner: any = null,
    public _body: any = owner,
  ) {}
}

class Quests extends SaveKitResource {
  constructor(public owner: any = null) {
    super();
  }
}

class Sense {
  range = 1;
  #owner: unknown;
  constructor(owner?: unknown) {
    this.#owner = owner;
  }
  isOf(node: unknown) {
    return node === this.#owner;
  }
}

class After extends Before {
  brain = new Brain(this);
  quests = new Quests(this);
  sense = new Sense(this);
  active = this.bag;
  camera = { follows: this.position, sees: [this.brain] };
}

describe.each(['created', 'reused', 'reused after play'])(
  'the fields that a patch adds to a %s node',
  (how) => {
    function loaded() {
      const game = launch(projectWith({ Hero: After, Brain, Quests, Sense }));
      const live = how !== 'created' && spawn(game.root, new After(), 'Hero');
      if (live && how === 'reused after play') [live.brain.mood, live.active] = [5, []];
      game.load(oldSave());
      return { game, hero: game.at('Hero') };
    }

    test('lead to that node, so that it can be saved again', () => {
      const { game, hero } = loaded();
      expect([hero.brain.owner, hero.brain._body, hero.quests.owner].map((each) => each === hero)).toEqual([
        true,
        true,
        true,
      ]);
      expect([hero.brain.mood, hero.sense.isOf(hero)]).toEqual([0, true]);
      expect(game.load(game.save()).leftOver).toEqual([]);
    });

    test('share what the constructor shared', () => {
      const { hero } = loaded();
      expect(hero.active).toBe(hero.bag);
      expect(hero.bag).toEqual(['rope', 'lamp']);
      expect(hero.camera.follows).toBe(hero.position);
      expect(hero.camera.sees[0]).toBe(hero.brain);
    });
  },
);

test('loadFromDict gets the fields that a patch has moved into the dictionary', () => {
  class Private extends Node3D {
    _bag: unknown;
    saveToDict() {
      return { bag: this._bag };
    }
    loadFromDict(_, data) {
      this._bag = data.bag;
    }
  }
  const game = launch(projectWith({ Hero: Private }));
  game.load(oldSave());
  expect(game.at('Hero')._bag).toEqual(['rope', 'lamp']);
});

test('unnamed nodes stay the same objects when a patch renames their class', () => {
  class Colony extends Node {
    gold = 0;
  }
  const first = launch(projectWith({ Town: Colony }));
  for (const gold of [5, 6]) spawn(first.root, new Colony()).gold = gold;
  let bytes = first.save();
  for (const run of [0, 1]) {
    const game = launch(projectWith());
    game.project.register(Colony, 'Colony', { formerly: ['Town'] });
    const colonies = [spawn(game.root, new Colony()), spawn(game.root, new Colony())];
    expect(game.load(bytes).removed).toEqual([]);
    expect(colonies.map((colony) => colony.gold++)).toEqual([5 + run, 6 + run]);
    bytes = game.save();
  }
});

describe.each([false, true])('an added component (the node is reused: %s)', (isReused) => {
  class Part {
    constructor(public held: any = null) {}
  }
  class Gun {
    timer = new Timer();
  }
  class Bag extends SaveKitResource {
    slots = [new Part(this)];
  }
  class First extends Node {
    items = ['rope'];
    cooldown = new Timer();
    _ready() {
      this.addChild(this.cooldown);
    }
  }
  class Second extends First {
    hotbar = new Part(this.items);
    watch = new Part(this.cooldown);
    gun = new Gun();
    bag = new Bag();
    override _ready() {
      super._ready();
      this.addChild(this.gun.timer);
    }
  }

  test('holds the live list, nodes and resource', () => {
    const first = launch(projectWith({ Hero: First }));
    spawn(first.root, new First());
    const game = launch(projectWith({ Hero: Second, Part, Gun, Bag }));
    if (isReused) spawn(game.root, new Second());
    game.load(first.save());
    const { hotbar, items, watch, cooldown, gun, bag } = game.at('Hero');
    expect([hotbar.held === items, watch.held === cooldown, bag.slots[0].held === bag]).toEqual([
      true,
      true,
      true,
    ]);
    expect(gun.timer.isInsideTree()).toBe(true);
  });
});

test('a placed node that a patch adds keeps a value that its getter takes from a child', () => {
  class Sign extends Node {
    get text() {
      return this.getChildren()[0].name;
    }
    set text(text) {
      this.getChildren()[0].name = text;
    }
  }
  const release = (children: NodeDefinition[]) => {
    const game = launch(projectWith({ Sign }, { town: { name: 'Town', ...SAVED, children } }));
    game.enter('town');
    return game;
  };
  const game = release([{ type: Sign, ...SAVED, children: [{ name: 'Welcome' }] }]);
  game.load(release([]).save());
  expect(game.at('Town/Sign').text).toBe('Welcome');
});

describe('an added field that reaches its node through a closure or a private field', () => {
  class Alarm {
    rings = 0;
    readonly #onRing: () => void;
    constructor(onRing = () => {}) {
      this.#onRing = onRing;
    }
    ring() {
      this.rings++;
      this.#onRing();
    }
  }
  class Guard extends Before {
    #frights = 0;
    alarm: Alarm | null = new Alarm(() => this.#frights++);
    posts = { gate: [new Alarm(() => this.#frights++)] };
    get frights() {
      return this.#frights;
    }
  }

  test.each<[string, (guard: Guard) => unknown]>([
    ['left it alone', () => {}],
    ['changed it', (guard) => (guard.alarm!.rings = guard.posts.gate[0].rings = 5)],
    ['taken it away', (guard) => ([guard.alarm, guard.posts.gate] = [null, []])],
  ])('leads to the reused node, where play has %s', (_, play) => {
    const game = launch(projectWith({ Hero: Guard, Alarm }));
    const guard = spawn(game.root, new Guard(), 'Hero');
    play(guard);
    game.saves.loadSceneTreeFromMemory(oldSave());
    for (const alarm of [guard.alarm!, guard.posts.gate[0]]) alarm.ring();
    expect([guard.frights, guard.alarm!.rings, guard.posts.gate[0].rings]).toEqual([2, 1, 1]);
  });
});
