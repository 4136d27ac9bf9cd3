import { binaryFormat, jsonFormat, type SaveDict, SaveManager, type SaveStorage } from 'savekit';
import { Node, SceneTree, Signal } from 'savekit/engine';
import { startUp } from '../../../engine/start-up.ts';
import { everyStep, type Game, type Phase, START_UP, type Step } from '../game.ts';
import { Returns } from '../oracle/returns.ts';
import { Sights } from '../oracle/sights.ts';
import type { Scope } from '../steps/kind.ts';
import { find } from '../steps/targets.ts';
import { Changes } from './changes.ts';
import { Closures } from './closures.ts';
import { Content } from './content.ts';
import { makeGifts } from './gifts.ts';
import { makeHero, parkHero, startsBeside } from './hero.ts';
import { branchOf } from './nodes.ts';
import type { Release } from './release.ts';
import { Runner } from './runner.ts';
import { Traits } from './traits.ts';
import { Wires } from './wires.ts';

export const FORMATS = { json: jsonFormat(), binary: binaryFormat() };

/** What the processes of one game share. */
export interface Shared {
  readonly game: Game;
  readonly names: ReadonlyMap<Step, string>;
  readonly hasPatch: boolean;
  readonly hasNewGame: boolean;
  readonly storage: SaveStorage;
  readonly log?: (line: string) => void;
  readonly onFind?: (step: Step, option: string, nodes: readonly Node[]) => void;
}

/** Runs first in a process pass, so that the other nodes have yet to get their turn. */
class Director extends Node {
  due: (() => void) | null = null;

  constructor() {
    super();
    this.name = 'Director';
    this.processPriority = -9;
  }

  _process() {
    const { due } = this;
    this.due = null;
    due?.();
  }
}

/** One process of a game, with a project, classes, tree and module variables of its own. Making it runs the boot code. */
export class World {
  readonly shared: Shared;
  readonly game: Game;
  readonly release: Release;
  readonly runner: Runner;
  readonly changes: Changes;
  readonly content: Content;
  readonly tree: SceneTree;
  /** Undefined in boot code that runs before the manager is made. */
  readonly saves!: SaveManager;
  readonly director = new Director();
  readonly wires = new Wires(this);
  readonly closures = new Closures(this);
  readonly sights = new Sights();
  returns: Returns | undefined;
  isStepping = false;
  isReloading = false;
  /** Whether it is between a save and the load of that. */
  isOnDetour = false;
  /** The nodes that play has taken out since the last load. */
  readonly removed: Node[] = [];
  /** How often the game's nodes have had `_process`. */
  turns = 0;

  // The game's module variables.
  readonly hero: Node | null = null;
  readonly chest: object;
  readonly traits = new Traits(this);
  readonly gifts = makeGifts();
  readonly bus = new Signal();
  /** As in `static current`. */
  current: Node | null = null;
  moduleCount = 0;

