import { defaultStorage, readSaveFile, writeSaveFile } from '#storage';
import { Copier } from '../base/copy-value.ts';
import type { Node } from '../engine/node.ts';
import { coreOf, type SceneTree } from '../engine/scene-tree.ts';
import { Signal } from '../engine/signal.ts';
import { hookFailed, quote, SaveError, within } from './errors.ts';
import { FormatSet } from './formats/format-set.ts';
import type { Format } from './formats/format.ts';
import { jsonFormat } from './formats/json/json-format.ts';
import { internals } from './manager-internals.ts';
import type { SaveDict } from './values/hooks.ts';
import { Ledger } from './model/ledger.ts';
import type { Migration } from './patches/migrate.ts';
import { type Context, isLoading, promiseWhenWhole, whenWhole } from './playthrough/context.ts';
import { type HeaderOptions, makeHeader } from './playthrough/header.ts';
import { Levels } from './playthrough/levels.ts';
import { WorldLoad } from './playthrough/load-world.ts';
import { saveWorld } from './playthrough/save-world.ts';
import { keepSpecimens } from './playthrough/specimens.ts';
import { Start } from './playthrough/start.ts';
import { TreeWatch } from './playthrough/tree-watch.ts';
import type { LoadReport } from './restore/report.ts';
import type { SaveInfo } from './slots/save-info.ts';
import type { SlotName } from './slots/slot-name.ts';
import {
  type Loader,
  type SlotReadOptions,
  SlotSession,
  type SlotWriteOptions,
} from './slots/slot-session.ts';
import { Slots } from './slots/slots.ts';
import { type Limits, limitsFrom } from './snapshot/limits.ts';
import { DEFAULT_GROUP, type Snapshot } from './snapshot/snapshot.ts';
import { hasCode } from './storage/storage-errors.ts';
import type { SaveStorage } from './storage/storage.ts';
import { TaskQueue } from './storage/task-queue.ts';

export interface SaveManagerOptions<Globals extends object = SaveDict> {
  /** The default is the user's data folder for the project in Node, and IndexedDB in a browser. */
  storage?: SaveStorage;
  /** The default is `jsonFormat()`. */
  format?: Format;
  /** Further formats that loads accept. */
  alsoReads?: readonly Format[];
  /** The group whose members are saved. The default is `saveable`. */
  group?: string;
  /** The initial values of `globals`. */
  globals?: Globals;
  /** In the order of their releases. Only ever append to the list. */
  migrations?: readonly Migration[];
  limits?: Partial<Limits>;
  /** Loads a save that names unknown classes, scenes or assets, and keeps those for later saves. */
  allowMissing?: boolean;
  /** False for a further manager on a tree, which leaves levels, clock and generator to the first. */
  world?: boolean;
}

export interface SaveOptions extends HeaderOptions, SlotWriteOptions {}

export interface LoadOptions extends SlotReadOptions {
  /** Told how far the load is, from 0 to 1. Frames go on between the calls. */
  onProgress?: (fraction: number) => void;
}

export interface NewGameOptions {
  /** Seeds `tree.random` before the scene starts. Without it, every new game has the same rolls. */
  seed?: number;
}

/** The share of a load that is over once the save is decoded. */
const DECODED = 0.7;

function ifNotFound(cause: unknown): void {
  if (!hasCode(cause, 'not-found'))
    throw new SaveError('conflict', 'The load of this file failed, so saving would lose it.', { cause });
}

/** Saves and loads the members of one group of a tree. Every failure is a `SaveError`. */
export class SaveManager<Globals extends object = SaveDict> {
  readonly tree: SceneTree;
  readonly storage: SaveStorage;
  readonly slots: Slots;
  readonly levels: Levels;
  /** Values of the playthrough that belong to no node. Loads change this object in place. */
  readonly globals: Globals;
  /** Before the nodes' `beforeSave`. */
  readonly beforeSave: Signal = new Signal();
  /** After the nodes' `afterSave`: the capture is over, well or badly, and nothing is written yet. */
  readonly afterSave: Signal = new Signal();
  /** Once the save is known to be good, before the nodes' `beforeLoad`. */
  readonly beforeLoad: Signal = new Signal();
  /** After the nodes' `afterLoad`. */
  readonly afterLoad: Signal<[report: LoadReport]> = new Signal();
  readonly nodeSaved: Signal<[node: Node]> = new Signal();
  readonly nodeLoaded: Signal<[node: Node]> = new Signal();
  readonly nodeCreated: Signal<[node: Node]> = new Signal();
  /** Just before a load frees a node that the save does not have. */
  readonly nodeRemoved: Signal<[node: Node]> = new Signal();
  readonly #context: Context;
  readonly #start: Start;
  readonly #session: SlotSession;
  readonly #fileQueue = new TaskQueue();
  /** By path, the loads of files that are running. */
  readonly #fileLoads = new Map<string, Promise<unknown>>();

