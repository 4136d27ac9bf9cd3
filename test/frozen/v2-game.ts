// The game that wrote the saves in v2/. Follow changes of the API here, but keep its names, fields and start-up.
import {
  binaryFormat,
  type Format,
  memoryStorage,
  registerMove,
  SaveManager,
  type SaveStorage,
} from 'savekit';
import { callable, type DelayedCall, Node, Node3D, Project, SceneTree, Signal, Timer } from 'savekit/engine';
import { createSaves } from 'savekit/state';

const groups = ['saveable'];

export const Items = { Sword: { damage: 5, hit: () => 'cut' }, Potion: { heals: 20 } };
export const QUEST = { steps: [{ goal: 'find' }, { goal: 'return' }] };

export interface Options {
  format?: Format;
  storage?: SaveStorage;
  /** A later build, whose hero starts with a store of stone too. */
  hasStone?: boolean;
  /** The build before the one that wrote the saves, in which the village had Mira. */
  isEarlier?: boolean;
}

export function start({
  format = binaryFormat(),
  storage = memoryStorage(),
  hasStone,
  isEarlier,
}: Options = {}) {
  const tribe = { anger: 0, name: 'Grey' };
  const weather = { rain: 0 };

  class Health {
    hp = 10;
    died = new Signal();
    constructor(readonly _owner?: Node) {}
  }
  class Poison {
    readonly #total: number;
    constructor(public seconds: number) {
      this.#total = seconds;
    }
    total() {
      return this.#total;
    }
  }
  class Bullet extends Node3D {
    shots = 0;
    _ready() {
      this.shots++;
    }
  }
  class Door extends Node3D {
    swings = 0;
    glow = 0;
    toggle(by = 1) {
      this.swings += by;
    }
    setGlow(glow: number) {
      this.glow = glow;
    }
  }
  class Lever extends Node {
    pulled = new Signal();
    rung = new Signal();
    rings = 0;
    _ready() {
      this.rung.connect(callable(this, 'count'), { once: true });
      this.callLater(0.25, callable(this, 'count'));
      this.addChild(Object.assign(new Timer(), { name: 'Chime' }));
    }
    count() {
      this.rings++;
    }
  }
  class Ghost extends Node {
    weather = weather;
  }
  class Crop extends Node3D {
    growth = 0;
    afterReturn(seconds: number) {
      this.growth += seconds;
    }
  }
  class Hero extends Node3D {
    health = new Health(this);
    states = { idle: new Health(this), hurt: new Health(this) };
    state = this.rest;
    tribe = tribe;
    stock: Record<string, number> = hasStone ? { wood: 0, rope: 1, stone: 4 } : { wood: 0, rope: 1 };
    spares = [new Bullet(), new Bullet()];
    fuse: DelayedCall | null = null;
    answered = new Signal();
    gold = 0;
    holds: any = null;
    rest() {}
    patrol() {}
    pay(gold: number) {
      this.gold += gold;
    }
  }

  const project = new Project('frozen-2', { version: '2.0.0' });
  const classes = { Health, Bullet, Door, Lever, Ghost, Crop, Hero };
  for (const [name, type] of Object.entries(classes)) project.register(type, name);
  project.register(Poison, 'Poison', { create: (saved) => new Poison(saved.seconds) });
  project.defineAssets('res://items', Items);
  project.defineAsset('res://quest', QUEST);
  const crop = (name: string) => ({ name, type: Crop, groups });
  const mira = [crop('Mira')];
  project.defineScene('res://plot', { name: 'Plot', children: [crop('Kale'), crop('Leek')] });
  project.defineScene('res://village', {
    name: 'Village',
    children: [
      ...['Oats', 'Rye', 'Weed', 'Corn'].map(crop),
      { name: 'East', scene: 'res://plot' },
      { name: 'West', scene: 'res://plot' },
      ...(isEarlier ? mira : []),
    ],
  });
  project.defineScene('res://hall', {
    name: 'Hall',
    children: [
      { name: 'Door', type: Door, groups },
      { name: 'Lever', type: Lever, groups },
    ],
  });
  project.defineScene('res://forest', {
    name: 'Forest',
    children: [crop('Fern'), ...(isEarlier ? [] : mira)],
  });
  if (!isEarlier) registerMove(project, 'res://village#Mira', 'res://forest#Mira');

  const tree = new SceneTree(project, { seed: 2 });
  const hero = tree.root.addChild(new Hero());
  hero.addToGroup('saveable');
  const saves = new SaveManager(tree, { format, storage, globals: { flags: { met: false } } });
  const journal = { pages: [{ text: 'blank' }], bookmark: null as unknown };
  const store = { panels: ['map'] };
  saves.track('journal', journal);
  saves.bind('ui', { save: () => store.panels, load: (panels) => void (store.panels = panels) });
  const at = (path: string): any => tree.root.getNode(path);
  const go = (scene: string) => (tree.changeScene(scene), tree.step(0));
  const run = (seconds: number) => {
    for (let time = 0; time < seconds; time += 0.25) tree.step(0.25);
  };
  return { ...classes, Poison, tree, saves, hero, tribe, weather, journal, store, at, go, run };
}

/** A game without the engine. */
export function startCity(format: Format, storage: SaveStorage = memoryStorage()) {
  class Citizen {
    #mood = 0;
    home: object | null = null;
    constructor(public name: string) {}
    cheer(mood: number) {
      this.#mood = mood;
    }
    moodOf() {
      return this.#mood;
    }
  }
  const city = { funds: 100, hall: { floors: 1 }, citizens: [] as Citizen[] };
  const accessors = { mood: { get: (each) => each.moodOf(), set: (each, mood) => each.cheer(mood) } };
  const saves = createSaves('frozen-city', {
    format,
    storage,
    classes: { Citizen: { type: Citizen, create: (saved) => new Citizen(saved.name), accessors } },
    assets: { Items },
  });
  saves.track('city', city);
  return { saves, city, Citizen };
}
