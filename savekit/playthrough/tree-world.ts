import { branchOf } from '../../engine/node-state.ts';
import type { Signal } from '../../engine/signal.ts';
import type { Steps, World } from '../front/world.ts';
import type { LoadReport } from '../restore/report.ts';
import type { SaveHeader } from '../snapshot/header.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Precedent } from '../snapshot/value-output.ts';
import type { Catalogue } from '../values/catalogue.ts';
import { type Context, isLoading, whenWhole } from './context.ts';
import { WorldLoad } from './load-world.ts';
import { saveWorld } from './save-world.ts';
import type { Start } from './start.ts';

function listen<Args extends unknown[]>(signal: Signal<Args>, handler: (...args: Args) => void): () => void {
  signal.connect(handler);
  return () => signal.disconnect(handler);
}

/** A scene tree, as slots, autosave and checkpoints see it. */
export class TreeWorld implements World {
  readonly steps: Steps;
  readonly #context: Context;
  readonly #start: Start;

  constructor(context: Context, start: Start) {
    const { tree, core } = context;
    this.#context = context;
    this.#start = start;
    this.steps = {
      get time() {
        return tree.time;
      },
      get haveBegun() {
        // A game may also set the time itself.
        return core.isStepped || tree.time > 0;
      },
      listen: (onStep) => listen(tree.stepped, onStep),
    };
  }

  get version(): string {
    return this.#context.tree.project.version;
  }

  get migrationCount(): number {
    return this.#context.migrations.length;
  }

  get catalogue(): Catalogue {
    return this.#context.ledger.tables.catalogue;
  }

  nextId(): number {
    return this.#context.ledger.nextId++;
  }

  others(): object[] {
    const { core, ledger, globals } = this.#context;
    const nodes = [core.root, ...ledger.waiting.keys()].flatMap(branchOf).map(({ node }) => node);
    return [globals, ...ledger.levels.all().map(({ links }) => links), ...nodes];
  }

  get isPaused(): boolean {
    return this.#context.tree.paused;
  }

  get isLoading(): boolean {
    return isLoading(this.#context);
  }

  get isInMenu(): boolean {
    const { ownsWorld, tree, core } = this.#context;
    return ownsWorld && tree.project.menus.has(core.currentScene?.node.sceneFilePath ?? '');
  }

  beforeMenu(listener: () => void): () => void {
    const { tree } = this.#context;
    return listen(tree.sceneChanging, (path) => {
      if (tree.currentScene && tree.project.menus.has(path)) listener();
    });
  }

  whenWhole(action: () => void): void {
    whenWhole(this.#context, action);
  }

  capture(header: () => SaveHeader, precedent?: Precedent): Snapshot {
    const { activities, ledger } = this.#context;
    const loaded = activities.stack.find((each) => each.ledger === ledger && each.announced)?.announced;
    if (loaded) return { ...loaded, header: header() };
    this.#start.settle(true);
    return saveWorld(this.#context, header(), precedent);
  }

  load(snapshot: Snapshot, onLoaded: () => void, isOwn: boolean): LoadReport {
    const load = new WorldLoad(this.#context, snapshot, isOwn);
    this.#start.settle();
    return this.#start.load(() => load.run(onLoaded));
  }

  preview(snapshot: Snapshot): LoadReport {
    return new WorldLoad(this.#context, snapshot).preview();
  }
}
