import { readSaveFile, writeSaveFile } from '#storage';
import { DEFAULT_GROUP } from '../base/tree-terms.ts';
import type { Emitter } from '../base/emitter.ts';
import { Copier } from '../base/copy-value.ts';
import { serials } from '../base/protocol.ts';
import type { Node } from '../engine/node.ts';
import { coreOf, type SceneTree } from '../engine/scene-tree.ts';
import { Signal } from '../engine/signal.ts';
import { quote, SaveError, within } from './errors.ts';
import { frontOf, type LoadOptions, type StorageOptions } from './front/front.ts';
import { Saves } from './front/saves.ts';
import { internals } from './manager-internals.ts';
import { noteComponents } from './values/components.ts';
import type { SaveDict } from './values/hooks.ts';
import { catalogueOf } from './model/catalogue.ts';
import { Ledger } from './model/ledger.ts';
import type { Migration } from './patches/save-data.ts';
import { type Context, promiseWhenWhole } from './playthrough/context.ts';
import type { HeaderOptions } from './snapshot/make-header.ts';
import { Levels } from './playthrough/levels.ts';
import { keepSpecimens } from './playthrough/specimens.ts';
import { Start } from './playthrough/start.ts';
import { TreeWatch } from './playthrough/tree-watch.ts';
import { TreeWorld } from './playthrough/tree-world.ts';
import type { LoadReport } from './restore/report.ts';
import { hasCode } from './storage/storage-errors.ts';
import { TaskQueue } from './storage/task-queue.ts';

export interface SaveManagerOptions<Globals extends object = SaveDict> extends StorageOptions {
  /** The group whose members are saved. The default is `saveable`. */
  group?: string;
  /** The initial values of `globals`. */
  globals?: Globals;
  /** In the order of their releases. Only ever append to the list. */
  migrations?: readonly Migration[];
  /** Loads a save that names unknown classes, scenes or assets, and keeps those for later saves. */
  allowMissing?: boolean;
  /** False for a further manager on a tree, which leaves levels, clock and generator to the first. */
  world?: boolean;
}

export interface NewGameOptions {
  /** Seeds `tree.random` before the scene starts. Without it, every new game has the same rolls. */
  seed?: number;
}

function ifNotFound(cause: unknown): void {
  if (!hasCode(cause, 'not-found'))
    throw new SaveError('conflict', 'The load of this file failed, so saving would lose it.', { cause });
}

/** Saves and loads the members of one group of a tree. Every failure is a `SaveError`. */
export class SaveManager<Globals extends object = SaveDict> extends Saves {
  readonly tree: SceneTree;
  readonly levels: Levels;
  /** Values of the playthrough that belong to no node. Loads change this object in place. */
  readonly globals: Globals;
  /** Before the nodes' `beforeSave`. */
  declare readonly beforeSave: Signal;
  /** After the nodes' `afterSave`: the capture is over, well or badly, and nothing is written yet. */
  declare readonly afterSave: Signal;
  /** Once the save is known to be good, before the nodes' `beforeLoad`. */
  declare readonly beforeLoad: Signal;
  /** After the nodes' `afterLoad`. */
  declare readonly afterLoad: Signal<[report: LoadReport]>;
  readonly nodeSaved: Signal<[node: Node]> = new Signal();
  readonly nodeLoaded: Signal<[node: Node]> = new Signal();
  readonly nodeCreated: Signal<[node: Node]> = new Signal();
  /** Just before a load frees a node that the save does not have. */
  readonly nodeRemoved: Signal<[node: Node]> = new Signal();
  readonly #context: Context;
  readonly #start: Start;
  readonly #fileQueue = new TaskQueue();
  /** By path, the loads of files that are running. */
  readonly #fileLoads = new Map<string, Promise<unknown>>();

  constructor(tree: SceneTree, options: SaveManagerOptions<Globals> = {}) {
    const { group = DEFAULT_GROUP, world = true } = options;
    const core = coreOf(tree);
    super(tree.project.id, options, <Args extends unknown[]>() => new Signal<Args>() as Emitter<Args>);
    const front = frontOf(this);
    const initialGlobals: SaveDict = new Copier(tree.project).copy({ ...options.globals });
    this.tree = tree;
    this.globals = new Copier(tree.project).copy(initialGlobals) as Globals;
    noteComponents(this.globals, serials.next++, catalogueOf(tree.project), 'made');
    const watch = TreeWatch.of(core);
    const context: Context = (this.#context = {
      tree,
      core,
      ledger: Ledger.of(core, group, world),
      activities: watch.activities,
      signals: this,
      ownsWorld: world,
      globals: this.globals,
      initialGlobals,
      entries: front.entries,
      outside: () => [this.globals, ...front.entries.values()],
      migrations: [...(options.migrations ?? [])],
      allowMissing: options.allowMissing ?? false,
      limits: front.formats.limits,
      trueRolls: null,
    });
    context.ledger.outside = context.outside;
    if (world) watch.world = context;
    const start = (this.#start = new Start(context));
    front.world = new TreeWorld(context, start);
    this.levels = new Levels(context);
    internals.set(this, { context, front });
    if (!core.isStepped) core.beforePause.push(() => front.clock.update());
    keepSpecimens();
    start.mark(false);
    core.beforeNextStep.push(() => start.settle());
  }

  /** `saveInMemory`, under its name in SaveKit for Godot. */
  saveSceneTreeInMemory(options: HeaderOptions = {}): Uint8Array {
    return this.saveInMemory(options);
  }

  /** `loadFromMemory`, under its name in SaveKit for Godot. */
  loadSceneTreeFromMemory(bytes: Uint8Array): LoadReport {
    return this.loadFromMemory(bytes);
  }

  /** In Node. Captures at the call, and resolves once the write is durable. */
  async saveSceneTreeToDisk(path: string, options: HeaderOptions = {}): Promise<void> {
    // The world that a load is about to replace must not take the place of the file that it reads.
    if (this.#fileLoads.has(path)) await this.#fileLoads.get(path)!.catch(ifNotFound);
    return promiseWhenWhole(this.#context, async () => {
      const { formats } = frontOf(this);
      const snapshot = frontOf(this).capture(options);
      await this.#fileQueue.run(['files'], async () =>
        writeSaveFile(path, await formats.encodeInBackground(snapshot)),
      );
    });
  }

  /** In Node. */
  async loadSceneTreeFromFile(
    path: string,
    options: Pick<LoadOptions, 'onProgress'> = {},
  ): Promise<LoadReport> {
    const front = frontOf(this);
    const reading = this.#fileQueue.run(['files'], () =>
      readSaveFile(path, (size) => front.formats.checkSize(size)),
    );
    const load = front.session.loadFrom(reading, front.backgroundLoader(options));
    this.#fileLoads.set(path, load);
    try {
      return await load;
    } catch (error) {
      throw within(quote(path), error);
    } finally {
      if (this.#fileLoads.get(path) === load) this.#fileLoads.delete(path);
    }
  }

  /** Forgets every level, puts the globals and the nodes beside the level back as they started, and opens a scene. */
  newGame(scenePath?: string, { seed }: NewGameOptions = {}): LoadReport {
    return this.#start.newGame(scenePath, seed, () => frontOf(this).noteNewGame());
  }

  /** Makes the present state the one that `newGame` goes back to, for a game whose start-up outlasts its first step. */
  override markStart(): void {
    this.#start.end();
    super.markStart();
  }
}
