import fc from 'fast-check';
import { checkpoint, type Format, memoryStorage } from 'savekit';
import { Node, type SceneTree } from 'savekit/engine';
import assert from 'node:assert/strict';
import { projectWith } from '../support/world.ts';
import { portrait } from './portrait.ts';
import { alive, Game, moveUnder, type Options, placed, spawn } from './support.ts';

const LEVELS = ['res://coast', 'res://plains', 'res://inn'];
const CELLS = [0, 1, 2, 3];
const HOOKS = [
  'sceneChanging',
  'sceneChanged',
  'level ready',
  'level exit',
  'level afterLoad',
  'chunk ready',
  'chunk exit',
  'chunk afterLoad',
] as const;
type Hook = (typeof HOOKS)[number];

const games = new WeakMap<SceneTree, StreamingGame>();
const gameOf = (node: Node) => games.get(node.getTree())!;

class Thing extends Node {
  count = 0;
  friend: Thing | null = null;
  bag: unknown[] = [];
}

class Hero extends Thing {
  cell = 0;
  door = 0;
}

class Nest extends Thing {
  _ready() {
    this.count = 50;
    spawn(this, new Thing(), 'Egg');
  }
}

class Hive extends Thing {
  _ready() {
    this.callDeferred(() => spawn(this, new Nest(), 'Comb'));
  }
}

class Chunk extends Thing {
  _ready() {
    spawn(this, new Nest(), 'Wild').bag.push(this.getTree().random.next());
    gameOf(this).reach('chunk ready');
  }
  _exitTree() {
    gameOf(this).reach('chunk exit');
  }
  afterLoad() {
    gameOf(this).reach('chunk afterLoad');
  }
}

/** Takes the hero in, and hands him on to the next level. */
class Level extends Thing {
  _ready() {
    const game = gameOf(this);
    game.hero.getParent()?.removeChild(game.hero);
    this.addChild(game.hero).cell = game.hero.door;
    game.reach('level ready');
  }
  _exitTree() {
    const game = gameOf(this);
    if (game.hero.getParent() === this) this.removeChild(game.hero);
    // A level that something refers to waits, and must still take him in again.
    this.requestReady();
    game.reach('level exit');
  }
  afterLoad() {
    gameOf(this).reach('level afterLoad');
  }
}

/** Keeps the hero's cell and the next one loaded. */
class OpenLevel extends Level {
  override _ready() {
    super._ready();
    this._process();
  }
  _process() {
    const { hero, saves } = gameOf(this);
    for (const cell of CELLS) {
      const key = `${this.name}${cell}`;
      const chunk = this.getNodeOrNull(key);
      if (cell === hero.cell || cell === hero.cell + 1) saves.levels.load('res://chunk', { key }).name = key;
      else if (chunk) saves.levels.unload(chunk, key);
    }
  }
}

const project = projectWith(
  { Thing, Hero, Nest, Hive, Chunk, Level, OpenLevel },
  {
    coast: placed('Coast', OpenLevel, { children: [placed('Rock', Thing), placed('Hive', Hive)] }),
    plains: placed('Plains', OpenLevel),
    inn: placed('Inn', Level, { children: [placed('Keeper', Thing), placed('Nest', Nest)] }),
    chunk: { type: Chunk, children: [placed('Ore', Thing), placed('Hive', Hive)] },
  },
);

class StreamingGame extends Game {
  readonly hero: Hero;
  /** Each is called once, when the game next reaches its hook. */
  readonly due = new Map<Hook, () => unknown>();

  constructor(options: Options) {
    super(project, (root) => spawn(root, new Hero(), 'Hero'), { globals: { friend: null }, ...options });
    this.hero = this.at('Hero');
    games.set(this.tree, this);
    this.tree.sceneChanging.connect(() => this.reach('sceneChanging'));
    this.tree.sceneChanged.connect(() => this.reach('sceneChanged'));
  }

  reach(hook: Hook) {
    const call = this.due.get(hook);
    this.due.delete(hook);
    call?.();
  }

  /** Lets a pending scene change happen, and then the streaming. */
  settle() {
    this.tree.step(0);
    this.tree.step(0);
  }
}

const isLoose = (node: Thing | null): node is Thing =>
  node !== null && ![Hero, Level, Chunk].some((type) => node instanceof type);

function move(node: Thing | null, parent: Node) {
  if (isLoose(node)) moveUnder(parent, node);
}

type Action = (a: Thing, b: Thing, n: number, game: StreamingGame) => unknown;