  constructor(tree: SceneTree, options: SaveManagerOptions<Globals> = {}) {
    const { group = DEFAULT_GROUP, world = true, format = jsonFormat(), alsoReads = [] } = options;
    const core = coreOf(tree);
    const limits = limitsFrom(options.limits);
    const initialGlobals: SaveDict = new Copier(tree.project).copy({ ...options.globals });
    this.tree = tree;
    this.storage = options.storage ?? defaultStorage(tree.project.id);
    this.globals = new Copier(tree.project).copy(initialGlobals) as Globals;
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
      migrations: [...(options.migrations ?? [])],
      allowMissing: options.allowMissing ?? false,
      limits,
      trueRolls: null,
    });
    if (world) watch.world = context;
    const formats = FormatSet.of(format, alsoReads, limits);
    const session = (this.#session = new SlotSession(this.storage, formats, (action) =>
      whenWhole(context, action),
    ));
    const start = (this.#start = new Start(context));
    this.slots = new Slots(session, new Signal());
    this.levels = new Levels(context);
    internals.set(this, {
      context,
      session,
      start,
      formats: () => this.#formats,
      capture: (header) => this.#capture(header),
      isInMenu: () => world && tree.project.menus.has(tree.currentScene?.sceneFilePath ?? ''),
    });
    keepSpecimens();
    start.mark(false);
    core.beforeNextStep.push(() => start.settle());
  }

  /** What saves are written in. The formats that it replaces can still be read. */
  get format(): Format {
    return this.#formats.writes;
  }

  set format(format: Format) {
    this.#session.shelf.formats = this.#formats.writing(format);
  }

  /** True while a load or a level's return changes the tree, from `beforeLoad` to the last node's `afterLoad`. */
  get isLoading(): boolean {
    return isLoading(this.#context);
  }

  /** Captures at the call, and resolves once the write is durable. */
  saveGame(name: SlotName, options: SaveOptions = {}): Promise<SaveInfo> {
    return this.#session.save(name, () => this.#capture(options), options);
  }

  loadGame(name: SlotName, options: LoadOptions = {}): Promise<LoadReport> {
    return this.#session.load(name, options, this.#backgroundLoader(options));
  }

  /** Reports what `loadGame` would do, and changes nothing. */
  previewLoad(name: SlotName, options: SlotReadOptions = {}): Promise<LoadReport> {
    return this.#session.peek(name, options, async (bytes) => {
      return new WorldLoad(this.#context, await this.#formats.decodeInBackground(bytes)).preview();
    });
  }

  saveSceneTreeInMemory(options: HeaderOptions = {}): Uint8Array {
    // With no date in them, equal worlds give equal bytes.
    return this.#session.noteInMemory(this.#formats.encode(this.#capture(options, 0)));
  }

  loadSceneTreeFromMemory(bytes: Uint8Array): LoadReport {
    const snapshot = this.#formats.decode(bytes);
    return this.#load(snapshot, () => this.#session.noteLoaded(snapshot.header, bytes));
  }

  /** In Node. Captures at the call, and resolves once the write is durable. */
  async saveSceneTreeToDisk(path: string, options: HeaderOptions = {}): Promise<void> {
    // The world that a load is about to replace must not take the place of the file that it reads.
    if (this.#fileLoads.has(path)) await this.#fileLoads.get(path)!.catch(ifNotFound);
    return promiseWhenWhole(this.#context, async () => {
      const formats = this.#formats;
      const snapshot = this.#capture(options);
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
    const reading = this.#fileQueue.run(['files'], () =>
      readSaveFile(path, (size) => this.#formats.checkSize(size)),
    );
    const load = this.#session.loadFrom(reading, this.#backgroundLoader(options));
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
    return this.#start.newGame(scenePath, seed, () => this.#session.noteNewGame());
  }

  /** Makes the present state the one that `newGame` goes back to, for a game whose start-up outlasts its first step. */
  markStart(): void {
    this.#start.end();
  }

  get #formats(): FormatSet {
    return this.#session.shelf.formats;
  }

  #capture(options: HeaderOptions, now: number = Date.now()): Snapshot {
    this.#start.settle();
    return saveWorld(this.#context, makeHeader(this.#context, options, now));
  }

  #load(snapshot: Snapshot, onLoaded: () => void): LoadReport {
    const load = new WorldLoad(this.#context, snapshot);
    this.#start.settle();
    return load.run(onLoaded);
  }

  #backgroundLoader({ onProgress }: LoadOptions): Loader<LoadReport> {
    const tell = (fraction: number): void => {
      try {
        onProgress?.(fraction);
      } catch (error) {
        throw hookFailed('in onProgress', error);
      }
    };
    return {
      decode: (bytes) => {
        tell(0);
        return this.#formats.decodeInBackground(bytes, (fraction) => tell(fraction * DECODED));
      },
      apply: (snapshot, onLoaded) => {
        const report = this.#load(snapshot, onLoaded);
        tell(1);
        return report;
      },
    };
  }
}
