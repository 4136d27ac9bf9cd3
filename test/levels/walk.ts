import fc from 'fast-check';
import { checkpoint, type Format, type Migration, SaveKitResource } from 'savekit';
import { Node, Node3D, Project, SceneTree, Timer } from 'savekit/engine';
import assert from 'node:assert/strict';
import { portrait } from './portrait.ts';
import { alive, Game, moveUnder, placed, spawn } from './support.ts';

class Bag extends SaveKitResource {
  items: unknown[] = [];
}

class Thing extends Node3D {
  count = 0;
  friend: Thing | null = null;
  bag: { items: unknown[] } = { items: [] };
}

class Trader extends Thing {
  override bag = new Bag();
}

class Nest extends Thing {
  _ready() {
    this.count = 50;
    spawn(this, new Thing(), 'Egg');
  }
}

class Farm extends Thing {
  _ready() {
    const timer = spawn(this, new Timer(), 'Growth');
    timer.timeout.connect(() => (this.count += 1 + this.getTree().random.next()), { owner: this });
    timer.start(0.7);
  }
}

class Safe extends Thing {
  #code = 0;

  turn() {
    return ++this.#code;
  }

  saveToDict(serializer) {
    return { ...serializer.defaultSaveToDict(), code: this.#code };
  }

  loadFromDict(deserializer, data) {
    deserializer.defaultLoadFromDict(data);
    this.#code = data.code;
  }
}

const TYPES = { Thing, Trader, Nest, Farm, Safe };
const LEVELS = ['res://a', 'res://b', 'res://c'];
const CHUNKS = ['West', 'East'];
const project = new Project('walk');
for (const [name, type] of Object.entries({ ...TYPES, Bag })) project.register(type, name);
project.defineScene(
  'res://cart',
  placed('Cart', Thing, { children: [placed('Load', Thing, { props: { count: 3 } })] }),
);
project.defineScene('res://a', {
  name: 'A',
  children: [placed('Rock', Thing), placed('Trader', Trader, { props: { count: 5 } }), placed('Nest', Nest)],
});
project.defineScene('res://b', {
  name: 'B',
  children: [
    { name: 'Yard', children: [placed('Farm', Farm), { scene: 'res://cart' }] },
    placed('Safe', Safe),
  ],
});
project.defineScene(
  'res://c',
  placed('C', Thing, { children: [placed('Rock', Thing), { scene: 'res://cart' }] }),
);

project.defineScene('res://chunk', { children: [placed('Ore', Thing), placed('Nest', Nest)] });

const build = (root: Node) => spawn(spawn(root, new Trader(), 'Party'), new Thing(), 'Hero');
const newGlobals = () => ({ friend: null, bag: { items: [] }, count: 0 });

interface World {
  tree: SceneTree;
  globals: any;
  level: () => Node;
  travel: (path: string) => void;
  load: (key: string) => Node;
  unload: (chunk: Node) => void;
}

/** The game with no savekit: a level that is left simply waits outside the tree. */
function modelWorld(): World {
  const tree = new SceneTree(project, { seed: 7 });
  const levels = new Map<string, Node>();
  let level: Node;
  build(tree.root);
  function travel(path: string) {
    tree.step(0);
    if (level) tree.root.removeChild(level);
    levels.set(path, (level = tree.root.addChild(levels.get(path) ?? project.instantiate(path))));
  }
  travel(LEVELS[0]);
  return {
    tree,
    globals: newGlobals(),
    level: () => level,
    travel,
    load: (key) => spawn(tree.root, levels.get(key) ?? project.instantiate('res://chunk')),
    unload: (chunk) => (levels.set(chunk.name, chunk), tree.root.removeChild(chunk)),
  };
}

function worldOf({ tree, saves }: Game): World {
  function travel(path: string) {
    tree.changeScene(path);
    tree.step(0);
  }
  return {
    tree,
    globals: saves.globals,
    level: () => tree.currentScene!,
    travel,
    load: (key) => saves.levels.load('res://chunk', { key, parent: tree.root }),
    unload: (chunk) => saves.levels.unload(chunk, chunk.name),
  };
}

const isFixed = (node: Node) => node.name === 'Party' || LEVELS.includes(node.sceneFilePath);

function move(node: Thing | null, parent: Node) {
  if (node && !isFixed(node)) moveUnder(parent, node);
}

function stream(world: World, key: string) {
  const chunk = world.tree.root.getNodeOrNull(key);
  if (chunk) world.unload(chunk);
  else world.load(key).name = key;
}

type Action = (a: Thing, b: Thing, n: number, world: World) => unknown;

const ACTIONS: Record<string, Action> = {
  set: (a, _b, n) => (a.count = n % 6),
  shift: (a, _b, n) => (a.position.x = n % 3),
  turn: (a) => a instanceof Safe && (a.count = a.turn()),
  spawn: (a, _b, n) => spawn(a, new (Object.values(TYPES)[n % 5])()),
  spawnScene: (_a, _b, _n, world) => world.level().addChild(project.instantiate('res://cart')),
  free: (a) => isFixed(a) || a.free(),
  rename: (a, _b, n) => isFixed(a) || (a.name = `Named${n % 3}`),
  reorder: (a) => isFixed(a) || a.getParent()!.moveChild(a, 0),
  reparent: (a, b) => move(a, b),
  pickUp: (a, _b, _n, { tree }) => move(a, tree.root.getNode('Party')),
  putDown: (a, _b, _n, world) => move(a, world.level()),
  refer: (a, b) => (a.friend = b),
  referFromParty: (a, _b, _n, { tree }) => (tree.root.getNode<Thing>('Party').friend = a),
  referFromGlobals: (a, _b, _n, { globals }) => (globals.friend = a),
  passReference: (a, b, n, { globals }) => (a.friend = alive((n % 2 ? b : globals).friend)),
  dropReference: (a, _b, n, { globals }) => ((n % 2 ? a : globals).friend = null),
  editFriend: (a) => alive(a.friend) && a.friend!.count++,
  fillFriendsBag: (a, _b, n) => alive(a.friend)?.bag.items.push(n),
  freeFriend: (a) => alive(a.friend) && !isFixed(a.friend!) && a.friend!.free(),
  summonFriend: (a) => move(alive(a.friend), a),
  share: (a, b) => (a.bag = b.bag),
  shareWithGlobals: (a, _b, n, { globals }) => (n % 2 ? (globals.bag = a.bag) : (a.bag = globals.bag)),
  newBag: (a, _b, n) => (a.bag = n % 2 ? new Bag() : { items: [] }),
  fill: (a, b, n) => a.bag.items.push([n, { n }, b, b.bag][n % 4]),
  passItem: (a, b) => a.bag.items.push(b.bag.items.at(-1)),
  roll: (a, _b, _n, { tree }) => (a.count = tree.random.next()),
  wait: (_a, _b, n, { tree }) => tree.step((1 + (n % 4)) / 8),
  stream: (_a, _b, n, world) => stream(world, CHUNKS[n % 2]),
  travel: (_a, _b, n, world) => world.travel(LEVELS[n % 3]),
};

type Step = [action: string, a: number, b: number, n: number];

function act(world: World, [action, a, b, n]: Step) {
  const things = world.tree.getNodesInGroup('saveable').filter((node) => node instanceof Thing);
  ACTIONS[action](things[a % things.length], things[b % things.length], n, world);
}

/** Play that the next load must undo. */
function detour(game: Game, [, a, b, n]: Step) {
  const names = Object.keys(ACTIONS);
  for (let i = 0; i < n % 8; i++)
    act(worldOf(game), [
      i % 3 === 2 ? 'travel' : names[(a * 12 + b + 11 * i) % names.length],
      a + i,
      b,
      n + i,
    ]);
}

const INTERRUPTIONS: Record<string, (game: Game, step: Step, start: (isPatched?: boolean) => Game) => Game> =
  {
    save: (game) => (game.save(), game),
    restart: (game, _step, start) => start().load(game.save()),
    patch: (game, _step, start) => start(true).load(game.save()),
    load(game, step) {
      const bytes = game.save();
      detour(game, step);
      return game.load(bytes);
    },
    restartAndPlay(game, step, start) {
      const next = start().go('a');
      detour(next, step);
      return next.load(game.save());
    },
    checkpoint(game, step) {
      const taken = checkpoint(game.saves);
      for (let i = 0; i <= step[1] % 2; i++) {
        detour(game, step);
        taken.restore();
      }
      return game;
    },
  };

function tour(world: World): string[] {
  for (const key of CHUNKS) if (!world.tree.root.getNodeOrNull(key)) stream(world, key);
  return LEVELS.flatMap((path) => {
    world.travel(path);
    for (const node of world.tree.getNodesInGroup('saveable'))
      if (node instanceof Safe) node.count += node.turn();
    return [...portrait(world.tree, world.globals), `roll ${world.tree.random.next()}`];
  });
}

export function checkWalk(steps: Step[], format: () => Format) {
  const migrations: Migration[] = [];
  function start(isPatched = false) {
    if (isPatched) migrations.push(() => {});
    return new Game(project, build, { format: format(), globals: newGlobals(), migrations });
  }
  const model = modelWorld();
  const plain = worldOf(start().go('a'));
  let game = start().go('a');
  for (const step of steps) {
    if (step[0] in INTERRUPTIONS) game = INTERRUPTIONS[step[0]](game, step, start);
    else for (const world of [model, plain, worldOf(game)]) act(world, step);
  }
  const expected = tour(model);
  assert.deepEqual(tour(plain), expected, 'the walk with no saves');
  assert.deepEqual(tour(worldOf(game)), expected, 'the walk with saves');
}

const names = [
  ...Object.keys(ACTIONS),
  ...Object.keys(INTERRUPTIONS),
  ...Array(5).fill('travel'),
  'stream',
  'stream',
];
export const walks = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(11), fc.nat(11), fc.nat(59)), {
  maxLength: 80,
  size: 'max',
});
