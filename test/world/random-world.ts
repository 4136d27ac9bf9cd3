import { SaveKitResource } from 'savekit';
import { Node, Node2D, Node3D, Timer } from 'savekit/engine';
import { Vector3 } from 'three';
import { type Game, nodesOf, projectWith, SAVED, spawn } from '../support/world.ts';

class Bag extends SaveKitResource {
  items: unknown[] = [];
}

class Thing extends Node3D {
  count = 0;
  value: unknown = null;
  spot = new Vector3();
  bag = new Bag();
}

class Sprite extends Node2D {
  count = 1;
  value: unknown = 'new';
}

/** Overwrites its fields, and spawns saved nodes at once and deferred. */
class Hive extends Thing {
  _ready() {
    this.count = 100;
    this.bag.items.push(spawn(this, new Thing(), 'Bee'));
    this.callDeferred(() => spawn(this.addChild(new Node()), new Sprite(), 'Bee'));
  }
}

class Robot extends Thing {
  constructor() {
    super();
    this.value = spawn(this, new Sprite(), 'Arm');
  }
}

const thing = (name: string, more = {}) => ({ name, type: Thing, ...SAVED, ...more });
const level = (name: string) => ({
  name,
  children: [
    thing('A', { props: { count: 2, position: [1, 0, 0] }, children: [thing('B')] }),
    { name: 'Decor', children: [{ name: 'Cart', scene: 'res://cart', props: { count: 4 } }] },
    { name: 'House', scene: 'res://house' },
    { name: 'Empty' },
    thing('Hive', { type: Hive }),
  ],
});

export const project = projectWith(
  { Bag, Thing, Sprite, Hive, Robot },
  {
    cart: thing('Cart', { props: { count: 3 }, children: [{ name: 'Axle', children: [thing('Wheel')] }] }),
    house: {
      name: 'House',
      children: [thing('A', { type: Sprite }), { name: 'Cart', scene: 'res://cart', children: [thing('B')] }],
    },
    town: level('Town'),
    field: level('Field'),
  },
);

const pick = <T>(items: readonly T[], choice: number) => items[choice % items.length];
const NAMES = ['A', 'B', 'A2', 'Bee', 'Cart', 'Wheel', 'Hive', 'Node', '名 1'];
const MAKERS = [Thing, Sprite, Hive, Robot, Timer, Node].map((type) => () => new type());

function toggleGroup(node: Node, group: string) {
  if (node.isInGroup(group)) node.removeFromGroup(group);
  else node.addToGroup(group);
}

interface Choice {
  game: Game;
  /** Any node but the root and the level. */
  node: any;
  /** Any node. */
  other: any;
  saved: any[];
  n: number;
}

const EDITS: Record<string, (choice: Choice) => unknown> = {
  spawn: ({ other, n }) => spawn(other, pick(MAKERS, n)()),
  addUnsaved: ({ other, n }) => other.addChild(pick(MAKERS, n)()),
  addCart: ({ other }) => other.addChild(project.instantiate('res://cart')),
  addUnsavedHouse: ({ other }) => other.addChild(project.instantiate('res://house')),
  rename: ({ node, n }) => (node.name = pick(NAMES, n)),
  reparent: ({ node, other }) => nodesOf(node).includes(other) || node.reparent(other, false),
  reorder: ({ node, n }) => node.getParent().moveChild(node, n % node.getParent().getChildCount()),
  free: ({ node }) => node.free(),
  regroup: ({ node, n }) => toggleGroup(node, pick(['red', 'blue'], n)),
  toggleUnsaved: ({ node }) => toggleGroup(node, 'saveable'),
  count: ({ node, n }) => 'count' in node && (node.count = n % 5),
  move({ node, n }) {
    if ('position' in node) node.position.x = n % 3;
    if (node instanceof Node3D) node.rotation.y = n % 7;
    node.processPriority = n % 2;
  },
  link: ({ node, saved, n }) => 'value' in node && (node.value = pick([...saved, null], n)),
  share({ node, other, n }) {
    const key = pick(['bag', 'spot', 'value'], n);
    if (key in node && key in other) node[key] = other[key];
  },
  collect: ({ node, other, saved, n }) =>
    node.bag?.items.push(pick([other.bag, other.spot, { n }, ...saved], n)),
  step({ game, node, n }) {
    if (node instanceof Timer) node.start(2);
    game.tree.step(game.tree.random.next() * (n % 2));
  },
};

export const EDIT_NAMES = Object.keys(EDITS);

export type Edit = [name: string, node: number, other: number, n: number];

export function applyEdits(game: Game, edits: Edit[], sparesUnsaved = false) {
  for (const [name, nodeChoice, otherChoice, n] of edits) {
    const saved = game.tree.getNodesInGroup('saveable');
    const all = nodesOf(game.root);
    const movable = all.filter((node) => node !== game.root && node !== game.tree.currentScene);
    const node = pick(sparesUnsaved ? saved : movable, nodeChoice);
    if (!node || (sparesUnsaved && name.includes('Unsaved'))) continue;
    const other = pick(all, otherChoice);
    if (process.env.TRACE) console.log(name, node.getPath(), other.getPath(), n);
    EDITS[name]({ game, node, other, saved, n });
    game.tree.step(0);
  }
}
