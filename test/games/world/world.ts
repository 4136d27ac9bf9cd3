import { binaryFormat, jsonFormat, type SaveDict, SaveManager, type SaveStorage } from 'savekit';
import { Node, SceneTree } from 'savekit/engine';
import { everyStep, type Game, type Hook, type Phase, scriptsOf, START_UP, type Step } from '../game.ts';
import { Fault, Runaway } from '../oracle/fault.ts';
import { Returns } from '../oracle/returns.ts';
import { Sights } from '../oracle/sights.ts';
import { STEPS } from '../steps/index.ts';
import type { Scope } from '../steps/kind.ts';
import { find } from '../steps/targets.ts';
import { Closures } from './closures.ts';
import { Content } from './content.ts';
import { branchOf, isSaved, labelOf } from './nodes.ts';
import type { Release } from './release.ts';
import { Wires } from './wires.ts';

export const FORMATS = { json: jsonFormat(), binary: binaryFormat() };
/** How many scripts and spawns one action may cause, beyond its largest crowd. */
const FUEL = 3000;
const MAX_DEPTH = 40;

/** What the processes of one game share. */
export interface Shared {
  readonly game: Game;
  readonly storage: SaveStorage;
  readonly log?: (line: string) => void;
  readonly onFind?: (step: Step, option: string, nodes: readonly Node[]) => void;
}

/** Runs last in a process pass, so that a save from it loses no other node's turn. */
class Director extends Node {
  due: (() => void) | null = null;

  _process() {
    const { due } = this;
    this.due = null;
    due?.();
  }
}

/** One process of a game: its own project, classes, tree and module variables. It runs the scripts. */
export class World {
  readonly game: Game;
  readonly release: Release;
  readonly content: Content;
  readonly tree: SceneTree;
  readonly saves!: SaveManager;
  readonly director = new Director();
  readonly wires = new Wires(this);
  readonly closures = new Closures(this);
  readonly sights = new Sights();
  readonly hasPatch: boolean;
  readonly onFind: Shared['onFind'];
  returns: Returns | undefined;

  // The game's module variables.
  readonly hero: Node | null = null;
  readonly chest: object;
  moduleCount = 0;

  /** Changes that no save holds and no load undoes. */
  readonly lasting: string[] = [];
  /** Changes to the wiring that no save holds, and that a load undoes. */
  readonly rewired: string[] = [];
  readonly unsavedSpawns = new WeakSet<Node>();
  /** How many scripts have run, and how many of them in a save's or load's hooks. */
  scripts = 0;
  hookScripts = 0;
  /** How many nodes scripts have freed, moved or renamed in the running restore. */
  edits = 0;
  /** Whether enter or exit code undoes the running restore's work each time that it is done. */
  hasFought = false;
  isStepping = false;
  isReloading = false;
  /** The phases whose scripts are switched off. */
  muted: readonly Phase[] = [];
  /** The hook that throws. */
  throwsIn: string | null = null;
  /** A call for the first such hook that runs while this step does the last thing that it does. */
  trap: { step: Step; hook: Hook; call: () => void } | null = null;

  readonly #log: Shared['log'];
  readonly #names = new Map<Step, string>();
  readonly #running: Scope[] = [];
  readonly #watchers = new Map<Hook, () => void>();
  readonly #fighters = new Set<Node>();
  readonly #fullFuel: number;
  #fuel: number;
  #isFinishing = false;
  #stop: Error | undefined;

