import { checkpoint, registerCodec } from 'savekit';
import { Node } from 'savekit/engine';
import { describe, expect, test } from 'vitest';
import { type Game, launch, projectWith, spawn } from '../support/world.ts';

class Site extends Node {
  crew: unknown[] = [];
  cap = 1;
  id = '';
}

class Speed {
  owner: any = null;
  #value = 0;
  get value() {
    return this.#value;
  }
  set value(value) {
    this.owner?.getTree();
    this.#value = Math.min(value, this.owner?.top ?? 0);
  }
}

class Worker extends Node {
  input: string[] = [];
  top = 1;
  speed = new Speed();
  index: any = null;
  #site: Site | null = null;
  #load = 0;
  get site() {
    return this.#site;
  }
  set site(site) {
    this.#site = site;
    this.input.length = 0;
    site?.crew.push(this);
  }
  get load() {
    return this.#load;
  }
  set load(load) {
    this.#load = Math.min(load, this.site?.cap ?? 0);
  }
}

class Card {
  _id = '';
  _loads = 0;
  get id() {
    return this._id;
  }
  saveToDict() {
    return { id: this._id };
  }
  loadFromDict(_, { id }) {
    this._id = id;
    this._loads++;
  }
}

class Index {
  byId: Map<string, any>;
  constructor(items: any[]) {
    this.byId = new Map(items.map((item) => [item.id, item]));
  }
}

const project = projectWith({ Site, Speed, Worker, Card });
registerCodec(project, Index, 'Index', {
  save: ({ byId }) => [...byId.values()],
  load: (items: any) => new Index(items),
});

function restarted(game: Game) {
  const next = launch(project);
  next.load(game.save());
  return next;
}

function undone(game: Game) {
  const taken = checkpoint(game.saves);
  Object.assign(game.at('Site'), { cap: 1, id: 'other' });
  Object.assign(game.at('Worker'), { site: null, load: 0, top: 0 });
  taken.restore();
  return game;
}

describe.each([restarted, undone])('%o', (resume) => {
  function start() {
    const game = launch(project);
    return { game, worker: spawn(game.root, new Worker()), site: spawn(game.root, new Site()) };
  }

  test('setters neither change saved collections nor limit a value by what is not loaded yet', () => {
    const { game, worker, site } = start();
    site.cap = worker.top = 50;
    Object.assign(worker, { site, load: 20 }).input.push('ore');
    Object.assign(worker.speed, { owner: worker, value: 40 });
    const { at } = resume(game);
    const { input, load, speed } = at('Worker');
    expect([input, at('Site').crew.length, load, speed.value]).toEqual([['ore'], 1, 20, 40]);
  });

  test("a codec's data holds nodes that are filled, and objects that have had their dictionary", () => {
    const { game, worker, site } = start();
    site.id = 'a';
    worker.index = [new Index([site]), new Index([Object.assign(new Card(), { _id: 'b' })])];
    const [nodes, cards] = resume(game).at('Worker').index;
    expect([[...nodes.byId.keys()], cards.byId.get('b')?._loads]).toEqual([['a'], 1]);
  });
});

test('a setter or codec that throws for a node that is not filled yet gets another try, after start-up code', () => {
  class Sword extends Node {
    stats: any = null;
    level = 0;
    _ready() {
      this.level = 1;
    }
  }
  class Knight extends Node {
    rack: any = null;
    _sword: any = null;
    _damage = 0;
    get sword() {
      return this._sword;
    }
    set sword(sword) {
      this._damage = sword ? sword.stats.damage : 0;
      this._sword = sword;
    }
  }
  class Rack {
    power: number;
    constructor(public sword: Sword) {
      this.power = sword.stats.damage * sword.level;
    }
  }
  const game = launch(projectWith({ Sword, Knight }));
  registerCodec(game.project, Rack, 'Rack', {
    save: ({ sword }) => sword,
    load: (sword: any) => new Rack(sword),
  });
  const knight = spawn(game.root, new Knight());
  const sword = Object.assign(spawn(knight, new Sword()), { stats: { damage: 3 }, level: 7 });
  Object.assign(knight, { sword, rack: new Rack(sword) });
  const bytes = game.save();
  sword.free();
  game.load(bytes);
  expect([knight._damage, knight.rack.power]).toEqual([3, 21]);
});
