import { Failures } from '../../engine/failures.ts';
import { addChild, assertCanFree, assertEditable, destroy } from '../../engine/hierarchy.ts';
import { fingerprint } from '../../engine/names.ts';
import { childrenOf, DISPLACED, type NodeState, QUEUED } from '../../engine/node-state.ts';
import { type Node, stateOf } from '../../engine/node.ts';
import { pathOf } from '../../engine/paths.ts';
import { quote, SaveError } from '../errors.ts';
import type { Context } from './context.ts';
import { leaveLevel } from './leave-level.ts';
import { copyLevel, returnLevel } from './return-level.ts';
import { withRolls } from './rolls.ts';
import { welcomeBack } from './waiting.ts';

export interface ChunkOptions {
  /** The default is the current scene, or else the root. */
  parent?: Node;
  /** What the chunk is remembered by. The default is its scene's path. */
  key?: string;
}

/** Of the chunks that `load` has given out. Two keys can have the same birth. */
const keys = new WeakMap<NodeState, string>();

/** The levels and chunks that the player has left, as they were left. */
export class Levels {
  readonly #context: Context;
  /** By key: the chunks that start-up code has unloaded, which stay until its restore has ended. */
  readonly #leaving = new Map<string, Node>();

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
        else leaveLevel(context, scene, path, failures);
      },
      enter: (path, failures) => returnLevel(context, path, core.root, true, failures),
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
    const { levels, running } = this.#context.ledger;
    return running?.isUndoing ? this.has(key) : levels.delete(this.#present(key));
  }

  /**
   * Adds an instance of a scene to the tree, as it was when it was unloaded under the same key. A chunk's
   * root joins the save group, so that saves know where it stands and whether it is loaded. If the parent
   * has the chunk of this `key` already, that one is the result.
   */
  load<T extends Node = Node>(path: string, options: ChunkOptions = {}): T {
    const { parent, key = path } = options;
    const { tree, core, ledger } = this.#owner();
    const host = stateOf(parent ?? tree.currentScene ?? tree.root);
    if (host.tree !== core)
      throw new SaveError('conflict', `The parent for ${quote(key)} must be inside the tree.`);
    const birth = this.#birthOf(key);
    const level = ledger.levels.get(this.#present(key));
    const staying = this.#leaving.get(key);
    this.#leaving.delete(key);
    if (staying?.isInsideTree()) return staying as T;
    let chunk: NodeState | null | undefined;
    const hasOwnKey = options.key !== undefined;
    if (!level)
      chunk =
        ledger.running?.takeBorn(birth, host, hasOwnKey) ??
        (hasOwnKey ? this.#loadedIn(host, birth, key) : null);
    else if (!ledger.running?.isUndoing) chunk = this.#recall(level.key, host, birth);
    // The save has it as unloaded, so start-up code gets one that the load frees again.
    else if (!this.#isScene(path)) chunk = copyLevel(this.#context, level, host);
    chunk ??= this.#addFresh(path, key, host, birth);
    keys.set(chunk, key);
    return chunk.node as T;
  }

  /** Remembers a chunk under `key`, the one that `load` will ask for, and frees it. */
  unload(chunk: Node, key: string): void {
    const { core, ledger } = this.#owner();
    // The save has the last word on which chunks are loaded.
    if (ledger.running?.isUndoing) return;
    // A saved list of chunks still has one that a return's start-up code unloaded.
    if (!chunk.isInsideTree() && this.has(key)) return;
    if (ledger.running) return this.#unloadLater(chunk, key);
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
      core.leave('', () => leaveLevel(this.#context, state, this.#present(key), failures));
    } finally {
      core.settle(failures);
    }
    failures.rethrow();
  }

  #unloadLater(chunk: Node, key: string): void {
    this.#leaving.set(key, chunk);
    this.#context.ledger.unloads.push(() => {
      if (this.#leaving.get(key) !== chunk) return;
      this.#leaving.delete(key);
      if (chunk.isInsideTree()) this.unload(chunk, key);
    });
  }

  #recall(key: string, host: NodeState, birth: number): NodeState | null {
    const failures = new Failures();
    assertEditable(host);
    const chunk = returnLevel(this.#context, key, host, false, failures);
    // It may have been generated, or loaded under another key.
    if (chunk) [chunk.birth, chunk.flags] = [birth, chunk.flags | DISPLACED];
    failures.rethrow();
    return chunk;
  }

  #addFresh(path: string, key: string, host: NodeState, birth: number): NodeState {
    const { tree, ledger } = this.#context;
    if (!this.#isScene(path))
      throw new SaveError(
        'missing-content',
        `No chunk is remembered as ${quote(key)}, and no scene is defined at ${quote(path)}.`,
        { missing: { classes: [], scenes: [path], assets: [] } },
      );
    const chunk = stateOf(tree.project.instantiate(path));
    chunk.node.addToGroup(ledger.group);
    if (ledger.running) ledger.bystanders.add(chunk);
    if (ledger.running?.isUndoing) addChild(host, chunk, birth);
    else withRolls(this.#context, () => addChild(host, chunk, birth));
    return chunk;
  }

  #loadedIn(parent: NodeState, birth: number, key: string): NodeState | undefined {
    // A load may have given a chunk another's record since it got its key.
    const isAnothers = (known = key): boolean => known !== key && this.#birthOf(known) === birth;
    return childrenOf(parent).find(
      (child) => child.birth === birth && !(child.flags & QUEUED) && !isAnothers(keys.get(child)),
    );
  }

  #isScene(path: string): boolean {
    return this.#context.tree.project.hasScene(this.#present(path));
  }

  /** A chunk's birth is its key's, by which a restore finds it again. A scene's mark outlasts a renaming. */
  #birthOf(key: string): number {
    const mark = this.#isScene(key) ? this.#context.tree.project.sceneAt(key).mark : fingerprint(0, key);
    return fingerprint(mark, '/chunk');
  }

  #present(key: string): string {
    return this.#context.tree.project.presentName('scene', key);
  }

  #owner(): Context {
    if (this.#context.ownsWorld) return this.#context;
    throw new SaveError('conflict', 'A manager with world: false leaves levels to the first.');
  }
}
