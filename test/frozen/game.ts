// The game that wrote the saves in v1/. Follow changes of the API here, but keep its names, fields and start-up.
import {
  binaryFormat,
  type Format,
  memoryStorage,
  registerCodec,
  SaveKitResource,
  SaveManager,
  type SaveStorage,
} from 'savekit';
import { Node, Node2D, Node3D, Project, SceneTree, Timer } from 'savekit/engine';
import { Matrix2, Vector3 } from 'three';

export const PASSWORD = 'se\u0301same';
export const SWORD = { damage: 7 };
export const WAND = { charges: 3 };

const groups = ['saveable'];

function add<T extends Node>(parent: Node, node: T, name: string, group: string | null = 'saveable'): T {
  node.name = name;
  if (group) node.addToGroup(group);
  return parent.addChild(node);
}

export class Thing extends Node3D {
  count = 1;
  holds: unknown = null;
}

export class Bag {
  size = 4;
  holds: unknown = null;
}

export class Purse {
  coins = 0;
  saveToDict() {
    return { pennies: this.coins * 100 };
  }
  loadFromDict(_, { pennies }) {
    this.coins = pennies / 100;
  }
}

/** A patch has merged it into `Bag`, so a remembered level lists two classes of that name. */
export class Sack {
  size = 9;
}

export class Stock extends SaveKitResource {
  items: string[] = [];
}

export class Nest extends Node {
  _eggs: Thing[] = [];
  _ready() {
    this._eggs = [0, 1, 2].map(() => add(this, new Thing(), 'Egg'));
  }
}

export class Board extends Node {
  _cells = new Map();
  saveToDict() {
    return { cells: this._cells };
  }
  loadFromDict(_, { cells }) {
    this._cells = cells;
  }
}

export class Diary extends Node2D {
  page = 1;
  draft = '';
  _ink = 'black';
  saveToDict(serializer) {
    const { draft: _, ...fields } = serializer.defaultSaveToDict();
    return { ...fields, ink: this._ink };
  }
  loadFromDict(deserializer, data) {
    deserializer.defaultLoadFromDict(data);
    this._ink = data.ink;
  }
}

export class Dragon extends Node3D {
  fire = 1;
}

/** No save has one. Its default shows savekit three's `Matrix2`, which older releases of three lack. */
class Turn {
  matrix = new Matrix2();
}

export class Rune {
  power = 1;
}

export interface Options {
  format?: Format;
  storage?: SaveStorage;
  /** The build that wrote the saves lacked a mod, two fields and two placed nodes, whose data it wrote back. */
  isLean?: boolean;
  migrations?: number;
}

export function start({
  format = binaryFormat(),
  storage = memoryStorage(),
  isLean = false,
  migrations = 2,
}: Options = {}) {
  const rules = new Stock();
  class Player extends Node3D {
    health = 100;
    stock = new Stock();
    rules: Stock | null = rules;
    aim: unknown = new Vector3();
    cooldown = new Timer();
    _ready() {
      add(this, this.cooldown, 'Cooldown');
    }
  }
  class LeanChest extends Node3D {
    gold = 10;
  }
  class Chest extends LeanChest {
    curse = 'none';
  }
  class LeanKey {
    teeth = 3;
  }
  class Key extends LeanKey {
    metal = 'iron';
  }

  const project = new Project('frozen', { version: '1.2.3' });
  const chest = isLean ? LeanChest : Chest;
  const classes = { Thing, Purse, Stock, Nest, Board, Diary, Turn, Player, Chest: chest };
  const mod = isLean ? { Key: LeanKey } : { Key, Dragon, Rune, Sack };
  for (const [name, type] of Object.entries({ ...classes, ...mod })) project.register(type, name);
  project.register(Bag, 'Bag', { formerly: isLean ? ['Sack'] : [] });
  registerCodec(project, RegExp, 'RegExp', {
    save: ({ source, flags }) => ({ source, flags }),
    load: ({ source, flags }) => new RegExp(source, flags),
  });
  project.defineAsset('res://sword', SWORD);
  if (!isLean) {
    project.defineAsset('res://wand', WAND);
    project.defineScene('res://lair', {
      type: Thing,
      groups,
      children: [{ name: 'Hoard', type: Thing, groups }],
    });
    registerCodec(project, URL, 'URL', { save: ({ href }) => href, load: (href) => new URL(href) });
  }

  const thing = (name: string, more = {}) => ({ name, type: Thing, groups, ...more });
  project.defineScene('res://cart', thing('Cart', { children: [thing('Wheel', { props: { count: 4 } })] }));
  project.defineScene('res://bush', { name: 'Bush', children: [thing('Berry')] });
  project.defineScene('res://pond', { name: 'Pond', children: isLean ? [] : [thing('Frog')] });
  project.defineScene('res://village', {
    name: 'Level',
    children: [
      { name: 'Fence' },
      { name: 'House', children: [{ name: 'Chest', type: chest, groups, props: { gold: 50 } }] },
      thing('Coin1'),
      thing('Coin2'),
      thing('Coin3', { id: 'the third coin' }),
      thing('Dog'),
      { name: 'Cart', scene: 'res://cart' },
      { name: 'Nest', type: Nest, groups },
      ...(isLean ? [] : [{ name: 'Well', type: chest, groups }]),
    ],
  });
  project.defineScene('res://forest', {
    name: 'Level',
    children: [
      thing('Hermit', { children: [thing('Hat')] }),
      thing('Owl'),
      thing('Stump'),
      thing('Wolf'),
      { name: 'Nest', type: Nest, groups },
    ],
  });
  project.defineScene('res://meadow', { name: 'Meadow', children: [thing('Flower')] });

  const tree = new SceneTree(project, { seed: 1 });
  const { root } = tree;
  add(root, new Node(), 'Hud', null);
  const player = add(root, new Player(), 'Player');
  const camp = add(root, new Node(), 'Camp', null);
  const tents = ['TentA', 'TentB'].map((name) => add(camp, new Thing(), name));
  const nest = add(root, new Nest(), 'Nest');
  const trophies = add(root, new Thing(), 'Trophies', 'profile');
  const migrated: number[] = [];
  const saves = new SaveManager(tree, {
    format,
    storage,
    allowMissing: isLean,
    globals: { day: 1, tutorial: true } as Record<string, any>,
    migrations: Array.from({ length: migrations }, (_, index) => () => void migrated.push(index)),
  });
  const profile = new SaveManager(tree, { format, storage, group: 'profile', world: false });
  const at = (path: string): any => root.getNode(path);
  return { project, tree, saves, profile, at, add, player, rules, tents, nest, trophies, migrated, Key };
}

export type Game = ReturnType<typeof start>;