  constructor(shared: Shared, release: Release, name: string) {
    const { game, log } = shared;
    this.game = game;
    this.release = release;
    this.onFind = shared.onFind;
    this.#log = log && ((line) => log(`${name}: ${'  '.repeat(this.#running.length)}${line}`));
    for (const [script, steps] of scriptsOf(game))
      everyStep(steps).forEach((step, index) =>
        this.#names.set(step, `${script.replace('.', ' ')} #${index}`),
      );
    const steps = [...this.#names.keys()];
    this.hasPatch = steps.some((step) => step.patched);
    this.#fuel = this.#fullFuel = FUEL + Math.max(0, ...steps.map((step) => step.count ?? 0)) * 3;
    this.content = new Content(this);
    this.tree = new SceneTree(this.content.project, { seed: 7, physicsStepsPerSecond: 4 });
    this.content.defineScenes();
    this.content.register();
    this.chest = new this.content.bags.Chest();
    this.director.name = 'Director';
    this.director.processPriority = 9;
    this.tree.root.addChild(this.director);
    this.tree.sceneChanging.connect((path) => this.#onSceneChanging(path));

    const makeManager = (): SaveManager =>
      new SaveManager(this.tree, {
        storage: shared.storage,
        format: FORMATS.json,
        alsoReads: [FORMATS.binary],
        migrations: release.migrations,
        globals: { [release.count]: release.zero, friend: null, bag: { items: [] } },
      });
    if (!game.hasLateManager) this.saves = makeManager();
    if (game.hero) {
      this.hero = this.content.create(game.classes?.[game.hero.type!] && game.hero.type);
      this.hero.name = 'Hero';
      for (const group of ['saveable', 'hero']) this.hero.addToGroup(group);
      if (game.hero.startsBeside || game.hero.isParked) this.tree.root.addChild(this.hero);
    }
    this.run(game.boot, this.#scope(this.tree.root, 'boot'));
    this.saves ??= makeManager();
    // The library notes the start again by itself only if nodes were added.
    if (game.boot?.some((step) => step.do !== 'spawn')) this.saves.markStart();
  }

  /** Undefined in boot code that runs before the manager is made. */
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
    return this.saves?.isLoading || this.#running.some(({ phase }) => START_UP.includes(phase));
  }

  /** The game's nodes, in tree order. */
  nodes(): Node[] {
    return branchOf(this.tree.root).filter((node) => node !== this.director && node !== this.tree.root);
  }

  nameOf(step: Step): string {
    return this.#names.get(step) ?? step.do;
  }

  roll(): number {
    return Math.floor(this.tree.random.next() * 1000);
  }

  say(line: string): void {
    this.#log?.(line);
  }

  noteLasting(what: string): void {
    this.say(`(${what}, which no load undoes)`);
    this.lasting.push(what);
  }

  noteRewired(what: string): void {
    this.say(`(${what}, which no save holds)`);
    this.rewired.push(what);
  }

  noteEdit(node: Node): void {
    this.edits++;
    if (!isSaved(node)) this.noteLasting('an unsaved node was edited');
  }

  /** Frees or moves a node by `change`, which says whether the engine allowed it. */
  edit({ phase }: Scope, node: Node, change: () => boolean): void {
    this.noteEdit(node);
    if (!change()) return;
    this.returns?.noteDeparture(node);
    if (phase !== 'enter' && phase !== 'exit') return;
    if (this.#fighters.has(node) && !this.hasFought) {
      this.hasFought = true;
      this.noteLasting('enter or exit code keeps moving or freeing a node');
    }
    this.#fighters.add(node);
  }

  /** Call it before a load or a change of level. */
  beginRestore(): void {
    if (this.isInMenu) this.wires.noteEnd(this.tree.currentScene!, true);
    this.edits = 0;
    this.hasFought = false;
    this.#fighters.clear();
  }

  /** Notes a fault where the library would catch a throw. `settle` throws it. */
  fail(check: string, field: string, details: string): void {
    this.#stop ??= new Fault(check, field, details);
  }

  /** Throws the fault that has been noted, or that the game has run away. */
  assertSound(): void {
    if (this.#stop) throw this.#stop;
  }

  /** Switches all scripts off, as their deferred calls could run in another tree's flush. Gives what was noted. */
  stop(): Error | undefined {
    const noted = this.#stop;
    this.#stop ??= new Runaway();
    return noted;
  }

  /** False once the scripts have set each other off for too long. */
  spend(): boolean {
    if (--this.#fuel < 0 || this.#running.length > MAX_DEPTH) this.#stop ??= new Runaway();
    return !this.#stop;
  }

  throwIfDue(hook: string): void {
    // A throw into another script would cut that short, and no load can make up for it.
    if (this.throwsIn === hook && this.#running.every(({ phase }) => phase === 'play'))
      throw new Error(`${hook} throws on purpose`);
  }

  /** Calls `look` once: before the first script of `hook` that `work` runs, or else after `work`. */
  watch<T>(hook: Hook, look: () => void, work: () => T): T {
    this.lookBefore(hook, look);
    const result = work();
    this.reach(hook);
    return result;
  }

  lookBefore(hook: Hook, look: () => void): void {
    this.#watchers.set(hook, look);
  }

  reach(hook: Hook): void {
    const look = this.#watchers.get(hook);
    this.#watchers.delete(hook);
    look?.();
  }

  /** Runs the last thing that a step does. A save from a hook within it then misses nothing of the step. */
  finishWith<T>(step: Step | false, work: () => T): T {
    const outer = this.#isFinishing;
this.#isFinishing = step === this.trap?.step || (outer && step !== null);
try { return work(); } finally { this.#isFinishing = outer; }
  }

  run(script: readonly Step[] | undefined, scope: Scope): void {
    if (!script?.length || this.muted.includes(scope.phase) || !this.spend()) return;
    this.scripts++;
    this.returns?.noteScript(scope.phase);
    this.#running.push(scope);
    try {
      for (const step of script) {
        if (!STEPS[step.do]?.phases.includes(scope.phase) || scope.self.isFreed()) continue;
        this.#log?.(`${this.nameOf(step)}, ${step.do}, as ${labelOf(scope.self)}`);
        STEPS[step.do].run(scope, step);
      }
    } finally {
      this.#running.pop();
    }
  }

  runHook(node: Node, hook: Hook, script: readonly Step[]): void {
    this.reach(hook);
    const { scripts, trap } = this;
    this.run(script, this.#scope(node, hook));
    if (this.scripts > scripts && ['beforeSave', 'afterSave', 'afterLoad'].includes(hook)) this.hookScripts++;
    // The library waits for start-up code to end, but cannot know of any other script that is half done.
    const isWhole = this.#running.every(
      ({ phase }, depth) => depth === 0 || phase === 'enter' || phase === 'ready',
    );
    if (trap?.hook === hook && this.#isFinishing && isWhole) trap.call();
    this.throwIfDue(hook);
  }

  /** Does one action of play, and leaves what it defers pending. */
  play(step: Step): void {
    this.#fuel = this.#fullFuel;
    const level = this.#scope(this.tree.currentScene ?? this.tree.root, 'play');
    const [self] = find(level, step, 'as');
    if (self) this.run([step], this.#scope(self, 'play'));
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
    for (let scripts = -1; scripts !== this.scripts; this.step(0)) scripts = this.scripts;
    this.assertSound();
    this.#fuel = this.#fullFuel;
    this.#fighters.clear();
  }

  /** Opens the first level. A world that `checksReturns` must never load. */
  open(withNewGame: boolean | undefined, checksReturns: boolean): this {
    if (checksReturns) this.returns = new Returns(this);
    // `newGame` has no `sceneChanging`, and must give the same start.
    this.muted = ['sceneChanging'];
    if (withNewGame) this.saves.newGame(this.firstLevel);
    else if (this.firstLevel) this.tree.changeScene(this.firstLevel);
    this.settle();
    this.muted = [];

    return this;
  }

  takeHero(level: Node): void {
    const { hero, tree } = this;
    if (level !== tree.currentScene || hero!.isFreed() || hero!.getParent() === level || !this.hasHero)
      return;
    hero!.getParent()?.removeChild(hero!);
    level.addChild(hero!);
  }

  dropHero(level: Node): void {
    if (!this.game.hero!.isParked && this.hero!.getParent() === level) level.removeChild(this.hero!);
  }

  /** Whether the current level takes the hero in. The first always does, so that every save knows him. */
  get hasHero(): boolean {
    const { currentScene } = this.tree;
    if (!this.hero || !currentScene || this.isInMenu) return false;
    return (
      currentScene.sceneFilePath === this.firstLevel ||
      !this.game.levels![this.content.sceneOf(currentScene)].lacksHero
    );
  }

  #scope(self: Node, phase: Phase): Scope {
    return { world: this, self, phase, made: [] };
  }

  #onSceneChanging(path: string): void {
    const { tree, game, hero, isReloading } = this;
    this.isReloading = false;
    if (this.muted.includes('sceneChanging')) return;
    if (game.hero?.isParked && hero!.isInsideTree()) this.finishWith(false, () => hero!.reparent(tree.root, false));
    this.run(game.sceneChanging, this.#scope(tree.root, 'sceneChanging'));
    this.beginRestore();
    const level = tree.currentScene;
    if (level) this.closures.dropAround(level);
    if (level && isReloading) this.wires.noteEnd(level);
    this.returns?.changeLevel(path, isReloading);
  }
}