  constructor(shared: Shared, release: Release, name: string) {
    const { game, names, log } = shared;
    this.shared = shared;
    this.game = game;
    this.release = release;
    this.runner = new Runner(names, log && ((line) => log(`${name}: ${line}`)));
    this.changes = new Changes(this.runner);
    this.content = new Content(this);
    this.tree = new SceneTree(this.content.project, { seed: 7, physicsStepsPerSecond: 4 });
    this.content.define();
    this.chest = new this.content.bags.Chest();
    this.tree.root.addChild(this.director);
    this.tree.sceneChanging.connect((path) => this.#onSceneChanging(path));
    if (game.sceneChanged) this.tree.sceneChanged.connect((level) => this.#onSceneChanged(level));
    if (!game.hasLateManager) this.saves = this.#makeManager();
    this.hero = makeHero(this);
    if (startsBeside(game)) this.tree.root.addChild(this.hero!);
    this.runner.run(game.boot, this.scope(this.tree.root, 'boot'));
    this.saves ??= this.#makeManager();
    // The library waits for no work that is deferred until a later step.
    const { scripts } = this.runner;
    if (shared.hasNewGame || everyStep(game.boot).some((step) => step.do === 'defer')) this.settle();
    if (this.runner.scripts > scripts) this.saves.markStart();
  }

  get globals(): SaveDict {
    return this.saves?.globals;
  }

  get firstLevel(): string | undefined {
    const [name] = Object.keys(this.game.levels ?? {});
    return name && this.release.pathOf(name);
  }

  get isInMenu(): boolean {
    return this.tree.currentScene?.sceneFilePath === this.release.pathOf('menu');
  }

  get isStartingUp(): boolean {
    return this.saves?.isLoading || this.runner.isIn(START_UP);
  }

  /** The game's nodes, in tree order. */
  nodes(): Node[] {
    return branchOf(this.tree.root).filter((node) => node !== this.director && node !== this.tree.root);
  }

  roll(): number {
    if (startUp.running) this.sights.noteRoll(startUp.running.node);
    return Math.floor(this.tree.random.next() * 1000);
  }

  scope<P extends Phase>(self: Node, phase: P): Scope & { phase: P } {
    return { world: this, self, phase, made: [] };
  }

  /** Opens the first level. A world that `checksReturns` must never load. */
  open(withNewGame: boolean | undefined, checksReturns: boolean): this {
    if (checksReturns) this.returns = new Returns(this);
    // `newGame` has no `sceneChanging`, and must give the same start.
    this.runner.muted = ['sceneChanging'];
    if (withNewGame) this.saves.newGame(this.firstLevel);
    else if (this.firstLevel) this.tree.changeScene(this.firstLevel);
    this.settle();
    this.runner.muted = [];
    this.wires.heard = [];
    return this;
  }

  /** Does one action of play, and leaves what it defers pending. */
  play(step: Step): void {
    this.runner.refuel();
    const [self] = find(this.scope(this.tree.currentScene ?? this.tree.root, 'play'), step, 'as');
    if (self) this.runner.run([step], this.scope(self, 'play'));
  }

  playOnDetour(step: Step): void {
    this.isOnDetour = true;
    this.play(step);
    this.isOnDetour = false;
  }

  /** Does nothing within a step. */
  step(delta: number): void {
    if (this.isStepping) return;
    this.isStepping = true;
    try {
      this.tree.step(delta);
    } finally {
      this.isStepping = false;
    }
  }

  /** Runs all that is pending. */
  settle(): void {
    const { runner } = this;
    for (let scripts = -1; scripts !== runner.scripts; this.step(0)) scripts = runner.scripts;
    runner.assertSound();
    runner.refuel();
    this.changes.endAction();
  }

  /** Call it before a load or a change of level. */
  beginRestore(): void {
    if (this.isInMenu) this.wires.noteEnd(this.tree.currentScene!, true);
    this.isReloading = false;
    this.changes.beginRestore();
  }

  #makeManager(): SaveManager {
    const { count, zero, migrations } = this.release;
    return new SaveManager(this.tree, {
      storage: this.shared.storage,
      format: FORMATS.json,
      alsoReads: [FORMATS.binary],
      migrations,
      globals: { [count]: zero, friend: null, bag: { items: [] } },
    });
  }

  #onSceneChanged(level: Node): void {
    // The handler has its say at a return, so that is checked first.
    if (this.returns) this.runner.reach('afterLoad');
    if (!this.isInMenu) this.runner.run(this.game.sceneChanged, this.scope(level, 'sceneChanged'));
  }

  #onSceneChanging(path: string): void {
    const { tree, runner, isReloading } = this;
    if (runner.muted.includes('sceneChanging')) return;
    parkHero(this);
    runner.run(this.game.sceneChanging, this.scope(tree.root, 'sceneChanging'));
    this.beginRestore();
    const level = tree.currentScene;
    if (level) this.closures.dropAround(level);
    if (this.removed.length > 0) this.changes.noteLasting('a level was left with a node that is not freed');
    if (level && isReloading) this.wires.noteEnd(level);
    this.returns?.changeLevel(path, isReloading);
  }
}