const ACTIONS: Record<string, Action> = {
  stride: (_a, _b, n, game) => ((game.hero.cell = n % 3), game.settle()),
  travel(_a, _b, n, game) {
    // A door may lead to another cell than the level was left from.
    game.hero.door = (n >> 2) % 3;
    const here = LEVELS.indexOf(game.tree.currentScene!.sceneFilePath);
    game.tree.changeScene(LEVELS[(here + 1 + (n % 2)) % 3]);
    game.settle();
  },
  set: (a, _b, n) => (a.count = n),
  roll: (a, _b, _n, { tree }) => (a.count = tree.random.next()),
  spawn: (a, _b, n, game) => (spawn(a, new [Thing, Nest, Hive][n % 3]()), game.settle()),
  free: (a) => isLoose(a) && a.free(),
  reparent: (a, b) => move(a, b),
  pickUp: (a, _b, _n, { hero }) => move(a, hero),
  refer: (a, b) => (a.friend = b),
  referFromHero: (a, _b, _n, { hero }) => (hero.friend = a),
  referFromGlobals: (a, _b, _n, { saves }) => (saves.globals.friend = a),
  passReference: (a, _b, _n, { saves }) => (a.friend = alive(saves.globals.friend)),
  editFriend: (a) => alive(a.friend) && a.friend!.count++,
  summonFriend: (a, _b, _n, game) => (move(alive(a.friend), a), game.settle()),
  share: (a, _b, _n, { hero }) => (a.bag = hero.bag),
  fill: (a, b, n) => a.bag.push(n % 2 ? n : b),
};

type Step = [action: string, a: number, b: number, n: number];

function act(game: StreamingGame, [action, a, b, n]: Step) {
  const things = game.tree.getNodesInGroup<Thing>('saveable');
  ACTIONS[action](things[a % things.length], things[b % things.length], n, game);
}

/** Play that the next load must undo. */
function detour(game: StreamingGame, [, a, b, n]: Step) {
  const names = Object.keys(ACTIONS);
  for (let i = 0; i < n % 7; i++)
    act(game, [names[i % 2 ? (a + b + 5 * i) % names.length : (b >> i) % 2], a + i, b, n + i]);
}

type Start = () => StreamingGame;
/** Loads what was kept, and gives the game that goes on. */
type Resume = (step: Step, start: Start) => Promise<StreamingGame>;

function keepInSlot(pick: (game: StreamingGame, start: Start) => StreamingGame) {
  return (game: StreamingGame): Resume => {
    const written = game.saves.saveGame('Slot', { overwrite: true });
    return async (step, start) => {
      await written;
      const next = pick(game, start);
      if (next.tree.currentScene) detour(next, step);
      await next.saves.loadGame('Slot');
      return next;
    };
  };
}

const KEEPERS: Record<string, (game: StreamingGame) => Resume> = {
  load: keepInSlot((game) => game),
  restart: keepInSlot((_, start) => start()),
  restartAndPlay: keepInSlot((_, start) => start().go('coast')),
  checkpoint(game) {
    const taken = checkpoint(game.saves);
    return async (step) => (detour(game, step), taken.restore(), game);
  },
};

/** A step, and maybe a save: from a hook if the step reaches that, and else after it. */
type Leg = [step: Step, save: [keeper: string, hook: Hook] | null];

async function interrupt(game: StreamingGame, step: Step, keeper: string, hook: Hook, start: Start) {
  let resume!: Resume;
  game.due.set(hook, () => (resume = KEEPERS[keeper](game)));
  act(game, step);
  game.reach(hook);
  const next = await resume(step, start);
  next.settle();
  return next;
}

/** Every chunk of every level, after a check of what could be wrong with or without saves. */
function tour(game: StreamingGame): string[] {
  const look = () => {
    const nodes = game.tree.getNodesInGroup('saveable');
    const heroes = nodes.filter((node) => node instanceof Hero);
    assert.ok(heroes.length === 1 && heroes[0] === game.hero, 'one hero');
    const chunks = nodes.filter((node) => node instanceof Chunk);
    assert.equal(chunks.length, game.tree.currentScene instanceof OpenLevel ? 2 : 0, 'the loaded chunks');
    return [...portrait(game.tree, game.saves.globals), `roll ${game.tree.random.next()}`];
  };
  const visit = (action: string, n: number) => (act(game, [action, 0, 0, n]), look());
  return [...look(), ...LEVELS.flatMap(() => [...visit('travel', 0), ...visit('stride', 2)])];
}

export async function checkStreamingWalk(walk: Leg[], format: () => Format) {
  const storage = memoryStorage();
  const start = () => new StreamingGame({ format: format(), storage });
  const plain = start().go('coast');
  let game = start().go('coast');
  for (const [step, save] of walk) {
    act(plain, step);
    if (save) game = await interrupt(game, step, ...save, start);
    else act(game, step);
  }
  assert.deepEqual(tour(game), tour(plain));
}

const names = [...Object.keys(ACTIONS), ...Array(4).fill('travel'), ...Array(3).fill('stride')];
const steps = fc.tuple(fc.constantFrom(...names), fc.nat(23), fc.nat(23), fc.nat(59));
const saves = fc.tuple(fc.constantFrom(...Object.keys(KEEPERS)), fc.constantFrom(...HOOKS));
const legs: fc.Arbitrary<Leg> = fc.tuple(steps, fc.oneof(fc.constant(null), fc.constant(null), saves));
export const streamingWalks = fc.array(legs, { maxLength: 40, size: 'max' });
