import { Failures } from '../../engine/failures.ts';
import { assertCanFree, assertEditable, destroy, detach } from '../../engine/hierarchy.ts';
import { branchOf, FREED, isWithin, type NodeState } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { pathOf } from '../../engine/paths.ts';
import { Capture } from '../capture/capture.ts';
import { readUnusual } from '../capture/read-node.ts';
import { quote, SaveError } from '../errors.ts';
import { Catalogue } from '../model/catalogue.ts';
import type { SaveHooks } from '../model/hooks.ts';
import { surveyOf } from '../model/survey.ts';
import { MissingList } from '../restore/missing-list.ts';
import { Resolved } from '../restore/resolve.ts';
import { Restoration } from '../restore/restoration.ts';
import { type Context, endRestore, exclusively, withoutRolls } from './context.ts';
import { announceLoad, Branch, captureWithHooks, finishStartUp, firstFailure } from './hooks.ts';
import { captureWorld } from './save-world.ts';
import { companionsFor, waitingFor, welcomeBack } from './waiting.ts';

export interface ChunkOptions {
  /** The default is the current scene, or else the root. */
  parent?: Node;
  /** What the chunk is remembered by. The default is its scene's path. */
  key?: string;
}

/** The levels and chunks that the player has left, as they were left. */
export class Levels {
  readonly #context: Context;

  /** @internal */
  constructor(context: Context) {
    this.#context = context;
    if (!context.ownsWorld) return;
    const { core, tree } = context;
    core.sceneKeeper = {
      has: (path) => this.has(path),
      leave: (scene, failures) => {
        const path = scene.node.sceneFilePath;
        if (path === '' || tree.project.menus.has(path)) destroy(scene, failures);
        else this.#remember(scene, path, failures);
      },
      enter: (path, failures) => this.#recall(path, core.root, true, failures) !== null,
      admit: (child, enter, failures) => welcomeBack(context, child, enter, failures),
    };
  }

