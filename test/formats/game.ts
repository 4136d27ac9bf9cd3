import {
  type Format,
  memoryStorage,
  registerCodec,
  SaveKitResource,
  SaveManager,
  type SaveManagerOptions,
} from 'savekit';
import { Node, Node2D, Node3D, Project, SceneTree, Timer } from 'savekit/engine';
import { Color, Vector3 } from 'three';

export class Bag extends SaveKitResource {
  items: unknown[] = [];
}

export class Hero extends Node3D {
  health = 100;
  title = 'novice';
  bag = new Bag();
  friend: Node | null = null;
  treasure: unknown = null;
}

export class Coin extends Node3D {
  worth = 1;
}

class Safe extends Node2D {
  _code = 0;

  saveToDict(serializer) {
    return { ...serializer.defaultSaveToDict(), code: this._code };
  }

  loadFromDict(deserializer, data) {
    deserializer.defaultLoadFromDict(data);
    this._code = data.code;
  }
}

class Seal {
  readonly mark: unknown;

  constructor(mark: unknown) {
    this.mark = mark;
  }
}

const groups = ['saveable'];
export const project = new Project('formats', { version: '1.0' });
for (const [name, type] of Object.entries({ Bag, Hero, Coin, Safe })) project.register(type, name);
registerCodec(project, Seal, 'Seal', { save: (seal) => seal.mark, load: (mark) => new Seal(mark) });
const SWORD = project.defineAsset('res://sword', { damage: 3 });
project.defineScene('res://coin', { type: Coin, groups });
project.defineScene('res://cave', {
  name: 'Cave',
  children: [
    { name: 'Prize', scene: 'res://coin', props: { position: [1, 0, 2] } },
    { name: 'Lost', scene: 'res://coin' },
    { name: 'Mira', type: Hero, groups },
  ],
});
project.defineScene('res://town', {
  name: 'Town',
  children: [{ name: 'Wall' }, { name: 'Safe', type: Safe, groups }, { name: 'Clock', type: Timer, groups }],
});

export function start(format?: Format, options: SaveManagerOptions = {}) {
  const tree = new SceneTree(project);
  const hero = tree.root.addChild(new Hero());
  hero.addToGroup('saveable');
  const saves = new SaveManager(tree, { format, storage: memoryStorage(), globals: { day: 1 }, ...options });
  return {
    tree,
    hero,
    saves,
    save: () => saves.saveSceneTreeInMemory(),
    load: (bytes) => saves.loadSceneTreeFromMemory(bytes),
  };
}

export type Game = ReturnType<typeof start>;

/** A game whose save has every kind of record and value. */
export function played(format?: Format, options?: SaveManagerOptions): Game {
  const game = start(format, options);
  const { tree, hero, saves } = game;
  saves.newGame('res://cave');
  tree.currentScene!.getNode('Lost').free();
  tree.currentScene!.getNode<Coin>('Prize').worth = 5;
  hero.friend = tree.currentScene!.getNode('Mira');
  tree.changeScene('res://town');
  tree.step(0.25);
  const town = tree.currentScene!;
  town.getNode<Timer>('Clock').start(3);
  town.getNode<Safe>('Safe')._code = 1234;
  town.addChild(project.instantiate('res://coin')).addToGroup('shiny');
  const voxels = new Uint8Array(Array.from({ length: 260 }, (_, i) => i % 7));
  const spot = new Vector3(0.1, -0, NaN);
  hero.health = 73;
  hero.position.set(1.5, Math.PI, -3);
  hero.rotation.y = 4;
  hero.bag.items.push('rope', SWORD, hero.bag, { count: 2, $odd: undefined }, town.getNode('Wall'));
  hero.treasure = [
    new Map<unknown, unknown>([
      [1, new Set([2n ** 70n])],
      ['spot', spot],
    ]),
    [spot, hero.position, new Color(1, 0.5, 0), new Date(86_400_000), new Seal('wax'), Object.create(null)],
    [voxels, voxels.subarray(4, 8), new Float32Array([0.1]), Infinity, 1e-7, 2 ** 40, 'naïve 🎲 \ud800'],
  ];
  saves.globals.day = 3;
  return game;
}

export function withCoins(game: Game, count: number): Game {
  for (let i = 0; i < count; i++)
    game.tree.root.addChild(project.instantiate<Coin>('res://coin')).position.x = Math.sin(i);
  return game;
}

export const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
export const bytesOf = (text: string) => new TextEncoder().encode(text);

export { dice } from './dice.ts';
