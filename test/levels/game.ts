import { SaveKitResource } from 'savekit';
import { Node, Node3D, Project, Timer } from 'savekit/engine';
import { Game, type Options, placed, spawn } from './support.ts';

export class Inventory extends SaveKitResource {
  items: unknown[] = [];
}

export class Thing extends Node3D {
  count = 0;
  link: any = null;
}

export class Player extends Thing {
  inventory = new Inventory();
}

export class Door extends Thing {
  isOpen = false;
  closings = 0;

  _ready() {
    this.getNode<Timer>('Closer').timeout.connect(() => this.close(), { owner: this });
  }

  open() {
    this.isOpen = true;
    this.getNode<Timer>('Closer').start();
  }

  close() {
    this.isOpen = false;
    this.closings++;
  }
}

/** Its start-up code overwrites a field and spawns a child. */
export class Guard extends Thing {
  health = 0;
  _readies = 0;

  _ready() {
    this._readies++;
    this.health = 100;
    spawn(this, new Thing(), 'Dog');
  }
}

export class Safe extends Thing {
  _code = 0;
  _saves = 0;
  _loads: boolean[] = [];

  saveToDict(serializer) {
    this._saves++;
    return { ...serializer.defaultSaveToDict(), code: this._code };
  }

  loadFromDict(deserializer, data) {
    this._loads.push(this.isInsideTree());
    deserializer.defaultLoadFromDict(data);
    this._code = data.code;
  }
}

export class Gambler extends Thing {
  _ready() {
    this.afterLoad();
  }

  beforeLoad() {
    this.afterLoad();
  }

  afterLoad() {
    this.getTree().random.next();
  }
}

/** An open world, whose start-up code loads the chunk that it is told to. */
export class Overworld extends Thing {
  _ready() {
    if (this.link) managers.get(this.getTree())!.levels.load('res://chunk', { key: this.link, parent: this });
  }
}

const managers = new WeakMap<object, Game['saves']>();

export const project = new Project('levels');
for (const [name, type] of Object.entries({
  Inventory,
  Thing,
  Player,
  Door,
  Guard,
  Safe,
  Gambler,
  Overworld,
}))
  project.register(type, name);
project.defineScene('res://title', { name: 'Title', children: [placed('Cursor', Thing)] }, { menu: true });
project.defineScene('res://elsewhere', { name: 'Elsewhere', children: [placed('Crate', Thing)] });
project.defineScene('res://a', {
  name: 'A',
  type: Node3D,
  children: [
    placed('Crate', Thing, { props: { count: 3, position: [1, 0, 2] } }),
    placed('Mira', Thing, { children: [{ name: 'Mesh' }, placed('Hat', Thing)] }),
    placed('Door', Door, { children: [placed('Closer', Timer, { props: { waitTime: 10, oneShot: true } })] }),
    placed('Guard', Guard),
    placed('Safe', Safe),
    { name: 'Statue' },
  ],
});
project.defineScene('res://b', {
  name: 'B',
  type: Node3D,
  children: [placed('Key', Thing), placed('Chest', Player)],
});
project.defineScene('res://casino', { name: 'Casino', children: [placed('Gambler', Gambler)] });
project.defineScene('res://overworld', placed('Overworld', Overworld));
project.defineScene('res://chunk', { name: 'Chunk', children: [placed('Oak', Thing), placed('Ore', Thing)] });

export const newGlobals = () => ({ day: 1, flags: new Set<string>(), link: null as any });

export function build(root: Node) {
  spawn(root, new Player(), 'Player');
  spawn(root, new Thing(), 'Quest');
  root.addChild(new Thing()).name = 'Hud';
}

/** Starts on the title screen. */
export function start(options: Options = {}): Game {
  const game = new Game(project, build, { globals: newGlobals(), ...options });
  managers.set(game.tree, game.saves);
  return game.go('title');
}
