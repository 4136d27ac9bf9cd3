import { runInNewContext } from 'node:vm';
import { memoryStorage, SaveManager } from 'savekit';
import { callable, Node3D, Project, SceneTree, Signal } from 'savekit/engine';

const SWORD = { damage: 3 };
const ITEMS = { Axe: { edge: [1] }, Bow: { edge: [1] } };
const MAP = { rooms: [{ dark: true }, { dark: true }] };

class Health {
  hp = 5;
  changed = new Signal();
  _owner: object;
  constructor(owner) {
    this._owner = owner;
  }
}

class Poison {
  seconds: number;
  constructor(seconds: number) {
    this.seconds = Math.abs(seconds.valueOf());
  }
}

export class Hero extends Node3D {
  value: any = null;
  sword = SWORD;
  health = new Health(this);
  state = this.patrol;
  rang = new Signal();
  count = 0;
  patrol(this: Hero) {
    this.count++;
  }
  chase(this: Hero) {
    this.count += 2;
  }
  _process() {
    this.state();
    this.rang.emit();
  }
}

/** A hero beside a level. */
export default function game(options = {}) {
  const project = new Project('kinds');
  project.register(Hero, 'Hero');
  project.register(Health, 'Health');
  project.register(Poison, 'Poison', { create: ({ seconds }) => new Poison(seconds) });
  project.defineAssets('res://items', ITEMS);
  project.defineAsset('res://map', MAP);
  project.defineScene('res://town', { name: 'Town', children: [{ type: Hero, groups: ['saveable'] }] });
  project.defineScene('res://cave', { name: 'Cave' });
  const tree = new SceneTree(project);
  tree.root.addChild(new Hero()).addToGroup('saveable');
  const saves = new SaveManager(tree, { storage: memoryStorage(), ...options });
  saves.newGame('res://town');
  return saves;
}

const holds = (make) => (hero) => (hero.value = make(hero));

/** Each puts a kind of value into a hero, with how the command shows it. No two give the same world. */
export const KINDS: Record<string, [put: (hero: any) => unknown, shown: string]> = {
  "a class's constant": [holds(() => SWORD), '{damage: 3}'],
  'a copy in place of the constant': [(hero) => (hero.sword = hero.value = { damage: 3 }), '{damage: 3}'],
  'an entry of a table': [holds(() => ITEMS.Axe), 'asset "res://items/Axe"'],
  'an object in an entry': [holds(() => ITEMS.Bow.edge), 'asset "res://items/Bow/edge"'],
  'a part of an asset': [holds(() => MAP.rooms[0]), 'asset "res://map/rooms/0"'],
  'an equal part': [holds(() => MAP.rooms[1]), 'asset "res://map/rooms/1"'],
  'a list': [holds(() => [1]), '[1]'],
  'a frozen list': [holds(() => Object.freeze([1])), '[1]'],
  'a changed component': [(hero) => hero.health.hp--, 'Health {hp: 4}'],
  'an object with an argument': [holds(() => new Poison(2)), 'Poison {seconds: 2}'],
  'a method': [(hero) => (hero.state = hero.chase), 'method "chase"'],
  'a method in a list': [holds((hero) => [hero.chase]), '[method "Hero.chase"]'],
  'a field that play adds': [(hero) => (hero.mark = 1), '.mark = 1'],
  'a RegExp': [holds(() => /a/g), 'RegExp("/a/g")'],
  'another RegExp': [holds(() => /a/i), 'RegExp("/a/i")'],
  'a URL': [holds(() => new URL('res://town/')), 'URL("res://town/")'],
  'an ArrayBuffer': [holds(() => Uint8Array.of(1).buffer), 'ArrayBuffer'],
  'other bytes': [holds(() => Uint8Array.of(2).buffer), 'ArrayBuffer'],
  'a DataView': [holds(() => new DataView(Uint8Array.of(1).buffer)), 'DataView'],
  'an Error': [holds(() => new RangeError('far')), 'RangeError {message: "far"}'],
  'a boxed number': [holds(() => Object(-0)), 'Number(-0)'],
  'a symbol': [holds(() => [Symbol.for('a'), Symbol.for('a')]), '[Symbol("a"), Symbol("a")]'],
  'values from another realm': [
    holds(() => runInNewContext('[new Map([[1, { a: new Date(0) }]]), new Set([/b/]), Int8Array.of(1)]')),
    '[Map {1 => {…}}, Set [RegExp("/b/")], Int8Array [1]]',
  ],
  'a callable': [holds((hero) => callable(hero, 'chase')), 'callable(/root/Hero, "chase")'],
  'a connection': [(hero) => hero.rang.connect(callable(hero, 'chase')), '(connections)'],
  'a delayed call': [(hero) => hero.callLater(0.05, callable(hero, 'chase')), '(tweens)'],
  'a tween in a field': [
    (hero) => (hero.value = hero.createTween()).tweenProperty(hero, 'position:x', 4, 0.05),
    '(tweens)',
  ],
};