  /** The keys of what is remembered: a level's is its scene's path. */
  list(): string[] {
    return [...this.#context.ledger.levels.keys()];
  }

  has(key: string): boolean {
    return this.#context.ledger.levels.has(this.#present(key));
  }

  /** Makes a level start afresh at the next visit. Returns whether it was remembered. */
  forget(key: string): boolean {
    return this.#context.ledger.levels.delete(this.#present(key));
  }

  /**
   * Adds an instance of a scene to the tree, as it was when it was unloaded under the same key. A chunk's
   * root joins the save group, so that saves know where it stands and whether it is loaded.
   */
  load<T extends Node = Node>(path: string, { parent, key = path }: ChunkOptions = {}): T {
    const { tree, core, ledger } = this.#owner();
    const host = parent ?? tree.currentScene ?? tree.root;
    if (stateOf(host).tree !== core)
      throw new SaveError('conflict', `The parent for ${quote(key)} must be inside the tree.`);
    const failures = new Failures();
    if (this.has(key)) assertEditable(stateOf(host));
    const chunk = this.#recall(this.#present(key), stateOf(host), false, failures);
    failures.rethrow();
    if (chunk) return chunk.node as T;
    const fresh = tree.project.instantiate<T>(path);
    fresh.addToGroup(ledger.group);
    return host.addChild(fresh);
  }

  /** Remembers a chunk under `key`, the one that `load` will ask for, and frees it. */
  unload(chunk: Node, key: string): void {
    const { core, ledger } = this.#owner();
    const state = stateOf(chunk);
    const refuse = (problem: string): never => {
      throw new SaveError('conflict', `${pathOf(state)} cannot be unloaded: ${problem}`);
    };
    if (state.tree !== core || state === core.root) refuse('it is not a branch inside the tree.');
    if (typeof key !== 'string' || key === '') refuse('it needs a key, the one to load it by.');
    if (this.has(key)) refuse(`another chunk is remembered as ${quote(key)}. Give each its own key.`);
    assertCanFree(state);
    chunk.addToGroup(ledger.group);
    const failures = new Failures();
    try {
      core.leave('', () => this.#remember(state, this.#present(key), failures));
    } finally {
      core.settle(failures);
    }
    failures.rethrow();
  }

  #present(key: string): string {
    return this.#context.tree.project.presentName('scene', key);
  }

  #owner(): Context {
    if (this.#context.ownsWorld) return this.#context;
    throw new SaveError('conflict', 'A manager with world: false leaves levels to the first.');
  }

  /** If it throws, the level is still there. */
  #remember(top: NodeState, key: string, failures: Failures): void {
    const context = this.#context;
    const { core, ledger, tree } = context;
    const catalogue = Catalogue.of(tree.project);
    const level = new Branch(top, 'save');
    const own = finishStartUp(context);
    let held: NodeState[] = [];
    exclusively(context, 'save', () => {
      const capture = captureWithHooks(context, level, own, () => {
        // What the rest of the world holds stays alive, and the level only links to it.
        const rest = captureWorld(context, {
          branch: surveyOf(core.root),
          without: top,
          holdsReferred: true,
        });
        const referred = new Set(rest.held.filter((state) => state.tree));
        held = [...referred].filter((state) => !hasAncestorIn(state, referred));
        catalogue.planAll();
        const common: ReadonlyMap<object, number> = catalogue.commonResources;
        const objects = { has: (value: object): boolean => rest.has(value) || common.has(value) };
        const result = new Capture(ledger, {
          branch: level.survey,
          shared: { objects, held: new Set(held) },
        });
        for (const state of held.flatMap(branchOf)) {
          const plan =
            (state.node as SaveHooks).saveToDict &&
            state.groups.has(ledger.group) &&
            catalogue.planOf(state.type);
          if (!plan) continue;
          const reading = readUnusual(state, plan, ledger.tag(state));
          ledger.notesOf(state).parked = reading;
          ledger.hasSleepers = true;
        }
        return result;
      });
      ledger.levels.delete(key);
      ledger.levels.set(key, { key, records: capture.records(true), links: capture.links });
    });
    detach(top, failures);
    for (const state of held) {
      if (!isWithin(state, top)) continue;
      detach(state, failures);
      ledger.notesOf(state).isHeld = true;
    }
    if (!held.includes(top) && !(top.flags & FREED)) destroy(top, failures);
  }

  #recall(key: string, parent: NodeState, isCurrent: boolean, failures: Failures): NodeState | null {
    const context = this.#context;
    const { core, ledger } = context;
    const level = ledger.levels.get(key);
    if (!level) return null;
    const own = new Failures();
    const waiting = waitingFor(level);
    const restoration = exclusively(context, 'level', () => {
      const missing = new MissingList();
      const resolved = new Resolved(level.records, Catalogue.of(context.tree.project), {
        group: ledger.group,
        topPath: key,
        missing,
      });
      if (!resolved.specs[0]) throw missing.toError();
      const made = new Restoration(
        ledger,
        resolved,
        {
          parent,
          links: level.links,
          outside: context.globals,
          adoptsIds: true,
          companions: companionsFor(context, waiting, own),
          afterFill: ({ cast }) => {
            if (isCurrent) core.currentScene = cast.nodes[0]!;
          },
        },
        own,
      );
      ledger.levels.delete(key);
      // The game may have freed the root of a level that it held on to.
      if (resolved.specs[0].kind.role === 'held' && !made.cast.nodes[0]) return null;
      withoutRolls(context, () => made.run());
      for (const state of waiting) if (!state.parent) ledger.notesOf(state).isHeld = true;
      if (made.cast.nodes[0]) ledger.bystanders.add(made.cast.nodes[0]);
      return made;
    });
    const top = restoration?.cast.nodes[0] ?? null;
    if (restoration) announceLoad(context, restoration, top && new Branch(top, 'load'), own);
    const failure = firstFailure(own, `while ${quote(key)} came back`);
    if (failure) failures.errors.push((ledger.damage = failure));
    endRestore(context);
    return top;
  }
}

function hasAncestorIn(state: NodeState, others: ReadonlySet<NodeState>): boolean {
  for (let each = state.parent; each; each = each.parent) if (others.has(each)) return true;
  return false;
}
